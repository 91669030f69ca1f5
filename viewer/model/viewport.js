// The stretch of time on the screen, and the way from it to the stretch that the user asked for.

/** @typedef {{from: number, to: number}} Span */

const SHORTEST_NS = 10;
const MARGIN = 0.02;
const GLIDE_MS = 45;

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/**
 * @param {Span} span
 * @param {number} share of its length, added on each side
 * @returns {Span}
 */
export function widen({ from, to }, share) {
  const extra = Math.max(to - from, 1) * share;
  return { from: from - extra, to: to + extra };
}

export class Viewport {
  from = 0;
  to = 1;
  /** In CSS pixels. */
  width = 1;
  /** @type {Span} the whole trace */
  bounds = { from: 0, to: 1 };
  /** @type {Span} where a glide will end */
  target = { from: 0, to: 1 };

  get length() {
    return this.to - this.from;
  }

  get gliding() {
    return this.from !== this.target.from || this.to !== this.target.to;
  }

  get showsAll() {
    return this.target.from <= this.bounds.from && this.target.to >= this.bounds.to;
  }

  /** @param {number} time */
  x(time) {
    return ((time - this.from) / this.length) * this.width;
  }

  /** @param {number} x */
  time(x) {
    return this.from + (x / this.width) * this.length;
  }

  /** @param {Span} span */
  show({ from, to }, glide = true) {
    const length = this.#allowed(to - from);
    const limits = widen(this.bounds, MARGIN);
    const start = clamp((from + to - length) / 2, limits.from, limits.to - length);
    this.target = { from: start, to: start + length };
    if (!glide) Object.assign(this, this.target);
  }

  /**
   * @param {number} factor below 1 zooms in
   * @param {number} x the pixel that stays in place
   */
  zoom(factor, x, glide = true) {
    const { from, to } = this.target;
    const share = x / this.width;
    const length = this.#allowed((to - from) * factor);
    const start = from + (to - from - length) * share;
    this.show({ from: start, to: start + length }, glide);
  }

  /** @param {number} pixels */
  pan(pixels, glide = false) {
    const { from, to } = this.target;
    const shift = (pixels / this.width) * (to - from);
    this.show({ from: from + shift, to: to + shift }, glide);
  }

  /** @param {number} elapsedMs since the last frame */
  advance(elapsedMs) {
    const { from, to } = this.target;
    const share = 1 - Math.exp(-elapsedMs / GLIDE_MS);
    // Lengths move on a logarithmic scale, so that a zoom by a billion takes little longer than one by two.
    const ratio = (to - from) / this.length;
    const moved = Math.abs(ratio - 1) < 1e-3 ? share : (ratio ** share - 1) / (ratio - 1);
    this.from += (from - this.from) * moved;
    this.to += (to - this.to) * moved;
    const remaining = Math.max(Math.abs(from - this.from), Math.abs(to - this.to));
    if (remaining < Math.max((to - from) / this.width, Math.abs(to) * 2 ** -48)) Object.assign(this, this.target);
  }

  /** @param {number} length */
  #allowed(length) {
    const limits = widen(this.bounds, MARGIN);
    return Math.max(SHORTEST_NS, Math.min(length, limits.to - limits.from));
  }
}
