// A photo's file, and requests about it. The server holds only a copy, which it may have lost.

import { post, request } from "../request.js";

export class Photo {
  // Has the server's description too: key, width, height, notes, and the names of downloads.
  static async open(file, name) {
    const photo = Object.assign(new Photo(), { file, name });
    await photo.#send();
    return photo;
  }

  async #send() {
    const path = `/photos?name=${encodeURIComponent(this.name)}`;
    Object.assign(this, await request(path, { method: "POST", body: this.file }));
  }

  async ask(what, question, read) {
    const attempt = () => post(`/photos/${this.key}/${what}`, question, read);
    try {
      return await attempt();
    } catch (error) {
      if (error.status !== 410) throw error;
      await this.#send();
      return attempt();
    }
  }
}

// A server that is not running has forgotten already.
export const forget = (key) => request(`/photos/${key}`, { method: "DELETE" }).catch(() => {});
