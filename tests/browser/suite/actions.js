import assert from "node:assert/strict";
import { it } from "node:test";
import { ANA, EMERGENCY, PHONE, atDesk, holdPolls, newClinic, open, steady, threadWhen } from "../desk.js";
import { field, press, sees, visit } from "../world.js";

const STALE = "La conversación había cambiado";
const mute = (clinic, thread) => clinic.api("POST", `/v1/agent-threads/${thread.id}/mute`, {});

/** Gives the actions that the page posts from now on. */
function postedActions(page) {
  const posted = [];
  page.on("request", (request) => {
    const action = new URLSearchParams(request.postData() ?? "").get("do");
    if (action && action !== "read") posted.push(action);
  });
  return posted;
}

export function actions() {
  it("Reactivate asks what to do with a message that waits, and answering now answers it", async () => {
    const clinic = await newClinic();
    const thread = await clinic.hears(ANA, "Ana", "Hola");
    await atDesk(clinic, async (page) => {
      for (const [choice, replies] of [
        ["Reactivar y responder ya", 2],
        ["Reactivar y dejarlo sin responder", 2],
      ]) {
        await mute(clinic, thread);
        await clinic.hears(ANA, "Ana", "¿Abren mañana?");
        await open(page, thread);
        await page.getByText("Reactivar…").click();
        await press(page, choice);
        await threadWhen(clinic, ANA, (now) => !now.muted_reason && !now.busy && !now.awaits_answer);
        const { data } = await clinic.api("GET", `/v1/agent-threads/${thread.id}/transcript`);
        assert.equal(data.filter(({ source }) => source === "AUTO_AGENT_PLATFORM").length, replies, choice);
      }
    });
  });

  it("answering now says so when there is nothing to answer or the window has closed", async () => {
    const clinic = await newClinic();
    const answered = await clinic.hears(ANA, "Ana", "Hola");
    await mute(clinic, answered);
    const timestamp = String(Math.floor(Date.now() / 1000) - 25 * 3600);
    const late = await clinic.hears("12025550131", "Bruno", { type: "text", text: { body: EMERGENCY }, timestamp });
    await mute(clinic, late);
    await atDesk(clinic, async (page) => {
      await open(page, late);
      await page.getByText("Reactivar…").click();
      await page.locator("#reactivation", { hasText: "La ventana de 24 h de WhatsApp se cerró" }).waitFor();
      assert.equal(await page.getByText("Reactivar y responder ya").count(), 0);

      // A page that is a little old may still offer these.
      for (const [{ id }, action, words] of [
        [answered, "reactivate_and_answer", /id="refusal".*No hay nada que responder/],
        [late, "reactivate_and_answer", /id="refusal".*La ventana de 24 h/],
        [late, "reactivate", /id="refusal".*El cliente espera/],
      ]) {
        const { revision } = await clinic.api("GET", `/v1/agent-threads/${id}`);
        const form = { do: action, seen_revision: revision };
        const headers = { "sec-fetch-site": "same-origin", "accept-language": "es" };
        assert.match(await (await page.request.post(`/portal/inbox/${id}`, { form, headers })).text(), words);
        assert.equal((await clinic.api("GET", `/v1/agent-threads/${id}`)).muted_reason, "manual");
      }
    });
  });

  it("no action clears an emergency that was not yet on the screen", async () => {
    const clinic = await newClinic();
    await visit(
      clinic.key,
      async (page) => {
        await holdPolls(page);
        const buttons = [
          "Reactivar",
          "Marcar como vista",
          "Reiniciar el historial del agente",
          "Borrar la conversación",
        ];
        for (const [place, button] of buttons.entries()) {
          const phone = `1202555014${place}`;
          const thread = await clinic.hears(phone, "Ana", "I want the manager");
          await clinic.api("POST", `/v1/agent-threads/${thread.id}/messages`, { text: "Aquí estoy." });
          await open(page, thread);
          await clinic.hears(phone, "Ana", EMERGENCY);
          if (place > 1) await field(page, "Más acciones").click();
          await press(page, button);
          await sees(page, STALE);
          await page.locator(".bubble", { hasText: EMERGENCY }).waitFor();
          assert.equal((await clinic.thread(phone)).attention_reason, "urgency", button);
        }
      },
      { ...PHONE, refusals: [409] },
    );
  });

  it("a message below what is being read does not count as seen", async () => {
    const clinic = await newClinic();
    const thread = await clinic.hears(ANA, "Ana", "Un mensaje largo\n".repeat(80));
    await atDesk(
      clinic,
      async (page) => {
        await open(page, thread);
        await threadWhen(clinic, ANA, ({ unread_count }) => unread_count === 0);
        await page.locator(".log").evaluate((log) => log.scrollBy(0, -900));
        await clinic.hears(ANA, "Ana", EMERGENCY);
        await page.getByRole("button", { name: "Hay novedades" }).waitFor();
        await press(page, "Marcar como vista");
        await sees(page, STALE);
        await press(page, "Marcar como vista");
        await threadWhen(clinic, ANA, ({ needs_attention }) => !needs_attention);
      },
      { refusals: [409] },
    );
  });

  it("a page of earlier messages has not seen what came since", async () => {
    const clinic = await newClinic();
    const { id, revision } = await clinic.hears(ANA, "Ana", "Hola");
    const { next_cursor } = await clinic.api("GET", `/v1/agent-threads/${id}/transcript?order=desc&limit=1`);
    await clinic.hears(ANA, "Ana", EMERGENCY);
    await atDesk(
      clinic,
      async (page) => {
        await page.goto(`/portal/inbox/${id}?${new URLSearchParams({ before: next_cursor, seen: revision })}`);
        await press(page, "Marcar como vista");
        await sees(page, STALE);
        await page.locator(".bubble", { hasText: EMERGENCY }).waitFor();
        await press(page, "Marcar como vista");
        await threadWhen(clinic, ANA, ({ needs_attention }) => !needs_attention);
      },
      { refusals: [409] },
    );
  });

  it("without scripts, a thread is muted and answered", async () => {
    const clinic = await newClinic();
    const thread = await clinic.hears(ANA, "Ana", "Hola");
    await atDesk(
      clinic,
      async (page) => {
        await open(page, thread);
        await press(page, "Silenciar");
        await sees(page, "El agente está silenciado");
        await field(page, "Tu respuesta").fill("Te atiendo yo.");
        await press(page, "Enviar");
        await page.locator(".person .bubble", { hasText: "Te atiendo yo." }).waitFor();
      },
      { javaScriptEnabled: false },
    );
  });

  it("a double tap on Mute mutes, however the second tap is timed", async () => {
    const clinic = await newClinic();
    const thread = await clinic.hears(ANA, "Ana", "Hola");
    await atDesk(clinic, async (page) => {
      await open(page, thread);
      const posted = postedActions(page);
      await page.evaluate(() => {
        document.addEventListener("updated", function tapAgain() {
          const button = document.querySelector("[value=reactivate]");
          if (!button) return;
          document.removeEventListener("updated", tapAgain);
          setTimeout(() => button.click());
        });
      });
      await page.getByRole("button", { name: "Silenciar" }).dblclick();
      await sees(page, "El agente está silenciado");
      await steady(page);
      assert.deepEqual(posted, ["mute"]);
      assert.equal((await clinic.thread(ANA)).muted_reason, "manual");
    });
  });

  it("a button that changes under a finger does nothing, and says so", async () => {
    const clinic = await newClinic();
    const thread = await clinic.hears(ANA, "Ana", "Hola");
    await atDesk(clinic, async (page) => {
      await open(page, thread);
      await steady(page);
      const posted = postedActions(page);
      await page.getByRole("button", { name: "Silenciar" }).hover();
      await page.mouse.down();
      await mute(clinic, thread);
      await sees(page, "El agente está silenciado");
      await steady(page);
      await page.mouse.up();
      await sees(page, "La página acaba de cambiar");
      assert.deepEqual(posted, []);
      await press(page, "Reactivar");
      await threadWhen(clinic, ANA, ({ muted_reason }) => !muted_reason);
    });
  });

  it("the link to earlier messages does not pass for having seen what came meanwhile", async () => {
    const clinic = await newClinic();
    const thread = await clinic.hears(ANA, "Ana", "Hola");
    for (let count = 0; count < 100; count++) {
      await clinic.api("POST", `/v1/agent-threads/${thread.id}/messages`, { text: `Aviso ${count}` });
    }
    await atDesk(
      clinic,
      async (page) => {
        await open(page, thread);
        const earlier = page.getByRole("link", { name: "Mensajes anteriores" });
        await earlier.scrollIntoViewIfNeeded();
        await clinic.hears(ANA, "Ana", "Cancelen mi turno de mañana");
        await page.getByRole("button", { name: "Hay novedades" }).waitFor();
        await earlier.click();
        await page.waitForURL(/before=/);
        await press(page, "Marcar como vista");
        await sees(page, STALE);
        assert.deepEqual((await clinic.thread(ANA)).attention_reasons, ["waiting"]);
      },
      { refusals: [409] },
    );
  });
}
