const DETAIL_ROW_COUNT = 6;

/**
 * The largest entries, and a button with the sum of the others that opens them.
 * @param {FunctionViews} views @param {string} title @param {[label: () => Child, joules: number][]} entries
 */
function rankedList(views, title, entries) {
  const ranked = entries.sort((a, b) => b[1] - a[1]);
  const item = (/** @type {Child} */ label, /** @type {number} */ joules) =>
    html("li", {}, label, html("span", {}, views.energy(joules)));
  const items = (/** @type {typeof entries} */ some) => some.map(([label, joules]) => item(label(), joules));
  const list = html("ul", { "aria-label": title }, ...items(ranked.slice(0, DETAIL_ROW_COUNT)));
  const rest = ranked.slice(DETAIL_ROW_COUNT);
  const open = () => {
    const opened = items(rest);
    list.lastChild?.replaceWith(...opened);
    opened[0].querySelector("button")?.focus();
  };
  const restJoules = rest.reduce((sum, [, joules]) => sum + joules, 0);
  if (rest.length > 0)
    list.append(item(button(`(${rest.length} more)`, open, { class: "name" }), restJoules));
  return ranked.length > 0 && html("div", {}, html("h3", {}, title), list);
}

/** @param {FunctionViews} views @param {number} name */
function evolutionChart({ data, profile, part, sums, scope }, name) {
  const { by_span } = data.costs;
  if (!by_span && (scope === "app" || part.root > 0)) return [];
  const all = profile.timeline.spans;
  const [from, to] = by_span ? sums.range : [0, all.length];
  const spans = all.slice(from, to);
  const joules = part.evolution(name, all.length).slice(from, to);
  const watts = spans.map(([start, end], i) => joules[i] / (end - start));
  if (!watts.some((value) => value > 0)) return [];
  return [
    html("h3", {}, by_span ? "Power over time, with its callees" : "Its own power over time"),
    new PowerChart({ spans, tracks: [{ name: "power", watts }] }, 100).node,
  ];
}

/** @param {FunctionViews} views @param {FunctionRow} row @param {Extent} extent */
function extentLine(views, row, extent) {
  const power = functionPower(views, row, extent);
  const margin = power.margin > 0 && row[extent].seconds > 0 && ` ± ${marginText(power.margin)}`;
  const watts = (power.isTimeShare || power.watts > 0) && ` · ${powerText(power)}`;
  return html("p", {}, note(`${extent} `), views.energy(row[extent].joules), note(margin), watts);
}

/** @param {FunctionViews} views @param {FunctionRow} row @returns {Child[]} */
function functionDetails(views, row) {
  const { data, part } = views;
  const { name } = row;
  const { callers, callees } = part.neighbours(name);
  const linked = (/** @type {string} */ title, /** @type {Map<number, number>} */ joulesByName) =>
    rankedList(
      views,
      title,
      [...joulesByName].map(([other, joules]) => [() => views.link(other), joules]),
    );
  const lines = part.lines.filter((line) => line.name === name);
  const where = data.file[name] || data.module[name];
  return [
    html("h2", { tabindex: -1 }, nameCell(data, name)),
    where > 0 && note(placeCell(data, where, data.line[name])),
    extentLine(views, row, "total"),
    extentLine(views, row, "self"),
    ...evolutionChart(views, name),
    rankedList(
      views,
      "Its lines, with their calls",
      lines.map(({ file, line, total }) => [() => placeCell(data, file, line), total]),
    ),
    linked("Callers", callers),
    linked("Callees", callees),
    data.labels[name] !== data.names[name] &&
      html("details", {}, html("summary", {}, "Full name"), html("code", {}, data.names[name])),
  ];
}
