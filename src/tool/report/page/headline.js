const LEDGER_PARTS = [
  ["program", "program", "var(--accent)"],
  ["other", "other processes", "var(--blue)"],
  ["profiler", "Joules itself", "var(--pink)"],
  ["idle", "idle", "var(--idle)"],
  ["gpu", "GPUs", "var(--green)"],
];
/** @type {Record<number, string>} */
const CRASH_SIGNALS = { 4: "SIGILL", 6: "SIGABRT", 8: "SIGFPE", 11: "SIGSEGV" };

/** @param {string} kind @param {string} title @param {(string | number | false)[]} facts */
function pageHeader(kind, title, facts) {
  return html(
    "header",
    {},
    html("p", { class: "brand" }, html("b", {}, "Joules"), kind),
    html("h1", {}, title),
    html("p", { class: "note" }, facts.filter(Boolean).join(" · ")),
  );
}

/** @param {string[]} warnings */
function notices(warnings) {
  const items = warnings.map((warning) => html("li", {}, html("b", {}, "Warning: "), warning));
  return html("ul", { class: "notices" }, ...items);
}

/** What changes the meaning of the whole page, and so stands above it. @param {string[]} sentences */
function alerts(sentences) {
  return html("ul", { class: "notices alerts" }, ...sentences.map((words) => html("li", {}, words)));
}

/** @param {string} warning */
function sentence(warning) {
  return `${warning[0].toUpperCase()}${warning.slice(1)}.`;
}

/** @param {Run} run */
function runAlerts(run) {
  const signal = run.exit_status - 128;
  const crash = CRASH_SIGNALS[signal];
  const ending = crash ? `crashed with ${crash}` : `was ended by signal ${signal}`;
  const others = percent(run.ledger.other / run.joules);
  return [
    run.was_killed &&
      `The command ${ending} (exit status ${run.exit_status}). This is its energy until then.`,
    !run.was_killed && Boolean(run.exit_status) && `The command failed with exit status ${run.exit_status}.`,
    run.cut_short !== undefined && sentence(run.cut_short),
    run.was_machine_busy &&
      `The machine was busy: other processes took ${others} of its energy, so the program's share is less sure.`,
  ].flatMap((words) => words || []);
}

/** A quality or a verdict. @param {string} word */
function badge(word) {
  return html("span", { class: `badge ${word}` }, word);
}

/** @param {string} label @param {string} value @param {Child[]} remarks */
function figure(label, value, ...remarks) {
  return html("div", { class: "figure" }, note(label), html("strong", {}, value), note(...remarks));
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
  const remark = others.length > 0 && note(`Other processes, by their CPU time: ${others.join(", ")}`);
  return html("div", {}, bar, legend, remark);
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
  return html(
    "details",
    {},
    html("summary", {}, "Each energy counter (domain)"),
    html("table", { class: "domains" }, ...rows),
  );
}

/** The figures that were asked for with a flag. @param {Run} run */
function derivedFigures(run) {
  const baseline = `${scaled(run.context.baseline_watts, "W")}${run.is_baseline_noisy ? ", noisy" : ""}`;
  return [
    Number.isFinite(run.net_joules) &&
      figure(
        "Net of baseline",
        scaled(run.net_joules, "J"),
        `± ${scaled(run.net_margin_joules, "J")}, above idling at ${baseline}`,
      ),
    run.program_joules_per_work >= 0 &&
      figure(
        "Per unit of work",
        scaled(run.program_joules_per_work, "J"),
        `by the program, and ${scaled(run.joules_per_work, "J")} in total`,
      ),
    run.co2_grams >= 0 &&
      figure("CO2", scaled(run.co2_grams, "g"), `for the total, at ${run.carbon_grams_per_kwh} g/kWh`),
  ];
}

/** @param {Run} run @param {Job | undefined} job @param {Child[]} findings */
function headline(run, job, ...findings) {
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
    ...derivedFigures(run),
  );
  return html(
    "section",
    { id: "headline", class: "card" },
    figures,
    ...findings,
    ledger(run),
    domainList(run),
  );
}
