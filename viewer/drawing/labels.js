// Text inside boxes. Measuring is slow, so the width of each character is measured once.

/** @import {Surface} from "./surface.js" */

const PADDING = 4;
const QUALIFIED = /^\w{0,64}[_:./][\w:./~-]{1,256}$/;
/** A narrower box has no room for a label that says anything. */
export const NARROWEST_LABEL = 26;

/** @type {Map<string, number>} */
const widths = new Map();

/**
 * @param {Surface} surface
 * @param {string} character
 */
function characterWidth(surface, character) {
  let width = widths.get(character);
  if (width === undefined) widths.set(character, (width = surface.context.measureText(character).width));
  return width;
}

/**
 * The first of the characters that fit.
 * @param {Surface} surface
 * @param {Iterable<string>} characters
 * @param {number} room
 */
function take(surface, characters, room) {
  /** @type {string[]} */
  const taken = [];
  let width = 0;
  for (const character of characters) {
    const next = width + characterWidth(surface, character);
    if (next > room) return { taken, width, whole: false };
    taken.push(character);
    width = next;
  }
  return { taken, width, whole: true };
}

/**
 * The text, or as much of it as fits with an ellipsis. Identifiers share their prefixes, so they keep their end.
 * @param {Surface} surface
 * @param {string} text
 * @param {number} room
 */
export function fit(surface, text, room) {
  const all = take(surface, text, room);
  if (all.whole) return { text, width: all.width };
  const left = room - characterWidth(surface, "…");
  const keepsEnd = QUALIFIED.test(text);
  const start = take(surface, all.taken, keepsEnd ? left / 3 : left);
  const end = keepsEnd ? take(surface, [...text].reverse(), left - start.width).taken.reverse() : [];
  return { text: start.taken.length + end.length > 1 ? `${start.taken.join("")}…${end.join("")}` : "", width: room };
}

/**
 * Writes in the part of a box that is on the screen, and adds the note if there is room for all of it.
 * @param {Surface} surface
 * @param {{left: number, right: number, middle: number, ink: string}} box
 * @param {string} name
 * @param {() => string} [note]
 */
export function label(surface, { left, right, middle, ink }, name, note) {
  const x = Math.max(left, 0) + PADDING;
  const room = Math.min(right, surface.width) - PADDING / 2 - x;
  const fitted = fit(surface, name, room);
  if (fitted.text) surface.text(fitted.text, ink, Math.round(x), middle);
  const rest = room - fitted.width - 2 * PADDING;
  if (!note || rest < 40) return;
  const text = note();
  if (fit(surface, text, rest).text !== text) return;
  surface.context.globalAlpha = 0.62;
  surface.text(text, ink, Math.round(name ? x + fitted.width + 1.5 * PADDING : x), middle);
  surface.context.globalAlpha = 1;
}
