import assert from "node:assert/strict";
import { it } from "node:test";
import { ANA, EMERGENCY, PHONE, atDesk, names, newClinic, nextPoll, open, steady, threadWhen } from "../desk.js";
import { fill, follow, press, recado, sees, visit } from "../world.js";

async function search(page, values) {
  await fill(page, values);
  await Promise.all([page.waitForEvent("load"), press(page, "Buscar")]);
  return names(page);
}

export function finding() {
  it("search finds a name, part of a number and words, and polls do not repeat it", async () => {
    const clinic = await newClinic();
    await clinic.hears("12025550131", "María Núñez", "Se me cayó una corona");
    await clinic.hears("12025550142", "Bruno Díaz", "Buen día");
    await atDesk(clinic, async (page) => {
      for (const [words, found] of [
        ["nunez", ["María Núñez"]],
        ["0142", ["Bruno Díaz"]],
        ["nadie", []],
        ["corona", ["María Núñez"]],
      ]) {
        assert.deepEqual(await search(page, { "Nombre, número o palabras": words }), found, words);
      }
      const poll = await page.request.get(await page.locator(".inbox").getAttribute("data-poll"));
      assert.doesNotMatch(await poll.text(), /María/);
      await page.locator(".thread").click();
      await follow(page, "Volver a la bandeja");
      await page.waitForURL("/portal/inbox?q=corona");
    });
  });

  it("the date filter means the reader's own days", async () => {
    const clinic = await newClinic();
    const at = new Date((await clinic.hears(ANA, "Ana", "Buen día")).created_at);
    const timezoneId = at.getUTCHours() < 11 ? "Pacific/Pago_Pago" : "Pacific/Kiritimati";
    const dayIn = (timeZone) => at.toLocaleDateString("sv", { timeZone });
    await atDesk(
      clinic,
      async (page) => {
        await page.getByText("Por fecha").click();
        assert.deepEqual(await search(page, { Desde: dayIn(timezoneId), Hasta: dayIn(timezoneId) }), ["Ana"]);
        assert.deepEqual(await search(page, { Desde: dayIn("UTC"), Hasta: dayIn("UTC") }), []);
      },
      { timezoneId },
    );
  });

  it("counts go past a page, and an older page shows a new emergency", async () => {
    const clinic = await newClinic();
    const activate = (active) => clinic.api("PATCH", `/v1/agent-bindings/${clinic.binding.id}`, { active });
    await activate(false);
    await Promise.all(Array.from({ length: 32 }, (_, n) => clinic.hears(`12025550${150 + n}`, `Cliente ${n}`, "Hola")));
    await activate(true);
    await atDesk(clinic, async (page) => {
      await sees(page, "Necesita a una persona · 32");
      await follow(page, "Anteriores →");
      await page.waitForURL(/cursor=/);
      await clinic.hears(ANA, "Ana", EMERGENCY);
      await page.locator("#emergency", { hasText: "Ana" }).waitFor();
      await page.getByRole("link", { name: "En espera 33" }).waitFor();
      assert.match(await page.title(), /^\(33\) /);
    });
  });

  it("a thread is unread until it has been on a screen that is shown", async () => {
    const clinic = await newClinic();
    await clinic.hears(ANA, "Ana", "Hola");
    const thread = await clinic.hears(ANA, "Ana", "¿Hay alguien?");
    await atDesk(clinic, async (page) => {
      await page.getByLabel("2 sin leer").waitFor();
      await page.addInitScript(() => Object.defineProperty(document, "hidden", { value: true, configurable: true }));
      const setHidden = (value) =>
        page.evaluate((value) => {
          Object.defineProperty(document, "hidden", { value, configurable: true });
          document.dispatchEvent(new Event("visibilitychange"));
        }, value);
      await open(page, thread);
      await steady(page);
      await Promise.all([nextPoll(page), setHidden(true)]);
      assert.equal((await clinic.thread(ANA)).unread_count, 2);

      await setHidden(false);
      await threadWhen(clinic, ANA, ({ unread_count }) => unread_count === 0);
      await page.goto("/portal/inbox");
      assert.equal(await page.locator(".unread").count(), 0);
    });
  });

  it("a link survives sign-in, a wrong key and a change of language, and never leads to another site", async () => {
    const clinic = await newClinic();
    const thread = await clinic.hears(ANA, "Ana", "Hola");
    await visit(
      null,
      async (page) => {
        await open(page, thread);
        await fill(page, { "Tu clave": "wrong" });
        await press(page, "Usar la clave");
        await sees(page, "fue revocada");
        await press(page, "English");
        await fill(page, { "Your key": clinic.key });
        await press(page, "Use the key");
        await page.waitForURL(`/portal/inbox/${thread.id}`);
      },
      { ...PHONE, refusals: [401] },
    );
    for (const next of ["//elsewhere.example/portal/", "https://elsewhere.example", "/portal/../v1/docs"]) {
      const body = new URLSearchParams({ key: clinic.key, next });
      const request = { method: "POST", headers: { origin: recado.url }, body, redirect: "manual" };
      assert.equal((await fetch(`${recado.url}/portal/sign-in`, request)).headers.get("location"), "/portal");
    }
  });

  it("a search that cannot find anything says why", async () => {
    await atDesk(await newClinic(), async (page) => {
      await page.goto("/portal/inbox?q=55");
      await page.getByText("al menos tres cifras").waitFor();
      await page.goto("/portal/inbox?first_day=2027-02-02&last_day=2027-02-01");
      await page.getByText("El primer día es posterior al último").waitFor();
    });
  });
}
