// The heatmap viewer: holds what is shown, lays it out and paints it.
import { recall, remember } from "../link.mjs";
import { Surface } from "../surface.mjs";
import { Axis } from "./axis.mjs";
import { Cut } from "./cut.mjs";
import { Dendrogram } from "./dendrogram.mjs";
import { hover, listen } from "./gestures.mjs";
import * as legend from "./legend.mjs";
import * as margins from "./margins.mjs";
import { drawOverview, OVERVIEW } from "./overview.mjs";
import { colourTable, Fetched, Tiles } from "./tiles.mjs";
import { Track, TRACK } from "./tracks.mjs";

const { clipped } = margins;
const EDGE = 10;
const AROUND_ONE_GENE = 15;

/** Called by Dash whenever any of these changes. */
export function show(layout, palette, contrast, filled) {
  const element = document.getElementById("heatmap");
  if (!element || !layout) return;
  element.viewer ??= new Heatmap(element, layout);
  element.viewer.update(layout, { palette, contrast, marksFilled: filled === "marked" });
}

/** The groups' names and the selected rows, which come after the cells and so do not hold them up. */
export function label(groups, marks) {
  const element = document.getElementById("heatmap");
  if (!element) return;
  const searched = element.labels?.marks && marks && element.labels.marks.selection !== marks.selection;
  element.labels = { groups, marks };
  if (searched && marks.selection.startsWith("search:")) element.viewer?.showFewMarks();
  element.viewer?.surface.redraw();
}

class Heatmap {
  constructor(element, layout) {
    this.surface = new Surface(element, (...frame) => this.paint(...frame));
    this.rows = new Axis(layout.rows);
    this.columns = new Axis(layout.samples.length);
    this.rows.restore(recall("rows"));
    this.columns.restore(recall("columns"));
    this.useTool("pan");
    listen(this);
  }

  update(layout, settings) {
    Object.assign(this, settings);
    if (layout === this.layout) return this.surface.redraw();
    this.load(layout);
    this.surface.draw(); // which asks for the tiles a frame sooner
  }

  load(layout) {
    const { addresses } = layout;
    const redraw = () => this.surface.redraw();
    const json = (response) => response.json();
    if (addresses.tiles !== this.tiles?.address) this.tiles = new Tiles(layout, redraw);
    if (addresses.labels !== this.labels?.address) this.labels = new Fetched(addresses.labels, json, redraw);
    if (addresses.row !== this.exactRows?.address) this.exactRows = new Fetched(addresses.row, json, () => hover(this));
    const readTree = async (response) => new Dendrogram(new Float32Array(await response.arrayBuffer()));
    if (addresses.tree) this.tree ??= new Fetched(addresses.tree, readTree, redraw);
    if (layout.rows !== this.rows.count) Object.assign(this.rows, new Axis(layout.rows));
    this.sampleTree = layout.sampleTree && new Dendrogram(layout.sampleTree);
    this.geneCut = layout.geneCut && new Cut(layout.geneCut, "groups");
    this.sampleCut = layout.sampleCut && new Cut(layout.sampleCut, "sample_groups");
    this.tracks = layout.tracks.map((track) => new Track(track));
    this.geneTracks = layout.geneTracks.map((track) => new Track(track));
    this.groupTrack = layout.groupTrack && new Track(layout.groupTrack);
    this.groupOfRow = this.groupTrack?.codes ?? new Int16Array(layout.rows).fill(-1);
    for (const [place, first, end] of layout.groupSpans) this.groupOfRow.fill(place, first, end);
    Object.assign(this, { layout, look: null });
    if (addresses.tree) this.tree.get("");
    this.surface.element.dataset.sharp = false;
  }

  get geneTree() {
    return this.layout.addresses.tree && this.tree.get("");
  }

  get groups() {
    const groups = this.surface.element.labels?.groups;
    return groups?.length === this.layout.groupColours.length ? groups : [];
  }

