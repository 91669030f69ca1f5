// The page of `zoneline report`, which holds its figures and needs no server.
import { el, icon, note, section } from "./interface/dom.js";
import { flameGraph } from "./interface/flame-graph.js";
import { histogram } from "./interface/histogram.js";
import { runFacts } from "./interface/run-facts.js";
import { statistics, StatisticsChoices } from "./interface/statistics.js";
import { themeButton } from "./interface/theme-switch.js";
import * as format from "./model/format.js";
import { sameKind, titleOf, warningText } from "./model/reports.js";

/** @import {Bin, Kind, Report, StatsRow} from "./model/reports.js" */

/** @param {Report} data the sections of `info`, `stats` and `stats --tree`, and the bins of the first rows */
export function showReport(data) {
  /** @param {StatsRow} row */
  function describe(row) {
    const position = data.zones.findIndex((/** @type {Kind} */ kind) => sameKind(kind, row));
    const bins = data.histograms.filter((/** @type {Bin & {row: number}} */ bin) => bin.row === position);
    return bins.length ? histogram(row, bins) : note("Only the costliest rows have a histogram.");
  }

  const [title, [file]] = [titleOf(data.files), data.files];
  document.title = `${title} · Zoneline report`;
  const summary = [file.started, format.duration(file.duration_ns), file.command].filter(Boolean).join("  ·  ");
  const warnings = data.warnings.map((/** @type {{text: string}} */ { text }) => text);
  document.body.prepend(
    el(
      "header",
      { class: "bar" },
      icon("logo"),
      el("h1", {}, title),
      el("span", { class: "hint" }, summary),
      themeButton(),
    ),
    el("div", { class: "banner", role: "status" }, warningText(warnings)),
    section("Statistics", statistics(data, new StatisticsChoices(), describe)),
    section("Flame graph", flameGraph(data.tree)),
    runFacts(data),
  );
}
