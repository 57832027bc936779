// Webhook endpoints, keys, refusals, events and the API reference.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { it } from "node:test";
import { openClinic, until } from "../../recado.js";
import { fill, follow, outside, press, recado, sees, visit } from "../../world.js";
import { findOperation, lookupTool } from "./parts.js";

const RAW_ID = /[a-z]{2,4}_[0-9a-f]{8}-/;

export function settings() {
  it("common slips are refused in Spanish, and records go by their names", async () => {
    const { key, api, agent, binding } = await openClinic(recado, outside, { tools: [lookupTool()] });
    const user = await api("POST", "/v1/users", { email: "ana@clinic.example", name: "Ana", role: "builder" });
    const second = await api("POST", `/v1/agents/${agent.id}/versions`, { system_prompt: "Be warm." });
    await api("PATCH", `/v1/agent-bindings/${binding.id}`, { agent_version_id: second.id });
    const steps = async (page) => {
      const refuses = async (path, typed, words) => {
        await page.goto(`/portal/${path}/new`);
        for (const [name, value] of Object.entries(typed)) await page.locator(`#form [name="${name}"]`).fill(value);
        await page.locator("#submit .primary").click();
        await sees(page, words);
        assert.doesNotMatch(await page.locator("#main").innerText(), /en inglés|already|[a-z]_[0-9a-f]{8}-/, path);
      };
      const tool = { slug: "find_order", description: "Finds the last order.", "declaration.request.url": outside.url };
      await refuses("tools", tool, "Ese slug ya está en uso.");
      await refuses("webhooks", { url: "ftp://hooks.example" }, "la URL debe empezar por https://");
      await refuses("people", { name: "Eva", email: "eva@clinic" }, "debe ser un correo electrónico");
      await refuses("people", { name: "Eva", email: user.email }, "ya tiene ese correo");
      await follow(page, "Ana");
      await page.waitForURL(`/portal/people/${user.id}/edit`);

      await page.goto("/portal/events");
      await follow(page, "Front desk");
      await page.waitForURL(`/portal/bindings/${binding.id}/edit`);
      await api("DELETE", `/v1/agent-bindings/${binding.id}`);
      await page.goto("/portal/events");
      await sees(page, "Ya se eliminó");
    };
    await visit(key, steps, { refusals: [409, 422], locale: "es-AR" });
  });

  it("a failing endpoint says so, and is tested, sent its events again and given a new secret", async () => {
    const clinic = await openClinic(recado, outside);
    const { api } = clinic;
    const hook = await api("POST", "/v1/webhook-endpoints", {
      url: `${outside.url}/refuses`,
      event_types: ["message.received"],
    });
    const [route, path] = [`/v1/webhook-endpoints/${hook.id}`, `/erp/${hook.id}`];
    const arrived = (type) => outside.received.filter(({ url, body }) => url === path && body.type === type);
    await clinic.hears("12025550140", "Nora Sample", "Hello");
    await until("the failure", async () => (await api("GET", route)).last_error);
    await visit(clinic.key, async (page) => {
      await page.goto("/portal/webhooks");
      await sees(page, "Failing");
      await press(page, "Test");
      await sees(page, "The test failed.");
      await page.locator("#failing", { hasText: "400" }).waitFor();
      await page.getByRole("button", { name: "Send the failed ones again" }).waitFor();

      await api("PATCH", route, { url: outside.url + path });
      await press(page, "Send the failed ones again");
      await until("the event", () => arrived("message.received").length === 1);
      await until("its record", async () => (await api("GET", route)).last_delivered_at);
      await press(page, "Send again");
      await until("its copy", () => arrived("message.received").length === 2);

      await press(page, "New secret");
      const secret = await page.locator(".notice .copy code").textContent();
      assert.notEqual(secret, hook.secret);
      await press(page, "Test");
      await sees(page, "The endpoint took the test event.");
      const [{ headers, bytes }] = arrived("endpoint.test");
      const signer = createHmac("sha256", Buffer.from(secret.replace("whsec_", ""), "base64"));
      const signed = signer.update(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${bytes}`);
      assert.equal(headers["webhook-signature"], `v1,${signed.digest("base64")}`);
    });
  });

  it("the key in use is marked and warned of, and an event names its contact and who acted", async () => {
    const clinic = await openClinic(recado, outside);
    const own = await clinic.api("POST", "/v1/keys", { name: "Laptop", role: "full" });
    const thread = await clinic.hears("12025550141", "Nora Sample", "Hello");
    const headers = { "x-api-key": own.api_key, "content-type": "application/json" };
    assert.ok(
      (await fetch(`${recado.url}/v1/agent-threads/${thread.id}/mute`, { method: "POST", headers, body: "{}" })).ok,
    );
    await visit(own.api_key, async (page) => {
      await page.goto("/portal/events");
      const muted = page.locator("tr", { hasText: "Agent muted" });
      assert.equal(
        await muted.getByRole("link", { name: "Nora Sample" }).getAttribute("href"),
        `/portal/inbox/${thread.id}`,
      );
      assert.equal(await muted.locator("[data-head=By]").textContent(), "Laptop");

      await page.goto("/portal/keys");
      assert.equal(await page.locator("#main .notice a").getAttribute("href"), "/portal/people");
      const marked = page.locator("tr", { hasText: "You are signed in with it" });
      assert.match(await marked.textContent(), /^Laptop/);
      const [question] = await Promise.all([page.waitForEvent("dialog"), marked.getByRole("button").click()]);
      assert.match(question.message(), /signs you out/);
      await page.waitForURL(/sign-in/);
    });
  });

  it("a refusal names what is in the way, in the reader's language, and leads to it", async () => {
    const { key, api, agent, binding, number } = await openClinic(recado, outside, { tools: [lookupTool()] });
    const [tool] = (await api("GET", "/v1/agent-tools")).data;
    const [provider] = (await api("GET", "/v1/llm-providers")).data;
    const steps = async (page) => {
      const inTheWay = {
        [`numbers/${number.id}/edit`]: "Asignación: Front desk",
        [`agents/${agent.id}/edit`]: "Asignación: Front desk",
        [`providers/${provider.id}/edit`]: "Agente: Reception",
        [`tools/${tool.id}/edit`]: "Versión: Reception v1",
      };
      for (const [path, record] of Object.entries(inTheWay)) {
        await page.goto(`/portal/${path}`);
        await press(page, "Eliminar");
        const toast = page.locator("#toast", { hasText: "No se puede eliminar" });
        assert.ok((await toast.textContent()).includes(record), path);
        assert.doesNotMatch(await toast.textContent(), RAW_ID);
      }
      await follow(page, "Reception v1");
      await page.getByRole("heading", { name: "Reception v1" }).waitFor();

      await page.goto("/portal/bindings/new");
      await fill(page, { Nombre: "", "Zona horaria": "Marte" });
      await press(page, "Guardar");
      await sees(page, "no puede estar vacío");
      await sees(page, "debe ser una zona horaria");
      await fill(page, { Nombre: "Otra", "Zona horaria": "" });
      await press(page, "Guardar");
      await sees(page, "Ya hay otra asignación que responde ahí.");
      assert.doesNotMatch(await page.locator("#form").innerText(), RAW_ID);
      await follow(page, "Front desk");
      await page.waitForURL(`/portal/bindings/${binding.id}/edit`);
    };
    await visit(key, steps, { refusals: [409, 422], locale: "es-AR" });
  });

  it("a sample body of the API reference works as it stands, with the reader's own ids", async () => {
    const { key, api, version } = await openClinic(recado, outside);
    await visit(undefined, async (page) => {
      await page.goto("/v1/docs");
      await press(page, "Authorize");
      const scheme = page.locator(".auth-container", { hasText: "X-API-Key" }).first();
      await scheme.locator("input").fill(key);
      await scheme.locator(".authorize").click();
      await page.locator(".close-modal").click();
      await (await findOperation(page, '.opblock-post [data-path="/v1/agent-bindings"]')).click();
      await until("the id", async () => (await page.locator(".body-param__text").inputValue()).includes(version.id));
      await press(page, "Execute");
      await page.locator(".live-responses-table .response-col_status", { hasText: "201" }).waitFor();
      assert.equal((await api("GET", "/v1/agent-bindings")).data.length, 2);
    });
  });
}
