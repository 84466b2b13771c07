const ROW_PX = 22;
const MAX_ROWS = 200;
const NARROWEST_PX = 0.5;
const DARK_INK = "#1d2026";

/** A flame graph, root at the top. It draws only what is wide enough to see, whatever the tree's size. */
class FlameGraph {
  /** @param {FlameSource} source @param {(frame: number) => void} onZoom */
  constructor(source, onZoom) {
    this.source = source;
    this.onZoom = onZoom;
    this.zoomed = 0;
    /** What the user zoomed to. Another scope, or a span in which it did not run, shows the nearest frame. */
    this.wanted = { tree: source.tree, frame: 0 };
    this.cursor = 0;
    this.query = "";
    /** @type {boolean[] | undefined} */
    this.matches = undefined;
    /** @type {{frame: number, x: number, width: number}[][]} */
    this.rows = [];
    const help = "Flame graph. Arrow keys move, Enter zooms, Escape resets.";
    this.canvas = html("canvas", { tabindex: 0, role: "application", "aria-label": help });
    this.marker = html("div", { class: "marker" });
    this.status = html("p", { class: "status", "aria-live": "polite" });
    this.tooltip = html("div", { class: "tooltip", role: "tooltip" });
    this.tooltip.hidden = true;
    this.found = fill(note(), { role: "status" }, []);
    this.reset = button("Reset zoom", () => this.zoom(0));
    this.node = html("div", { class: "flame" }, this.canvas, this.marker, this.tooltip);
    this.canvas.addEventListener("pointermove", (event) => this.hover(event));
    this.canvas.addEventListener("pointerleave", () => this.point(this.zoomed));
    this.canvas.addEventListener("click", (event) => this.zoom(this.frameAt(event) ?? this.zoomed));
    this.canvas.addEventListener("keydown", (event) => this.press(event));
    whenWidthChanges(this.node, () => this.draw());
  }

  /** @param {FlameSource} source */
  show(source) {
    this.source = source;
    this.zoomed = source.tree.counterpart(this.wanted.tree, this.wanted.frame, source.widths);
    while (this.zoomed > 0 && source.widths[this.zoomed] === 0) this.zoomed = source.tree.parent[this.zoomed];
    this.search(this.query);
  }

  /** @param {string} query */
  search(query) {
    this.query = query;
    this.matches = query ? matchNames(this.source, query) : undefined;
    this.draw();
  }

  /** @param {number} frame */
  zoom(frame) {
    this.zoomed = frame;
    this.wanted = { tree: this.source.tree, frame };
    this.draw();
    this.node.scrollTop = 0;
    this.onZoom(frame);
  }

  /** @param {PointerEvent} event */
  hover(event) {
    const frame = this.frameAt(event);
    this.point(frame ?? this.zoomed);
    if (frame === undefined || event.pointerType === "touch") return;
    this.tooltip.replaceChildren(...this.readout(frame));
    this.tooltip.hidden = false;
    const { offsetWidth, offsetHeight } = this.tooltip;
    const { clientWidth, clientHeight } = document.documentElement;
    const fitsBelow = event.clientY + 20 + offsetHeight < clientHeight;
    this.tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 12, clientWidth - offsetWidth - 4))}px`;
    this.tooltip.style.top = `${event.clientY + (fitsBelow ? 20 : -offsetHeight - 8)}px`;
  }

  /** @param {number} frame */
  readout(frame) {
    const { tree, labels, describe } = this.source;
    const label = frame === 0 ? "program" : labels[tree.name[frame]];
    return [html("code", {}, ...wrappable(label)), html("span", {}, describe(frame))];
  }

  /** @param {MouseEvent} event */
  frameAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor(offsetY / ROW_PX)];
    return row?.find((box) => offsetX >= box.x && offsetX < box.x + box.width)?.frame;
  }

  /** @param {number} frame */
  point(frame) {
    this.cursor = frame;
    this.tooltip.hidden = true;
    this.status.replaceChildren(...this.readout(frame));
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
    // The readout sticks to the bottom of the window, where it must not cover the frame.
    const covered = this.marker.getBoundingClientRect().bottom - this.status.getBoundingClientRect().top;
    if (covered > 0) scrollBy(0, covered + ROW_PX);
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
      const labelOf = (/** @type {{frame: number}} */ box) => labels[tree.name[box.frame]] ?? "program";
      for (const [place, { frame, x, width }] of row.entries()) {
        const isFaded = this.matches ? !this.matches[tree.name[frame]] : frame < this.zoomed;
        const [colour, ink] = isFaded ? ["#8b93a133", "#7b8492"] : paint(frame);
        context.fillStyle = colour;
        context.fillRect(x, depth * ROW_PX, width > 3 ? width - 1 : width, ROW_PX - 1);
        const room = Math.floor((width - 8) / characterPx);
        if (room < 4) continue;
        // Siblings are in the order of their names, so the most similar ones are neighbours.
        const rivals = row.slice(Math.max(0, place - 1), place + 2).map(labelOf);
        context.fillStyle = ink;
        context.fillText(fittedApart(labelOf({ frame }), rivals, room), x + 4, depth * ROW_PX + 15);
      }
    });
    this.reset.disabled = this.wanted.frame === 0;
    this.found.textContent = this.matches ? `${percent(this.matchingShare(this.matches))} matches` : "";
    this.point(this.zoomed);
  }

  /** @param {boolean[]} matches */
  matchingShare(matches) {
    const { tree, widths } = this.source;
    let sum = 0;
    for (let frame = this.zoomed; frame < tree.end[this.zoomed]; ) {
      const isMatch = matches[tree.name[frame]];
      if (isMatch) sum += widths[frame];
      frame = isMatch ? tree.end[frame] : frame + 1;
    }
    return sum / widths[this.zoomed] || 0;
  }
}
