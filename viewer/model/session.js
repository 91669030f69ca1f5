// What the user is looking at, and the ways to change it. Drawing and the interface follow its events.
import { ask, find, Latest } from "./api.js";
import { Events } from "./events.js";
import { Layout } from "./layout.js";
import { Slices } from "./slices.js";
import { Viewport, widen } from "./viewport.js";

/** @import {Lane, Place, Zone} from "./api.js" */
/** @import {Trace} from "./trace.js" */
/** @import {Trail} from "./trails.js" */
/** @import {Span} from "./viewport.js" */

/** Things closer together than this many pixels are merged. */
const MERGED_PIXELS = 1.5;

/** @extends {Events<"view" | "layout" | "selection" | "span" | "trail" | "settings">} */
export class Session extends Events {
  viewport = new Viewport();
  slices = new Slices(() => this.emit("view"));
  /** @type {Zone | null} */
  selection = null;
  /** @type {Span | null} what the user has measured */
  span = null;
  /** @type {Trail | null} */
  trail = null;
  settings = {
    tab: "",
    search: "",
    /** Lower case; zones without it in their name are dimmed. */
    highlight: "",
    arrows: true,
    /** The view keeps up with the end of a growing trace. */
    following: true,
  };
  #selecting = new Latest();

  /** @param {Trace} trace */
  constructor(trace) {
    super();
    this.trace = trace;
    this.layout = new Layout(trace);
    trace.on(["rows"], () => this.#catchUp());
  }

  #catchUp() {
    const { viewport, trace } = this;
    if (!trace.state) return;
    const [all, growth] = [viewport.showsAll, trace.state.end - viewport.bounds.to];
    viewport.bounds = { from: trace.state.start, to: Math.max(trace.state.end, trace.state.start + 1) };
    if (this.settings.following && growth) {
      const { from, to } = viewport.target;
      const end = viewport.bounds.to + (to - from) / 50;
      viewport.show(all ? widen(viewport.bounds, 0.01) : { from: end - (to - from), to: end }, !all);
    }
    this.rearrange();
  }

  /** @param {Span} span */
  resolution({ from, to } = this.viewport) {
    return Math.max(1, Math.floor(((to - from) / this.viewport.width) * MERGED_PIXELS));
  }

  /**
   * The best that is known of a row in the view.
   * @param {string} row
   */
  pieces(row) {
    return this.slices.cover(row, this.viewport, this.resolution());
  }

  /** @param {Partial<Session["settings"]>} changes */
  set(changes) {
    Object.assign(this.settings, changes);
    this.emit("settings");
  }

  rearrange() {
    this.layout.arrange();
    this.emit("layout");
  }

  /** @param {(viewport: Viewport) => void} change */
  move(change) {
    change(this.viewport);
    const { target, bounds } = this.viewport;
    if (this.settings.following && target.to < bounds.to) this.set({ following: false });
    this.emit("view");
  }

  /** @param {number} pixels */
  scrollBy(pixels) {
    this.layout.scrollTo(this.layout.scroll + pixels);
    this.emit("view");
  }

  showAll() {
    this.move((viewport) => viewport.show(widen(viewport.bounds, 0.01)));
  }

  /** @param {boolean} following */
  follow(following) {
    this.set({ following });
    if (following) this.move((viewport) => viewport.pan(viewport.x(viewport.bounds.to), true));
  }

  /** @param {Span} span */
  zoomTo({ from, to }) {
    this.move((viewport) => viewport.show(widen({ from, to }, from < to ? 0.1 : viewport.length / 20)));
  }

  /**
   * Moves as little as it takes for a span to be in sight and wide enough to see.
   * @param {Span} span
   */
  bringIntoView({ from, to }) {
    const { target, width } = this.viewport;
    const [length, shown] = [to - from, target.to - target.from];
    if (length > shown) return this.zoomTo({ from, to });
    const tiny = length > 0 && (length / shown) * width < 4;
    if (!tiny && from >= target.from && to <= target.to) return;
    const extra = ((tiny ? length * 6 : shown) - length) / 2;
    this.move((viewport) => viewport.show({ from: from - extra, to: to + extra }));
  }

  /** @param {Span | null} span */
  measure(span) {
    this.span = span && { from: Math.max(Math.round(span.from), 0), to: Math.max(Math.round(span.to), 0) };
    this.emit("span");
  }

  /**
   * @param {string} row
   * @param {Lane} lane
   * @param {number} at
   */
  async select(row, lane, at) {
    const signal = this.#selecting.restart();
    /** @type {Zone | null} */
    const zone = await find("zone", { row, lane, at, within: 1 }, signal);
    this.selection = zone;
    this.emit("selection");
    return zone;
  }

  deselect() {
    this.#selecting.restart();
    this.selection = null;
    this.emit("selection");
  }

  /**
   * @param {string} row
   * @param {Lane} lane
   */
  reveal(row, lane) {
    this.layout.reveal(row, lane);
    this.emit("layout");
  }

  /** @param {Place} place */
  goTo({ row, lane, start, end }) {
    this.reveal(row, lane);
    this.bringIntoView({ from: start, to: end });
    return this.select(row, lane, start);
  }

  /** @param {Trail | null} trail */
  setTrail(trail) {
    this.trail = trail;
    this.emit("trail");
  }

  /** @param {string} row */
  togglePin(row) {
    if (!this.layout.pins.delete(row)) this.layout.pins.add(row);
    this.rearrange();
  }

  /**
   * Gives a task a row of its own, at the top.
   * @param {number} process
   * @param {string} id
   * @returns {Promise<Span | null>} its life
   */
  async pinTask(process, id) {
    const { row } = (await find("task", { process, id })) ?? {};
    if (!row) return null;
    this.layout.tasks.set(row.id, row);
    this.layout.pins.add(row.id);
    this.rearrange();
    return { from: row.start, to: row.end };
  }

  /**
   * Goes to the longest instance of a kind of zone within some bounds.
   * @param {import("./reports.js").Kind} kind
   * @param {import("./api.js").Query} bounds
   */
  async goToInstance({ name, domain, kind }, bounds) {
    const { hit } = await ask("instance", { name, domain, kind, ...bounds }, this.#selecting.restart());
    if (hit) await this.goTo(hit);
  }
}
