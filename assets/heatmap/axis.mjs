// The visible part of the rows or of the columns, and where it lies on screen.
export class Axis {
  constructor(count) {
    Object.assign(this, { count, start: 0, end: count, offset: 0, length: 1 });
  }

  get cell() {
    return this.length / (this.end - this.start);
  }

  get whole() {
    return this.end - this.start >= this.count;
  }

  pixel(position) {
    return this.offset + (position - this.start) * this.cell;
  }

  position(pixel) {
    return this.start + (pixel - this.offset) / this.cell;
  }

  index(pixel) {
    return Math.min(Math.max(Math.floor(this.position(pixel)), 0), this.count - 1);
  }

  contains(pixel) {
    return pixel >= this.offset && pixel < this.offset + this.length;
  }

  /** The indices in view, every `step`th. */
  *visible(step = 1) {
    for (let index = Math.floor(this.start / step) * step; index < this.end; index += step) yield index;
  }

  show(start, end) {
    const span = Math.min(Math.max(end - start, 4), this.count);
    this.start = Math.min(Math.max((start + end - span) / 2, 0), this.count - span);
    this.end = this.start + span;
  }

  zoom(factor, pixel = this.offset + this.length / 2) {
    const fixed = this.position(pixel);
    const scale = Math.max(factor, Math.min(4, this.count) / (this.end - this.start));
    this.show(fixed - (fixed - this.start) * scale, fixed + (this.end - fixed) * scale);
  }

  pan(pixels) {
    this.show(this.start + pixels / this.cell, this.end + pixels / this.cell);
  }

  toString() {
    return this.whole ? "" : `${+this.start.toFixed(2)}-${+this.end.toFixed(2)}`;
  }

  restore(text) {
    const [start, end] = (text ?? "").split("-").map(Number);
    if (end > start) this.show(start, end);
  }
}
