const KERNEL_ROW_COUNT = 12;

/** @param {GpuData} gpu @returns {TableColumn<GpuKernel>[]} */
function kernelColumns(gpu) {
  const labels = new Map(gpu.names.map((name, index) => [name, gpu.labels[index]]));
  const label = (/** @type {GpuKernel} */ row) => labels.get(row.name) ?? row.name;
  const isTimeShare = (/** @type {GpuKernel} */ row) =>
    row.launches > 0 && row.joules > 0 && !row.power_resolved;
  return [
    {
      title: "Kernel",
      style: "text",
      key: label,
      cell: (row) => html("code", { title: row.name }, label(row)),
    },
    quantityColumn("Energy", (/** @type {GpuKernel} */ row) => row.joules, "J"),
    {
      title: "±",
      hint: "95 % interval",
      style: "wide",
      key: (row) => row.margin_joules / row.joules,
      cell: (row) => marginText(row.margin_joules / row.joules),
    },
    {
      title: "Share",
      style: "wide",
      key: (row) => row.joules,
      cell: (row) => shareCell(row.joules / gpu.joules),
    },
    {
      title: "Launches",
      style: "wide",
      key: (row) => row.launches,
      cell: (row) => String(row.launches || ""),
    },
    quantityColumn("GPU time", (/** @type {GpuKernel} */ row) => row.seconds, "s", "wide"),
    {
      title: "Power",
      hint: "The card's, while this ran, where the run could tell it from the others'",
      key: (row) => (isTimeShare(row) ? NaN : row.watts),
      cell: (row) => (isTimeShare(row) ? "time share" : scaled(row.watts, "W")),
    },
  ];
}

/** The GPUs' flame graph and kernels, which are for the whole run. @param {ProfileData} profile */
function gpuCards(profile) {
  const { gpu, gpu_kernels } = profile;
  if (!gpu || !gpu_kernels?.length) return [];
  const run = { ...profile.run, program_joules: gpu.joules, filters: [] };
  const views = new FunctionViews({ ...profile, run }, gpu, "GPU time");
  const { flame } = views;
  const table = new SortedTable(kernelColumns(gpu), 1, KERNEL_ROW_COUNT);
  table.show(gpu_kernels);
  const note = (/** @type {string} */ words) => html("span", { class: "note" }, words);
  return [
    card(
      "gpu-flame",
      "GPU kernels, under the code that launched them",
      [note("in the whole run"), flame.reset],
      views.flameLegend(),
      flame.node,
      flame.status,
    ),
    card("gpu-kernels", "GPU kernels", [note(gpu.provenance)], table.node),
  ];
}
