// Rollouts, rolling back, and going live.
import assert from "node:assert/strict";
import { it } from "node:test";
import { openClinic } from "../../recado.js";
import { choose, field, fill, follow, outside, press, recado, sees, visit } from "../../world.js";
import { lookupTool, saves } from "./parts.js";

export function releases() {
  it("a rollout shows wherever its binding does, and every move ends it", async () => {
    const { key, api, agent, binding, version } = await openClinic(recado, outside);
    const addVersion = ({ id }) => api("POST", `/v1/agents/${id}/versions`, { system_prompt: "Be warm." });
    const second = await addVersion(agent);
    const route = `/v1/agent-bindings/${binding.id}`;
    const rollOut = ({ id }) => api("PATCH", route, { rollout: { agent_version_id: id, percent: 30 } });
    const running = () => api("GET", route).then((now) => [now.agent_version_id, now.rollout]);
    const steps = async (page) => {
      const buttons = (name) => page.getByRole("button", { name });
      await rollOut(second);
      for (const path of ["bindings", "playground", `agents/${agent.id}/versions/2`, `agents/${agent.id}`]) {
        await page.goto(`/portal/${path}`);
        assert.match(await page.locator("#main").textContent(), /v1 \(70%\), .*v2 \(30%\)/, path);
      }
      await press(page, "Roll back to v1");
      await buttons("Roll back").waitFor({ state: "detached" });
      assert.deepEqual(await running(), [version.id, null]);

      await rollOut(second);
      await press(page, "Switch to v2");
      await sees(page, "changed elsewhere");
      assert.equal((await running())[0], version.id);
      await press(page, "Switch to v2");
      await buttons("Switch to").waitFor({ state: "detached" });
      assert.deepEqual(await running(), [second.id, null]);
      await press(page, "Roll back to v1");
      await buttons("Switch to v2").waitFor();
      assert.deepEqual([await running(), await buttons("Roll back").count()], [[version.id, null], 0]);
      await addVersion(agent);
      await page.reload();
      assert.equal(await buttons("Roll back").count(), 0);

      await addVersion(await api("POST", "/v1/agents", { name: "Sales", provider: "stand-in", model: "demo-model" }));
      await page.goto(`/portal/bindings/${binding.id}/edit`);
      await choose(page, "Second version", "Sales · v1");
      await fill(page, { "Percent of contacts": "10" });
      await saves(page);
      await page.reload();
      await page.locator(".notice.warn", { hasText: /rollout.*agent/ }).waitFor();
      await choose(page, "Version", "Reception · v2");
      await saves(page);
      assert.deepEqual(await running(), [second.id, null]);
    };
    await visit(key, steps, { refusals: [412] });
  });

  it("an agent goes live with the secrets that it was tried with, and is then tried as it is live", async () => {
    const tool = lookupTool({ headers: { "X-Key": "{{secrets.erp_key}}" } });
    const { key, api, agent, binding } = await openClinic(recado, outside, { tools: [tool] });
    await api("DELETE", `/v1/agent-bindings/${binding.id}`);
    await visit(key, async (page) => {
      await page.goto(`/portal/agents/${agent.id}`);
      await press(page, "Try");
      await follow(page, "Set the missing secrets");
      await fill(page, { Value: "erp-secret-5f2a" });
      await saves(page);
      const [tried] = (await api("GET", "/v1/agent-bindings")).data;
      await api("PATCH", `/v1/agent-bindings/${tried.id}`, { params: { timezone: "Europe/Madrid" } });

      await follow(page, "Get started");
      await follow(page, "Go live");
      await fill(page, { Name: "Live" });
      await saves(page);
      const live = (await api("GET", "/v1/agent-bindings")).data.find(({ active }) => active);
      assert.deepEqual([live.secret_names, live.params], [["erp_key"], { timezone: "Europe/Madrid" }]);
      await follow(page, "Playground");
      assert.equal(await field(page, "Binding").inputValue(), live.id);
      await page.goto(`/portal/agents/${agent.id}`);
      await press(page, "Try");
      assert.equal(await field(page, "Binding").inputValue(), live.id);

      // A second number may be another business's.
      await page.goto("/portal/bindings/new");
      assert.equal(await field(page, "Copy the secrets of").inputValue(), "");
    });
  });

  it("of several agents, the one chosen for a channel brings its secrets, and without them it is not live", async () => {
    const tool = lookupTool({ headers: { "X-Key": "{{secrets.erp_key}}" } });
    const { key, api, binding } = await openClinic(recado, outside, { tools: [tool] });
    const route = `/v1/agent-bindings/${binding.id}`;
    await api("PATCH", route, { active: false });
    await api("POST", `${route}/secrets`, { secrets: { erp_key: "erp-secret-5f2a" } });
    const sales = await api("POST", "/v1/agents", { name: "Sales", provider: "stand-in", model: "demo-model" });
    await api("POST", `/v1/agents/${sales.id}/versions`, { system_prompt: "Sell." });
    await visit(key, async (page) => {
      const bind = async (name) => {
        const channel = await api("POST", "/v1/channels", { name, kind: "web" });
        await page.goto(`/portal/channels/${channel.id}`);
        await follow(page, "Choose an agent");
        await follow(page, "Reception");
        await fill(page, { Name: name });
        await saves(page);
        const [made] = (await api("GET", `/v1/agent-bindings?channel_id=${channel.id}`)).data;
        return [made.active, made.secret_names, made.params];
      };
      // A number that is switched off is still one business's.
      assert.deepEqual(await bind("Another business"), [false, [], {}]);
      await api("PATCH", route, { scope: "tenant", phone_number_id: null });
      assert.deepEqual(await bind("Site"), [true, ["erp_key"], binding.params]);
      assert.deepEqual(await bind("Shop"), [false, [], {}]);
      await sees(page, "It is inactive for now");
      await field(page, "Active").check();
      await saves(page);
      assert.equal((await api("GET", "/v1/agent-bindings")).data.find(({ name }) => name === "Shop").active, true);
    });
  });

  it("switching to a version that needs a secret which the binding lacks asks first", async () => {
    const { key, api, agent, binding, version } = await openClinic(recado, outside);
    const tool = await api("POST", "/v1/agent-tools", lookupTool({ headers: { "X-Key": "{{secrets.erp_key}}" } }));
    await api("POST", `/v1/agents/${agent.id}/versions`, { system_prompt: "Look it up.", tools: [tool.slug] });
    await visit(key, async (page) => {
      const questions = [];
      page.on("dialog", (dialog) => questions.push(dialog.message()));
      const switchOver = async () => {
        await api("PATCH", `/v1/agent-bindings/${binding.id}`, { agent_version_id: version.id });
        await page.goto(`/portal/agents/${agent.id}`);
        await press(page, "Switch to v2");
        await sees(page, "Roll back to v1");
      };
      await switchOver();
      await api("POST", `/v1/agent-bindings/${binding.id}/secrets`, { secrets: { erp_key: "erp-secret-5f2a" } });
      await switchOver();
      assert.equal(questions.length, 1);
      assert.match(questions[0], /needs a secret/);
    });
  });

  it("a warning stays on its record's pages after a reload", async () => {
    const { key, api, agent, binding } = await openClinic(recado, outside);
    await api("POST", `/v1/agent-bindings/${binding.id}/secrets`, { secrets: { pin: "12" } });
    const tool = await api("POST", "/v1/agent-tools", { ...lookupTool(), description: "Orders." });
    const provider = await api("POST", "/v1/llm-providers", { name: "keyless", kind: "openai" });
    const warned = {
      "secrets.pin": [
        `bindings/${binding.id}/secrets`,
        `bindings/${binding.id}/edit`,
        `agents/${agent.id}`,
        "playground",
      ],
      "is very short": [`tools/${tool.id}`, `tools/${tool.id}/edit`],
      "There is no api_key": [`providers/${provider.id}/edit`],
      "1 warning": ["bindings", "tools", "providers"],
    };
    await visit(key, async (page) => {
      for (const [words, paths] of Object.entries(warned)) {
        for (const path of paths) {
          await page.goto(`/portal/${path}`);
          await sees(page, words);
        }
      }
      await page.goto(`/portal/agents/${agent.id}/edit`);
      await fill(page, { Model: "another-model" });
      await saves(page);
      await page.reload();
      await sees(page, "make a new version");
    });
  });
}
