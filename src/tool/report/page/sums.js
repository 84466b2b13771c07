/** A profile's costs in one view and one range of spans, by site and by frame. */
class Sums {
  /** @param {Functions} data @param {ViewData} view @param {Tree} tree @param {SpanRange} range */
  constructor(data, view, tree, range) {
    const { costs } = data;
    this.data = data;
    this.view = view;
    this.tree = tree;
    this.range = range;
    this.siteJoules = new Float64Array(view.site_frame.length);
    this.joules = new Float64Array(tree.size);
    this.seconds = new Float64Array(tree.size);
    for (let i = costs.span_end[range[0] - 1] ?? 0; i < costs.span_end[range[1] - 1]; i++) {
      const frame = view.site_frame[costs.site[i]];
      this.siteJoules[costs.site[i]] += costs.microjoules[i] / 1e6;
      this.joules[frame] += costs.microjoules[i] / 1e6;
      this.seconds[frame] += costs.microseconds[i] / 1e6;
    }
    this.totalJoules = tree.totals(this.joules);
    this.totalSeconds = tree.totals(this.seconds);
  }

  isWholeRun() {
    return this.range[1] - this.range[0] === this.data.costs.span_end.length;
  }
}

/** The same costs in one frame and below it, by function and by line. */
class Subtree {
  /** @param {Sums} sums @param {number} root */
  constructor(sums, root) {
    this.sums = sums;
    this.root = root;
    this.joules = sums.totalJoules[root];
    this.functions = this.byFunction();
    this.knownLineJoules = 0;
    this.lines = this.byLine();
  }

  /** Intervals are known only for the whole of a function. */
  isWhole() {
    return this.root === 0 && this.sums.isWholeRun();
  }

  /** @returns {FunctionRow[]} */
  byFunction() {
    const { data, view, tree, joules, seconds, totalJoules, totalSeconds } = this.sums;
    const rows = data.names.map((_, name) => ({
      name,
      timeShareJoules: 0,
      self: { joules: 0, seconds: 0 },
      total: { joules: 0, seconds: 0 },
    }));
    const countedUntil = new Int32Array(rows.length);
    for (let frame = Math.max(1, this.root); frame < tree.end[this.root]; frame++) {
      const { name, self, total } = rows[tree.name[frame]];
      self.joules += joules[frame];
      self.seconds += seconds[frame];
      if (frame < countedUntil[name]) continue;
      countedUntil[name] = tree.end[frame];
      total.joules += totalJoules[frame];
      if (view.is_time_share[frame]) rows[name].timeShareJoules += totalJoules[frame];
      total.seconds += totalSeconds[frame];
    }
    return rows;
  }

  /** @returns {LineRow[]} */
  byLine() {
    const { view, tree, siteJoules } = this.sums;
    const { lines } = view;
    const own = new Float64Array(lines.name.length + 1);
    const byNode = new Float64Array(lines.node_row.length);
    siteJoules.forEach((joules, site) => {
      if (view.site_frame[site] < this.root || view.site_frame[site] >= tree.end[this.root]) return;
      own[lines.site_own_row[site]] += joules;
      byNode[lines.site_node[site]] += joules;
      if (lines.site_node[site] > 0) this.knownLineJoules += joules;
    });
    const totals = new Float64Array(lines.name.length);
    for (let node = byNode.length - 1; node > 0; node--) {
      totals[lines.node_row[node]] += byNode[node];
      byNode[node - lines.node_parent_distance[node]] += byNode[node];
    }
    /** @type {LineRow[]} */
    const rows = [];
    totals.forEach((total, row) => {
      const name = lines.name[row];
      if (total > 0 && this.functions[name].total.joules > 0)
        rows.push({ name, file: lines.file[row], line: lines.line[row], self: own[row + 1], total });
    });
    return rows;
  }

  /** A function's total by caller, and less its own part by callee. Recursion counts once. @param {number} name */
  neighbours(name) {
    const { tree, joules, totalJoules } = this.sums;
    /** @type {Map<number, number>[]} */
    const [callers, callees] = [new Map(), new Map()];
    const calleeAbove = new Int32Array(tree.size);
    for (const top of tree.outermost(name, this.root)) {
      addTo(callers, tree.name[tree.parent[top]], totalJoules[top]);
      for (let frame = top + 1; frame < tree.end[top]; frame++) {
        if (tree.name[frame] === name) continue;
        const parent = tree.parent[frame];
        calleeAbove[frame] = tree.name[parent] === name ? tree.name[frame] : calleeAbove[parent];
        addTo(callees, calleeAbove[frame], joules[frame]);
      }
    }
    return { callers, callees };
  }

  /**
   * A function's joules in each span of the whole run: with its callees', unless the profile is another
   * tool's, which kept no stacks over time.
   * @param {number} name @param {number} spanCount
   */
  evolution(name, spanCount) {
    const { data, view, tree } = this.sums;
    const { costs, joules_by_span } = data;
    const joules = Array(spanCount).fill(0);
    for (const [other, span, value] of joules_by_span) if (other === name) joules[span] += value;
    const isInside = new Uint8Array(tree.size);
    for (const top of tree.outermost(name, this.root)) isInside.fill(1, top, tree.end[top]);
    for (let span = 0, i = 0; costs.by_span && span < spanCount; span++) {
      for (; i < costs.span_end[span]; i++) {
        if (isInside[view.site_frame[costs.site[i]]]) joules[span] += costs.microjoules[i] / 1e6;
      }
    }
    return joules;
  }
}
