// Keeps what is shown up with the history: one request at a time, and always for the newest state.

import { say } from "../dom.js";

const RETRY_AFTER = 1000;
const same = (steps, others) =>
  steps?.length === others.length && steps.every((step, at) => step === others[at]);

async function decoded({ pictures, ...patch }) {
  for (const [layer, text] of Object.entries(pictures)) {
    const bytes = Uint8Array.from(atob(text), (sign) => sign.charCodeAt(0));
    patch[layer] = await createImageBitmap(new Blob([bytes]));
  }
  return patch;
}

export class Preview {
  // The original `image` of a `work`, and the `patches` that `steps` put on it.
  shown = {};
  #running = false;
  #failure = null;

  // `attempt` runs a job while the page shows that it is busy.
  constructor(history, attempt) {
    Object.assign(this, { history, attempt });
  }

  get settled() {
    const { work, steps } = this.history;
    return !work || (this.shown.work === work && same(this.shown.steps, steps));
  }

  async update() {
    if (this.#running || this.settled) return;
    this.#running = true;
    const { work, steps } = this.history;
    const current = () => this.history.work === work && same(this.history.steps, steps);
    await this.attempt(async () => {
      let failed = false;
      try {
        await this.#fetch(work, steps);
        if (this.#failure) say("");
        this.#failure = null;
      } catch (error) {
        failed = current();
        if (failed) this.#report(error);
      }
      this.#running = false;
      if (!failed) this.update();
    });
  }

  #report(error) {
    const passing = error.status === 0 || error.status >= 500;
    say(
      passing ? `${error.message} Your work is kept, and the page goes on trying.` : error.message,
      true,
    );
    clearTimeout(this.#failure?.timer);
    // A fault of the server itself may cost a whole fill each time.
    const delay = error.status ? 2 * (this.#failure?.delay ?? RETRY_AFTER / 2) : RETRY_AFTER;
    this.#failure = { delay, timer: passing && setTimeout(() => this.update(), delay) };
  }

  async #fetch(work, steps) {
    if (this.shown.work !== work) {
      const image = await createImageBitmap(await work.photo.ask("view", null, "blob"));
      this.shown = { work, image, patches: [] };
      return;
    }
    const known = new Map(this.shown.patches.map((patch) => [patch.key, patch]));
    const listed = await work.photo.ask("preview", { steps, known: [...known.keys()] });
    const patches = await Promise.all(
      listed.map((patch) => known.get(patch.key) ?? decoded(patch)),
    );
    Object.assign(this.shown, { steps, patches });
  }
}
