// The selected genes across the samples. It is on every result's page, which then needs no plotly.
import { Surface } from "./surface.mjs";

const MARGIN = { left: 46, right: 4, top: 6, bottom: 14 };
const STRIP = 5;
const MOST_TICKS = 5;
const TICK = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 5 });

export function draw(element, profile) {
  element.plot ??= new Plot(element);
  Object.assign(element.plot, { profile, hovered: null });
  element.plot.surface.redraw();
}

const number = (value) => (value == null ? "no value" : value.toFixed(2).replace("-", "−"));

class Plot {
  constructor(element) {
    this.surface = new Surface(element, (...frame) => this.paint(...frame));
    element.addEventListener("pointermove", (event) => this.hover(this.surface.point(event)));
    element.addEventListener("pointerleave", () => this.hover(null));
  }

  hover(point) {
    const { samples, mean, low, high, cell, annotation } = this.profile;
    const place = point && Math.floor((point.x - MARGIN.left) / this.step);
    this.hovered = point && place >= 0 && place < samples.length ? place : null;
    this.surface.redraw();
    if (this.hovered === null) return this.surface.tip(null);
    this.surface.tip(point, [
      samples[place],
      annotation?.values[place] && `${annotation.name}: ${annotation.values[place]}`,
      mean.length && `Mean ${number(mean[place])}`,
      low[place] < high[place] && `Middle 80%: ${number(low[place])} to ${number(high[place])}`,
      cell.length && `The map's cell: ${number(cell[place])}`,
    ]);
  }

  paint(context, width, height, theme) {
    const { samples, mean, low, high, cell, colour, cellColour, annotation } = this.profile;
    const values = [mean, low, high, cell].flat().filter(Number.isFinite);
    const [least, most] = values.reduce(([a, b], value) => [Math.min(a, value), Math.max(b, value)], [Infinity, -Infinity]);
    const spare = (most - least) * 0.05 || 0.5;
    const [bottom, top] = values.length ? [least - spare, most + spare] : [-1, 1];
    const floor = height - MARGIN.bottom;
    this.step = (width - MARGIN.left - MARGIN.right) / samples.length;
    const x = (place) => MARGIN.left + (place + 0.5) * this.step;
    const y = (value) => floor - ((value - bottom) / (top - bottom)) * (floor - MARGIN.top);
    const points = (series) => series.map((value, place) => [x(place), value == null ? null : y(value)]);

    this.paintAxis(context, [bottom, top], y, width, theme);
    annotation?.colours.forEach((fillStyle, place) => {
      Object.assign(context, { fillStyle }).fillRect(Math.floor(x(place - 0.5)), height - STRIP - 4, Math.ceil(this.step), STRIP);
    });
    Object.assign(context, { fillStyle: colour, globalAlpha: 0.2 });
    context.fill(through([...points(low), ...points(high).reverse()].filter(([, at]) => at !== null)));
    Object.assign(context, { strokeStyle: colour, globalAlpha: 1, lineWidth: 1.8, lineJoin: "round", lineCap: "round" });
    context.stroke(through(points(mean)));
    context.strokeStyle = cellColour;
    context.setLineDash([1, 4]);
    context.stroke(through(points(cell)));
    context.fillStyle = theme.muted;
    if (this.hovered !== null) context.fillRect(Math.round(x(this.hovered)), MARGIN.top, 1, floor - MARGIN.top);
  }

  paintAxis(context, [bottom, top], y, width, theme) {
    const least = (top - bottom) / MOST_TICKS;
    const decade = 10 ** Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].find((factor) => factor * decade >= least) * decade;
    Object.assign(context, { font: `11px ${theme.font}`, textAlign: "right" });
    for (let tick = Math.ceil(bottom / step); tick * step <= top; tick++) {
      const at = Math.round(y(tick * step));
      Object.assign(context, { fillStyle: tick ? theme.line : theme.muted, globalAlpha: tick ? 0.7 : 0.45 });
      context.fillRect(MARGIN.left, at, width - MARGIN.left - MARGIN.right, 1);
      Object.assign(context, { fillStyle: theme.muted, globalAlpha: 1 });
      context.fillText(TICK.format(tick * step || 0).replace("-", "−"), MARGIN.left - 4, at, MARGIN.left - 18);
    }
    context.save();
    context.rotate(-Math.PI / 2);
    context.textAlign = "center";
    context.fillText(this.profile.unit, -y((bottom + top) / 2), 6);
    context.restore();
  }
}

/** A line that breaks at each gap. A point between two gaps shows as a dot. */
function through(points) {
  const path = new Path2D();
  points.forEach(([x, y], place) => {
    if (y === null) return;
    if (points[place - 1]?.[1] == null) path.moveTo(x, y);
    path.lineTo(x + 0.01, y);
  });
  return path;
}
