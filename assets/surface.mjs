// A canvas that fills an element, follows its size and the theme, and carries a tooltip.
const THEME = ["surface", "ink", "muted", "line", "accent", "missing", "font"];

export class Surface {
  constructor(element, paint) {
    this.element = element;
    this.canvas = element.appendChild(document.createElement("canvas"));
    this.tooltip = element.appendChild(Object.assign(document.createElement("div"), { className: "tooltip" }));
    this.context = this.canvas.getContext("2d");
    this.paint = paint;
    this.observers = [new ResizeObserver(() => this.redraw()), new MutationObserver(() => this.redraw())];
    this.observers[0].observe(element);
    this.observers[1].observe(document.documentElement, { attributeFilter: ["data-mantine-color-scheme"] });
    element.addEventListener("pointerleave", () => this.tip(null));
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
    });
  }

  draw() {
    if (!this.element.isConnected) return this.observers.forEach((observer) => observer.disconnect());
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!width || !height) return;
    const styles = getComputedStyle(this.element);
    const theme = Object.fromEntries(THEME.map((name) => [name, styles.getPropertyValue(`--${name}`).trim()]));
    theme.dark = document.documentElement.dataset.mantineColorScheme === "dark";
    this.canvas.width = Math.round(width * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.textBaseline = "middle";
    this.paint(this.context, width, height, theme);
  }

  /** Where an event happened, in the canvas's own pixels. */
  point(event) {
    const box = this.canvas.getBoundingClientRect();
    return { x: event.clientX - box.left, y: event.clientY - box.top };
  }

  /** Shows lines of text beside a point; null hides them. */
  tip(point, lines = []) {
    this.tooltip.hidden = !point;
    if (!point) return;
    const row = (text) => Object.assign(document.createElement("div"), { textContent: text });
    this.tooltip.replaceChildren(...lines.filter(Boolean).map(row));
    const place = (at, size, room) => Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14);
    const x = place(point.x, this.tooltip.offsetWidth, this.element.clientWidth);
    const y = place(point.y, this.tooltip.offsetHeight, this.element.clientHeight);
    this.tooltip.style.translate = `${x}px ${y}px`;
  }
}

/** The text, cut with an ellipsis to fit a width in the context's font. */
export function fitted(context, text, width) {
  const full = context.measureText(text).width;
  if (full <= width) return text;
  let length = Math.floor((text.length * width) / full);
  while (length > 0 && context.measureText(`${text.slice(0, length)}…`).width > width) length--;
  return `${text.slice(0, length).trimEnd()}…`;
}

/** The colour at a share from 0 to 1 along evenly spaced [red, green, blue] stops. */
export function along(stops, share) {
  const position = Math.min(Math.max(share, 0), 1) * (stops.length - 1);
  const low = Math.min(Math.floor(position), stops.length - 2);
  return stops[low].map((value, channel) => Math.round(value + (stops[low + 1][channel] - value) * (position - low)));
}

/** A colour bar with a label at each end. Returns where it ends. */
export function drawKey(context, x, y, stops, [low, high], theme) {
  context.font = `11px ${theme.font}`;
  context.textAlign = "left";
  context.fillStyle = theme.muted;
  const left = x + context.measureText(low).width + 6;
  context.fillText(low, x, y);
  context.fillText(high, left + 86, y);
  const gradient = context.createLinearGradient(left, 0, left + 80, 0);
  stops.forEach((stop, place) => gradient.addColorStop(place / (stops.length - 1), `rgb(${stop})`));
  context.fillStyle = gradient;
  context.fillRect(left, y - 5, 80, 10);
  return left + 86 + context.measureText(high).width;
}

export const geneCount = (count) => `${count.toLocaleString("en")} gene${count === 1 ? "" : "s"}`;
