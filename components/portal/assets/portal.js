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
 * @param {HTMLInputElement} picker
 * @param {boolean} mayOverwrite What was typed.
 */
async function loadIntoField(picker, mayOverwrite) {
  const [area, file] = [document.getElementById(picker.dataset.into ?? ""), picker.files?.[0]];
  if (!file || !(area instanceof HTMLTextAreaElement)) return;
  if (mayOverwrite || area.value === area.defaultValue) area.value = await file.text();
}

document.addEventListener("updated", showChosenFields);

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
// A file may have been chosen before this script arrived, or kept by the browser across a reload.
for (const picker of document.querySelectorAll("input")) loadIntoField(picker, false);
document.querySelector(".thread[aria-current]")?.scrollIntoView({ block: "nearest" });
startPolling();
document.addEventListener("updated", startPolling);
