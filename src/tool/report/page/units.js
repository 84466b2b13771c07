const USUAL_DIGITS = 4;
/** The significant digits of joules and watts, which are fewer on the page of an estimate. */
const energyFormat = { digits: USUAL_DIGITS };

/** As on the terminal. @param {number} exact @param {string} unit @param {number} digits */
function scaled(exact, unit, digits = unit === "s" ? USUAL_DIGITS : energyFormat.digits) {
  if (!Number.isFinite(exact)) return "N/A";
  const value = Number(exact.toPrecision(digits));
  if (value === 0) return `0\u00a0${unit}`;
  const prefixes = ["p", "n", "µ", "m", "", "k", "M", "G"];
  const power = Math.floor(Math.log10(Math.abs(value)) / 3);
  const step = Math.max(-4, Math.min({ s: 0, g: 1 }[unit] ?? 3, power));
  const number = value / 1000 ** step;
  return `${Math.abs(number) < 10 ** (digits - 1) ? number.toPrecision(digits) : number.toFixed(0)}\u00a0${prefixes[step + 4]}${unit}`;
}

/** @param {number} fraction */
function percent(fraction) {
  return Number.isFinite(fraction) ? `${(100 * fraction).toFixed(1)}\u00a0%` : "N/A";
}

/** @param {string} text */
function signed(text) {
  return /^(?!0\s)\d/.test(text) ? `+${text}` : text.replace("-", "−");
}

/** Round values from `low` to `high`. @param {number} low @param {number} high @param {number} count */
function ticks(low, high, count) {
  const rough = (high - low) / count;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= rough) ?? 10);
  const values = [];
  for (let i = Math.ceil(low / step); i * step <= high; i++) values.push(i * step);
  return values;
}

/** @param {number} value @param {string} unit */
function tickLabel(value, unit) {
  return scaled(value, unit, USUAL_DIGITS).replace(/(\.\d*[1-9])0+|\.0+(?!\d)/, "$1");
}

/** @param {number[]} values */
function meanOfKnown(values) {
  const known = values.filter(Number.isFinite);
  return known.reduce((a, b) => a + b, 0) / known.length;
}
