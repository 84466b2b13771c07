/** In the order of profile::Change. */
const VERDICTS = ["noise", "less", "more", "unjudged"];
const HEADLINE_CHANGE_COUNT = 3;
const CHANGE_ROW_COUNT = 15;

/** @param {number} before @param {number} after @param {string} unit */
function fromTo(before, after, unit) {
  return `${scaled(before, unit)} → ${scaled(after, unit)}`;
}

/** One scope's two call trees. */
class TreePair {
  /** @param {DifferenceData} difference @param {string[]} colours @param {string} timeName */
  constructor(difference, colours, timeName) {
    this.difference = difference;
    this.colours = colours;
    this.timeName = timeName;
    this.tree = new Tree(difference, difference.names);
    const totals = (/** @type {Column} */ millionths) =>
      this.tree.totals(millionths.map((each) => each / 1e6));
    this.joules = {
      before: totals(difference.before_microjoules),
      after: totals(difference.after_microjoules),
    };
    this.seconds = {
      before: totals(difference.before_microseconds),
      after: totals(difference.after_microseconds),
    };
  }

  /** @param {number} frame */
  describe(frame) {
    const [before, after] = [this.joules.before[frame], this.joules.after[frame]];
    const seconds = [this.seconds.before[frame], this.seconds.after[frame]];
    const time =
      seconds[0] + seconds[1] > 0 ? ` · ${this.timeName} ${fromTo(seconds[0], seconds[1], "s")}` : "";
    const verdict = VERDICTS[this.difference.change[frame]];
    const change = `${signed(scaled(after - before, "J"))}: ${verdict}`;
    return `${scaled(before, "J")} before · ${scaled(after, "J")} after · ${change}${time}`;
  }

  /**
   * The rows of the functions in `root` and below it. Noise is known for a whole function and for a single
   * frame, so any other part of a function is unjudged.
   * @param {number} root @param {Extent} extent @returns {FunctionChange[]}
   */
  rowsUnder(root, extent) {
    const { tree, difference } = this;
    if (root === 0) return difference[extent];
    /** @type {Map<number, number[]>} */
    const framesByName = new Map();
    for (let frame = root; frame < tree.end[root]; frame++) {
      const frames = framesByName.get(tree.name[frame]) ?? [];
      const isRecursive = frame < tree.end[frames[frames.length - 1]];
      if (extent === "self" || !isRecursive) frames.push(frame);
      framesByName.set(tree.name[frame], frames);
    }
    return difference[extent].flatMap((whole) => {
      const frames = framesByName.get(whole.name) ?? [];
      const sum = (/** @type {Column} */ totals, /** @type {Column} */ millionths) =>
        frames.reduce((all, frame) => all + (extent === "self" ? millionths[frame] / 1e6 : totals[frame]), 0);
      const before = sum(this.joules.before, difference.before_microjoules);
      const after = sum(this.joules.after, difference.after_microjoules);
      if (before + after === 0) return [];
      if (before + after > 0.999 * (whole.before + whole.after)) return [whole];
      const isOneFrame = frames.length === 1 && (extent === "total" || tree.end[frames[0]] === frames[0] + 1);
      return {
        ...whole,
        before,
        after,
        before_seconds: sum(this.seconds.before, difference.before_microseconds),
        after_seconds: sum(this.seconds.after, difference.after_microseconds),
        noise: NaN,
        cause: "",
        verdict: isOneFrame ? VERDICTS[difference.change[frames[0]]] : "unjudged",
      };
    });
  }

  /** @param {Side} side @returns {FlameSource} */
  flameSource(side) {
    const { names, labels, colour } = this.difference;
    const darkest = [0, this.colours.length - 1];
    return {
      tree: this.tree,
      names,
      labels,
      widths: this.joules[side],
      paint: (frame) => [this.colours[colour[frame]], darkest.includes(colour[frame]) ? "#fff" : DARK_INK],
      describe: (frame) => this.describe(frame),
    };
  }
}

/** @param {FunctionChange} row */
function wattsChange(row) {
  if (row.time_share) return "time share";
  return fromTo(row.before / row.before_seconds, row.after / row.after_seconds, "W");
}

/** @param {FunctionChange} row */
function timeChange({ before_seconds, after_seconds }) {
  return before_seconds + after_seconds > 0 ? fromTo(before_seconds, after_seconds, "s") : "N/A";
}

