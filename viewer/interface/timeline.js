// The timeline's part of the window, and the loop that draws it. It runs only while something changes.
import { drawOverview, drawRuler, ticksOf } from "../drawing/ruler.js";
import { Scanlines } from "../drawing/scanlines.js";
import { Surface } from "../drawing/surface.js";
import { drawTimeline } from "../drawing/timeline.js";
import * as format from "../model/format.js";
import { div, el, filterBox, iconButton, say } from "./dom.js";
import { Gutter } from "./gutter.js";
import { Hover } from "./hover.js";
import { listenToOverview, listenToRuler, listenToTracks, wheelPixels } from "./pointer.js";

/** @import {Session} from "../model/session.js" */

/** A view that has not moved for this long gets its exact picture. */
const REST_MS = 120;
/** Rows this near to the window are fetched before they scroll into it. */
const ROW_MARGIN = 120;

const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export class Timeline {
  /** Where the pointer last was, from the left of the view. @type {number | null} */
  pointerX = null;
  #overview = new Surface(() => this.redraw());
  #ruler = new Surface(() => this.redraw());
  #tracks = new Surface(() => this.#resized());
  #scanlines = new Scanlines(this.#tracks);
  #scrollExtent = div("");
  #scrollbar = div("scrollbar", this.#scrollExtent);
  #origin = el("output");
  #message = div("message hint");
  #frame = 0;
  #lastFrameAt = 0;
  #view = "";
  #movedAt = 0;
  #restTimer = 0;
  #barScroll = 0;

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    this.gutter = new Gutter(session);
    this.hover = new Hover(session);
    const surfaces = { overview: this.#overview, ruler: this.#ruler, tracks: this.#tracks };
    for (const [name, { canvas }] of Object.entries(surfaces)) canvas.className = name;
    const canvases = Object.values(surfaces).map(({ canvas }) => canvas);
    const parts = [this.#corner(), ...canvases, this.gutter.element, this.#scrollbar, this.#message];
    this.element = el("main", { class: "timeline", "aria-label": "Timeline", "aria-busy": true }, ...parts);

    listenToOverview(session, this.#overview);
    listenToRuler(session, this.#ruler);
    listenToTracks(session, this.#tracks, this.hover);
    this.#tracks.canvas.addEventListener("pointermove", (event) => (this.pointerX = event.offsetX));
    this.#tracks.canvas.addEventListener("pointerleave", () => (this.pointerX = null));
    this.gutter.element.addEventListener("wheel", (event) => session.scrollBy(wheelPixels(event).down), {
      passive: true,
    });
    this.#scrollbar.onscroll = () => {
      const { scrollTop } = this.#scrollbar;
      if (Math.abs(scrollTop - this.#barScroll) >= 1)
        session.scrollBy((this.#barScroll = scrollTop) - session.layout.scroll);
    };
    session.on(["view", "layout", "selection", "span", "trail", "settings"], () => this.redraw());
  }

  #corner() {
    const { session } = this;
    const filter = filterBox("Filter rows", (text) => {
      session.layout.filter = text;
      session.rearrange();
    });
    const arrows = iconButton("arrows", "Arrows (R)", () => session.set({ arrows: !session.settings.arrows }));
    session.on(["layout"], () => filter.value !== session.layout.filter && (filter.value = session.layout.filter));
    session.on(["settings"], () => (arrows.ariaPressed = String(session.settings.arrows)));
    const all = iconButton("fit", "Show the whole trace (Home)", () => session.showAll());
    return div("corner", filter, el("div", {}, all, arrows, this.#origin));
  }

  #resized() {
    const { viewport, layout } = this.session;
    viewport.width = Math.max(this.#tracks.width, 1);
    layout.height = this.#tracks.height;
    layout.scrollTo(layout.scroll);
    this.redraw();
  }

  redraw() {
    if (this.#frame) return;
    this.element.ariaBusy = "true";
    this.#frame = requestAnimationFrame((now) => this.#draw(now));
  }

  /** @param {number} now */
  #draw(now) {
    const { viewport, layout } = this.session;
    this.#frame = 0;
    if (!this.#tracks.visible) return;
    if (viewport.gliding) viewport.advance(stillness.matches ? Infinity : now - (this.#lastFrameAt || now - 16));
    this.#lastFrameAt = viewport.gliding ? now : 0;
    const complete = this.#fetch(now);

    this.hover.arrows = drawTimeline(this.#scanlines, this.session, this.hover.hit);
    drawRuler(this.#ruler, this.session);
    drawOverview(this.#overview, this.session);
    this.gutter.update();
    this.#scrollExtent.style.height = `${layout.totalHeight}px`;
    if (Math.abs(this.#barScroll - layout.scroll) >= 1) this.#scrollbar.scrollTop = this.#barScroll = layout.scroll;
    say(this.#origin, ticksOf(viewport).originText || format.duration(viewport.length));
    say(this.#message, this.#emptiness());
    if (viewport.gliding) this.redraw();
    else if (complete) this.element.ariaBusy = "false";
  }

  /**
   * Asks for where the view is going, not for where it is.
   * @param {number} now
   * @returns {boolean} true if the view rests and has all that it needs
   */
  #fetch(now) {
    const { viewport, layout, slices, trace } = this.session;
    const span = viewport.target;
    const view = `${span.from} ${span.to}`;
    if (view !== this.#view) [this.#view, this.#movedAt] = [view, now];
    const resting = now - this.#movedAt >= REST_MS;
    clearTimeout(this.#restTimer);
    if (!resting) this.#restTimer = setTimeout(() => this.redraw(), REST_MS);
    const rows = layout.visible(ROW_MARGIN).flatMap(({ row }) => row?.id ?? []);
    const revision = trace.state?.revision ?? 0;
    return slices.require({ rows, span, resolution: this.session.resolution(span), revision, resting }) && resting;
  }

  #emptiness() {
    const { layout, trace } = this.session;
    if (layout.bands.length || !trace.state) return "";
    if (layout.filter && trace.rows.size) return "No row has such a name.";
    if (trace.state.error) return "Nothing in this trace could be read.";
    if (trace.state.growing) return "Waiting for the program's first events…";
    if (trace.state.events) return trace.state.indexed < 1 ? "Reading the trace…" : "This trace holds nothing to draw.";
    return "This trace is empty. Was the program built with ZONELINE_ENABLE, and did it reach an annotation?";
  }
}
