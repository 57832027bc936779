import assert from "node:assert/strict";
import { it } from "node:test";
import { ANA, atDesk, newClinic, open } from "../desk.js";
import { PICTURE, PLACE_PROMPT, addPhoto } from "../outbound.js";
import { field, file, fill, follow, outside, press, sees, visit } from "../world.js";

const upload = (page, name, content) => page.locator("#files").setInputFiles(file(name, content));

export function rich() {
  it("the inbox shows choices, a place and an asset, and only links to a tool's file", async () => {
    const tool = { name: "find_scan", description: "Finds the customer's scan.", url: `${outside.url}/erp/scan` };
    const clinic = await newClinic({ prompt: PLACE_PROMPT, tools: [tool] });
    await addPhoto(clinic);
    for (const text of ["Which options?", "Where are you?", "Send a photo", "Send my scan"])
      await clinic.hears(ANA, "Ana", text);
    const thread = await clinic.hears(ANA, "Ana", "Do you make home visits?");
    await atDesk(clinic, async (page) => {
      await open(page, thread);
      const options = await page.locator(".options .button").allTextContents();
      assert.deepEqual(options, ["Morning", "<i>Afternoon</i>", "Enviar ubicación"]);
      assert.equal(await page.locator(".options button").count(), 0);
      const href = (name) => page.getByRole("link", { name }).getAttribute("href");
      assert.match(await href("Abrir el mapa"), /mlat=-34.6037&mlon=-58.3816/);
      assert.equal(await href("scan.png"), `${outside.url}/scans/scan.png`);
      await page.locator(".file img").scrollIntoViewIfNeeded();
      await page.waitForFunction(() => document.querySelector(".file img").naturalWidth > 0);
      await follow(page, "¿Por qué?");
      await sees(page, "Ofrecer opciones");
    });
  });

  it("in the playground, pressing a choice sends its label", async () => {
    await visit((await newClinic()).key, async (page) => {
      await page.goto("/portal/playground");
      await fill(page, { "Your message": "Which options?" });
      await press(page, "Send");
      await press(page, "Morning");
      await sees(page, "How can I help");
      assert.deepEqual(await page.locator(".customer .bubble").allTextContents(), ["Which options?", "Morning"]);
    });
  });

  it("an asset is uploaded, edited, replaced and deleted", async () => {
    const { key, api } = await newClinic();
    const steps = async (page) => {
      await follow(page, "Files");
      await upload(page, "menu.pdf", Buffer.from("not a PDF"));
      await sees(page, "it is not what its name says");
      await upload(page, "menu.pdf", Buffer.from("%PDF-1.4"));
      await follow(page, "menu.pdf");
      await fill(page, { Name: "Menu", Description: "When they ask what we serve." });
      await press(page, "Save");
      await follow(page, "Menu");
      await page.waitForURL(/files\/./);
      await upload(page, "menu.png", PICTURE);
      await page.locator("#content", { hasText: "menu.png" }).waitFor();
      assert.equal(await field(page, "Description").inputValue(), "When they ask what we serve.");
      const stored = (await api("GET", "/v1/assets")).data.map(({ name, size }) => [name, size]);
      assert.deepEqual(stored, [["Menu", PICTURE.length]]);
      await press(page, "Delete");
      await sees(page, "No files yet");
    };
    await visit(key, steps, { refusals: [422] });
  });
}