  /** Runs of selected rows. Those worked out for another order are not shown. */
  get marks() {
    const marks = this.surface.element.labels?.marks;
    return marks?.order === this.layout.order ? marks.runs : [];
  }

  get namesGenes() {
    return this.rows.cell >= margins.NAMED_ROW;
  }

  groupAt(row) {
    return this.groupOfRow[row];
  }

  labelsOf(row) {
    const { tileRows } = this.layout;
    return this.labels.get(Math.floor(row / tileRows))?.[row % tileRows];
  }

  useTool(tool) {
    this.tool = tool;
    for (const button of document.querySelectorAll("[data-tool]:not([data-tool=whole])")) {
      button.setAttribute("aria-pressed", button.dataset.tool === tool);
    }
  }

  showWhole() {
    for (const axis of [this.rows, this.columns]) axis.show(0, axis.count);
    this.moved();
  }

  showRows([first, end]) {
    const margin = end - first === 1 ? AROUND_ONE_GENE : 0;
    this.rows.show(first - margin, end + margin);
    this.moved();
  }

  /** One gene that was searched for is better seen among its neighbours than as a tick. */
  showFewMarks() {
    if (this.marks.length === 1 && this.marks[0][1] - this.marks[0][0] < AROUND_ONE_GENE) this.showNextMark();
  }

  showNextMark() {
    const { marks, rows } = this;
    const after = this.namesGenes ? Math.min((rows.start + rows.end) / 2, rows.count) : -1;
    const next = marks.find(([first]) => first > after && first !== this.visited) ?? marks[0];
    if (!next) return;
    this.visited = next[0];
    this.showRows(next[1] - next[0] < AROUND_ONE_GENE ? [next[0], next[0] + 1] : next);
  }

  moved() {
    this.tiles.request(this.rows); // a frame sooner than painting would
    this.surface.redraw();
    clearTimeout(this.saving); // browsers limit how often a page may rewrite its address
    this.saving = setTimeout(() => {
      if (this.surface.element.isConnected) remember({ rows: `${this.rows}`, columns: `${this.columns}` });
    }, 120);
  }

  arrange(context, width, height, legendHeight, theme) {
    const { layout } = this;
    context.font = `10px ${theme.font}`;
    const names = [...layout.samples, ...this.geneTracks.map((track) => track.name)];
    const longest = names.reduce((a, b) => (b.length > a.length ? b : a));
    this.nameRoom = Math.round(Math.min(Math.max(context.measureText(longest).width + 16, 26), height * 0.15));
    this.geneTreeTip = OVERVIEW + EDGE;
    this.geneTreeBase = this.geneTreeTip + (layout.addresses.tree ? Math.round(Math.min(width * 0.13, 180)) : -EDGE / 2);
    this.sampleTreeTip = EDGE;
    this.sampleTreeBase = EDGE + (this.sampleTree ? Math.round(height * 0.09) : 0);
    const left = this.geneTreeBase + 3 + this.geneTracks.length * TRACK;
    const top = this.sampleTreeBase + 3 + this.tracks.length * TRACK;
    const right = Math.round(Math.min(width * (this.groupTrack && !this.namesGenes ? 0.16 : 0.26), 300));
    Object.assign(this.columns, { offset: left, length: Math.max(width - left - right, 10) });
    Object.assign(this.rows, { offset: top, length: Math.max(height - top - this.nameRoom - legendHeight, 10) });
    this.geneTree?.fit(this.rows);
    this.sampleTree?.fit(this.columns);
    this.geneCut?.place(this.geneTreeBase, this.geneTreeTip, this.geneTree?.top ?? this.geneCut.heights[0]);
    this.sampleCut?.place(this.sampleTreeBase, this.sampleTreeTip, this.sampleTree.top);
  }

