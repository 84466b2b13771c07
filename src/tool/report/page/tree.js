/** A call tree in depth-first order: a frame's descendants are the frames from it up to its `end`. */
class Tree {
  /** @param {Frames} frames @param {string[]} names */
  constructor(frames, names) {
    const size = frames.name.length;
    this.size = size;
    this.names = names;
    this.name = new Int32Array(frames.name);
    this.name[0] = -1;
    this.parent = new Int32Array(size);
    this.end = new Int32Array(size).fill(size);
    for (let frame = 1; frame < size; frame++) {
      const parent = frame - frames.parent_distance[frame];
      this.parent[frame] = parent;
      for (let done = frame - 1; done !== parent; done = this.parent[done]) this.end[done] = frame;
    }
  }

  /** @param {Column} self */
  totals(self) {
    const totals = self.slice();
    for (let frame = this.size - 1; frame > 0; frame--) totals[this.parent[frame]] += totals[frame];
    return totals;
  }

  /** Those that have any width. @param {number} frame @param {Column} widths */
  children(frame, widths) {
    const children = [];
    for (let child = frame + 1; child < this.end[frame]; child = this.end[child]) {
      if (widths[child] > 0) children.push(child);
    }
    return children;
  }

  /** The names of the functions in `root` and below it. @param {number} root */
  namesUnder(root) {
    const numbers = new Set(this.name.subarray(Math.max(1, root), this.end[root]));
    return new Set([...numbers].map((name) => this.names[name]));
  }

  /**
   * A function's frames under `root`, but for those that it reached by recursion.
   * @param {number} name @param {number} root
   */
  outermost(name, root) {
    const frames = [];
    for (let frame = root; frame < this.end[root]; ) {
      const isIt = this.name[frame] === name;
      if (isIt) frames.push(frame);
      frame = isIt ? this.end[frame] : frame + 1;
    }
    return frames;
  }

  /**
   * The frame that stands for one of another tree. Either tree may leave out functions that the other has.
   * @param {Tree} other @param {number} otherFrame @param {Column} widths
   */
  counterpart(other, otherFrame, widths) {
    if (other === this || otherFrame === 0) return otherFrame;
    const [here, there] = [this.namesUnder(0), other.namesUnder(0)];
    const path = [];
    for (let frame = otherFrame; frame > 0; frame = other.parent[frame]) {
      const name = other.names[other.name[frame]];
      if (here.has(name)) path.unshift(name);
    }
    const matched = new Int32Array(this.size);
    let best = 0;
    for (let frame = 1; frame < this.size; ) {
      const name = this.names[this.name[frame]];
      const above = matched[this.parent[frame]];
      const isNext = name === path[above];
      matched[frame] = above + Number(isNext);
      const isWider = matched[frame] === matched[best] && widths[frame] > widths[best];
      if (isNext && (matched[frame] > matched[best] || isWider)) best = frame;
      frame = isNext || !there.has(name) ? frame + 1 : this.end[frame];
    }
    return best;
  }
}

/** @param {Map<number, number>} sums @param {number} key @param {number} value */
function addTo(sums, key, value) {
  if (value > 0) sums.set(key, (sums.get(key) ?? 0) + value);
}
