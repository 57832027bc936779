// Channels other than WhatsApp, and customers on them.
import assert from "node:assert/strict";
import { createHmac, randomUUID } from "node:crypto";
import { ACCESS_TOKEN } from "./outside.js";
import { until } from "./recado.js";
import { outside } from "./world.js";

const APP_SECRET = "page-secret-for-tests";
const PAGE_ID = "1065";

/** The clinic's agent answers on it. */
export async function addChannel({ api, version }, kind, name, config) {
  const channel = await api("POST", "/v1/channels", { kind, name, config });
  const binding = { name, agent_version_id: version.id, scope: "channel", channel_id: channel.id };
  await api("POST", "/v1/agent-bindings", { ...binding, params: { debounceMs: 0 } });
  return channel;
}

export const addPage = (clinic, access_token = ACCESS_TOKEN) =>
  addChannel(clinic, "messenger", "Facebook page", {
    page_id: PAGE_ID,
    access_token,
    app_secret: APP_SECRET,
    verify_token: "verify-me",
    api_base_url: `${outside.url}/graph`,
  });

async function post(url, body, headers) {
  const options = { method: "POST", headers: { "content-type": "application/json", ...headers } };
  const response = await fetch(url, { ...options, body: JSON.stringify(body) });
  const text = await response.text();
  assert.ok(response.ok, `${url}: ${text}`);
  return JSON.parse(text);
}

/** The channel's most recently active thread, once it is at rest. */
export const latestOn = ({ api }, channel) =>
  until("the turn", async () => {
    const [thread] = (await api("GET", `/v1/agent-threads?channel_id=${channel.id}`)).data;
    return !thread?.busy && thread;
  });

/** Gives a function that reads what the visitor sees. */
export async function visitorWrites({ chat_url }, text, about = {}) {
  const headers = { authorization: `Bearer ${(await post(`${chat_url}/sessions`, about)).token}` };
  await post(`${chat_url}/messages`, { text }, headers);
  return async () => (await (await fetch(`${chat_url}/messages`, { headers })).json()).data.map(({ text }) => text);
}

export function callerSays({ base_url, api_key }, content, number) {
  const body = { call: { id: randomUUID() }, customer: { number }, messages: [{ role: "user", content }] };
  return post(`${base_url}/chat/completions`, body, { authorization: `Bearer ${api_key}` });
}

export function pageHears({ webhook_url }, person, text, { isEcho = false, hoursAgo = 0 } = {}) {
  const [sender, recipient] = (isEcho ? [PAGE_ID, person] : [person, PAGE_ID]).map((id) => ({ id }));
  const message = { mid: `m_${randomUUID()}`, text, is_echo: isEcho };
  const event = { sender, recipient, timestamp: Date.now() - hoursAgo * 3_600_000, message };
  const body = { object: "page", entry: [{ id: PAGE_ID, messaging: [event] }] };
  const signature = createHmac("sha256", APP_SECRET).update(JSON.stringify(body)).digest("hex");
  return post(webhook_url, body, { "x-hub-signature-256": `sha256=${signature}` });
}
