// The selected zone.
import { boxName, FLAG } from "../../model/boxes.js";
import * as format from "../../model/format.js";
import { button, div, el, facts, link, note, section } from "../dom.js";
import { table } from "../table.js";
import { named } from "../theme-switch.js";
import { awaited, page, zoneHistogram } from "./parts.js";
import { follow } from "./trail.js";

/** @import {Zone} from "../../model/api.js" */
/** @import {Session} from "../../model/session.js" */
/** @import {Panel} from "../dock.js" */
/** @import {Fact} from "../dom.js" */

/** @param {number | null} ns */
const exactly = (ns) => ns !== null && el("span", { title: `${format.count(ns)} ns` }, format.duration(ns));

/**
 * @param {Session} session
 * @param {Zone} zone
 */
function times(session, zone) {
  const length = zone.end - zone.start;
  const instant = zone.kind === "mark" || zone.kind === "message";
  const { file, line, function: inside, domain } = zone.sites[zone.site] ?? {};
  return section(
    "Times",
    facts([
      !instant && [zone.finished ? "Duration" : "Open for", exactly(length)],
      ["Active", zone.active !== length && exactly(zone.active)],
      ["Self", zone.kind === "zone" && exactly(zone.self)],
      [instant ? "Time" : "Start", format.time(zone.start)],
      ["End", !instant && zone.finished && format.time(zone.end)],
      ["Then waits", zone.reason !== null && zone.sites[zone.reason]?.name],
      ["Row", session.layout.fullTitle(zone.row)],
      ["Domain", domain],
      ["Source", file && `${file}:${line}`],
      ["Function", inside],
    ]),
  );
}

/**
 * @param {Session} session
 * @param {Zone} zone
 */
function data(session, { text, value, args, flows, task, sites, flags }) {
  const list = facts([
    ["Text", text],
    [flags & FLAG.loss ? "Events" : "Value", String(value ?? "")],
    ...Object.entries(args ?? {}).map(([key, value]) => /** @type {Fact} */ ([key, String(value) || '""'])),
    ...flows.map((id) => /** @type {Fact} */ (["Flow", link(`Follow ${id}`, () => follow(session, id))])),
    task && [
      "Task",
      link(`Give ${sites[task.site]?.name ?? "task"} ${task.id} a row`, () => session.pinTask(task.process, task.id)),
    ],
  ]);
  return list.childElementCount > 0 && section("Data", list);
}

/**
 * @param {Session} session
 * @param {Zone} zone
 */
function family(session, { parent, children, child_count, sites, start, end }) {
  const rows = children.map((child) => {
    const duration = child.end - child.start;
    return { ...child, ...sites[child.site], duration, share: duration / (end - start || 1) };
  });
  const title = child_count > rows.length ? `${rows.length} of ${format.count(child_count)} children` : "Children";
  if (!parent && !rows.length) return null;
  return div(
    "family",
    parent &&
      section(
        "Parent",
        link(named(sites[parent.site]?.name ?? "", sites[parent.site]?.color), () => session.goTo(parent)),
      ),
    rows.length > 0 &&
      section(
        title,
        table(
          [
            ["name", "Name", "name"],
            ["duration", "Duration", "duration"],
            ["share", "Share", "bar"],
          ],
          rows,
          { onpick: (row) => session.goTo(row) },
        ),
      ),
  );
}

/**
 * @param {Session} session
 * @param {Zone} zone
 * @param {AbortSignal} signal
 */
function standing(session, zone, signal) {
  const { rank } = zone;
  if (!rank?.count) return null;
  const kind = { name: zone.sites[zone.site].name, domain: zone.sites[zone.site].domain ?? "", kind: zone.kind };
  const length = zone.finished ? zone.end - zone.start : null;
  const chart = () => awaited(zoneHistogram(session, kind, { marked: length, signal }));
  const offer = link("Show the histogram", () => offer.replaceWith(chart()));
  const place = rank.longer
    ? `${format.count(rank.longer)} of ${format.count(rank.count)} took longer`
    : `the longest of ${format.count(rank.count)}`;
  const figures = facts([
    ["Rank", length !== null && (rank.count === 1 ? "the only one" : place)],
    [
      "Median",
      rank.count > 1 &&
        format.duration(rank.p50) + (length && rank.p50 ? `; this is ${(length / rank.p50).toFixed(1)}×` : ""),
    ],
    [
      "Longest",
      rank.longer > 0 &&
        link(format.duration(rank.max), () => session.goToInstance(kind, { min: rank.max, max: rank.max })),
    ],
  ]);
  return section("Among its kind", figures, rank.count > 1 && (session.trace.isLarge ? offer : chart()));
}

/**
 * @param {Session} session
 * @returns {Panel}
 */
export const selectionPanel = (session) => ({
  key: "selection",
  title: "Selection",
  inputs: () => [session.selection],
  render(signal) {
    const zone = session.selection;
    if (!zone) return note("Click a zone to see its details. The wheel zooms, a drag pans, and ? lists the keys.");
    const site = zone.sites[zone.site];
    const span = { from: zone.start, to: zone.end };
    const tools = [
      el("h2", {}, named(boxName(zone.flags, site?.name ?? "") || zone.kind, zone.color ?? site?.color)),
      el("span", { class: "badge" }, zone.kind),
      !zone.finished && el("span", { class: "badge", "data-word": "unfinished" }, "unfinished"),
      button("Zoom to it", () => session.zoomTo(span)),
      zone.end > zone.start && button("Measure it", () => session.measure(span)),
    ];
    return page(
      tools,
      div("details", times(session, zone), data(session, zone), standing(session, zone, signal), family(session, zone)),
    );
  },
});
