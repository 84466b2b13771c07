/** @param {Scope} scope @param {string[]} filters */
function scopeMeaning(scope, filters) {
  if (scope === "all") return "all shows every function that ran, with those of libraries and the kernel.";
  const own = filters.length > 0 ? `the functions that start with ${filters.join(" or ")}` : "your own code";
  return `app shows only ${own}. The energy of library calls goes to the function that made them.`;
}

/** @param {(query: string) => void} search */
function searchBox(search) {
  const label = "Search functions";
  const input = html("input", { type: "search", placeholder: `${label} ( / )`, "aria-label": label });
  input.addEventListener("input", () => search(input.value.trim()));
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input) return;
    event.preventDefault();
    input.focus();
  });
  return input;
}

/**
 * The choice of scope and the search, which stay on screen, and below them what the two scopes mean.
 * @param {Scope} scope @param {string[]} filters @param {(scope: Scope) => void} choose
 * @param {HTMLInputElement} search @param {Child[]} readouts
 */
function functionToolbar(scope, filters, choose, search, ...readouts) {
  /** @type {Scope[]} */
  const scopes = ["app", "all"];
  const meanings = scopes.map((each) => {
    const words = scopeMeaning(each, filters);
    return html("span", {}, html("b", {}, each), words.slice(each.length), " ");
  });
  return [
    html("div", { class: "toolbar" }, toggle("Functions shown", scopes, scope, choose), search, ...readouts),
    html("p", { id: "scopes", class: "note" }, ...meanings),
  ];
}
