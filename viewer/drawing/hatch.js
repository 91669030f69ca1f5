/** @import {Surface} from "./surface.js" */

/** @type {Map<string, CanvasPattern>} */
const patterns = new Map();

/**
 * Diagonal stripes: the sign for time that is missing, or not the program's own.
 * @param {Surface} surface
 * @param {string} color
 */
export function hatch({ context, ratio }, color, opacity = 0.45) {
  const key = `${color} ${opacity} ${ratio}`;
  let pattern = patterns.get(key);
  if (pattern) return pattern;
  const size = Math.round(7 * ratio);
  const tile = new OffscreenCanvas(size, size);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (tile.getContext("2d"));
  Object.assign(pen, { strokeStyle: color, globalAlpha: opacity, lineWidth: 1.4 * ratio });
  for (const shift of [-size, 0, size]) {
    pen.moveTo(shift - 1, size + 1);
    pen.lineTo(shift + size + 1, -1);
  }
  pen.stroke();
  pattern = /** @type {CanvasPattern} */ (context.createPattern(tile, "repeat"));
  pattern.setTransform(new DOMMatrix().scale(1 / ratio));
  patterns.set(key, pattern);
  return pattern;
}
