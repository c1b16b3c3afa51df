// What a participant reads, and the buttons and keys that answer it.

import { byId, make, say, wait } from "../dom.js";

const KEY_SIGNS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Enter: "Enter" };

export function head(title, count = "") {
  byId("question").textContent = title;
  byId("count").textContent = count;
}

export function tell(...paragraphs) {
  byId("stage").replaceChildren(...paragraphs.map((textContent) => make("p", { textContent })));
}

// Shows the `options`, each with a label and perhaps a key, as buttons that do nothing yet.
export function offer(options) {
  const buttons = options.map(({ label, key }) => {
    const button = make("button", { textContent: label, disabled: true });
    if (key) button.append(make("kbd", { textContent: KEY_SIGNS[key], ariaHidden: "true" }));
    return button;
  });
  byId("answers").replaceChildren(...buttons);
  return buttons;
}

// The chosen option. A press that was meant for the screen before does not count: not a held key,
// not the second half of a double click, and nothing during the `delay`.
export async function ask(options, delay = 0) {
  const buttons = offer(options);
  await wait(delay);
  const chosen = await new Promise((done) => {
    buttons.forEach((button, at) => {
      button.disabled = false;
      button.onclick = ({ detail }) => detail > 1 || done(options[at]);
    });
    onkeydown = (event) => {
      const option = options.find(({ key }) => key === event.key);
      const shortcut = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
      const onButton = event.key === "Enter" && buttons.includes(event.target);
      if (option && !event.repeat && !shortcut && !onButton) done(option);
    };
  });
  offer(options);
  return chosen;
}

export const confirm = (label, delay) => ask([{ label, key: "Enter" }], delay);

// The result of `work`, after as many tries as it takes.
export async function persist(work) {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      say(`${error.message} Your earlier answers are saved.`, true);
      await confirm("Try again");
      say("");
    }
  }
}
