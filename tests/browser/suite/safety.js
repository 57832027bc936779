import assert from "node:assert/strict";
import { it } from "node:test";
import { MARKUP } from "../outside.js";
import { openClinic, startRecado } from "../recado.js";
import { follow, outside, recado, sees, visit } from "../world.js";

const post = (url, headers, fields) =>
  fetch(url, { method: "POST", headers, body: new URLSearchParams(fields), redirect: "manual" });

export function safety() {
  it("markup in a name, a message, a tool's answer or a prompt stays text", async () => {
    const tool = {
      slug: "lookup",
      description: `Looks up. ${MARKUP}`,
      declaration: { request: { url: `${outside.url}/erp/notes` } },
    };
    const clinic = await openClinic(recado, outside, { prompt: MARKUP, tools: [tool] });
    await visit(clinic.key, async (page) => {
      const holdsText = async (selector) => {
        await page.locator(selector, { hasText: "<img src=x class=injected" }).first().waitFor({ state: "attached" });
        assert.equal(await page.locator(".injected").count(), 0, page.url());
      };
      await clinic.hears("12025550108", MARKUP, MARKUP);
      await holdsText(".thread .name");
      await page.locator(".thread").click();
      for (const selector of [".who", ".customer .bubble", ".agent .bubble"]) await holdsText(selector);
      await follow(page, "Why?");
      for (const selector of [".step pre:not(.words)", ".padded pre"]) await holdsText(selector);
      const versions = `agents/${clinic.agent.id}/versions`;
      for (const [path, selector] of [
        [`${versions}/1`, ".diff"],
        [`${versions}/new?from=1`, "textarea"],
        ["tools", "td"],
      ]) {
        await page.goto(`/portal/${path}`);
        await holdsText(selector);
      }
    });
  });

  it("an inbox key sees only the front desk, and revoking it ends its sign-in", async () => {
    const clinic = await openClinic(recado, outside);
    const key = await clinic.api("POST", "/v1/keys", { role: "inbox" });
    await visit(
      key.api_key,
      async (page) => {
        assert.deepEqual(await page.locator("#menu a").allTextContents(), ["Inbox", "Scheduled", "Opt-outs"]);
        for (const path of ["keys", "usage", "files", "signup-links", `agents/${clinic.agent.id}`]) {
          await page.goto(`/portal/${path}`);
          assert.equal(new URL(page.url()).pathname, "/portal/inbox");
        }
        await clinic.api("DELETE", `/v1/keys/${key.id}`);
        await sees(page, "Sign in to Recado");
        assert.deepEqual(await page.context().cookies(), []);
        await page.locator("#key").fill(key.api_key);
        await page.keyboard.press("Enter");
        await sees(page, "or it was revoked");
      },
      { refusals: [401] },
    );
  });

  it("a post from another site is refused, and one sent twice acts once", async () => {
    const { key, api } = await recado.newTenant();
    const cookie = await recado.cookie(key);
    const issue = (headers) =>
      post(`${recado.url}/portal/keys/new`, { cookie, ...headers }, { role: "full", once: "form-1" });
    for (const headers of [
      {},
      { origin: outside.url },
      { origin: "null" },
      { "sec-fetch-site": "cross-site" },
      { "sec-fetch-site": "same-site" },
    ]) {
      assert.equal((await issue(headers)).status, 403);
    }
    assert.equal((await api("GET", "/v1/keys")).data.length, 1);
    for (const headers of [{ origin: recado.url }, { "sec-fetch-site": "same-origin" }])
      assert.equal((await issue(headers)).status, 200);
    assert.equal((await api("GET", "/v1/keys")).data.length, 2);
  });

  it("pages allow no inline code and no other host", async () => {
    for (const path of ["/portal/sign-in", "/v1/docs"]) {
      const policy = (await fetch(recado.url + path)).headers.get("content-security-policy");
      assert.match(policy, /default-src 'none'; script-src 'self'; style-src 'self';.*frame-ancestors 'none'/);
    }
  });

  it("the cookie is HttpOnly and SameSite, and Secure under an HTTPS address", async (t) => {
    const proxied = await startRecado(outside, { SPIN_VARIABLE_PUBLIC_URL: "https://recado.example" });
    t.after(proxied.stop);
    for (const [server, ending] of [
      [recado, /; HttpOnly; SameSite=Lax$/],
      [proxied, /; HttpOnly; SameSite=Lax; Secure$/],
    ]) {
      const { key } = await server.newTenant();
      assert.match(
        (await post(`${server.url}/portal/sign-in`, { origin: server.url }, { key })).headers.get("set-cookie"),
        ending,
      );
    }
  });
}
