const PART_ROW_COUNT = 6;

/** @param {Part} part */
function partName(part) {
  const name = html("code", {}, part.name, (part.count ?? 1) > 1 && ` × ${part.count}`);
  const line = part.arguments?.join(" ");
  return line ? html("details", {}, html("summary", {}, name), html("code", {}, line)) : name;
}

/** @param {Run} run @param {string} title @param {"pid" | "tid"} [id] @returns {TableColumn<Part>[]} */
function partColumns(run, title, id) {
  const watts = (/** @type {Part} */ part) =>
    part.power_resolved === false ? NaN : part.joules / part.cpu_seconds;
  /** @type {(TableColumn<Part> | false | undefined)[]} */
  const columns = [
    { title, style: "text", key: (part) => part.name, cell: partName },
    { title: "Energy", key: (part) => part.joules, cell: (part) => scaled(part.joules, "J") },
    {
      title: "±",
      hint: "95 % interval",
      style: "wide",
      key: (part) => part.margin_joules / part.joules,
      cell: (part) => marginText(part.margin_joules / part.joules),
    },
    {
      title: "Share",
      style: "wide",
      key: (part) => part.joules,
      cell: (part) => shareCell(part.joules / run.program_joules),
    },
    run.work > 0 &&
      quantityColumn("Per unit", (/** @type {Part} */ part) => part.joules / run.work, "J", "wide"),
    {
      title: "Power",
      key: watts,
      cell: (part) => (part.power_resolved === false ? "time share" : scaled(watts(part), "W")),
    },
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

/** A card for each of the tables that has more than one row. @param {ProfileData} profile */
function partCards({ run, processes, process_labels, threads, modules }) {
  const rowsOf = (/** @type {Part[] | number | undefined} */ rows) => (Array.isArray(rows) ? rows : []);
  /** @type {[string, string, Part[], ("pid" | "tid")?][]} */
  const tables = [
    [
      "Processes",
      "Process",
      rowsOf(processes).map((row, index) => ({ ...row, name: process_labels[index] })),
      "pid",
    ],
    ["Threads", "Thread", rowsOf(threads).length > rowsOf(processes).length ? rowsOf(threads) : [], "tid"],
    ["Modules", "Program or library", rowsOf(modules)],
  ];
  return tables
    .filter(([, , rows]) => rows.length > 1)
    .map(([title, heading, rows, id]) => {
      const table = new SortedTable(partColumns(run, heading, id), 1, PART_ROW_COUNT);
      table.show(rows);
      return card(
        title.toLowerCase(),
        title,
        [html("span", { class: "note" }, "in the whole run")],
        table.node,
      );
    });
}
