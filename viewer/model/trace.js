// What the server knows of the trace as a whole, kept current while the file or its index grows.
import { ApiError, ask } from "./api.js";
import { Events } from "./events.js";

/** @import {Process, Query, Row, State} from "./api.js" */
/** @import {Record_, Report} from "./reports.js" */

const BUSY_POLL_MS = 250;
const IDLE_POLL_MS = 2000;
const OVERVIEW_BINS = 1024;
const REPORTS_KEPT = 16;
const LARGE_EVENTS = 20e6;

/** @extends {Events<"state" | "rows" | "generation">} */
export class Trace extends Events {
  /** @type {State | null} */
  state = null;
  /** Why the server cannot be asked; empty while it can. */
  problem = "";
  /** @type {Process[]} */
  processes = [];
  /** @type {Map<string, Row>} */
  rows = new Map();
  /** @type {{start: number, end: number, events: number[]}} */
  overview = { start: 0, end: 1, events: [] };
  /** @type {Map<string, Report>} */
  #reports = new Map();

  /** A report on it takes so long that it should wait to be asked for. */
  get isLarge() {
    return (this.state?.events ?? 0) > LARGE_EVENTS;
  }

  async watch() {
    try {
      await this.#refresh();
      this.problem = "";
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.problem = error.message;
    }
    this.emit("state");
    const busy = this.state && !this.problem && (this.state.growing || (this.state.indexed < 1 && !this.state.error));
    setTimeout(() => this.watch(), busy ? BUSY_POLL_MS : IDLE_POLL_MS);
  }

  async #refresh() {
    /** @type {State} */
    const state = await ask("state");
    const renewed = state.generation !== this.state?.generation || state.growing !== this.state.growing;
    if (!renewed && state.revision === this.state?.revision) return void (this.state = state);
    const [{ processes, rows }, overview] = await Promise.all([
      ask("rows"),
      renewed ? ask("overview", { bins: OVERVIEW_BINS }) : this.overview,
    ]);
    Object.assign(this, {
      state,
      processes,
      overview,
      rows: new Map(rows.map((/** @type {Row} */ row) => [row.id, row])),
    });
    if (renewed) this.#reports = new Map();
    this.emit("rows");
    if (renewed) this.emit("generation");
  }

  /**
   * The JSON of a command.
   * @param {string} command
   * @param {Query} query
   * @param {AbortSignal} [signal]
   * @returns {Promise<Report>}
   */
  async report(command, query, signal) {
    const [key, reports] = [JSON.stringify([command, query]), this.#reports];
    const report = reports.get(key) ?? (await ask(`report/${command}`, query, signal));
    reports.delete(key);
    reports.set(key, report);
    if (reports.size > REPORTS_KEPT) reports.delete([...reports.keys()][0]);
    return report;
  }

  /** @param {number} id */
  process(id) {
    return this.processes.find((process) => process.id === id);
  }

  /**
   * The processes that a report's row may speak of. Hosts can use the same pid.
   * @param {Record_} record
   */
  processesOf({ pid, process, host, rank }) {
    const same = (/** @type {unknown} */ wanted, /** @type {unknown} */ value) => (wanted ?? value) === value;
    return this.processes.filter(
      (each) => each.pid === pid && same(process, each.name) && same(host, each.host) && same(rank, each.rank),
    );
  }

  /**
   * The id of the thread that a report's row speaks of.
   * @param {Record_} record
   */
  threadOf(record) {
    const processes = this.processesOf(record).map(({ id }) => id);
    for (const row of this.rows.values()) if (row.tid === record.tid && processes.includes(row.process)) return row.id;
    return "";
  }
}
