import assert from "node:assert/strict";
import { it } from "node:test";
import { addBase, LONG_LIST, priceRows } from "../library.js";
import { FILES, MARKUP } from "../outside.js";
import { openClinic } from "../recado.js";
import { field, file, fill, follow, outside, press, recado, sees, visit } from "../world.js";

const row = (page, list, ...texts) =>
  texts.reduce((rows, hasText) => rows.filter({ hasText }), page.locator(`${list} li`)).waitFor({ timeout: 90_000 });
/** Also waits for the next page's script, which a file or a refusal needs. */
async function lands(page, address) {
  await page.waitForURL(address);
  assert.equal(await page.locator(".injected").count(), 0, page.url());
}
const BASE = /knowledge\/kb_[\w-]+$/;
const DOCUMENT = /knowledge\/[\w-]+\/documents\/[\w-]+$/;

export function knowledge() {
  it("a base is filled with files, an answer and a page, then searched, corrected and deleted", async () => {
    const { key, api } = await recado.newTenant();
    await visit(key, async (page) => {
      await follow(page, "Knowledge");
      await follow(page, "New knowledge base");
      await fill(page, { Name: "Prices" });
      await press(page, "Save");
      await lands(page, BASE);
      await sees(page, "No agent answers from this base yet");

      const name = "<img src=x class=injected>.csv";
      await field(page, "Choose files").setInputFiles([
        file(name, "Service,Price\nCleaning,40\n"),
        file("logo.png", FILES.photo[1]),
        file("huge.txt", Buffer.alloc(20 * 2 ** 20 + 1, "a")),
      ]);
      await row(page, "#uploads", "huge.txt", "over the limit of 20 MiB");
      await row(page, "#uploads", "logo.png", "Uploaded");
      await row(page, "#documents", name, "Ready");
      await row(page, "#documents", "logo.png", "Failed");
      await page.evaluate((name) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["Service,Price\nCleaning,45\n"], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
      }, name);
      await page.locator("#uploads li", { hasText: "huge.txt" }).waitFor({ state: "detached" });
      await row(page, "#uploads", name, "Uploaded");
      assert.equal(await page.locator("#documents li").count(), 2);

      await follow(page, "Add a question and answer");
      await fill(page, { Question: `Parking? ${MARKUP}`, Answer: MARKUP });
      await press(page, "Add");
      await lands(page, BASE);
      await follow(page, "Add a URL");
      await fill(page, { URL: `${outside.url}/site/hours` });
      await press(page, "Add");
      await lands(page, BASE);
      await row(page, "#documents", "/site/hours", "Ready");
      await row(page, "#documents", name, "Ready");

      await follow(page, "Try a search");
      await fill(page, { "What a customer might ask": "zzyzx" });
      await page.keyboard.press("Enter");
      await sees(page, "Nothing matches well");
      await fill(page, { "What a customer might ask": "cleaning price" });
      await page.keyboard.press("Enter");
      await row(page, ".passages", name, "45");
      await follow(page, name);
      await lands(page, DOCUMENT);
      await follow(page, "Correct the text");
      await fill(page, { Text: `A cleaning costs $50. ${MARKUP}` });
      await press(page, "Save");
      await lands(page, DOCUMENT);
      await page.locator("#text-read", { hasText: `costs $50. ${MARKUP}` }).waitFor();
      await press(page, "Delete");
      await lands(page, BASE);
      assert.equal(await page.locator("#documents li").count(), 3);
      await follow(page, "Edit");
      await press(page, "Delete");
      await sees(page, "No knowledge bases yet");
      assert.deepEqual((await api("GET", "/v1/knowledge-bases")).data, []);
    });
  });

  it("a text that is shown in part is never saved over the whole, and only a builder may upload", async () => {
    const clinic = await openClinic(recado, outside);
    const text = priceRows(5000).join("\n");
    const { base, documents } = await addBase(clinic, "Prices", [{ title: "Long", text }]);
    const path = `/portal/knowledge/${base.id}/documents/${documents[0].id}`;
    const post = async (request, ending, data) =>
      (await request.post(path + ending, { headers: { origin: recado.url }, data, maxRedirects: 0 })).status();
    await visit(clinic.key, async (page) => {
      await page.goto(path);
      await sees(page, "Only the first 256 KiB are shown");
      await follow(page, "Edit");
      await sees(page, "too long to edit here. Replace it");
      await fill(page, { Title: "Longer" });
      await press(page, "Save");
      await lands(page, DOCUMENT);
      assert.equal(await post(page.request, "/text", "title=Cut&text=Treatment"), 409);
    });
    const upload = JSON.stringify({ filename: "a.txt", content_base64: "YQ==" });
    await visit(undefined, async (page) => assert.equal(await post(page.request, "/upload", upload), 303));
    const desk = await clinic.api("POST", "/v1/keys", { role: "inbox" });
    await visit(desk.api_key, async (page) => assert.equal(await post(page.request, "/upload", upload), 403));
    const kept = await clinic.api("GET", path.replace("/portal/knowledge", "/v1/knowledge-bases"));
    assert.deepEqual([kept.title, kept.text], ["Longer", text]);
  });

  it("a gap is accepted only with the text that was reviewed, on a phone", async () => {
    const clinic = await openClinic(recado, outside);
    const { base } = await addBase(clinic, "Answers", []);
    const thread = await clinic.hears("12025550131", "Omar Demo", "Is there parking?");
    await clinic.api("POST", `/v1/agent-threads/${thread.id}/answer`, { text: "Sí, en el patio de la vecina." });
    const steps = async (page) => {
      await page.goto("/portal/knowledge/gaps");
      await follow(page, "Revisar");
      await lands(page, /gaps\/[\w-]+$/);
      await sees(page, "Quita nombres");
      assert.equal(await field(page, "Respuesta").inputValue(), "Sí, en el patio de la vecina.");
      await page.locator(`a[href$="/inbox/${thread.id}"]`).waitFor();
      await fill(page, { Respuesta: "" });
      await press(page, "Aceptar");
      await sees(page, "Revisa los campos marcados");
      await fill(page, { Respuesta: "Sí, gratis." });
      await press(page, "Aceptar");
      await sees(page, "Nada que revisar");
      const { data } = await clinic.api("GET", `/v1/knowledge-bases/${base.id}/documents`);
      assert.deepEqual(
        data.map(({ question, answer }) => [question, answer]),
        [["¿Hay estacionamiento?", "Sí, gratis."]],
      );

      await clinic.hears("12025550132", "Ana Prueba", "Is there parking?");
      await page.goto("/portal/knowledge/gaps");
      await press(page, "Descartar");
      await sees(page, "Nada que revisar");
    };
    await visit(clinic.key, steps, { locale: "es-AR", viewport: { width: 390, height: 844 }, refusals: [422] });
  });

  it("a binding keeps its bases and hands them on, and Why? shows the passages", async () => {
    const clinic = await openClinic(recado, outside);
    const { api, binding } = clinic;
    const first = await addBase(clinic, "Prices", [{ title: MARKUP, text: LONG_LIST }]);
    const second = await addBase(clinic, "Answers", []);
    const thread = await clinic.hears("12025550133", "Lena Muster", "Do you do whitening?");
    const why = async (page) => {
      await page.goto(`/portal/inbox/${thread.id}`);
      await follow(page, "Why?");
      await sees(page, "Searched the knowledge for");
      await row(page, ".passages", MARKUP, "Whitening costs $180");
    };
    await visit(clinic.key, async (page) => {
      await page.goto(`/portal/bindings/${binding.id}/edit`);
      await fill(page, { Name: "Desk" });
      await press(page, "Save");
      await page.waitForFunction(() => !document.querySelector("#form") || document.querySelector(".page > .notice"));
      const saved = await api("GET", `/v1/agent-bindings/${binding.id}`);
      assert.deepEqual([saved.name, saved.knowledge_base_ids], ["Desk", [second.base.id, first.base.id]]);
      await page.goto("/portal/start");
      await follow(page, "Go live");
      assert.ok(await field(page, "Prices").isChecked());
      await why(page);
      await follow(page, MARKUP);
      await lands(page, `**/${first.base.id}/documents/${first.documents[0].id}`);
    });
    await visit((await api("POST", "/v1/keys", { role: "inbox" })).api_key, async (page) => {
      await why(page);
      assert.equal(await page.locator(".passages a, .injected").count(), 0);
    });
  });
}
