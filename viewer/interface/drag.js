/**
 * @typedef {object} Drag
 * @property {(event: PointerEvent) => unknown} move
 * @property {(event: PointerEvent) => unknown} [click] if the pointer was released where it was pressed
 */

/** A hand that clicks moves a little. */
const SLACK_PIXELS = 3;

/**
 * @param {HTMLElement} element
 * @param {(event: PointerEvent) => Drag} begin
 */
export function onDrag(element, begin) {
  element.addEventListener("pointerdown", (down) => {
    if (!down.isPrimary) return;
    const [drag, done] = [begin(down), new AbortController()];
    let moved = false;
    element.setPointerCapture(down.pointerId);
    const move = (/** @type {PointerEvent} */ event) => {
      moved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > SLACK_PIXELS;
      if (moved && event.isPrimary) drag.move(event);
    };
    element.addEventListener("pointermove", move, done);
    element.addEventListener("pointerup", (event) => moved || drag.click?.(event), done);
    element.addEventListener("lostpointercapture", () => done.abort(), done);
  });
}
