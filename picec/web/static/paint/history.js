// Undo and redo. A work is a photo and the steps taken on it, of which `position` are in force.
// No step waits for the server, so steps always stand in the order in which they were taken.

export const newWork = (photo) => ({ id: crypto.randomUUID(), photo, steps: [], position: 0 });

export class History {
  works = []; // in the order of their opening
  at = -1;

  get work() {
    return this.works[this.at];
  }

  get steps() {
    return this.work?.steps.slice(0, this.work.position) ?? [];
  }

  get canUndo() {
    return this.work?.position > 0 || this.at > 0;
  }

  get canRedo() {
    return this.work?.position < this.work?.steps.length || this.at < this.works.length - 1;
  }

  undo() {
    if (this.work.position) this.work.position--;
    else this.at--;
  }

  redo() {
    if (this.work.position < this.work.steps.length) this.work.position++;
    else this.at++;
  }

  add(step) {
    this.#dropRedo();
    this.work.position = this.work.steps.push(step);
  }

  open(work) {
    this.#dropRedo();
    this.remove([work.id]);
    this.at = this.works.push(work) - 1;
  }

  remove(ids) {
    const stays = (work) => !ids.includes(work.id);
    const upToHere = this.works.slice(0, this.at + 1).filter(stays).length;
    this.works = this.works.filter(stays);
    this.at = Math.min(Math.max(upToHere, 1), this.works.length) - 1;
  }

  #dropRedo() {
    this.works.splice(this.at + 1);
    this.work?.steps.splice(this.work.position);
  }
}
