// What this browser remembers for whoever is signed in. A browser may refuse to store, and then it lasts for the page.
const ALL = "recado/";
const OWN = `${ALL}${document.body.dataset.key}/`;
const KEPT_MS = 7 * 24 * 3600 * 1000;
/** @type {Map<string, unknown>} */
const unstored = new Map();

/** @param {string} name */
export function recall(name) {
  try {
    return unstored.get(name) ?? JSON.parse(localStorage.getItem(OWN + name) ?? "{}").value;
  } catch {
    return undefined;
  }
}

/**
 * @param {string} name
 * @param {unknown} value An empty one is forgotten.
 */
export function remember(name, value) {
  unstored.delete(name);
  try {
    if (value) localStorage.setItem(OWN + name, JSON.stringify({ value, at: Date.now() }));
    else localStorage.removeItem(OWN + name);
  } catch {
    unstored.set(name, value);
  }
}

/** @param {(name: string) => boolean} isUnwanted */
function forget(isUnwanted) {
  try {
    for (const name of Object.keys(localStorage)) {
      if (name.startsWith(ALL) && isUnwanted(name)) localStorage.removeItem(name);
    }
  } catch {
    // Nothing was stored.
  }
}

/** @param {string} start Of the names to forget. */
export function forgetAll(start = "") {
  forget((name) => name.startsWith(OWN + start));
}

forget((name) => !name.startsWith(OWN) || Date.now() - JSON.parse(localStorage[name]).at > KEPT_MS);
