// The heatmap viewer: holds what is shown, lays it out and paints it.
import { recall, remember } from "../link.mjs";
import { Surface } from "../surface.mjs";
import { Axis } from "./axis.mjs";
import { Dendrogram } from "./dendrogram.mjs";
import { hover, listen } from "./gestures.mjs";
import * as margins from "./margins.mjs";
import { colourTable, Fetched, paletteStops, Tiles } from "./tiles.mjs";

const { clipped } = margins;
const EDGE = 8;

/** Called by Dash whenever any of these changes. */
export function show(layout, groups, marks, palette, contrast) {
  const element = document.getElementById("heatmap");
  if (!element || !layout) return;
  element.viewer ??= new Heatmap(element, layout);
  element.viewer.update(layout, groups ?? [], marks ?? [], palette, contrast);
}

export const showWhole = () => document.getElementById("heatmap").viewer?.showWhole();

class Heatmap {
  constructor(element, layout) {
    this.surface = new Surface(element, (...frame) => this.paint(...frame));
    this.rows = new Axis(layout.rows);
    this.columns = new Axis(layout.samples.length);
    this.rows.restore(recall("rows"));
    this.columns.restore(recall("columns"));
    this.labels = new Fetched((response) => response.json(), () => this.surface.redraw());
    this.exactRows = new Fetched((response) => response.json(), () => hover(this));
    if (layout.sampleTree) {
      this.sampleTree = new Dendrogram(layout.sampleTree);
      fetch(`${layout.source}tree`).then(async (response) => {
        this.geneTree = new Dendrogram(new Float32Array(await response.arrayBuffer()));
        this.surface.redraw();
      });
    }
    listen(this);
  }

  update(layout, groups, marks, palette, contrast) {
    if (layout.values !== this.layout?.values) this.tiles = new Tiles(layout, () => this.surface.redraw());
    let end = 0;
    this.groups = groups.map((group) => ({ ...group, first: end, end: (end += group.size) }));
    // The slider's middle is the server's choice, and its ends are a quarter and four times that.
    this.limit = Math.min(layout.scale.limit * 4 ** (1 - contrast / 50), layout.scale.reach);
    Object.assign(this, { layout, marks, palette });
    this.surface.redraw();
  }

  showWhole() {
    for (const axis of [this.rows, this.columns]) axis.show(0, axis.count);
    this.moved();
  }

  moved() {
    this.surface.redraw();
    clearTimeout(this.saving); // browsers limit how often a page may rewrite its address
    this.saving = setTimeout(() => {
      if (this.surface.element.isConnected) remember({ rows: `${this.rows}`, columns: `${this.columns}` });
    }, 120);
  }

  get namesGenes() {
    return this.rows.cell >= margins.NAMED_ROW;
  }

  exactRow(row) {
    return this.exactRows.get(`${this.layout.source}row/${row}`);
  }

  namesOf(row) {
    const { source, tileRows } = this.layout;
    return this.labels.get(`${source}labels/${Math.floor(row / tileRows)}`)?.[row % tileRows];
  }

  treeDepthAt(x) {
    return (this.columns.offset - 3 - x) / (this.columns.offset - 3 - EDGE);
  }

  arrange(context, width, height, legendLines, theme) {
    const { layout } = this;
    context.font = `10px ${theme.font}`;
    const longest = layout.samples.reduce((a, b) => (b.length > a.length ? b : a));
    this.nameRoom = Math.min(context.measureText(longest).width + 14, height * 0.15);
    this.treeRoom = this.sampleTree ? Math.round(height * 0.09) : 0;
    const left = this.sampleTree ? Math.round(Math.min(width * 0.14, 180)) : EDGE + 4;
    const top = EDGE + this.treeRoom + layout.tracks.length * margins.TRACK + 3;
    const right = Math.round(Math.min(width * 0.27, 300));
    const bottom = Math.round(this.nameRoom) + margins.LEGEND + legendLines * 15;
    Object.assign(this.columns, { offset: left, length: Math.max(width - left - right, 10) });
    Object.assign(this.rows, { offset: top, length: Math.max(height - top - bottom, 10) });
  }

  paint(context, width, height, theme) {
    const { rows, columns, layout } = this;
    const legend = margins.flowLegend(context, layout.tracks, width, theme);
    this.arrange(context, width, height, legend.at(-1)?.line ?? 0, theme);
    const stops = paletteStops(this.palette, theme.dark);
    const look = [this.palette, theme.dark, this.limit / layout.scale.reach].join();
    if (look !== this.look) this.colours = colourTable(stops, this.limit / layout.scale.reach, theme.missing);
    this.look = look;

    clipped(context, columns.offset, rows.offset, columns.length, rows.length, () => {
      this.surface.element.dataset.sharp = this.tiles.draw(context, rows, columns, this.colours);
    });
    clipped(context, 0, rows.offset, width, rows.length, () => {
      this.paintMarks(context, width, theme);
      this.paintGeneTree(context, theme);
      margins.drawGroups(context, this, width, theme, !this.namesGenes);
      if (this.namesGenes) margins.drawGeneNames(context, this, width, theme, (row) => this.namesOf(row));
    });
    clipped(context, columns.offset, 0, columns.length, height, () => {
      const place = (x, depth) => [x, EDGE + this.treeRoom * (1 - depth)];
      this.sampleTree?.draw(context, columns, place, () => theme.muted);
    });
    clipped(context, 0, 0, width, height, () => margins.drawSampleNames(context, this, this.nameRoom, theme));
    const base = columns.offset - 3;
    this.geneTree?.drawScale(context, (depth) => base - depth * (base - EDGE), rows.offset + rows.length + 4, theme);
    margins.drawTracks(context, this, width, theme);
    this.paintScrollBar(context, theme);
    const ends = [-1, 1].map((sign) => `${+(layout.scale.centre + sign * this.limit).toPrecision(2)}`.replace("-", "−"));
    margins.drawLegend(context, rows.offset + rows.length + this.nameRoom + 11, legend, stops, ends, theme);
  }

  paintGeneTree(context, theme) {
    const base = this.columns.offset - 3;
    const colourOf = (first, end) => {
      const group = this.groups.find((each) => first < each.end);
      return group && end <= group.end ? group.colour : theme.muted;
    };
    this.geneTree?.draw(context, this.rows, (y, depth) => [base - depth * (base - EDGE), y], colourOf);
  }

  paintMarks(context, width, theme) {
    const { rows, columns } = this;
    const band = ([first, end]) => [rows.pixel(first), Math.max((end - first) * rows.cell, 1.5)];
    const tint = (span, opacity) => {
      const [y, height] = band(span);
      context.globalAlpha = height < 4 ? opacity * 5 : opacity;
      context.fillRect(0, y, columns.offset, height);
      context.fillRect(columns.offset + columns.length, y, width, height);
    };
    context.fillStyle = context.strokeStyle = theme.accent;
    for (const span of this.marks) tint(span, 0.14);
    if (this.hovered) tint(this.hovered, 0.07);
    context.globalAlpha = 1;
    if (this.marks.length === 1) {
      const [y, height] = band(this.marks[0]);
      context.lineWidth = 1.5;
      context.strokeRect(columns.offset, y, columns.length, height);
    }
  }

  paintScrollBar(context, theme) {
    const { rows } = this;
    if (rows.whole) return;
    const scale = rows.length / rows.count;
    context.fillStyle = theme.line;
    context.fillRect(1, rows.offset, 4, rows.length);
    context.fillStyle = theme.accent;
    context.fillRect(1, rows.offset + rows.start * scale, 4, Math.max((rows.end - rows.start) * scale, 4));
  }
}
