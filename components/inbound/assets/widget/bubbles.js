// How one message looks.
import { isOwn } from "./conversation.js";
import { element, icon, textButton } from "./elements.js";
import { locale, words } from "./words.js";

/** @import { Choice, Draft, Message } from "./conversation.js" */

/** It leaves out the punctuation that follows an address in a sentence. */
export const WEB_ADDRESS = /(https?:\/\/(?:[^\s<>"()]|\([^\s<>"()]*\))*(?:[^\s<>"().,;:!?'\]]|\([^\s<>"()]*\)))/gi;
/** How the server writes a visitor's file. */
const OWN_FILE = /^\[(?:image\] (.+)|document: (.+)\])$/;

/**
 * @param {string} href
 * @param {(Node | string)[]} label
 */
const link = (href, ...label) => element("a", { href, target: "_blank", rel: "noopener noreferrer" }, ...label);

/** @param {string} text */
const linked = (text) => text.split(WEB_ADDRESS).map((part, place) => (place % 2 ? link(part, part) : part));

/**
 * @param {"you" | "agent" | "person"} author
 * @param {(Node | string)[]} content
 */
function bubble(author, content) {
  const name = element("span", { class: author === "person" ? "note" : "unseen" }, words[author]);
  return element("div", { class: `message ${author}` }, name, element("p", { dir: "auto" }, ...content));
}

/** @param {string} text */
export const greetingBubble = (text) => bubble("agent", linked(text));

/** @param {Draft} draft */
export function unsentBubble({ text, file }) {
  const drawn = bubble("you", file ? [icon("clip"), text] : [text]);
  drawn.append(element("span", { class: "note" }, words.sending));
  return drawn;
}

/**
 * @param {Message} message
 * @param {(choice: Choice) => void} choose
 */
export function messageBubble(message, choose) {
  const { text, choices, file } = message.rich ?? { text: message.text, choices: [] };
  const ownFile = isOwn(message) && text.match(OWN_FILE);
  /** @type {(Node | string)[]} */
  const content = ownFile ? [icon("clip"), ownFile[1] ?? ownFile[2]] : linked(text);
  if (file && /^https?:\/\//i.test(file.url))
    content.push(text ? "\n" : "", link(file.url, icon("clip"), file.filename));
  const drawn = bubble(isOwn(message) ? "you" : message.source.startsWith("HUMAN_") ? "person" : "agent", content);
  drawn.title = new Date(message.created_at).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });
  const buttons = choices.map((choice) => textButton(choice.label, () => choose(choice)));
  if (buttons.length) drawn.append(element("div", { class: "choices" }, ...buttons));
  return drawn;
}
