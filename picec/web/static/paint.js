// The painter. A state is a photo on the server and the strokes on it; undo steps through states.

import { byId, picture, post, request } from "./request.js";
import { drawScene } from "./scene.js";
import { Viewport } from "./viewport.js";

const canvas = byId("canvas");
const chosen = (name) => document.querySelector(`[name=${name}]:checked`).value;
const choose = (name, value) => document.querySelector(`[name=${name}][value=${value}]`).click();
const held = { compare: false, pan: false };
const states = [{ photo: null, strokes: [], patches: [] }];
let position = 0;
let shown = states[0]; // the last state whose repairs have arrived
let live = null;
let pointer = null;
let maxUpload = Infinity;
let waiting = 0;
let previewing = false;
let frame = 0;

const state = () => states[position];
const brushWidth = () => (chosen("tool") === "edge" ? 2 : byId("size").value) / viewport.scale;

const brush = {
  get panning() {
    return held.pan || chosen("tool") === "pan" || !state().photo;
  },
  begin(point) {
    const width = Math.min(Math.max(Math.round(brushWidth()), 1), 10000);
    live = { tool: chosen("tool"), width, color: byId("color").value, points: [point] };
    redraw();
  },
  extend(point) {
    live?.points.push(point);
  },
  end() {
    const stroke = live;
    live = null;
    if (stroke) push({ photo: state().photo, strokes: [...state().strokes, stroke] });
  },
  cancel() {
    live = null;
    redraw();
  },
  hover(point) {
    pointer = point;
    redraw();
  },
};
const viewport = new Viewport(canvas, brush, redraw);

function redraw() {
  frame ||= requestAnimationFrame(() => {
    frame = 0;
    const { photo, strokes, patches } = state();
    const tool = chosen("tool");
    const unsettled = live ? ["mask", "erase"].includes(live.tool) : !patches;
    drawScene(canvas, viewport, {
      photo,
      strokes,
      live,
      patches: patches ?? (shown.photo === photo ? shown.patches : []),
      view: held.compare ? "before" : chosen("view"),
      showMask: unsettled ? 0.45 : tool === "erase" ? 0.25 : 0,
      cursor: pointer && !brush.panning && { point: pointer, width: brushWidth() },
    });
    canvas.classList.toggle("panning", brush.panning);
    byId("zoom").textContent = `${Math.round(100 * viewport.scale)} %`;
    document.body.dataset.busy = waiting > 0;
  });
}

function say(text, failed = false) {
  Object.assign(byId("message"), { textContent: text, hidden: !text });
  byId("message").classList.toggle("failed", failed);
}

// Whatever goes wrong in `work`, the states stay as they were.
async function attempt(work) {
  waiting++;
  document.body.dataset.busy = true;
  try {
    await work();
  } catch (error) {
    say(error.message, true);
  }
  waiting--;
  redraw();
}

function push(next) {
  states.splice(position + 1, Infinity, next);
  go(position + 1);
}

function go(target) {
  if (!states[target]) return;
  const before = state().photo;
  position = target;
  const { photo, strokes } = state();
  if (photo && photo.original !== before?.original) viewport.fit(photo);
  byId("name").textContent = photo ? `${photo.name} · ${photo.width} × ${photo.height}` : "";
  byId("welcome").hidden = Boolean(photo);
  byId("undo").disabled = position < 2;
  byId("redo").disabled = position === states.length - 1;
  byId("keep").disabled = byId("save-mask").disabled = !strokes.length;
  byId("save").disabled = !photo;
  say("");
  preview();
  redraw();
}

// One request at a time, and always for the newest state.
async function preview() {
  const wanted = state();
  if (wanted.patches) shown = wanted;
  if (wanted.patches || previewing) return;
  previewing = true;
  await attempt(async () => {
    const patches = await (await post(`/photos/${wanted.photo.id}/preview`, wanted.strokes)).json();
    const layers = ["result", "edges", "colors", "hole"];
    const decode = async (patch, layer) => (patch[layer] = await picture(patch[layer]));
    await Promise.all(patches.flatMap((patch) => layers.map((layer) => decode(patch, layer))));
    if (shown.strokes.length) delete shown.patches;
    shown = Object.assign(wanted, { patches });
  });
  previewing = false;
  if (state() !== wanted) preview();
}

