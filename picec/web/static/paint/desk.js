// The works of this tab: opening, changing, saving and discarding them. The last action wins.

import { make, say } from "../dom.js";
import { request } from "../request.js";
import { History, newWork } from "./history.js";
import { forget, Photo } from "./photo.js";
import * as store from "./store.js";

export class Desk {
  history = new History();
  opening = null; // stands for the photo that is on its way, which any later action calls off
  unsaved = new Map(); // each work's latest save, until that has succeeded

  // `attempt` runs a job while the page shows that it is busy. `changed` follows each change.
  constructor(attempt, changed) {
    Object.assign(this, { attempt, changed });
  }

  // With this tab's work if it was reloaded, or else with the photo from the command line.
  start() {
    return this.#show(async () => {
      this.server = await request("/start");
      // Without storage the page still works, and says so at the first step.
      const stored = await store
        .discardOld()
        .then(store.list)
        .catch(() => []);
      if (stored.some(({ id }) => id === sessionStorage.work))
        return this.#stored(sessionStorage.work);
      const { name } = this.server;
      const photo = name && (await Photo.open(await request("/start/photo", {}, "blob"), name));
      return photo ? newWork(photo) : null;
    });
  }

  async open(file) {
    const work = await this.#show(async () => {
      if (file.size > this.server?.maxUpload) {
        throw new Error(
          `${file.name} is larger than the limit of ${this.server.maxUpload / 1e6} MB.`,
        );
      }
      // A copy, since the file itself may be moved, or replaced by its own repair.
      return newWork(await Photo.open(new Blob([await file.arrayBuffer()]), file.name));
    });
    if (work) this.#save(work);
  }

  resume(id) {
    return this.#show(() => this.#stored(id));
  }

  async #stored(id) {
    const stored = await store.load(id);
    if (!stored) throw new Error("That work has been discarded.");
    const { revision, steps, position, file, name } = stored;
    return { id, revision, steps, position, photo: await Photo.open(file, name) };
  }

  #show(fetchWork) {
    const ticket = (this.opening = {});
    return this.attempt(async () => {
      try {
        const work = await fetchWork();
        const earlier = work?.steps.length ? [] : await store.list().catch(() => []);
        if (this.opening !== ticket) return null;
        if (work) this.#apply((history) => history.open(work));
        const notes = [...(work?.photo.notes ?? [])];
        if (earlier.some(({ key, position }) => position && (!work || key === work.photo.key))) {
          notes.push("Your earlier work is under Recent.");
        }
        say(notes.join(" "));
        return work;
      } finally {
        if (this.opening === ticket) this.opening = null;
      }
    });
  }

  // `action` changes the history.
  change(action) {
    const { work, steps } = this.history;
    this.#apply(action);
    if (work && work === this.history.work && work.position !== steps.length) this.#save(work);
  }

  #apply(action) {
    this.opening = null;
    action(this.history);
    sessionStorage.work = this.history.work?.id;
    this.changed();
  }

  #save(work) {
    const ticket = {};
    this.unsaved.set(work, ticket);
    this.attempt(async () => {
      await store.save(work).catch(() => {
        throw new Error(
          "This browser cannot save your work. Download it before you leave the page.",
        );
      });
      sessionStorage.work = this.history.work?.id;
      if (this.unsaved.get(work) === ticket) this.unsaved.delete(work);
    });
  }

  discard(works) {
    const ids = works.map(({ id }) => id);
    this.#apply((history) => history.remove(ids));
    return this.attempt(async () => {
      await store.discard(({ id }) => ids.includes(id));
      await Promise.all(works.map(({ key }) => forget(key)));
    });
  }

  // `what` is "result" or "mask".
  download(what) {
    const { work, steps } = this.history;
    this.attempt(async () => {
      const href = URL.createObjectURL(await work.photo.ask(what, { steps }, "blob"));
      make("a", { href, download: work.photo.downloads[what] }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
    });
  }
}
