// What is typed into a conversation outlives its page.
import { forgetAll, recall, remember } from "./storage.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement} Box */

/** @type {WeakSet<Box>} */
const restored = new WeakSet();

/** @param {ParentNode} root */
export const draftsIn = (root) => [.../** @type {NodeListOf<Box>} */ (root.querySelectorAll("[data-draft]"))];

/**
 * @param {Box} box
 * @param {string} text
 */
export function setDraft(box, text) {
  if (box.value !== text) box.value = text;
  if (box.dataset.draft) remember(`thread/${box.dataset.draft}/draft`, text);
}

/** @param {string} id */
export function forgetThread(id) {
  forgetAll(`thread/${id}/`);
}

function restore() {
  for (const box of draftsIn(document).filter((box) => !restored.has(box))) {
    restored.add(box);
    setDraft(box, box.value || (recall(`thread/${box.dataset.draft}/draft`) ?? ""));
    // A note that was begun must not lie folded away.
    if (box.value) box.closest("details")?.setAttribute("open", "");
  }
}

document.addEventListener("input", ({ target }) => {
  const box = draftsIn(document).find((box) => box === target);
  if (box) setDraft(box, box.value);
});
document.addEventListener("updated", restore);
restore();
