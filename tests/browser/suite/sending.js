import assert from "node:assert/strict";
import { it } from "node:test";
import { ANA, PHONE, atDesk, holdPolls, newClinic, open, sentTo, steady, threadWhen } from "../desk.js";
import { until } from "../recado.js";
import { field, fill, follow, press, sees, visit } from "../world.js";

const draft = (page) => field(page, "Tu respuesta").inputValue();
const reply = (page, text) => page.locator(".person .bubble", { hasText: text });

async function send(page, text) {
  await fill(page, { "Tu respuesta": text });
  await press(page, "Enviar");
  await reply(page, text).waitFor();
}

/** Sends a reply that never gets an answer, whether or not it `arrives`. It needs Playwright's clock. */
async function sendInVain(page, text, { arrives }) {
  let isSwallowed = false;
  await page.route(/\/portal\/inbox\/thr_[\w-]+$/, async (route) => {
    if (isSwallowed || !route.request().postData()?.includes("do=reply")) return route.fallback();
    if (arrives) await route.fetch();
    isSwallowed = true;
  });
  await fill(page, { "Tu respuesta": text });
  await press(page, "Enviar");
  await until("the send", () => isSwallowed);
  await page.clock.fastForward(6000);
  await sees(page, /Está tardando|Puede que tu mensaje no haya salido/);
  await page.clock.fastForward(14_000);
  await sees(page, "Puede que tu mensaje no haya salido");
  assert.equal(await draft(page), text);
}

export function sending() {
  it("each thread keeps its draft across a trace and another thread, until it is sent or its writer signs out", async () => {
    const clinic = await newClinic();
    const [ana, bruno] = [await clinic.hears(ANA, "Ana", "Hola"), await clinic.hears("12025550131", "Bruno", "Hola")];
    await visit(
      clinic.key,
      async (page) => {
        await open(page, ana);
        await fill(page, { "Tu respuesta": "Para Ana" });
        await follow(page, "¿Por qué?");
        await sees(page, "¿Por qué dijo eso?");
        await open(page, bruno);
        assert.equal(await draft(page), "");
        await fill(page, { "Tu respuesta": "Para Bruno" });
        await open(page, ana);
        assert.equal(await draft(page), "Para Ana");
        await press(page, "Enviar");
        await page.waitForFunction(() => document.getElementById("text").value === "");
        await page.reload();
        assert.equal(await draft(page), "");

        await page.goto("/portal/inbox");
        const stored = () => page.evaluate(() => JSON.stringify(localStorage));
        assert.match(await stored(), /Para Bruno/);
        await press(page, "Menú");
        await press(page, "Cerrar sesión");
        await sees(page, "Entra en Recado");
        assert.equal(await stored(), "{}");
      },
      PHONE,
    );
  });

  it("a send that hangs says so, the next one works, and none arrives twice", async () => {
    const clinic = await newClinic();
    const thread = await clinic.hears(ANA, "Ana", "Hola");
    await atDesk(clinic, async (page) => {
      await page.clock.install();
      const releasePolls = await holdPolls(page);
      await open(page, thread);
      await sendInVain(page, "Se perdió.", { arrives: false });
      await send(page, "Otro texto.");

      await sendInVain(page, "Llegó sin aviso.", { arrives: true });
      await send(page, "Llegó sin aviso.");
      assert.equal(await draft(page), "");

      await sendInVain(page, "Llegó también.", { arrives: true });
      releasePolls();
      await sees(page, "Tu mensaje sí salió");
      assert.equal(await draft(page), "");
      await send(page, "Y el último.");
      await threadWhen(clinic, ANA, ({ busy }) => !busy);
      const texts = ["Se perdió.", "Otro texto.", "Llegó sin aviso.", "Llegó también.", "Y el último."];
      assert.deepEqual(
        texts.map((text) => sentTo(text).length),
        [0, 1, 1, 1, 1],
      );
    });
  });

  it("a failed message says why in Spanish, and is sent again once", async () => {
    const clinic = await newClinic();
    const thread = await clinic.hears(ANA, "Ana", "Hola");
    await atDesk(clinic, async (page) => {
      await open(page, thread);
      await send(page, "Te esperamos.");
      const sent = await until("the reply", () => sentTo("Te esperamos.")[0]);
      await clinic.report(sent, "failed", [{ code: 131026, title: "Message undeliverable" }]);
      await sees(page, "Este contacto no puede recibir el mensaje por WhatsApp. (Código 131026)");
      await page.getByRole("button", { name: "Reenviar" }).dblclick();
      await sees(page, "Se volvió a enviar");
      await threadWhen(clinic, ANA, ({ busy, needs_attention }) => !busy && !needs_attention);
      assert.equal(sentTo("Te esperamos.").length, 2);
      assert.equal(await page.getByRole("button", { name: "Reenviar" }).count(), 0);
    });
  });

  it("a reply ends a hand-off's flag and says when the agent is back, but what was not seen stays waiting", async () => {
    const clinic = await newClinic();
    const thread = await clinic.hears(ANA, "Ana", "I want the manager");
    await atDesk(clinic, async (page) => {
      await holdPolls(page);
      await open(page, thread);
      await clinic.hears(ANA, "Ana", "¿Siguen ahí?");
      await send(page, "Soy la encargada.");
      assert.deepEqual((await clinic.thread(ANA)).attention_reasons, ["waiting"]);
      await sees(page, "Vuelve:");
      await steady(page);
      await send(page, "Sí, aquí estoy.");
      assert.deepEqual((await clinic.thread(ANA)).attention_reasons, []);
    });
  });

  it("a reply leaves flagged a hand-off that was never on the screen", async () => {
    const clinic = await newClinic();
    const thread = await clinic.hears(ANA, "Ana", "Hola");
    await atDesk(clinic, async (page) => {
      await holdPolls(page);
      await open(page, thread);
      await clinic.hears(ANA, "Ana", "I want the manager");
      await send(page, "Buen día");
      assert.deepEqual((await clinic.thread(ANA)).attention_reasons, ["waiting"]);
    });
  });
}
