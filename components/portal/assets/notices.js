// The lines above the page that say what the script is doing. Their words come with the page, in its language.
const toast = /** @type {HTMLElement} */ (document.getElementById("toast"));
const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));
const elsewhere = /** @type {HTMLElement} */ (document.getElementById("elsewhere"));

/**
 * @param {string | Element} content
 * @param {"bad" | "warn" | "good"} tone
 */
export function show(content, tone = "bad") {
  toast.replaceChildren(...(content ? [content] : []));
  toast.className = content && `banner ${tone}`;
}

/**
 * @param {string} name One of the toast's data attributes.
 * @param {"bad" | "warn" | "good"} [tone]
 */
export function say(name, tone) {
  show(toast.dataset[name] ?? "", tone);
}

/** @param {boolean} isCutOff */
export function showOffline(isCutOff) {
  offline.hidden = !isCutOff;
}

/** @param {boolean} isSignedInElsewhere */
export function showElsewhere(isSignedInElsewhere) {
  elsewhere.hidden = !isSignedInElsewhere;
}

document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && toast.contains(target) && !target.closest("a")) show("");
  if (target instanceof Element && target.id === "refusal") target.remove();
});
