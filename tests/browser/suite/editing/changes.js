// Forms and buttons whose record is changed elsewhere, and stored secrets.
import assert from "node:assert/strict";
import { it } from "node:test";
import { addChannel } from "../../channels.js";
import { addBase } from "../../library.js";
import { addPhoto } from "../../outbound.js";
import { MODEL_KEY } from "../../outside.js";
import { openClinic, until } from "../../recado.js";
import { choose, field, file, fill, outside, press, recado, sees, visit } from "../../world.js";
import { lookupTool, saves } from "./parts.js";

export function changes() {
  it("no form left open undoes a change made elsewhere, or loses what was typed", async () => {
    const clinic = await openClinic(recado, outside, { tools: [lookupTool()] });
    const { api, agent, binding, number } = clinic;
    const first = async (route) => (await api("GET", `/v1/${route}`)).data[0].id;
    const make = async (route, body) => (await api("POST", `/v1/${route}`, body)).id;
    const { base, documents } = await addBase(clinic, "Prices", [{ title: "List", text: "A cleaning costs 40." }]);
    const [tool, provider, photo] = [await first("agent-tools"), await first("llm-providers"), await addPhoto(clinic)];
    const connection = await make("connections", { name: "ERP", base_url: `${outside.url}/erp` });
    const hook = await make("webhook-endpoints", { url: `${outside.url}/erp/hook`, event_types: ["run.failed"] });
    const alert = await make("alerts", { name: "Owner", to: { push: true } });
    const site = await addChannel(clinic, "web", "Site");
    const document = `${base.id}/documents/${documents[0].id}`;
    const named = ["Name", "name", "Typed"];
    // The page, the record, the label, field and value that are typed, and the change that is made elsewhere.
    const cases = [
      [`agents/${agent.id}/edit`, `agents/${agent.id}`, named, { description: "Two\nlines" }],
      [`bindings/${binding.id}/edit`, `agent-bindings/${binding.id}`, named, { active: false }],
      [
        `tools/${tool}/edit`,
        `agent-tools/${tool}`,
        ["Label", "name", "Typed"],
        { description: "Finds any order at all." },
      ],
      [
        `providers/${provider}/edit`,
        `llm-providers/${provider}`,
        ["Address", "base_url", `${outside.url}/v2`],
        { prices: {} },
      ],
      [`connections/${connection}/edit`, `connections/${connection}`, named, { base_url: `${outside.url}/erp/v2` }],
      [
        `webhooks/${hook}/edit`,
        `webhook-endpoints/${hook}`,
        ["URL", "url", `${outside.url}/erp/b`],
        { event_types: ["tool.failed"] },
      ],
      [`alerts/${alert}/edit`, `alerts/${alert}`, named, { when: "closed" }],
      [
        `numbers/${number.id}/edit`,
        `phone-numbers/${number.id}`,
        ["Number", "number", "+12025550198"],
        { config: { messages_per_second: 7 } },
      ],
      [`channels/${site.id}/edit`, `channels/${site.id}`, named, { config: { title: "Ask us" } }],
      [`files/${photo.id}`, `assets/${photo.id}`, ["Name", "name", "typed"], { description: "The door" }],
      [
        `knowledge/${base.id}/edit`,
        `knowledge-bases/${base.id}`,
        named,
        { pdf_model: { provider: "stand-in", model: "demo-model" } },
      ],
      [
        `knowledge/${document}/edit`,
        `knowledge-bases/${document}`,
        ["Text", "text", "It costs 45."],
        { title: "Fees" },
      ],
    ];
    const steps = async (page) => {
      for (const [path, record, [label, name, typed], change] of cases) {
        await page.goto(`/portal/${path}`);
        await fill(page, { [label]: typed });
        const changed = await api("PATCH", `/v1/${record}`, change);
        await press(page, path.startsWith("tools") ? "Check and save" : "Save");
        await page.locator("#changed").waitFor();
        assert.equal(await field(page, label).inputValue(), typed, path);
        assert.notEqual((await api("GET", `/v1/${record}`))[name], typed, path);
        await saves(page);
        const [theirs] = Object.keys(change);
        const saved = await until(path, () => api("GET", `/v1/${record}`).then((now) => now[name] === typed && now));
        if (theirs === "config") for (const key in change.config) assert.equal(saved.config[key], change.config[key]);
        else assert.deepEqual(saved[theirs], changed[theirs], path);
      }

      await page.goto(`/portal/alerts/${alert}/edit`);
      await fill(page, { Name: "Mine" });
      await api("PATCH", `/v1/alerts/${alert}`, { name: "Theirs" });
      await press(page, "Save");
      await page.locator("#field-name .rival", { hasText: "Theirs" }).waitFor();
      assert.equal(await field(page, "Name").inputValue(), "Mine");

      await page.goto(`/portal/files/${photo.id}`);
      await api("PATCH", `/v1/assets/${photo.id}`, { description: "The street" });
      await page.locator("#files").setInputFiles(file("menu.txt", "Soup"));
      await sees(page, "changed elsewhere");
      assert.equal((await api("GET", `/v1/assets/${photo.id}`)).filename, photo.filename);
      await page.reload();
      await page.locator("#files").setInputFiles(file("menu.txt", "Soup"));
      await page.locator("#content", { hasText: "menu.txt" }).waitFor();
      await saves(page);
    };
    await visit(clinic.key, steps, { refusals: [412] });
  });

  it("a stored secret is replaced by what is pasted, kept by a blank, and removed only when asked", async () => {
    const clinic = await openClinic(recado, outside);
    const { api, binding } = clinic;
    const [provider] = (await api("GET", "/v1/llm-providers")).data;
    const auth = { type: "bearer", token: "erp-token-1" };
    const connection = await api("POST", "/v1/connections", { name: "ERP", base_url: `${outside.url}/erp`, auth });
    const site = await addChannel(clinic, "web", "Site", { identity_secret: "s".repeat(32) });
    const check = async () => (await api("POST", "/v1/llm-providers/check", { provider: provider.name })).outcome;
    await api("PATCH", `/v1/llm-providers/${provider.id}`, { api_key: "an-old-key-for-tests" });
    const steps = async (page) => {
      const forms = [
        `connections/${connection.id}`,
        `numbers/${clinic.number.id}`,
        `channels/${site.id}`,
        `providers/${provider.id}`,
      ];
      for (const path of forms) {
        await page.goto(`/portal/${path}/edit`);
        const shown = await page.locator("[type=password]").evaluateAll((boxes) => boxes.map((box) => box.value));
        assert.deepEqual(new Set(shown), new Set([""]), path);
      }
      await field(page, "API key").click();
      await page.keyboard.insertText(MODEL_KEY);
      await saves(page);
      assert.equal(await check(), "accepted");
      await page.goto(`/portal/providers/${provider.id}/edit`);
      await fill(page, { "API key": "  " });
      await saves(page);
      assert.equal(await check(), "accepted");

      const identity = async () => (await api("GET", `/v1/channels/${site.id}`)).config.identity_secret;
      await page.goto(`/portal/channels/${site.id}/edit`);
      await saves(page);
      assert.ok(await identity());
      await page.goto(`/portal/channels/${site.id}/edit`);
      await field(page, "Remove the stored one").check();
      await saves(page);
      assert.ok(!(await identity()));

      await api("POST", `/v1/agent-bindings/${binding.id}/secrets`, { secrets: { erp_key: "erp-secret-1" } });
      const before = await api("GET", `/v1/agent-bindings/${binding.id}`);
      await page.goto(`/portal/bindings/${binding.id}/secrets?name=erp_key`);
      await press(page, "Save");
      await page.locator("#field-value .error").waitFor();
      assert.deepEqual(await api("GET", `/v1/agent-bindings/${binding.id}`), before);
    };
    await visit(clinic.key, steps, { refusals: [422] });
  });

  it("an address is cleared, a key goes to no other vendor's, and a check needs a list of models", async () => {
    const { key, api, number } = await openClinic(recado, outside);
    const [own] = (await api("GET", "/v1/llm-providers")).data;
    const vendor = await api("POST", "/v1/llm-providers", { name: "vendor", kind: "openai", api_key: "first-key" });
    const stored = async ({ id }) => {
      const { kind, base_url } = await api("GET", `/v1/llm-providers/${id}`);
      return [kind, base_url];
    };
    const steps = async (page) => {
      await page.goto(`/portal/providers/${vendor.id}/edit`);
      await choose(page, "Kind", "anthropic");
      await press(page, "Save");
      await page.locator("#field-api_key .error").waitFor();
      await fill(page, { "API key": "second-key" });
      await saves(page);
      assert.deepEqual(await stored(vendor), ["anthropic", "https://api.anthropic.com"]);

      await page.goto(`/portal/providers/${own.id}/edit`);
      await choose(page, "Kind", "gemini");
      await fill(page, { "API key": "third-key" });
      await press(page, "Save");
      await page.locator("#field-base_url .error").waitFor();
      await field(page, "The same address serves this kind too").check();
      await saves(page);
      assert.deepEqual(await stored(own), ["gemini", own.base_url]);

      await api("PATCH", `/v1/llm-providers/${own.id}`, {
        kind: "openai",
        base_url: `${outside.url}/erp`,
        api_key: "any-key",
      });
      await page.goto("/portal/providers");
      await page.locator("tr", { hasText: "stand-in" }).getByRole("button", { name: "Check" }).click();
      await sees(page, "The answer was unclear.");

      await page.goto(`/portal/providers/${own.id}/edit`);
      await fill(page, { Address: "", "API key": "fourth-key" });
      await saves(page);
      assert.deepEqual(await stored(own), ["openai", "https://api.openai.com/v1"]);

      await page.goto(`/portal/numbers/${number.id}/edit`);
      await fill(page, { "API address": "", "Access token": "another-token" });
      await saves(page);
      assert.match(
        (await api("GET", `/v1/phone-numbers/${number.id}`)).config.api_base_url,
        /^https:\/\/graph\.facebook/,
      );
    };
    await visit(key, steps, { refusals: [422] });
  });
}
