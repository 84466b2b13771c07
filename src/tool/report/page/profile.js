/** @param {ProfileData} profile @param {FunctionViews} [views] */
function powerCard({ timeline, functions, job }, views) {
  if (timeline.spans.length === 0) return undefined;
  const narrows = functions?.costs.by_span;
  const chart = new PowerChart(
    timeline,
    functions || job ? 130 : 260,
    (range) => narrows && views?.update(views.scope, range),
  );
  views?.whenWidened(() => chart.select(undefined));
  const hint = note(narrows ? "Drag to narrow the functions and lines" : "Drag to see a span's means");
  return card("power", "Power over time", [hint, chart.clear], chart.node, chart.legend);
}

/** @param {ProfileData} profile */
function profilePage(profile) {
  const { run, functions, hotspots, job, gpu } = profile;
  energyFormat.digits = run.digits;
  const views = functions && new FunctionViews(profile, functions, hotspots?.scope ?? "all");
  const kind = job ? "energy of a job" : functions ? "energy profile" : "energy of a run";
  const onCpus = [
    views && hotspots && hotspotList(views, hotspots),
    html("div", {}, ...(views?.sections() ?? [])),
  ];
  const onGpus = [kernelList(profile), html("div", {}, ...gpuCards(profile))];
  const [first, second] = gpu && gpu.joules > run.program_joules ? [onGpus, onCpus] : [onCpus, onGpus];
  return [
    pageHeader(kind, run.subject, [
      job ? `${job.launcher} ${job.job}` : "",
      run.provenance,
      ...runFacts(run),
    ]),
    alerts(runAlerts(run)),
    headline(run, job, first[0], second[0], largestParts(profile)),
    notices(run.warnings.filter((warning) => warning !== run.cut_short)),
    ...(job ? jobCards(profile, job) : []),
    powerCard(profile, views),
    first[1],
    second[1],
    ...partCards(profile),
  ];
}
