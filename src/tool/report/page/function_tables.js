/** With fewer samples, a function's power is mostly chance. */
const LEAST_SAMPLES_FOR_POWER = 20;

/** What is known of a function's own or total power. @param {FunctionViews} views @param {FunctionRow} row @param {Extent} extent */
function functionPower({ sums, part, hasEnergy, profile }, row, extent) {
  const { joules, seconds } = row[extent];
  const doubts = sums.view[extent];
  const hasPower = hasEnergy && seconds > 0;
  const isInTimeShare = part.root > 0 && row.timeShareJoules > row.total.joules / 2;
  const isTimeShare = hasPower && (doubts.is_time_share[row.name] === 1 || isInTimeShare);
  const margin = doubts.margin_share[row.name];
  return {
    watts: hasPower && !isTimeShare ? joules / seconds : NaN,
    isTimeShare,
    margin: part.isWhole() ? margin : NaN,
    isRough: margin > ROUGH_MARGIN || seconds < LEAST_SAMPLES_FOR_POWER * profile.run.sample_seconds,
  };
}

/** @param {FunctionViews} views @returns {TableColumn<{name: number}>} */
function nameColumn(views) {
  return {
    title: "Function",
    style: "text",
    key: (row) => views.data.labels[row.name],
    cell: (row) => views.link(row.name),
  };
}

/** @param {FunctionViews} views @returns {TableColumn<FunctionRow>[]} */
function functionColumns(views) {
  const { data } = views;
  const margin = (/** @type {FunctionRow} */ row) => functionPower(views, row, "total").margin;
  return [
    nameColumn(views),
    {
      title: "Total",
      hint: "Its energy with that of everything it calls",
      key: (row) => row.total.joules,
      cell: (row) => views.energy(row.total.joules),
    },
    marginColumn(margin, "95 % interval of the total, for the whole run without a zoom"),
    {
      title: "Share",
      key: (row) => row.total.joules,
      cell: (row) => shareCell(row.total.joules / views.part.joules),
    },
    powerColumn(
      "Total energy over total CPU time. ~ marks a power that rests on too few samples",
      (/** @type {FunctionRow} */ row) => functionPower(views, row, "total"),
      data.watts_scale,
    ),
    {
      title: "CPU",
      hint: "Its CPU time with that of everything it calls",
      style: "wide",
      key: (row) => row.total.seconds,
      cell: (row) => scaled(views.sums.totalSeconds[0] > 0 ? row.total.seconds : NaN, "s"),
    },
    {
      title: "Self",
      hint: "The energy of its own code",
      key: (row) => row.self.joules,
      cell: (row) => views.energy(row.self.joules),
    },
  ];
}

/** @param {FunctionViews} views @returns {TableColumn<LineRow>[]} */
function lineColumns(views) {
  const { data } = views;
  return [
    {
      title: "Line",
      style: "text place",
      key: (row) => `${data.paths[row.file]}:${String(row.line).padStart(9)}`,
      cell: (row) => placeCell(data, row.file, row.line),
    },
    nameColumn(views),
    {
      title: "Total",
      hint: "With the calls that are made on the line",
      key: (row) => row.total,
      cell: (row) => views.energy(row.total),
    },
    { title: "Share", key: (row) => row.total, cell: (row) => shareCell(row.total / views.part.joules) },
    { title: "Self", key: (row) => row.self, cell: (row) => views.energy(row.self) },
  ];
}
