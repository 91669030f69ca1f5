// The statistics and the flame graph, of the whole trace or the measured span.
import { Latest } from "../../model/api.js";
import { button, div } from "../dom.js";
import { flameGraph } from "../flame-graph.js";
import { statistics, StatisticsChoices } from "../statistics.js";
import { awaited, scopeNote, zoneHistogram } from "./parts.js";

/** @import {StatsRow} from "../../model/reports.js" */
/** @import {Session} from "../../model/session.js" */
/** @import {Panel} from "../dock.js" */

/**
 * @param {Session} session
 * @returns {Panel}
 */
export function statisticsPanel(session) {
  const [choices, charting] = [new StatisticsChoices(), new Latest()];
  return {
    key: "statistics",
    title: "Statistics",
    inputs: () => [session.span],
    async render(signal) {
      const { span } = session;
      const describe = (/** @type {StatsRow} */ row) =>
        div(
          "",
          awaited(zoneHistogram(session, row, { span, signal: AbortSignal.any([signal, charting.restart()]) })),
          div(
            "actions",
            button("Go to the longest", () => session.goToInstance(row, { min: row.max_ns, max: row.max_ns, ...span })),
            button("Highlight", () => session.set({ search: row.name, highlight: row.name.toLowerCase() })),
          ),
        );
      return statistics(
        await session.trace.report("stats", { ...span }, signal),
        choices,
        describe,
        ...scopeNote(session),
      );
    },
  };
}

/**
 * @param {Session} session
 * @returns {Panel}
 */
export const flamePanel = (session) => ({
  key: "flame",
  title: "Flame graph",
  inputs: () => [session.span],
  async render(signal) {
    const { tree } = await session.trace.report("stats", { tree: 1, ...session.span }, signal);
    return flameGraph(tree, ...scopeNote(session));
  },
});
