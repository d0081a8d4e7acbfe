// Moving between pages. Dash's own router would rebuild the page whenever the view in the link changed.
import { onResultPage } from "./address.mjs";
import * as jobs from "./jobs.mjs";
import { load, rehearse } from "./libraries.mjs";

const QUIET_MS = 300;

let visit = 0;
let preloading;

addEventListener("popstate", reopen);

export function go(link, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", link);
  reopen();
}

export function reopen() {
  jobs.forget();
  dash_clientside.set_props("address", { data: { link: location.pathname + location.search, visit: ++visit } });
}

/** The first page comes with the layout. It is another if the browser cut its referrer short. */
export function checkFirstPage(layout) {
  const { page, arrival } = Object.fromEntries(layout.props.children.map(({ props }) => [props.id, props]));
  if (arrival.data.link !== location.href.split("#")[0]) [page.children, arrival.data] = [null, {}];
}

export function arrive({ title, job, charts }) {
  if (!title) return reopen();
  document.title = `${title} · genequilt`;
  clearTimeout(preloading);
  if (job) jobs.watch(job);
  if (charts || !job) preloading = setTimeout(preload, QUIET_MS, charts ? "charts" : "grids");
}

// A failure is reported when the library is needed.
const preload = (library) => load(library).then(library === "charts" ? rehearse : null, () => {});

/** Where a callback sends the user. With a job, the page stays up until the job is done. */
export function depart({ link, replace, job }) {
  if (!job) return go(link, { replace });
  const leavesResult = onResultPage();
  // The new result keeps the cut and the colours, but has other rows, groups and heights.
  const view = new URLSearchParams(leavesResult ? location.search : "");
  for (const name of ["select", "rows", "columns", "height"]) view.delete(name);
  history[leavesResult ? "pushState" : "replaceState"](null, "", link);
  jobs.watch({ ...job, view: view.size ? `?${view}` : "" });
}

export const run = () => document.getElementById("run")?.click();
