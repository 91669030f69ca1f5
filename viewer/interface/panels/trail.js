// Following one flow, or the critical path.
import { extentOf, loadTrail, stepOf } from "../../model/trails.js";
import { button, el } from "../dom.js";
import { table } from "../table.js";
import { page } from "./parts.js";

/** @import {Record_} from "../../model/reports.js" */
/** @import {Session} from "../../model/session.js" */
/** @import {Trail} from "../../model/trails.js" */
/** @import {Column} from "../table.js" */

/**
 * @param {Session} session
 * @param {string | null} flow null for the critical path
 */
export async function follow(session, flow) {
  const trail = await loadTrail(session.trace, flow);
  session.setTrail(trail);
  session.set({ tab: flow === null ? "tasks" : "flows" });
  if (!trail.steps.length) return;
  for (const row of [...new Set(trail.steps.map(({ row }) => row))].reverse()) session.reveal(row, 0);
  session.zoomTo(extentOf(trail));
}

/**
 * The steps in order; a click goes to one.
 * @param {Session} session
 * @param {Trail} trail
 * @param {string} title
 * @param {Column[]} columns
 */
export function trailPage(session, trail, title, columns) {
  const onpick = (/** @type {Record_} */ record) => {
    const step = stepOf(session.trace, record);
    session.reveal(step.row, 0);
    session.bringIntoView(step);
  };
  const tools = [
    el("h2", {}, title),
    button("Zoom to it", () => session.zoomTo(extentOf(trail))),
    button("Stop following", () => session.setTrail(null)),
  ];
  return page(tools, table(columns, trail.records, { onpick, fixed: true }));
}
