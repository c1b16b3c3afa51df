// The slider between before and after. Its `share` of the canvas's width is left of it.

const STEPS = { ArrowLeft: -0.02, ArrowRight: 0.02 };

export class Split {
  constructor(handle, redraw) {
    Object.assign(this, { handle, redraw });
    this.moveTo(0.5);
    handle.addEventListener("pointerdown", (event) => handle.setPointerCapture(event.pointerId));
    handle.addEventListener("pointermove", (event) => {
      const { left, width } = handle.parentElement.getBoundingClientRect();
      if (handle.hasPointerCapture(event.pointerId)) this.moveTo((event.clientX - left) / width);
    });
    handle.addEventListener("keydown", ({ key }) => this.moveTo(this.share + (STEPS[key] ?? 0)));
  }

  moveTo(share) {
    this.share = Math.min(Math.max(share, 0), 1);
    this.handle.style.left = `${100 * this.share}%`;
    this.handle.ariaValueNow = Math.round(100 * this.share);
    this.redraw();
  }
}
