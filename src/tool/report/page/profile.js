const NEIGHBOUR_COUNT = 6;
const JAVA_LABEL_CHARACTERS = 36;

/** The flame graph and the tables of a profile, which follow the scope, the search and the selected spans. */
class FunctionViews {
  /** @param {ProfileData} profile @param {Functions} data */
  constructor(profile, data, timeName = "CPU time") {
    this.timeName = timeName;
    this.profile = profile;
    this.data = data;
    this.isJava = profile.run.sampler === "joularjx";
    this.hasEnergy = Number.isFinite(profile.run.program_joules);
    /** @type {Partial<Record<Scope, Tree>>} */
    this.trees = {};
    /** @type {Scope} */
    this.scope = profile.run.filters.length > 0 ? "app" : "all";
    /** @type {SpanRange} */
    this.range = [0, data.costs.span_end.length];
    this.chosen = -1;
    this.sums = this.sum();
    this.flame = new FlameGraph(this.flameSource(), (name) => this.choose(name));
    this.functionTable = new SortedTable(this.functionColumns(), this.hasEnergy ? 1 : 6, 12);
    this.lineTable = new SortedTable(this.lineColumns(), 2, 8);
    this.lineNote = html("span", { class: "note" });
    this.shown = html("span", { id: "shown", role: "status" });
    this.details = html("aside", { id: "details", class: "card" });
    this.showTables();
  }

  sum() {
    const view = this.data[this.scope];
    const tree = this.trees[this.scope] ?? new Tree(view, this.data.names.length);
    this.trees[this.scope] = tree;
    return new Sums(this.data, view, tree, this.range);
  }

  /** @param {Scope} scope @param {SpanRange} range */
  update(scope, range) {
    this.scope = scope;
    this.range = range;
    this.sums = this.sum();
    this.flame.show(this.flameSource());
    this.showTables();
  }

  isWholeRun() {
    return this.range[1] - this.range[0] === this.data.costs.span_end.length;
  }

  /** @param {number} joules */
  energy(joules) {
    return scaled(this.hasEnergy ? joules : NaN, "J");
  }

  /** @param {number} watts */
  colourOf(watts) {
    const scale = this.data.watts_scale;
    if (!scale) return -1;
    const step = Math.floor(((watts - scale.low) / (scale.high - scale.low)) * scale.colours.length);
    return Math.max(0, Math.min(scale.colours.length - 1, step || 0));
  }

  /** @returns {FlameSource} */
  flameSource() {
    const { tree, view, totalJoules, totalSeconds, joules } = this.sums;
    const { names, labels, watts_scale } = this.data;
    const widths = this.hasEnergy ? totalJoules : totalSeconds;
    return {
      tree,
      names,
      labels,
      widths,
      paint: (frame) => {
        if (!watts_scale) return [["#b9d3ee", "#a5c6e8", "#cadef3"][(tree.name[frame] + 1) % 3], DARK_INK];
        if (view.is_time_share[frame]) return [watts_scale.time_share_colour, DARK_INK];
        if (view.has_no_time[frame]) return ["#d5d9df", DARK_INK];
        const colour = this.colourOf(totalJoules[frame] / totalSeconds[frame]);
        return [watts_scale.colours[colour], colour < 4 ? DARK_INK : "#fff"];
      },
      describe: (frame) =>
        [
          `${this.energy(totalJoules[frame])} (${percent(widths[frame] / widths[0])})`,
          `self ${this.energy(joules[frame])}`,
          view.is_time_share[frame]
            ? "time share"
            : watts_scale &&
              !view.has_no_time[frame] &&
              scaled(totalJoules[frame] / totalSeconds[frame], "W"),
          totalSeconds[frame] > 0 && `${scaled(totalSeconds[frame], "s")} of ${this.timeName}`,
        ]
          .filter(Boolean)
          .join(" · "),
    };
  }

  flameLegend() {
    const scale = this.data.watts_scale;
    const legend = html("p", { class: "legend" });
    if (!this.hasEnergy) return fill(legend, {}, [`Energy is unavailable, so width is ${this.timeName}.`]);
    if (!scale) {
      const words = "Shares are time shares: energy was divided by time, so colour says nothing about watts.";
      return fill(legend, {}, [words]);
    }
    const ramp = html("span", { class: "ramp" }, ...scale.colours.map(swatch));
    return fill(legend, {}, [
      html("span", {}, "Width is energy. Colour is power while running:"),
      html("span", {}, scaled(scale.low, "W"), ramp, scaled(scale.high, "W")),
      this.data.all.is_time_share.includes(1) &&
        html("span", {}, swatch(scale.time_share_colour), "time share: power not resolved"),
    ]);
  }

