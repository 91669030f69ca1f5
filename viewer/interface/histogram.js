// How the durations of one kind of zone are spread.
import { theme } from "../drawing/theme.js";
import * as format from "../model/format.js";
import { div, el, facts, styled } from "./dom.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @import {Bin, StatsRow} from "../model/reports.js" */

/**
 * @param {StatsRow} row
 * @param {Bin[]} bins
 * @param {object} [options]
 * @param {(bin: Bin) => unknown} [options.onpick]
 * @param {number | null} [options.marked] a duration to point at
 */
export function histogram(row, bins, { onpick, marked = null } = {}) {
  const most = Math.max(...bins.map((bin) => bin.count));
  const background = theme().paintFor(row.name).css;
  const holds = (/** @type {Bin} */ bin, /** @type {number | null} */ ns) =>
    ns !== null && bin === (bins.find(({ to_ns }) => ns <= to_ns) ?? bins.at(-1));

  /** @param {Bin} bin */
  function column(bin) {
    const range = `${format.duration(bin.from_ns)} to ${format.duration(bin.to_ns)}`;
    // On a logarithmic scale one outlier still shows beside a million ordinary instances.
    const height = format.percent(Math.log1p(bin.count) / Math.log1p(most));
    const share = `${format.count(bin.count)} (${format.percent(bin.count / row.count)})`;
    const pickable = onpick && bin.count > 0;
    const tag = holds(bin, marked) ? "this" : holds(bin, row.p50_ns) ? "p50" : holds(bin, row.p99_ns) ? "p99" : "";
    const attributes = {
      class: tag === "this" ? "bin marked" : "bin",
      "data-count": bin.count,
      "data-tag": tag,
      "aria-label": `${range}: ${share}`,
      onclick: pickable && (() => (hideTooltip(), onpick(bin))),
      onpointermove: (/** @type {PointerEvent} */ event) =>
        showTooltip(event, range, facts([["Count", share]]), pickable && div("hint", "Click to go to the slowest")),
      onpointerleave: hideTooltip,
    };
    return el(pickable ? "button" : "div", attributes, styled(el("i"), { height, background }));
  }

  const ticks = bins.length ? [bins[0].from_ns, bins[bins.length >> 1].from_ns, bins[bins.length - 1].to_ns] : [];
  return el(
    "figure",
    { class: "histogram" },
    div("bins", ...bins.map(column)),
    div("axis", ...ticks.map((ns, index) => (index !== 1 || bins.length > 3) && el("span", {}, format.duration(ns)))),
    el("figcaption", {}, `${format.counted(row.count, "instance")}; both scales are logarithmic`),
  );
}
