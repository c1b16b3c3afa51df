// Draws the photo, its repairs, the maps and the strokes.

import { make } from "../dom.js";
import { isArea, trace, traceHoles } from "./strokes.js";

const MASK = "#ff2d6f";
const EDGE = "#005aff";
const sheet = make("canvas");
const checks = make("canvas", { width: 2, height: 2 });
checks
  .getContext("2d")
  .putImageData(
    new ImageData(
      new Uint8ClampedArray([255, 204, 204, 255].flatMap((grey) => [grey, grey, grey, 255])),
      2,
    ),
    0,
    0,
  );

function within(context, box, draw) {
  context.save();
  context.beginPath();
  context.rect(...box);
  context.clip();
  draw();
  context.restore();
}

// A patch takes the place of what is under it, which would otherwise show where the fill is clear.
function drawPatches(context, patches, view) {
  const paste = (patch, layer, how = "source-over", opacity = 1) => {
    Object.assign(context, { globalCompositeOperation: how, globalAlpha: opacity });
    if (patch[layer]) context.drawImage(patch[layer], ...patch.box);
  };
  for (const patch of patches) {
    paste(patch, "hole", "destination-out");
    paste(patch, "result", "lighter");
    if (view === "edges") paste(patch, "hole", "source-over", 0.7);
    if (view === "edges" || view === "colors") paste(patch, view);
  }
}

// On a sheet of their own, so that overlaps do not darken and the eraser spares the photo.
function drawHoles(context, { steps, opacity }) {
  if (!steps.length) return;
  Object.assign(sheet, { width: context.canvas.width, height: context.canvas.height });
  const pen = sheet.getContext("2d");
  pen.setTransform(context.getTransform());
  traceHoles(pen, steps, MASK);
  context.save();
  context.resetTransform();
  context.globalAlpha = opacity;
  context.drawImage(sheet, 0, 0);
  context.restore();
}

function drawCheckerboard(context) {
  const side = Math.round(8 * devicePixelRatio);
  context.setTransform(side, 0, 0, side, 0, 0);
  Object.assign(context, {
    globalCompositeOperation: "destination-over",
    imageSmoothingEnabled: false,
  });
  context.fillStyle = context.createPattern(checks, "repeat");
  context.fillRect(0, 0, context.canvas.width / side, context.canvas.height / side);
}

// In black and white, to show on any ground.
function outline(context, scale, shape) {
  for (const [strokeStyle, width] of [
    ["#000", 3],
    ["#fff", 1.2],
  ]) {
    Object.assign(context, { strokeStyle, lineWidth: width / scale, lineJoin: "round" });
    context.beginPath();
    shape();
    context.closePath();
    context.stroke();
  }
}

// The original shows up to `split`, a share of the canvas's width.
export function drawScene(canvas, viewport, scene) {
  const context = canvas.getContext("2d");
  context.reset();
  if (!scene || !canvas.width || !canvas.height) return;
  const { photo, image, patches, view, split, holes, live, cursor } = scene;
  context.setTransform(viewport.matrix);
  context.imageSmoothingEnabled = viewport.scale < 3;
  context.imageSmoothingQuality = "medium";

  within(context, [0, 0, photo.width, photo.height], () => {
    context.drawImage(image, 0, 0, photo.width, photo.height);
    const left = Math.min((split * canvas.clientWidth - viewport.x) / viewport.scale, photo.width);
    if (view !== "before") {
      within(context, [left, 0, photo.width - left, photo.height], () =>
        drawPatches(context, patches, view),
      );
      drawHoles(context, holes);
    }
    if (live?.tool === "edge" || live?.tool === "color") {
      trace(context, live, live.tool === "edge" ? EDGE : live.color);
    }
    if (photo.transparent) drawCheckerboard(context);
  });
  if (live && isArea(live)) {
    outline(context, viewport.scale, () =>
      live.points.forEach((point) => context.lineTo(...point)),
    );
  }
  if (cursor)
    outline(context, viewport.scale, () =>
      context.arc(...cursor.point, cursor.width / 2, 0, 2 * Math.PI),
    );
}
