// Keeps the page up to date. After each change, the document gets an `updated` event.
import { morph } from "./morph.js";
import { showElsewhere, showOffline } from "./notices.js";
import { SEAT } from "./seat.js";
import { forgetAll } from "./storage.js";
import { localiseTimes } from "./times.js";

const POLL_MS = 2000;
const SELDOM_POLL_MS = 5000;
const HIDDEN_POLL_MS = 15000;
const PATIENCE_MS = 20000;
let finishedPosts = 0;
/** @type {WeakSet<Element>} */
const followed = new WeakSet();

/** A poll that started before a post must not undo it. */
export function outdatePolls() {
  finishedPosts += 1;
}

/** @param {Response} response */
export async function parse(response) {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  localiseTimes(page);
  return page;
}

export function isScrolledBack() {
  return (document.querySelector(".log")?.scrollTop ?? 0) < -40;
}

export function scrollToLatest() {
  document.querySelector(".log")?.scrollTo(0, 0);
}

/** @param {Iterable<Element>} regions */
export function update(regions) {
  document.dispatchEvent(new Event("updating"));
  const focused = document.activeElement;
  // The log is anchored at its end, so a new message would move what is being read further up.
  const log = document.querySelector(".log");
  const fromTop = log && isScrolledBack() ? log.scrollHeight + log.scrollTop : undefined;
  for (const region of regions) {
    const shown = document.getElementById(region.id);
    if (shown) morph(shown, region);
  }
  if (log && fromTop !== undefined) log.scrollTop = fromTop - log.scrollHeight;
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
  document.dispatchEvent(new Event("updated"));
}

/** @param {string} address */
async function poll(address) {
  const before = finishedPosts;
  try {
    const response = await fetch(address, { headers: SEAT, signal: AbortSignal.timeout(PATIENCE_MS) });
    if (response.redirected) {
      // The sign-in has ended. Asking for this page again makes it the one to come back to.
      forgetAll();
      return location.reload();
    }
    // It goes on asking, since the browser may come back to this seat.
    showElsewhere(response.status === 409);
    if (response.status === 409) return showOffline(false);
    if (response.status === 404) return location.assign("/portal/inbox");
    if (!response.ok) throw new Error(response.statusText);
    const page = await parse(response);
    if (before === finishedPosts) update(page.querySelectorAll("[data-live]"));
    showOffline(false);
  } catch {
    // A page that looks quiet but is cut off would hide an emergency.
    showOffline(true);
  }
}

/** For a change that the script itself has made. */
export function refresh() {
  outdatePolls();
  return poll(location.href);
}

/** @param {number} ms Cut short when the tab is shown or hidden, or the network is back. */
function rest(ms) {
  const over = new AbortController();
  return new Promise((resolve) => {
    setTimeout(resolve, ms);
    document.addEventListener("visibilitychange", resolve, { signal: over.signal });
    addEventListener("online", resolve, { signal: over.signal });
  }).then(() => over.abort());
}

/** @param {HTMLElement} source It is followed until an update takes its address away. */
async function follow(source) {
  followed.add(source);
  const pause = "seldom" in source.dataset ? SELDOM_POLL_MS : POLL_MS;
  if (!source.matches("[data-live]") && !source.querySelector("[data-live]")) await poll(source.dataset.poll ?? "");
  while (source.isConnected && source.dataset.poll) {
    await rest(document.hidden ? HIDDEN_POLL_MS : pause);
    if (source.dataset.poll) await poll(source.dataset.poll);
  }
  followed.delete(source);
}

export function startPolling() {
  for (const source of document.querySelectorAll("[data-poll]")) {
    if (source instanceof HTMLElement && !followed.has(source)) follow(source);
  }
}
