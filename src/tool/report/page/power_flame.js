/** An index into the scale's colours. @param {WattsScale} scale @param {number} watts */
function colourOf(scale, watts) {
  const step = Math.floor(((watts - scale.low) / (scale.high - scale.low)) * scale.colours.length);
  return Math.max(0, Math.min(scale.colours.length - 1, step || 0));
}

/**
 * A flame graph in which width is energy and colour is power.
 * @param {Sums} sums @param {boolean} hasEnergy @param {string} timeName @returns {FlameSource}
 */
function powerFlame({ data, tree, view, totalJoules, totalSeconds, joules }, hasEnergy, timeName) {
  const { names, labels, watts_scale } = data;
  const widths = hasEnergy ? totalJoules : totalSeconds;
  const energy = (/** @type {number} */ value) => scaled(hasEnergy ? value : NaN, "J");
  const watts = (/** @type {number} */ frame) => totalJoules[frame] / totalSeconds[frame];
  return {
    tree,
    names,
    labels,
    widths,
    paint: (frame) => {
      if (!watts_scale) return [["#b9d3ee", "#a5c6e8", "#cadef3"][(tree.name[frame] + 1) % 3], DARK_INK];
      if (view.is_time_share[frame]) return [watts_scale.time_share_colour, DARK_INK];
      if (view.has_no_time[frame] || widths[frame] === 0) return ["#d5d9df", DARK_INK];
      const colour = colourOf(watts_scale, watts(frame));
      return [watts_scale.colours[colour], colour < 4 ? DARK_INK : "#fff"];
    },
    describe: (frame) => {
      if (widths[frame] === 0) return "It did not run in this span.";
      return [
        `${energy(totalJoules[frame])} (${percent(widths[frame] / widths[0])})`,
        `self ${energy(joules[frame])}`,
        view.is_time_share[frame]
          ? "time share"
          : watts_scale && !view.has_no_time[frame] && scaled(watts(frame), "W"),
        totalSeconds[frame] > 0 && `${scaled(totalSeconds[frame], "s")} of ${timeName}`,
      ]
        .filter(Boolean)
        .join(" · ");
    },
  };
}

/** @param {Functions} data @param {boolean} hasEnergy @param {string} timeName */
function powerLegend(data, hasEnergy, timeName) {
  const scale = data.watts_scale;
  const legend = html("p", { class: "legend" });
  if (!hasEnergy) return fill(legend, {}, [`Energy is unavailable, so width is ${timeName}.`]);
  if (!scale) {
    const words = `Width is energy, divided by ${timeName} alone (time shares). Colour says nothing about watts.`;
    return fill(legend, {}, [words]);
  }
  const ramp = html("span", { class: "ramp" }, ...scale.colours.map(swatch));
  return fill(legend, {}, [
    html("span", {}, "Width is energy. Colour is power while running:"),
    html("span", {}, scaled(scale.low, "W"), ramp, scaled(scale.high, "W")),
    data.all.is_time_share.includes(1) &&
      html(
        "span",
        { title: TIME_SHARE_MEANING },
        swatch(scale.time_share_colour),
        "time share: power not resolved",
      ),
  ]);
}
