// Stand-ins for a model vendor, Meta's Cloud API and a business's endpoint, on one loopback port.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { accounts } from "./accounts.js";

export const MODEL_KEY = "model-key-for-tests";
export const ACCESS_TOKEN = "access-token-for-tests";
export const MARKUP = `</pre></textarea>"'><img src=x class=injected onerror=alert(1)>`;

/** Two minutes of silence. */
function wav() {
  const [rate, samples] = [4000, 480_000];
  const file = Buffer.alloc(44 + samples, 128);
  file.write("RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0........\x01\0\x08\0data", "latin1");
  for (const [at, value] of [
    [4, 36 + samples],
    [24, rate],
    [28, rate],
    [40, samples],
  ])
    file.writeUInt32LE(value, at);
  return file;
}

/** What customers can attach, by media id. */
export const FILES = {
  photo: ["image/png", readFileSync(new URL("../../components/portal/assets/icon-192.png", import.meta.url))],
  voice: ["audio/wav", wav()],
  page: ["text/html", Buffer.from("<script>alert(1)</script>")],
};

const NESTED_BOOKING = {
  success: true,
  data: {
    booking: { id: "3f2b8c1e-7a4d-4e9b-9c55-0d6f1a2b3c4d", reference: "R-77", status: "confirmed", day: "2031-03-04" },
    slot: { starts_at: "2031-03-04T17:30:00Z" },
  },
};

const say = (content) => ({ role: "assistant", content });
const call = (name, args) => ({
  role: "assistant",
  content: null,
  tool_calls: [{ id: `call_${randomUUID()}`, type: "function", function: { name, arguments: JSON.stringify(args) } }],
});

/** The built-in call that the customer's words earn. */
const RICH = {
  "Which options": ["offer_choices", { text: "When suits you?", choices: ["Morning", "<i>Afternoon</i>"] }],
  "Where are you": [
    "send_location",
    { latitude: -34.6037, longitude: -58.3816, name: "Example Dental", address: "1 Sample Street" },
  ],
  "Send a photo": ["send_file", { file: "photo" }],
  "home visits": ["request_location", { text: "Where do you live?" }],
};

