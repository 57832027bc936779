// Keeps one visitor's messages in step with the server. Sending and listing take turns, so nothing shows twice.
import { Refusal, Visitor } from "./visitor.js";

/**
 * @typedef {{id: string, label: string}} Choice
 * @typedef {{text: string, choices: Choice[], file?: {filename: string, url: string} | null}} Rich
 * @typedef {{seq: number, source: string, text: string, rich?: Rich | null, created_at: string}} Message
 * @typedef {{text: string, choice?: string, spoken?: boolean, file?: Blob}} Draft A file's `text` is its name.
 * @typedef {Draft & {id: string, isSent?: boolean}} Outgoing
 * @typedef {object} Screen
 * @property {() => boolean} isWatched
 * @property {() => void} changed
 * @property {(message: Message) => void} heard Someone else has just written.
 * @property {(draft: Draft, status: number) => void} refused
 */

const MINUTE_MS = 60_000;
/** Staff may have the thread, and then no reply is on its way. */
const REPLY_EXPECTED_MS = 6000;

/** @param {Message} message */
export const isOwn = (message) => message.source === "CUSTOMER";

export class Conversation {
  visitor = new Visitor();
  /** @type {Message[]} */
  messages = [];
  /** @type {Outgoing[]} */
  outbox = [];
  isTyping = false;
  /** @type {"offline" | "busy" | "signedOut" | undefined} */
  trouble;
  #screen;
  #timer = 0;
  #failures = 0;
  #activeAt = 0;
  #sentAt = 0;
  #maySendAt = 0;
  #isSyncing = false;
  #isWanted = false;
  #isStopped = false;

  /** @param {Screen} screen */
  constructor(screen) {
    this.#screen = screen;
  }

  get lastSeq() {
    return this.messages.at(-1)?.seq ?? 0;
  }

  get awaitsReply() {
    return this.isTyping || Date.now() - this.#sentAt < REPLY_EXPECTED_MS;
  }

  /** @param {Draft} draft */
  send(draft) {
    // `randomUUID` is missing on a page without HTTPS.
    this.outbox.push({ ...draft, id: crypto.getRandomValues(new Uint32Array(3)).join("-") });
    this.#screen.changed();
    this.sync();
  }

  retry() {
    this.#maySendAt = 0;
    this.sync();
  }

  stop() {
    this.#isStopped = this.visitor.hasLeft = true;
    clearTimeout(this.#timer);
  }

  async sync() {
    this.#isWanted = true;
    if (this.#isSyncing || this.#isStopped) return;
    clearTimeout(this.#timer);
    this.#isSyncing = true;
    this.#isWanted = false;
    let leastPause = 0;
    try {
      await this.#flush();
      await this.#list();
      this.#failures = 0;
      this.trouble = this.outbox.length && Date.now() < this.#maySendAt ? "busy" : undefined;
    } catch (error) {
      const refusal = error instanceof Refusal ? error : undefined;
      this.#failures += 1;
      leastPause = refusal?.status === 429 ? refusal.waitMs : Math.min(1000 * 2 ** this.#failures, MINUTE_MS);
      // One lost poll is not worth a warning.
      if (refusal?.status === 401) this.trouble = "signedOut";
      else if (this.outbox.length || this.#failures > 1) this.trouble = refusal?.status === 429 ? "busy" : "offline";
    }
    this.#isSyncing = false;
    if (this.#isStopped) return;
    const pause = this.#isWanted ? 0 : Math.max(leastPause, this.#pause());
    if (pause < Infinity && this.trouble !== "signedOut") this.#timer = setTimeout(() => this.sync(), pause);
    this.#screen.changed();
  }

  #pause() {
    const isWatched = this.#screen.isWatched();
    const idleMinutes = (Date.now() - this.#activeAt) / MINUTE_MS;
    if (this.awaitsReply && idleMinutes < 1) return isWatched ? 600 : 2000;
    if (idleMinutes < 5 || this.outbox.length) return isWatched ? 2500 : 10_000;
    if (isWatched) return 10_000;
    return idleMinutes < 60 ? MINUTE_MS : Infinity;
  }

  async #flush() {
    for (const outgoing of this.outbox) {
      if (this.#isStopped || Date.now() < this.#maySendAt) return;
      if (outgoing.isSent) continue;
      const { id, text, choice, spoken, file } = outgoing;
      try {
        if (file) await this.visitor.request(`files?${new URLSearchParams({ filename: text, id })}`, file);
        else await this.visitor.request("messages", { id, text, choice, spoken });
        outgoing.isSent = true;
        this.#activeAt = this.#sentAt = Date.now();
      } catch (error) {
        if (!(error instanceof Refusal) || error.status >= 500 || error.status === 401) throw error;
        if (error.status === 429) {
          this.#maySendAt = Date.now() + error.waitMs;
        } else if (!this.#isStopped) {
          this.outbox = this.outbox.filter((other) => other !== outgoing);
          this.#screen.refused(outgoing, error.status);
        }
      }
    }
  }

  async #list() {
    if (this.#isStopped) return;
    const after = this.lastSeq;
    /** @type {{data: Message[], typing: boolean}} */
    const { data, typing } = await (await this.visitor.request(`messages${after ? `?after=${after}` : ""}`)).json();
    if (this.#isStopped) return;
    const hasSent = this.outbox.some(({ isSent }) => isSent);
    if (after && hasSent && !data.some(isOwn)) {
      // The thread was erased or the token ran out, so the numbers have started again.
      this.messages = [];
      this.visitor.seen = 0;
      this.#isWanted = true;
      return;
    }
    this.outbox = this.outbox.filter(({ isSent }) => !isSent);
    this.messages.push(...data);
    this.isTyping = typing;
    for (const message of data) {
      this.#activeAt = Math.max(this.#activeAt, after ? Date.now() : Date.parse(message.created_at));
    }
    const replies = data.slice(after ? 0 : data.map(isOwn).lastIndexOf(true) + 1).filter((one) => !isOwn(one));
    if (data.length && !isOwn(data[data.length - 1])) this.#sentAt = 0;
    if (after || hasSent) replies.forEach(this.#screen.heard);
  }
}
