// The JSON of the command line's reports, as docs/statistics.md describes it, and what it says of a run's health.
import * as format from "./format.js";

/** @typedef {Record<string, any>} Record_ a row of any section */

/**
 * @typedef {object} Health
 * @property {number} lost_events
 * @property {boolean} truncated
 * @property {number} stalled_ns
 * @property {number} sample_rate
 * @property {boolean} wrapped
 * @property {number} damaged_streams
 * @property {number} unrecorded_processes
 */

/** @typedef {Health & Record<string, any>} Report */

/**
 * @typedef {object} Kind what the statistics have one row for
 * @property {string} name
 * @property {string} domain
 * @property {string} kind
 */

/**
 * @typedef {object} Figures
 * @property {number} count
 * @property {number} unfinished
 * @property {number} total_ns
 * @property {number} active_ns
 * @property {number} self_ns
 * @property {number | null} p50_ns
 * @property {number | null} p90_ns
 * @property {number | null} p99_ns
 * @property {number | null} mean_ns
 * @property {number | null} max_ns
 */

/** @typedef {Kind & Figures} StatsRow */
/** @typedef {StatsRow & {id: number, parent: number | null}} TreeRow */
/** @typedef {{from_ns: number, to_ns: number, count: number}} Bin */

/**
 * @param {Kind} a
 * @param {Kind} b
 */
export const sameKind = (a, b) => a.name === b.name && a.domain === b.domain && a.kind === b.kind;

/**
 * What makes the figures less than the whole truth.
 * @param {Health} health
 * @param {boolean} growing the file is still being written, so its missing end is no fault
 * @returns {string[]}
 */
export function warnings(health, growing = false) {
  return [
    health.truncated && !growing && "The trace was cut short; this is all that it holds.",
    health.lost_events > 0 && `${format.counted(health.lost_events, "event was", "events were")} lost.`,
    health.stalled_ns > 0 && `Threads waited ${format.duration(health.stalled_ns)} for the writer.`,
    health.sample_rate > 1 && `One task in ${health.sample_rate} was kept; figures are not scaled up.`,
    health.wrapped && "The flight recorder discarded older events.",
    health.damaged_streams > 0 &&
      `The program overwrote the buffers of ${format.counted(health.damaged_streams, "thread")}.`,
    health.unrecorded_processes > 0 &&
      `${format.counted(health.unrecorded_processes, "process", "processes")} could not join the recording.`,
  ].filter((text) => typeof text === "string");
}

/** @param {{path: string}[]} files */
export function titleOf(files) {
  const name = files[0]?.path.split("/").at(-1) ?? "Zoneline";
  return files.length > 1 ? `${name} and ${format.count(files.length - 1)} more` : name;
}
