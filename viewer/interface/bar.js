// The top of the window: what is open, and what is wrong with it.
import { ApiError } from "../model/api.js";
import * as format from "../model/format.js";
import { titleOf, warningText } from "../model/reports.js";
import { button, div, el, icon, iconButton, say } from "./dom.js";
import { themeButton } from "./theme-switch.js";

/** @import {Session} from "../model/session.js" */

const NOTICE_MS = 6000;

/**
 * @param {Session} session
 * @param {HTMLElement} search
 * @param {HTMLDialogElement} help
 */
export function bar(session, search, help) {
  const { trace } = session;
  const [title, summary] = [el("h1"), el("span", { class: "hint" })];
  const live = button("Live", () => session.follow(!session.settings.following));
  Object.assign(live, { className: "live", title: "Follow the end of the trace (End)" });

  function update() {
    const { state } = trace;
    live.hidden = !state?.growing;
    live.ariaPressed = String(session.settings.following);
    if (!state) return;
    say(title, titleOf(state.files));
    document.title = `${titleOf(state.files)} · Zoneline`;
    const parts = [
      format.duration(state.end - state.start),
      format.counted(state.events, "event"),
      state.indexed < 1 && !state.growing && !state.error && `indexing, ${Math.floor(state.indexed * 100)}%`,
      state.files[0]?.command,
    ];
    say(summary, parts.filter(Boolean).join("  ·  "));
  }

  trace.on(["state"], update);
  session.on(["settings"], update);
  update();
  const helpButton = iconButton("help", "Help (?)", () => help.showModal());
  return el("header", { class: "bar" }, icon("logo"), title, summary, live, search, themeButton(), helpButton);
}

/** @param {Session} session */
export function banners(session) {
  const { trace } = session;
  const problem = el("div", { class: "banner problem", role: "alert" });
  const warning = el("div", { class: "banner", role: "status" });
  let [notice, timer] = ["", 0];

  function update() {
    const { state } = trace;
    const damage = state?.error && `The trace is damaged, and is shown as far as it could be read: ${state.error}`;
    say(problem, trace.problem || notice || damage || session.slices.problem);
    say(warning, warningText(state?.warnings ?? []));
  }

  // Whatever the user sets off may fail or be overtaken, and all of it ends up here.
  addEventListener("unhandledrejection", (event) => {
    if (event.reason instanceof ApiError || event.reason?.name === "AbortError") event.preventDefault();
    if (!(event.reason instanceof ApiError) || !event.reason.status) return;
    notice = event.reason.message;
    clearTimeout(timer);
    timer = setTimeout(() => (notice = ""), NOTICE_MS);
    update();
  });
  trace.on(["state"], update);
  return div("", problem, warning);
}