/** Books the first free time when asked to, and otherwise makes small talk. */
function nextMessage({ messages, tools }) {
  if (!tools?.length) return say("- Say what an order's number looks like.");
  const offered = (name) => tools.some((tool) => tool.function.name === name);
  const turn = messages.slice(
    messages.findLastIndex((message) => message.role === "assistant" && !message.tool_calls) + 1,
  );
  const asked = JSON.stringify(turn.filter((message) => message.role === "user"));
  const results = turn.filter((message) => message.role === "tool").map((message) => message.content);
  if (/Staff have (approved|rejected|answered)/.test(JSON.stringify(turn))) return say("The team has replied.");
  if (asked.includes("parking"))
    return results.length ? say("One moment, please.") : call("ask_staff", { question: "¿Hay estacionamiento?" });
  if (asked.includes("whitening") && offered("search_knowledge"))
    return results.length ? say("Yes, we do that.") : call("search_knowledge", { query: "whitening" });
  const rich = Object.entries(RICH).find(([words]) => asked.includes(words))?.[1];
  if (rich) return results.length ? say("Here it is.") : call(...rich);
  if (asked.includes("my scan")) {
    if (!results.length) return call("find_scan", {});
    return results.length === 1 ? call("send_file", { file: results[0].match(/http[^"]+/)[0] }) : say("Here it is.");
  }
  if (asked.includes("the manager")) return call("escalate_to_human", { reason: "They want the manager." });
  if (asked.includes("money back") && offered("refund"))
    return results.length
      ? say("That needs approval first.")
      : call("refund", { amount: Number(asked.match(/back: (\d+)/)[1]) });
  if (offered("book_slot")) return results.length ? say("Thank you!") : call("book_slot", {});
  if (offered("lookup")) return results.length ? say(`Found ${MARKUP}`) : call("lookup", {});
  if (offered("book_visit"))
    return results.length ? say("I could not tell whether it worked.") : call("book_visit", { name: MARKUP });
  if (asked.includes("refund")) {
    const corrected = JSON.stringify(messages).includes("I have refunded");
    return say(corrected ? "I can't do that from here, sorry." : "Done, I have refunded your payment.");
  }
  if (!asked.includes("first free") || !offered("sandbox__agenda__book"))
    return say("Hello! How can I help you today?");
  if (!results.length) return call("sandbox__agenda__find_slots", {});
  const start = `${results[0].match(/\d{4}-\d\d-\d\d/)[0]} ${results[0].match(/\d\d:\d\d/)[0]}`;
  return results.length === 1
    ? call("sandbox__agenda__book", { start })
    : say(`You are booked for ${start}. See you then!`);
}

export async function startOutside() {
  const sent = [];
  /** What reached the pager, the push service and the business's own system. */
  const received = [];
  const meta = accounts(ACCESS_TOKEN);
  const answer = ({ method, url, headers }, body) => {
    const bears = (token) => headers.authorization === `Bearer ${token}`;
    if (method === "POST" && url === "/v1/chat/completions" && bears(MODEL_KEY)) {
      const message = nextMessage(body);
      const choice = { index: 0, message, finish_reason: message.tool_calls ? "tool_calls" : "stop" };
      const usage = { prompt_tokens: 1200, completion_tokens: 40, total_tokens: 1240 };
      return { id: "chatcmpl-1", object: "chat.completion", model: body.model, choices: [choice], usage };
    }
    if (
      method === "POST" &&
      /^\/cloud\/\d+\/messages$/.test(url) &&
      bears(ACCESS_TOKEN) &&
      body.messaging_product === "whatsapp"
    ) {
      if (body.status === "read") return { success: true };
      const id = `wamid.${randomUUID()}`;
      sent.push({ id, ...body });
      return { messaging_product: "whatsapp", contacts: [{ input: body.to, wa_id: body.to }], messages: [{ id }] };
    }
    if (method === "POST" && url === "/graph/me/messages")
      return bears(ACCESS_TOKEN)
        ? { recipient_id: body.recipient.id, message_id: `m_${randomUUID()}` }
        : { error: { message: "Error validating access token.", type: "OAuthException", code: 190 } };
    if (method === "GET" && url === "/v1/models" && bears(MODEL_KEY))
      return { object: "list", data: [{ id: "demo-model", object: "model" }] };
    const file = url.match(/^\/cloud\/([a-z]+)\?/)?.[1];
    if (method === "GET" && FILES[file] && bears(ACCESS_TOKEN))
      return { url: `http://${host}/files/${file}`, mime_type: FILES[file][0], file_size: FILES[file][1].length };
    if (method === "POST" && url === "/erp/bookings") return NESTED_BOOKING;
    if (method === "POST" && /^\/(erp|pager|push)\//.test(url)) return { success: true };
    if (method === "GET" && url === "/erp/scan") return { url: `http://${host}/scans/scan.png` };
    if (method === "GET" && url.startsWith("/erp/")) return { path: url, note: MARKUP };
  };
  const server = createServer(async (request, response) => {
    if (request.url === "/gateway") return response.writeHead(502).end();
    if (request.url === "/site/hours")
      return response.writeHead(200, { "content-type": "text/plain" }).end("We open on Saturdays until noon.");
    const file = FILES[request.url.replace("/files/", "")];
    if (file) return response.writeHead(200, { "content-type": file[0] }).end(file[1]);
    const bytes = await buffer(request);
    const body = request.headers["content-type"]?.includes("json") && bytes.length ? JSON.parse(bytes) : {};
    if (/^\/(erp|pager|push)\//.test(request.url))
      received.push({ url: request.url, headers: request.headers, body, bytes });
    const reply = meta.answer(request, body) ?? answer(request, body);
    response.writeHead(reply && !reply.error ? 200 : 400, { "content-type": "application/json" });
    response.end(JSON.stringify(reply ?? { error: { message: "The stand-in does not take that request." } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  return {
    host,
    url: `http://${host}`,
    sent,
    received,
    accountCalls: meta.calls,
    stop: () => server.close().closeAllConnections(),
  };
}
