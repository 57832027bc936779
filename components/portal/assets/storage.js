// What this browser remembers for whoever is signed in. A browser may refuse to store, and then it lasts for the page.
import { actor, tenant } from "./seat.js";

const TENANTS = "recado/";
/** The console has a sign-in of its own, beside any in a tenant. */
const ALL = tenant ? TENANTS : "recado-console/";
const PERSON = `${ALL}${actor}/`;
/** The operator has drafts in many tenants. */
const OWN = `${PERSON}${tenant}/`;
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
      if (isUnwanted(name)) localStorage.removeItem(name);
    }
  } catch {
    // Nothing was stored.
  }
}

/** @param {string} [start] Of the names to forget. With none, all of this person's go, in every tenant. */
export function forgetAll(start) {
  const prefixes = start ? [OWN + start] : [PERSON, `${TENANTS}${actor}/`];
  forget((name) => prefixes.some((prefix) => name.startsWith(prefix)));
}

const isOld = (/** @type {string} */ name) => Date.now() - JSON.parse(localStorage[name]).at > KEPT_MS;
forget((name) => name.startsWith(ALL) && (!name.startsWith(PERSON) || isOld(name)));
