// The keys. Those that move the view act for as long as they are held.
import { eachBox } from "../model/slices.js";
import { toggleTheme } from "./theme-switch.js";

/** @import {Box} from "../model/boxes.js" */
/** @import {Session} from "../model/session.js" */
/** @import {Search} from "./search.js" */
/** @import {Timeline} from "./timeline.js" */

const ZOOM_PER_MS = 0.005;
const PIXELS_PER_MS = 1.1;
/** A tap counts as held for this long. */
const TAP_MS = 80;

/** By their place on the keyboard, whatever its layout. @type {Record<string, {zoom: number, pan: number}>} */
const MOVES = {
  KeyW: { zoom: -1, pan: 0 },
  KeyS: { zoom: 1, pan: 0 },
  KeyA: { zoom: 0, pan: -1 },
  KeyD: { zoom: 0, pan: 1 },
};

class HeldKeys {
  /** @type {Map<string, number>} until when each has had its effect */
  #keys = new Map();
  #frame = 0;

  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    addEventListener("keyup", (event) => this.#keys.delete(event.code));
    addEventListener("blur", () => this.#keys.clear());
  }

  /** @param {string} code */
  press(code) {
    if (this.#keys.has(code)) return;
    this.#keys.set(code, performance.now() + TAP_MS);
    this.#move(code, TAP_MS);
    if (!this.#frame) this.#frame = requestAnimationFrame((now) => this.#hold(now));
  }

  /** @param {number} now */
  #hold(now) {
    for (const [code, until] of this.#keys) {
      if (now <= until) continue;
      this.#move(code, Math.min(now - until, TAP_MS));
      this.#keys.set(code, now);
    }
    this.#frame = this.#keys.size && requestAnimationFrame((now) => this.#hold(now));
  }

  /**
   * @param {string} code
   * @param {number} ms
   */
  #move(code, ms) {
    const [{ zoom, pan }, { session, pointerX, hover }] = [MOVES[code], this.timeline];
    hover.clear();
    session.move((viewport) => {
      if (zoom) viewport.zoom(Math.exp(zoom * ms * ZOOM_PER_MS), pointerX ?? viewport.width / 2);
      else viewport.pan(pan * ms * PIXELS_PER_MS, true);
    });
  }
}

/**
 * Selects the nearest box of the same lane, among those in view or just beside it.
 * @param {Session} session
 * @param {1 | -1} direction
 */
function selectNeighbour(session, direction) {
  const { selection, viewport } = session;
  if (!selection) return session.move(() => viewport.pan((direction * viewport.width) / 8, true));
  /** @type {Box[]} */
  const boxes = [];
  const around = { from: viewport.from - viewport.length, to: viewport.to + viewport.length };
  eachBox(session.slices.cover(selection.row, around, session.resolution()), selection.lane, (box) => boxes.push(box));
  const box =
    direction > 0
      ? boxes.find(({ longestStart }) => longestStart >= selection.end && longestStart > selection.start)
      : boxes.findLast(({ longestStart }) => longestStart < selection.start);
  if (box) return session.goTo({ ...selection, start: box.longestStart, end: box.longestStart + box.longest });
}

/**
 * @param {Timeline} timeline
 * @param {Search} search
 * @param {HTMLDialogElement} help
 */
export function listenToKeys(timeline, search, help) {
  const { session } = timeline;
  const held = new HeldKeys(timeline);
  const selected = () => session.selection && { from: session.selection.start, to: session.selection.end };
  /** @param {import("../model/api.js").Place | null | undefined} place @param {number} pixels */
  const climb = (place, pixels) => (session.selection ? place && session.goTo(place) : session.scrollBy(pixels));
  /** @type {Record<string, () => unknown>} */
  const actions = {
    Home: () => session.showAll(),
    0: () => session.showAll(),
    End: () => session.follow(true),
    f: () => [selected() ?? session.span].forEach((span) => span && session.zoomTo(span)),
    m: () => session.measure(selected()),
    p: () => session.selection && session.togglePin(session.selection.row),
    r: () => session.set({ arrows: !session.settings.arrows }),
    t: toggleTheme,
    n: () => search.step("next"),
    N: () => search.step("previous"),
    "/": () => search.focus(),
    "?": () => help.showModal(),
    ArrowLeft: () => selectNeighbour(session, -1),
    ArrowRight: () => selectNeighbour(session, 1),
    ArrowUp: () => climb(session.selection?.parent, -54),
    ArrowDown: () => climb(session.selection?.children[0], 54),
    PageUp: () => session.scrollBy(-0.8 * session.layout.height),
    PageDown: () => session.scrollBy(0.8 * session.layout.height),
    Escape() {
      session.deselect();
      session.measure(null);
      session.setTrail(null);
      session.set({ search: "", highlight: "" });
    },
  };
  addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    if (event.ctrlKey || event.metaKey || event.altKey || help.open || target.matches("input, select")) return;
    // In a panel these keys scroll it.
    if (target.closest("[role=tabpanel]") && /^(Arrow|Page|Home|End)/.test(event.key)) return;
    const action =
      event.code in MOVES ? () => held.press(event.code) : (actions[event.key] ?? actions[event.key.toLowerCase()]);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
