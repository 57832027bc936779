// Brings the panel up to date with a conversation.
import { greetingBubble, messageBubble, unsentBubble } from "./bubbles.js";
import { isOwn } from "./conversation.js";
import { element, textButton } from "./elements.js";
import { scroller, ui } from "./panel.js";
import { settings } from "./settings.js";
import { words } from "./words.js";

/** @import { Choice, Conversation, Message } from "./conversation.js" */

const NEAR_END_PX = 60;

/** @type {Message[] | undefined} */
let drawnMessages;
let drawnCount = 0;

export const scrollToEnd = () => (scroller.scrollTop = scroller.scrollHeight);

/**
 * Leaves alone a visitor who has scrolled back to read.
 * @param {() => void} change
 */
export function keepingEndInView(change) {
  const wasAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PX;
  change();
  if (wasAtEnd) scrollToEnd();
}

/**
 * Only adds to the log, since a screen reader reads out whatever enters it.
 * @param {Conversation} conversation
 * @param {(choice: Choice) => void} choose
 */
export function drawMessages({ messages, outbox }, choose) {
  if (messages !== drawnMessages) {
    ui.log.replaceChildren(settings.greeting ? greetingBubble(settings.greeting) : "");
    [drawnMessages, drawnCount] = [messages, 0];
  }
  const removeChoices = () => ui.log.querySelectorAll(".choices").forEach((choices) => choices.remove());
  for (const message of messages.slice(drawnCount)) {
    if (isOwn(message)) removeChoices();
    ui.log.append(messageBubble(message, choose));
  }
  drawnCount = messages.length;
  if (outbox.length) removeChoices();
  ui.outbox.replaceChildren(...outbox.map(unsentBubble));
}

/** @param {number} count */
export function drawUnread(count) {
  ui.badge.textContent = count ? String(count) : "";
  ui.launcher.setAttribute("aria-label", count ? `${words.open} (${count} ${words.unread})` : words.open);
}

/** @param {string} text */
export function drawStatus(text) {
  if (ui.status.textContent !== text) ui.status.textContent = text;
}

/**
 * With no text, takes the notice away.
 * @param {string} [text]
 * @param {Record<string, () => void>} [actions] By label.
 */
export function drawNotice(text, actions = {}) {
  if (ui.notice.matches(":focus-within")) scroller.focus();
  const buttons = Object.entries({ ...actions, [words.dismiss]: () => drawNotice() });
  const content = [element("p", {}, text ?? ""), ...buttons.map(([label, act]) => textButton(label, act))];
  keepingEndInView(() => ui.notice.replaceChildren(...(text ? content : [])));
}
