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
    this.table = html("table", {}, head, this.body);
    this.empty = html("p", { class: "note" });
    this.node = html("div", { class: "table" }, this.table, this.empty, this.more);
  }

  /** @param {number} index */
  sortBy(index) {
    const firstDirection = this.columns[index].style?.includes("text") ? 1 : -1;
    this.direction = index === this.sortedBy ? -this.direction : firstDirection;
    this.sortedBy = index;
    this.show(this.rows);
  }

  /** @param {Row[]} rows @param {string} whyEmpty */
  show(rows, whyEmpty = "") {
    this.rows = rows;
    this.table.hidden = rows.length === 0;
    this.empty.textContent = rows.length === 0 ? whyEmpty : "";
    const column = this.columns[this.sortedBy];
    const keyed = rows.map((row) => {
      const key = column.key(row);
      return { row, key, tier: Number.isNaN(key) ? 2 : Number(column.isWeak?.(row) ?? false) };
    });
    keyed.sort((a, b) => a.tier - b.tier || this.direction * (Number(a.key > b.key) - Number(a.key < b.key)));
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
