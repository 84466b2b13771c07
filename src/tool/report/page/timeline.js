const TRACK_COLOURS = ["var(--blue)", "var(--green)", "var(--pink)", "var(--sky)", "var(--muted)"];
const TRACK_DASHES = ["", "5 3", "2 2", "8 3 2 3"];

/**
 * Steps, broken where a value is missing; with a `floor`, closed shapes down to it.
 * @param {TimelineData["spans"]} spans @param {ArrayLike<number>} values
 * @param {(seconds: number) => number} x @param {(value: number) => number} y @param {number} [floor]
 */
function stepPath(spans, values, x, y, floor) {
  let path = "";
  spans.forEach(([start, end], i) => {
    if (!Number.isFinite(values[i])) return;
    const joinsLast = i > 0 && Number.isFinite(values[i - 1]) && spans[i - 1][1] >= start;
    const joinsNext = Number.isFinite(values[i + 1]) && spans[i + 1][0] <= end;
    if (!joinsLast) path += `M${x(start)},${floor ?? y(values[i])}`;
    path += `V${y(values[i])}H${x(end)}`;
    if (!joinsNext && floor !== undefined) path += `V${floor}`;
  });
  return path;
}

/** Power over time. The first track is filled. Dragging, or Shift and the arrow keys, selects spans. */
class PowerChart {
  /** @param {TimelineData} timeline @param {number} height @param {(range: SpanRange) => void} [onSelect] */
  constructor(timeline, height, onSelect) {
    this.timeline = timeline;
    this.height = height;
    this.onSelect = onSelect;
    /** @type {[anchor: number, head: number] | undefined} */
    this.selected = undefined;
    this.x = (/** @type {number} */ seconds) => seconds;
    this.band = svg("rect", { class: "band", y: 0, height: height - 20 });
    this.legend = html("p", { class: "legend", "aria-live": "polite" });
    this.clear = button("Whole run", () => this.select(undefined), { disabled: "" });
    this.node = html("div", { class: "chart", style: `height:${height}px` });
    whenWidthChanges(this.node, () => this.draw());
    if (onSelect) this.listen();
    this.describe(this.range());
  }

