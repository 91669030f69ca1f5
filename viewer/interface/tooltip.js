// The one tooltip of the page.
import { div, el, fill } from "./dom.js";

/** @import {Child} from "./dom.js" */

const GAP = 14;
const element = el("div", { class: "tooltip", role: "tooltip", hidden: true });
document.body.append(element);

/**
 * @param {{clientX: number, clientY: number}} pointer
 * @param {Child} title
 * @param {Child[]} rest
 */
export function showTooltip({ clientX, clientY }, title, ...rest) {
  fill(element, div("title", title), ...rest).hidden = false;
  const { width, height } = element.getBoundingClientRect();
  const left = clientX + GAP + width < innerWidth ? clientX + GAP : clientX - GAP - width;
  const top = clientY + GAP + height < innerHeight ? clientY + GAP : clientY - GAP - height;
  element.style.translate = `${Math.max(0, Math.round(left))}px ${Math.max(0, Math.round(top))}px`;
}

export function hideTooltip() {
  element.hidden = true;
}
