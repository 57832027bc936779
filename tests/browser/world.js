// One server and one browser, shared by all the tests.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { META_APP } from "./accounts.js";
import { startOutside } from "./outside.js";
import { ADMIN_KEY, startRecado } from "./recado.js";

const executablePath = process.env.RECADO_TEST_CHROMIUM;
assert.ok(executablePath, "Run these with scripts/test-browser, which finds Chromium.");

/** Nothing leaves the machine, even if a stub is missed. */
const NO_NAMES = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost";
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", NO_NAMES] });
export const outside = await startOutside();
export const recado = await startRecado(outside, {
  SPIN_VARIABLE_META_APP_ID: META_APP.id,
  SPIN_VARIABLE_META_APP_SECRET: META_APP.secret,
  SPIN_VARIABLE_META_SIGNUP_CONFIG_ID: META_APP.config,
  SPIN_VARIABLE_META_API_BASE_URL: `${outside.url}/cloud`,
});

export async function stop() {
  await browser.close();
  await recado.stop();
  outside.stop();
}

/**
 * Runs steps in a new browser profile, signed in with a key or as a user. A console error or a request to another host fails
 * the test, but for the HTTP statuses and network errors in `refusals`, which the browser logs as errors, and the origins
 * in `stubs`, which the steps intercept.
 */
export async function visit(who, steps, { refusals = [], stubs = [], ...options } = {}) {
  const context = await browser.newContext({
    baseURL: recado.url,
    locale: "en-GB",
    viewport: { width: 1440, height: 900 },
    ...options,
  });
  context.setDefaultTimeout(30_000);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    const expected = refusals.some((status) =>
      message.text().includes(typeof status === "number" ? `status of ${status}` : status),
    );
    if (message.type() === "error" && !expected) faults.push(`${page.url()}: ${message.text()}`);
  });
  page.on(
    "request",
    (request) => [recado.url, ...stubs].includes(new URL(request.url()).origin) || faults.push(request.url()),
  );
  page.on("dialog", (dialog) => dialog.accept());
  try {
    if (who) {
      await page.goto(who === ADMIN_KEY ? "/portal/admin" : "/portal");
      await signIn(page, who);
      await page.locator("#main").waitFor();
    }
    await steps(page);
    assert.deepEqual(faults, []);
  } finally {
    await context.close();
  }
}

export const atConsole = (steps, options) => visit(ADMIN_KEY, steps, options);

/** Takes a key, or a user's address and password. */
export async function signIn(page, who) {
  const typed = typeof who === "string" ? { key: who } : { email: who.email, password: who.password };
  for (const [id, value] of Object.entries(typed)) await page.locator(`#${id}`).fill(value);
  await page.keyboard.press("Enter");
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).first().click();
export const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();
export const field = (page, label) => page.getByLabel(label, { exact: true });
export const file = (name, content) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });
export const sees = (page, text) => page.getByText(text).first().waitFor();

/** Unlike a click, typing and choosing do not wait for the page to be drawn, which it is once its script has run. */
async function drawnField(page, label) {
  await field(page, label).waitFor();
  await page.waitForLoadState("domcontentloaded");
  return field(page, label);
}

export const choose = async (page, label, option) => (await drawnField(page, label)).selectOption(option);
export const fill = async (page, values) => {
  for (const [label, value] of Object.entries(values)) await (await drawnField(page, label)).fill(value);
};
