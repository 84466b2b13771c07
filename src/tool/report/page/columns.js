const TIME_SHARE_MEANING = "the run could not tell its power from the others', so its joules follow its time";
/** With a wider interval than this share of the energy, a power is too rough to rank by. */
const ROUGH_MARGIN = 0.5;

/** @param {number} margin As a fraction of the energy. */
function marginText(margin) {
  return !Number.isFinite(margin) ? "" : margin >= 2 ? "noise" : `${Math.round(100 * margin)}\u00a0%`;
}

/** @param {number} fraction */
function shareCell(fraction) {
  return html("span", { class: "share", style: `--share:${100 * fraction || 0}%` }, percent(fraction));
}

/** @param {Power} power */
function powerText({ watts, isTimeShare, isRough }) {
  return isTimeShare ? "time share" : (isRough && watts > 0 ? "~" : "") + scaled(watts, "W");
}

/**
 * @template Row
 * @param {string} title @param {(row: Row) => number} key @param {string} unit @param {string} [style]
 * @returns {TableColumn<Row>}
 */
function quantityColumn(title, key, unit, style) {
  return { title, key, cell: (row) => (unit ? scaled(key(row), unit) : String(key(row))), style };
}

/** @template Row @param {(row: Row) => number} margin @returns {TableColumn<Row>} */
function marginColumn(margin, hint = "95 % interval") {
  return { title: "±", hint, style: "wide", key: margin, cell: (row) => marginText(margin(row)) };
}

/**
 * Rough powers come after the others, whichever way it is sorted.
 * @template Row
 * @param {string} hint @param {(row: Row) => Power} powerOf @param {WattsScale} [scale]
 * @returns {TableColumn<Row>}
 */
function powerColumn(hint, powerOf, scale) {
  return {
    title: "Power",
    hint,
    key: (row) => powerOf(row).watts,
    isWeak: (row) => powerOf(row).isRough,
    cell: (row) => {
      const power = powerOf(row);
      if (power.isTimeShare) return fill(note(powerText(power)), { title: TIME_SHARE_MEANING }, []);
      if (power.isRough) return note(powerText(power));
      const colour = power.watts > 0 && scale?.colours[colourOf(scale, power.watts)];
      return html("span", {}, powerText(power), colour ? swatch(colour) : undefined);
    },
  };
}
