import assert from "node:assert/strict";
import { it } from "node:test";
import { MARKUP } from "../outside.js";
import { openClinic, until } from "../recado.js";
import { choose, field, fill, follow, outside, press, recado, sees, visit } from "../world.js";

export function inbox() {
  it("an urgent message appears without a reload, is answered by hand on a phone, and is reactivated", async () => {
    const clinic = await openClinic(recado, outside);
    const { api_key } = await clinic.api("POST", "/v1/keys", { role: "inbox" });
    await visit(
      api_key,
      async (page) => {
        await sees(page, "When a customer writes");
        await page.evaluate(() => (window.notReloaded = true));
        await clinic.hears("12025550101", "Ana", "Mi papá no puede respirar");
        await clinic.hears("12025550102", "Bruno", "Hello");
        await sees(page, "Bruno");
        assert.ok(await page.evaluate(() => window.notReloaded));
        assert.deepEqual(await page.locator(".thread .name").allTextContents(), ["Ana", "Bruno"]);
        assert.equal(await page.locator(".preview").first().textContent(), "Mi papá no puede respirar");
        assert.match(await page.title(), /^\(1\)/);

        await page.getByRole("link", { name: "Possible emergency" }).click();
        await sees(page, /Time left to reply: 23 h 5\d min/);
        await fill(page, { "Your reply": "Te llamo ahora." });
        await press(page, "Send");
        await clinic.report(
          await until("the reply", () => outside.sent.find((sent) => sent.text?.body === "Te llamo ahora.")),
          "read",
        );
        await page.locator(".message.person", { hasText: /Te llamo ahora\..*in the portal.*Read/s }).waitFor();

        await press(page, "Reactivate");
        await sees(page, "Mute agent");
        assert.equal((await clinic.thread("12025550101")).muted_reason, null);
      },
      { viewport: { width: 390, height: 844 } },
    );
  });

  it("a booking whose outcome is unknown is shown as text, and is settled from a phone", async () => {
    const clinic = await openClinic(recado, outside);
    const input = { properties: { name: { type: "string", description: "Who it is for" } } };
    const request = { method: "POST", url: `${outside.url}/gateway`, body: "{{args}}" };
    await clinic.api("POST", "/v1/agent-tools", {
      slug: "book_visit",
      description: "Books a visit.",
      declaration: { input, request },
    });
    const version = await clinic.api("POST", `/v1/agents/${clinic.binding.agent_id}/versions`, {
      system_prompt: "Book visits.",
      tools: ["book_visit"],
    });
    await clinic.api("PATCH", `/v1/agent-bindings/${clinic.binding.id}`, { agent_version_id: version.id });
    await clinic.hears("12025550121", "Ana", "Book me in");
    const { api_key } = await clinic.api("POST", "/v1/keys", { role: "inbox" });
    await visit(
      api_key,
      async (page) => {
        await page.getByRole("link", { name: "Check if the action happened" }).click();
        await sees(page, `name: ${MARKUP}`);
        await press(page, "It did not");
        await page.locator(".unsettled").waitFor({ state: "detached" });

        await clinic.hears("12025550121", "Ana", "Try again");
        await press(page, "It happened");
        await page.locator(".unsettled").waitFor({ state: "detached" });
        const thread = await clinic.thread("12025550121");
        assert.deepEqual([thread.receipts.length, thread.needs_attention], [1, false]);
      },
      { viewport: { width: 390, height: 844 } },
    );
  });

  it("an emergency stays first behind more than a page of newer threads that need a person", async () => {
    const clinic = await openClinic(recado, outside);
    await clinic.hears("12025550109", "Ana", "Mi papá no puede respirar");
    await clinic.api("PATCH", `/v1/agent-bindings/${clinic.binding.id}`, { active: false });
    await Promise.all(Array.from({ length: 32 }, (_, n) => clinic.hears(`12025550${150 + n}`, `Caller ${n}`, "Hello")));
    await visit(clinic.key, async (page) => {
      const names = () => page.locator(".thread .name").allTextContents();
      const first = await names();
      assert.deepEqual([first[0], first.length], ["Ana", 31]);
      await follow(page, "Older →");
      await page.waitForURL(/cursor=/);
      assert.equal(new Set([...first, ...(await names())]).size, 33);
    });
  });

  it("a reply that cannot reach the server says so and keeps its text", async () => {
    const clinic = await openClinic(recado, outside);
    const thread = await clinic.hears("12025550111", "Hugo", "Hello");
    await visit(
      clinic.key,
      async (page) => {
        await page.goto(`/portal/inbox/${thread.id}`);
        await fill(page, { "Your reply": "One moment, Hugo." });
        await page.context().setOffline(true);
        await press(page, "Send");
        await sees(page, "No connection to Recado");
        await page.context().setOffline(false);
        await press(page, "Send");
        await page.locator(".message.person", { hasText: "One moment, Hugo." }).waitFor();
      },
      { refusals: ["ERR_INTERNET_DISCONNECTED"] },
    );
  });

  it("a phone shows what the agent booked", async () => {
    const clinic = await openClinic(recado, outside);
    const thread = await clinic.hears("12025550114", "Karin", "The first free time, please");
    await visit(
      clinic.key,
      async (page) => {
        await page.goto(`/portal/inbox/${thread.id}`);
        await field(page, "More actions").click();
        await press(page, "Details and receipts");
        await page.locator(".receipt", { hasText: /Booking.*A-1001/s }).waitFor();
      },
      { viewport: { width: 390, height: 844 } },
    );
  });

  it("usage and the event log show what happened", async () => {
    const clinic = await openClinic(recado, outside);
    await clinic.hears("12025550112", "Ines", "The first free time, please");
    await clinic.hears("12025550113", "Juan", "Es una emergencia");
    await visit(clinic.key, async (page) => {
      await follow(page, "Usage");
      await sees(page, "of $50.00");
      // Three model calls of 1,200 tokens in at $2 a million, and 40 out at $8.
      assert.deepEqual(await page.locator("section:has(> .chart) .figure").allTextContents(), [
        "$0.0082",
        "2",
        "1",
        "1",
      ]);
      await follow(page, "Events");
      await choose(page, "Type of event", "Agent muted");
      await page.waitForURL(/thread.muted/);
      assert.deepEqual(await page.locator("td .badge").allTextContents(), ["Agent muted"]);
      await follow(page, "Juan");
      await page.locator(".who", { hasText: "Juan" }).waitFor();
    });
  });

  it("live updates keep focus, scroll and typed text", async () => {
    const clinic = await openClinic(recado, outside);
    const thread = await clinic.hears("12025550103", "Carla", "A long message\n".repeat(80));
    await visit(clinic.key, async (page) => {
      await page.goto(`/portal/inbox/${thread.id}`);
      await fill(page, { "Your reply": "Half a thou" });
      await page.locator(".log").evaluate((log) => log.scrollBy(0, -300));
      const top = async () => Math.round((await page.locator(".bubble").first().boundingBox()).y);
      const before = await top();
      await clinic.hears("12025550103", "Carla", "One more thing");
      await page.locator(".bubble", { hasText: "One more thing" }).waitFor();
      await page.keyboard.type("ght");
      assert.equal(await field(page, "Your reply").inputValue(), "Half a thought");
      assert.ok(Math.abs((await top()) - before) <= 1);

      await page.locator(`#${thread.id}`).focus();
      await clinic.hears("12025550104", "Dario", "Hello");
      await sees(page, "Dario");
      assert.equal(await page.evaluate(() => document.activeElement.id), thread.id);
    });
  });

  it("a thread is muted, filtered and reset with the keyboard alone", async () => {
    const clinic = await openClinic(recado, outside);
    await clinic.hears("12025550105", "Elena", "Hello");
    await clinic.hears("12025550106", "Fabio", "Hello");
    await visit(clinic.key, async (page) => {
      const enter = async (name) => {
        await page.waitForLoadState();
        await until(name, async () => {
          await page.keyboard.press("Tab");
          return page.evaluate(
            (name) =>
              document.activeElement !== document.body &&
              (document.activeElement.ariaLabel ?? document.activeElement.textContent).includes(name),
            name,
          );
        });
        await page.locator(":focus:not([aria-disabled])").waitFor();
        await page.keyboard.press("Enter");
      };
      await enter("Elena");
      await page.waitForURL(/thr_/);
      await enter("Mute agent");
      await sees(page, "The agent is muted: by hand");
      await enter("More actions");
      await enter("Reset the agent's history");
      const { id } = await clinic.thread("12025550105");
      await until("the reset", async () => (await clinic.api("GET", `/v1/agent-threads/${id}`)).messages.length === 0);
      await page.locator("#controls:not([aria-busy])").waitFor();
      await follow(page, "Muted");
      await page.waitForURL(/show=muted/);
      assert.deepEqual(await page.locator(".thread .name").allTextContents(), ["Elena"]);
      await page.goto("/portal/inbox?contact=%2B1+202+555-0106");
      assert.deepEqual(await page.locator(".thread .name").allTextContents(), ["Fabio"]);
    });
  });

  it("a reply leads to its trace, with the draft that was blocked", async () => {
    const clinic = await openClinic(recado, outside);
    const thread = await clinic.hears("12025550107", "Gina", "I want a refund");
    await visit(clinic.key, async (page) => {
      await page.goto(`/portal/inbox/${thread.id}`);
      await follow(page, "Why?");
      await page
        .locator(".caption:has-text('Blocked draft') + pre", { hasText: "I have refunded your payment" })
        .first()
        .waitFor();
      await sees(page, "You are a receptionist.");
      await sees(page, "2400 / 80");
      await sees(page, "$0.0054");
    });
  });
}
