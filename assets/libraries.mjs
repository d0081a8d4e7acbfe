// Charts and tables are most of the script that a page could need, so each loads on first use.
import { complain } from "./toast.mjs";

const NOT_LOADED = "The server did not send a script that this page needs. Reload the page.";
const sources = JSON.parse(document.getElementById("libraries").textContent);
const loading = {};
const loaded = new Set();

function run(src) {
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
}

export function load(library) {
  return (loading[library] ??= Promise.all(sources[library].map(run)).then(
    () => loaded.add(library),
    (failure) => (delete loading[library], Promise.reject(failure)),
  ));
}

function standIn(library, real) {
  return function StandIn(props) {
    const [, render] = React.useReducer((count) => count + 1, 0);
    const ready = loaded.has(library);
    React.useEffect(() => {
      // The real one suspends when it is first drawn, and React would not try again for 300 ms.
      if (ready) setTimeout(render);
      else load(library).then(render, () => complain(NOT_LOADED));
    }, [ready]);
    if (!ready) return props.className && React.createElement("div", { className: props.className });
    return React.createElement(real(), { ...props, style: { ...props.style } }); // new, to get past its memo
  };
}

/** Dash looks a component up on every render, so the stand-in stays when the real one comes. */
function defer(library, namespace, name) {
  let real;
  const standIns = { [name]: standIn(library, () => real[name]) };
  Object.defineProperty(window, namespace, { get: () => standIns, set: (exported) => (real ??= exported) });
  return standIns;
}

defer("charts", "dash_core_components", "Graph").Store = () => null; // in memory, it is only its props
defer("grids", "dash_ag_grid", "AgGrid").AgGrid.dashRenderType = true;

/** A browser compiles a function when it is first called, which doubles the time of the first chart. */
export function rehearse() {
  if (document.querySelector(".chart") || rehearse.done) return;
  rehearse.done = true;
  const traces = [{ y: [1, 2] }, { type: "bar", y: [1] }, { type: "heatmap", z: [[1]] }];
  Plotly.newPlot(document.createElement("div"), traces).then(Plotly.purge);
}
