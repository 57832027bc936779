// One server and one browser, shared by all the tests.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { startOutside } from "./outside.js";
import { startRecado } from "./recado.js";

const executablePath = process.env.RECADO_TEST_CHROMIUM;
assert.ok(executablePath, "Run these with scripts/test-browser, which finds Chromium.");

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
export const outside = await startOutside();
export const recado = await startRecado(outside);

export async function stop() {
  await browser.close();
  await recado.stop();
  outside.stop();
}

/**
 * Runs steps in a new browser profile, signed in if there is a key. A console error or a request to another host fails
 * the test, but for the HTTP statuses and network errors in `refusals`, which the browser logs as errors.
 */
export async function visit(key, steps, { refusals = [], ...options } = {}) {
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
  page.on("request", (request) => new URL(request.url()).origin === recado.url || faults.push(request.url()));
  page.on("dialog", (dialog) => dialog.accept());
  try {
    if (key) {
      await page.goto("/portal");
      await page.locator("#key").fill(key);
      await page.keyboard.press("Enter");
      await page.locator("#main").waitFor();
    }
    await steps(page);
    assert.deepEqual(faults, []);
  } finally {
    await context.close();
  }
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).first().click();
export const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();
export const field = (page, label) => page.getByLabel(label, { exact: true });
export const sees = (page, text) => page.getByText(text).first().waitFor();
export const fill = async (page, values) => {
  for (const [label, value] of Object.entries(values)) await field(page, label).fill(value);
};
