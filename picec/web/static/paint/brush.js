// Turns the drags of a pointer into strokes of the chosen tool.

import { byId } from "../dom.js";
import { choose, chosen, held } from "./controls.js";
import { isArea } from "./strokes.js";

const WIDEST = 10000;
const LINE_WIDTH = 2;
const rounded = (point) => point.map((value) => Math.round(10 * value) / 10);

export class Brush {
  live = null; // the stroke under way
  pointer = null;
  lastTouched = null;

  // `page` has scale(), ready(), redraw() and finish(stroke).
  constructor(page) {
    this.page = page;
  }

  get panning() {
    return held.pan || chosen("tool") === "pan" || !this.page.ready();
  }

  get cursor() {
    const tool = this.live?.tool ?? chosen("tool");
    return (
      this.pointer &&
      !this.panning &&
      !isArea({ tool }) && { point: this.pointer, width: this.#width(tool) }
    );
  }

  #width(tool) {
    const onScreen = tool === "edge" ? LINE_WIDTH : byId("size").value;
    return isArea({ tool })
      ? 1
      : Math.min(Math.max(Math.round(onScreen / this.page.scale()), 1), WIDEST);
  }

  begin(point, erasing) {
    // These views would hide what the stroke does.
    held.compare = false;
    if (["before", "split"].includes(chosen("view"))) choose("view", "result");
    const tool = erasing ? "erase" : chosen("tool");
    this.live = {
      tool,
      width: this.#width(tool),
      color: byId("color").value,
      points: [rounded(point)],
    };
    this.page.redraw();
  }

  extend(point) {
    if (!this.live) return;
    const { tool, points } = this.live;
    const [[left, top], [x, y]] = [points[0], rounded(point)];
    if (tool === "box") points.splice(1, 3, [x, top], [x, y], [left, y]);
    else points.push([x, y]);
  }

  end() {
    const stroke = this.live;
    this.cancel();
    if (stroke) this.page.finish(stroke);
  }

  cancel() {
    this.live = null;
    this.page.redraw();
  }

  hover(point) {
    this.pointer = point;
    this.page.redraw();
  }

  touch(point) {
    this.lastTouched = rounded(point);
  }
}
