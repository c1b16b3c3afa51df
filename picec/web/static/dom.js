export const byId = (id) => document.getElementById(id);

export const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

export const wait = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

// An empty text hides the message.
export function say(text, failed = false) {
  Object.assign(byId("message"), { textContent: text, hidden: !text });
  byId("message").classList.toggle("failed", failed);
}
