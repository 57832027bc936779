import assert from "node:assert/strict";
import { it } from "node:test";
import { PICTURE, addPhoto } from "../../outbound.js";
import { field, fill, press, recado, sees, visit } from "../../world.js";
import { HELLO, greet, load, newChat, openChat, said, shows, warns, write } from "./site.js";

async function attach(page, name, mimeType, buffer) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, "Attach a picture or a PDF")]);
  await chooser.setFiles({ name, mimeType, buffer });
}

/** Noise, which PNG cannot compress. */
function noisyPng() {
  const canvas = Object.assign(document.createElement("canvas"), { width: 2400, height: 400 });
  const noise = new ImageData(canvas.width, canvas.height);
  noise.data.forEach((_, at) => (noise.data[at] = Math.random() * 256));
  canvas.getContext("2d").putImageData(noise, 0, 0);
  return canvas.toDataURL().split(",")[1];
}

export function talking() {
  it("a visitor books, staff take over in the portal, and the visitor sees it, also after a reload", async (test) => {
    const chat = await newChat(test, { greeting: "Welcome!" });
    await chat.visit(async (page) => {
      await openChat(page);
      await write(page, "The first free time, please");
      await shows(page, "You are booked for");
      const [thread] = await chat.threads();
      assert.equal(thread.receipts.length, 1);

      await visit(chat.key, async (desk) => {
        await desk.goto(`/portal/inbox/${thread.id}`);
        await fill(desk, { "Your reply": "Please bring your X-rays." });
        await press(desk, "Send");
        await shows(page, "Please bring your X-rays.");
      });
      const fromPeople = page.locator(".message", { hasText: "A person on our team" }).locator("p");
      assert.deepEqual(await fromPeople.allTextContents(), ["Please bring your X-rays."]);
      assert.equal((await chat.threads())[0].muted_reason, "human_detected");
      const before = await said(page);
      assert.deepEqual([before.length, before[0]], [4, "Welcome!"]);

      await load(page);
      await openChat(page);
      await shows(page, "X-rays");
      assert.deepEqual(await said(page), before);
    });
  });

  it("what arrives while the chat is closed is counted until it is read", async (test) => {
    const chat = await newChat(test);
    await chat.visit(async (page) => {
      await greet(page);
      await press(page, "Close the chat");
      await chat.staffSay("Are you still there?");
      await page.getByRole("button", { name: "Open the chat (1 unread)" }).waitFor();
      await load(page);
      await press(page, "Open the chat (1 unread)");
      await press(page, "Close the chat");
      assert.equal(await page.getByRole("button").getAttribute("aria-label"), "Open the chat");
    });
  });

  it("a choice is a button until it is answered, and the agent's file is a link", async (test) => {
    const chat = await newChat(test);
    await addPhoto(chat);
    await chat.visit(async (page) => {
      await openChat(page);
      await write(page, "Which options?");
      const [request] = await Promise.all([
        page.waitForRequest((request) => request.postData()?.includes("Morning")),
        press(page, "Morning"),
      ]);
      assert.ok(request.postDataJSON().choice);
      await shows(page, HELLO);
      assert.deepEqual(await said(page), ["Which options?", "When suits you?", "Morning", HELLO]);
      assert.equal(await page.getByRole("log").getByRole("button").count(), 0);

      await write(page, "Send a photo");
      const href = await page.getByRole("link", { name: "door.png" }).getAttribute("href");
      assert.deepEqual(Buffer.from(await (await fetch(href)).arrayBuffer()), PICTURE);
    });
  });

  it("a PDF goes as it is, a large picture is shrunk, and other files are refused", async (test) => {
    const chat = await newChat(test);
    const steps = async (page) => {
      await openChat(page);
      await attach(page, "notes.txt", "text/plain", Buffer.from("Notes"));
      await warns(page, "Please choose a JPEG or PNG");
      await attach(page, "long.pdf", "application/pdf", Buffer.alloc((2 << 20) + 1));
      await warns(page, "too large");
      await attach(page, "false.pdf", "application/pdf", Buffer.from("Not a PDF"));
      await warns(page, "Please choose a JPEG or PNG");
      await attach(page, "referral & notes.pdf", "application/pdf", Buffer.from("%PDF-1.4"));
      await shows(page, "referral & notes.pdf");
      const large = Buffer.from(await page.evaluate(noisyPng), "base64");
      assert.ok(large.length > 2 << 20);
      await attach(page, "tooth.png", "image/png", large);
      await shows(page, "tooth.jpg");
    };
    await chat.visit(steps, { refusals: [415, 422] });
    const thread = `/v1/agent-threads/${(await chat.threads())[0].id}`;
    const files = (await chat.api("GET", `${thread}/transcript?order=asc`)).data.filter(({ media }) => media);
    const read = async ({ id }) => {
      const response = await fetch(`${recado.url}${thread}/messages/${id}/media`, {
        headers: { "x-api-key": chat.key },
      });
      return Buffer.from(await response.arrayBuffer()).toString("latin1", 0, 3);
    };
    assert.deepEqual(await Promise.all(files.map(read)), ["%PD", "\xff\xd8\xff"]);
  });

  it("a message whose answer is lost stays on the screen, is sent again, and is stored once", async (test) => {
    const chat = await newChat(test);
    const steps = async (page) => {
      await page.route("**/messages", (route) => route.fetch().then(() => route.abort()));
      await openChat(page);
      await write(page, "Is anyone there?");
      await warns(page, /cannot connect.*call the emergency services/);
      await page.locator(".message", { hasText: /Is anyone there\?.*Not sent yet/ }).waitFor();
      await page.unrouteAll({ behavior: "wait" });
      await shows(page, HELLO);
      assert.deepEqual(await said(page), ["Is anyone there?", HELLO]);
      assert.equal(await page.getByText(/Not sent yet|cannot connect/).count(), 0);
    };
    await chat.visit(steps, { refusals: ["ERR_FAILED"] });
  });

  it("a visitor over the limit is told, and still hears from staff", async (test) => {
    const chat = await newChat(test, { visitor_messages_per_minute: 1 });
    const steps = async (page) => {
      await greet(page);
      // Two, in case a new minute begins.
      for (const text of ["Again", "And again"]) await write(page, text);
      await warns(page, /too many messages.*call the emergency services/);
      await chat.staffSay("I am here.");
      await shows(page, "I am here.");
      await sees(page, "And again");
    };
    await chat.visit(steps, { refusals: [429] });
  });

  it("a refused message goes back into the field", async (test) => {
    const chat = await newChat(test);
    const steps = async (page) => {
      const headers = { "access-control-allow-origin": chat.site.url };
      await page.route("**/messages", (route) => route.fulfill({ status: 422, headers }), { times: 1 });
      await openChat(page);
      await write(page, "Hi");
      await warns(page, "could not be sent");
      assert.equal(await field(page, "Your message").inputValue(), "Hi");
    };
    await chat.visit(steps, { refusals: [422] });
  });

  it("the agent is shown as writing while the server says so", async (test) => {
    const chat = await newChat(test);
    await chat.visit(async (page) => {
      await page.route("**/messages*", async (route) => {
        if (route.request().method() !== "GET") return route.continue();
        const response = await route.fetch();
        await route.fulfill({ response, json: { ...(await response.json()), typing: true } });
      });
      await greet(page);
      const writing = page.getByRole("status").getByText("Writing…");
      await writing.waitFor();
      await page.unrouteAll({ behavior: "wait" });
      await writing.waitFor({ state: "detached" });
    });
  });

  it("a visitor whose thread has been erased begins a new one", async (test) => {
    const chat = await newChat(test);
    await chat.visit(async (page) => {
      await greet(page, "First");
      await chat.api("DELETE", `/v1/agent-threads/${(await chat.restingThread()).id}`);
      await write(page, "Second");
      await shows(page, "Second");
      await shows(page, HELLO);
      assert.deepEqual(await said(page), ["Second", HELLO]);
    });
  });
}
