// Lanes are painted as single lines of pixels and then stretched, so their cost does not grow with their boxes' number.

/** @import {Surface} from "./surface.js" */

const LINES_AT_ONCE = 64;

export class Scanlines {
  #canvas = new OffscreenCanvas(1, LINES_AT_ONCE);
  #image = new ImageData(1, LINES_AT_ONCE);
  #pixels = new Uint32Array();
  /** For each pixel of the current line, the weight of what has claimed it. */
  #weights = new Float32Array();
  /** @type {{top: number, height: number}[]} */
  #lines = [];
  #offset = 0;

  /** @param {Surface} surface */
  constructor(surface) {
    this.surface = surface;
  }

  /**
   * @param {number} top
   * @param {number} height
   */
  begin(top, height) {
    const { width } = this.surface.canvas;
    if (this.#lines.length === LINES_AT_ONCE) this.flush();
    if (this.#weights.length !== width) {
      this.#canvas.width = width;
      this.#image = new ImageData(width, LINES_AT_ONCE);
      this.#pixels = new Uint32Array(this.#image.data.buffer);
      this.#weights = new Float32Array(width);
    }
    this.#offset = this.#lines.length * width;
    this.#lines.push({ top, height });
    this.#pixels.fill(0, this.#offset, this.#offset + width);
    this.#weights.fill(-1);
  }

  /**
   * Paints at least one pixel. Where several things share a pixel, the heaviest gets it.
   * @param {number} left in CSS pixels
   * @param {number} right
   * @param {number} pixel
   * @param {number} opacity
   * @param {number} weight
   * @param {boolean} apart leaves a gap before the next, if there is room
   */
  paint(left, right, pixel, opacity, weight, apart) {
    const [weights, pixels, offset, { ratio }] = [this.#weights, this.#pixels, this.#offset, this.surface];
    const first = Math.round(left * ratio);
    let last = Math.max(Math.round(right * ratio), first + 1);
    if (apart && last - first >= 3) last--;
    const value = pixel | ((opacity * 255) << 24);
    for (let x = Math.max(first, 0), end = Math.min(last, weights.length); x < end; x++) {
      if (weight < weights[x]) continue;
      weights[x] = weight;
      pixels[offset + x] = value;
    }
  }

  flush() {
    const { surface } = this;
    const { width } = this.#canvas;
    if (this.#lines.length)
      this.#canvas.getContext("2d", { willReadFrequently: true })?.putImageData(this.#image, 0, 0);
    for (const [index, { top, height }] of this.#lines.entries()) {
      const y = surface.snap(top);
      surface.context.drawImage(
        this.#canvas,
        0,
        index,
        width,
        1,
        0,
        y,
        width / surface.ratio,
        surface.snap(top + height) - y,
      );
    }
    this.#lines = [];
  }
}
