const PART_ROW_COUNT = 6;

/** @param {Part} part */
function partName(part) {
  const name = html("code", {}, part.name, (part.count ?? 1) > 1 && ` × ${part.count}`);
  const line = part.arguments?.join(" ");
  return line ? html("details", {}, html("summary", {}, name), html("code", {}, line)) : name;
}

/** @param {Run} run @param {string} title @param {"pid" | "tid"} [id] @returns {TableColumn<Part>[]} */
function partColumns(run, title, id) {
  const margin = (/** @type {Part} */ part) => part.margin_joules / part.joules;
  /** @type {(TableColumn<Part> | false | undefined)[]} */
  const columns = [
    { title, style: "text", key: (part) => part.name, cell: partName },
    { title: "Energy", key: (part) => part.joules, cell: (part) => scaled(part.joules, "J") },
    marginColumn(margin),
    {
      title: "Share",
      key: (part) => part.joules,
      cell: (part) => shareCell(part.joules / run.program_joules),
    },
    run.work > 0 &&
      quantityColumn("Per unit", (/** @type {Part} */ part) => part.joules / run.work, "J", "wide"),
    powerColumn("Its energy over its CPU time", (/** @type {Part} */ part) => ({
      watts: part.power_resolved === false ? NaN : part.joules / part.cpu_seconds,
      isTimeShare: part.power_resolved === false,
      isRough: margin(part) > ROUGH_MARGIN,
    })),
    quantityColumn("CPU", (/** @type {Part} */ part) => part.cpu_seconds, "s", "wide"),
    id && {
      title: id,
      style: "wide",
      key: (part) => part[id] ?? NaN,
      cell: (part) => String(part[id] || ""),
    },
  ];
  return columns.flatMap((column) => column || []);
}

/** The tables that have more than one row. @param {ProfileData} profile @returns {PartTable[]} */
function partTables({ processes, process_labels, threads, modules }) {
  const rowsOf = (/** @type {Part[] | number | undefined} */ rows) => (Array.isArray(rows) ? rows : []);
  const labelled = rowsOf(processes).map((row, index) => ({ ...row, name: process_labels[index] }));
  const ownThreads = rowsOf(threads).length > labelled.length ? rowsOf(threads) : [];
  /** @type {PartTable[]} */
  const tables = [
    { id: "processes", title: "Processes", heading: "Process", rows: labelled, number: "pid" },
    { id: "threads", title: "Threads", heading: "Thread", rows: ownThreads, number: "tid" },
    { id: "modules", title: "Programs and libraries", heading: "Program or library", rows: rowsOf(modules) },
  ];
  return tables.filter(({ rows }) => rows.length > 1);
}

/** @param {ProfileData} profile */
function partCards(profile) {
  return partTables(profile).map(({ id, title, heading, rows, number }) => {
    const table = new SortedTable(partColumns(profile.run, heading, number), 1, PART_ROW_COUNT);
    table.show(rows);
    return card(id, title, [note("in the whole run")], table.node);
  });
}
