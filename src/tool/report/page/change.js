// In the order of profile::Change.
const CHANGES = [
  ["noise", "#d5d9df"],
  ["less", "#7db7e8"],
  ["more", "#f59a56"],
  ["unjudged", "#d5d9df"],
];

/** @param {DifferenceData} difference */
function changeView(difference) {
  const tree = new Tree(difference, difference.names.length);
  const before = tree.totals(difference.before_microjoules);
  const after = tree.totals(difference.after_microjoules);
  /** @param {"before" | "after"} side @returns {FlameSource} */
  const flameSource = (side) => ({
    tree,
    names: difference.names,
    labels: difference.labels,
    widths: side === "before" ? before : after,
    paint: (frame) => [CHANGES[difference.change[frame]][1], DARK_INK],
    describe: (frame) =>
      `${scaled(before[frame] / 1e6, "J")} before · ${scaled(after[frame] / 1e6, "J")} after · ` +
      `${signed(scaled((after[frame] - before[frame]) / 1e6, "J"))}: ${CHANGES[difference.change[frame]][0]}`,
  });
  return { flameSource, rows: difference.functions };
}

/** @param {Names} data @param {string} title @returns {TableColumn<FunctionChange>[]} */
function changeColumns(data, title) {
  return [
    {
      title,
      style: "text",
      key: (row) => data.labels[row.name],
      cell: (row) => html("code", { title: data.names[row.name] }, data.labels[row.name]),
    },
    { title: "Before", style: "wide", key: (row) => row.before, cell: (row) => scaled(row.before, "J") },
    { title: "After", style: "wide", key: (row) => row.after, cell: (row) => scaled(row.after, "J") },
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
      key: (row) => Number(row.verdict !== "noise"),
      cell: (row) => html("span", {}, badge(row.verdict), row.time_share && " time share"),
    },
  ];
}

function changeLegend() {
  const keys = CHANGES.slice(0, 3).map(([word, colour]) => html("span", {}, swatch(colour), word));
  return html("p", { class: "legend" }, html("span", {}, "Width is energy. Colour is its change:"), ...keys);
}

/** @param {DifferenceData} difference */
function gpuChangeCards(difference) {
  const view = changeView(difference);
  const flame = new FlameGraph(view.flameSource("after"), () => {});
  const sides = toggle("Widths", ["before", "after"], "after", (side) => flame.show(view.flameSource(side)));
  const table = new SortedTable(changeColumns(difference, "Kernel"), 5, 15);
  table.show(view.rows);
  const totals = html("span", { class: "note" }, view.flameSource("after").describe(0));
  return [
    card(
      "gpu-flame",
      "Where the GPUs' energy changed",
      [sides, flame.reset],
      changeLegend(),
      flame.node,
      flame.status,
    ),
    card("gpu-kernels", "GPU energy by kernel", [totals], table.node),
  ];
}

/** @param {ChangeData} data */
function changePage(data) {
  const { before, after } = data;
  /** @type {Scope} */
  const firstScope = after.filters.length > 0 ? "app" : "all";
  let view = changeView(data[firstScope]);
  /** @type {"before" | "after"} */
  let side = "after";
  const flame = new FlameGraph(view.flameSource(side), () => {});
  const table = new SortedTable(changeColumns(data.all, "Function"), 5, 15);
  const show = () => {
    flame.show(view.flameSource(side));
    table.show(view.rows.filter((row) => flame.matches?.[row.name] ?? true));
  };
  show();
  const scopes = toggle("Functions shown", ["all", "app"], firstScope, (scope) => {
    view = changeView(data[scope]);
    show();
  });
  const sides = toggle("Widths", ["before", "after"], "after", (chosen) => {
    side = chosen;
    show();
  });
  const search = searchBox((query) => {
    flame.search(query);
    show();
  });
  const beforeJoules = before.program_joules * data.before_scale;
  const gain = after.program_joules - beforeJoules;
  const scaling =
    data.before_scale !== 1 && `all energy before is scaled to the ${after.work} units of work after`;
  const figures = html(
    "div",
    { class: "figures" },
    figure(
      "Change in the program's energy",
      signed(scaled(gain, "J")),
      badge(CHANGES[data.all.change[0]][0]),
      ` ${signed(percent(gain / beforeJoules))}`,
    ),
    figure(
      "Before",
      scaled(beforeJoules, "J"),
      ...shareRemarks({ ...before, program_margin_joules: before.program_margin_joules * data.before_scale }),
      ` in ${scaled(before.seconds, "s")}`,
    ),
    figure(
      "After",
      scaled(after.program_joules, "J"),
      ...shareRemarks(after),
      ` in ${scaled(after.seconds, "s")}`,
    ),
  );
  const caveat = html("span", { class: "note" }, "One run of each; joules compare repeats them");
  return [
    pageHeader("what changed", after.subject, [`against ${before.subject}`, after.provenance, scaling]),
    notices(data.warnings),
    html("section", { id: "headline", class: "card" }, figures),
    html("div", { class: "toolbar" }, scopes, search, flame.found),
    card("flame", "Where it changed", [sides, flame.reset], changeLegend(), flame.node, flame.status),
    card("functions", "Self energy by function", [caveat], table.node),
    ...(data.gpu ? gpuChangeCards(data.gpu) : []),
  ];
}
