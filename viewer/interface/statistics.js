// The statistics table beside the histogram of its picked row, for the viewer and the report.
import { sameKind } from "../model/reports.js";
import { div, el, fill, filterBox, note, section } from "./dom.js";
import { table } from "./table.js";
import { named } from "./theme-switch.js";

/** @import {Kind, Report, StatsRow} from "../model/reports.js" */
/** @import {Child} from "./dom.js" */
/** @import {Column, Order} from "./table.js" */

/** @type {Column[]} */
const ZONE_COLUMNS = [
  ["name", "Name", "name"],
  ["domain", "Domain", "text", "if used"],
  ["unusual_kind", "Kind", "badge", "if used"],
  ["count", "Count", "count"],
  ["unfinished", "Open", "count", "if used"],
  ["total_ns", "Total", "duration"],
  ["active_ns", "Active", "duration"],
  ["self_ns", "Self", "duration"],
  ["self_share", "Self %", "bar"],
  ["min_ns", "Min", "duration"],
  ["mean_ns", "Mean", "duration"],
  ["p50_ns", "p50", "duration"],
  ["p90_ns", "p90", "duration"],
  ["p99_ns", "p99", "duration"],
  ["max_ns", "Max", "duration"],
];

/** @type {Column[]} */
const INSTANT_COLUMNS = [
  ["name", "Name", "name"],
  ["domain", "Domain", "text", "if used"],
  ["count", "Count", "count"],
  ["first_ns", "First", "time"],
  ["last_ns", "Last", "time"],
];

/** @type {Column[]} */
const PLOT_COLUMNS = [
  ...INSTANT_COLUMNS.slice(0, 3),
  ["min", "Min", "number"],
  ["mean", "Mean", "number"],
  ["max", "Max", "number"],
];

/** What the user has chosen, which outlasts new figures. */
export class StatisticsChoices {
  filter = "";
  /** @type {Order} */
  order = { key: "total_ns", descending: true };
  /** @type {Kind | null} */
  picked = null;
}

/**
 * @param {Report} stats
 * @param {StatisticsChoices} choices
 * @param {(row: StatsRow) => Child} describe gives the histogram of a row
 * @param {Child[]} tools
 */
export function statistics(stats, choices, describe, ...tools) {
  /** @type {StatsRow[]} */
  const zones = stats.zones;
  const allSelf = zones.reduce((sum, row) => sum + (row.kind === "zone" ? row.self_ns : 0), 0);
  const rows = zones.map((row) => ({
    ...row,
    unusual_kind: row.kind === "zone" ? null : row.kind,
    self_share: row.kind === "zone" && allSelf ? row.self_ns / allSelf : null,
  }));
  const waited = zones.some((row) => row.active_ns !== row.total_ns);
  const columns = ZONE_COLUMNS.filter(([key]) => waited || key !== "active_ns");
  const [tables, side] = [div("scroll"), el("aside")];
  let current = rows.find((row) => choices.picked && sameKind(row, choices.picked)) ?? rows.at(0);

  /** @param {(typeof rows)[number]} row */
  function pick(row) {
    choices.picked = current = row;
    fill(side, el("h2", {}, named(row.name)), row.count ? describe(row) : note("No instance has finished."));
  }

  /** @param {string} filter */
  function list(filter) {
    choices.filter = filter;
    const wanted = (/** @type {Kind} */ row) => row.name.toLowerCase().includes(filter.toLowerCase());
    const [kept, marks, plots] = [rows.filter(wanted), stats.marks.filter(wanted), stats.plots.filter(wanted)];
    fill(
      tables,
      kept.length
        ? table(columns, kept, { order: choices.order, onpick: pick, picked: (row) => row === current })
        : note(filter ? "No zone has such a name." : "No zone lies wholly in here."),
      marks.length > 0 && section("Marks", table(INSTANT_COLUMNS, marks)),
      plots.length > 0 && section("Plots", table(PLOT_COLUMNS, plots)),
    );
  }

  list(choices.filter);
  if (current) pick(current);
  return div(
    "split statistics",
    div("stack", div("tools", filterBox("Filter names", list, choices.filter), ...tools), tables),
    current && side,
  );
}
