// What the mouse, a touchpad or a finger does on the timeline.
import { onDrag } from "./drag.js";
import { hitAt } from "./hover.js";

/** @import {Surface} from "../drawing/surface.js" */
/** @import {Session} from "../model/session.js" */
/** @import {Drag} from "./drag.js" */
/** @import {Hover} from "./hover.js" */

const ZOOM_PER_WHEEL_PIXEL = 0.003;
/** A pinch comes as a wheel with the control key, in much smaller steps. */
const PINCH_GAIN = 4;

/** @param {WheelEvent} event */
export function wheelPixels(event) {
  const scale = [1, 33, 600][event.deltaMode];
  return { right: event.deltaX * scale, down: event.deltaY * scale };
}

/**
 * @param {Session} session
 * @param {Surface} surface
 * @param {(event: WheelEvent) => number} centre the pixel of the view that a zoom keeps in place
 */
function listenToWheel(session, surface, centre) {
  const turned = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    const { right, down } = wheelPixels(event);
    const gain = event.ctrlKey && Math.abs(down) < 40 ? PINCH_GAIN : 1;
    if (event.shiftKey) session.scrollBy(down || right);
    else if (Math.abs(right) > Math.abs(down)) session.move((viewport) => viewport.pan(right));
    else session.move((viewport) => viewport.zoom(Math.exp(down * gain * ZOOM_PER_WHEEL_PIXEL), centre(event)));
  };
  surface.canvas.addEventListener("wheel", turned, { passive: false });
}

/**
 * @param {Session} session
 * @param {Surface} surface
 * @param {PointerEvent} down
 * @returns {Drag}
 */
function measuring(session, surface, down) {
  const timeOf = (/** @type {PointerEvent} */ event) => session.viewport.time(surface.point(event).x);
  const first = timeOf(down);
  return {
    move: (event) => session.measure({ from: Math.min(first, timeOf(event)), to: Math.max(first, timeOf(event)) }),
    click: () => session.measure(null),
  };
}

/**
 * @param {Session} session
 * @param {Surface} surface
 * @param {PointerEvent} down
 * @returns {Drag}
 */
function panning(session, surface, down) {
  let last = down;
  return {
    move(event) {
      surface.canvas.style.cursor = "grabbing";
      session.move((viewport) => viewport.pan(last.clientX - event.clientX));
      session.scrollBy(last.clientY - event.clientY);
      last = event;
    },
    async click(event) {
      const hit = hitAt(session, surface.point(event));
      if (!hit) return session.deselect();
      await session.select(hit.row, hit.lane, hit.box.longestStart);
      session.set({ tab: "selection" });
    },
  };
}

/**
 * @param {Session} session
 * @param {Surface} surface
 * @param {Hover} hover
 */
export function listenToTracks(session, surface, hover) {
  const { canvas } = surface;
  listenToWheel(session, surface, (event) => surface.point(event).x);
  onDrag(canvas, (down) => (down.shiftKey || down.button === 2 ? measuring : panning)(session, surface, down));
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onpointerleave = canvas.onwheel = () => hover.clear();
  canvas.onpointermove = (event) => {
    if (event.buttons) return hover.clear();
    hover.update(event, surface.point(event));
    canvas.style.cursor = hover.hit ? "pointer" : "";
  };
  canvas.ondblclick = (event) => {
    const box = hitAt(session, surface.point(event))?.box;
    hover.clear();
    if (box?.longest) session.zoomTo({ from: box.longestStart, to: box.longestStart + box.longest });
    else if (box) session.zoomTo({ from: box.start, to: box.end });
  };
}

/**
 * @param {Session} session
 * @param {Surface} surface
 */
export function listenToRuler(session, surface) {
  listenToWheel(session, surface, (event) => surface.point(event).x);
  onDrag(surface.canvas, (down) => measuring(session, surface, down));
}

/**
 * Dragging the window moves it, dragging elsewhere chooses a new one, and a click centres it.
 * @param {Session} session
 * @param {Surface} surface
 */
export function listenToOverview(session, surface) {
  const { viewport } = session;
  const perPixel = () => (viewport.bounds.to - viewport.bounds.from) / surface.width;
  const timeOf = (/** @type {MouseEvent} */ event) => viewport.bounds.from + surface.point(event).x * perPixel();
  const show = (/** @type {number} */ from, /** @type {number} */ to) =>
    session.move(() => viewport.show({ from, to }, false));
  listenToWheel(session, surface, () => viewport.width / 2);
  surface.canvas.ondblclick = () => session.showAll();
  onDrag(surface.canvas, (down) => {
    const [first, { from, to }, reach] = [timeOf(down), viewport, 4 * perPixel()];
    const grabbed = !viewport.showsAll && first >= from - reach && first <= to + reach;
    return {
      move(event) {
        const now = timeOf(event);
        if (grabbed) show(from + now - first, to + now - first);
        else show(Math.min(first, now), Math.max(first, now));
      },
      click: () => show(first - (to - from) / 2, first + (to - from) / 2),
    };
  });
}
