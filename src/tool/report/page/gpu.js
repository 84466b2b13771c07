const KERNEL_ROW_COUNT = 12;

/** @param {GpuData} gpu @param {GpuKernel} row */
function kernelName(gpu, row) {
  const name = gpu.names.indexOf(row.name);
  return name < 0 ? html("code", { class: "name" }, row.name) : nameCell(gpu, name);
}

/** @param {GpuData} gpu @returns {TableColumn<GpuKernel>[]} */
function kernelColumns(gpu) {
  const margin = (/** @type {GpuKernel} */ row) => row.margin_joules / row.joules;
  const power = (/** @type {GpuKernel} */ row) => {
    const isTimeShare = row.launches > 0 && row.joules > 0 && !row.power_resolved;
    return { watts: isTimeShare ? NaN : row.watts, isTimeShare, isRough: margin(row) > ROUGH_MARGIN };
  };
  return [
    { title: "Kernel", style: "text", key: (row) => row.name, cell: (row) => kernelName(gpu, row) },
    quantityColumn("Energy", (/** @type {GpuKernel} */ row) => row.joules, "J"),
    marginColumn(margin),
    { title: "Share", key: (row) => row.joules, cell: (row) => shareCell(row.joules / gpu.joules) },
    {
      title: "Launches",
      style: "wide",
      key: (row) => row.launches,
      cell: (row) => String(row.launches || ""),
    },
    quantityColumn("GPU time", (/** @type {GpuKernel} */ row) => row.seconds, "s", "wide"),
    powerColumn("The card's power while this ran", power),
  ];
}

/** The GPUs' flame graph and kernels, which are for the whole run. @param {ProfileData} profile */
function gpuCards({ gpu, gpu_kernels }) {
  if (!gpu || !gpu_kernels?.length) return [];
  const hasEnergy = Number.isFinite(gpu.joules);
  const sums = new Sums(gpu, gpu.all, new Tree(gpu.all, gpu.names), [0, gpu.costs.span_end.length]);
  const flame = new FlameGraph(powerFlame(sums, hasEnergy, "GPU time"), () => {});
  const table = new SortedTable(kernelColumns(gpu), 1, KERNEL_ROW_COUNT);
  table.show(gpu_kernels);
  return [
    card("gpu-kernels", "GPU kernels", [note(gpu.provenance)], table.node),
    card(
      "gpu-flame",
      "GPU kernels, under the code that launched them",
      [note("in the whole run"), flame.reset],
      powerLegend(gpu, hasEnergy, "GPU time"),
      flame.node,
      flame.status,
    ),
  ];
}
