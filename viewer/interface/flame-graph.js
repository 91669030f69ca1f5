// The flame graph, for the viewer and the report: a click zooms to a box, and a filter lights up names.
import { drawFlame, FLAME_LEVEL, layOutFlame } from "../drawing/flame.js";
import { Surface } from "../drawing/surface.js";
import { buildCallTree } from "../model/call-tree.js";
import * as format from "../model/format.js";
import { button, div, facts, filterBox, note } from "./dom.js";
import { named } from "./theme-switch.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @import {FlameBox} from "../drawing/flame.js" */
/** @import {TreeRow} from "../model/reports.js" */
/** @import {Child} from "./dom.js" */

/**
 * @param {TreeRow[]} rows
 * @param {Child[]} tools
 */
export function flameGraph(rows, ...tools) {
  const root = buildCallTree(rows);
  if (!root.weight) return div("stack", div("tools", ...tools), note("No zone has finished here."));
  let [focus, wanted] = [root, ""];
  /** @type {FlameBox[]} */
  let boxes = [];
  const surface = new Surface(layOut);
  // The canvas covers only what is in sight, because a deep recursion is taller than any canvas can be.
  const scroller = div("flame", div("extent", surface.canvas));
  const reset = button("Show all", () => zoom(root));

  function draw() {
    if (!surface.visible) return;
    drawFlame(surface, boxes, scroller.scrollTop, ({ row, depth }) =>
      wanted ? !row?.name.toLowerCase().includes(wanted) : depth < focus.depth,
    );
  }

  function layOut() {
    boxes = layOutFlame(root, focus, surface.width);
    const levels = boxes.reduce((depth, { node }) => Math.max(depth, node.depth), 0) + 1;
    scroller.style.setProperty("--extent", `${levels * FLAME_LEVEL}px`);
    reset.disabled = focus === root;
    draw();
  }

  /** @param {typeof root} node */
  function zoom(node) {
    focus = node;
    layOut();
  }

  /** @param {MouseEvent} event */
  function nodeAt(event) {
    const { x, y } = surface.point(event);
    const depth = Math.floor((y + scroller.scrollTop) / FLAME_LEVEL);
    return boxes.find(({ node, left, right }) => node.depth === depth && left <= x && x < right)?.node;
  }

  scroller.onscroll = draw;
  surface.canvas.onclick = (event) => zoom(nodeAt(event) ?? focus);
  surface.canvas.onpointerleave = hideTooltip;
  surface.canvas.onpointermove = (event) => {
    const node = nodeAt(event);
    surface.canvas.style.cursor = node ? "pointer" : "";
    if (!node?.row) return hideTooltip();
    const figures = facts([
      ["Active", `${format.duration(node.weight)} (${format.percent(node.weight / root.weight)})`],
      ["Self", format.duration(node.row.self_ns)],
      ["Count", format.count(node.row.count)],
      ["Mean", node.row.mean_ns !== null && format.duration(node.row.mean_ns)],
    ]);
    showTooltip(event, named(node.row.name), figures);
  };
  const filter = filterBox("Highlight names", (text) => {
    wanted = text.toLowerCase();
    draw();
  });
  return div("stack", div("tools", filter, reset, ...tools), scroller);
}