  paint(context, width, height, theme) {
    const { rows, columns, layout } = this;
    const stops = layout.palettes[this.palette][+theme.dark];
    const limit = layout.scale.limits[Math.round(this.contrast)];
    const key = legend.flow(context, this, [layout.scale.centre - limit, layout.scale.centre + limit], width, theme);
    this.arrange(context, width, height, key.height, theme);
    const name = [this.palette, theme.dark, limit].join();
    if (name !== this.look?.name) {
      const colours = colourTable(stops, limit / layout.scale.reach, theme.missing);
      this.look = { name, colours, order: Int32Array.from(layout.sampleOrder) };
    }

    clipped(context, columns.offset, rows.offset, columns.length, rows.length, () => {
      const sharp = this.tiles.draw(context, rows, columns, this.look);
      if (this.marksFilled) margins.drawFilled(context, this, theme);
      this.surface.element.dataset.sharp = sharp && this.geneTree !== undefined;
    });
    clipped(context, OVERVIEW + 3, rows.offset, width, rows.length, () => {
      this.paintMarks(context, width, theme);
      this.paintGeneTree(context, theme);
      margins.drawGeneTracks(context, this);
      margins.drawGroups(context, this, width, theme);
      if (this.namesGenes) margins.drawGeneNames(context, this, width, theme);
    });
    clipped(context, columns.offset, 0, columns.length, height, () => this.paintSampleTree(context, theme));
    clipped(context, 0, 0, width, height, () => margins.drawColumnNames(context, this, theme));
    this.geneTree?.drawScale(context, (depth) => this.geneTreeX(depth), rows.offset + rows.length + 4, theme);
    margins.drawSampleTracks(context, this, width, theme);
    this.paintCuts(context, theme);
    drawOverview(context, this, theme);
    legend.draw(context, key, rows.offset + rows.length + this.nameRoom, stops, theme);
  }

  geneTreeX(depth) {
    return this.geneTreeBase - depth * (this.geneTreeBase - this.geneTreeTip);
  }

  paintGeneTree(context, theme) {
    const colourOf = (first, end) =>
      this.groupAt(first) === this.groupAt(end - 1) ? this.layout.groupColours[this.groupAt(first)] : theme.muted;
    this.geneTree?.draw(context, this.rows, (y, depth) => [this.geneTreeX(depth), y], colourOf);
  }

  paintSampleTree(context, theme) {
    const { columns, sampleTreeBase: base, sampleTreeTip: tip } = this;
    const span = this.hovered?.columns;
    const colourOf = (first, end) => (span && first >= span[0] && end <= span[1] ? theme.accent : theme.muted);
    this.sampleTree?.draw(context, columns, (x, depth) => [x, base - depth * (base - tip)], colourOf);
  }

  paintCuts(context, theme) {
    const draw = (cut, axis, point) => cut?.draw(context, axis.offset, axis.offset + axis.length, point, this.hovered?.cut === cut, theme);
    draw(this.geneCut, this.rows, (y, x) => [x, y]);
    draw(this.sampleCut, this.columns, (x, y) => [x, y]);
  }

  paintMarks(context, width, theme) {
    const { rows, columns, marks, box } = this;
    const tint = (spans, opacity) => {
      for (const [y, height] of rows.bands(spans, 1)) {
        context.globalAlpha = height < 4 && spans.length < 40 ? opacity * 4 : opacity;
        context.fillRect(0, y, columns.offset, height);
        context.fillRect(columns.offset + columns.length, y, width, height);
      }
    };
    Object.assign(context, { fillStyle: theme.accent, strokeStyle: theme.accent, lineWidth: 1.5 });
    tint(marks, 0.14);
    if (this.hovered?.rows) tint([this.hovered.rows], 0.07);
    context.globalAlpha = 1;
    const framed = box ? [box.rows] : marks.length === 1 ? marks : [];
    const [[x, across]] = columns.bands([box?.columns ?? [columns.start, columns.end]], 1);
    for (const [y, height] of rows.bands(framed, 1)) context.strokeRect(x, y, across, height);
  }
}
