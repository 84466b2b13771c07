const ROW_PX = 22;
const MAX_ROWS = 200;
const NARROWEST_PX = 0.5;
const DARK_INK = "#1d2026";

/** Gives up the parameters, then the outer scopes, then the end. @param {string} label @param {number} room */
function fitted(label, room) {
  if (label.length <= room) return label;
  const scope = /^[\w$]+(<[^<>]*>)?(::|\.(?!so\b))/;
  let short = label.replace(/(?<!operator|^)\([^()]*\)( const)?$/, "");
  while (short.length > room && scope.test(short)) short = short.replace(scope, "");
  return short.length > room ? `${short.slice(0, room - 1)}…` : short;
}

/** A flame graph, root at the top. It draws only what is wide enough to see, whatever the tree's size. */
class FlameGraph {
  /** @param {FlameSource} source @param {(name: number) => void} onZoom */
  constructor(source, onZoom) {
    this.source = source;
    this.onZoom = onZoom;
    this.zoomed = 0;
    this.cursor = 0;
    /** @type {boolean[] | undefined} */
    this.matches = undefined;
    /** @type {{frame: number, x: number, width: number}[][]} */
    this.rows = [];
    const help = "Flame graph. Arrow keys move, Enter zooms, Escape resets.";
    this.canvas = html("canvas", { tabindex: 0, role: "application", "aria-label": help });
    this.marker = html("div", { class: "marker" });
    this.status = html("p", { class: "status", "aria-live": "polite" });
    this.found = html("span", { class: "note", role: "status" });
    this.reset = button("Reset zoom", () => this.zoom(0));
    this.node = html("div", { class: "flame" }, this.canvas, this.marker);
    this.canvas.addEventListener("pointermove", (event) => this.point(this.frameAt(event) ?? this.zoomed));
    this.canvas.addEventListener("pointerleave", () => this.point(this.zoomed));
    this.canvas.addEventListener("click", (event) => this.zoom(this.frameAt(event) ?? this.zoomed));
    this.canvas.addEventListener("keydown", (event) => this.press(event));
    whenWidthChanges(this.node, () => this.draw());
  }

  /** @param {FlameSource} source */
  show(source) {
    if (source.tree !== this.source.tree) this.zoomed = 0;
    this.source = source;
    while (this.zoomed > 0 && source.widths[this.zoomed] === 0) this.zoomed = source.tree.parent[this.zoomed];
    this.draw();
  }

  /** @param {string} query */
  search(query) {
    this.matches = query ? this.source.names.map((name) => name.toLowerCase().includes(query)) : undefined;
    this.draw();
  }

  /** @param {number} frame */
  zoom(frame) {
    this.zoomed = frame;
    this.draw();
    this.node.scrollTop = 0;
    if (frame > 0) this.onZoom(this.source.tree.name[frame]);
  }

  /** @param {MouseEvent} event */
  frameAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor(offsetY / ROW_PX)];
    return row?.find((box) => offsetX >= box.x && offsetX < box.x + box.width)?.frame;
  }

  /** @param {number} frame */
  point(frame) {
    const { tree, names, describe } = this.source;
    this.cursor = frame;
    const name = frame === 0 ? "program" : names[tree.name[frame]];
    this.status.replaceChildren(html("code", {}, name), html("span", {}, describe(frame)));
    this.rows.forEach((row, depth) => {
      const box = row.find((candidate) => candidate.frame === frame);
      if (!box) return;
      this.marker.style.cssText = `left:${box.x}px;top:${depth * ROW_PX}px;width:${box.width}px`;
    });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const depth = this.rows.findIndex((row) => row.some((box) => box.frame === this.cursor));
    const row = this.rows[depth];
    const place = row.findIndex((box) => box.frame === this.cursor);
    const { x, width } = row[place];
    const overlapping = (/** @type {number} */ other) =>
      this.rows[other]
        ?.filter((box) => box.x < x + width - 1e-6 && box.x + box.width > x + 1e-6)
        .sort((a, b) => b.width - a.width)[0];
    /** @type {Record<string, {frame: number} | undefined>} */
    const targets = {
      ArrowLeft: row[place - 1],
      ArrowRight: row[place + 1],
      ArrowUp: overlapping(depth - 1),
      ArrowDown: overlapping(depth + 1),
    };
    if (event.key in targets) this.point(targets[event.key]?.frame ?? this.cursor);
    else if (event.key === "Enter" || event.key === " ") this.zoom(this.cursor);
    else if (event.key === "Escape") this.zoom(0);
    else return;
    event.preventDefault();
    this.marker.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} fullWidth */
  layOut(fullWidth) {
    const { tree, widths } = this.source;
    const above = new Set([0, tree.parent[this.zoomed], this.zoomed]);
    this.rows = [...above].map((frame) => [{ frame, x: 0, width: fullWidth }]);
    const scale = fullWidth / widths[this.zoomed];
    while (this.rows.length < MAX_ROWS) {
      const row = [];
      for (const box of this.rows[this.rows.length - 1]) {
        let x = box.x;
        for (const frame of tree.children(box.frame, widths)) {
          const width = widths[frame] * scale;
          if (width >= NARROWEST_PX) row.push({ frame, x, width });
          x += width;
        }
      }
      if (row.length === 0) break;
      this.rows.push(row);
    }
  }

  draw() {
    const fullWidth = this.node.clientWidth;
    const context = this.canvas.getContext("2d");
    if (fullWidth === 0 || !context) return;
    this.layOut(fullWidth);
    const density = Math.min(devicePixelRatio, 2);
    this.canvas.width = fullWidth * density;
    this.canvas.height = this.rows.length * ROW_PX * density;
    this.canvas.style.height = `${this.rows.length * ROW_PX}px`;
    context.scale(density, density);
    context.font = `12px ${getComputedStyle(this.canvas).fontFamily}`;
    const characterPx = context.measureText("m").width;
    const { tree, labels, paint } = this.source;
    this.rows.forEach((row, depth) => {
      for (const { frame, x, width } of row) {
        const isFaded = this.matches ? !this.matches[tree.name[frame]] : frame < this.zoomed;
        const [colour, ink] = isFaded ? ["#8b93a133", "#7b8492"] : paint(frame);
        context.fillStyle = colour;
        context.fillRect(x, depth * ROW_PX, width > 3 ? width - 1 : width, ROW_PX - 1);
        const room = Math.floor((width - 8) / characterPx);
        if (room < 4) continue;
        const label = frame === 0 ? "program" : labels[tree.name[frame]];
        context.fillStyle = ink;
        context.fillText(fitted(label, room), x + 4, depth * ROW_PX + 15);
      }
    });
    this.reset.disabled = this.zoomed === 0;
    this.found.textContent = this.matches ? `${percent(this.matchingShare(this.matches))} matches` : "";
    this.point(this.zoomed);
  }

  /** @param {boolean[]} matches */
  matchingShare(matches) {
    const { tree, widths } = this.source;
    let sum = 0;
    for (let frame = 1; frame < tree.size; ) {
      const isMatch = matches[tree.name[frame]];
      if (isMatch) sum += widths[frame];
      frame = isMatch ? tree.end[frame] : frame + 1;
    }
    return sum / widths[0];
  }
}
