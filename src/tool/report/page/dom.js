// Elements are built, never parsed, so that no name can become markup.

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  for (const child of children) if (child) node.append(child);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} label @param {() => void} action @param {Attributes} attributes */
function button(label, action, attributes = {}) {
  const node = html("button", { type: "button", ...attributes }, label);
  node.addEventListener("click", action);
  return node;
}

/**
 * @template {string} Option
 * @param {string} label
 * @param {Option[]} options
 * @param {Option} chosen
 * @param {(option: Option) => void} choose
 */
function toggle(label, options, chosen, choose) {
  const group = html("div", { class: "toggle", role: "group", "aria-label": label });
  for (const option of options) {
    const press = () => {
      for (const other of group.children) other.ariaPressed = String(other.textContent === option);
      choose(option);
    };
    group.append(button(option, press, { "aria-pressed": option === chosen }));
  }
  return group;
}

/** @param {string} id @param {string} title @param {Child[]} controls @param {Child[]} children */
function card(id, title, controls, ...children) {
  const heading = html("div", { class: "heading" }, html("h2", {}, title), ...controls);
  return html("section", { id, class: "card" }, heading, ...children);
}

/** @param {Child[]} children */
function note(...children) {
  return html("span", { class: "note" }, ...children);
}

/** @param {string} colour */
function swatch(colour) {
  return html("i", { class: "swatch", style: `background:${colour}` });
}

/** @param {Element} node @param {() => void} draw */
function whenWidthChanges(node, draw) {
  let width = 0;
  new ResizeObserver(() => {
    if (node.clientWidth === width) return;
    width = node.clientWidth;
    requestAnimationFrame(draw);
  }).observe(node);
}
