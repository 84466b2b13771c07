/** @type {Record<string, string>} */
const METRIC_TITLES = {
  total: "Whole machine",
  program: "The program's own energy",
  package: "Packages",
  dram: "DRAM",
  gpu: "GPUs",
  seconds: "Time",
};

/** @param {Series} series */
function meanOf(series) {
  const values = series.values.filter(Number.isFinite);
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** @param {NonNullable<Series["contrast"]>} contrast */
function intervalText({ low, high }) {
  return Number.isFinite(low)
    ? `95 % interval ${signed(percent(low - 1))} to ${signed(percent(high - 1))}`
    : "no interval";
}

/**
 * A dot for each run, from the first at the top to the last, and a line at their mean.
 * @param {Series} series @param {string} unit @param {number} low @param {number} high
 */
function runStrip(series, unit, low, high) {
  const x = (/** @type {number} */ value) => `${(100 * (value - low)) / (high - low)}%`;
  const picture = svg("svg", { class: "strip", role: "img", "aria-label": `The runs of ${series.name}` });
  for (const tick of ticks(low, high, 5))
    picture.append(svg("line", { class: "grid", x1: x(tick), x2: x(tick), y2: 44 }));
  series.values.forEach((value, run) => {
    if (!Number.isFinite(value)) return;
    const title = svg("title", {}, `run ${run + 1}: ${scaled(value, unit)}`);
    picture.append(
      svg("circle", { cx: x(value), cy: 6 + (32 * (run + 0.5)) / series.values.length, r: 4 }, title),
    );
  });
  const mean = meanOf(series);
  if (Number.isFinite(mean)) picture.append(svg("line", { class: "mean", x1: x(mean), x2: x(mean), y2: 44 }));
  return picture;
}

/** @param {Metric} metric @param {string} unit */
function runTable(metric, unit) {
  const row = (/** @type {"th" | "td"} */ tag, /** @type {string[]} */ cells) =>
    html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  const table = html(
    "table",
    { class: "runs" },
    row("th", ["Run", ...metric.series.map(({ name }) => name)]),
  );
  for (let run = 0; metric.series.some(({ values }) => run < values.length); run++) {
    const cells = metric.series.map(({ values }) => (run < values.length ? scaled(values[run], unit) : ""));
    table.append(row("td", [String(run + 1), ...cells]));
  }
  return html("details", {}, html("summary", {}, "Each run"), table);
}

/** @param {Metric} metric @param {boolean} perWork */
function metricCard(metric, perWork) {
  const unit = metric.name === "seconds" ? "s" : "J";
  const values = metric.series.flatMap((series) => series.values).filter(Number.isFinite);
  const [least, most] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const padding = Math.max((most - least) * 0.08, most * 0.01) || 1;
  const [low, high] = [Math.max(0, least - padding), most + padding];
  const rows = metric.series.map((series, index) => {
    const { contrast } = series;
    const remark = contrast
      ? ` ${signed(percent(contrast.ratio - 1))}, ${intervalText(contrast)}, adjusted p ${contrast.p_adjusted.toPrecision(2)}`
      : index === 0
        ? "the reference"
        : "not comparable";
    const summary = html(
      "div",
      {},
      html("code", {}, series.name),
      html(
        "p",
        {},
        html("b", {}, scaled(meanOf(series), unit)),
        ` mean of ${series.values.filter(Number.isFinite).length} `,
        badge(series.quality),
      ),
      html("p", { class: "note" }, contrast && badge(contrast.verdict), remark),
    );
    return html("div", { class: "series" }, summary, runStrip(series, unit, low, high));
  });
  const labels = ticks(low, high, 5).map((tick) =>
    svg(
      "text",
      { x: `${(100 * (tick - low)) / (high - low)}%`, y: 12, "text-anchor": "middle" },
      tickLabel(tick, unit),
    ),
  );
  const axis = html("div", { class: "series" }, html("div"), svg("svg", { class: "axis" }, ...labels));
  const title = METRIC_TITLES[metric.name] + (perWork ? ", per unit of work" : "");
  const hint = html("span", { class: "note" }, "A dot is a run, a line the mean");
  return card(`metric-${metric.name}`, title, [hint], ...rows, axis, runTable(metric, unit));
}

/** @param {ComparisonData} data */
function comparisonPage(data) {
  const isMain = (/** @type {Metric} */ metric) => Number(metric.name === data.main_metric);
  const metrics = [...data.metrics].sort((a, b) => isMain(b) - isMain(a));
  const [main] = metrics;
  if (!main) return [pageHeader("comparison", "Nothing could be compared", []), notices(data.warnings)];
  const figures = main.series.map(
    ({ name, contrast, quality }) =>
      contrast &&
      figure(
        name,
        signed(percent(contrast.ratio - 1)),
        badge(contrast.verdict),
        " ",
        badge(quality),
        ` ${intervalText(contrast)}`,
      ),
  );
  return [
    pageHeader("comparison", `Against ${main.series[0].name}`, [METRIC_TITLES[main.name], ...data.gate]),
    notices(data.warnings),
    html("section", { id: "headline", class: "card" }, html("div", { class: "figures" }, ...figures)),
    ...metrics.map((metric) => metricCard(metric, data.per_work)),
  ];
}