  /** @param {number} name */
  link(name) {
    if (name < 0) return html("code", {}, "(top of the stack)");
    const label = this.data.labels[name];
    return button(this.isJava ? fitted(label, JAVA_LABEL_CHARACTERS) : label, () => this.reveal(name), {
      class: "name",
      title: this.data.names[name],
    });
  }

  /** @param {{name: number, self: number}} row */
  margin({ name, self }) {
    return this.isWholeRun() ? this.sums.view.margin_joules[name] / self : NaN;
  }

  /** @returns {TableColumn<Sums["functions"][number]>[]} */
  functionColumns() {
    const isTimeShare = (/** @type {{name: number, seconds: number}} */ row) =>
      this.hasEnergy && row.seconds > 0 && this.sums.view.name_is_time_share[row.name] === 1;
    const watts = (/** @type {{name: number, self: number, seconds: number}} */ row) =>
      this.hasEnergy && row.seconds > 0 && !isTimeShare(row) ? row.self / row.seconds : NaN;
    return [
      {
        title: "Function",
        style: "text",
        key: (row) => this.data.labels[row.name],
        cell: (row) => this.link(row.name),
      },
      { title: "Self", key: (row) => row.self, cell: (row) => this.energy(row.self) },
      {
        title: "±",
        hint: "95 % interval of self energy, for the whole run",
        style: "wide",
        key: (row) => this.margin(row),
        cell: (row) => marginText(this.margin(row)),
      },
      {
        title: "Share",
        style: "wide",
        key: (row) => row.self,
        cell: (row) => shareCell(row.self / this.sums.totalJoules[0]),
      },
      {
        title: "Total",
        hint: "With its callees",
        style: "wide",
        key: (row) => row.total,
        cell: (row) => this.energy(row.total),
      },
      {
        title: "Power",
        hint: "Self energy over its CPU time, where the run could tell it from the others'",
        key: watts,
        cell: (row) => {
          if (isTimeShare(row)) return "time share";
          const colour = row.seconds > 0 && this.data.watts_scale?.colours[this.colourOf(watts(row))];
          return html("span", {}, scaled(watts(row), "W"), colour ? swatch(colour) : undefined);
        },
      },
      {
        title: "CPU",
        hint: "Its own CPU time",
        style: "wide",
        key: (row) => row.seconds,
        cell: (row) => scaled(this.sums.totalSeconds[0] > 0 ? row.seconds : NaN, "s"),
      },
    ];
  }

  /** @returns {TableColumn<Sums["lines"][number]>[]} */
  lineColumns() {
    const { paths, labels } = this.data;
    return [
      {
        title: "Line",
        style: "text",
        key: (row) => `${paths[row.file]}:${String(row.line).padStart(9)}`,
        cell: (row) => this.place(row.file, row.line),
      },
      {
        title: "Function",
        style: "text wide",
        key: (row) => labels[row.name],
        cell: (row) => this.link(row.name),
      },
      { title: "Energy", key: (row) => row.joules, cell: (row) => this.energy(row.joules) },
      {
        title: "Share",
        key: (row) => row.joules,
        cell: (row) => shareCell(row.joules / this.sums.totalJoules[0]),
      },
    ];
  }

  /** @param {number} file @param {number} line */
  place(file, line) {
    const path = this.data.paths[file];
    return html("code", { title: path }, path.slice(path.lastIndexOf("/") + 1), line > 0 && `:${line}`);
  }

  showTables() {
    const { functions, lines, totalJoules } = this.sums;
    const isFound = (/** @type {{name: number}} */ row) => this.flame.matches?.[row.name] ?? true;
    const present = functions.filter((row) => row.total > 0 || row.totalSeconds > 0);
    this.functionTable.show(present.filter(isFound));

    this.lineTable.show(lines.filter(isFound));
    this.lineTable.node.hidden = lines.length === 0;
    const known = lines.reduce((sum, row) => sum + row.joules, 0) / totalJoules[0];
    this.lineNote.textContent =
      lines.length > 0
        ? `${percent(known)} of the energy has a known line`
        : "None is known. Build with -g to see them.";
    const when = this.isWholeRun() ? "the whole run" : "the selected span";
    this.shown.replaceChildren(html("b", {}, this.energy(totalJoules[0])), ` in ${when}`);
    const top = present.reduce((a, b) => (b.self > a.self ? b : a), present[0]);
    this.showDetails(present.find((row) => row.name === this.chosen) ?? top);
  }

