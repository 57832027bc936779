// A business's website with the widget, on an origin of its own.
import { once } from "node:events";
import { createServer } from "node:http";
import { addChannel } from "../../channels.js";
import { openClinic, until } from "../../recado.js";
import { field, outside, press, recado, visit } from "../../world.js";

export const HELLO = "Hello! How can I help you today?";

/** Serves `html` until the test ends. It is not in UTF-8, as some sites still are not. */
export async function serveSite(test) {
  const only = `script-src ${recado.url}; connect-src ${recado.url}; frame-src ${recado.url}`;
  const site = { html: "", policy: `default-src 'none'; ${only}; require-trusted-types-for 'script'` };
  const server = createServer((_, response) => {
    response.writeHead(200, { "content-type": "text/html; charset=latin1", "content-security-policy": site.policy });
    response.end(`<!doctype html><meta name="viewport" content="width=device-width"><title>Site</title>${site.html}`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());
  return Object.assign(site, { url: `http://127.0.0.1:${server.address().port}` });
}

/** A clinic whose agent answers on its site. */
export async function newChat(test, config = {}, agent = {}) {
  const [site, clinic] = await Promise.all([serveSite(test), openClinic(recado, outside, agent)]);
  const { api } = clinic;
  const channel = await addChannel(clinic, "web", "Example Dental", { allowed_origins: [site.url], ...config });
  site.html = `<a href="/">Home</a>${channel.embed}`;
  const threads = async () => (await api("GET", `/v1/agent-threads?channel_id=${channel.id}`)).data;
  return {
    ...clinic,
    site,
    channel,
    threads,
    restingThread: () => until("the turn", async () => (await threads()).find(({ busy }) => !busy)),
    tagWith: (attributes) => channel.embed.replace("<script", `<script ${attributes}`),
    staffSay: async (text) => api("POST", `/v1/agent-threads/${(await threads())[0].id}/messages`, { text }),
    /** Runs steps as a new visitor, once the widget is drawn. */
    visit: (steps, { stubs = [], prepare, ...options } = {}) =>
      visit(
        null,
        async (page) => {
          await prepare?.(page);
          await load(page, site.url);
          await steps(page);
        },
        { stubs: [site.url, ...stubs], ...options },
      ),
  };
}

export async function load(page, url = page.url()) {
  await page.goto(url);
  await page.locator("recado-chat").waitFor({ state: "attached" });
}

export const openChat = (page) => page.getByRole("button", { name: "Open the chat" }).click();
export const said = (page) => page.getByRole("log").locator("p").allTextContents();
export const shows = (page, text) => page.getByRole("log").getByText(text).last().waitFor();
export const warns = (page, text) => page.getByRole("alert").getByText(text).waitFor();
export const hasFocus = (locator) => locator.evaluate((element) => element.matches(":focus"));

export async function write(page, text) {
  await field(page, "Your message").fill(text);
  await press(page, "Send");
}

export async function greet(page, text = "Hi") {
  await openChat(page);
  await write(page, text);
  await shows(page, HELLO);
}
