// A receptionist: an inbox key, on a phone, in Spanish.
import { openClinic, until } from "./recado.js";
import { outside, recado, visit } from "./world.js";

export const PHONE = { viewport: { width: 390, height: 844 }, locale: "es-AR" };
export const EMERGENCY = "Mi papá no puede respirar";
export const ANA = "12025550130";

export const newClinic = (options) => openClinic(recado, outside, options);

export async function atDesk(clinic, steps, options = {}) {
  const { api_key } = await clinic.api("POST", "/v1/keys", { role: "inbox" });
  await visit(api_key, steps, { ...PHONE, ...options });
}

export const open = (page, thread) => page.goto(`/portal/inbox/${thread.id}`);
export const names = (page) => page.locator(".thread .name").allTextContents();
export const sentTo = (text) => outside.sent.filter((sent) => sent.text?.body === text);
export const threadWhen = (clinic, phone, check) =>
  until("the thread to change", () => clinic.thread(phone).then((thread) => check(thread) && thread));

/** Waits until what is on the screen counts as seen. */
export const steady = (page) =>
  page.locator("#controls button[name]:not([aria-disabled])").first().waitFor({ state: "attached" });

/** Keeps news from the page until the function that it gives is called. */
export async function holdPolls(page) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(/live=1/, (route) => released.then(() => route.continue()).catch(() => {}));
  return release;
}

/** Waits until a poll that starts after this call has been applied. */
export async function nextPoll(page) {
  await page.waitForRequest(/live=1/);
  await page.evaluate(
    () => new Promise((resolve) => document.addEventListener("updated", () => resolve(), { once: true })),
  );
}
