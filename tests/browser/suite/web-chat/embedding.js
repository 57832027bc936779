import assert from "node:assert/strict";
import { it } from "node:test";
import axe from "axe-core";
import { field, press } from "../../world.js";
import { HELLO, greet, hasFocus, load, newChat, openChat, said, shows, write } from "./site.js";

const HOSTILE_STYLES = `<style>
  html { font-size: 40px }
  body { transform: scale(0.9) }
  *, ::before, ::after {
    color: red !important; font: italic 900 3rem/3 serif !important; letter-spacing: 5px !important; direction: rtl !important;
    text-transform: uppercase !important; margin: 30px !important; visibility: hidden !important; --brand: red !important;
  }
  body > *, dialog, button { display: none !important; opacity: 0.1 !important }
</style>`;

/** Playwright turns the cache off for a page that has a route. */
const withoutCache = (page) => page.route("**/widget.js", (route) => route.fallback());

/** Each element's place and computed styles. */
const looksOf = (elements) =>
  elements.map((element) => {
    const style = getComputedStyle(element);
    const values = [...style].map((name) => [name, style.getPropertyValue(name)]);
    return { ...Object.fromEntries(values), box: element.getBoundingClientRect().toJSON() };
  });

async function axeFindings(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run("recado-chat", { preload: false }));
  return violations.map(({ id, nodes }) => `${id} at ${nodes[0].target}`);
}

