// On a slow connection, a page arrives well before its script.
import assert from "node:assert/strict";
import { it } from "node:test";
import { field, file, recado, sees, visit } from "../world.js";

/** Runs `steps` on a page whose script has not arrived, and then lets it through. */
async function beforeTheScript(page, address, steps) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route("**/portal.js", (route) => released.then(() => route.continue()));
  await page.goto(address, { waitUntil: "commit" });
  await steps().finally(release);
  await page.waitForLoadState();
}

export function loading() {
  it("a file that was chosen before the script arrived is uploaded, once", async () => {
    const { key, api } = await recado.newTenant();
    await visit(key, async (page) => {
      const choose = () => page.locator("#files").setInputFiles(file("menu.pdf", "%PDF-1.4"));
      await beforeTheScript(page, "/portal/files", choose);
      await sees(page, /^Uploaded$/);
      assert.equal(await page.locator("#uploads li").count(), 1);
      assert.equal((await api("GET", "/v1/assets")).data.length, 1);
    });
  });

  it("a file that was chosen before the script arrived is loaded into its field", async () => {
    const { key } = await recado.newTenant();
    await visit(key, async (page) => {
      const choose = () => field(page, "Load a file").setInputFiles(file("erp.json", '{"openapi": "3.1.0"}'));
      await beforeTheScript(page, "/portal/tools/import", choose);
      await page.waitForFunction(() => document.querySelector("textarea").value === '{"openapi": "3.1.0"}');
    });
  });

  it("a page is not drawn before its script, which asks before a deletion", async () => {
    const { key } = await recado.newTenant();
    await visit(key, async (page) => {
      await page.goto("/portal/files");
      const script = await page.evaluate(() =>
        performance
          .getEntriesByType("resource")
          .find(({ name }) => name.endsWith("/portal.js"))
          .toJSON(),
      );
      assert.equal(script.renderBlockingStatus, "blocking");
    });
  });
}