/** @param {() => Names} names @param {string} title @param {string} timeName @returns {TableColumn<FunctionChange>[]} */
function changeColumns(names, title, timeName) {
  return [
    {
      title,
      style: "text",
      key: (row) => names().labels[row.name],
      cell: (row) => nameCell(names(), row.name),
    },
    quantityColumn("Before", (/** @type {FunctionChange} */ row) => row.before, "J"),
    quantityColumn("After", (/** @type {FunctionChange} */ row) => row.after, "J"),
    {
      title: "Change",
      key: (row) => row.after - row.before,
      cell: (row) => signed(scaled(row.after - row.before, "J")),
    },
    {
      title: "Noise",
      hint: "A change within this says nothing",
      style: "wide",
      key: (row) => row.noise,
      cell: (row) => (row.noise >= 0 ? "±" : "") + scaled(row.noise, "J"),
    },
    // The rows come with the largest real change first.
    {
      title: "Verdict",
      style: "prose",
      key: (row) => (isRealChange(row) ? 2 : Number(row.verdict === "unjudged")),
      cell: (row) => html("span", {}, badge(row.verdict), row.cause && ` ${row.cause}`),
    },
    {
      title: timeName,
      style: "pair",
      key: (row) => row.after_seconds - row.before_seconds,
      cell: timeChange,
    },
    {
      title: "Power",
      style: "pair",
      key: (row) => (row.time_share ? NaN : row.after / row.after_seconds - row.before / row.before_seconds),
      isWeak: (row) => row.verdict === "noise",
      cell: wattsChange,
    },
  ];
}

/** @param {ChangeData} data */
function changeLegend({ colours, colour_steps }) {
  const middle = colours.length >> 1;
  const ramp = (/** @type {string[]} */ some) => html("span", { class: "ramp" }, ...some.map(swatch));
  const steps = colour_steps.map((step) => 100 * step).join(", ");
  return html(
    "p",
    { class: "legend" },
    html(
      "span",
      {},
      `Width is energy. Colour is its change, darker from ${steps}\u00a0% of the larger side:`,
    ),
    html(
      "span",
      {},
      "less",
      ramp(colours.slice(0, middle)),
      swatch(colours[middle]),
      "noise",
      ramp(colours.slice(middle + 1)),
      "more",
    ),
  );
}

/** @param {ChangeData} data @param {TreePair} pair */
function gpuChangeCards(data, pair) {
  const gpu = pair.difference;
  const flame = new FlameGraph(pair.flameSource("after"), () => {});
  const sides = toggle("Widths", ["before", "after"], "after", (side) => flame.show(pair.flameSource(side)));
  const columns = changeColumns(() => gpu, "Kernel", "GPU time");
  const table = new SortedTable(columns, 5, CHANGE_ROW_COUNT);
  table.show(gpu.self);
  const title = "Where the GPUs' energy changed";
  return [
    card("gpu-flame", title, [sides, flame.reset], changeLegend(data), flame.node, flame.status),
    card("gpu-kernels", "GPU energy by kernel", [note(pair.describe(0))], table.node),
  ];
}

/** The flame graph and the table, which follow the scope, the zoom and the search. @param {ChangeData} data @param {Scope} firstScope */
function functionChangeCards(data, firstScope) {
  const pairs = {
    all: new TreePair(data.all, data.colours, "CPU time"),
    app: new TreePair(data.app, data.colours, "CPU time"),
  };
  /** @type {{scope: Scope, side: Side, extent: Extent}} */
  const state = { scope: firstScope, side: "after", extent: "total" };
  const columns = changeColumns(() => data[state.scope], "Function", "CPU time");
  const table = new SortedTable(columns, 5, CHANGE_ROW_COUNT);
  const remark = note();
  const showTable = () => {
    const rows = pairs[state.scope]
      .rowsUnder(flame.zoomed, state.extent)
      .filter(({ name }) => flame.matches?.[name] ?? true);
    table.show(rows, "No function matches.");
    remark.textContent =
      (state.extent === "total" ? "Each with everything it calls" : "Each function's own code") +
      (flame.zoomed > 0 ? ", within the zoom" : "");
  };
  const flame = new FlameGraph(pairs[state.scope].flameSource(state.side), showTable);
  const change = (/** @type {Partial<typeof state>} */ choice) => {
    Object.assign(state, choice);
    flame.show(pairs[state.scope].flameSource(state.side));
    showTable();
  };
  showTable();
  const sides = toggle("Widths", ["before", "after"], state.side, (side) => change({ side }));
  const extents = toggle("Energy counted", ["total", "self"], state.extent, (extent) => change({ extent }));
  const search = searchBox((query) => {
    flame.search(query);
    showTable();
  });
  return html(
    "div",
    {},
    ...functionToolbar(firstScope, data.after.filters, (scope) => change({ scope }), search, flame.found),
    card("flame", "Where it changed", [sides, flame.reset], changeLegend(data), flame.node, flame.status),
    card("functions", "Change by function", [remark, extents], table.node),
  );
}

