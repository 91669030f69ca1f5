// A canvas that has one pixel for each of the screen's, and is drawn in CSS pixels.
import { theme } from "./theme.js";

export class Surface {
  width = 0;
  height = 0;
  ratio = 1;

  /** @param {() => void} redraw is called when the size, the density or the theme has changed */
  constructor(redraw) {
    this.canvas = document.createElement("canvas");
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d", { alpha: false }));
    const done = new AbortController();
    const observer = new ResizeObserver(([{ contentRect }]) => {
      if (!this.canvas.isConnected) {
        observer.disconnect();
        return done.abort();
      }
      this.width = contentRect.width;
      this.height = contentRect.height;
      redraw();
    });
    observer.observe(this.canvas);
    for (const type of ["themechange", "densitychange"]) addEventListener(type, () => redraw(), done);
  }

  get visible() {
    return this.width >= 1 && this.height >= 1;
  }

  /** Clears the canvas for a new picture. */
  begin() {
    const { canvas, context } = this;
    this.ratio = devicePixelRatio;
    const [width, height] = [Math.round(this.width * this.ratio), Math.round(this.height * this.ratio)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.setTransform(this.ratio, 0, 0, this.ratio, 0, 0);
    context.font = theme().font;
    context.textBaseline = "middle";
    context.imageSmoothingEnabled = false;
    context.fillStyle = theme().color.background;
    context.fillRect(0, 0, this.width + 1, this.height + 1);
    return context;
  }

  /** @param {number} position */
  snap(position) {
    return Math.round(position * this.ratio) / this.ratio;
  }

  /**
   * Fills a rectangle with sharp edges, at least one pixel wide. It may reach far beyond the sides.
   * @param {string | CanvasPattern} fill
   * @param {number} left
   * @param {number} top
   * @param {number} width
   * @param {number} height
   */
  box(fill, left, top, width, height) {
    const [x, right, y] = [
      this.snap(Math.max(left, -4)),
      this.snap(Math.min(left + width, this.width + 4)),
      this.snap(top),
    ];
    if (right < x) return;
    this.context.fillStyle = fill;
    this.context.fillRect(
      x,
      y,
      Math.max(right - x, 1 / this.ratio),
      Math.max(this.snap(top + height) - y, 1 / this.ratio),
    );
  }

  /**
   * @param {string} color
   * @param {number} left
   * @param {number} top
   * @param {number} width
   * @param {number} height
   */
  outline(color, left, top, width, height, thickness = 2) {
    this.box(color, left, top, width, thickness);
    this.box(color, left, top + height - thickness, width, thickness);
    this.box(color, left, top, thickness, height);
    this.box(color, left + width - thickness, top, thickness, height);
  }

  /**
   * @param {string} text
   * @param {string} color
   * @param {number} x
   * @param {number} middle
   * @param {CanvasTextAlign} align
   */
  text(text, color, x, middle, align = "left") {
    this.context.fillStyle = color;
    this.context.textAlign = align;
    this.context.fillText(text, x, this.snap(middle + 0.5));
  }

  /** @param {MouseEvent} event */
  point(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }
}

/** A window that moves to another screen keeps its size in CSS pixels, so no observer tells of it. */
function watchDensity() {
  const changed = () => {
    dispatchEvent(new Event("densitychange"));
    watchDensity();
  };
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, { once: true });
}
watchDensity();
