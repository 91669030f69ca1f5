// The report of `zoneline info`, for the viewer and the report page.
import { div } from "./dom.js";
import { listing, WHERE } from "./table.js";

/** @import {Record_, Report} from "../model/reports.js" */
/** @import {Column} from "./table.js" */

/** @type {Column[]} */
const HOST = [
  ["host", "Host", "text", "if used"],
  ["rank", "Rank", "id", "if used"],
];

/** @type {Record<string, Column[]>} */
const COLUMNS = {
  files: [
    ["path", "File", "text"],
    ["size_bytes", "Size", "size"],
    ...HOST,
    ["started", "Started", "text"],
    ["duration_ns", "Duration", "duration"],
    ["events", "Events", "count"],
    ["command", "Command", "text", "if used"],
  ],
  processes: [
    ["name", "Name", "text"],
    ["pid", "Pid", "id"],
    ...HOST,
    ["duration_ns", "Duration", "duration"],
    ["ending", "Ending", "badge"],
    ["exit_status", "Status", "id"],
    ["signal", "Signal", "id", "if used"],
    ["command", "Command", "text", "if used"],
  ],
  facts: [
    ["process", "Process", "text"],
    ["key", "Key", "text"],
    ["value", "Value", "text"],
  ],
  threads: [
    ["name", "Name", "text"],
    ["process", "Process", "text"],
    ["tid", "Tid", "id"],
    ["events", "Events", "count"],
    ["zones", "Zones", "count"],
    ["lost_events", "Lost", "count", "if used"],
    ["stalled_ns", "Stalled", "duration", "if used"],
  ],
  unfinished: [
    ["name", "Name", "name"],
    ["kind", "Kind", "badge"],
    ...WHERE,
    ["task_name", "Task", "text", "if used"],
    ["start_ns", "Start", "time"],
  ],
  mistakes: [
    ["mistake", "Mistake", "text"],
    ["count", "Count", "count"],
    ["name", "Near", "text"],
    ...WHERE,
    ["first_ns", "First", "time"],
  ],
};

/**
 * @param {Report} info
 * @param {(record: Record_, time: number) => unknown} [goTo]
 */
export const runFacts = (info, goTo) =>
  div(
    "scroll",
    listing("Files", COLUMNS.files, info.files),
    listing("Mistakes", COLUMNS.mistakes, info.mistakes, goTo && ((row) => goTo(row, row.first_ns))),
    listing("Unfinished", COLUMNS.unfinished, info.unfinished, goTo && ((row) => goTo(row, row.start_ns))),
    listing("Processes", COLUMNS.processes, info.processes),
    listing("Facts", COLUMNS.facts, info.facts),
    listing("Threads", COLUMNS.threads, info.threads),
  );
