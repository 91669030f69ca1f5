// A session as the fragment of a URL, so that a reload or a link shows the same.
import { loadTrail } from "./trails.js";

/** @import {Lane} from "./api.js" */
/** @import {Session} from "./session.js" */
/** @import {Span} from "./viewport.js" */

/** @param {Span} span */
const spanText = ({ from, to }) => `${Math.round(from)}_${Math.round(to)}`;

/** @param {string | null} text */
function readSpan(text) {
  const [from, to] = (text ?? "").split("_").map(Number);
  return Number.isFinite(from) && Number.isFinite(to) && from < to ? { from, to } : null;
}

/** @param {Session} session */
export function addressOf({ viewport, layout, selection, span, trail, settings, trace }) {
  const live = trace.state?.growing && settings.following;
  /** @type {[string, unknown][]} */
  const entries = [
    ["view", !viewport.showsAll && !live && spanText(viewport.target)],
    ["scroll", layout.scroll],
    ["zone", selection && `${selection.row}_${selection.lane}_${selection.start}`],
    ["span", span && spanText(span)],
    ["flow", trail?.flow],
    ["path", trail?.flow === null && "critical"],
    ["tab", settings.tab],
    ["search", settings.search],
    ["rows", layout.filter],
    ["arrows", !settings.arrows && "off"],
  ];
  for (const row of layout.pins) entries.push(["pin", row]);
  for (const [key, folded] of layout.folds) entries.push([folded ? "fold" : "unfold", key]);
  return new URLSearchParams(entries.filter(([, value]) => value).map(([key, value]) => [key, String(value)]));
}

/**
 * What makes no sense, or is not in this trace, is passed over.
 * @param {Session} session
 * @param {URLSearchParams} address
 */
export async function restore(session, address) {
  const { layout, trace } = session;
  const text = (/** @type {string} */ key) => address.get(key) ?? "";
  const view = readSpan(address.get("view"));
  if (view) session.move((viewport) => viewport.show(view, false));
  else session.showAll();
  session.set({ search: text("search"), arrows: text("arrows") !== "off", tab: text("tab") || session.settings.tab });
  session.measure(readSpan(address.get("span")));
  layout.filter = text("rows");
  layout.pins = new Set(address.getAll("pin"));
  layout.folds = new Map(["fold", "unfold"].flatMap((key) => address.getAll(key).map((id) => [id, key === "fold"])));
  layout.scroll = Number(text("scroll")) || 0;
  session.rearrange();

  const tasks = [...layout.pins].map((id) => id.split(".")).filter(([kind]) => kind === "task");
  await Promise.allSettled(tasks.map(([, process, id]) => session.pinTask(Number(process), id)));
  const [row, lane, at] = text("zone").split("_");
  const followed = address.has("flow") || address.has("path");
  await Promise.allSettled([
    at ? session.select(row, /** @type {Lane} */ (lane), Number(at)) : session.deselect(),
    followed ? loadTrail(trace, address.get("flow")).then((trail) => session.setTrail(trail)) : session.setTrail(null),
  ]);
}