export function embedding() {
  it("the script is under 30,000 bytes, and is the only request until the visitor writes", async (test) => {
    const chat = await newChat(test, { title: "t".repeat(200), greeting: "g".repeat(1000) });
    const script = `${chat.channel.chat_url}/widget.js`;
    const size = (await (await fetch(script)).arrayBuffer()).byteLength;
    assert.ok(size < 30_000, `${size} bytes`);
    const requests = [];
    const steps = async (page) => {
      await openChat(page);
      await page.clock.runFor("10:00");
      await press(page, "Close the chat");
      assert.deepEqual(requests, [`${chat.site.url}/`, script]);
    };
    const prepare = (page) => page.on("request", (request) => requests.push(request.url())).clock.install();
    await chat.visit(steps, { prepare });
  });

  it("included twice, even in the head, it shows once and adds no global", async (test) => {
    const chat = await newChat(test);
    const tag = chat.channel.embed.replace(" async", "");
    chat.site.html = `${tag}${tag}<p>Our clinic</p>`;
    await chat.visit(async (page) => {
      const globals = () => page.evaluate(() => Object.getOwnPropertyNames(window));
      const withWidget = await globals();
      assert.equal(await page.locator("recado-chat").count(), 1);
      await greet(page);
      chat.site.html = "<recado-chat></recado-chat>";
      await load(page);
      assert.deepEqual(withWidget, await globals());
    });
  });

  it("the page's styles change nothing in it, and its styles nothing in the page", async (test) => {
    const chat = await newChat(test, { greeting: "Welcome!" });
    const content = `<body><section><p class="note">Our clinic</p><button class="icon">Book</button></section>`;
    chat.site.policy += "; style-src 'unsafe-inline'";
    await chat.visit(async (page) => {
      const show = async (html) => {
        chat.site.html = html;
        await load(page);
      };
      const inside = async () => {
        await openChat(page);
        await page.mouse.move(0, 0);
        return page.locator("dialog, dialog *").evaluateAll(looksOf);
      };
      const around = () => page.locator("body, body > section, body > section > *").evaluateAll(looksOf);
      await show(`${content}<recado-chat></recado-chat>`);
      const bare = await around();
      await show(content + chat.channel.embed);
      assert.deepEqual(await around(), bare);
      const undisturbed = await inside();
      await show(HOSTILE_STYLES + content + chat.channel.embed);
      assert.deepEqual(await inside(), undisturbed);
    });
  });

  it("it works by keyboard alone, and keeps its keys from the page", async (test) => {
    const chat = await newChat(test);
    await chat.visit(async (page) => {
      const keys = async (...names) => {
        for (const name of names) await page.keyboard.press(name);
      };
      const message = field(page, "Your message");
      await page.evaluate(() => addEventListener("keydown", ({ key }) => key === "?" && (window.shortcut = true)));
      await keys("Tab", "Tab", "Enter");
      await page.keyboard.type("Which options?");
      await keys("Shift+Enter", "x");
      await message.dispatchEvent("keydown", { key: "Enter", isComposing: true });
      await message.dispatchEvent("keydown", { key: "Escape", isComposing: true });
      assert.equal(await message.inputValue(), "Which options?\nx");
      await keys("Enter");
      await shows(page, "When suits you?");
      await keys("Shift+Tab", "Shift+Tab", "Shift+Tab", "Enter");
      await shows(page, HELLO);
      assert.equal((await said(page))[2], "Morning");
      assert.ok(await hasFocus(message));
      await keys("Escape");
      assert.ok(await hasFocus(page.getByRole("button", { name: "Open the chat" })));
      assert.equal(await page.evaluate(() => window.shortcut), undefined);
    });
  });

  it("on a phone it fills the screen, and a long word does not widen it", async (test) => {
    const chat = await newChat(test);
    const viewport = { width: 360, height: 700 };
    const steps = async (page) => {
      await greet(page, "a".repeat(300));
      assert.deepEqual(await page.getByRole("dialog").boundingBox(), { x: 0, y: 0, ...viewport });
      assert.ok(await page.getByRole("dialog").evaluate((dialog) => dialog.matches(":modal")));
      assert.equal(await field(page, "Conversation").evaluate((list) => list.scrollWidth), viewport.width);
      await press(page, "Close the chat");
      await page.getByRole("link", { name: "Home" }).click();
    };
    await chat.visit(steps, { viewport, isMobile: true, hasTouch: true });
  });

  it("the hosted page needs no allowed origin, and axe-core finds nothing in a light or a dark colour", async (test) => {
    const chat = await newChat(test, { allowed_origins: [] });
    await chat.visit(
      async (page) => {
        await load(page, chat.channel.chat_url);
        await write(page, "Which options?");
        await shows(page, "When suits you?");
        await page.keyboard.press("Escape");
        await chat.staffSay("Either is fine.");
        await shows(page, "Either is fine.");
        for (const [color, rgb] of [
          ["#fe0", "rgb(255, 238, 0)"],
          ["#123456", "rgb(18, 52, 86)"],
        ]) {
          await chat.api("PATCH", `/v1/channels/${chat.channel.id}`, { config: { color } });
          await load(page);
          await shows(page, "Either is fine.");
          assert.equal(await page.locator(".top").evaluate((top) => getComputedStyle(top).backgroundColor), rgb);
          assert.deepEqual(await axeFindings(page), []);
        }
      },
      { prepare: withoutCache },
    );
  });

  it("the language is the tag's, then the channel's, the page's and the browser's", async (test) => {
    const chat = await newChat(test);
    const steps = async (page) => {
      const label = async (html) => {
        chat.site.html = html;
        await load(page);
        return page.getByRole("button").getAttribute("aria-label");
      };
      assert.equal(await label(`<html lang="fr">${chat.channel.embed}`), "Abrir o chat");
      assert.equal(await label(`<html lang="de-AT">${chat.channel.embed}`), "Chat öffnen");
      await chat.api("PATCH", `/v1/channels/${chat.channel.id}`, { config: { language: "es" } });
      assert.equal(await label(`<html lang="de">${chat.channel.embed}`), "Abrir el chat");
      assert.equal(await label(`<html lang="de">${chat.tagWith('data-language="en"')}`), "Open the chat");
    };
    await chat.visit(steps, { locale: "pt-BR", prepare: withoutCache });
  });
}
