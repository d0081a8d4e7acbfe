// A tree beside an axis. Nodes are numbered as SciPy does, with leaves in heatmap order.
const NARROWEST_BRANCH = 5;

export class Dendrogram {
  /** `merges` holds left, right and height for each join. */
  constructor(merges) {
    this.merges = merges;
    this.leaves = merges.length / 3 + 1;
    const count = 2 * this.leaves - 1;
    const numbers = (fill) => Float64Array.from({ length: count }, (_, node) => fill(node));
    this.first = numbers((node) => node);
    this.end = numbers((node) => node + 1);
    this.middle = numbers((node) => node + 0.5);
    this.height = new Float64Array(count);
    for (let node = this.leaves; node < count; node++) {
      const [left, right] = this.children(node);
      this.first[node] = this.first[left];
      this.end[node] = this.end[right];
      this.middle[node] = (this.middle[left] + this.middle[right]) / 2;
      this.height[node] = merges[3 * (node - this.leaves) + 2];
    }
    this.root = count - 1;
  }

  children(node) {
    const at = 3 * (node - this.leaves);
    return [this.merges[at], this.merges[at + 1]];
  }

  /** How far from the leaves a node is drawn, from 0 to 1. */
  depth(node) {
    return this.height[node] / (this.height[this.root] || 1);
  }

  /** The joins that are in view and wide enough to see. */
  *joins(axis) {
    const waiting = [this.root];
    while (waiting.length) {
      const node = waiting.pop();
      if (!this.opens(node, axis) || this.end[node] < axis.start || this.first[node] > axis.end) continue;
      yield node;
      waiting.push(...this.children(node));
    }
  }

  opens(node, axis) {
    return node >= this.leaves && (this.end[node] - this.first[node]) * axis.cell >= NARROWEST_BRANCH;
  }

  /** `place` turns a pixel along the axis and a depth into x and y; `colourOf` takes a span of leaves. */
  draw(context, axis, place, colourOf) {
    const paths = new Map();
    for (const node of this.joins(axis)) {
      const colour = colourOf(this.first[node], this.end[node]);
      if (!paths.has(colour)) paths.set(colour, new Path2D());
      const path = paths.get(colour);
      const [left, right] = this.children(node);
      const corner = (child, depth) => place(axis.pixel(this.middle[child]), depth).map((v) => Math.round(v) + 0.5);
      const reach = (child) => (this.opens(child, axis) ? this.depth(child) : 0);
      path.moveTo(...corner(left, reach(left)));
      path.lineTo(...corner(left, this.depth(node)));
      path.lineTo(...corner(right, this.depth(node)));
      path.lineTo(...corner(right, reach(right)));
    }
    context.lineWidth = 1;
    for (const [colour, path] of paths) {
      context.strokeStyle = colour;
      context.stroke(path);
    }
  }

  /** The largest branch over a leaf that is no deeper than `depth`, as a span of leaves. */
  branchAt(leaf, depth) {
    let node = this.root;
    while (node >= this.leaves && this.depth(node) > depth) {
      const [left, right] = this.children(node);
      node = leaf < this.end[left] ? left : right;
    }
    return [this.first[node], this.end[node]];
  }
}
