// Pages work without this script. It adds live updates, local times, and posts that leave the page in place.
import { morph } from "./morph.js";

const POLL_MS = 2000;
const HIDDEN_POLL_MS = 15000;
const toast = /** @type {HTMLElement} */ (document.getElementById("toast"));
const offline = toast.dataset.offline ?? "";
const { lang } = document.documentElement;
/** The reader's own region, for the language of the page. */
const locale = navigator.languages.find((tag) => tag.startsWith(lang)) ?? lang;
let title = document.title;
/** Counts finished posts, so that a poll that started before one cannot undo it. */
let posts = 0;

/** @param {ParentNode} root */
function localiseTimes(root) {
  const today = new Date().toDateString();
  const format = (/** @type {Intl.DateTimeFormatOptions} */ options) => new Intl.DateTimeFormat(locale, options);
  const clock = format({ timeStyle: "short" });
  const dated = format({ month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
  for (const time of root.querySelectorAll("time")) {
    const at = new Date(time.dateTime);
    time.textContent = (time.dataset.style === "short" && at.toDateString() === today ? clock : dated).format(at);
    time.title = at.toLocaleString(locale);
  }
}

function closeDropdown() {
  document.querySelector(".dropdown")?.removeAttribute("open");
}

function refresh() {
  for (const field of document.querySelectorAll("[data-when]")) {
    if (!(field instanceof HTMLElement)) continue;
    const choice = document.getElementById(`in-${field.dataset.when}`);
    field.hidden = choice instanceof HTMLSelectElement && !field.dataset.is?.split(" ").includes(choice.value);
  }
  const waiting = Number(document.getElementById("list")?.dataset.waiting);
  document.title = waiting ? `(${waiting}) ${title}` : title;
}

/** @param {Response} response */
async function parse(response) {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  localiseTimes(page);
  return page;
}

/** @param {Iterable<Element>} regions */
function update(regions) {
  const focused = document.activeElement;
  // The log is anchored at its end, so a new message would move what is being read further up.
  const log = document.querySelector(".log");
  const fromTop = log && log.scrollTop < -40 ? log.scrollHeight + log.scrollTop : undefined;
  for (const region of regions) {
    const shown = document.getElementById(region.id);
    if (shown) morph(shown, region);
  }
  if (log && fromTop !== undefined) log.scrollTop = fromTop - log.scrollHeight;
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
  refresh();
}

async function poll() {
  const address = document.querySelector("[data-poll]")?.getAttribute("data-poll");
  if (!address) return;
  const before = posts;
  try {
    const response = await fetch(address, { signal: AbortSignal.timeout(20000) });
    if (response.redirected) return location.assign(response.url);
    if (response.status === 404) return location.assign("/portal/inbox");
    if (!response.ok) throw new Error(response.statusText);
    const page = await parse(response);
    if (before === posts) update(page.querySelectorAll("[data-live]"));
    if (toast.textContent === offline) toast.textContent = "";
  } catch {
    // An inbox that looks quiet but is cut off would hide an emergency.
    toast.textContent = offline;
  }
  setTimeout(poll, document.hidden ? HIDDEN_POLL_MS : POLL_MS);
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function post(form, button) {
  const body = new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));
  const response = await fetch(form.action, { method: "POST", body });
  if (response.redirected && new URL(response.url).pathname !== location.pathname) return location.assign(response.url);
  const page = await parse(response);
  const main = page.getElementById("main");
  posts += 1;
  if (!main) {
    toast.textContent = page.getElementById("failure")?.textContent ?? offline;
    return;
  }
  const typed = form.querySelector("textarea")?.value ?? "";
  const sent = body.get("text") ?? "";
  title = page.title;
  if (main.dataset.address) history.replaceState(null, "", main.dataset.address);
  update([main]);
  if (response.ok) form.reset();
  // The server may have completed a text area, as it does a tool's schema.
  else if (form.id === "form") for (const area of form.querySelectorAll("textarea")) area.value = area.defaultValue;
  if (form.id === "composer" && response.ok) {
    // The next message may have been begun while this one was on its way.
    for (const area of form.querySelectorAll("textarea")) area.value = typed.replace(sent, "");
    document.querySelector(".log")?.scrollTo(0, 0);
  }
  refresh();
  const invalid = document.querySelector("[aria-invalid]");
  if (invalid instanceof HTMLElement) invalid.focus();
  else document.querySelector(".page .notice")?.scrollIntoView({ block: "center" });
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  // A tool's form has a field named "method", which hides the property.
  if (!(form instanceof HTMLFormElement) || form.getAttribute("method") !== "post" || "plain" in form.dataset) return;
  event.preventDefault();
  const question = event.submitter?.dataset.confirm;
  if (form.ariaBusy || (question && !confirm(question))) return;
  form.ariaBusy = "true";
  toast.textContent = "";
  await post(form, event.submitter).catch(() => (toast.textContent = offline));
  form.ariaBusy = null;
});

document.addEventListener("change", async ({ target }) => {
  if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement)) return;
  if (target.form && "auto" in target.form.dataset) target.form.requestSubmit();
  const area = document.getElementById(target.dataset.into ?? "");
  const file = target instanceof HTMLInputElement && target.files?.[0];
  if (file && area instanceof HTMLTextAreaElement) area.value = await file.text();
  refresh();
});

document.addEventListener("keydown", (event) => {
  const area = event.target;
  if (event.key === "Escape") closeDropdown();
  if (!(area instanceof HTMLTextAreaElement) || area.form?.id !== "composer") return;
  // On a phone, Enter is the only way to a new line.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || matchMedia("(pointer: coarse)").matches) return;
  event.preventDefault();
  area.form.requestSubmit();
});

document.addEventListener("click", async ({ target }) => {
  if (target instanceof Element && !target.closest(".dropdown summary")) closeDropdown();
  if (target === toast) toast.textContent = "";
  if (!(target instanceof HTMLElement) || !target.dataset.copy || !target.previousElementSibling) return;
  // Over plain HTTP there is no clipboard, and the text is left selected.
  getSelection()?.selectAllChildren(target.previousElementSibling);
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(target.previousElementSibling.textContent ?? "");
  target.textContent = target.dataset.copy;
});

localiseTimes(document);
refresh();
document.querySelector(".thread[aria-current]")?.scrollIntoView({ block: "nearest" });
setTimeout(poll, POLL_MS);
