const OPEN_CAVEAT_COUNT = 2;

/** @param {Contrast} contrast */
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
  const mean = meanOfKnown(series.values);
  if (Number.isFinite(mean)) picture.append(svg("line", { class: "mean", x1: x(mean), x2: x(mean), y2: 44 }));
  return picture;
}

/** @param {Group} group @param {string} unit */
function runLists(group, unit) {
  const lists = group.series.flatMap(({ name, values }) => [
    html("h3", {}, html("code", {}, name)),
    html(
      "ol",
      { class: "runs" },
      ...values.map((value, run) => html("li", {}, note(`${run + 1} `), scaled(value, unit))),
    ),
  ]);
  return html("details", {}, html("summary", {}, "Each run"), ...lists);
}

/** The series of one group, on an axis of their own. @param {Group} group @param {string} unit */
function groupRows(group, unit) {
  const values = group.series.flatMap((series) => series.values).filter(Number.isFinite);
  if (values.length === 0) return [];
  const [least, most] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const padding = Math.max((most - least) * 0.08, Math.abs(most) * 0.01) || 1;
  const [low, high] = [least < 0 ? least - padding : Math.max(0, least - padding), most + padding];
  const rows = group.series.map((series, index) => {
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
        html("b", {}, scaled(meanOfKnown(series.values), unit)),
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
  const axis = html("div", { class: "series scale" }, html("div"), svg("svg", { class: "axis" }, ...labels));
  return [group.title && html("h3", {}, group.title), html("div", {}, ...rows, axis), runLists(group, unit)];
}

/** @param {Metric} metric */
function metricCard({ name, title, unit, groups }) {
  const hint = note("A dot is a run, a line the mean");
  return card(`metric-${name}`, title, [hint], ...groups.flatMap((group) => groupRows(group, unit)));
}

/**
 * Where there is a gate, its outcome stands in for the verdict, so that the two never seem to disagree.
 * @param {Finding} finding
 */
function findingFigure({ name, contrast, gate, caveat }) {
  const outcome = gate && html("span", { class: `badge ${gate}` }, `gate ${gate}`);
  if (!contrast) return figure(name, "N/A", outcome);
  return figure(
    name,
    signed(percent(contrast.ratio - 1)),
    outcome || badge(contrast.verdict),
    " ",
    badge(contrast.quality),
    ` ${intervalText(contrast)}`,
    caveat && "; see below",
  );
}

/** @param {ComparisonData} data */
function comparisonPage(data) {
  const main = data.metrics.find((metric) => metric.name === data.main_metric);
  const metrics = [...(main ? [main] : []), ...data.metrics.filter((metric) => metric !== main)];
  const title = metrics.length > 0 ? data.title : "Nothing could be compared";
  const hasGateStopped = data.gate !== "" && data.gate !== "passed";
  const caveats = data.findings.map(({ caveat }) => caveat).filter(Boolean);
  const paragraphs = (/** @type {string[]} */ all) => all.map((words) => html("p", {}, words));
  const further = caveats.slice(OPEN_CAVEAT_COUNT);
  return [
    pageHeader("comparison", data.gate ? `Gate ${data.gate}. ${title}` : title, [main?.title ?? ""]),
    alerts(hasGateStopped ? data.gate_lines : []),
    html(
      "section",
      { id: "headline", class: "card" },
      html("div", { class: "figures" }, ...data.findings.map(findingFigure)),
      ...paragraphs(caveats.slice(0, OPEN_CAVEAT_COUNT)),
      further.length > 0 &&
        html("details", {}, html("summary", {}, `Further notes (${further.length})`), ...paragraphs(further)),
      ...paragraphs(hasGateStopped ? [] : data.gate_lines),
    ),
    notices(data.warnings),
    ...metrics.map(metricCard),
  ];
}
