import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { it } from "node:test";
import { ANA, atDesk, newClinic, open } from "../desk.js";
import { FILES } from "../outside.js";
import { field, outside, press, recado, sees } from "../world.js";

const attached = (type, id, more) => ({ type, [type]: { id, ...more } });

async function openDetails(page) {
  await field(page, "Más acciones").click();
  await press(page, "Detalles y comprobantes");
}

export function reading() {
  it("a photo shows, a voice note plays on through news, and a document only downloads", async () => {
    const clinic = await newClinic();
    await clinic.hears(ANA, "Ana", attached("document", "page", { filename: "orden.html" }));
    await clinic.hears(ANA, "Ana", attached("audio", "voice"));
    const thread = await clinic.hears(ANA, "Ana", attached("image", "photo", { caption: "Mi muela" }));
    await atDesk(clinic, async (page) => {
      await open(page, thread);
      await page.waitForFunction(() => document.querySelector(".file img").naturalWidth === 192);
      assert.deepEqual(await page.locator(".customer .bubble").allTextContents(), ["Mi muela"]);

      await page.locator("audio").evaluate(async (audio) => {
        audio.loop = true;
        await audio.play();
        for (const type of ["pause", "emptied"]) audio.addEventListener(type, () => (window.interrupted = true));
      });
      await clinic.hears(ANA, "Ana", "¿Lo escuchaste?");
      await page.locator(".bubble", { hasText: "¿Lo escuchaste?" }).waitFor();
      assert.ok(await page.locator("audio").evaluate((audio) => !audio.paused && !window.interrupted));

      const link = page.locator(".file", { hasText: "orden.html" }).getByRole("link", { name: "Descargar" });
      const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
      assert.equal(download.suggestedFilename(), "orden.html");
      assert.deepEqual(await readFile(await download.path()), FILES.page[1]);
      const headers = (await page.request.get(await link.getAttribute("href"))).headers();
      assert.equal(headers["content-type"], "application/octet-stream");
      assert.match(headers["content-security-policy"], /sandbox/);

      const voice = await page.locator("audio").getAttribute("src");
      const part = await page.request.get(voice, { headers: { range: "bytes=0-3" } });
      assert.deepEqual([part.status(), await part.text()], [206, "RIFF"]);
      assert.equal((await fetch(recado.url + voice, { redirect: "manual" })).status, 303);
    });
  });

  it("a file that is gone says so in words", async () => {
    const clinic = await newClinic();
    await clinic.hears(ANA, "Ana", attached("document", "expired", { filename: "orden.pdf" }));
    const thread = await clinic.hears(ANA, "Ana", attached("image", "expired"));
    await atDesk(
      clinic,
      async (page) => {
        await open(page, thread);
        const gone = page.getByText("Este archivo ya no está disponible");
        await gone.waitFor();
        await page.getByRole("link", { name: "Descargar" }).click();
        await gone.nth(1).waitFor();
      },
      { refusals: [404] },
    );
  });

  it("a Spanish page has no English placeholder, error or id", async () => {
    const clinic = await newClinic();
    await clinic.hears(ANA, "Ana", { type: "button", button: { text: "Confirmar", payload: "bk_0191" } });
    const place = { type: "location", location: { name: "Plaza" }, context: { forwarded: true } };
    const thread = await clinic.hears(ANA, "Ana", place);
    // With no agent to answer them, these stay the last thing said.
    await clinic.api("PATCH", `/v1/agent-bindings/${clinic.binding.id}`, { active: false });
    await clinic.hears("12025550131", "Bruno", attached("image", "photo"));
    await clinic.hears("12025550132", "Carla", attached("document", "page", { filename: "orden.pdf" }));
    await clinic.hears("12025550133", "Darío", attached("audio", "voice"));
    await atDesk(
      clinic,
      async (page) => {
        const previews = await page.locator(".preview").allTextContents();
        assert.deepEqual(previews.slice(0, 3), ["[Nota de voz]", "[Documento: orden.pdf]", "[Imagen]"]);
        await open(page, thread);
        const said = await page.locator(".customer .bubble").allTextContents();
        assert.deepEqual(said, ["Confirmar", "[Reenviado] [Ubicación: Plaza]"]);
        await field(page, "Tu respuesta").fill("   ");
        await press(page, "Enviar");
        await sees(page, "No se aceptó. Revisa lo que escribiste");
        await page.goto("/portal/inbox/thr_unknown");
        assert.equal(await page.locator("#failure").textContent(), "No se encontró. Puede que se haya borrado.");
      },
      { refusals: [404, 422] },
    );
  });

  it("a nested receipt is readable, in local time, and Details closes", async () => {
    const request = { method: "POST", url: `${outside.url}/erp/bookings` };
    const declaration = { request, behavior: { confirms: ["booked"] } };
    const clinic = await newClinic({ tools: [{ slug: "book_slot", description: "Books a visit.", declaration }] });
    const thread = await clinic.hears(ANA, "Ana", "Quiero un turno");
    await atDesk(
      clinic,
      async (page) => {
        await open(page, thread);
        await openDetails(page);
        const receipt = await page.locator(".receipt .facts").innerText();
        assert.match(
          receipt,
          /Referencia\sR-77\s.*Estado\sConfirmada\s.*Día\smar, 4 .*2031\s.*Inicio\smar, 4 .*(2|14):30/s,
        );
        assert.doesNotMatch(receipt, /3f2b8c1e|T17|success/i);
        await press(page, "Cerrar");
        await page.locator("#details").waitFor({ state: "hidden" });
      },
      { timezoneId: "America/Argentina/Buenos_Aires" },
    );
  });

  it("the number is whole and can be called, and the offline notice leaves the header free", async () => {
    const clinic = await newClinic();
    const thread = await clinic.hears("5491155550100", "María de los Ángeles Fernández Etcheverry", "Hola");
    await clinic.api("POST", `/v1/agent-threads/${thread.id}/mute`, {});
    await atDesk(
      clinic,
      async (page) => {
        await open(page, thread);
        const number = page.locator('a[href="tel:+5491155550100"]');
        assert.equal(await number.textContent(), "+5491155550100");
        assert.ok(await number.evaluate((link) => link.scrollWidth <= link.parentElement.clientWidth));
        await page.context().setOffline(true);
        await sees(page, "Sin conexión con Recado");
        const [notice, header] = [
          await page.locator("#offline").boundingBox(),
          await page.locator(".top").boundingBox(),
        ];
        assert.ok(notice.y + notice.height <= header.y);
        assert.ok(await page.evaluate(() => document.documentElement.scrollHeight <= innerHeight));
        await page.context().setOffline(false);
        await page.locator("#offline").waitFor({ state: "hidden" });
      },
      { refusals: ["ERR_INTERNET_DISCONNECTED"] },
    );
  });
}
