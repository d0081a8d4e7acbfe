// Starts Dash, and handles clicks and keys once for the whole page. An element says what it does in data-* attributes.
import { isGuest } from "./address.mjs";
import * as clipboard from "./clipboard.mjs";
import "./components.mjs";
import "./grids.mjs";
import "./heatmap/viewer.mjs";
import "./libraries.mjs";
import "./library.mjs";
import { select } from "./link.mjs";
import { checkFirstPage, go, run } from "./navigation.mjs";
import "./popover.mjs";
import { complain } from "./toast.mjs";
import * as uploads from "./uploads.mjs";

// Some browsers let a page copy, or open the file chooser, only within the click itself.
const AT_ONCE = { "clipboard.mjs": clipboard, "uploads.mjs": uploads };

/** An action is a module's export, as "module.mjs:name". */
async function act(element) {
  const [module, name] = element.dataset.action.split(":");
  await (AT_ONCE[module] ?? (await import(`./${module}`)))[name](element.dataset, element);
}

document.addEventListener("click", (event) => {
  const element = event.target.closest("[data-action], [data-select], a[href^='/']:not([download], [target])");
  if (!element) return;
  if (element.dataset.action) act(element).catch(complain);
  else if ("select" in element.dataset) select(element.dataset.select);
  else if (!(isGuest || event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    go(element.getAttribute("href"));
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  if (event.target.id === "gene-search") {
    const text = event.target.value.trim();
    select(text && `search:${text}`);
  } else if (event.target.matches(".settings .mantine-NumberInput-input")) {
    run();
  } else {
    const cell = event.target.closest(".ag-cell");
    if (event.target === cell) (cell.querySelector("button") ?? cell.parentElement.querySelector("a"))?.click();
  }
});

// Dash says nothing when it is turned away. A reload leads to the page that does.
new PerformanceObserver((requests) => {
  if (requests.getEntries().some((request) => request.responseStatus === 401)) location.reload();
}).observe({ type: "resource" });

// Clientside callbacks are named as actions are.
dash_clientside.modules = new Proxy({}, {
  get: (_, named) => async (...values) => {
    const [module, name] = named.split(":");
    return (await import(`./${module}`))[name](...values);
  },
});

new DashRenderer({ layout_post: checkFirstPage });
