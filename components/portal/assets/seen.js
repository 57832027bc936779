// No action may act on what its user has not seen. A revision counts as seen once it has stood in view for a moment, and
// for that moment the buttons take no press: it may have been meant for what was there before.
import { isScrolledBack, scrollToLatest } from "./live.js";
import { say } from "./notices.js";
import { SEAT } from "./seat.js";

const STEADY_MS = 800;
const LINE_PX = 24;
const BUTTONS = "[data-guarded] button:not([type=button])";

const controls = () => document.getElementById("controls")?.dataset ?? {};
const isBusy = () => Boolean(document.querySelector("[data-guarded][aria-busy]"));
const isCovered = () => document.hidden || Boolean(document.querySelector("#details:popover-open"));
const customerMessages = () => [...document.querySelectorAll("#messages .message.customer")];
const shown = new Set(customerMessages().map(({ id }) => id));

/** The first of the customer's new messages that has not been in the log's window. A reply can push one out of it. */
function firstUnshown() {
  const frame = document.querySelector(".log")?.getBoundingClientRect();
  for (const message of frame && !isCovered() ? customerMessages() : []) {
    const { top, bottom } = (message.firstElementChild ?? message).getBoundingClientRect();
    if (frame && Math.min(bottom, frame.bottom) - Math.max(top, frame.top) >= LINE_PX) shown.add(message.id);
  }
  return customerMessages().find(({ id }) => !shown.has(id));
}

const isOutOfSight = () => Boolean(firstUnshown()) || isScrolledBack();
const isInView = () => !isCovered() && !isOutOfSight();

let seen = controls().revision;
/** @type {number | undefined} */
let timer;
/** Whether the page changed by itself. A second tap on one's own action needs no word. */
let isNews = false;
let isPressed = false;
let isPressSpoilt = false;
let isMarkingRead = false;
let layoutBefore = "";

export const seenRevision = () => seen;

/** What a press would do, and where. */
function layout() {
  const buttons = [...document.querySelectorAll(BUTTONS)].filter((button) => button.checkVisibility?.() ?? true);
  const places = buttons.map((button) => [
    button.closest("[id]")?.id,
    button.getAttribute("value"),
    Math.round(button.getBoundingClientRect().top),
  ]);
  return JSON.stringify([controls().revision, places]);
}

const isHeld = () => timer !== undefined || isBusy();

function render() {
  for (const button of document.querySelectorAll(BUTTONS)) button.ariaDisabled = isHeld() ? "true" : null;
  document.documentElement.toggleAttribute("data-unseen", seen !== controls().revision && isOutOfSight());
}

/** @param {boolean} byItself */
export function hold(byItself) {
  isNews = byItself || (isNews && timer !== undefined);
  isPressSpoilt ||= isPressed;
  clearTimeout(timer);
  timer = setTimeout(() => {
    timer = undefined;
    if (isInView()) seen = controls().revision;
    markRead();
    render();
  }, STEADY_MS);
  render();
}

/** For the outcome of the user's own action. */
export function holdQuietly() {
  isNews = false;
  hold(false);
}

async function markRead() {
  if (!("unread" in controls()) || seen !== controls().revision || !isInView() || isMarkingRead) return;
  isMarkingRead = true;
  const body = new URLSearchParams({ do: "read", seen_revision: seen ?? "" });
  // If it fails, the next poll still says unread, and it is tried again.
  const request = { method: "POST", headers: SEAT, body, signal: AbortSignal.timeout(20000) };
  await fetch(location.pathname, request).catch(() => {});
  isMarkingRead = false;
}

function catchUp() {
  if (seen !== controls().revision && isInView() && timer === undefined) hold(true);
  render();
}

function showNews() {
  const message = firstUnshown();
  if (message) message.scrollIntoView({ block: "start" });
  else scrollToLatest();
}

// The server gives the links to earlier messages and to templates its latest revision, which the reader may not have seen.
for (const type of ["click", "auxclick", "contextmenu"]) {
  document.addEventListener(type, ({ target }) => {
    if (!(target instanceof HTMLAnchorElement) || !target.matches(".chat a[href*='seen=']")) return;
    const address = new URL(target.href);
    address.searchParams.set("seen", seen ?? "");
    target.href = address.href;
  });
}

document.addEventListener("updating", () => (layoutBefore = layout()));
document.addEventListener("updated", () => {
  if (layout() !== layoutBefore) hold(!isBusy());
  else if (timer === undefined) markRead();
  catchUp();
});
for (const type of ["scroll", "toggle", "visibilitychange"]) document.addEventListener(type, catchUp, true);

document.addEventListener("pointerdown", () => ([isPressed, isPressSpoilt] = [true, isHeld()]), true);
for (const type of ["pointerup", "pointercancel"]) document.addEventListener(type, () => (isPressed = false), true);

document.addEventListener(
  "click",
  (event) => {
    if (!(event.target instanceof Element)) return;
    if (event.target.closest("#to-latest")) showNews();
    const isByPointer = event.detail > 0;
    if (!event.target.closest(BUTTONS) || !(isHeld() || (isByPointer && isPressSpoilt))) return;
    event.preventDefault();
    if (isNews) say("moved", "warn");
  },
  true,
);

// A notice moves all that is below it. The first call comes at once, for a tap that was meant for the last page.
const notices = document.getElementById("notices");
if (notices) new ResizeObserver(() => hold(false)).observe(notices);
hold(false);
