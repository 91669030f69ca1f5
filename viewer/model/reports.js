// The JSON of the command line's reports, as docs/statistics.md describes it.
import * as format from "./format.js";

/** @typedef {Record<string, any>} Record_ a row of any section */

/** @typedef {Record<string, any>} Report */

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

/** @param {string[]} warnings what makes the figures less than the whole truth */
export const warningText = (warnings) => warnings.map((text) => `Warning: ${text}.`).join(" ");

/** @param {{path: string}[]} files */
export function titleOf(files) {
  const name = files[0]?.path.split("/").at(-1) ?? "Zoneline";
  return files.length > 1 ? `${name} and ${format.count(files.length - 1)} more` : name;
}
