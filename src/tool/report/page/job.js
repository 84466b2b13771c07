const MAX_NODE_TRACKS = 5;
const JOB_ROW_COUNT = 8;

/** @param {number} joules @param {number} mean */
function deviationCell(joules, mean) {
  const excess = Math.round(1000 * (joules / mean - 1)) / 1000;
  const reach = 50 + 50 * Math.max(-1, Math.min(1, excess || 0));
  const style = `--from:${Math.min(50, reach)}%;--to:${Math.max(50, reach)}%`;
  return html(
    "span",
    { class: `deviation ${excess > 0 ? "above" : "below"}`, style },
    signed(percent(excess)),
  );
}

/** Each node's watts in each span. @param {ProfileData} profile @param {Job} job */
function nodeTracks({ timeline }, job) {
  const count = timeline.spans.length;
  return job.nodes.map((node, index) => ({
    name: node.host,
    watts: Array.from(job.node_milliwatts.subarray(index * count, (index + 1) * count), (value) =>
      value > 0 ? (value - 1) / 1000 : NaN,
    ),
  }));
}

/** @param {TimelineData["tracks"]} tracks */
function rangeOfTracks(tracks) {
  const sorted = tracks[0].watts.map((_, span) =>
    Float64Array.from(tracks, (track) => track.watts[span])
      .filter(Number.isFinite)
      .sort(),
  );
  return Object.entries({ "highest node": 1, "median node": 0.5, "lowest node": 0 }).map(([name, place]) => ({
    name,
    watts: sorted.map((watts) => watts[Math.round(place * (watts.length - 1))] ?? NaN),
  }));
}

/** @param {TimelineData["spans"]} spans @param {number[]} watts @param {number} topWatts */
function sparkline(spans, watts, topWatts) {
  const x = (/** @type {number} */ seconds) => (160 * seconds) / spans[spans.length - 1][1];
  const d = stepPath(spans, watts, x, (value) => 20 - (20 * value) / topWatts, 20);
  return svg(
    "svg",
    { class: "spark", width: 160, height: 20, "aria-hidden": true },
    svg("path", { d, class: "area" }),
  );
}

/** @param {ProfileData} profile @param {Job} job */
function nodeCard(profile, job) {
  const { spans } = profile.timeline;
  const tracks = nodeTracks(profile, job);
  const topWatts = job.node_milliwatts.reduce((a, b) => Math.max(a, b), 1) / 1000;
  const rows = job.nodes.map((node, index) => ({ ...node, watts: tracks[index].watts }));
  const mean = meanOfKnown(rows.map((row) => row.joules));
  /** @type {TableColumn<typeof rows[number]>[]} */
  const columns = [
    {
      title: "Node",
      style: "text",
      key: (row) => row.host,
      cell: (row) =>
        html(
          "span",
          {},
          `${row.host} `,
          row.quality !== "measured" && badge(row.quality),
          row.shared && badge("shared"),
        ),
    },
    {
      title: "Ranks",
      style: "wide",
      key: (row) => row.ranks.length,
      cell: (row) => String(row.ranks.length),
    },
    quantityColumn("Energy", (row) => row.joules, "J"),
    {
      title: "vs mean",
      style: "wide",
      key: (row) => row.joules,
      cell: (row) => deviationCell(row.joules, mean),
    },
    quantityColumn("Job's share", (row) => row.program_joules, "J"),
    quantityColumn("Others", (row) => row.other_joules, "J", "wide"),
    quantityColumn("Time", (row) => row.seconds, "s", "wide"),
    {
      title: "Power over time",
      hint: "Sorts by mean power",
      style: "wide",
      key: (row) => row.joules / row.seconds,
      cell: (row) => sparkline(spans, row.watts, topWatts),
    },
  ];
  const table = new SortedTable(columns, 2, JOB_ROW_COUNT);
  table.show(rows);
  const shown = tracks.length > MAX_NODE_TRACKS ? rangeOfTracks(tracks) : tracks;
  const chart = new PowerChart({ spans, tracks: shown, linesOnly: true }, 160, () => {});
  const hint = note("Each node's time starts with its first rank");
  return card("nodes", "Power by node", [hint, chart.clear], chart.node, chart.legend, table.node);
}

/** @param {Job} job */
function rankCard(job) {
  const mean = meanOfKnown(job.ranks.map((row) => row.program_joules));
  /** @type {TableColumn<Job["ranks"][number]>[]} */
  const columns = [
    {
      title: "Rank",
      style: "text",
      key: (row) => row.rank,
      cell: (row) =>
        html(
          "span",
          {},
          `${row.rank} `,
          note(`on ${row.host} `),
          row.state === "killed"
            ? badge("killed")
            : row.exit_status > 0 && badge(`status ${row.exit_status}`),
        ),
    },
    quantityColumn("Share", (row) => row.program_joules, "J"),
    {
      title: "vs mean",
      key: (row) => row.program_joules,
      cell: (row) => deviationCell(row.program_joules, mean),
    },
    quantityColumn("CPU", (row) => row.cpu_seconds, "s", "wide"),
    quantityColumn("Time", (row) => row.seconds, "s", "wide"),
  ];
  const table = new SortedTable(columns, 1, JOB_ROW_COUNT);
  table.show(job.ranks);
  const imbalance = job.imbalance > 0 && `The highest is ${job.imbalance.toFixed(2)} times the mean`;
  return card("ranks", "Ranks", [note(imbalance)], table.node);
}

/** @param {Job} job */
function regionCard(job) {
  /** @type {TableColumn<Job["regions"][number]>[]} */
  const columns = [
    { title: "Region", style: "text", key: (row) => row.name, cell: (row) => html("code", {}, row.name) },
    quantityColumn("Energy", (row) => row.joules, "J"),
    quantityColumn("Self", (row) => row.self_joules, "J"),
    quantityColumn("Highest rank", (row) => row.most_rank_joules, "J", "wide"),
    quantityColumn("Ranks", (row) => row.ranks, "", "wide"),
    quantityColumn("Calls", (row) => row.calls, "", "wide"),
    quantityColumn("Time", (row) => row.seconds, "s", "wide"),
    { title: "Quality", style: "wide", key: (row) => row.quality, cell: (row) => badge(row.quality) },
  ];
  const table = new SortedTable(columns, 1, JOB_ROW_COUNT);
  table.show(job.regions);
  return card("regions", "Regions", [], table.node);
}

/** @param {ProfileData} profile @param {Job} job */
function jobCards(profile, job) {
  return [nodeCard(profile, job), rankCard(job), ...(job.regions.length > 0 ? [regionCard(job)] : [])];
}
