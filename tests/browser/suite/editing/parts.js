import assert from "node:assert/strict";
import { until } from "../../recado.js";
import { outside } from "../../world.js";

export const lookupTool = (request = {}) => ({
  slug: "find_order",
  description: "Finds the customer's last order.\nUse it before any refund.",
  declaration: { request: { method: "GET", url: `${outside.url}/erp/orders`, ...request } },
});

/** Presses the form's main button, and waits until it has been accepted and the page has moved on. */
export async function saves(page) {
  const once = await page.locator("#form [name=once]").inputValue();
  const [answer] = await Promise.all([
    page.waitForResponse((response) => response.request().method() === "POST"),
    page.locator("#submit .primary").click(),
  ]);
  assert.ok(answer.status() < 400, `${page.url()}: ${answer.status()}`);
  await page.locator(`[name=once][value="${once}"]`).waitFor({ state: "detached" });
  await page.waitForLoadState();
}

/** From 150 rows on, Swagger UI draws only those that are near the window. */
export async function findOperation(page, selector) {
  const row = page.locator(selector);
  await until("the route", async () => {
    if (await row.count()) return true;
    await page.evaluate(() => scrollTo(0, scrollY + innerHeight < document.body.scrollHeight ? scrollY + 800 : 0));
    await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
  });
  return row;
}
