// The page of a signup link: opens Meta's dialog, hands what it gives to Recado, and shows how each step went.
import { element } from "./element.js";
import { loadSdk, openDialog } from "./meta-dialog.js";

const byId = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const [form, outcome, steps, pin, businessApp] = ["signup", "outcome", "steps", "pin", "business-app"].map(byId);
const { address = "", app = "", config = "" } = form.dataset;
/** @type {Record<string, {text: string, tone?: string} | undefined>} */
const words = JSON.parse(form.dataset.steps ?? "{}");
/** @type {import("./meta-dialog.js").Sdk | undefined} */
let sdk;

/**
 * @param {string} name One of the outcome's data attributes.
 * @param {"good" | "info" | "warn" | "bad"} tone
 */
function say(name, tone, detail = "") {
  outcome.className = `notice ${tone}`;
  outcome.replaceChildren(
    element("strong", { textContent: outcome.dataset[name] }),
    element("p", { textContent: detail }),
  );
  outcome.scrollIntoView({ block: "nearest" });
}

/** @param {{step: string, outcome: string, detail: string}} step */
function row({ step, outcome, detail }) {
  const [item, line] = [element("li"), element("p", { className: "line" })];
  const badge = element("span", { className: `badge ${words[outcome]?.tone}`, textContent: words[outcome]?.text });
  line.append(element("bdi", { textContent: words[step]?.text ?? step }), badge);
  item.append(line, element("p", { className: "hint", lang: "en", textContent: detail }));
  return item;
}

/** @param {object} grant */
async function finish(grant) {
  say("connecting", "info");
  const body = JSON.stringify({ ...grant, pin: (!pin.disabled && pin.value) || undefined });
  const request = { method: "POST", headers: { "content-type": "application/json" }, body };
  const response = await fetch(address, request).catch(() => undefined);
  const result = await response?.json().catch(() => undefined);
  if (!response || !result) return say("unconfirmed", "bad");
  if (response.status === 404) return say("gone", "bad");
  if (!response.ok) return say("refused", "bad", result.detail);
  steps.replaceChildren(...result.steps.map(row));
  [form.hidden, steps.hidden] = [result.connected, false];
  say(result.connected ? "connected" : "unfinished", result.connected ? "good" : "bad", result.number);
}

/**
 * @template T
 * @param {Promise<T>} work
 */
function busy(work) {
  form.ariaBusy = "true";
  return work.finally(() => (form.ariaBusy = null));
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  steps.hidden = true;
  if (!sdk) {
    say("loading", "info");
    sdk = await busy(loadSdk(app));
    if (!sdk) return say("unloaded", "bad");
    // After a slow load, the press no longer allows a pop-up.
    if (!navigator.userActivation?.isActive) return say("ready", "info");
  }
  say("waiting", "info");
  const ending = await openDialog(sdk, config, businessApp.checked);
  if ("grant" in ending) await busy(finish(ending.grant));
  else say(ending.failure, ending.failure === "cancelled" ? "warn" : "bad", ending.detail);
});

// A number of the Business app is not registered, so it needs no PIN.
businessApp.addEventListener("change", () => (byId("field-pin").hidden = pin.disabled = businessApp.checked));
