// Subscribes this browser to the tenant's push alerts, and ends that with the sign-in.
import { say } from "./notices.js";
import { SEAT, session } from "./seat.js";
import { forgetAll, recall, remember } from "./storage.js";

/** Recado drops a subscription that a push service disowns, so it is told again this often. */
const RENEW_MS = 24 * 3600 * 1000;
const SIGN_OUT_PATIENCE_MS = 5000;

/** The operator has none. */
const button = /** @type {HTMLButtonElement | null} */ (document.getElementById("notifications"));
const { lang } = document.documentElement;
const worker = navigator.serviceWorker
  ?.register("/portal/service-worker.js", { scope: "/portal/" })
  .then(() => navigator.serviceWorker.ready)
  .catch(() => undefined);
let isOn = false;

/** @param {boolean} on */
function render(on) {
  isOn = on;
  if (!button) return;
  button.lastElementChild?.replaceChildren((on ? button.dataset.on : button.dataset.off) ?? "");
  button.hidden = false;
}

/**
 * @param {string} path
 * @param {Record<string, string>} [fields]
 */
async function ask(path, fields) {
  const post = fields && { method: "POST", body: new URLSearchParams(fields), keepalive: true };
  const response = await fetch(`/portal/push${path}`, { redirect: "error", headers: SEAT, ...post });
  if (!response.ok) throw new Error(response.statusText);
  return response.text();
}

async function current() {
  if (globalThis.Notification?.permission !== "granted") return undefined;
  return (await worker)?.pushManager?.getSubscription();
}

/** @param {PushManager} pushes */
async function subscribe(pushes) {
  const base64 = (await ask("")).replaceAll("-", "+").replaceAll("_", "/");
  const key = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  // A browser holds one subscription, and it may be another tenant's.
  const held = await pushes.getSubscription();
  if (held && new Uint8Array(held.options.applicationServerKey ?? []).join() !== key.join()) await held.unsubscribe();
  const subscription = await pushes.subscribe({ userVisibleOnly: true, applicationServerKey: key });
  const id = await ask("", { endpoint: subscription.endpoint, ...subscription.toJSON().keys });
  remember("push", { id, endpoint: subscription.endpoint, lang, session, at: Date.now() });
}

async function turnOn() {
  if (!worker || !("PushManager" in globalThis)) return say("unsupported");
  if ((await Notification.requestPermission()) !== "granted") return say("denied");
  const registration = await worker;
  if (!registration) return say("unsupported");
  await subscribe(registration.pushManager);
  render(true);
  say("subscribed", "good");
}

/** Either half is enough to stop the pushes. */
async function turnOff() {
  const id = recall("push")?.id;
  remember("push", undefined);
  await Promise.allSettled([id && ask(`/${id}/delete`, {}), current().then((held) => held?.unsubscribe())]);
  render(false);
}

async function renew() {
  const [held, told] = [await current(), recall("push")];
  // Recado forgets a subscription with the session that made it.
  const isSame = told?.endpoint === held?.endpoint && told?.lang === lang && told?.session === session;
  const isFresh = isSame && Date.now() - told.at < RENEW_MS;
  // The browser may also have dropped one that was never turned off.
  const isWanted = Boolean(held || (told && globalThis.Notification?.permission === "granted"));
  const pushes = isWanted && !isFresh && (await worker)?.pushManager;
  if (pushes) await subscribe(pushes);
  render(isWanted);
}

button?.addEventListener("click", async () => {
  document.querySelector("#menu:popover-open")?.closest("nav")?.hidePopover();
  button.disabled = true;
  await (isOn ? turnOff() : turnOn()).catch(() => say("unsubscribed"));
  button.disabled = false;
});

const signOut = /** @type {HTMLFormElement} */ (document.getElementById("sign-out"));
signOut.addEventListener("submit", async (event) => {
  event.preventDefault();
  await Promise.race([button && turnOff(), new Promise((resolve) => setTimeout(resolve, SIGN_OUT_PATIENCE_MS))]);
  forgetAll();
  signOut.submit();
});

if (button) renew().catch(() => render(false));
