// The painter: joins the desk, the brush and the preview to the page's controls.

import { byId, say } from "../dom.js";
import { Brush } from "./brush.js";
import { choose, chosen, held, listenToKeys, option } from "./controls.js";
import { Desk } from "./desk.js";
import { Gestures } from "./gestures.js";
import { Preview } from "./preview.js";
import { showRecent } from "./recent.js";
import { drawScene } from "./scene.js";
import { Split } from "./split.js";
import { changesAnything, marksHole, sinceKeep } from "./strokes.js";
import { Viewport } from "./viewport.js";

const canvas = byId("canvas");
let waiting = 0;
let frame = 0;
let lastWork;

const desk = new Desk(attempt, changed);
const { history } = desk;
const preview = new Preview(history, attempt);
const viewport = new Viewport(canvas, redraw);
const split = new Split(byId("split"), redraw);
const visible = () => Boolean(history.work) && preview.shown.work === history.work;
const brush = new Brush({
  scale: () => viewport.scale,
  ready: () => visible() && !desk.opening,
  redraw,
  finish,
});
new Gestures(viewport, brush);

// Whatever goes wrong in `job`, the history stays as it was.
async function attempt(job) {
  waiting++;
  document.body.dataset.busy = true;
  try {
    return await job();
  } catch (error) {
    say(error.message, true);
  } finally {
    waiting--;
    redraw();
  }
}

const add = (step) => desk.change(() => history.add(step));

function finish(stroke) {
  if (changesAnything(stroke, history.steps, history.work.photo)) add(stroke);
  else if (["edge", "color"].includes(stroke.tool))
    say("Lines and dabs steer a fill, so draw them inside a hole.");
}

function changed() {
  const { work, steps } = history;
  const photo = work?.photo;
  if (work !== lastWork) {
    lastWork = work;
    brush.cancel();
    brush.lastTouched = null;
    viewport.fit(photo);
    document.title = photo ? `${photo.name} - picec paint` : "picec paint";
    byId("name").textContent = photo ? `${photo.name} · ${photo.width} × ${photo.height}` : "";
    byId("welcome").hidden = Boolean(photo);
    // An ONNX model has no maps, and follows no line.
    for (const control of [
      option("view", "edges"),
      option("view", "colors"),
      option("tool", "edge"),
    ]) {
      control.disabled = photo?.guided === false;
    }
    if (option("tool", chosen("tool")).disabled) choose("tool", "mask");
    choose("view", "result");
  }
  byId("undo").disabled = !history.canUndo;
  byId("redo").disabled = !history.canRedo;
  byId("keep").disabled = byId("refill").disabled = !sinceKeep(steps).some(marksHole);
  byId("save-mask").disabled = !steps.length;
  byId("save").disabled = !photo;
  say("");
  preview.update();
  redraw();
}

// The holes to tint: those that a stroke can act on, or else those that wait for their fill.
function tinted() {
  const { steps } = history;
  const { live } = brush;
  const all = live ? [...steps, live] : steps;
  if ((live?.tool ?? chosen("tool")) === "erase") return { steps: all, opacity: 0.25 };
  if (live && !marksHole(live)) return { steps: sinceKeep(steps), opacity: 0.15 };
  const filled = new Set(preview.shown.steps);
  return { steps: all.filter((step) => !filled.has(step)), opacity: 0.45 };
}

function redraw() {
  frame ||= requestAnimationFrame(() => {
    frame = 0;
    const view = held.compare ? "before" : chosen("view");
    const scene = visible() && {
      ...preview.shown,
      photo: history.work.photo,
      view,
      split: view === "split" ? split.share : 0,
      holes: tinted(),
      live: brush.live,
      cursor: brush.cursor,
    };
    drawScene(canvas, viewport, scene);
    canvas.classList.toggle("panning", brush.panning);
    byId("split").hidden = !scene || view !== "split";
    byId("zoom").textContent = `${Math.round(100 * viewport.scale)} %`;
    document.body.dataset.busy = waiting > 0;
  });
}

const buttons = {
  open: () => byId("file").click(),
  "open-first": () => byId("file").click(),
  recent: () =>
    attempt(() =>
      showRecent(
        (id) => desk.resume(id),
        (works) => desk.discard(works),
      ),
    ),
  undo: () => desk.change(() => history.undo()),
  redo: () => desk.change(() => history.redo()),
  refill: () => {
    if (chosen("view") === "before") choose("view", "result");
    add({
      tool: "refill",
      points: [brush.lastTouched ?? history.steps.findLast((step) => step.points).points[0]],
    });
  },
  keep: () => add({ tool: "keep" }),
  save: () => desk.download("result"),
  "save-mask": () => desk.download("mask"),
  "zoom-in": () => viewport.zoom(1.25),
  "zoom-out": () => viewport.zoom(0.8),
  zoom: () => viewport.fit(),
  help: () => byId("keys").showModal(),
  message: () => say(""),
};
for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
listenToKeys(redraw);

const open = ([file]) => file && desk.open(file);
addEventListener("input", redraw);
byId("color").addEventListener("input", () => choose("tool", "color"));
byId("file").addEventListener("change", ({ target }) => {
  open(target.files);
  target.value = "";
});
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  open(event.dataTransfer.files);
});
addEventListener("paste", (event) => open(event.clipboardData.files));
addEventListener("beforeunload", (event) => desk.unsaved.size && event.preventDefault());

desk.start();
