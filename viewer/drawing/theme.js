// The colours of the canvases. The stylesheet holds the theme; a name's colour follows from the name alone.

const ROLES = /** @type {const} */ ([
  "background",
  "raised",
  "line",
  "grid",
  "text",
  "muted",
  "accent",
  "danger",
  "warning",
  "good",
  "wait",
]);

/**
 * @typedef {object} Paint
 * @property {string} css
 * @property {number} pixel as a little-endian RGBA word without its alpha
 * @property {string} ink text that is readable on it
 */

/** Hues in OKLCH, where equal lightness looks equal. Red is left to what went wrong. */
const HUES = [48, 66, 84, 102, 122, 142, 162, 180, 198, 216, 234, 252, 270, 288, 306, 324, 345];

/** @param {number[]} channels red, green and blue, up to 255 @returns {Paint} */
function paintOf([red, green, blue]) {
  const bright = 0.299 * red + 0.587 * green + 0.114 * blue > 135;
  return {
    css: `rgb(${red},${green},${blue})`,
    pixel: red | (green << 8) | (blue << 16),
    ink: bright ? "#14171f" : "#fff",
  };
}

/** @param {string} css any colour of CSS */
function parse(css) {
  probe.fillStyle = css;
  probe.fillRect(0, 0, 1, 1);
  return paintOf([...probe.getImageData(0, 0, 1, 1).data]);
}

const probe = /** @type {OffscreenCanvasRenderingContext2D} */ (
  new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
);

/** @param {string} text */
function hash(text) {
  let sum = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) sum = Math.imul(sum ^ text.charCodeAt(index), 0x01000193);
  return (sum ^ (sum >>> 15)) >>> 0;
}

export class Theme {
  /** @type {Map<string, Paint>} */
  #parsed = new Map();

  constructor() {
    const style = getComputedStyle(document.documentElement);
    const value = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
    this.color = /** @type {Record<typeof ROLES[number], string>} */ (
      Object.fromEntries(ROLES.map((role) => [role, value(role)]))
    );
    this.font = `11px ${value("font")}`;
    this.boldFont = `600 ${this.font}`;
    const lightness = Number(value("zone-lightness"));
    this.palette = [
      [0, 0.095],
      [-0.055, 0.11],
    ].flatMap(([shift, chroma]) => HUES.map((hue) => parse(`oklch(${lightness + shift} ${chroma} ${hue})`)));
  }

  /** @param {string} css */
  paint(css) {
    let paint = this.#parsed.get(css);
    if (!paint) this.#parsed.set(css, (paint = parse(css)));
    return paint;
  }

  /**
   * @param {string} name
   * @param {string | null} [chosen] the colour that the program gave it
   */
  paintFor(name, chosen) {
    return chosen ? this.paint(chosen) : this.palette[hash(name) % this.palette.length];
  }

  /**
   * A colour strong enough for a thin line.
   * @param {string} name
   */
  lineFor(name) {
    return this.paint(`oklch(0.66 0.12 ${HUES[hash(name) % HUES.length]})`);
  }
}

/** @type {Theme | null} */
let current = null;

export const theme = () => (current ??= new Theme());

/** Call it after the stylesheet's colours have changed. */
export function reloadTheme() {
  current = null;
  dispatchEvent(new Event("themechange"));
}
