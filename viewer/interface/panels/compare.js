// The report of `zoneline diff`, against the trace that the server was given as its base.
import * as format from "../../model/format.js";
import { el, note } from "../dom.js";
import { table } from "../table.js";
import { code, page } from "./parts.js";

/** @import {Record_} from "../../model/reports.js" */
/** @import {Session} from "../../model/session.js" */
/** @import {Panel} from "../dock.js" */
/** @import {Column} from "../table.js" */

/**
 * @param {string} key
 * @param {string} title
 * @returns {Column[]}
 */
const compared = (key, title) => [
  [`base_${key}_ns`, `${title} before`, "duration"],
  [`new_${key}_ns`, "after", "duration"],
  [`${key}_change`, "change", "change"],
];

/** @type {Column[]} */
const COLUMNS = [
  ["name", "Name", "name"],
  ["domain", "Domain", "text", "if used"],
  ["verdict", "Verdict", "badge"],
  ["impact_ns", "Impact", "duration"],
  ["base_count", "Count before", "count"],
  ["new_count", "after", "count"],
  ...compared("self", "Self"),
  ...compared("p50", "p50"),
  ...compared("p99", "p99"),
];

/**
 * @param {Session} session
 * @returns {Panel}
 */
export const comparePanel = (session) => ({
  key: "compare",
  title: "Compare",
  async render(signal) {
    if (!session.trace.state?.has_base) {
      return note(
        "To compare this trace with an earlier one, open it with ",
        code("zoneline view NEW.zlt --base OLD.zlt"),
        ".",
      );
    }
    const { zones, problems, threshold, base_runs } = await session.trace.report("diff", {}, signal);
    const tally = ["slower", "faster", "unclear", "new", "vanished"].map((verdict) => {
      const count = zones.filter((/** @type {Record_} */ row) => row.verdict === verdict).length;
      return count > 0 && el("span", { class: "badge", "data-word": verdict }, `${format.count(count)} ${verdict}`);
    });
    const against = `Against ${format.counted(base_runs, "earlier run")}; changes under ${format.percent(threshold)} count as the same.`;
    const onpick = (/** @type {Record_} */ { name }) => session.set({ search: name, highlight: name.toLowerCase() });
    return page(
      [...tally, el("span", { class: "hint" }, against)],
      ...problems.map((/** @type {Record_} */ { message }) => el("p", { class: "note problem" }, message)),
      table(COLUMNS, zones, { onpick }),
    );
  },
});
