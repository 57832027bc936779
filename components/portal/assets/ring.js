// Rings for an emergency until someone at this browser has noticed it, and keeps the count in the tab's title.
import { recall, remember } from "./storage.js";

const RING_EVERY_MS = 4000;
const VIBRATION = [400, 200, 400, 200, 400];
const NOTES_HZ = [880, 660, 880, 660];
const NOTE_SECONDS = 0.25;
/** A browser that blocks sound does not say so: it only never starts. */
const START_MS = 1000;
const MOST_NOTICED = 100;

const root = document.documentElement;
const desk = () => document.getElementById("desk")?.dataset ?? {};
let title = document.title;
/** @type {AudioContext | undefined} */
let audio;
/** @type {number | undefined} */
let ringing;
let rings = 0;
let awaitsPermission = false;

/** @param {string} text */
export function setTitle(text) {
  title = text;
}

/** @returns {string[]} Each as `thread@time`. */
function unnoticed() {
  const noticed = recall("noticed") ?? [];
  return (desk().emergencies ?? "").split(" ").filter((mark) => mark && !noticed.includes(mark));
}

/** @param {string[]} marks */
function notice(marks) {
  if (marks.length) remember("noticed", [...(recall("noticed") ?? []), ...marks].slice(-MOST_NOTICED));
  render();
}

function noticeThread(thread = document.getElementById("controls")?.dataset.thread) {
  notice(unnoticed().filter((mark) => mark.startsWith(`${thread}@`)));
}

/** Gives the speaker, if the browser allows sound. */
async function wakeAudio() {
  const context = (audio ??= new AudioContext());
  const blocked = setTimeout(() => root.toggleAttribute("data-sound-blocked", true), START_MS);
  awaitsPermission = true;
  await context.resume();
  awaitsPermission = false;
  clearTimeout(blocked);
  root.removeAttribute("data-sound-blocked");
  return context;
}

async function checkSound() {
  const context = await wakeAudio();
  // An open speaker drains a battery.
  if (ringing === undefined) context.suspend();
}

async function ring() {
  if (!unnoticed().length) return render();
  if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(VIBRATION);
  const turn = ++rings;
  const context = await wakeAudio();
  // Rings that waited for permission would all sound at once.
  if (ringing === undefined || turn !== rings) return;
  const tone = new OscillatorNode(context, { type: "square" });
  NOTES_HZ.forEach((hertz, place) => tone.frequency.setValueAtTime(hertz, context.currentTime + place * NOTE_SECONDS));
  tone.connect(new GainNode(context, { gain: 0.2 })).connect(context.destination);
  tone.start();
  tone.stop(context.currentTime + NOTES_HZ.length * NOTE_SECONDS);
}

function render() {
  const mustRing = unnoticed().length > 0;
  root.toggleAttribute("data-ringing", mustRing);
  if (mustRing && ringing === undefined) {
    ringing = setInterval(ring, RING_EVERY_MS);
    // On a phone it covers the strip.
    /** @type {HTMLElement | null} */ (document.querySelector("#details:popover-open"))?.hidePopover();
    ring();
  } else if (!mustRing && ringing !== undefined) {
    clearInterval(ringing);
    ringing = undefined;
    audio?.suspend();
  }
  const { waiting, emergencies, alarm } = desk();
  document.title = `${Number(waiting) ? `(${waiting}) ` : ""}${emergencies ? `🚨 ${alarm} · ` : ""}${title}`;
}

// A conversation that was left open proves nothing, and nor does typing that was under way, so it takes a touch.
for (const type of ["click", "keydown"]) {
  document.addEventListener(type, ({ target }) => {
    const touched = type === "click" && target instanceof Element ? target : undefined;
    if (touched?.closest("#stop-ringing")) notice(unnoticed());
    else if (touched?.closest(".chat")) noticeThread();
    // The console's way into a conversation.
    else if (touched?.closest(".waiting button")) noticeThread(touched.closest(".waiting")?.id);
    if (awaitsPermission) checkSound();
  });
}
document.addEventListener("updated", render);
if (document.hidden) render();
else noticeThread();
// The inbox says so before there is anything to miss.
if (document.querySelector(".inbox")) checkSound();
