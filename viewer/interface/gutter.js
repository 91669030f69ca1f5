// The rows' headings, left of the timeline. Only those in sight exist.
import { div, el, fill, iconButton, styled } from "./dom.js";

/** @import {Band} from "../model/layout.js" */
/** @import {Session} from "../model/session.js" */

export class Gutter {
  element = div("gutter");
  /** @type {Map<string, {element: HTMLElement, looks: string}>} */
  #headings = new Map();

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
  }

  /** @param {Band} band */
  #heading({ key, title, detail, level, folded, row, pinned, height }) {
    const { session } = this;
    const fold = () => {
      session.layout.folds.set(key, !folded);
      session.rearrange();
    };
    const chevron = iconButton("chevron", `${folded ? "Expand" : "Collapse"} ${title}`, fold);
    chevron.ariaExpanded = String(!folded);
    const pin = row && iconButton("pin", `${pinned ? "Unpin" : "Pin"} ${title}`, () => session.togglePin(key));
    if (pin) pin.ariaPressed = String(pinned);
    const line = el(
      "div",
      { title: `${title} ${detail}` },
      chevron,
      el("bdi", { onclick: fold }, title),
      el("small", {}, detail),
      pin,
    );
    const element = el(
      "div",
      { class: `row-head${row ? "" : " group"}${pinned ? " pinned" : ""}`, "data-row": key },
      line,
    );
    element.style.setProperty("--level", String(level));
    return styled(element, { height: `${height}px` });
  }

  update() {
    const { layout, selection } = this.session;
    const before = this.#headings;
    this.#headings = new Map();
    for (const band of layout.visible()) {
      const looks = [band.title, band.detail, band.level, band.folded, band.pinned, band.height].join();
      const old = before.get(band.key);
      const element = old?.looks === looks ? old.element : this.#heading(band);
      const y = layout.y(band);
      // The title of a tall row stays in sight while any of the row is.
      const hidden =
        band.top < layout.fixedHeight ? 0 : Math.min(Math.max(layout.fixedHeight - y, 0), band.height - 24);
      styled(element, { translate: `0 ${y}px`, paddingTop: `${hidden}px` });
      element.classList.toggle("current", band.key === selection?.row);
      this.#headings.set(band.key, { element, looks });
    }
    const elements = [...this.#headings.values()].map(({ element }) => element);
    const { children } = this.element;
    if (elements.length !== children.length || elements.some((element, index) => element !== children[index])) {
      fill(this.element, ...elements);
    }
  }
}
