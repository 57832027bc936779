import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { it } from "node:test";
import { ANA, holdPolls, names, newClinic, nextPoll, open, sentTo, steady, threadWhen } from "../desk.js";
import { MARKUP } from "../outside.js";
import { PASSWORD, until } from "../recado.js";
import { refundTool } from "../tools.js";
import { choose, field, fill, follow, outside, press, recado, sees, signIn, visit } from "../world.js";

const NEW_PASSWORD = "another few plain words";

const request = (path, cookie, fields) =>
  fetch(`${recado.url}/portal/${path}`, {
    headers: { cookie, origin: recado.url },
    redirect: "manual",
    ...(fields && { method: "POST", body: new URLSearchParams(fields) }),
  });
const sessionOf = async (page) => (await page.context().cookies()).find(({ name }) => name === "recado_session").value;
const isAlive = async (token) => (await request("inbox", `recado_session=${token}`)).status === 200;
const shownLink = (page) => page.locator(".notice .copy code").textContent();

async function choosePassword(page, password, again = password) {
  await fill(page, { "New password": password, "The same again": again });
  await page.keyboard.press("Enter");
}

export function people() {
  it("an owner invites someone, whose link sets a password once and is in no Referer", async () => {
    const { key } = await recado.newTenant();
    const email = `${randomUUID()}@example.com`;
    let link;
    await visit(key, async (page) => {
      await follow(page, "People");
      await follow(page, "Invite someone");
      await fill(page, { "E-mail": email, Name: MARKUP });
      await press(page, "Invite");
      link = await shownLink(page);
      await page.reload();
      await page.locator("tr", { hasText: /class=injected.*Front desk.*Invited/s }).waitFor();
      assert.ok(!(await page.content()).includes(link));
    });
    await visit(
      null,
      async (page) => {
        const referers = [];
        page.on("request", (sent) => referers.push(sent.headers().referer ?? ""));
        await page.goto(link);
        await page.reload();
        await choosePassword(page, PASSWORD, NEW_PASSWORD);
        await sees(page, "The two passwords differ.");
        await choosePassword(page, PASSWORD);
        await page.waitForURL("/portal/inbox");
        assert.equal(await page.locator("#account").textContent(), MARKUP);
        assert.ok(referers.every((referer) => !referer.includes("/invite/")));
        await page.goto(link);
        await sees(page, "It has been used or has expired.");
      },
      { refusals: [404, 422] },
    );
    await visit({ email: email.toUpperCase(), password: PASSWORD }, (page) => page.locator("#account").waitFor());
  });

  it("the cookie holds a session, which signing out ends, and a key in a cookie opens nothing", async () => {
    const { key } = await recado.newTenant();
    await visit(key, async (page) => {
      const token = await sessionOf(page);
      assert.ok(token !== key && (await isAlive(token)));
      await press(page, "Sign out");
      await sees(page, "Sign in to Recado");
      assert.ok(!(await isAlive(token)));
    });
    const { status, headers } = await request("inbox", `recado_key=${key}; recado_session=${key}`);
    assert.equal(status, 303);
    assert.ok(headers.getSetCookie().some((cookie) => cookie.startsWith("recado_key=; Path=/portal; Max-Age=0")));
  });

  it("sign-in asks which account a password is for, and says when it has been tried too often", async () => {
    const [first, second] = [await recado.newTenant("First"), await recado.newTenant("Second")];
    const user = await first.newUser("Dana", "desk");
    await second.newUser("Dana", "desk", user.email);
    await visit(
      null,
      async (page) => {
        await page.goto("/portal/sign-in");
        await signIn(page, { ...user, password: NEW_PASSWORD });
        await sees(page, "The e-mail or the password is wrong.");
        await signIn(page, user);
        await choose(page, "Account", second.slug);
        await signIn(page, user);
        await page.locator(".brand", { hasText: "Second" }).waitFor();
      },
      { refusals: [401, 409] },
    );
    const guess = () => request("sign-in", "", { email: user.email, password: NEW_PASSWORD });
    const limited = await until("the limit", () => guess().then((answer) => answer.status === 429 && answer));
    assert.match(await limited.text(), /Too many tries/);
  });

  it("strangers' guesses lock nobody out of the computer that they share at the desk", async () => {
    const tenant = await recado.newTenant();
    const [dana, ben] = [await tenant.newUser("Dana", "desk"), await tenant.newUser("Ben", "desk")];
    await visit(dana, async (page) => {
      const makeWayFor = async (user) => {
        await press(page, "Sign out");
        await sees(page, "Sign in to Recado");
        await signIn(page, user);
        await page.locator("#account", { hasText: user.name }).waitFor();
      };
      await makeWayFor(ben);
      const guess = () => request("sign-in", "", { email: dana.email, password: NEW_PASSWORD });
      await until("the limit", async () => (await guess()).status === 429);
      await makeWayFor(dana);
    });
  });

  it("a changed password or a reset link ends the other sessions", async () => {
    const tenant = await recado.newTenant();
    const user = await tenant.newUser("Dana", "desk");
    await visit(
      user,
      async (page) => {
        await follow(page, "Dana");
        await fill(page, { "Current password": NEW_PASSWORD });
        await choosePassword(page, NEW_PASSWORD);
        await sees(page, "The current password is wrong.");
        await fill(page, { "Current password": PASSWORD });
        await choosePassword(page, NEW_PASSWORD);
        await sees(page, "Your password is changed");
        await assert.rejects(user.api("GET", "/v1/me"), /unauthorized/);

        const token = await sessionOf(page);
        assert.ok(await isAlive(token));
        await visit(tenant.key, async (owner) => {
          await follow(owner, "People");
          await press(owner, "Reset link");
          await owner.goto(await shownLink(owner));
          await sees(owner, "Choose a new password");
          await choosePassword(owner, PASSWORD);
          await owner.locator("#account").waitFor();
        });
        assert.ok(!(await isAlive(token)));
      },
      { refusals: [422] },
    );
  });

  it("a role decides the menu and the pages from the next request, and a stale form does not undo it", async () => {
    const tenant = await recado.newTenant();
    const user = await tenant.newUser("Ben", "owner");
    await visit(user, async (page) => {
      const cookie = `recado_session=${await sessionOf(page)}`;
      const statuses = async (path) => [(await request(path, cookie)).status, (await request(path, cookie, {})).status];
      assert.equal((await request("people/new", cookie)).status, 200);
      await visit(
        tenant.key,
        async (owner) => {
          await owner.goto(`/portal/people/${user.id}/edit`);
          await tenant.api("PATCH", `/v1/users/${user.id}`, { role: "builder" });
          await fill(owner, { Name: "Benjamin" });
          await press(owner, "Save");
          await sees(owner, "changed elsewhere");
          await press(owner, "Save");
          await owner.locator("tr", { hasText: /Benjamin.*Builder/s }).waitFor();

          await page.goto("/portal/usage");
          const menu = await page.locator("#menu a").allTextContents();
          assert.deepEqual(
            ["Agents", "People", "Keys"].filter((section) => menu.includes(section)),
            ["Agents"],
          );
          for (const path of ["people/new", "keys/new"]) assert.deepEqual(await statuses(path), [303, 403]);

          await follow(owner, "Edit");
          await choose(owner, "Role", "Front desk");
          await press(owner, "Save");
          await owner.waitForURL("/portal/people");
          for (const path of ["agents/new", "usage/report"]) assert.deepEqual(await statuses(path), [303, 403]);

          await follow(owner, "Edit");
          await press(owner, "Remove");
          await sees(owner, "Nobody has been invited yet");
        },
        { refusals: [412] },
      );
      await sees(page, "Sign in to Recado");
    });
  });

  it("the desk sees no prompt, cost or export, and a builder has all three", async () => {
    const clinic = await newClinic({ prompt: "The agency's own wording." });
    const thread = await clinic.hears(ANA, "Ana", "Good morning");
    for (const [role, isShown] of [
      ["desk", false],
      ["builder", true],
    ]) {
      await visit(await clinic.newUser("Dana", role), async (page) => {
        await open(page, thread);
        assert.equal(/\$\d/.test(await page.content()), isShown);
        const exported = await page.request.get(`/portal/inbox/${thread.id}/export`, { maxRedirects: 0 });
        assert.equal(exported.ok(), isShown);
        if (isShown) {
          await page.getByLabel("More actions").click();
          const [download] = await Promise.all([
            page.waitForEvent("download"),
            follow(page, "Export this contact's data"),
          ]);
          assert.equal(JSON.parse(await readFile(await download.path())).threads[0].transcript[0].text, "Good morning");
        }
        await follow(page, "Why?");
        await sees(page, "The customer wrote");
        for (const secret of [/\$\d/, /own wording/]) assert.equal(secret.test(await page.content()), isShown);
      });
    }
  });

  it("a reply has its author, and a thread is assigned only as it was seen", async () => {
    const clinic = await newClinic();
    const [dana, ben] = [await clinic.newUser("Dana", "desk"), await clinic.newUser("Ben", "desk")];
    await clinic.hears("12025550131", "Tom", "Hello");
    const thread = await clinic.hears(ANA, "Ana", "Hello");
    const assign = async (page, name) => {
      await page.locator("#assignment summary").click();
      await steady(page);
      await press(page, name);
    };
    await visit(
      dana,
      async (page) => {
        await open(page, thread);
        await fill(page, { "Your reply": "Good morning, Ana" });
        await press(page, "Send");
        await page.locator(".message.person .author", { hasText: "Dana" }).waitFor();

        const release = await holdPolls(page);
        await ben.api("PATCH", `/v1/agent-threads/${thread.id}`, { assignee_id: ben.id });
        await assign(page, "Me");
        await sees(page, "The conversation had changed");
        await page.locator(".thread .assignee", { hasText: "Ben" }).waitFor();
        release();

        await assign(page, "Me");
        await threadWhen(clinic, ANA, ({ assignee }) => assignee?.id === dana.id);
        await follow(page, "Mine");
        await sees(page, "Assigned to me");
        assert.deepEqual(await names(page), ["Ana"]);
        await page.locator(".thread").click();
        await assign(page, "Nobody");
        await sees(page, "Nothing here.");
      },
      { refusals: [409] },
    );
  });

  it("a note outlasts polls and a reload while it is typed, and reaches only colleagues", async () => {
    const clinic = await newClinic();
    const [dana, ben] = [await clinic.newUser("Dana", "desk"), await clinic.newUser("Ben", "desk")];
    const thread = await clinic.hears(ANA, "Ana", "Hello");
    await visit(dana, async (page) => {
      await open(page, thread);
      await page.getByText("Add a private note").click();
      await fill(page, { "Private note": MARKUP, "Your reply": "Not yet" });
      await ben.api("POST", `/v1/agent-threads/${thread.id}/notes`, { text: "She owes a visit." });
      await page.locator(".note", { hasText: /She owes a visit.*not sent.*Ben/s }).waitFor();
      await nextPoll(page);
      assert.equal(await field(page, "Private note").inputValue(), MARKUP);
      await page.reload();
      await press(page, "Save note");
      await page.locator(".note", { hasText: /class=injected.*Dana/s }).waitFor();
      assert.deepEqual(
        [await field(page, "Private note").inputValue(), await field(page, "Your reply").inputValue()],
        ["", "Not yet"],
      );
      assert.deepEqual([sentTo(MARKUP), (await clinic.thread(ANA)).muted_reason], [[], null]);

      // Only her own has the button.
      await page.locator(".note button").click();
      await threadWhen(clinic, ANA, ({ note_count }) => note_count === 1);
    });
  });

  it("each note is on the page of messages among which it was written", async () => {
    const clinic = await newClinic();
    const path = `/v1/agent-threads/${(await clinic.hears(ANA, "Ana", "Hello")).id}`;
    await clinic.api("POST", `${path}/mute`, {});
    await clinic.api("POST", `${path}/notes`, { text: "Early" });
    for (let count = 0; count < 100; count++) await clinic.hears(ANA, "Ana", "Hello");
    const { thread_id } = await clinic.api("POST", `${path}/notes`, { text: "Late" });
    await visit(clinic.key, async (page) => {
      const notes = () => page.locator(".note > p").allTextContents();
      await open(page, { id: thread_id });
      assert.deepEqual(await notes(), ["Late"]);
      await follow(page, "↑ Earlier messages");
      await sees(page, "Latest messages");
      await nextPoll(page);
      assert.deepEqual(await notes(), ["Early"]);
    });
  });

  it("a builder's inbox tells of a test chat's approval, and the desk's does not", async () => {
    const clinic = await newClinic({ tools: [refundTool(outside)] });
    const said = { contact: "tester", text: "I want my money back: 120" };
    await clinic.api("POST", `/v1/agent-bindings/${clinic.binding.id}/chat`, said);
    const isTold = async ({ api_key }) =>
      (await (await request("inbox", await recado.cookie(api_key))).text()).includes("Pending approvals: 1");
    for (const role of ["full", "inbox"]) {
      assert.equal(await isTold(await clinic.api("POST", "/v1/keys", { role })), role === "full");
    }
  });
}
