import assert from "node:assert/strict";
import { it } from "node:test";
import { ACCESS_TOKEN, MODEL_KEY } from "../outside.js";
import { openClinic } from "../recado.js";
import { choose, field, fill, follow, outside, press, recado, sees, visit } from "../world.js";
import { findOperation } from "./editing/parts.js";

export function building() {
  it("a new tenant builds an agent from sandbox tools and books in the playground", async () => {
    const tenant = await recado.newTenant();
    await visit(tenant.key, async (page) => {
      await follow(page, "Add a provider");
      await fill(page, {
        Name: "mine",
        "API key": MODEL_KEY,
        Address: `${outside.url}/v1`,
        Prices: '{"demo-model": {"input": 1, "output": 2}}',
      });
      await press(page, "Save");
      await page.waitForURL("/portal/providers");
      await follow(page, "Get started");
      await follow(page, "Create an agent");
      await fill(page, { Name: "Reception", Model: "demo-model" });
      await press(page, "Save");
      await sees(page, "shown only now");
      await follow(page, "Continue");
      await follow(page, "Write the first version");
      await fill(page, { Prompt: "You book visits." });
      for (const slug of ["sandbox.agenda.find_slots", "sandbox.agenda.book"]) await field(page, slug).check();
      await press(page, "Create version");
      await press(page, "Try");
      await fill(page, { "Your message": "The first free time, please" });
      await page.keyboard.press("Enter");
      await sees(page, "You are booked for");

      const shown = await page.locator("#messages .bubble, #messages .step-name").allTextContents();
      assert.deepEqual(shown.slice(0, 3), [
        "The first free time, please",
        "sandbox.agenda.find_slots Succeeded",
        "sandbox.agenda.book Succeeded",
      ]);
      assert.equal(await field(page, "Your message").inputValue(), "");
      const [thread] = (await tenant.api("GET", "/v1/agent-threads")).data;
      assert.deepEqual(
        (await tenant.api("GET", `/v1/agent-threads/${thread.id}`)).receipts.map((receipt) => receipt.action),
        ["booked"],
      );
      assert.deepEqual(
        (await tenant.api("GET", "/v1/agent-bindings")).data.map((binding) => binding.active),
        [false],
      );

      await press(page, "Start over");
      await sees(page, "Write as a customer would");
    });
  });

  it("a version is cloned, diffed, bound and rolled back", async () => {
    const clinic = await openClinic(recado, outside);
    const bound = async () => (await clinic.api("GET", `/v1/agent-bindings/${clinic.binding.id}`)).agent_version_id;
    await visit(clinic.key, async (page) => {
      await follow(page, "Agents");
      await follow(page, "Reception");
      await follow(page, "Clone and edit");
      await fill(page, { Prompt: (await field(page, "Prompt").inputValue()).replace("brief", "warm") });
      await field(page, "sandbox.agenda.cancel").check();
      await press(page, "Create version");
      await sees(page, "Compared with");
      assert.deepEqual(await page.locator("del").allTextContents(), ["Be brief."]);
      assert.deepEqual(await page.locator("ins").allTextContents(), ["Be warm.", "sandbox.agenda.cancel"]);

      await press(page, "Switch to v2");
      await sees(page, "Roll back to v1");
      const second = await clinic.api("GET", `/v1/agents/${clinic.agent.id}/versions/2`);
      assert.equal(second.system_prompt, "You are a receptionist.\nBe warm.");
      assert.equal(await bound(), second.id);
      await press(page, "Roll back to v1");
      await sees(page, "Switch to v2");
      assert.equal(await bound(), clinic.version.id);
    });
  });

  it("the tool editor builds the schema from the placeholders, and the tool can be tested and edited", async () => {
    const { key, api } = await recado.newTenant();
    await visit(
      key,
      async (page) => {
        await page.goto("/portal/tools/new");
        await fill(page, {
          Slug: "find_order",
          Description: "Finds an order by its number.",
          URL: `${outside.url}/erp/{{args.order}}`,
        });
        await press(page, "Check and save");
        await page.locator(".form .notice").waitFor();
        assert.deepEqual((await api("GET", "/v1/agent-tools")).data, []);
        const schema = JSON.parse(await field(page, "Schema of the arguments").inputValue());
        schema.properties.order.description = "The order's number";
        await fill(page, { "Schema of the arguments": JSON.stringify(schema) });
        await press(page, "Check and save");
        await fill(page, { Arguments: '{"order": "A 7"}' });
        await press(page, "Call it");
        await sees(page, "The call succeeded");
        await sees(page, '"path": "/erp/A%207"');

        const [saved] = (await api("GET", "/v1/agent-tools")).data;
        await follow(page, "Edit");
        await fill(page, { Description: "Finds one of the customer's orders." });
        await press(page, "Check and save");
        await sees(page, "revision 2");
        assert.deepEqual((await api("GET", `/v1/agent-tools/${saved.id}`)).declaration, saved.declaration);
      },
      { refusals: [422] },
    );
  });

  it("an OpenAPI file is previewed and then imported", async () => {
    const { key, api } = await recado.newTenant();
    const get = {
      operationId: "list_slots",
      summary: "Lists free times.",
      responses: { 200: { description: "Times" } },
    };
    const openapi = {
      openapi: "3.1.0",
      info: { title: "ERP", version: "1" },
      servers: [{ url: `${outside.url}/erp` }],
      paths: { "/slots": { get } },
    };
    const slugs = async () => (await api("GET", "/v1/agent-tools")).data.map((tool) => tool.slug);
    await visit(key, async (page) => {
      await page.goto("/portal/tools/import");
      await field(page, "Load a file").setInputFiles({
        name: "erp.json",
        mimeType: "application/json",
        buffer: Buffer.from(JSON.stringify(openapi)),
      });
      await press(page, "Preview");
      await page.getByRole("cell", { name: "list_slots" }).waitFor();
      assert.deepEqual(await slugs(), []);
      await press(page, "Import");
      await sees(page, "Imported.");
      assert.deepEqual(await slugs(), ["list_slots"]);
    });
  });

  it("the gallery makes a connection, its tools and an agent, or else nothing", async () => {
    const { key, api } = await recado.newTenant();
    const steps = async (page) => {
      await page.goto("/portal/tools");
      await page.getByRole("link", { name: "Ready connections" }).click();
      await page.getByRole("link", { name: "CalDAV" }).click();
      const typed = { "User name": "desk", Model: "gpt-5.4-mini", "Time zone": "Europe/Madrid" };
      for (const [label, value] of Object.entries(typed)) await field(page, label).fill(value);
      const connect = async (address) => {
        await field(page, "The calendar's own address").fill(address);
        await field(page, "Password or app password").fill("app-password-1");
        await choose(page, "Provider", "openai");
        await press(page, "Connect");
      };
      await connect("http://cloud.example/visits/");
      await page.locator('[name="CALDAV_URL"][aria-invalid="true"]').waitFor();
      assert.deepEqual((await api("GET", "/v1/connections")).data, []);

      await connect("https://cloud.example/visits/");
      await page.waitForURL(/\/portal\/agents\//);
      const [binding] = (await api("GET", "/v1/agent-bindings")).data;
      assert.deepEqual([binding.active, binding.params.hours.weekly.mon[0]], [false, "09:00-13:00"]);
      assert.equal((await api("GET", `/v1/agents/${binding.agent_id}/versions/1`)).tools.length, 5);
    };
    await visit(key, steps, { refusals: [422] });
  });

  it("a form that fails keeps what was typed and marks the field, and no answer holds the secret", async () => {
    const { key } = await recado.newTenant();
    const typed = {
      Number: "call me",
      "Phone number ID": "42",
      "Access token": ACCESS_TOKEN,
      "App secret": "app-secret-1",
      "Verify token": "verify-1",
    };
    await visit(
      key,
      async (page) => {
        await page.goto("/portal/numbers/new");
        await fill(page, typed);
        const [answer] = await Promise.all([page.waitForResponse("/portal/numbers/new"), press(page, "Save")]);
        await page.locator("#field-number .error").waitFor();
        assert.ok(!(await answer.text()).includes(ACCESS_TOKEN));
        for (const [label, value] of Object.entries(typed)) assert.equal(await field(page, label).inputValue(), value);
        await fill(page, { Number: "+1 202 555 0198" });
        await press(page, "Save");
        await sees(page, "/webhooks/whatsapp/");
      },
      { refusals: [422] },
    );
  });

  it("without scripts, a form that fails keeps its text", async () => {
    const { key } = await recado.newTenant();
    await visit(
      key,
      async (page) => {
        await page.goto("/portal/agents/new");
        await fill(page, { Name: "Reception", Model: "m", "Model settings": "\n{ broken" });
        await press(page, "Save");
        await sees(page, "This is not valid JSON");
        assert.equal(await field(page, "Name").inputValue(), "Reception");
        assert.equal(await field(page, "Model settings").inputValue(), "\n{ broken");
      },
      { refusals: [422], javaScriptEnabled: false },
    );
  });

  it("a binding shows its warnings in place, and its secrets are write-only", async () => {
    const clinic = await openClinic(recado, outside);
    await visit(clinic.key, async (page) => {
      await page.goto(`/portal/bindings/${clinic.binding.id}/edit`);
      await fill(page, { Reglas: '{"capConversacion": 5}', "Time zone": "Europe/Madrid" });
      await press(page, "Save");
      await page.locator(".notice.warn", { hasText: "capConversacion" }).waitFor();
      await page.goto(`/portal/bindings/${clinic.binding.id}/secrets`);
      await fill(page, { Name: "erp_key", Value: "erp-secret-5f2a" });
      await press(page, "Save");
      await sees(page, "{{secrets.erp_key}}");
      assert.equal(await field(page, "Value").inputValue(), "");
      const binding = await clinic.api("GET", `/v1/agent-bindings/${clinic.binding.id}`);
      assert.deepEqual(
        [binding.params, binding.secret_names, binding.active],
        [{ debounceMs: 0, timezone: "Europe/Madrid" }, ["erp_key"], true],
      );
    });
  });

  it("saving a setting untouched keeps its credentials, and one in use is not deleted", async () => {
    const clinic = await openClinic(recado, outside);
    await clinic.api("POST", "/v1/connections", {
      name: "ERP",
      base_url: `${outside.url}/erp`,
      auth: { type: "bearer", token: "erp-token-1" },
    });
    await clinic.api("POST", "/v1/webhook-endpoints", { url: `${outside.url}/hook`, event_types: ["run.failed"] });
    await visit(
      clinic.key,
      async (page) => {
        for (const [section, route] of Object.entries({
          connections: "connections",
          webhooks: "webhook-endpoints",
          providers: "llm-providers",
          numbers: "phone-numbers",
        })) {
          const stored = async () => ({ ...(await clinic.api("GET", `/v1/${route}`)).data[0], updated_at: null });
          const before = await stored();
          await page.goto(`/portal/${section}/${before.id}/edit`);
          await press(page, "Save");
          await page.waitForURL(`/portal/${section}`);
          assert.deepEqual(await stored(), before);
        }
        await follow(page, "Edit");
        await press(page, "Delete");
        await page.locator("#toast", { hasText: "Front desk" }).waitFor();
      },
      { refusals: [409] },
    );
    await clinic.hears("12025550110", "Test", "Hello");
    assert.match(outside.sent.at(-1).text.body, /How can I help/);
  });

  it("a stored credential can be checked", async () => {
    const clinic = await openClinic(recado, outside);
    await visit(clinic.key, async (page) => {
      for (const section of ["numbers", "providers"]) {
        await page.goto(`/portal/${section}`);
        await press(page, "Check");
        await sees(page, section === "numbers" ? "What could be tested works." : "The credential works.");
      }
      await follow(page, "Edit");
      await fill(page, { "API key": "another-key-for-tests" });
      await press(page, "Save");
      await press(page, "Check");
      await page.locator(".notice:not(.good)").waitFor();
    });
  });

  it("a flat tool is edited as it was written, with a model's advice", async () => {
    const tool = {
      name: "find_order",
      description: "Finds the customer's last order.",
      url: `${outside.url}/erp/orders`,
    };
    const clinic = await openClinic(recado, outside, { tools: [tool] });
    await visit(clinic.key, async (page) => {
      await follow(page, "Tools");
      await sees(page, "sandbox.agenda.book");
      assert.equal(await page.locator("tbody tr").count(), 23);
      await follow(page, "find_order");
      await follow(page, "Edit");
      await choose(page, "Ask this agent's model for advice", "Reception · demo-model");
      await press(page, "Check and build the schema");
      await sees(page, "Say what an order's number looks like.");
      await fill(page, { URL: `${outside.url}/erp/last` });
      await press(page, "Check and save");
      await sees(page, "revision 2");
      assert.equal((await clinic.api("GET", "/v1/agent-tools")).data[0].url, `${outside.url}/erp/last`);
    });
  });

  it("a request can be tried in the API reference", async () => {
    await visit(undefined, async (page) => {
      await page.goto("/v1/docs");
      await (await findOperation(page, '[data-path="/healthz"]')).click();
      await press(page, "Execute");
      await page.locator(".live-responses-table", { hasText: '"ok"' }).waitFor();
    });
  });
}
