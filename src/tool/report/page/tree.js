/** A call tree in depth-first order: a frame's descendants are the frames from it up to its `end`. */
class Tree {
  /** @param {Frames} frames @param {number} nameCount */
  constructor(frames, nameCount) {
    const size = frames.name.length;
    this.size = size;
    this.name = new Int32Array(frames.name);
    this.name[0] = -1;
    this.parent = new Int32Array(size);
    this.end = new Int32Array(size).fill(size);
    /** 1 unless the same function is among the frame's callers. */
    this.isOutermost = new Uint8Array(size);
    const timesOnPath = new Int32Array(nameCount);
    for (let frame = 1; frame < size; frame++) {
      const parent = frame - frames.parent_distance[frame];
      this.parent[frame] = parent;
      for (let done = frame - 1; done !== parent; done = this.parent[done]) {
        this.end[done] = frame;
        timesOnPath[this.name[done]]--;
      }
      this.isOutermost[frame] = timesOnPath[this.name[frame]]++ === 0 ? 1 : 0;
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

  /**
   * A function's total by caller, and less its own part by callee. Recursion counts once.
   * @param {number} name @param {Column} self @param {Column} totals
   */
  neighbours(name, self, totals) {
    /** @type {Map<number, number>[]} */
    const [callers, callees] = [new Map(), new Map()];
    const calleeAbove = new Int32Array(this.size).fill(-1);
    for (let frame = 1; frame < this.size; frame++) {
      const parent = this.parent[frame];
      if (this.name[frame] === name) {
        if (this.isOutermost[frame]) addTo(callers, this.name[parent], totals[frame]);
        continue;
      }
      calleeAbove[frame] = this.name[parent] === name ? this.name[frame] : calleeAbove[parent];
      if (calleeAbove[frame] >= 0) addTo(callees, calleeAbove[frame], self[frame]);
    }
    return { callers, callees };
  }
}

/** @param {Map<number, number>} sums @param {number} key @param {number} value */
function addTo(sums, key, value) {
  if (value > 0) sums.set(key, (sums.get(key) ?? 0) + value);
}
