import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { it } from "node:test";
import { PICTURE } from "../../outbound.js";
import { MARKUP } from "../../outside.js";
import { outside, press, sees } from "../../world.js";
import { HELLO, greet, load, newChat, openChat, said, serveSite, shows, warns, write } from "./site.js";

const SECRET = "identity-secret-for-tests-0123456789";

function jwt(claims) {
  const signed = [{ alg: "HS256", typ: "JWT" }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  return `${signed}.${createHmac("sha256", SECRET).update(signed).digest("base64url")}`;
}

export function privacy() {
  it("markup stays text, whoever wrote it, and only web addresses become links", async (test) => {
    const lookup = { name: "lookup", description: "Finds an order.", url: `${outside.url}/erp/orders` };
    const chat = await newChat(test, { title: `</title>${MARKUP}`, greeting: MARKUP }, { tools: [lookup] });
    const [filename, content_base64] = ["<i>door.png", PICTURE.toString("base64")];
    await chat.api("POST", "/v1/assets", { name: "photo", description: "The door.", filename, content_base64 });
    const fromStaff = `${MARKUP} javascript:alert(1) (see https://example.com/a_(b)?c=1).`;
    await chat.visit(async (page) => {
      await openChat(page);
      await write(page, MARKUP);
      await shows(page, `Found ${MARKUP}`);
      await write(page, "Which options?");
      await press(page, "<i>Afternoon</i>");
      await page.getByRole("log").getByText(`Found ${MARKUP}`).nth(1).waitFor();
      await write(page, "Send a photo");
      await shows(page, filename);
      await page.locator("[type=file]").setInputFiles({ name: "<b>mine.png", mimeType: "image/png", buffer: PICTURE });
      await shows(page, "<b>mine.png");
      await chat.staffSay(fromStaff);
      await shows(page, fromStaff);
      assert.deepEqual((await said(page)).slice(0, 2), [MARKUP, MARKUP]);
      assert.equal(await page.getByRole("heading").textContent(), `</title>${MARKUP}`);
      assert.equal(await page.locator("img, i, b").count(), 0);
      const links = await page.getByRole("log").getByRole("link").allTextContents();
      assert.deepEqual(links, [filename, "https://example.com/a_(b)?c=1"]);

      await load(page, chat.channel.chat_url);
      assert.equal(await page.title(), `</title>${MARKUP}`);
      assert.equal(await page.locator("img").count(), 0);
    });
  });

  it("one visitor never sees another's thread, nor does the next person after starting afresh", async (test) => {
    const chat = await newChat(test);
    await chat.visit(async (page) => {
      await greet(page, "I am the first");
      await chat.visit(async (other) => {
        await greet(other, "I am the second");
        assert.deepEqual(await said(other), ["I am the second", HELLO]);
      });
      const otherTab = await page.context().newPage();
      await load(otherTab, chat.site.url);
      await openChat(otherTab);
      await shows(otherTab, HELLO);
      assert.deepEqual(await said(otherTab), ["I am the first", HELLO]);

      await press(page, "Start afresh");
      await press(page.getByRole("alert"), "Start afresh");
      assert.deepEqual(await said(page), []);
      await otherTab.getByText("I am the first").waitFor({ state: "detached" });
      await load(page);
      await greet(page, "I am the third");
      assert.deepEqual(await said(page), ["I am the third", HELLO]);

      // As when Back restores a page, after starting afresh on a later one.
      await page.evaluate(() => localStorage.clear());
      await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
      assert.deepEqual(await said(page), []);
    });
    assert.equal((await chat.threads()).length, 3);
  });

  it("a signed-in visitor finds their thread in any browser, and leaves nothing in it", async (test) => {
    const chat = await newChat(test, { identity_secret: SECRET });
    const signIn = (seconds) => {
      const identity = jwt({ sub: "customer-7", exp: Math.floor(Date.now() / 1000) + seconds });
      chat.site.html = chat.tagWith(`data-identity="${identity}"`);
    };
    signIn(3600);
    await chat.visit(async (page) => {
      await greet(page, "It is me");
      assert.equal(await page.evaluate(() => localStorage.length + sessionStorage.length + document.cookie.length), 0);
    });
    const steps = async (page) => {
      await openChat(page);
      await shows(page, "It is me");
      signIn(-3600);
      await load(page);
      await openChat(page);
      await warns(page, "Your sign-in has expired");
      assert.deepEqual(await said(page), []);
    };
    await chat.visit(steps, { refusals: [401] });
    assert.equal((await chat.threads())[0].contact.id, "customer-7");
  });

  it("the chat works where storage is blocked, and where the stored token is no longer good", async (test) => {
    const chat = await newChat(test);
    const block = () => Object.defineProperty(window, "localStorage", { get: () => undefined.blocked });
    await chat.visit(greet, { prepare: (page) => page.addInitScript(block) });
    const spoil = (url) => localStorage.setItem(`recado:${url}`, '{"token": "old"}');
    await chat.visit(greet, { prepare: (page) => page.addInitScript(spoil, chat.channel.chat_url), refusals: [401] });
  });

  it("a site that is not allowed can neither write nor frame the hosted page", async (test) => {
    const [chat, stranger] = await Promise.all([newChat(test), serveSite(test)]);
    stranger.html = chat.channel.embed;
    const steps = async (page) => {
      await load(page, stranger.url);
      await openChat(page);
      await write(page, "Hi");
      await warns(page, "cannot connect");
      assert.deepEqual(await chat.threads(), []);

      chat.site.html = stranger.html = `<iframe src="${chat.channel.chat_url}" width=600 height=600></iframe>`;
      const blocked = page.waitForEvent("console", (message) => message.text().includes("frame-ancestors"));
      await Promise.all([blocked, page.goto(stranger.url)]);
      await page.goto(chat.site.url);
      await write(page.frameLocator("iframe"), "Hi");
      await sees(page.frameLocator("iframe"), HELLO);
    };
    await chat.visit(steps, { stubs: [stranger.url], refusals: [403, "CORS", "ERR_FAILED", "frame-ancestors"] });
  });
}
