// Editing, testing and importing tools.
import assert from "node:assert/strict";
import { it } from "node:test";
import { openClinic } from "../../recado.js";
import { field, fill, outside, press, recado, sees, visit } from "../../world.js";
import { lookupTool, saves } from "./parts.js";

export function tools() {
  it("a tool keeps its line breaks, is checked fairly, and is tested with a contact and a memory", async () => {
    const { key, api } = await recado.newTenant();
    const url = `${outside.url}/erp/{{context.memory.customer}}/{{context.contact.name}}`;
    const tool = await api("POST", "/v1/agent-tools", lookupTool({ url }));
    await visit(key, async (page) => {
      await page.goto(`/portal/tools/${tool.id}/edit`);
      await press(page, "Check and build the schema");
      await sees(page, "No problems.");
      assert.doesNotMatch(await page.locator("#main").innerText(), /already|clash/);
      await fill(page, { URL: `${url}/{{args.order}}` });
      await press(page, "Check and build the schema");
      await sees(page, "Added to the schema of the arguments: order.");
      assert.equal(await page.locator("[aria-invalid], .error").count(), 0);
      const schema = JSON.parse(await field(page, "Schema of the arguments").inputValue());
      schema.properties.order.description = "The order's number";
      await fill(page, { "Schema of the arguments": JSON.stringify(schema) });
      await saves(page);
      assert.equal((await api("GET", `/v1/agent-tools/${tool.id}`)).description, tool.description);

      await page.goto(`/portal/tools/${tool.id}`);
      await fill(page, { Arguments: '{"order": "7"}', Memory: '{"customer": "C17"}', "The contact's name": "Ana" });
      await press(page, "Call it");
      await sees(page, '"path": "/erp/C17/Ana/7"');

      const connection = await api("POST", "/v1/connections", { name: "ERP", base_url: `${outside.url}/erp` });
      const params = [{ from: "llm", name: "district", value: "Where the rider is", type: "string", required: true }];
      const sources = { a: { method: "GET", url: "/stations?in={{district}}", params } };
      const recipe = { kind: "fetch", sources, output: { fields: ["stations"] } };
      const draft = { name: "Near", slug: "near", description: tool.description, connection_id: connection.id, recipe };
      const { id } = await api("POST", "/v1/agent-tools", draft);
      await page.goto(`/portal/tools/${id}/edit`);
      await fill(page, { Label: "Stations" });
      await saves(page);
      const saved = await api("GET", `/v1/agent-tools/${id}`);
      assert.deepEqual([saved.name, saved.description], ["Stations", tool.description]);
    });
  });

  it("a new tool sends the token only once that is ticked, and a stored one keeps what it does", async () => {
    const { key, api, binding } = await openClinic(recado, outside);
    const [url, description] = [`${outside.url}/erp/pager`, "Reads who is on call tonight."];
    const sendsToken = async ({ id }) => {
      await api("POST", `/v1/agent-tools/${id}/test`, { binding_id: binding.id });
      return "token" in outside.received.findLast(({ url }) => url === "/erp/pager").headers;
    };
    await visit(key, async (page) => {
      const box = field(page, "Send it the agent's tool token");
      await page.goto("/portal/tools/new");
      await fill(page, { Slug: "pager", Description: description, URL: url });
      await saves(page);
      const [made] = (await api("GET", "/v1/agent-tools?slug=pager")).data;
      const add = (tool) => api("POST", "/v1/agent-tools", { description, ...tool });
      const flat = await add({ name: "flat", url });
      const twofold = await add({ slug: "twofold", declaration: { sources: { a: { url }, b: { url } } } });
      for (const tool of [made, flat, twofold]) {
        let sends = tool !== made;
        assert.equal(await sendsToken(tool), sends, tool.slug);
        for (const wanted of [sends, !sends, sends]) {
          await page.goto(`/portal/tools/${tool.id}/edit`);
          assert.equal(await box.isChecked(), sends, tool.slug);
          await box.setChecked((sends = wanted));
          await saves(page);
          assert.equal(await sendsToken(tool), wanted, tool.slug);
        }
      }
    });
  });

  it("an import says what it did and withholds the token, and its many tools are searched", async () => {
    const { key, api, agent, binding } = await openClinic(recado, outside);
    await api("PATCH", `/v1/agents/${agent.id}`, { client: "north" });
    const operation = (at) => [
      `/things${at}`,
      { get: { operationId: `list_${at}`, summary: "Lists the things of one kind.", responses: {} } },
    ];
    const document = (paths) =>
      JSON.stringify({ openapi: "3.1.0", info: {}, servers: [{ url: `${outside.url}/erp` }], paths });
    const many = document(Object.fromEntries(Array.from({ length: 260 }, (_, at) => operation(at))));
    const sendsToken = async () => {
      const [tool] = (await api("GET", "/v1/agent-tools?slug=list_0&client=north")).data;
      await api("POST", `/v1/agent-tools/${tool.id}/test`, { binding_id: binding.id });
      return "token" in outside.received.findLast(({ url }) => url === "/erp/things0").headers;
    };
    await visit(key, async (page) => {
      await page.goto("/portal/tools/import");
      await fill(page, {
        "OpenAPI document": document({ "/a": { get: { parameters: [{ $ref: "other.json#/id" }] } } }),
      });
      await press(page, "Import");
      await sees(page, "No tool was made or changed. Skipped: 1.");
      await fill(page, { "OpenAPI document": many, "Only for this client": "north" });
      await press(page, "Import");
      await sees(page, "Imported. New: 260.");
      assert.equal(await sendsToken(), false);
      await fill(page, { "Only these": '["list_0"]' });
      await press(page, "Import");
      await sees(page, "You have all of these already.");
      await field(page, "Send it the agent's tool token").check();
      await press(page, "Import");
      await sees(page, "Imported. Updated: 1.");
      assert.equal(await sendsToken(), true);

      await page.goto(`/portal/agents/${agent.id}/versions/new?from=1`);
      assert.ok((await page.locator("#field-tools").boundingBox()).height < 450);
      await fill(page, { "Search the list": "LIST_25" });
      await page.keyboard.press("Enter");
      await press(page, "Tick these");
      await sees(page, "13 ticked, of 282");
      await saves(page);
      const saved = await api("GET", `/v1/agents/${agent.id}/versions/2`);
      assert.deepEqual([saved.tools.length, saved.tools.filter((slug) => slug.startsWith("list_25")).length], [13, 11]);
    });
  });
}
