import assert from "node:assert/strict";
import { join } from "node:path";
import { it } from "node:test";
import axe from "axe-core";
import { furnish } from "../furnish.js";
import { ADMIN_KEY } from "../recado.js";
import { outside, press, recado, sees, signIn, visit } from "../world.js";

/** A folder in which to keep a picture of each page. */
const SCREENSHOTS = process.env.RECADO_SCREENSHOTS;
/** A pattern of the pages' names, to look at only those. */
const ONLY = new RegExp(process.env.RECADO_PAGES ?? "");

const LOOKS = [
  { width: 1440, height: 900, colorScheme: "light", locale: "en-GB" },
  { width: 1440, height: 900, colorScheme: "dark", locale: "es-AR" },
  { width: 390, height: 844, colorScheme: "light", locale: "en-GB" },
  { width: 390, height: 844, colorScheme: "dark", locale: "es-AR" },
];

export function appearance() {
  it("every page fits a desktop and a phone, light and dark, with no serious axe-core finding", async () => {
    const { owner, pages } = await furnish(recado, outside);
    const findings = [];
    for (const { width, height, colorScheme, locale } of LOOKS) {
      await visit(
        owner,
        async (page) => {
          await page.goto("/portal/admin");
          await signIn(page, ADMIN_KEY);
          await page.locator("#main").waitFor();
          for (const [name, path] of Object.entries(pages)) {
            if (!ONLY.test(name)) continue;
            if (name === "signup") await page.context().clearCookies();
            assert.equal((await page.goto(`/portal/${path}`)).status(), 200, path);
            if (name === "docs") await page.locator(".opblock").first().waitFor();
            else assert.equal(await page.locator("html").getAttribute("lang"), locale.slice(0, 2));
            if (path.endsWith("/templates")) await page.getByText("visit_reminder").click();
            if (SCREENSHOTS)
              await page.screenshot({
                path: join(SCREENSHOTS, `${width}-${colorScheme}-${name}.png`),
                fullPage: true,
                caret: "initial",
              });
            if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth))
              findings.push(`${width} ${colorScheme} ${name}: too wide`);
            await page.evaluate(axe.source);
            const { violations } = await page.evaluate(() =>
              window.axe.run({ resultTypes: ["violations"], preload: false }),
            );
            const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
            findings.push(
              ...serious.map(({ id, nodes }) => `${width} ${colorScheme} ${name}: ${id} at ${nodes[0].target}`),
            );
          }
        },
        { viewport: { width, height }, colorScheme, locale },
      );
    }
    assert.deepEqual(findings, []);
  });

  it("the language can be changed from the phone's menu, staying on the page", async () => {
    await visit(
      (await recado.newTenant()).key,
      async (page) => {
        await page.goto("/portal/numbers");
        await press(page, "Menu");
        await press(page, "Español");
        await sees(page, "Conecta un número");
      },
      { viewport: { width: 390, height: 844 } },
    );
  });
}
