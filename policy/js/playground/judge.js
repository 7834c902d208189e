// Runs the module in a worker, so that typing never waits for it. Only the latest work is answered.

/** @import { Answer, Work } from "./types.js" */

const TIME_LIMIT_SECONDS = 30;

export class Judge {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Work | undefined} */
  #next;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #deadline;

  /**
   * @param {{module: string, worker: string}} code The module in base64, and the worker's script.
   * @param {(answer: Answer) => void} show
   */
  constructor({ module, worker }, show) {
    this.module = module;
    this.script = URL.createObjectURL(new Blob([worker], { type: "text/javascript" }));
    this.show = show;
  }

  /** @param {Work} work */
  ask(work) {
    this.#next = work;
    if (this.#deadline === undefined) this.#send();
  }

  #send() {
    if (!this.#worker) {
      this.#worker = new Worker(this.script);
      this.#worker.addEventListener("message", ({ data }) => this.#finish(data));
      this.#worker.addEventListener("error", ({ message }) => this.#abandon(`usher failed on this input: ${message}`));
      this.#worker.postMessage(this.module);
    }
    this.#worker.postMessage(this.#next);
    this.#next = undefined;
    this.#deadline = setTimeout(() => this.#abandon(`it takes more than the limit of ${TIME_LIMIT_SECONDS} seconds`), TIME_LIMIT_SECONDS * 1000);
  }

  /** @param {string} why */
  #abandon(why) {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#finish({ tone: "deny", summary: `Nothing was checked: ${why}.` });
  }

  /** @param {Answer} answer */
  #finish(answer) {
    clearTimeout(this.#deadline);
    this.#deadline = undefined;
    if (this.#next) this.#send();
    else this.show(answer);
  }
}
