// The console's form for a new client.
import assert from "node:assert/strict";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { it } from "node:test";
import { MARKUP } from "../outside.js";
import { openClinic, until } from "../recado.js";
import { atConsole, choose, field, fill, follow, outside, press, recado, sees } from "../world.js";

const SHOP = new URL("../../../examples/shop", import.meta.url);

export function newClients() {
  it("a client is made from a project's folder, once its faults are mended", async (test) => {
    const folder = mkdtempSync(join(tmpdir(), "recado-project-"));
    test.after(() => rmSync(folder, { recursive: true }));
    cpSync(SHOP, folder, { recursive: true });
    writeFileSync(join(folder, "tools/torn.yaml"), "slug: torn\n\tdescription: x\n");
    const steps = async (page) => {
      await follow(page, "New client");
      await fill(page, { Name: "Bicis Ñandú", "Markup, in percent": "12,5" });
      await fill(page, {
        "Owner's name": MARKUP,
        "Owner's e-mail": "owner@bicis.example",
      });
      assert.equal(await field(page, "Slug").inputValue(), "bicis-nandu");
      await choose(page, "Start from", "A project");
      await field(page, "Project's folder").setInputFiles(join(folder, "tools"));
      await sees(page, "That folder has no recado.yaml");
      await field(page, "Project's folder").setInputFiles(folder);
      await sees(page, "tools/torn.yaml:2");
      rmSync(join(folder, "tools/torn.yaml"));
      await field(page, "Project's folder").setInputFiles(folder);
      await fill(page, { SHOP_KEY: "shop-key-0001" });
      await press(page, "Make the client");
      await sees(page, "SHOP_URL is not set");
      await fill(page, { SHOP_URL: `${outside.url}/erp` });
      await press(page, "Make the client");

      await sees(page, "Connect a WhatsApp number");
      await until("the key to be in view", async () => (await page.locator("#handed").boundingBox()).y > 0);
      assert.equal(await page.locator(".injected").count(), 0);
      const [key, invitation] = await page.locator("#handed code").allTextContents();
      const connections = await fetch(`${recado.url}/v1/connections`, {
        headers: { "x-api-key": key },
      });
      assert.equal((await connections.json()).data[0].base_url, `${outside.url}/erp`);
      await page.reload();
      await sees(page, "12.5%");
      assert.ok(!(await page.content()).includes(key));
      await page.goto(new URL(invitation).pathname);
      await sees(page, "Bicis Ñandú");
    };
    await atConsole(steps, { refusals: [422] });
  });

  it("a client is made as a copy of another, and says what is left to do", async () => {
    const { tenant } = await (await openClinic(recado, outside)).api("GET", "/v1/me");
    const steps = async (page) => {
      await follow(page, "New client");
      await fill(page, { Name: "The copy", Slug: tenant.slug });
      await choose(page, "Start from", "Another client");
      await choose(page, "Client to copy", tenant.id);
      await press(page, "Make the client");
      await sees(page, "Another client has this one.");
      await fill(page, { Slug: "the-copy" });
      await press(page, "Make the client");
      await sees(page, "Give an address and a key to the provider");
      const [entered] = await Promise.all([page.context().waitForEvent("page"), press(page, "Enter, in a new tab")]);
      await entered.locator("#entered").getByText("The copy").waitFor();
    };
    await atConsole(steps, { refusals: [409] });
  });
}
