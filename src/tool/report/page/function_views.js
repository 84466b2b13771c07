/** The flame graph, the tables and the details of a profile, which follow the scope, spans, zoom and search. */
class FunctionViews {
  /** @param {ProfileData} profile @param {Functions} data @param {Scope} scope */
  constructor(profile, data, scope) {
    this.profile = profile;
    this.data = data;
    this.hasEnergy = Number.isFinite(profile.run.program_joules);
    /** @type {Partial<Record<Scope, Tree>>} */
    this.trees = {};
    this.scope = scope;
    this.chosen = -1;
    this.clearSpan = () => {};
    this.sums = this.sum([0, data.costs.span_end.length]);
    this.part = new Subtree(this.sums, 0);
    this.flame = new FlameGraph(this.flameSource(), (frame) => {
      this.chosen = this.sums.tree.name[frame];
      this.follow();
    });
    this.search = searchBox((query) => {
      this.flame.search(query);
      this.show();
    });
    this.functionTable = new SortedTable(functionColumns(this), this.hasEnergy ? 1 : 5, 12);
    this.lineTable = new SortedTable(lineColumns(this), 2, 8);
    this.lineNote = note();
    this.shown = html("span", { id: "shown", role: "status" });
    this.details = html("aside", { id: "details", class: "card" });
    const choose = (/** @type {Scope} */ chosen) => this.update(chosen, this.sums.range);
    this.toolbar = functionToolbar(
      scope,
      profile.run.filters,
      choose,
      this.search,
      this.flame.found,
      this.shown,
    );
    this.show();
  }

  /** @param {SpanRange} range */
  sum(range) {
    const view = this.data[this.scope];
    const tree = this.trees[this.scope] ?? new Tree(view, this.data.names);
    this.trees[this.scope] = tree;
    return new Sums(this.data, view, tree, range);
  }

  flameSource() {
    return powerFlame(this.sums, this.hasEnergy, "CPU time");
  }

  /** @param {Scope} scope @param {SpanRange} range */
  update(scope, range) {
    this.scope = scope;
    this.sums = this.sum(range);
    this.flame.show(this.flameSource());
    this.follow();
  }

  follow() {
    this.part = new Subtree(this.sums, this.flame.zoomed);
    this.show();
  }

  /** @param {number} joules */
  energy(joules) {
    return scaled(this.hasEnergy ? joules : NaN, "J");
  }

  /** @param {number} name */
  link(name) {
    if (name < 0) return html("code", {}, "(top of the stack)");
    return nameCell(this.data, name, () => this.reveal(name));
  }

  show() {
    const { part, data } = this;
    const isFound = (/** @type {{name: number}} */ row) => this.flame.matches?.[row.name] ?? true;
    const present = part.functions.filter(({ total }) => total.joules > 0 || total.seconds > 0);
    const found = present.filter(isFound).sort((a, b) => b.total.joules - a.total.joules);
    const isIdle = present.length === 0;
    const nothing = isIdle ? "The program did not run in this span." : "No function matches the search.";
    this.functionTable.show(found, nothing);

    const lines = part.lines.filter(isFound);
    this.lineTable.show(lines, found.length === 0 ? nothing : this.whyNoLines());
    this.lineNote.textContent = lines.length > 0 ? this.lineCoverage() : "";

    const under = part.root > 0 && html("code", {}, fitted(data.labels[this.sums.tree.name[part.root]], 24));
    this.shown.replaceChildren();
    fill(this.shown, {}, [
      html("b", {}, this.energy(part.joules)),
      under && " under ",
      under,
      this.sums.isWholeRun() ? " in the whole run" : " in the selected span",
    ]);
    const row = found.find(({ name }) => name === this.chosen) ?? this.firstToExplain(found);
    this.details.replaceChildren();
    fill(this.details, {}, row ? functionDetails(this, row) : [note(nothing)]);
  }

  /** @param {FunctionRow[]} rows */
  firstToExplain(rows) {
    const top = this.profile.hotspots?.rows[0]?.name;
    const size = (/** @type {FunctionRow} */ row) => (this.flame.matches ? row.total : row.self).joules;
    const hotspot = !this.flame.matches && this.part.isWhole() && rows.find(({ name }) => name === top);
    return hotspot || rows.reduce((a, b) => (size(b) > size(a) ? b : a), rows[0]);
  }

  whyNoLines() {
    if (!this.hasEnergy) return "Energy is unavailable.";
    return this.data.all.lines.name.length > 0
      ? "No source line is known for the functions shown."
      : "No source line is known. Build with -g to see them.";
  }

  lineCoverage() {
    const lacking = this.data.share_without_call_lines;
    const caveat =
      lacking >= 0.01 ? `; totals are too low, as ${percent(lacking)} has no lines of calls` : "";
    return `${percent(this.part.knownLineJoules / this.part.joules)} of the energy has a known line${caveat}`;
  }

  /** Shows a function's details, and widens the selection if that hides it. @param {number} name */
  reveal(name) {
    if (this.flame.matches?.[name] === false) {
      this.search.value = "";
      this.flame.search("");
    }
    if (this.part.functions[name].total.joules === 0 && this.part.root > 0) this.flame.zoom(0);
    this.chosen = name;
    this.show();
    this.details.querySelector("h2")?.focus();
  }

  /** @param {() => void} clearSpan */
  whenWidened(clearSpan) {
    this.clearSpan = clearSpan;
  }

  /** For a link in the headline, whose figures are of the whole run. @param {number} name */
  revealInWholeRun(name) {
    this.flame.zoom(0);
    this.clearSpan();
    // Only `app` can lack a function, and the toggle has to follow.
    if (this.part.functions[name].total.joules === 0)
      this.toolbar[0].querySelector("button + button")?.dispatchEvent(new Event("click"));
    this.reveal(name);
  }

  sections() {
    const { flame, profile } = this;
    const legend = powerLegend(this.data, this.hasEnergy, "CPU time");
    const hint = note("Total counts a function with everything it calls. Self counts its own code.");
    return [
      ...this.toolbar,
      card("flame", "Where the energy went", [flame.reset], legend, flame.node, flame.status),
      html(
        "div",
        { class: "columns" },
        card("functions", "Functions", [hint], this.functionTable.node),
        this.details,
      ),
      profile.run.sampler !== "joularjx" &&
        card("lines", "Source lines", [this.lineNote], this.lineTable.node),
    ];
  }
}
