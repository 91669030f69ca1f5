// The reports of `zoneline locks` and `zoneline memory`.
import { note } from "../dom.js";
import { listing, WHERE } from "../table.js";
import { code, goToMoment, page, scopeNote } from "./parts.js";

/** @import {Session} from "../../model/session.js" */
/** @import {Panel} from "../dock.js" */
/** @import {Column} from "../table.js" */

/** @type {Column[]} */
const LOCK = [
  ["lock", "Lock", "text"],
  ["mode", "Mode", "badge"],
];
/** @type {Column[]} */
const POOL = [
  ["pool", "Pool", "text", "if used"],
  ["process", "Process", "text"],
];
/** @type {Column[]} */
const TRAFFIC = [
  ["allocations", "Allocations", "count"],
  ["allocated_bytes", "Allocated", "size"],
  ["unfreed", "Unfreed", "count"],
  ["unfreed_bytes", "Unfreed size", "size"],
];

/** @type {Record<string, Column[]>} */
const COLUMNS = {
  locks: [
    ...LOCK,
    ["process", "Process", "text", "if used"],
    ["acquisitions", "Acquisitions", "count"],
    ["contended", "Contended", "count"],
    ["failed", "Failed", "count", "if used"],
    ["wait_ns", "Waited", "duration"],
    ["wait_p99_ns", "Wait p99", "duration"],
    ["wait_max_ns", "Wait max", "duration"],
    ["hold_ns", "Held", "duration"],
    ["hold_max_ns", "Hold max", "duration"],
  ],
  holders: [
    ...LOCK,
    ["zone", "Zone", "name"],
    ["blocking_ns", "Others waited", "duration"],
    ["hold_ns", "Held", "duration"],
    ["acquisitions", "Acquisitions", "count"],
    ["wait_ns", "Waited", "duration"],
  ],
  stuck: [...LOCK, ["state", "State", "badge"], ["zone", "Zone", "name"], ...WHERE, ["since_ns", "Since", "time"]],
  pools: [...POOL, ["peak_bytes", "Peak", "size"], ["peak_ns", "At", "time"], ...TRAFFIC],
  allocators: [["zone", "Zone", "name"], ...POOL, ["largest_bytes", "Largest", "size"], ...TRAFFIC],
  unfreed: [
    ["zone", "Zone", "name"],
    ...POOL,
    ["file", "File", "text"],
    ["line", "Line", "id"],
    ["count", "Blocks", "count"],
    ["bytes", "Size", "size"],
    ["unsure", "Unsure", "count", "if used"],
  ],
};

/**
 * @param {Session} session
 * @returns {Panel}
 */
export const locksPanel = (session) => ({
  key: "locks",
  title: "Locks",
  inputs: () => [session.span],
  async render(signal) {
    const { locks, zones, unfinished } = await session.trace.report("locks", { ...session.span }, signal);
    return page(
      scopeNote(session),
      listing("Held or awaited at the end", COLUMNS.stuck, unfinished, (row) => goToMoment(session, row, row.since_ns)),
      listing("Locks", COLUMNS.locks, locks) ||
        note("No locks here. ", code("zoneline::traced_mutex"), " and ", code("ZL_LOCK_WAIT"), " record them."),
      listing("By zone", COLUMNS.holders, zones),
    );
  },
});

/**
 * @param {Session} session
 * @returns {Panel}
 */
export const memoryPanel = (session) => ({
  key: "memory",
  title: "Memory",
  inputs: () => [session.span],
  async render(signal) {
    const { pools, zones, unfreed } = await session.trace.report("memory", { ...session.span }, signal);
    return page(
      scopeNote(session),
      listing("Pools; click to go to a peak", COLUMNS.pools, pools, (row) => goToMoment(session, row, row.peak_ns)) ||
        note("No allocations here. ", code("ZL_ALLOC"), " and ", code("ZL_FREE"), " record them."),
      listing("By zone", COLUMNS.allocators, zones),
      listing("Never freed", COLUMNS.unfreed, unfreed),
    );
  },
});
