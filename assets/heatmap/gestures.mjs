// Pointer, wheel and keys on the heatmap.
import { select } from "../link.mjs";
import { geneCount } from "../surface.mjs";
import { TRACK } from "./margins.mjs";

const CLICK_PIXELS = 4;

/** What lies under a point: its tooltip, what a click selects, and the rows that it covers. */
function targetAt(map, { x, y }) {
  const { rows, columns, layout } = map;
  const [row, sample] = [rows.index(y), layout.sampleOrder[columns.index(x)]];
  const span = (first, end, lines) => ({ span: [first, end], selection: `rows:${first + 1}-${end}`, lines });
  if (!rows.contains(y)) {
    const named = columns.contains(x) && y > rows.offset - layout.tracks.length * TRACK - 4;
    return named && { lines: [layout.samples[sample], ...layout.tracks.map((t) => `${t.name}: ${t.values[sample]}`)] };
  }
  if (x < columns.offset) {
    if (!map.geneTree) return null;
    const [first, end] = map.geneTree.branchAt(row, map.treeDepthAt(x - 2));
    return span(first, end, [`Branch of ${geneCount(end - first)}`, "Click to select, double-click to zoom"]);
  }
  if (columns.contains(x) || map.namesGenes) {
    const gene = map.exactRow(row);
    const title = gene && [gene.symbol, gene.id].filter(Boolean).join(" · ");
    const value = gene && `${layout.samples[sample]}: ${valueText(gene, sample)}`;
    return span(row, row + 1, gene && [title, gene.description, columns.contains(x) && value]);
  }
  const number = map.groups.findIndex((group) => row < group.end);
  const group = map.groups[number];
  const lines = group && [`${group.name} · ${geneCount(group.size)}`, group.term];
  return group && { span: [group.first, group.end], selection: `group:${number + 1}`, lines };
}

function valueText(gene, sample) {
  if (gene.values[sample] === null) return "missing";
  return `${+gene.values[sample].toPrecision(6)}${gene.imputed.includes(sample) ? " (filled in)" : ""}`;
}

export function hover(map) {
  const target = map.pointer && targetAt(map, map.pointer);
  map.surface.tip(target?.lines ? map.pointer : null, target?.lines);
  map.surface.canvas.style.cursor = target?.selection ? "pointer" : "";
  const span = target?.span?.join() ?? "";
  if (span !== (map.hovered?.join() ?? "")) {
    map.hovered = target?.span;
    map.surface.redraw();
  }
}

export function listen(map) {
  const { surface, rows, columns } = map;
  const on = (name, handle, options) => surface.element.addEventListener(name, handle, options);
  let drag = null;

  on("wheel", (event) => {
    event.preventDefault();
    const { x, y } = surface.point(event);
    const amount = (event.deltaY || event.deltaX) * (event.deltaMode ? 30 : 1);
    const factor = Math.exp(Math.max(-200, Math.min(200, amount)) * (event.ctrlKey ? 0.01 : 0.003));
    if (event.shiftKey || !rows.contains(y)) columns.zoom(factor, x);
    else rows.zoom(factor, y);
    map.moved();
  }, { passive: false });

  on("pointerdown", (event) => {
    if (event.button) return;
    drag = { from: surface.point(event), last: surface.point(event), moved: false };
    surface.element.setPointerCapture(event.pointerId);
  });

  on("pointermove", (event) => {
    const point = surface.point(event);
    map.pointer = drag?.moved ? null : point;
    if (drag && (drag.moved ||= Math.hypot(point.x - drag.from.x, point.y - drag.from.y) > CLICK_PIXELS)) {
      columns.pan(drag.last.x - point.x);
      rows.pan(drag.last.y - point.y);
      drag.last = point;
      map.moved();
    }
    hover(map);
  });

  on("pointerup", (event) => {
    const target = drag && !drag.moved && targetAt(map, surface.point(event));
    if (target?.selection) select(target.selection);
    drag = null;
  });

  on("pointerleave", () => {
    map.pointer = null;
    hover(map);
  });

  on("dblclick", (event) => {
    const span = targetAt(map, surface.point(event))?.span;
    if (!span) return;
    const margin = span[1] - span[0] === 1 ? 15 : 0;
    rows.show(span[0] - margin, span[1] + margin);
    map.moved();
  });

  on("keydown", (event) => {
    const zoomed = event.shiftKey && event.key.startsWith("Arrow");
    const act = (zoomed ? {
      ArrowUp: () => rows.zoom(0.6),
      ArrowDown: () => rows.zoom(1 / 0.6),
      ArrowRight: () => columns.zoom(0.6),
      ArrowLeft: () => columns.zoom(1 / 0.6),
    } : {
      "ArrowUp": () => rows.pan(-60),
      "ArrowDown": () => rows.pan(60),
      "ArrowLeft": () => columns.pan(-60),
      "ArrowRight": () => columns.pan(60),
      "+": () => rows.zoom(0.6),
      "=": () => rows.zoom(0.6),
      "-": () => rows.zoom(1 / 0.6),
      "0": () => map.showWhole(),
      "Enter": () => select(`rows:${Math.floor(rows.start) + 1}-${Math.ceil(rows.end)}`),
      "Escape": () => select(""),
    })[event.key];
    if (!act || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    act();
    map.moved();
  });
}
