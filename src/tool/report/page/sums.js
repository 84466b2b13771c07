/** A profile's costs in one view and one range of spans, by frame, function and line. */
class Sums {
  /** @param {Functions} data @param {ViewData} view @param {Tree} tree @param {SpanRange} range */
  constructor(data, view, tree, [from, to]) {
    const { costs } = data;
    this.data = data;
    this.view = view;
    this.tree = tree;
    this.siteJoules = new Float64Array(view.site_frame.length);
    this.joules = new Float64Array(tree.size);
    this.seconds = new Float64Array(tree.size);
    for (let i = costs.span_end[from - 1] ?? 0; i < costs.span_end[to - 1]; i++) {
      const frame = view.site_frame[costs.site[i]];
      this.siteJoules[costs.site[i]] += costs.microjoules[i] / 1e6;
      this.joules[frame] += costs.microjoules[i] / 1e6;
      this.seconds[frame] += costs.microseconds[i] / 1e6;
    }
    this.totalJoules = tree.totals(this.joules);
    this.totalSeconds = tree.totals(this.seconds);
    this.functions = this.byFunction();
    this.lines = this.byLine();
  }

  byFunction() {
    const rows = this.data.names.map((_, name) => ({ name, self: 0, total: 0, seconds: 0, totalSeconds: 0 }));
    for (let frame = 1; frame < this.tree.size; frame++) {
      const row = rows[this.tree.name[frame]];
      row.self += this.joules[frame];
      row.seconds += this.seconds[frame];
      if (!this.tree.isOutermost[frame]) continue;
      row.total += this.totalJoules[frame];
      row.totalSeconds += this.totalSeconds[frame];
    }
    return rows;
  }

  byLine() {
    /** @type {Map<number, {name: number, file: number, line: number, joules: number}>} */
    const rows = new Map();
    const { names, paths } = this.data;
    this.siteJoules.forEach((joules, site) => {
      const [file, line] = [this.view.site_file[site], this.view.site_line[site]];
      if (joules === 0 || line === 0) return;
      const name = this.tree.name[this.view.site_frame[site]];
      const key = (line * paths.length + file) * names.length + name;
      const row = rows.get(key) ?? { name, file, line, joules: 0 };
      row.joules += joules;
      rows.set(key, row);
    });
    return [...rows.values()];
  }

  /** A function's own joules in each span of the whole run. @param {number} name @param {number} spanCount */
  evolution(name, spanCount) {
    const { costs, joules_by_span } = this.data;
    const joules = Array(spanCount).fill(0);
    for (const [other, span, value] of joules_by_span) if (other === name) joules[span] += value;
    for (let span = 0, i = 0; costs.by_span && span < spanCount; span++) {
      for (; i < costs.span_end[span]; i++) {
        if (this.tree.name[this.view.site_frame[costs.site[i]]] === name)
          joules[span] += costs.microjoules[i] / 1e6;
      }
    }
    return joules;
  }
}