/** @param {DifferenceData} difference @param {FunctionChange[]} rows @param {string} timeName */
function changeFindings(difference, rows, timeName) {
  return rows
    .slice(0, HEADLINE_CHANGE_COUNT)
    .map((row) =>
      findingRow(
        nameCell(difference, row.name),
        [`${timeName} ${timeChange(row)} · ${wattsChange(row)}`],
        signed(scaled(row.after - row.before, "J")),
        row.before > 0 && signed(percent(row.after / row.before - 1)),
        row.cause,
        badge(row.verdict),
      ),
    );
}

/** @param {FunctionChange} row */
function isRealChange({ verdict }) {
  return verdict === "less" || verdict === "more";
}

/** @param {DifferenceData} difference @param {number} beforeJoules @param {number} afterJoules */
function largestChanges(difference, beforeJoules, afterJoules) {
  const real = difference.total.filter(isRealChange);
  // What holds the whole program, as `main` does, only repeats the headline.
  const parts = real.filter((row) => row.before < 0.95 * beforeJoules || row.after < 0.95 * afterJoules);
  const rows = changeFindings(difference, parts.length > 0 ? parts : real, "CPU time");
  const title = rows.length > 0 ? "The functions that changed most" : "No function is known to have changed";
  return findingList("changes", title, rows, rows.length > 0 && "Each is counted with what it calls.");
}

/** @param {TreePair} pair */
function largestKernelChanges({ difference }) {
  const rows = changeFindings(difference, difference.self.filter(isRealChange), "GPU time");
  return rows.length > 0 && findingList("kernel-changes", "The GPU kernels that changed most", rows);
}

/** @param {string} label @param {number} before @param {number} after @param {DifferenceData} difference @param {Child[]} remarks */
function gainFigure(label, before, after, difference, ...remarks) {
  const verdict = badge(VERDICTS[difference.change[0]]);
  return figure(
    label,
    signed(scaled(after - before, "J")),
    verdict,
    ` ${signed(percent(after / before - 1))}`,
    ...remarks,
  );
}

/** @param {string} label @param {Run} run @param {number} scale */
function sideFigure(label, run, scale) {
  const remarks = shareRemarks({ ...run, program_margin_joules: run.program_margin_joules * scale });
  const seconds = run.program_cpu_seconds;
  const time =
    seconds > 0 &&
    ` in ${scaled(seconds * scale, "s")} of CPU time, at ${scaled(run.program_joules / seconds, "W")}`;
  return figure(label, scaled(run.program_joules * scale, "J"), ...remarks, time);
}

/** @param {ChangeData} data */
function changePage(data) {
  const { before, after, before_scale } = data;
  energyFormat.digits = Math.min(before.digits, after.digits);
  const hasApp = after.filters.length > 0 || data.app.total.length > 1;
  const scope = hasApp ? "app" : "all";
  const beforeJoules = before.program_joules * before_scale;
  const gpu = data.gpu && new TreePair(data.gpu, data.colours, "GPU time");
  const [gpuBefore, gpuAfter] = [gpu?.joules.before[0] ?? 0, gpu?.joules.after[0] ?? 0];
  /** The GPUs come first if they changed more. @param {Child} onCpus @param {Child} onGpus */
  const largerFirst = (onCpus, onGpus) =>
    Math.abs(gpuAfter - gpuBefore) > Math.abs(after.program_joules - beforeJoules)
      ? [onGpus, onCpus]
      : [onCpus, onGpus];
  const figures = html(
    "div",
    { class: "figures" },
    ...largerFirst(
      gainFigure(
        `Change in the program's ${gpu ? "CPU " : ""}energy`,
        beforeJoules,
        after.program_joules,
        data.all,
      ),
      gpu &&
        gainFigure(
          "Change in the GPUs' energy",
          gpuBefore,
          gpuAfter,
          gpu.difference,
          `, ${fromTo(gpuBefore, gpuAfter, "J")}`,
        ),
    ),
    sideFigure(
      before_scale === 1 ? "Before" : `Before, scaled to ${after.work} units of work`,
      before,
      before_scale,
    ),
    sideFigure("After", after, 1),
  );
  const changes = largerFirst(
    largestChanges(data[scope], beforeJoules, after.program_joules),
    gpu && largestKernelChanges(gpu),
  );
  const caveat = note("This is one run of each. joules compare repeats them, and tests the totals.");
  const mishaps = Object.entries({ Before: before, After: after }).flatMap(([side, run]) =>
    runAlerts(run).map((words) => `${side}: ${words}`),
  );
  return [
    pageHeader("what changed", after.subject, [`against ${before.subject}`, after.provenance]),
    alerts([...mishaps, ...data.work_warnings.map(sentence)]),
    html("section", { id: "headline", class: "card" }, figures, ...changes, caveat),
    notices(data.warnings),
    ...largerFirst(functionChangeCards(data, scope), gpu && html("div", {}, ...gpuChangeCards(data, gpu))),
  ];
}
