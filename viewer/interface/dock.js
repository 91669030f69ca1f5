// The tabs under the timeline. Only the panel in sight asks the server for anything.
import { Latest } from "../model/api.js";
import { div, el, fill, iconButton, note } from "./dom.js";
import { onDrag } from "./drag.js";

/** @import {Session} from "../model/session.js" */

/**
 * @typedef {object} Panel
 * @property {string} key
 * @property {string} title
 * @property {() => unknown[]} [inputs] it is rendered anew when any of these has changed
 * @property {(signal: AbortSignal) => Node | Promise<Node>} render
 */

/** Inputs change in bursts, as during a drag. */
const SETTLE_MS = 120;
/** A live trace changes all the time, and a report on it has to read all of it. */
const LIVE_REFRESH_MS = 3000;

export class Dock {
  #body = el("div", { role: "tabpanel", "aria-busy": true });
  #rendering = new Latest();
  /** @type {unknown[]} */
  #shown = [];
  #timer = 0;
  #renderedAt = 0;
  /** The trace has grown since. */
  #stale = false;

  /**
   * @param {Session} session
   * @param {Panel[]} panels
   */
  constructor(session, panels) {
    this.session = session;
    this.panels = panels;
    this.tabs = panels.map(({ key, title }) => el("button", { role: "tab", onclick: () => this.#open(key) }, title));
    const grip = div("grip");
    const toggle = iconButton("down", "Show or hide the panels", () => this.#setClosed(!this.#closed));
    this.element = div("dock", grip, el("nav", { role: "tablist" }, ...this.tabs, toggle), this.#body);
    this.element.style.height = "38vh";
    onDrag(grip, () => ({
      move: (event) => {
        this.element.style.height = `${innerHeight - event.clientY}px`;
        this.#setClosed(false);
      },
    }));
    session.on(["settings", "selection", "span", "trail"], () => this.#update());
    session.trace.on(["generation"], () => (this.#stale = this.#shown.length > 0));
    session.trace.on(["state"], () => this.#refresh());
    addEventListener("themechange", () => this.#shown.length && this.#render());
  }

  get #closed() {
    return this.element.classList.contains("closed");
  }

  get #panel() {
    return this.panels.find(({ key }) => key === this.session.settings.tab) ?? this.panels[0];
  }

  /** @param {boolean} closed */
  #setClosed(closed) {
    this.element.classList.toggle("closed", closed);
    this.#update();
  }

  /** @param {string} tab */
  #open(tab) {
    this.session.set({ tab });
    this.#setClosed(false);
  }

  #update() {
    const panel = this.#panel;
    this.tabs.forEach((tab, index) => (tab.ariaSelected = String(this.panels[index] === panel)));
    const inputs = [panel, ...(panel.inputs?.() ?? [])];
    if (this.#closed || inputs.every((input, index) => input === this.#shown[index])) return;
    const [switched, idle] = [panel !== this.#shown[0], this.#body.ariaBusy !== "true"];
    this.#shown = inputs;
    this.#body.ariaBusy = "true";
    this.#rendering.restart();
    if (switched) fill(this.#body, note("Reading the trace…"));
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#render(), switched || idle ? 0 : SETTLE_MS);
  }

  /** Follows a growing trace, but not while the user is at work in the panel. */
  #refresh() {
    if (!this.#stale || this.#closed || this.#body.ariaBusy === "true") return;
    const recent = performance.now() - this.#renderedAt < LIVE_REFRESH_MS;
    if (this.session.trace.state?.growing && (recent || this.#body.matches(":hover, :has(input:focus)"))) return;
    this.#render();
  }

  async #render() {
    const signal = this.#rendering.restart();
    this.#stale = false;
    this.#body.ariaBusy = "true";
    let content;
    try {
      content = await this.#panel.render(signal);
    } catch (error) {
      content = el("p", { class: "note problem" }, /** @type {Error} */ (error).message);
    }
    if (signal.aborted) return;
    fill(this.#body, content);
    this.#body.ariaBusy = "false";
    this.#renderedAt = performance.now();
  }
}
