// The web chat: joins what the visitor does to the conversation, the call and the panel.
// The server makes one script of these modules, by lines. So an import or a comment has its lines to itself, an import
// takes only one, and no two modules share a top-level name. A new module joins the list in `web_chat/pages.rs`.
import { attachment } from "./widget/attachments.js";
import { Call, canCall } from "./widget/call.js";
import { Conversation, isOwn } from "./widget/conversation.js";
import { drawMessages, drawNotice, drawStatus, drawUnread, keepingEndInView, scrollToEnd } from "./widget/drawing.js";
import { host, mount, panel, scroller, ui } from "./widget/panel.js";
import { settings } from "./widget/settings.js";
import { forgetVisitor } from "./widget/visitor.js";
import { words } from "./widget/words.js";

/** As in the style sheet. */
const smallScreen = matchMedia("(max-width: 520px), (max-height: 480px)");
const touchScreen = matchMedia("(pointer: coarse)");

const call = new Call({
  isWaiting: () => conversation.outbox.length > 0 || conversation.awaitsReply,
  said: (text) => send({ text, spoken: true }),
  changed: update,
  dropped: (reason) => drawNotice(words[reason]),
});
let conversation = newConversation();
/** @type {Conversation["trouble"]} */
let shownTrouble;

function isWatched() {
  return panel.open && !document.hidden;
}

function newConversation() {
  return new Conversation({ isWatched, changed: update, heard: (message) => call.speak(message), refused });
}

function update() {
  if (!host.isConnected) {
    conversation.stop();
    return call.end();
  }
  const { visitor, messages, outbox, trouble, isTyping, lastSeq } = conversation;
  if (trouble !== shownTrouble) {
    shownTrouble = trouble;
    drawNotice(trouble && `${words[trouble]} ${words.emergency}`, { [words.retry]: () => conversation.retry() });
  }
  call.listenIfDue();
  keepingEndInView(() => {
    drawMessages(conversation, choose);
    drawStatus(call.recognition ? words.listening : call.isOn ? words.onCall : isTyping ? words.typing : "");
  });
  if (isWatched()) visitor.see(lastSeq);
  drawUnread(messages.filter((message) => !isOwn(message) && message.seq > visitor.seen).length);
  ui.afresh.hidden = Boolean(settings.identity) || !(messages.length || outbox.length);
  ui.call.classList.toggle("on", call.isOn);
  ui.call.setAttribute("aria-label", (ui.call.title = call.isOn ? words.hangUp : words.call));
}

/** Makes no request for someone who has never used the chat. */
function refresh() {
  // A page that the Back button restores has missed the storage events.
  if (conversation.visitor.isReplaced) return changeVisitor();
  update();
  if (conversation.visitor.token || conversation.outbox.length || (settings.identity && panel.open))
    conversation.sync();
}

/** @param {import("./widget/conversation.js").Draft} draft */
function send(draft) {
  if (!shownTrouble) drawNotice();
  conversation.send(draft);
  scrollToEnd();
}

/** @type {import("./widget/conversation.js").Screen["refused"]} */
function refused({ text, file }, status) {
  if (!file) setText([text, ui.text.value].join("\n").trim());
  if (file && status === 413) drawNotice(words.largeFile);
  else if (file && [415, 422].includes(status)) drawNotice(words.badFile);
  else drawNotice(`${words.refused} ${words.emergency}`);
}

/** @param {import("./widget/conversation.js").Choice} choice */
function choose({ id, label }) {
  focusPanel();
  send({ text: label, choice: id });
}

/** On a touch screen, focus in the field would cover the conversation with a keyboard. */
function focusPanel() {
  (touchScreen.matches ? scroller : ui.text).focus();
}

/** @param {string} text */
function setText(text) {
  ui.text.value = text;
  fitText();
}

function fitText() {
  keepingEndInView(() => {
    ui.text.style.height = "";
    if (ui.text.value) ui.text.style.height = `${ui.text.scrollHeight + 2}px`;
  });
}

function sendTyped() {
  const text = ui.text.value.trim();
  ui.text.focus();
  if (!text) return;
  setText("");
  send({ text });
}

async function sendChosenFile() {
  const [file, chosenIn] = [ui.picker.files?.[0], conversation];
  const draft = file && (await attachment(file));
  ui.picker.value = "";
  if (typeof draft === "string") drawNotice(words[draft]);
  else if (draft && chosenIn === conversation) send(draft);
}

function openPanel() {
  ui.launcher.hidden = true;
  // Where it covers the page, the page must not take focus.
  if (smallScreen.matches) panel.showModal();
  else panel.show();
  focusPanel();
  refresh();
  scrollToEnd();
}

function closePanel() {
  call.end();
  panel.close();
  ui.launcher.hidden = false;
  ui.launcher.focus();
}

/** Takes up whichever visitor is now stored, if any. */
function changeVisitor() {
  call.end();
  conversation.stop();
  conversation = newConversation();
  drawNotice();
  refresh();
}

function askToStartAfresh() {
  drawNotice(words.afreshQuestion, {
    [words.afresh]() {
      forgetVisitor();
      setText("");
      changeVisitor();
      focusPanel();
    },
  });
  ui.notice.querySelector("button")?.focus();
}

function toggleCall() {
  if (call.isOn) return call.end();
  if (!shownTrouble) drawNotice();
  call.start();
}

/**
 * Enter and Escape also settle what an input method is composing. Safari says so only by the key's code.
 * @param {KeyboardEvent} event
 */
function onKey(event) {
  if (event.isComposing || event.keyCode === 229) return;
  if (event.key === "Escape" && !settings.fillsPage) closePanel();
  else if (event.key === "Enter" && !event.shiftKey && event.target === ui.text) sendTyped();
  else return;
  event.preventDefault();
}

function start() {
  mount();
  ui.call.hidden = !(settings.callButton && canCall);
  ui.close.hidden = ui.launcher.hidden = panel.open = settings.fillsPage;
  ui.launcher.onclick = openPanel;
  ui.close.onclick = closePanel;
  // A phone's back gesture closes a modal dialog by itself.
  panel.onclose = () => {
    if (!panel.open && ui.launcher.hidden) closePanel();
  };
  ui.call.onclick = toggleCall;
  ui.afresh.onclick = askToStartAfresh;
  ui.attach.onclick = () => ui.picker.click();
  ui.picker.onchange = sendChosenFile;
  ui.send.onclick = sendTyped;
  ui.text.oninput = fitText;
  panel.onkeydown = onKey;
  addEventListener("online", refresh);
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  addEventListener("storage", () => conversation.visitor.isReplaced && refresh());
  refresh();
}

if (document.body) start();
else document.addEventListener("DOMContentLoaded", start);
