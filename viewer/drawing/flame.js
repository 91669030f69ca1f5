// A flame graph, with its root at the top.
import * as format from "../model/format.js";
import { label, NARROWEST_LABEL } from "./labels.js";
import { theme } from "./theme.js";

/** @import {CallNode} from "../model/call-tree.js" */
/** @import {Surface} from "./surface.js" */
/** @typedef {{node: CallNode, left: number, right: number}} FlameBox */

export const FLAME_LEVEL = 20;

/**
 * The boxes of at least half a pixel, when `focus` fills the width.
 * @param {CallNode} root
 * @param {CallNode} focus
 * @param {number} width
 */
export function layOutFlame(root, focus, width) {
  const scale = width / focus.weight;
  /** @type {FlameBox[]} */
  const boxes = [];
  for (let pending = [root], node; (node = pending.pop());) {
    const left = Math.max((node.start - focus.start) * scale, 0);
    const right = Math.min((node.start + node.weight - focus.start) * scale, width);
    if (!(right - left >= 0.5)) continue;
    boxes.push({ node, left, right });
    for (const child of node.children) pending.push(child);
  }
  return boxes;
}

/**
 * @param {Surface} surface
 * @param {FlameBox[]} boxes
 * @param {number} scroll how much is hidden above
 * @param {(node: CallNode) => boolean} dimmed
 */
export function drawFlame(surface, boxes, scroll, dimmed) {
  const context = surface.begin();
  const { color } = theme();
  for (const { node, left, right } of boxes) {
    const top = node.depth * FLAME_LEVEL - scroll;
    if (top < -FLAME_LEVEL || top > surface.height) continue;
    const paint = node.row ? theme().paintFor(node.row.name) : theme().paint(color.line);
    const dim = dimmed(node);
    context.globalAlpha = dim ? 0.3 : 1;
    surface.box(paint.css, left, top, right - left - Number(right - left > 3), FLAME_LEVEL - 1);
    context.globalAlpha = 1;
    if (right - left < NARROWEST_LABEL) continue;
    const box = { left, right, middle: top + (FLAME_LEVEL - 1) / 2, ink: dim ? color.text : paint.ink };
    label(surface, box, node.row?.name ?? "all", () => format.duration(node.weight));
  }
}
