// Where the photo lies on the canvas, and how large.

export class Viewport {
  constructor(canvas, redraw) {
    Object.assign(this, { canvas, redraw, scale: 1, x: 0, y: 0, fitted: true });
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
}
