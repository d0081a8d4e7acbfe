// What is written around the cells: groups, gene and sample names, annotation tracks and the legend.
import { drawKey, fitted, geneCount } from "../surface.mjs";

export const TRACK = 11;
export const GROUP_BAR = 7;
export const LEGEND = 24;
export const NAMED_ROW = 9;
const LEFT = 10;
const KEY_WIDTH = 246;

export function clipped(context, x, y, width, height, draw) {
  context.save();
  context.beginPath();
  context.rect(x, y, width, height);
  context.clip();
  draw();
  context.restore();
}

export function drawGroups(context, { rows, columns, groups }, width, theme, withLabels) {
  const x = columns.offset + columns.length + 3;
  const room = width - x - GROUP_BAR - 10;
  for (const group of groups) {
    const top = Math.max(rows.pixel(group.first), rows.offset);
    const height = Math.min(rows.pixel(group.end), rows.offset + rows.length) - top;
    if (height <= 0) continue;
    context.fillStyle = group.colour;
    context.fillRect(x, top, GROUP_BAR, Math.max(height - 1, 1));
    if (!withLabels || height < 12) continue;
    const number = group.name.split(" ").at(-1);
    const lines = height >= 28 ? [group.name, group.term || geneCount(group.size)] : [`${number}  ${group.term}`];
    lines.forEach((line, place) => {
      const isName = lines.length > 1 && place === 0;
      context.font = `${isName ? 600 : 400} 11px ${theme.font}`;
      context.fillStyle = isName ? theme.ink : theme.muted;
      const y = top + height / 2 + (place - (lines.length - 1) / 2) * 13;
      context.fillText(fitted(context, line, room), x + GROUP_BAR + 6, y);
    });
  }
}

/** `namesOf` gives a row's ID, symbol and description, once they have arrived. */
export function drawGeneNames(context, { rows, columns }, width, theme, namesOf) {
  const x = columns.offset + columns.length + GROUP_BAR + 9;
  context.font = `${Math.min(11, rows.cell)}px ${theme.font}`;
  for (const row of rows.visible()) {
    const [id, symbol, description] = namesOf(row) ?? [""];
    const name = fitted(context, symbol || id, width - x - 4);
    const after = x + Math.max(context.measureText(name).width + 6, 46);
    context.fillStyle = theme.ink;
    context.fillText(name, x, rows.pixel(row + 0.5));
    context.fillStyle = theme.muted;
    const rest = description || (symbol ? id : "");
    if (width - after > 30) context.fillText(fitted(context, rest, width - after - 4), after, rows.pixel(row + 0.5));
  }
}

/** Where there is no room for every name, evenly spaced ones are written. */
export function drawSampleNames(context, { rows, columns, layout }, room, theme) {
  context.font = `10px ${theme.font}`;
  context.fillStyle = theme.muted;
  context.textAlign = "right";
  context.rotate(-Math.PI / 2);
  for (const column of columns.visible(Math.ceil(11 / columns.cell))) {
    if (!columns.contains(columns.pixel(column + 0.5))) continue;
    const name = layout.samples[layout.sampleOrder[column]];
    context.fillText(shortened(context, name, room - 8), -(rows.offset + rows.length + 5), columns.pixel(column + 0.5));
  }
}

// Sample names mostly differ at their ends, so it is the start that is cut.
function shortened(context, name, width) {
  const backwards = (text) => [...text].reverse().join("");
  return backwards(fitted(context, backwards(name), width));
}

export function drawTracks(context, { rows, columns, layout }, width, theme) {
  context.font = `10px ${theme.font}`;
  layout.tracks.forEach((track, place) => {
    const y = rows.offset - 2 - (layout.tracks.length - place) * TRACK;
    clipped(context, columns.offset, y, columns.length, TRACK, () => {
      for (const column of columns.visible()) {
        context.fillStyle = track.colours[layout.sampleOrder[column]];
        context.fillRect(Math.floor(columns.pixel(column)), y, Math.ceil(columns.cell) + 1, TRACK - 2);
      }
    });
    const x = columns.offset + columns.length + 5;
    context.fillStyle = theme.muted;
    context.fillText(fitted(context, track.name, width - x), x, y + TRACK / 2 - 1);
  });
}

/** Each track's name and levels, flowed into lines after the colour key. Those past three lines are left to hover. */
export function flowLegend(context, tracks, width, theme) {
  context.font = `11px ${theme.font}`;
  let [x, line] = [KEY_WIDTH, 0];
  const flowed = tracks.map((track) => {
    const entries = [[`${track.name}:`], ...track.legend].map(([level, colour]) => {
      const text = fitted(context, level, 150);
      return { text, colour, size: context.measureText(text).width + (colour ? 22 : 6) };
    });
    if (x + entries.reduce((total, entry) => total + entry.size, 0) > width) [x, line] = [LEFT, line + 1];
    for (const entry of entries) {
      if (x + entry.size > width) [x, line] = [LEFT, line + 1];
      Object.assign(entry, { x, line });
      x += entry.size;
    }
    x += 10;
    return entries;
  });
  return flowed.filter((entries) => entries.at(-1).line < 3).flat();
}

export function drawLegend(context, y, entries, stops, ends, theme) {
  const missing = { x: drawKey(context, LEFT, y, stops, ends, theme) + 12, line: 0, colour: theme.missing, text: "missing" };
  for (const { x, line, colour, text } of [missing, ...entries]) {
    context.fillStyle = colour ?? theme.ink;
    if (colour) context.fillRect(x, y + line * 15 - 4, 9, 9);
    if (colour) context.fillStyle = theme.muted;
    context.fillText(text, x + (colour ? 13 : 0), y + line * 15);
  }
}