  /** @param {number} name */
  choose(name) {
    this.chosen = name;
    this.showDetails(this.sums.functions[name]);
  }

  /** @param {number} name */
  reveal(name) {
    this.choose(name);
    this.details.querySelector("h2")?.focus();
  }

  /** @param {string} title @param {Map<number, number>} joulesByName */
  neighbourList(title, joulesByName) {
    const ranked = [...joulesByName].sort((a, b) => b[1] - a[1]);
    const entry = (/** @type {Child} */ label, /** @type {number} */ joules) =>
      html("li", {}, label, html("span", {}, this.energy(joules)));
    const items = ranked.slice(0, NEIGHBOUR_COUNT).map(([name, joules]) => entry(this.link(name), joules));
    const rest = ranked.slice(NEIGHBOUR_COUNT);
    const restJoules = rest.reduce((sum, [, joules]) => sum + joules, 0);
    if (rest.length > 0) items.push(entry(html("code", {}, `(${rest.length} more)`), restJoules));
    return (
      items.length > 0 &&
      html("div", {}, html("h3", {}, title), html("ul", { "aria-label": title }, ...items))
    );
  }

  /** @param {Sums["functions"][number] | undefined} row */
  showDetails(row) {
    this.details.replaceChildren();
    if (!row) return;
    const { name } = row;
    const { tree, joules, totalJoules } = this.sums;
    const { callers, callees } = tree.neighbours(name, joules, totalJoules);
    const { spans } = this.profile.timeline;
    const watts = this.sums
      .evolution(name, spans.length)
      .map((value, i) => value / (spans[i][1] - spans[i][0]));
    const hasEvolution =
      watts.some((value) => value > 0) && (this.data.costs.by_span || this.scope === "all");
    const where = this.data.file[name] || this.data.module[name];
    fill(this.details, {}, [
      html("h2", { tabindex: -1 }, html("code", {}, this.data.labels[name])),
      html(
        "p",
        { class: "note" },
        `self ${this.energy(row.self)} · total ${this.energy(row.total)} `,
        where > 0 && this.place(where, this.data.line[name]),
      ),
      hasEvolution && html("h3", {}, "Its own power over time"),
      hasEvolution && new PowerChart({ spans, tracks: [{ name: "self", watts }] }, 100).node,
      this.neighbourList("Callers", callers),
      this.neighbourList("Callees", callees),
      this.data.labels[name] !== this.data.names[name] &&
        html("details", {}, html("summary", {}, "Full name"), html("code", {}, this.data.names[name])),
    ]);
  }

  sections() {
    const search = searchBox((query) => {
      this.flame.search(query);
      this.showTables();
    });
    const { flame } = this;
    const scopes = toggle("Functions shown", ["all", "app"], this.scope, (scope) =>
      this.update(scope, this.range),
    );
    scopes.title = "app charges library code to the application's function that called it";
    return [
      html("div", { class: "toolbar" }, scopes, search, flame.found, this.shown),
      card("flame", "Where the energy went", [flame.reset], this.flameLegend(), flame.node, flame.status),
      html(
        "div",
        { class: "columns" },
        card("functions", "Functions", [], this.functionTable.node),
        this.details,
      ),
      !this.isJava && card("lines", "Hottest lines", [this.lineNote], this.lineTable.node),
    ];
  }
}

/** @param {ProfileData} profile */
function profilePage(profile) {
  const { run, timeline, functions, job } = profile;
  energyFormat.digits = run.digits;
  const views = functions && new FunctionViews(profile, functions);
  const kind = job ? "energy of a job" : functions ? "energy profile" : "energy of a run";
  const header = pageHeader(kind, run.subject, [
    job ? `${job.launcher} ${job.job}` : "",
    run.provenance,
    ...runFacts(run),
  ]);
  const sections = [
    header,
    notices(run.warnings),
    headline(run, job),
    ...(job ? jobCards(profile, job) : []),
  ];
  if (timeline.spans.length > 0) {
    const narrows = functions?.costs.by_span;
    const chart = new PowerChart(
      timeline,
      functions || job ? 130 : 260,
      (range) => narrows && views?.update(views.scope, range),
    );
    const hint = html(
      "span",
      { class: "note wide" },
      narrows ? "Drag to narrow what is below" : "Drag to see a span's means",
    );
    sections.push(card("power", "Power over time", [hint, chart.clear], chart.node, chart.legend));
  }
  return [
    ...sections,
    ...gpuCards(profile),
    html("div", {}, ...(views?.sections() ?? [])),
    ...partCards(profile),
  ];
}
