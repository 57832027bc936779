// Pages work without scripts. These add live updates, local times, posts that leave the page in place, and the alarm.
// The ring comes before what measures the page, since it changes the banner.
import "./ring.js";
import "./seen.js";
import "./posts.js";
import "./files.js";
import "./previews.js";
import "./search.js";
import "./uploads.js";
import "./notifications.js";
import { startPolling } from "./live.js";
import { localiseTimes } from "./times.js";

/** @param {Element | null} [except] */
function closeDropdowns(except) {
  for (const dropdown of document.querySelectorAll(".dropdown")) {
    if (dropdown !== except) dropdown.removeAttribute("open");
  }
}

function showChosenFields() {
  for (const field of document.querySelectorAll("[data-when]")) {
    if (!(field instanceof HTMLElement)) continue;
    const choice = document.getElementById(`in-${field.dataset.when}`);
    field.hidden = choice instanceof HTMLSelectElement && !field.dataset.is?.split(" ").includes(choice.value);
  }
}

/**
 * Narrows each long list of boxes to those that match its search, and counts the ticked ones.
 * @param {HTMLElement} [pressed] A button that ticks or unticks what its list shows.
 */
function siftLists(pressed) {
  for (const sieve of document.querySelectorAll(".sieve")) {
    const [search, count] = [sieve.querySelector("input"), sieve.querySelector("output")];
    const words = search?.value.toLowerCase().split(/\s+/) ?? [];
    const boxes = [...(sieve.nextElementSibling?.querySelectorAll("input") ?? [])];
    for (const box of boxes) {
      const label = /** @type {HTMLElement} */ (box.parentElement);
      label.hidden = !words.every((word) => label.textContent?.toLowerCase().includes(word));
      if (pressed && sieve.contains(pressed) && !label.hidden) box.checked = pressed.dataset.tick === "all";
    }
    if (count) count.textContent = `${boxes.filter((box) => box.checked).length} ${count.dataset.of} ${boxes.length}`;
    sieve.removeAttribute("hidden");
  }
}

/**
 * @param {HTMLInputElement} picker
 * @param {boolean} mayOverwrite What was typed.
 */
async function loadIntoField(picker, mayOverwrite) {
  const [area, file] = [document.getElementById(picker.dataset.into ?? ""), picker.files?.[0]];
  if (!file || !(area instanceof HTMLTextAreaElement)) return;
  if (mayOverwrite || area.value === area.defaultValue) area.value = await file.text();
}

document.addEventListener("updated", showChosenFields);
for (const type of ["updated", "input", "change"]) document.addEventListener(type, () => siftLists());
document.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLElement && target.dataset.tick) siftLists(target);
});
document.addEventListener("keydown", (event) => {
  // Enter would send the whole form.
  if (event.key === "Enter" && event.target instanceof Element && event.target.matches(".sieve input"))
    event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  showChosenFields();
  if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement)) return;
  if (target.closest("[data-auto]")) target.form?.requestSubmit();
  if (target instanceof HTMLInputElement) loadIntoField(target, true);
});

document.addEventListener("keydown", ({ key }) => key === "Escape" && closeDropdowns());

document.addEventListener("click", async ({ target, defaultPrevented }) => {
  if (target instanceof Element && !defaultPrevented) closeDropdowns(target.closest("summary")?.parentElement);
  if (!(target instanceof HTMLElement) || !target.dataset.copy || !target.previousElementSibling) return;
  // Over plain HTTP there is no clipboard, and the text is left selected.
  getSelection()?.selectAllChildren(target.previousElementSibling);
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(target.previousElementSibling.textContent ?? "");
  target.textContent = target.dataset.copy;
});

localiseTimes(document);
showChosenFields();
siftLists();
// A file may have been chosen before this script arrived, or kept by the browser across a reload.
for (const picker of document.querySelectorAll("input")) loadIntoField(picker, false);
document.querySelector(".thread[aria-current]")?.scrollIntoView({ block: "nearest" });
startPolling();
document.addEventListener("updated", startPolling);
