// Posts that leave the page in place.
import { beginSend, endSend } from "./composer.js";
import { draftsIn, forgetThread, setDraft } from "./drafts.js";
import { outdatePolls, parse, scrollToLatest, update } from "./live.js";
import { say, show, showOffline } from "./notices.js";
import { setTitle } from "./ring.js";
import { holdQuietly, seenRevision } from "./seen.js";

const SLOW_MS = 6000;
/** After this the inbox stops waiting. Elsewhere a post may be running a model or an import. */
const INBOX_PATIENCE_MS = 20000;
/** Only now is the request cut off, since that could stop Recado halfway. */
const LONGEST_MS = 600000;

/**
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} body
 */
async function exchange(form, body) {
  const request = fetch(form.action, { method: "POST", body, signal: AbortSignal.timeout(LONGEST_MS) });
  const answer = request.then(async (response) => ({ response, page: await parse(response) }));
  if (!form.closest(".inbox")) return answer;
  /** @type {number[]} */
  const timers = [setTimeout(() => say("slow", "warn"), SLOW_MS)];
  /** @type {Promise<undefined>} */
  const tooLate = new Promise((resolve) => timers.push(setTimeout(resolve, INBOX_PATIENCE_MS)));
  return Promise.race([answer, tooLate]).finally(() => timers.forEach(clearTimeout));
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function post(form, button) {
  const body = new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));
  const isMessage = form.id === "composer";
  if (body.has("seen_revision")) body.set("seen_revision", seenRevision() ?? "");
  if (isMessage) beginSend(body);
  const answer = await exchange(form, body).catch(() => showOffline(true));
  if (!answer) return say(isMessage ? "unsent" : "unconfirmed");

  const { response, page } = answer;
  const main = page.getElementById("main");
  outdatePolls();
  // A page that follows a redirect may fail although the post did not.
  const isDone = response.redirected ? !response.url.includes("/portal/sign-in") : response.ok;
  if (isMessage && (isDone || response.status === 422)) endSend(isDone);
  if (isDone && !isMessage) for (const box of draftsIn(form)) setDraft(box, "");
  if (isDone && form.dataset.thread && body.get("do") === "erase") forgetThread(form.dataset.thread);
  if (response.redirected && new URL(response.url).pathname !== location.pathname) return location.assign(response.url);
  if (!main) {
    const failure = page.getElementById("failure");
    failure?.removeAttribute("id");
    return failure ? show(failure) : say(isMessage && !isDone ? "unsent" : "unconfirmed");
  }

  show("");
  setTitle(page.title);
  if (main.dataset.address) history.replaceState(null, "", main.dataset.address);
  update([...page.querySelectorAll("#desk[data-live]"), main]);
  // On a phone, the details would cover the refusal.
  if (!response.ok && form.closest("#details:popover-open")) document.getElementById("details")?.hidePopover();
  if (isMessage || form.matches(".options") || response.status === 409) scrollToLatest();
  if (!isMessage && !form.closest(".inbox")) showOutcome(form, response.ok);
}

/** A record's standing warnings say least about what was just done. */
function outcome() {
  const kinds = ["[role=alert]", ":not(.standing)", ""];
  return kinds.map((kind) => document.querySelector(`.page .notice${kind}`)).find(Boolean);
}

/**
 * The server gives back all that was typed but secrets, and may have completed it or brought it up to date.
 * @param {HTMLFormElement} form
 */
function showAnswered(form) {
  const secrets = [...form.querySelectorAll("input")].filter((box) => box.type === "password");
  const typed = secrets.map((box) => box.value);
  form.reset();
  secrets.forEach((box, at) => (box.value = typed[at]));
}

/**
 * @param {HTMLFormElement} form
 * @param {boolean} wasAccepted
 */
function showOutcome(form, wasAccepted) {
  if (wasAccepted) form.reset();
  else if (form.id === "form") showAnswered(form);
  form.dispatchEvent(new Event("change", { bubbles: true }));
  const invalid = document.querySelector("[aria-invalid]");
  if (invalid instanceof HTMLElement) invalid.focus();
  else
    outcome()?.scrollIntoView({
      block: "center",
    });
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  // A tool's form has a field named "method", which hides the property.
  if (!(form instanceof HTMLFormElement) || form.getAttribute("method") !== "post" || "plain" in form.dataset) return;
  event.preventDefault();
  const question = event.submitter?.dataset.confirm;
  if (form.ariaBusy || (question && !confirm(question))) return;
  const isGuarded = "guarded" in form.dataset;
  form.ariaBusy = "true";
  if (isGuarded) holdQuietly();
  show("");
  await post(form, event.submitter).finally(() => (form.ariaBusy = null));
  if (isGuarded) holdQuietly();
});
