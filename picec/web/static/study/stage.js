// Shows a trial's pictures: whole, at their own size, and to someone who can see them.

import { byId, make, wait } from "../dom.js";
import { tell } from "./prompts.js";

const GAP = 12; // between two frames, as in the style sheet

// "row" or "stacked", or null if `count` pictures of this size fit neither way.
function layoutFor(count, { width, height }) {
  const room = byId("stage").getBoundingClientRect();
  const along = (side) => count * (side + GAP) - GAP;
  if (along(width) <= room.width && height <= room.height) return "row";
  return width <= room.width && along(height) <= room.height ? "stacked" : null;
}

function change() {
  return new Promise((done) => (onresize = document.onvisibilitychange = done));
}

// The layout, as soon as the page is in view and large enough.
export async function room(count, size) {
  while (document.hidden || !layoutFor(count, size)) {
    if (!document.hidden) {
      tell(
        `This screen is too small to show ${count > 1 ? "two pictures" : "a picture"} ` +
          `of ${size.width} × ${size.height} px.`,
        "Enlarge the window, turn the device, or use a larger screen.",
      );
    }
    await change();
  }
  return layoutFor(count, size);
}

// Each picture in turn. Returns how it was seen, or null if the page was hidden or shrank meanwhile.
export async function present(images, layout, milliseconds) {
  const frames = images.map(({ width, height }) => {
    const frame = make("div");
    Object.assign(frame.style, { width: `${width}px`, height: `${height}px` });
    return frame;
  });
  const group = make("div", { id: "frames", className: layout });
  group.append(...frames);
  byId("stage").replaceChildren(group);

  const spoiled = (async () => {
    do await change();
    while (!document.hidden && layoutFor(images.length, images[0]) === layout);
    return true;
  })();
  const disturbed = (time) => Promise.race([spoiled, wait(time)]);
  if (await disturbed(milliseconds / 5)) return null;
  let viewing;
  for (const [at, image] of images.entries()) {
    const canvas = make("canvas", { width: image.width, height: image.height });
    canvas.getContext("2d").drawImage(image, 0, 0);
    frames[at].append(canvas);
    const { width, height } = canvas.getBoundingClientRect();
    const start = performance.now();
    const cutShort = await disturbed(milliseconds);
    canvas.remove();
    if (cutShort) return null;
    viewing = {
      shown_ms: Math.max(Math.round(performance.now() - start), viewing?.shown_ms ?? 0),
      width: Math.round(width),
      height: Math.round(height),
      pixel_ratio: devicePixelRatio,
      stacked: layout === "stacked",
    };
  }
  return viewing;
}
