/**
 * Sorted by a click on a heading. It shows its first rows, and more on request.
 * @template Row
 */
class SortedTable {
  /** @param {TableColumn<Row>[]} columns @param {number} sortedBy @param {number} limit */
  constructor(columns, sortedBy, limit) {
    this.columns = columns;
    this.sortedBy = sortedBy;
    this.direction = -1;
    this.limit = limit;
    /** @type {Row[]} */
    this.rows = [];
    this.headings = columns.map((column, index) => {
      const sort = button(column.title, () => this.sortBy(index), { title: column.hint ?? column.title });
      return html("th", { scope: "col", class: column.style ?? "" }, sort);
    });
    this.body = html("tbody");
    this.more = button("", () => {
      this.limit *= 4;
      this.show(this.rows);
    });
    const head = html("thead", {}, html("tr", {}, ...this.headings));
    this.node = html("div", { class: "table" }, html("table", {}, head, this.body), this.more);
  }

  /** @param {number} index */
  sortBy(index) {
    const firstDirection = this.columns[index].style?.includes("text") ? 1 : -1;
    this.direction = index === this.sortedBy ? -this.direction : firstDirection;
    this.sortedBy = index;
    this.show(this.rows);
  }

  /** @param {Row[]} rows */
  show(rows) {
    this.rows = rows;
    const keyed = rows.map((row) => {
      const key = this.columns[this.sortedBy].key(row);
      return { row, key: Number.isNaN(key) ? this.direction * Infinity : key };
    });
    keyed.sort((a, b) => this.direction * (Number(a.key > b.key) - Number(a.key < b.key)));
    this.body.replaceChildren();
    for (const { row } of keyed.slice(0, this.limit)) {
      const cells = this.columns.map((column) => html("td", { class: column.style ?? "" }, column.cell(row)));
      this.body.append(html("tr", {}, ...cells));
    }
    this.headings.forEach((heading, index) => {
      heading.ariaSort = index !== this.sortedBy ? null : this.direction > 0 ? "ascending" : "descending";
    });
    this.more.hidden = rows.length <= this.limit;
    this.more.textContent = `Show more (${rows.length - this.limit} left)`;
  }
}

/** @param {number} margin As a fraction of the energy. */
function marginText(margin) {
  return !Number.isFinite(margin) ? "" : margin >= 2 ? "noise" : `${Math.round(100 * margin)}\u00a0%`;
}

/** @param {number} fraction */
function shareCell(fraction) {
  return html("span", { class: "share", style: `--share:${100 * fraction || 0}%` }, percent(fraction));
}
