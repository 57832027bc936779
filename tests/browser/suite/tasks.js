import assert from "node:assert/strict";
import { it } from "node:test";
import { ANA, EMERGENCY, atDesk, holdPolls, newClinic, open, threadWhen } from "../desk.js";
import { refundTool } from "../tools.js";
import { field, fill, follow, outside, press, sees } from "../world.js";

const calls = (path) => outside.received.filter(({ url }) => url === path).map(({ body }) => body);

export function tasks() {
  it("an approval is found in its list and made once, and Enter in a reason rejects", async () => {
    const clinic = await newClinic({ tools: [refundTool(outside, "/erp/decided")] });
    await clinic.hears(ANA, "Ana", "I want my money back: 349");
    await atDesk(clinic, async (page) => {
      await follow(page, "Aprobaciones pendientes: 1");
      await page.locator(".pending", { hasText: /Reembolso · Ana.*Importe\s*349/s }).waitFor();
      await follow(page, "Leer y decidir");
      await sees(page, "Importe: 349");
      assert.deepEqual(calls("/erp/decided"), []);
      await page.getByRole("button", { name: "Aprobar" }).dblclick();
      await page.locator(".aside", { hasText: /Aprobado.*No se envía al cliente/s }).waitFor();
      await page.locator(".agent .bubble", { hasText: "The team has replied." }).waitFor();

      await open(page, await clinic.hears(ANA, "Ana", "And more money back: 900"));
      await fill(page, { "Por qué no": "Fuera de plazo" });
      await page.getByRole("button", { name: "Rechazar" }).click({ trial: true });
      await field(page, "Por qué no").press("Enter");
      await page.locator(".aside", { hasText: "Rechazado: Fuera de plazo" }).waitFor();
      assert.deepEqual(calls("/erp/decided"), [{ amount: 349 }]);
    });
  });

  it("an approval is refused if the customer has written since, or someone else has decided it", async () => {
    const clinic = await newClinic({ tools: [refundTool(outside, "/erp/late")] });
    const thread = await clinic.hears(ANA, "Ana", "I want my money back: 349");
    await atDesk(
      clinic,
      async (page) => {
        await holdPolls(page);
        await open(page, thread);
        await clinic.hears(ANA, "Ana", "Mejor no, déjalo");
        await press(page, "Aprobar");
        await sees(page, "La conversación había cambiado");
        await clinic.api("POST", `/v1/approvals/${thread.approvals[0].id}/reject`, {});
        await press(page, "Aprobar");
        await sees(page, "Alguien ya lo decidió");
        assert.deepEqual(calls("/erp/late"), []);
      },
      { refusals: [409] },
    );
  });

  it("a question is answered for the agent, outlasts Mark as seen, and has its own Dismiss", async () => {
    const clinic = await newClinic();
    const thread = await clinic.hears(ANA, "Ana", "Is there parking?");
    await atDesk(clinic, async (page) => {
      await open(page, thread);
      await sees(page, "¿Hay estacionamiento?");
      await fill(page, { "Tu respuesta para el agente": "Sí, en el sótano" });
      await page.reload();
      await press(page, "Responder al agente");
      await page.locator(".aside", { hasText: /Sí, en el sótano.*No se envía al cliente/s }).waitFor();
      await page.locator(".agent .bubble", { hasText: "The team has replied." }).waitFor();
      assert.equal(await page.locator(".bubble", { hasText: "sótano" }).count(), 0);

      await clinic.hears(ANA, "Ana", "And parking for a van?");
      await clinic.hears(ANA, "Ana", EMERGENCY);
      await open(page, thread);
      await press(page, "Marcar como vista");
      const seen = await threadWhen(clinic, ANA, ({ attention_reason }) => attention_reason !== "urgency");
      assert.deepEqual([seen.attention_reasons, seen.questions.length], [["question"], 1]);
      await press(page, "Descartar");
      await threadWhen(clinic, ANA, ({ questions }) => questions.length === 0);
    });
  });

  it("a message that the agent's reply has pushed out of sight stops an approval until it is shown", async () => {
    const clinic = await newClinic({ tools: [refundTool(outside, "/erp/hidden")] });
    const thread = await clinic.hears(ANA, "Ana", "I want my money back: 349");
    await atDesk(
      clinic,
      async (page) => {
        const release = await holdPolls(page);
        await open(page, thread);
        await clinic.hears(ANA, "Ana", "Mejor no, déjalo");
        release();
        await page.getByRole("button", { name: "Hay novedades" }).waitFor();
        await press(page, "Aprobar");
        await sees(page, "La conversación había cambiado");
        assert.deepEqual(calls("/erp/hidden"), []);

        await page.setViewportSize({ width: 390, height: 844 });
        await threadWhen(clinic, ANA, ({ unread_count }) => unread_count === 0);
      },
      { viewport: { width: 390, height: 400 }, refusals: [409] },
    );
  });
}
