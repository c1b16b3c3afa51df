// The chosen tool and view, and the keys that stand for controls.

import { byId } from "../dom.js";

export const option = (name, value) => document.querySelector(`[name=${name}][value=${value}]`);
export const chosen = (name) => document.querySelector(`[name=${name}]:checked`).value;
export const choose = (name, value) => option(name, value).click();
export const held = { compare: false, pan: false };

const tool = (value) => () => choose("tool", value);
const view = (value) => () => choose("view", value);
const press = (id) => () => byId(id).click();
const once = (action) => (event) => event.repeat || action();
const resize = (steps) => () => byId("size").stepUp(steps);
const KEYS = {
  b: tool("mask"),
  s: tool("lasso"),
  r: tool("box"),
  e: tool("erase"),
  l: tool("edge"),
  d: tool("color"),
  h: tool("pan"),
  1: view("result"),
  2: view("before"),
  3: view("edges"),
  4: view("colors"),
  5: view("split"),
  "[": resize(-4),
  "]": resize(4),
  "+": press("zoom-in"),
  "=": press("zoom-in"),
  "-": press("zoom-out"),
  0: press("zoom"),
  a: once(press("refill")),
  k: press("keep"),
  "?": press("help"),
  c: once(() => (held.compare = true)),
  " ": () => (held.pan = true),
  "mod+z": press("undo"),
  "mod+shift+z": press("redo"),
  "mod+y": press("redo"),
  "mod+o": once(press("open")),
  "mod+s": once(press("save")),
};

export function listenToKeys(redraw) {
  addEventListener("keydown", (event) => {
    const modifier = (event.ctrlKey || event.metaKey) && !event.altKey;
    const action =
      KEYS[(modifier ? `mod+${event.shiftKey ? "shift+" : ""}` : "") + event.key.toLowerCase()];
    // Away from the photo, Space belongs to a control that the keyboard has reached.
    const forControl = event.key === " " && !byId("canvas").matches(":hover");
    if (!action || forControl || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    action(event);
    redraw();
  });
  for (const type of ["keyup", "blur"]) {
    addEventListener(type, () => {
      held.compare = held.pan = false;
      redraw();
    });
  }
}
