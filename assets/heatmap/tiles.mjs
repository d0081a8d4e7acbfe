// The heatmap's cells: 8-bit tiles from the server, coloured here so that contrast needs no request.
import { along } from "../surface.mjs";

const MISSING = 255;
const MIDDLE = 127;
const MOST_KEPT = 200;

export function paletteStops(name, dark) {
  if (name === "green-red") return [[0, 230, 60], [0, 0, 0], [255, 30, 30]];
  if (name === "blue-yellow") return [[30, 170, 255], [0, 0, 0], [255, 225, 30]];
  if (dark) return [[120, 195, 255], [40, 110, 190], [21, 25, 31], [200, 62, 48], [255, 165, 115]];
  return [[22, 78, 160], [104, 168, 216], [250, 250, 250], [240, 140, 106], [172, 20, 40]];
}

/** A pixel for each code. `saturation` is the share of the codes' reach at which colour is full. */
export function colourTable(stops, saturation, missing) {
  const bytes = new Uint8ClampedArray(256 * 4).fill(255);
  for (let code = 0; code < MISSING; code++) {
    bytes.set(along(stops, 0.5 + (code - MIDDLE) / MIDDLE / saturation / 2), code * 4);
  }
  bytes.set(missing.match(/\w\w/g).map((pair) => parseInt(pair, 16)), MISSING * 4);
  return new Uint32Array(bytes.buffer);
}

/** Fetches each address once, and calls `arrived` when it has. Until then `get` gives undefined. */
export class Fetched {
  constructor(read, arrived) {
    Object.assign(this, { read, arrived, kept: new Map() });
  }

  peek(address) {
    return this.kept.get(address);
  }

  get(address) {
    if (!this.kept.has(address)) {
      if (this.kept.size >= MOST_KEPT) this.kept.delete(this.kept.keys().next().value);
      this.kept.set(address, undefined);
      fetch(address)
        .then((response) => (response.ok ? this.read(response) : Promise.reject()))
        .then((value) => (this.kept.set(address, value), this.arrived()), () => this.kept.delete(address));
    }
    return this.kept.get(address);
  }
}

export class Tiles {
  constructor(layout, arrived) {
    this.layout = layout;
    this.tiles = new Fetched(async (response) => ({ codes: new Uint8Array(await response.arrayBuffer()) }), arrived);
  }

  /** Draws what is in view, and returns whether all of it was there at full sharpness. */
  draw(context, rows, columns, colours) {
    const rowsPerPixel = 1 / (rows.cell * devicePixelRatio);
    const level = Math.min(Math.max(Math.round(Math.log2(rowsPerPixel)), 0), this.layout.levels - 1);
    const wanted = [...rows.visible(this.span(level))].map((first) => this.tiles.get(this.address(level, first)));
    const sharp = wanted.every(Boolean);
    context.imageSmoothingEnabled = false;
    // Coarser tiles that are already here stand in until the right ones arrive.
    for (let shown = sharp ? level : this.layout.levels - 1; shown >= level; shown--) {
      for (const first of rows.visible(this.span(shown))) {
        const tile = this.tiles.peek(this.address(shown, first));
        if (!tile) continue;
        const image = this.image(tile, colours);
        const top = Math.round(rows.pixel(first));
        const height = Math.round(rows.pixel(first + image.height * 2 ** shown)) - top;
        context.drawImage(image, columns.pixel(0), top, columns.count * columns.cell, height);
      }
    }
    return sharp;
  }

  span(level) {
    return this.layout.tileRows * 2 ** level;
  }

  address(level, firstRow) {
    return `${this.layout.source}tiles/${this.layout.values}/${level}/${firstRow / this.span(level)}`;
  }

  image(tile, colours) {
    if (tile.colours !== colours) {
      const width = this.layout.samples.length;
      const data = new ImageData(width, tile.codes.length / width);
      const pixels = new Uint32Array(data.data.buffer);
      for (let place = 0; place < pixels.length; place++) pixels[place] = colours[tile.codes[place]];
      tile.image = new OffscreenCanvas(data.width, data.height);
      tile.image.getContext("2d").putImageData(data, 0, 0);
      tile.colours = colours;
    }
    return tile.image;
  }
}