  listen() {
    const help = "Power over time. Arrow keys select a span, with Shift they extend it, Escape clears it.";
    fill(this.node, { tabindex: 0, role: "application", "aria-label": help }, []);
    let anchor = -1;
    let hasMoved = false;
    let selectedBefore = this.selected;
    this.node.addEventListener("pointerdown", (event) => {
      selectedBefore = this.selected;
      anchor = this.spanAt(event);
      hasMoved = false;
      this.node.setPointerCapture(event.pointerId);
    });
    this.node.addEventListener("pointermove", (event) => {
      const span = this.spanAt(event);
      if (anchor < 0) return this.selected || this.describe([span, span + 1]);
      hasMoved ||= span !== anchor;
      return hasMoved && this.mark([anchor, span]);
    });
    this.node.addEventListener("pointerup", (event) => {
      if (anchor < 0) return;
      anchor = -1;
      // A finger also touches the chart just to stop the page from scrolling.
      if (hasMoved || event.pointerType === "mouse") this.select(hasMoved ? this.selected : undefined);
    });
    // The browser cancels the pointer when a touch turns out to scroll the page.
    this.node.addEventListener("pointercancel", () => {
      anchor = -1;
      this.mark(selectedBefore);
    });
    this.node.addEventListener("pointerleave", () => this.describe(this.range()));
    this.node.addEventListener("keydown", (event) => this.press(event));
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.key === "Escape") this.select(undefined);
    const last = this.timeline.spans.length - 1;
    const [anchor, head] = this.selected ?? [0, -1];
    const step = Math.ceil(last / 60);
    const target = { ArrowLeft: head - step, ArrowRight: head + step, Home: 0, End: last }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    const span = Math.max(0, Math.min(last, target));
    this.select([event.shiftKey ? anchor : span, span]);
  }

  /** @param {PointerEvent} event */
  spanAt(event) {
    const x = event.clientX - this.node.getBoundingClientRect().left;
    const span = this.timeline.spans.findIndex(([, end]) => this.x(end) > x);
    return span < 0 ? this.timeline.spans.length - 1 : span;
  }

  /** @returns {SpanRange} */
  range() {
    if (!this.selected) return [0, this.timeline.spans.length];
    return [Math.min(...this.selected), Math.max(...this.selected) + 1];
  }

  /** @param {[number, number] | undefined} selected */
  mark(selected) {
    this.selected = selected;
    const [from, to] = this.range();
    const left = this.x(this.timeline.spans[from][0]);
    fill(this.band, { x: left, width: selected ? this.x(this.timeline.spans[to - 1][1]) - left : 0 }, []);
    this.clear.disabled = !selected;
    this.describe([from, to]);
  }

  /** @param {[number, number] | undefined} selected */
  select(selected) {
    this.mark(selected);
    this.onSelect?.(this.range());
  }

  /** @param {SpanRange} range */
  describe([from, to]) {
    const spans = this.timeline.spans.slice(from, to);
    const entries = this.timeline.tracks.map(({ name, watts }, track) => {
      let joules = 0;
      let seconds = 0;
      spans.forEach(([start, end], i) => {
        if (!Number.isFinite(watts[from + i])) return;
        joules += watts[from + i] * (end - start);
        seconds += end - start;
      });
      const shape = this.isFilled(track) ? "M0,0H20V10H0Z" : "M0,5H20";
      const key = svg("svg", { width: 20, height: 10 }, this.trace(track, shape));
      return html("span", {}, key, `${name} `, html("b", {}, scaled(joules / seconds, "W")));
    });
    const times = `${scaled(spans[0][0], "s")} to ${scaled(spans[spans.length - 1][1], "s")}, mean:`;
    this.legend.replaceChildren(html("span", {}, times), ...entries);
  }

  /** @param {number} track */
  isFilled(track) {
    return track === 0 && !this.timeline.linesOnly;
  }

  /** @param {number} track @param {string} d */
  trace(track, d) {
    if (this.isFilled(track)) return svg("path", { d, class: "area" });
    const line = this.isFilled(0) ? track - 1 : track;
    const style = `stroke:${TRACK_COLOURS[line % TRACK_COLOURS.length]}`;
    return svg("path", {
      d,
      class: "line",
      style,
      "stroke-dasharray": TRACK_DASHES[line % TRACK_DASHES.length],
    });
  }

  draw() {
    const { spans, tracks } = this.timeline;
    const [width, left, floor] = [this.node.clientWidth, 50, this.height - 20];
    const [start, end] = [spans[0][0], spans[spans.length - 1][1]];
    const all = tracks.flatMap((track) => track.watts).filter(Number.isFinite);
    const top = 1.05 * all.reduce((a, b) => Math.max(a, b), 0) || 1;
    this.x = (/** @type {number} */ seconds) =>
      left + ((width - left - 14) * (seconds - start)) / (end - start || 1);
    const y = (/** @type {number} */ watts) => floor - ((floor - 8) * watts) / top;
    const picture = svg("svg", { width, height: this.height, "aria-hidden": true });
    for (const watts of ticks(0, top, this.height / 26)) {
      picture.append(
        svg("path", { class: "grid", d: `M${left},${y(watts)}H${width}` }),
        svg("text", { x: left - 6, y: y(watts) + 4, "text-anchor": "end" }, tickLabel(watts, "W")),
      );
    }
    for (const seconds of ticks(start, end, width / 80)) {
      const place = { x: this.x(seconds), y: floor + 16, "text-anchor": "middle" };
      picture.append(svg("text", place, tickLabel(seconds, "s")));
    }
    tracks.forEach(({ watts }, track) => {
      picture.append(
        this.trace(track, stepPath(spans, watts, this.x, y, this.isFilled(track) ? floor : undefined)),
      );
    });
    picture.append(this.band);
    this.node.replaceChildren(picture);
    this.mark(this.selected);
  }
}
