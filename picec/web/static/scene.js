// Draws the photo, its repairs, the maps and the strokes.

const MASK = "#ff2d6f";
const EDGE = "#005aff";
const sheet = document.createElement("canvas");

function trace(context, { points, width }, style) {
  Object.assign(context, { lineCap: "round", lineJoin: "round", lineWidth: width });
  context.strokeStyle = style;
  context.beginPath();
  context.moveTo(...points[0]);
  for (const point of points) context.lineTo(point[0] + 0.01, point[1]);
  context.stroke();
}

// On a sheet of their own, so that overlaps do not darken and the eraser spares the photo.
function overlay(context, matrix, strokes, opacity) {
  Object.assign(sheet, { width: context.canvas.width, height: context.canvas.height });
  const pen = sheet.getContext("2d");
  pen.setTransform(matrix);
  for (const stroke of strokes) {
    pen.globalCompositeOperation = stroke.tool === "erase" ? "destination-out" : "source-over";
    trace(pen, stroke, { edge: EDGE, color: stroke.color }[stroke.tool] ?? MASK);
  }
  context.save();
  context.resetTransform();
  context.globalAlpha = opacity;
  context.drawImage(sheet, 0, 0);
  context.restore();
}

export function drawScene(canvas, viewport, scene) {
  const { photo, strokes, patches, view, showMask, live, cursor } = scene;
  const context = canvas.getContext("2d");
  context.reset();
  if (!photo || !canvas.width || !canvas.height) return;
  context.setTransform(viewport.matrix);
  context.imageSmoothingEnabled = viewport.scale < 3;
  context.imageSmoothingQuality = "medium";
  context.drawImage(view === "before" ? photo.original : photo.image, 0, 0, photo.width, photo.height);

  context.save();
  context.beginPath();
  context.rect(0, 0, photo.width, photo.height);
  context.clip();
  const paste = (layer) => patches.forEach((patch) => context.drawImage(patch[layer], ...patch.box));
  if (view !== "before") paste("result");
  if (view === "colors") paste("colors");
  if (view === "edges") {
    context.globalAlpha = 0.7;
    paste("hole");
    context.globalAlpha = 1;
    paste("edges");
  }
  const all = live ? [...strokes, live] : strokes;
  const of = (...tools) => all.filter((stroke) => tools.includes(stroke.tool));
  if (view !== "before" && showMask) overlay(context, viewport.matrix, of("mask", "erase"), showMask);
  if (live?.tool === "edge" || live?.tool === "color") overlay(context, viewport.matrix, [live], 0.9);
  context.restore();

  if (!cursor) return;
  for (const [style, width] of [["#000", 3], ["#fff", 1.2]]) {
    Object.assign(context, { strokeStyle: style, lineWidth: width / viewport.scale });
    context.beginPath();
    context.arc(...cursor.point, cursor.width / 2, 0, 2 * Math.PI);
    context.stroke();
  }
}
