import assert from "node:assert/strict";
import { it } from "node:test";
import { ANA, EMERGENCY, atDesk, newClinic, open } from "../desk.js";
import { pagerTool } from "../tools.js";
import { choose, field, fill, follow, outside, press, sees, visit } from "../world.js";

const COMPLAINT = "An emergency could reach nobody";

export function alerts() {
  it("Get started complains until an alert covers emergencies, which is made, tested and edited", async () => {
    const clinic = await newClinic();
    await clinic.api("POST", "/v1/agent-tools", pagerTool(outside, "/pager/tested"));
    const stored = async () => (await clinic.api("GET", "/v1/alerts")).data[0];
    await visit(clinic.key, async (page) => {
      await follow(page, "Get started");
      await page.locator(".notice", { hasText: new RegExp(`${COMPLAINT}.*Front desk`, "s") }).waitFor();
      await follow(page, "Add an alert");
      await follow(page, "New alert");
      await fill(page, { Name: "On call" });
      await press(page, "Save");
      await sees(page, "No browser yet");
      await sees(page, COMPLAINT);
      await press(page, "Test");
      await sees(page, "The test failed");

      await follow(page, "Edit");
      await choose(page, "Send by", "tool");
      await fill(page, { "Minutes to wait": "5" });
      await press(page, "Save");
      await sees(page, "Possible emergency · After 5 min");
      await press(page, "Test");
      await sees(page, "The test was sent");
      await page.locator("tr", { hasText: "Working" }).locator("time").waitFor();
      assert.equal(outside.received.filter(({ url }) => url === "/pager/tested").length, 1);
      await page.goto("/portal/start");
      assert.equal(await page.getByText(COMPLAINT).count(), 0);

      const template = { name: "staff_alert", language: "es", parameters: ["{{title}}", "{{link}}"] };
      const { id, to } = await clinic.api("PATCH", `/v1/alerts/${(await stored()).id}`, {
        to: { whatsapp: "+12025550177", template },
      });
      await page.goto(`/portal/alerts/${id}/edit`);
      await press(page, "Save");
      await sees(page, "WhatsApp +12025550177");
      assert.deepEqual((await stored()).to, to);
    });
  });

  it("an inbox key sees who was told, and that an alert failed", async () => {
    const clinic = await newClinic();
    await clinic.api("POST", "/v1/agent-tools", pagerTool(outside, "/pager/told"));
    await clinic.api("POST", "/v1/agent-tools", { ...pagerTool(outside, "/nowhere"), slug: "broken" });
    await clinic.api("POST", "/v1/alerts", { name: "Guardia", to: { tool: "pager" } });
    await clinic.api("POST", "/v1/alerts", { name: "Correo", reasons: ["urgency"], to: { tool: "broken" } });
    const thread = await clinic.hears(ANA, "Ana", EMERGENCY);
    await atDesk(clinic, async (page) => {
      await sees(page, "Una alerta está fallando");
      await open(page, thread);
      await page.locator("#told li", { hasText: "Avisado Guardia" }).waitFor();
      await page.locator("#told li", { hasText: /(No se pudo avisar|reintentando) Correo/ }).waitFor();
    });
    await visit(clinic.key, async (page) => {
      await follow(page, "See why");
      await page.getByText("Failing", { exact: true }).click();
      await page.locator(".fault .error", { hasText: "400" }).waitFor();
    });
  });

  it("a binding's opening hours and hand-back are set in its form, with errors in place", async () => {
    const clinic = await newClinic();
    await visit(
      clinic.key,
      async (page) => {
        const form = `/portal/bindings/${clinic.binding.id}/edit`;
        await page.goto(form);
        await fill(page, {
          "Time zone": "Europe/Madrid",
          "Hours until the agent takes a hand-off back": "0",
          Monday: "09:00-13:00, 15:00-19:00",
          Tuesday: "mornings",
          Holidays: "2031-01-01",
        });
        await press(page, "Save");
        await field(page, "Tuesday").and(page.locator("[aria-invalid]")).waitFor();
        await fill(page, { Tuesday: "" });
        await press(page, "Save");
        await page.waitForURL("/portal/bindings");
        const { params } = await clinic.api("GET", `/v1/agent-bindings/${clinic.binding.id}`);
        const hours = { weekly: { mon: ["09:00-13:00", "15:00-19:00"] }, closed: ["2031-01-01"] };
        assert.deepEqual([params.hours, params.handbackHours], [hours, 0]);
        await page.goto(form);
        assert.equal(await field(page, "Monday").inputValue(), "09:00-13:00, 15:00-19:00");
      },
      { refusals: [422] },
    );
  });
}
