const HEADLINE_KERNEL_COUNT = 3;
const LEAST_MENTIONED_SHARE = 0.05;

/** One entry of a headline's list. @param {Child} name @param {Child[]} remarks @param {Child[]} cells */
function findingRow(name, remarks, ...cells) {
  const title = html("div", {}, name, note(...remarks));
  return html("li", {}, title, ...cells.map((cell) => html("span", {}, cell)));
}

/** @param {string} id @param {string} title @param {Child[]} rows @param {Child[]} remarks */
function findingList(id, title, rows, ...remarks) {
  const list = html("ol", { class: "findings" }, ...rows);
  return html("div", { id }, html("h2", {}, title), list, html("p", { class: "note" }, ...remarks));
}

/** @param {FunctionViews} views @param {Hotspot} hotspot */
function hotspotRow(views, { name, helper, appetite, rest_watts, direct_joules }) {
  const { data, part } = views;
  const row = part.functions[name];
  const power = functionPower(views, row, "total");
  const lines = part.lines.filter((line) => line.name === name).sort((a, b) => b.total - a.total);
  const rest = `the rest of the program draws ${scaled(rest_watts, "W")}`;
  return findingRow(
    nameCell(data, name, () => views.revealInWholeRun(name)),
    [
      lines.length > 0 && placeCell(data, lines[0].file, lines[0].line),
      helper !== undefined && ` through ${fitted(data.labels[helper], 32)}`,
      direct_joules < 0.75 * row.total.joules &&
        ` (${percent(direct_joules / part.joules)} of the program's energy is in itself and in shared helpers)`,
    ],
    shareCell(row.total.joules / part.joules),
    html(
      "span",
      {},
      views.energy(row.total.joules),
      note(power.margin >= 0.005 && ` ± ${marginText(power.margin)}`),
    ),
    power.watts > 0 && powerText(power),
    fill(badge(appetite), rest_watts > 0 && !power.isTimeShare ? { title: rest } : {}, []),
  );
}

/** The functions to look at first. The views must still show the whole run. @param {FunctionViews} views @param {Hotspots} hotspots */
function hotspotList(views, { title, rows }) {
  if (rows.length === 0) return undefined;
  const outside = views.part.functions[views.data.names.length - 1].total.joules / views.part.joules;
  const meanings = [...new Map(rows.map((row) => [row.appetite, row.meaning]))].map(([word, meaning]) =>
    html("span", {}, html("b", {}, word), `: ${meaning}. `),
  );
  return findingList(
    "hotspots",
    title,
    rows.map((row) => hotspotRow(views, row)),
    "Each is counted with what it calls. ",
    ...meanings,
    outside > LEAST_MENTIONED_SHARE && `${percent(outside)} of the energy lies outside your code (app).`,
  );
}

/** @param {ProfileData} profile */
function kernelList({ gpu, gpu_kernels = [] }) {
  const kernels = gpu_kernels.filter((row) => row.launches > 0 && row.joules > 0);
  if (!gpu || kernels.length === 0) return undefined;
  const rows = kernels
    .sort((a, b) => b.joules - a.joules)
    .slice(0, HEADLINE_KERNEL_COUNT)
    .map((row) =>
      findingRow(
        kernelName(gpu, row),
        [`launches: ${row.launches}`],
        shareCell(row.joules / gpu.joules),
        scaled(row.joules, "J"),
        row.power_resolved && scaled(row.watts, "W"),
        !row.power_resolved && badge("time share"),
      ),
    );
  return findingList(
    "top-kernels",
    "The GPU kernels that cost most",
    rows,
    "Shares are of the GPUs' energy.",
  );
}

/** Names the largest process, thread and library, each with a link to its table. @param {ProfileData} profile */
function largestParts(profile) {
  const parts = partTables(profile).map(({ id, heading, rows }) => {
    const top = rows.reduce((a, b) => (b.joules > a.joules ? b : a));
    const share = percent(top.joules / profile.run.program_joules);
    const link = html("a", { href: `#${id}` }, `Largest ${heading.toLowerCase()}`);
    return html("span", {}, link, " ", html("code", {}, fitted(top.name, 40)), ` ${share}`);
  });
  return (
    profile.run.program_joules > 0 &&
    parts.length > 0 &&
    html("p", { id: "largest", class: "legend" }, ...parts)
  );
}
