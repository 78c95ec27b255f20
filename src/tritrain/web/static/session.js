// The open table as this tab knows it, and the changes that are on their way to the disk.

import { call } from "./api.js";

const RETRY_MS = 1000;
const NOUNS = {
  classes: { one: "class", One: "Class", many: "classes", Many: "Classes" },
  tags: { one: "tag", One: "Tag", many: "tags", Many: "Tags" },
};

/** Fires "status" for news from the server, and "saving" when the outbox or the trouble changes. */
export class Session extends EventTarget {
  status = null;
  outbox = [];
  trouble = null; // A Refusal that stands in the way of saving.
  #newClasses = new Set();
  #timer;
  #polls = 0;
  #isClosed = false;

  constructor(about) {
    super();
    this.about = about;
    this.noun = NOUNS[about.task]; // Amounts have none.
  }

  call(name, fields) {
    return call(name, { session: this.about.id, ...fields });
  }

  /** In the order of their keys, with any that are still being saved. */
  get classes() {
    return [...new Set([...this.status.classes.map(({ name }) => name), ...this.#newClasses])];
  }

  /** Changes are sent in order. `saved` settles once this one is on disk, or is refused. */
  change(name, fields) {
    const id = fields.change ?? crypto.randomUUID();
    if (this.noun) for (const name of [fields.label ?? []].flat()) this.#newClasses.add(name);
    const saved = new Promise((resolve, reject) => {
      this.outbox.push({ name, fields: { ...fields, change: id }, resolve, reject });
    });
    this.#tell("saving");
    if (this.outbox.length === 1) this.#send();
    return { id, saved };
  }

  undo(id) {
    return this.change("undo", { change: id }).saved;
  }

  async allSaved() {
    while (this.outbox.length) await new Promise((wake) => setTimeout(wake, 50));
  }

  async poll() {
    const turn = ++this.#polls;
    const wasSaved = !this.outbox.length;
    clearTimeout(this.#timer);
    try {
      const status = await this.call("status");
      if (turn !== this.#polls) return;
      if (!this.outbox.length) this.#setTrouble(null);
      const hadNew = wasSaved && !this.outbox.length && this.#newClasses.size;
      if (hadNew) this.#newClasses.clear();
      if (hadNew || JSON.stringify(status) !== JSON.stringify(this.status)) {
        this.status = status;
        this.#tell("status");
      }
    } catch (refusal) {
      this.#setTrouble(refusal);
    }
    if (turn !== this.#polls || this.#isClosed) return;
    const isBusy = this.status?.is_learning || this.status?.export.stage;
    this.#timer = setTimeout(() => this.poll(), isBusy ? 300 : 1500);
  }

  close() {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  async #send() {
    while (this.outbox.length) {
      const { name, fields, resolve, reject } = this.outbox[0];
      try {
        const answer = await this.call(name, fields);
        resolve(answer);
      } catch (refusal) {
        if (refusal.mayPass) {
          this.#setTrouble(refusal);
          await new Promise((wake) => setTimeout(wake, RETRY_MS));
          continue;
        }
        reject(refusal);
      }
      this.outbox.shift();
      this.trouble = null;
      this.#tell("saving");
    }
    this.poll();
  }

  #setTrouble(refusal) {
    if (refusal?.message === this.trouble?.message) return;
    this.trouble = refusal;
    this.#tell("saving");
  }

  #tell(kind) {
    if (!this.#isClosed) this.dispatchEvent(new Event(kind));
  }
}
