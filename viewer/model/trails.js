// A way through the timeline that is being followed: one flow, or the critical path.

/** @import {Record_} from "./reports.js" */
/** @import {Trace} from "./trace.js" */

/** @typedef {{row: string, from: number, to: number}} Step */

/**
 * @typedef {object} Trail
 * @property {string | null} flow its id; null for the critical path
 * @property {Step[]} steps in order
 * @property {Record_[]} records the report's rows behind them
 */

/**
 * @param {Trace} trace
 * @param {Record_} record a step of a flow or of the critical path
 * @returns {Step}
 */
export function stepOf(trace, record) {
  const from = record.start_ns;
  return { row: trace.threadOf(record), from, to: record.end_ns ?? from + (record.duration_ns ?? 0) };
}

/**
 * @param {Trace} trace
 * @param {string | null} flow
 * @returns {Promise<Trail>}
 */
export async function loadTrail(trace, flow) {
  /** @type {Record_[]} */
  const records =
    flow === null ? (await trace.report("tasks", {})).path : (await trace.report("flows", { id: flow })).steps;
  const phases = records.filter(({ kind }) => kind === undefined || kind === "phase");
  const steps = phases.length ? phases : records.filter(({ kind }) => kind !== "gap");
  return { flow, records, steps: steps.map((record) => stepOf(trace, record)) };
}

/** @param {Trail} trail */
export const extentOf = ({ steps }) =>
  steps.reduce((all, { from, to }) => ({ from: Math.min(all.from, from), to: Math.max(all.to, to) }), {
    from: steps[0]?.from ?? 0,
    to: 0,
  });
