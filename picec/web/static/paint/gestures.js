// Sorts what mice, fingers and pens do on the canvas into strokes, pans and zooms.

const ERASER = 5; // the button that a pen's other end reports
const CLICK = 5; // px that a pointer may drift in one

export class Gestures {
  pointers = new Map(); // those that are down, with their places on the screen
  drawing = false;
  penIsDown = false;

  constructor(viewport, brush) {
    Object.assign(this, { viewport, brush });
    const { canvas } = viewport;
    canvas.addEventListener("pointerdown", (event) => this.down(event));
    canvas.addEventListener("pointermove", (event) => this.move(event));
    canvas.addEventListener("pointerup", (event) => this.up(event, true));
    canvas.addEventListener("pointercancel", (event) => this.up(event, false));
    canvas.addEventListener("pointerleave", () => brush.hover(null));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    this.viewport.zoom(
      Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)),
      this.viewport.onScreen(event),
    );
  }

  down(event) {
    // A palm rests on the screen before the pen does, or after. Neither is a pinch.
    if (this.penIsDown && event.pointerType === "touch") return;
    this.penIsDown = event.pointerType === "pen";
    if (this.penIsDown) this.pointers.clear();
    this.start = this.viewport.onScreen(event);
    this.pointers.set(event.pointerId, this.start);
    this.drawing =
      this.pointers.size === 1 && [0, ERASER].includes(event.button) && !this.brush.panning;
    if (this.drawing) this.brush.begin(this.viewport.inPhoto(event), event.button === ERASER);
    else this.brush.cancel();
    this.viewport.canvas.setPointerCapture(event.pointerId);
  }

  move(event) {
    const { viewport, brush } = this;
    brush.hover(event.pointerType === "touch" ? null : viewport.inPhoto(event));
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    const now = viewport.onScreen(event);
    this.pointers.set(event.pointerId, now);
    if (this.drawing) return brush.extend(viewport.inPhoto(event));
    const [other] = [...this.pointers.values()].filter((place) => place !== now);
    if (!other) return viewport.pan(now[0] - before[0], now[1] - before[1]);
    const apart = (place) => Math.hypot(place[0] - other[0], place[1] - other[1]) || 1;
    viewport.zoom(apart(now) / apart(before), [
      (before[0] + other[0]) / 2,
      (before[1] + other[1]) / 2,
    ]);
    viewport.pan((now[0] - before[0]) / 2, (now[1] - before[1]) / 2);
  }

  up(event, finished) {
    if (!this.pointers.delete(event.pointerId)) return;
    const [x, y] = this.viewport.onScreen(event);
    const clicked = Math.hypot(x - this.start[0], y - this.start[1]) < CLICK;
    if (finished && (clicked || this.drawing)) this.brush.touch(this.viewport.inPhoto(event));
    if (finished) this.brush.end();
    else this.brush.cancel();
    this.drawing = this.penIsDown = false;
  }
}
