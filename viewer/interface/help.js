import { div, el, facts, fill, iconButton, section } from "./dom.js";

/** Words in brackets are keys. */
const TOPICS = {
  Move: [
    ["Wheel, [W][S]", "Zoom at the pointer"],
    ["Drag, [A][D]", "Pan"],
    ["[Shift]wheel", "Scroll the rows; so does the wheel over their names"],
    ["Double-click, [F]", "Zoom to a zone"],
    ["[Home]", "Show the whole trace"],
    ["[End]", "Go to the end, and follow a live trace"],
    ["Top strip", "Drag to choose or move the view"],
  ],
  Inspect: [
    ["Click", "Select; in a crowd, its longest"],
    ["[↑][↓][←][→]", "Parent, first child, previous, next"],
    ["[Shift]drag", "Measure a span; so does a drag on the ruler"],
    ["[M]", "Measure the selected zone"],
    ["[/]", "Search names and texts"],
    ["[N], [Shift][N]", "Next and previous hit"],
    ["[Esc]", "Clear the selection, span and search"],
  ],
  Signs: [
    ["Paler stretch", "Zones too small to tell apart"],
    ["▼", "One far longer than those around it"],
    ["Striped, red end", "A zone that never ended"],
    ["Tint with a top line", "A task's turn on a thread"],
    ["◆ ●", "A mark, a message"],
    ["Red tint", "Waiting for a lock"],
    ["Stripes over a row", "Red: events lost. Amber: stalled by the writer. Grey: not indexed yet."],
    ["Arrows", "Plain: a message. Amber: a wake-up. Green: a new task. Blue: what you follow."],
  ],
  Window: [
    ["[P]", "Pin the selected zone's row"],
    ["[R]", "Show or hide arrows"],
    ["[T]", "Light or dark"],
    ["[?]", "This help"],
    ["The address", "Holds the view, so it can be reloaded or bookmarked"],
  ],
};

/** @param {string} text */
const withKeys = (text) => text.split(/\[(.+?)\]/).map((part, index) => (index % 2 ? el("kbd", {}, part) : part));

export function helpDialog() {
  const topics = Object.entries(TOPICS).map(([title, lines]) => {
    const list = facts([]);
    for (const [keys, effect] of lines) list.append(el("dt", {}, ...withKeys(keys)), el("dd", {}, effect));
    return section(title, list);
  });
  const dialog = el("dialog", { class: "help", "aria-label": "Help", closedby: "any" });
  const header = el(
    "header",
    {},
    el("h2", {}, "Reading the timeline"),
    iconButton("close", "Close", () => dialog.close()),
  );
  return fill(dialog, header, div("details", ...topics));
}
