import assert from "node:assert/strict";
import { it } from "node:test";
import { addChannel, addPage, callerSays, latestOn, pageHears, visitorWrites } from "../channels.js";
import { atDesk, names, newClinic, open, steady } from "../desk.js";
import { MARKUP } from "../outside.js";
import { until } from "../recado.js";
import { choose, field, fill, follow, outside, press, sees, visit } from "../world.js";

const MASK = "********";
const CHANNEL_PAGE = /\/portal\/channels\/chn_[^/]+$/;
const onlyChannel = async ({ api }) => (await api("GET", "/v1/channels")).data[0];
const toPaste = (page) => page.locator("#setup code").allTextContents();

export function channels() {
  it("a newcomer goes live with a web chat and no number", async () => {
    const clinic = await newClinic();
    await clinic.api("DELETE", `/v1/agent-bindings/${clinic.binding.id}`);
    await clinic.api("DELETE", `/v1/phone-numbers/${clinic.number.id}`);
    const steps = async (page) => {
      await follow(page, "Add a web chat");
      await fill(page, { Name: MARKUP });
      await press(page, "Save");
      await sees(page, "No agent answers here yet.");
      await sees(page, "No site may show it yet.");
      const channel = await onlyChannel(clinic);
      assert.deepEqual(await toPaste(page), [channel.embed, channel.chat_url]);
      await press(page, "Copy");
      await sees(page, "Copied");
      assert.equal(await page.evaluate(() => navigator.clipboard.readText()), channel.embed);

      await follow(page, "Choose an agent");
      await press(page, "Save");
      await page.locator("[data-head=Answers]", { hasText: MARKUP }).waitFor();
      await follow(page, "Channels");
      await page.locator("tr", { hasText: "Live" }).waitFor();
      await follow(page, MARKUP);
      await page.locator("#served.good", { hasText: MARKUP }).waitFor();
      assert.equal(await page.locator(".injected").count(), 0);
      const read = await visitorWrites(channel, "Hello");
      await until("the agent's reply", async () => (await read()).includes("Hello! How can I help you today?"));
      await page.goto("/portal");
      assert.match(page.url(), /inbox$/);
    };
    await visit(clinic.key, steps, { permissions: ["clipboard-read", "clipboard-write"] });
  });

  it("a web chat's settings are set, kept and cleared, and its secret is never shown", async () => {
    const clinic = await newClinic();
    const { id } = await clinic.api("POST", "/v1/channels", { kind: "web", name: "Site" });
    const secret = "an-identity-secret-of-32-characters";
    const typed = {
      "Sites that may show it": "clinic.example\nhttps://www.clinic.example/book",
      Colour: "#0A5",
      Greeting: "Hello!\nAsk us anything.",
      "Identity secret": secret,
      "Percent of the budget": "30",
    };
    const steps = async (page) => {
      const save = async (values, hasCallButton) => {
        await page.goto(`/portal/channels/${id}/edit`);
        assert.ok(!(await page.content()).includes(secret));
        await fill(page, values);
        if (hasCallButton !== undefined) await field(page, "Call button").setChecked(hasCallButton);
        await press(page, "Save");
        await page.waitForURL(CHANNEL_PAGE);
        return (await onlyChannel(clinic)).config;
      };
      const config = {
        allowed_origins: ["https://clinic.example", "https://www.clinic.example"],
        color: "#00aa55",
        greeting: typed.Greeting,
        identity_secret: MASK,
        budget_percent: 30,
      };
      assert.deepEqual(await save(typed), { ...config, call_button: true });
      assert.deepEqual(await save({}, false), { ...config, call_button: false });
      const blanks = Object.fromEntries(Object.keys(typed).map((label) => [label, ""]));
      assert.deepEqual(await save(blanks), { call_button: false, identity_secret: MASK });

      await follow(page, "Edit");
      await fill(page, { Colour: "greenish" });
      await press(page, "Save");
      await page.locator('[id="field-config.color"] .error').waitFor();
      await press(page, "Delete");
      await page.waitForURL("/portal/channels");
      assert.equal(await onlyChannel(clinic), undefined);
    };
    await visit(clinic.key, steps, { refusals: [422] });
  });

  it("a voice key is shown once, and a new one ends it", async () => {
    const clinic = await newClinic();
    await visit(clinic.key, async (page) => {
      await follow(page, "Channels");
      await follow(page, "Voice platform");
      await fill(page, { Name: "Phone", "Transfer to": "+1 202 555 0100" });
      await press(page, "Save");
      const shownKey = () => page.locator(".notice .copy code").textContent();
      const first = await shownKey();
      const { base_url } = await onlyChannel(clinic);
      const statusWith = async (key) =>
        (await fetch(`${base_url}/models`, { headers: { authorization: `Bearer ${key}` } })).status;
      assert.equal(await statusWith(first), 200);
      assert.deepEqual(await toPaste(page), [base_url]);
      await page.locator("summary", { hasText: "LiveKit" }).click();
      await page.locator("#platforms [open] code", { hasText: `base_url="${base_url}"` }).waitFor();

      await page.reload();
      assert.match(page.url(), CHANNEL_PAGE);
      assert.ok(!(await page.content()).includes(first));
      await press(page, "New API key");
      assert.deepEqual([await statusWith(await shownKey()), await statusWith(first)], [200, 401]);
    });
  });

  it("Twilio's and Meta's channels ask for their own credentials and give their webhooks", async () => {
    const clinic = await newClinic();
    const meta = {
      "Access token": "a-secret-token",
      "App secret": "a-secret-key",
      "Verify token": "a-secret-word",
      "API address": `${outside.url}/graph`,
    };
    const kinds = [
      ["Twilio phone line", { "Auth token": "a-secret-token", Language: "es-MX" }],
      ["Messenger", { "Page ID": "11", ...meta }, "messages, messaging_postbacks, message_echoes, message_deliveries"],
      ["Instagram", { "Account ID": "12", ...meta }, "messages, messaging_postbacks, messaging_seen"],
    ];
    await visit(clinic.key, async (page) => {
      for (const [kind, typed, subscriptions] of kinds) {
        await page.goto("/portal/channels/new");
        await follow(page, kind);
        await fill(page, { Name: kind, ...typed });
        await press(page, "Save");
        await page.locator("#standing", { hasText: /Last webhook accepted\s*Never/ }).waitFor();
        const path = new URL(page.url()).pathname.replace("portal", "v1");
        const { webhook_url, shared_webhook_url, config } = await clinic.api("GET", path);
        assert.deepEqual(await toPaste(page), [webhook_url, subscriptions, shared_webhook_url].filter(Boolean));

        await follow(page, "Edit");
        await fill(page, { Name: `Our ${kind}` });
        assert.ok(!(await page.content()).includes("a-secret"));
        await press(page, "Save");
        await page.waitForURL(CHANNEL_PAGE);
        const saved = await clinic.api("GET", path);
        assert.equal(saved.name, `Our ${kind}`);
        assert.deepEqual(saved.config, config);
      }
    });
  });

  it("a page whose token Meta refuses is shown as held", async () => {
    const clinic = await newClinic();
    await pageHears(await addPage(clinic, "an-expired-token"), "7001", "Hello");
    await until("the hold", async () => (await onlyChannel(clinic)).held);
    await visit(clinic.key, async (page) => {
      await follow(page, "Channels");
      await page.locator("tr", { hasText: "Held" }).waitFor();
      await follow(page, "Facebook page");
      await page.locator("#standing time").waitFor();
      await page.locator(".held", { hasText: "190" }).waitFor();
    });
  });

  it("a binding moves from a number to a channel", async () => {
    const { key, api, binding } = await newClinic();
    const { id } = await api("POST", "/v1/channels", { kind: "voice", name: "Phone" });
    await visit(key, async (page) => {
      await page.goto(`/portal/bindings/${binding.id}/edit`);
      await choose(page, "Answers", "One channel");
      await fill(page, { "Before a transfer": "One moment." });
      await press(page, "Save");
      await page
        .locator("tr", { hasText: "Front desk" })
        .locator("[data-head=Answers]", { hasText: "Phone" })
        .waitFor();
    });
    const { phone_number_id, channel_id, params } = await api("GET", `/v1/agent-bindings/${binding.id}`);
    assert.deepEqual([phone_number_id, channel_id, params.notices], [null, id, { transfer: "One moment." }]);
  });

  it("staff answer a visitor, who is a real customer with an unverified number", async () => {
    const clinic = await newClinic();
    const site = await addChannel(clinic, "web", "Site");
    const read = await visitorWrites(site, "Hola", { phone: "+12025550141" });
    const thread = await latestOn(clinic, site);
    await atDesk(clinic, async (page) => {
      assert.deepEqual(await names(page), [`Visitante ${thread.contact.id.slice(-4)}`]);
      await page.locator(".thread", { hasText: "Chat web" }).click();
      await page.locator(".who", { hasText: "Chat web · +12025550141 sin verificar" }).waitFor();
      await fill(page, { "Tu respuesta": "Soy del equipo" });
      await press(page, "Enviar");
      await page.locator(".message.person .mark").waitFor();
      assert.ok((await read()).includes("Soy del equipo"));
      assert.doesNotMatch(await page.locator(".chat").innerText(), /WhatsApp|prueba|plantilla/);
    });
  });

  it("a call has no composer, and what staff answer leads to calling back", async () => {
    const clinic = await newClinic();
    const phone = await addChannel(clinic, "voice", "Phone");
    await callerSays(phone, "Hola");
    await callerSays(phone, "Is there parking?", "+12025550142");
    const thread = await latestOn(clinic, phone);
    await atDesk(clinic, async (page) => {
      assert.deepEqual(await names(page), ["+12025550142 (sin verificar)", "Número desconocido"]);
      await open(page, thread);
      const callBack = page.getByRole("link", { name: "Devolver la llamada" });
      assert.equal(await callBack.getAttribute("href"), "tel:+12025550142");
      assert.equal(await page.locator("#composer").count(), 0);
      await fill(page, { "Tu respuesta para el agente": "Sí, detrás" });
      await steady(page);
      await press(page, "Responder al agente");
      await page.locator("#state", { hasText: "Devolver la llamada" }).waitFor();
      assert.doesNotMatch(await page.locator(".chat").innerText(), /WhatsApp|24 h|plantilla/);
    });
  });

  it("Messenger shows staff's echoes and its window, and offers no template", async () => {
    const clinic = await newClinic();
    const facebook = await addPage(clinic);
    await pageHears(facebook, "7002", "Hola", { hoursAgo: 25 });
    await pageHears(facebook, "7002", "Te escribo yo", { isEcho: true });
    const thread = await until("the echo", () => latestOn(clinic, facebook).then((found) => found.muted_at && found));
    await atDesk(clinic, async (page) => {
      await open(page, thread);
      await sees(page, "Persona, en Messenger");
      await page.locator("#window.closed", { hasText: "La ventana de 24 h se cerró" }).waitFor();
      assert.doesNotMatch(await page.locator(".chat").innerText(), /WhatsApp|plantilla/);
      await pageHears(facebook, "7002", "Sigo aquí");
      await page.locator("#window", { hasText: "Tiempo para responder" }).waitFor();
      await page.locator("#send:enabled").waitFor();
    });
  });
}
