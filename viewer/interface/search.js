// Search in names and texts, one hit at a time.
import { ask, Latest } from "../model/api.js";
import { el, filterBox, icon, iconButton } from "./dom.js";

/** @import {Session} from "../model/session.js" */
/** @typedef {import("../model/api.js").Place & {time: number, track: number, site: number}} Hit */
/** @typedef {"next" | "previous"} Direction */

export class Search {
  #status = el("output", { "aria-live": "polite" });
  #searching = new Latest();
  /** @type {Hit | null} */
  #hit = null;

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    this.input = filterBox("Search names and texts", (search) => {
      this.#forget();
      session.set({ search, highlight: search.toLowerCase() });
    });
    this.input.onkeydown = (event) => {
      if (event.key === "Enter") this.step(event.shiftKey ? "previous" : "next");
      if (event.key === "Escape") this.input.blur();
    };
    session.on(["settings"], () => {
      if (this.input.value === session.settings.search) return;
      this.input.value = session.settings.search;
      this.#forget();
    });
    const previous = iconButton("up", "Previous hit (Shift+Enter)", () => this.step("previous"));
    const next = iconButton("down", "Next hit (Enter)", () => this.step("next"));
    this.element = el(
      "div",
      { class: "search", role: "search" },
      icon("search"),
      this.input,
      this.#status,
      previous,
      next,
    );
  }

  focus() {
    this.input.focus();
    this.input.select();
  }

  #forget() {
    this.#searching.restart();
    this.#hit = null;
    this.#status.value = "";
  }

  /**
   * @param {{time: number, track?: number}} start
   * @param {Direction} direction
   * @param {AbortSignal} signal
   * @returns {Promise<{hit: Hit | null, sites: import("../model/api.js").Sites}>}
   */
  async #scan({ time, track }, direction, signal) {
    const q = this.session.settings.search;
    let answer = await ask("search", { q, direction, from: time, track }, signal);
    while (!answer.hit && answer.resume !== null) {
      this.#status.value = "searching…";
      answer = await ask("search", { q, direction, from: answer.resume }, signal);
    }
    return answer;
  }

  /** @param {Direction} direction */
  async step(direction) {
    const { session } = this;
    const { target, bounds } = session.viewport;
    if (!session.settings.search) return this.focus();
    const signal = this.#searching.restart();
    const [near, far] =
      direction === "next" ? [Math.floor(target.from), bounds.from - 1] : [Math.ceil(target.to), bounds.to + 1];
    // It goes on from the last hit, unless the user has since moved away from that.
    const last = this.#hit && this.#hit.end >= target.from && this.#hit.start <= target.to ? this.#hit : null;
    const first = await this.#scan(last ?? { time: near }, direction, signal);
    const { hit, sites } = first.hit ? first : await this.#scan({ time: far }, direction, signal);
    this.#hit = hit;
    this.#status.value = !hit ? "no match" : first.hit ? "" : "wrapped around";
    if (!hit) return;
    // A hit in a text would be dimmed along with everything else.
    const wanted = session.settings.search.toLowerCase();
    session.set({ highlight: sites[hit.site]?.name.toLowerCase().includes(wanted) ? wanted : "" });
    await session.goTo(hit);
    session.set({ tab: "selection" });
  }
}
