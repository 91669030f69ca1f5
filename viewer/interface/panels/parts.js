// What the panels share.
import * as format from "../../model/format.js";
import { div, el, fill, link, note } from "../dom.js";
import { histogram } from "../histogram.js";

/** @import {Kind, Record_} from "../../model/reports.js" */
/** @import {Session} from "../../model/session.js" */
/** @import {Span} from "../../model/viewport.js" */
/** @import {Child} from "../dom.js" */

/**
 * Says what the figures cover: the measured span if there is one.
 * @param {Session} session
 * @returns {Child[]}
 */
export function scopeNote(session) {
  const { span } = session;
  if (!span) return [el("span", { class: "hint" }, "Whole trace. Drag on the ruler to choose a span.")];
  const text = `${format.duration(span.to - span.from)} from ${format.time(span.from)}`;
  return [el("span", { class: "badge", "data-word": "new" }, text), link("Whole trace", () => session.measure(null))];
}

/**
 * @param {Child[]} tools
 * @param {Child[]} content
 */
export const page = (tools, ...content) => div("stack", div("tools", ...tools), div("scroll", ...content));

/**
 * Stands in until the content comes.
 * @param {Promise<Child>} content
 */
export function awaited(content) {
  const element = el("div", { "aria-busy": true }, note("Reading the trace…"));
  content
    .catch((error) => el("p", { class: "note problem" }, error.message))
    .then((child) => (fill(element, child).ariaBusy = "false"));
  return element;
}

/**
 * The histogram of a kind of zone, where a click goes to an instance.
 * @param {Session} session
 * @param {Kind} kind
 * @param {{span?: Span | null, marked?: number | null, signal: AbortSignal}} options
 */
export async function zoneHistogram(session, kind, { span, marked, signal }) {
  const query = { histogram: kind.name, domain: kind.domain || "default", kind: kind.kind, ...span };
  const { zones, histogram: bins } = await session.trace.report("stats", query, signal);
  if (!zones.length) return note("No instance has finished.");
  return histogram(zones[0], bins, {
    marked,
    onpick: (bin) => session.goToInstance(kind, { min: bin.from_ns, max: bin.to_ns, ...span }),
  });
}

/** @param {string} text */
export const code = (text) => el("code", {}, text);

/**
 * Zooms to a time, on the thread that a report's row names.
 * @param {Session} session
 * @param {Record_} record
 * @param {number | null} time
 */
export function goToMoment(session, record, time) {
  session.reveal(session.trace.threadOf(record), 0);
  if (time !== null) session.zoomTo({ from: time, to: time });
}
