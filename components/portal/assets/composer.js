// Sending a message once. A send that got no answer is remembered: the same text then goes as the same request, which
// Recado takes once, and other text goes as a new one.
import { setDraft } from "./drafts.js";
import { say } from "./notices.js";
import { recall, remember } from "./storage.js";

/**
 * @typedef {object} Attempt
 * @property {string} text
 * @property {string} once Its idempotency key.
 * @property {string | null} seen
 * @property {string} after The id of the last message before it, if there was one.
 */

const box = document.querySelector("#composer textarea");
const name = box instanceof HTMLElement ? `thread/${box.dataset.draft ?? location.search}/attempt` : "";
const messages = () => [...document.querySelectorAll("#messages .message")];

/** `randomUUID` is missing over plain HTTP. */
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** @param {URLSearchParams} body */
export function beginSend(body) {
  const text = body.get("text") ?? "";
  /** @type {Attempt | undefined} */
  const earlier = recall(name);
  const attempt =
    earlier?.text.trim() === text.trim()
      ? earlier
      : { text, once: newKey(), seen: body.get("seen_revision"), after: messages().at(-1)?.id ?? "" };
  remember(name, attempt);
  body.set("text", attempt.text);
  body.set("once", attempt.once);
  if (attempt.seen !== null) body.set("seen_revision", attempt.seen);
}

/** @param {boolean} wasSent Or else it was refused for certain. */
export function endSend(wasSent) {
  const sent = recall(name)?.text.trim();
  remember(name, undefined);
  if (!wasSent || !sent || !(box instanceof HTMLTextAreaElement)) return;
  // The next message may have been begun while this one was on its way.
  const typed = box.value.trimStart();
  if (typed.startsWith(sent)) setDraft(box, typed.slice(sent.length).trimStart());
}

/** The conversation may show that a send with no answer did arrive. */
function lookForArrival() {
  /** @type {Attempt | undefined} */
  const attempt = recall(name);
  if (!attempt || box?.closest("[aria-busy]")) return;
  const all = messages();
  const place = all.findIndex((message) => message.id === attempt.after);
  if (attempt.after && place < 0) return;
  const texts = all.slice(place + 1).map((message) => message.querySelector(".person > .bubble")?.textContent?.trim());
  if (!texts.includes(attempt.text.trim())) return;
  endSend(true);
  say("arrived", "good");
}

if (box instanceof HTMLTextAreaElement) {
  box.addEventListener("keydown", (event) => {
    // On a phone, Enter is the only way to a new line.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    if (!document.querySelector("#send:disabled")) box.form?.requestSubmit();
  });
  document.addEventListener("updated", lookForArrival);
  lookForArrival();
}
