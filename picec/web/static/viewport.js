// Zooming and panning, and the pointers that do it. All other drags are strokes.

export class Viewport {
  // `brush` has begin(point), extend(point), end(), cancel() and hover(point), and `panning`.
  constructor(canvas, brush, redraw) {
    Object.assign(this, { canvas, brush, redraw, scale: 1, x: 0, y: 0, fitted: true });
    this.pointers = new Map();
    canvas.addEventListener("pointerdown", (event) => this.down(event));
    canvas.addEventListener("pointermove", (event) => this.move(event));
    canvas.addEventListener("pointerup", (event) => this.up(event, true));
    canvas.addEventListener("pointercancel", (event) => this.up(event, false));
    canvas.addEventListener("pointerleave", () => brush.hover(null));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    new ResizeObserver(() => this.resize()).observe(canvas);
  }

  resize() {
    this.canvas.width = Math.round(this.canvas.clientWidth * devicePixelRatio);
    this.canvas.height = Math.round(this.canvas.clientHeight * devicePixelRatio);
    if (this.fitted) this.fit();
    this.redraw();
  }

  fit(size = this.size) {
    if (!size) return;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const scale = Math.min((width - 24) / size.width, (height - 24) / size.height, 8);
    const x = (width - scale * size.width) / 2;
    const y = (height - scale * size.height) / 2;
    Object.assign(this, { size, scale, x, y, fitted: true });
    this.redraw();
  }

  zoom(factor, [x, y] = [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2]) {
    const ratio = Math.min(Math.max(this.scale * factor, 0.02), 40) / this.scale;
    this.scale *= ratio;
    this.pan((x - this.x) * (1 - ratio), (y - this.y) * (1 - ratio));
  }

  pan(right, down) {
    Object.assign(this, { x: this.x + right, y: this.y + down, fitted: false });
    this.redraw();
  }

  // From the photo's pixels to the canvas's.
  get matrix() {
    return new DOMMatrix().scale(devicePixelRatio).translate(this.x, this.y).scale(this.scale);
  }

  onScreen(event) {
    const box = this.canvas.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  }

  inPhoto(event) {
    const [x, y] = this.onScreen(event);
    return [(x - this.x) / this.scale, (y - this.y) / this.scale];
  }

  wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    this.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), this.onScreen(event));
  }

  down(event) {
    // A palm that rests on the screen must not end a pen's stroke.
    if (this.drawing === "pen" && event.pointerType === "touch") return;
    this.canvas.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, this.onScreen(event));
    const alone = this.pointers.size === 1;
    this.drawing = alone && event.button === 0 && !this.brush.panning && event.pointerType;
    if (this.drawing) this.brush.begin(this.inPhoto(event));
    else this.brush.cancel();
  }

  move(event) {
    this.brush.hover(event.pointerType === "touch" ? null : this.inPhoto(event));
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    const now = this.onScreen(event);
    this.pointers.set(event.pointerId, now);
    if (this.drawing) return this.brush.extend(this.inPhoto(event));
    const [other] = [...this.pointers.values()].filter((place) => place !== now);
    if (!other) return this.pan(now[0] - before[0], now[1] - before[1]);
    const apart = (place) => Math.hypot(place[0] - other[0], place[1] - other[1]) || 1;
    this.zoom(apart(now) / apart(before), [(before[0] + other[0]) / 2, (before[1] + other[1]) / 2]);
    this.pan((now[0] - before[0]) / 2, (now[1] - before[1]) / 2);
  }

  up(event, finished) {
    if (!this.pointers.delete(event.pointerId) || !this.drawing) return;
    this.drawing = false;
    if (finished) this.brush.end();
    else this.brush.cancel();
  }
}
