// Where the cells of a self-organizing map lie on screen. Odd rows of hexagons sit half a cell right.
export class Lattice {
  constructor({ rows, columns, hexagonal }, x, y, width, height) {
    Object.assign(this, { rows, columns, hexagonal });
    this.rowHeight = hexagonal ? Math.sqrt(3) / 2 : 1;
    const across = columns + (hexagonal && rows > 1 ? 0.5 : 0);
    const down = (rows - 1) * this.rowHeight + (hexagonal ? 2 / Math.sqrt(3) : 1);
    this.size = Math.min(width / across, height / down, 160);
    this.x = x + (width - (across - 1) * this.size) / 2;
    this.y = y + (height - (rows - 1) * this.rowHeight * this.size) / 2;
    const sides = hexagonal ? 6 : 4;
    const radius = this.size / 2 / Math.cos(Math.PI / sides);
    const around = (distance, turn) =>
      Array.from({ length: sides }, (_, side) => {
        const angle = ((side + turn) * 2 * Math.PI) / sides;
        return [distance * Math.cos(angle), distance * Math.sin(angle)];
      });
    this.corners = around(radius, -0.5);
    this.steps = around(this.size, 0);
  }

  shift(row) {
    return this.hexagonal ? (row & 1) / 2 : 0;
  }

  centre(cell) {
    const row = Math.floor(cell / this.columns);
    return [this.x + ((cell % this.columns) + this.shift(row)) * this.size, this.y + row * this.rowHeight * this.size];
  }

  /** The cell at a point, or -1. */
  cellAt(x, y) {
    const above = Math.floor((y - this.y) / this.size / this.rowHeight);
    const [nearest] = [above, above + 1]
      .map((row) => {
        const across = (x - this.x) / this.size - this.shift(row);
        const column = Math.round(across);
        return { row, column, distance: Math.hypot(across - column, (y - this.y) / this.size - row * this.rowHeight) };
      })
      .sort((a, b) => a.distance - b.distance);
    const { row, column } = nearest;
    return row >= 0 && row < this.rows && column >= 0 && column < this.columns ? row * this.columns + column : -1;
  }

  trace(path, cell) {
    const [x, y] = this.centre(cell);
    this.corners.forEach(([dx, dy], corner) => path[corner ? "lineTo" : "moveTo"](x + dx, y + dy));
    path.lineTo(x + this.corners[0][0], y + this.corners[0][1]);
  }

  /** The sides of `cells` at which `parted(cell, neighbour)` holds. Beyond the edge is -1. */
  borders(cells, parted) {
    const path = new Path2D();
    for (const cell of cells) {
      const [x, y] = this.centre(cell);
      this.steps.forEach(([dx, dy], side) => {
        if (!parted(cell, this.cellAt(x + dx, y + dy))) return;
        const [from, to] = [this.corners[side], this.corners[(side + 1) % this.corners.length]];
        path.moveTo(x + from[0], y + from[1]);
        path.lineTo(x + to[0], y + to[1]);
      });
    }
    return path;
  }
}
