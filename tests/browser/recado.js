// A running `recado up`, and tenants on it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { ACCESS_TOKEN, MODEL_KEY } from "./outside.js";

const BINARY = process.env.RECADO_TEST_BINARY ?? fileURLToPath(new URL("../../target/release/recado", import.meta.url));
export const ADMIN_KEY = "admin-key-for-tests-0123456789abcdef";
export const PASSWORD = " four unrelated words ";
const APP_SECRET = "app-secret-for-tests";
const NUMBER_ID = "106540352242922";

export async function until(what, check, limitMs = 60_000) {
  for (const deadline = Date.now() + limitMs; Date.now() < deadline; await setTimeout(50)) {
    const found = await check();
    if (found) return found;
  }
  assert.fail(`Gave up waiting for ${what}`);
}

export async function startRecado(outside, variables = {}) {
  const state = mkdtempSync(join(tmpdir(), "recado-browser-"));
  // A developer's real keys must not reach a test.
  const inherited = Object.entries(process.env).filter(([name]) => !/^SPIN_VARIABLE_|_API_KEY$/.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    SPIN_VARIABLE_ADMIN_KEY: ADMIN_KEY,
    SPIN_VARIABLE_ALLOW_PRIVATE_HOSTS: outside.host,
    ...variables,
  };
  const host = process.env.RECADO_TEST_HOST ?? "local";
  const child = spawn(BINARY, ["up", "--listen", "127.0.0.1:0", "--state-dir", state, "--host", host], { env });
  const exited = once(child, "exit");
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (log += data));
  const address = () => {
    assert.equal(child.exitCode, null, log);
    return log.match(/listening on (\S+) /)?.[1];
  };
  // The first start compiles the components.
  const url = await until("Recado to start", address, 900_000);

  const client = (headers) => async (method, path, body) => {
    const response = await fetch(url + path, {
      method,
      headers: { ...headers, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path}: ${text}`);
    return text && JSON.parse(text);
  };
  const admin = client({ "x-admin-key": ADMIN_KEY });
  return {
    url,
    state,
    admin,
    async newTenant(name = "Example Dental") {
      const { id, slug, api_key } = await admin("POST", "/v1/admin/tenants", { name, slug: `t-${randomUUID()}` });
      const api = client({ "x-api-key": api_key });
      /** Someone who has accepted their invitation, and their own client of the API. */
      async function newUser(name, role, email = `${randomUUID()}@example.com`) {
        const user = await api("POST", "/v1/users", { name, role, email });
        const accept = `/v1/invitations/${user.invite_url.split("/").at(-1)}/accept`;
        const { token } = await client({})("POST", accept, { password: PASSWORD });
        return { ...user, password: PASSWORD, api: client({ "x-api-key": token }) };
      }
      return { id, slug, key: api_key, api, newUser };
    },
    /** The Cookie header of a new sign-in. */
    cookie: async (key) => `recado_session=${(await client({})("POST", "/v1/sessions", { key })).token}`,
    async stop() {
      child.kill();
      await exited;
      rmSync(state, { recursive: true });
    },
  };
}

/** Gives a tenant an agent that answers on a number. */
export async function openClinic(
  recado,
  outside,
  { name, prompt = "You are a receptionist.\nBe brief.", tools = [] } = {},
) {
  const tenant = await recado.newTenant(name);
  const { api } = tenant;
  const prices = { "demo-model": { input: 2, output: 8 } };
  await api("POST", "/v1/llm-providers", {
    name: "stand-in",
    kind: "openai",
    base_url: `${outside.url}/v1`,
    api_key: MODEL_KEY,
    prices,
  });
  const config = {
    phone_number_id: NUMBER_ID,
    access_token: ACCESS_TOKEN,
    app_secret: APP_SECRET,
    verify_token: "verify-me",
    api_base_url: `${outside.url}/cloud`,
  };
  const number = await api("POST", "/v1/phone-numbers", { number: "+12025550199", config });
  const agent = await api("POST", "/v1/agents", { name: "Reception", provider: "stand-in", model: "demo-model" });
  const slugs = ["sandbox.agenda.find_slots", "sandbox.agenda.book"];
  for (const tool of tools) slugs.push((await api("POST", "/v1/agent-tools", tool)).slug);
  const version = await api("POST", `/v1/agents/${agent.id}/versions`, { system_prompt: prompt, tools: slugs });
  const binding = await api("POST", "/v1/agent-bindings", {
    name: "Front desk",
    agent_version_id: version.id,
    scope: "phone_number",
    phone_number_id: number.id,
    params: { debounceMs: 0 },
  });

  async function webhook(fields) {
    const value = {
      messaging_product: "whatsapp",
      metadata: { display_phone_number: "12025550199", phone_number_id: NUMBER_ID },
      ...fields,
    };
    const body = JSON.stringify({
      object: "whatsapp_business_account",
      entry: [{ id: "1", changes: [{ field: "messages", value }] }],
    });
    const headers = {
      "content-type": "application/json",
      "x-hub-signature-256": `sha256=${createHmac("sha256", APP_SECRET).update(body).digest("hex")}`,
    };
    assert.equal(
      (await fetch(`${recado.url}/webhooks/whatsapp/${tenant.id}`, { method: "POST", headers, body })).status,
      200,
    );
  }
  const now = () => String(Math.floor(Date.now() / 1000));
  const thread = async (phone) => (await api("GET", `/v1/agent-threads?contact=${phone}&chat=false`)).data[0];
  return {
    ...tenant,
    number,
    agent,
    version,
    binding,
    thread,
    /** Takes a text, or the fields of any other message. Gives the thread once it is at rest. */
    async hears(phone, name, said) {
      const content = typeof said === "string" ? { type: "text", text: { body: said } } : said;
      const message = { from: phone, id: `wamid.${randomUUID()}`, timestamp: now(), ...content };
      await webhook({ contacts: [{ wa_id: phone, profile: { name } }], messages: [message] });
      return until("the turn", () => thread(phone).then((found) => !found.busy && found));
    },
    report: ({ id, to, biz_opaque_callback_data }, status, errors, pricing) =>
      webhook({
        statuses: [
          {
            id,
            status,
            errors,
            pricing,
            timestamp: now(),
            recipient_id: to.replace("+", ""),
            biz_opaque_callback_data,
          },
        ],
      }),
  };
}
