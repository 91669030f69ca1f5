// The report of `zoneline flows`, and the steps of the flow that is being followed.
import * as format from "../../model/format.js";
import { extentOf } from "../../model/trails.js";
import { div, el, filterBox, note } from "../dom.js";
import { listing, WHERE } from "../table.js";
import { code, page, scopeNote } from "./parts.js";
import { follow, trailPage } from "./trail.js";

/** @import {Record_} from "../../model/reports.js" */
/** @import {Session} from "../../model/session.js" */
/** @import {Panel} from "../dock.js" */
/** @import {Column} from "../table.js" */

const SLOWEST_FLOWS = 100;

/** @type {Record<string, Column[]>} */
const COLUMNS = {
  steps: [
    ["offset_ns", "After", "duration"],
    ["kind", "Step", "badge"],
    ["name", "Zone", "name"],
    ["duration_ns", "Duration", "duration"],
    ["own_ns", "Own", "duration"],
    ["bytes", "Size", "size", "if used"],
    ["transit_ns", "Transit", "duration", "if used"],
    ...WHERE,
  ],
  slowest: [
    ["id", "Id", "text"],
    ["latency_ns", "Latency", "duration"],
    ["longest", "Mostly in", "text"],
    ["longest_ns", "For", "duration"],
  ],
  phases: [
    ["name", "Phase", "text"],
    ["flows", "Flows", "count"],
    ["total_ns", "Total", "duration"],
    ["share", "Share", "bar"],
    ["p50_ns", "p50", "duration"],
    ["p99_ns", "p99", "duration"],
    ["max_ns", "Max", "duration"],
  ],
  messages: [
    ["from", "From", "text"],
    ["to", "To", "text"],
    ["state", "State", "badge"],
    ["count", "Count", "count"],
    ["bytes", "Size", "size"],
    ["transit_p50_ns", "Transit p50", "duration"],
    ["transit_max_ns", "Max", "duration"],
  ],
};

/** @param {(string | null)[]} parts */
const joined = (...parts) => parts.filter(Boolean).join(": ");

/**
 * @param {Session} session
 * @param {AbortSignal} signal
 */
async function summary(session, signal) {
  const { latency, slowest, phases, messages } = await session.trace.report(
    "flows",
    { top: SLOWEST_FLOWS, ...session.span },
    signal,
  );
  if (!latency.count && !latency.unfinished && !messages.length) {
    return page(
      scopeNote(session),
      note(
        "No flows here. ",
        code("ZL_FLOW"),
        ", ",
        code("ZL_SEND"),
        " and ",
        code("ZL_RECEIVE"),
        " link the steps of a request.",
      ),
    );
  }
  const id = filterBox("Follow an id", () => {});
  id.onkeydown = (event) => void (event.key === "Enter" && id.value && follow(session, id.value));
  const spread = ["p50", "p99", "max"].map((key) => latency.count && `${key} ${format.duration(latency[`${key}_ns`])}`);
  const headline = [
    format.counted(latency.count, "flow"),
    latency.unfinished && `${format.count(latency.unfinished)} unfinished`,
    ...spread,
  ];
  const named = phases.map((/** @type {Record_} */ row) =>
    row.kind === "gap" ? { ...row, name: `gap: ${row.name ?? ""} → ${row.next ?? ""}` } : row,
  );
  const routes = messages.map((/** @type {Record_} */ row) => ({
    ...row,
    from: joined(row.from_process, row.from_zone),
    to: joined(row.to_process, row.to_zone),
  }));
  const tools = div("tools", id, el("b", {}, headline.filter(Boolean).join(" · ")), ...scopeNote(session));
  const left = div(
    "scroll",
    listing("The slowest; click to follow one", COLUMNS.slowest, slowest, (row) => follow(session, row.id)),
  );
  const right = div(
    "scroll wide",
    listing("Where the time went", COLUMNS.phases, named),
    listing("Messages", COLUMNS.messages, routes),
  );
  return div("stack", tools, div("split", left, right));
}

/**
 * @param {Session} session
 * @returns {Panel}
 */
export const flowsPanel = (session) => ({
  key: "flows",
  title: "Flows",
  inputs: () => [session.span, session.trail],
  render(signal) {
    const { trail } = session;
    if (!trail || trail.flow === null) return summary(session, signal);
    const { from, to } = extentOf(trail);
    return trailPage(session, trail, `Flow ${trail.flow}, ${format.duration(to - from)}`, COLUMNS.steps);
  },
});
