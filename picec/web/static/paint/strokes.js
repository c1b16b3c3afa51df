// The shapes of strokes, and whether a new one would change anything.

import { make } from "../dom.js";

export const isArea = ({ tool }) => tool === "lasso" || tool === "box";
export const marksHole = (step) => step.tool === "mask" || isArea(step);
export const sinceKeep = (steps) =>
  steps.slice(steps.findLastIndex(({ tool }) => tool === "keep") + 1);

export function trace(pen, stroke, style) {
  const { points, width } = stroke;
  Object.assign(pen, { lineCap: "round", lineJoin: "round", lineWidth: width });
  pen.strokeStyle = pen.fillStyle = style;
  pen.beginPath();
  pen.moveTo(...points[0]);
  // A line of no length would not be drawn.
  for (const [x, y] of points) pen.lineTo(x + 0.01, y);
  if (isArea(stroke)) pen.fill();
  else pen.stroke();
}

export function traceHoles(pen, steps, style) {
  for (const step of steps.filter((step) => marksHole(step) || step.tool === "erase")) {
    pen.globalCompositeOperation = step.tool === "erase" ? "destination-out" : "source-over";
    trace(pen, step, style);
  }
  pen.globalCompositeOperation = "source-over";
}

const FINEST = 1024; // about what a screen shows of a stroke

// The part of the photo that a stroke can reach, as its corner and its size.
function extent({ points, width }, photo) {
  const [[left, across], [top, down]] = [photo.width, photo.height].map((side, axis) => {
    const end = (pick) => points.reduce((best, point) => pick(best, point[axis]), points[0][axis]);
    const low = Math.max(Math.floor(end(Math.min) - width), 0);
    return [low, Math.min(Math.ceil(end(Math.max) + width), side) - low];
  });
  return { left, top, across, down };
}

// A mark must reach outside the holes. Other strokes must reach inside, and only the eraser's can
// reach what was kept.
export function changesAnything(stroke, steps, photo) {
  const { left, top, across, down } = extent(stroke, photo);
  if (across <= 0 || down <= 0) return false;
  const scale = Math.min(FINEST / Math.max(across, down), 2);
  const [width, height] = [across, down].map((side) => Math.ceil(side * scale));
  const covered = (draw) => {
    const pen = make("canvas", { width, height }).getContext("2d", { willReadFrequently: true });
    pen.setTransform(scale, 0, 0, scale, -left * scale, -top * scale);
    draw(pen);
    const { data } = pen.getImageData(0, 0, width, height);
    return (pixel) => data[4 * pixel + 3] > 127;
  };
  // A line may be thinner than a pixel here.
  const visible = { ...stroke, width: Math.max(stroke.width, 1.5 / scale) };
  const inStroke = covered((pen) => trace(pen, visible, "#000"));
  const inHole = covered((pen) =>
    traceHoles(pen, stroke.tool === "erase" ? steps : sinceKeep(steps), "#000"),
  );
  const outside = marksHole(stroke);
  for (let pixel = 0; pixel < width * height; pixel++) {
    if (inStroke(pixel) && inHole(pixel) !== outside) return true;
  }
  return false;
}
