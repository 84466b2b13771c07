const LEDGER_PARTS = [
  ["program", "program", "var(--accent)"],
  ["other", "other processes", "var(--blue)"],
  ["profiler", "Joules itself", "var(--pink)"],
  ["idle", "idle", "var(--idle)"],
  ["gpu", "GPUs", "var(--green)"],
];

/** @param {string} kind @param {string} title @param {(string | number | false)[]} facts */
function pageHeader(kind, title, facts) {
  const note = html("p", { class: "note" }, facts.filter(Boolean).join(" · "));
  return html(
    "header",
    {},
    html("p", { class: "brand" }, html("b", {}, "Joules"), kind),
    html("h1", {}, title),
    note,
  );
}

/** @param {string[]} warnings */
function notices(warnings) {
  const items = warnings.map((warning) => html("li", {}, html("b", {}, "Warning: "), warning));
  return html("ul", { class: "notices" }, ...items);
}

/** A quality or a verdict. @param {string} word */
function badge(word) {
  return html("span", { class: `badge ${word}` }, word);
}

/** @param {string} label @param {string} value @param {Child[]} remarks */
function figure(label, value, ...remarks) {
  const remark = html("span", { class: "note" }, ...remarks);
  return html(
    "div",
    { class: "figure" },
    html("span", { class: "note" }, label),
    html("strong", {}, value),
    remark,
  );
}

/** What the program's joules are. @param {Run} run @returns {Child[]} */
function shareRemarks(run) {
  if (!Number.isFinite(run.program_joules)) return [badge(run.program_quality)];
  const margin =
    Number.isFinite(run.program_margin_joules) && `± ${scaled(run.program_margin_joules, "J")}, `;
  return [margin, "a share of ", badge(run.program_quality), " energy"];
}

/** @param {Run} run */
function runFacts(run) {
  return [
    run.context.cpu,
    run.context.start_time,
    run.samples > 0 && `${run.samples} samples by ${run.sampler}`,
    run.context.baseline_watts >= 0 && `baseline ${scaled(run.context.baseline_watts, "W")}`,
    Boolean(run.exit_status) && `exit status ${run.exit_status}`,
  ];
}

/** @param {Run} run */
function ledger(run) {
  const bar = html("div", { class: "ledger", "aria-hidden": true });
  const legend = html("p", { class: "legend" });
  for (const [key, label, colour] of LEDGER_PARTS) {
    const joules = run.ledger[key];
    if (key === "gpu" && joules === 0) continue;
    if (joules > 0) bar.append(html("i", { style: `flex:${joules / run.joules};background:${colour}` }));
    const share = Number.isFinite(joules) && ` ${percent(joules / run.joules)}`;
    legend.append(html("span", {}, swatch(colour), `${label} `, html("b", {}, scaled(joules, "J")), share));
  }
  const others = run.other_processes
    .filter((other) => other.joules >= 0.01 * run.joules)
    .map((other) => `${other.name} (pid ${other.pid}) ${scaled(other.joules, "J")}`);
  const note =
    others.length > 0 && html("p", { class: "note" }, `Other processes, by time share: ${others.join(", ")}`);
  return html("div", {}, bar, legend, note);
}

/** @param {Run} run */
function domainList(run) {
  const rows = run.domains.map((domain) => {
    const remarks = [domain.source, !domain.in_total && "not in the total", domain.note, domain.reason];
    const cells = [
      domain.name,
      scaled(domain.joules, "J"),
      badge(domain.quality),
      remarks.filter(Boolean).join("; "),
    ];
    return html("tr", {}, ...cells.map((cell) => html("td", {}, cell)));
  });
  return html("details", {}, html("summary", {}, "Domains"), html("table", { class: "domains" }, ...rows));
}

/** @param {Run} run @param {Job} [job] */
function headline(run, job) {
  const whole = job ? "Whole nodes" : "Whole machine";
  const energies = [
    figure(job ? "The job's share" : "Program", scaled(run.program_joules, "J"), ...shareRemarks(run)),
    figure(whole, scaled(run.joules, "J"), badge(run.quality), run.likely_range && ` ${run.likely_range}`),
  ];
  const figures = html(
    "div",
    { class: "figures" },
    ...(job?.headline === "joules" ? energies.reverse() : energies),
    figure("Mean power", scaled(run.watts, "W"), whole.toLowerCase()),
    figure("Duration", scaled(run.seconds, "s"), `CPU time ${scaled(run.program_cpu_seconds, "s")}`),
    run.program_joules_per_work >= 0 &&
      figure("Per unit of work", scaled(run.program_joules_per_work, "J"), "program"),
  );
  return html("section", { id: "headline", class: "card" }, figures, ledger(run), domainList(run));
}