async function begin(photo, original) {
  photo.image = await picture(`/photos/${photo.id}`);
  photo.original = original ?? photo.image;
  push({ photo, strokes: [], patches: [] });
  if (photo.unkept.length) say(`A download cannot keep the ${photo.unkept.join(" and ")}.`);
}

function open(file) {
  if (!file) return;
  attempt(async () => {
    if (file.size > maxUpload) {
      throw new Error(`${file.name} is larger than the limit of ${maxUpload / 1e6} MB`);
    }
    const path = `/photos?name=${encodeURIComponent(file.name)}`;
    await begin(await (await request(path, { method: "POST", body: file })).json());
  });
}

function download(what) {
  const { photo, strokes } = state();
  attempt(async () => {
    const response = await post(`/photos/${photo.id}/${what}`, strokes);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await response.blob());
    link.download = what === "mask" ? photo.maskName : photo.resultName;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  });
}

const buttons = {
  open: () => byId("file").click(),
  "open-first": () => byId("file").click(),
  undo: () => go(position - 1),
  redo: () => go(position + 1),
  keep: () => {
    const from = state();
    attempt(async () => {
      const kept = await (await post(`/photos/${from.photo.id}/keep`, from.strokes)).json();
      const later = state().photo === from.photo ? state().strokes.slice(from.strokes.length) : [];
      await begin(kept, from.photo.original);
      if (later.length) push({ photo: kept, strokes: later });
    });
  },
  save: () => download("result"),
  "save-mask": () => download("mask"),
  "zoom-in": () => viewport.zoom(1.25),
  "zoom-out": () => viewport.zoom(0.8),
  zoom: () => viewport.fit(),
  help: () => byId("keys").showModal(),
  message: () => say(""),
};
for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);

const press = (id) => () => byId(id).click();
const resize = (steps) => () => byId("size").stepUp(steps);
const KEYS = {
  b: () => choose("tool", "mask"),
  e: () => choose("tool", "erase"),
  l: () => choose("tool", "edge"),
  d: () => choose("tool", "color"),
  h: () => choose("tool", "pan"),
  1: () => choose("view", "result"),
  2: () => choose("view", "before"),
  3: () => choose("view", "edges"),
  4: () => choose("view", "colors"),
  "[": resize(-4),
  "]": resize(4),
  "+": press("zoom-in"),
  "=": press("zoom-in"),
  "-": press("zoom-out"),
  0: press("zoom"),
  k: press("keep"),
  "?": press("help"),
  c: () => (held.compare = true),
  " ": () => (held.pan = true),
  "mod+z": press("undo"),
  "mod+shift+z": press("redo"),
  "mod+y": press("redo"),
  "mod+o": press("open"),
  "mod+s": press("save"),
};
addEventListener("keydown", (event) => {
  const modifier = (event.ctrlKey || event.metaKey) && !event.altKey;
  const action = KEYS[(modifier ? `mod+${event.shiftKey ? "shift+" : ""}` : "") + event.key.toLowerCase()];
  // Space belongs to a control that the keyboard has reached.
  if (!action || byId("keys").open || (event.key === " " && !pointer)) return;
  event.preventDefault();
  action();
  redraw();
});
for (const type of ["keyup", "blur"]) {
  addEventListener(type, () => {
    held.compare = held.pan = false;
    redraw();
  });
}

addEventListener("input", redraw);
byId("color").addEventListener("input", () => choose("tool", "color"));
byId("file").addEventListener("change", ({ target }) => {
  open(target.files[0]);
  target.value = "";
});
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  open(event.dataTransfer.files[0]);
});
addEventListener("paste", (event) => open(event.clipboardData.files[0]));
addEventListener("beforeunload", (event) => states.length > 2 && event.preventDefault());

attempt(async () => {
  const start = await (await post("/start")).json();
  maxUpload = start.maxUpload;
  if (start.photo) await begin(start.photo);
});
