// The page of `zoneline report`, which holds its figures and needs no server.
import { el, icon, note, section } from "./interface/dom.js";
import { flameGraph } from "./interface/flame-graph.js";
import { histogram } from "./interface/histogram.js";
import { runFacts } from "./interface/run-facts.js";
import { statistics, StatisticsChoices } from "./interface/statistics.js";
import { themeButton } from "./interface/theme-switch.js";
import * as format from "./model/format.js";
import { sameKind, titleOf, warnings } from "./model/reports.js";

/** @import {Bin, Kind, Report, StatsRow} from "./model/reports.js" */

/** @param {{info: Report, stats: Report, tree: Report, histograms: (Kind & {bins: Bin[]})[]}} data */
export function showReport({ info, stats, tree, histograms }) {
  /** @param {StatsRow} row */
  function describe(row) {
    const bins = histograms.find((kind) => sameKind(kind, row))?.bins;
    return bins
      ? histogram(row, bins)
      : note(`Only the ${format.count(histograms.length)} costliest rows have a histogram.`);
  }

  const [title, [file]] = [titleOf(info.files), info.files];
  document.title = `${title} · Zoneline report`;
  const summary = [file.started, format.duration(file.duration_ns), file.command].filter(Boolean).join("  ·  ");
  document.body.prepend(
    el(
      "header",
      { class: "bar" },
      icon("logo"),
      el("h1", {}, title),
      el("span", { class: "hint" }, summary),
      themeButton(),
    ),
    el("div", { class: "banner", role: "status" }, warnings(stats).join(" ")),
    section("Statistics", statistics(stats, new StatisticsChoices(), describe)),
    section("Flame graph", flameGraph(tree.tree)),
    runFacts(info),
  );
}
