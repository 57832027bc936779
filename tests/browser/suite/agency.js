import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { it } from "node:test";
import { ANA, EMERGENCY, newClinic, sentTo } from "../desk.js";
import { PICTURE } from "../outbound.js";
import { ADMIN_KEY, until } from "../recado.js";
import { atConsole, choose, field, file, fill, follow, press, recado, sees, signIn, visit } from "../world.js";

/** In pixels, within its margins. */
const A4 = { width: 673, height: 1002 };
const SAME_ORIGIN = { "sec-fetch-site": "same-origin" };

async function enter(page, tenant) {
  await page.goto(`/portal/admin/clients/${tenant.id}`);
  await press(page, "Enter");
  await page.locator("#entered").waitFor();
}

/** Its lines, after the mark that tells Excel its encoding. */
async function downloadCsv(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), follow(page, name)]);
  const text = await readFile(await download.path(), "utf8");
  assert.equal(text[0], "\ufeff");
  return text.slice(1).trimEnd().split("\n");
}

export function agency() {
  it("only the operator's key opens the console, and signing out also leaves the client", async () => {
    const tenant = await recado.newTenant();
    const link = await tenant.api("POST", "/v1/signup-links", {});
    await visit(
      null,
      async (page) => {
        await page.goto(`/portal/admin/clients/${tenant.id}`);
        await signIn(page, tenant.key);
        await sees(page, "That is not the operator's key.");
        await signIn(page, ADMIN_KEY);
        await sees(page, tenant.slug);
        await page.goto(link.url);
        await sees(page, "private window");

        await enter(page, tenant);
        assert.equal((await page.request.get("/portal/push")).status(), 403);
        const cookies = await page.context().cookies();
        assert.equal(cookies.find(({ name }) => name === "recado_console").path, "/portal/admin");
        assert.ok(cookies.every(({ value }) => value !== ADMIN_KEY));
        await press(page, "Sign out");
        await sees(page, "Sign in to the console");
        await page.context().addCookies(cookies);
        for (const path of ["/portal/inbox", "/portal/admin"]) {
          assert.equal((await page.request.get(path, { maxRedirects: 0 })).status(), 303);
        }
      },
      { refusals: [401] },
    );
    for (const token of [ADMIN_KEY, (await recado.cookie(tenant.key)).split("=")[1]]) {
      const headers = { cookie: `recado_console=${token}` };
      assert.equal((await fetch(`${recado.url}/portal/admin`, { headers, redirect: "manual" })).status, 303);
    }
  });

  it("an emergency comes by itself ahead of all that waits, and opens in its client", async () => {
    const [calm, urgent] = [await newClinic({ name: "A calm clinic" }), await newClinic({ name: "Zed Dental" })];
    await calm.hears(ANA, "Ana", "May I speak to the manager?");
    await atConsole(async (page) => {
      await page.locator(`#${calm.id} .count`, { hasText: "1" }).waitFor();
      const thread = await urgent.hears(ANA, "Ana", EMERGENCY);
      await page.locator(`#${thread.id}`, { hasText: /Zed Dental.*Possible emergency/s }).waitFor();
      const isUrgent = (await page.locator(".waiting .badge").allTextContents()).map((text) => /emergency/.test(text));
      assert.ok(isUrgent.lastIndexOf(true) < isUrgent.indexOf(false));
      await page.locator("#emergency", { hasText: "Zed Dental" }).waitFor();

      await page.locator(`#${thread.id} button`).click();
      await page.locator("#entered", { hasText: "Zed Dental" }).waitFor();
      await fill(page, { "Your reply": "We are calling you now." });
      await press(page, "Send");
      await page.locator(".message.person .author", { hasText: "The operator" }).waitFor();
      assert.equal((await urgent.api("GET", "/v1/agent-events?type=tenant.entered")).data.length, 1);
      await follow(page, "Back to the console");
      await sees(page, "Health and spending");
    });
  });

  it("a page left open for one client does nothing in another, and works again in its own", async () => {
    const [first, second] = [await newClinic({ name: "First" }), await newClinic({ name: "Second" })];
    const thread = await first.hears(ANA, "Ana", "Hello");
    await second.hears(ANA, "Someone else", "Hello");
    const text = `For the first client ${randomUUID()}`;
    await atConsole(
      async (page) => {
        const [form, other] = [await page.context().newPage(), await page.context().newPage()];
        await enter(page, first);
        await page.goto(`/portal/inbox/${thread.id}`);
        await fill(page, { "Your reply": text });
        await form.goto("/portal/opt-outs/new");
        await fill(form, { Contact: `+${ANA}` });
        await enter(other, second);

        await press(form, "Opt out");
        await sees(form, "this browser is now in Second");
        const unseated = { form: { contact: `+${ANA}` }, headers: SAME_ORIGIN };
        assert.equal((await page.request.post("/portal/opt-outs/new", unseated)).status(), 409);
        for (const { api } of [first, second]) assert.deepEqual((await api("GET", "/v1/opt-outs")).data, []);
        await page.bringToFront();
        await page.locator("#elsewhere").waitFor();
        assert.equal(await page.getByText("Someone else").count(), 0);

        await enter(other, first);
        await page.locator("#elsewhere").waitFor({ state: "hidden" });
        await page.reload();
        await press(page, "Send");
        await page.locator(".message.person", { hasText: text }).locator(".mark.sent").waitFor();
        assert.equal(sentTo(text).length, 1);
        await page.goto("/portal/files");
        await page.locator("#files").setInputFiles(file("map.png", PICTURE));
        await until("the upload", async () => (await first.api("GET", "/v1/assets")).data.length);
      },
      { refusals: [409] },
    );
  });

  it("the operator sets a client's terms and invites its owner", async () => {
    const tenant = await recado.newTenant();
    const path = `/v1/admin/tenants/${tenant.id}`;
    await atConsole(
      async (page) => {
        await page.goto(`/portal/admin/clients/${tenant.id}/settings`);
        await recado.admin("PATCH", path, { retention_days: 90 });
        await fill(page, { "Markup, in percent": "12,5", "Dollars a month": "80" });
        await press(page, "Save");
        await sees(page, "changed elsewhere");
        await press(page, "Save");
        await sees(page, "12.5%");
        const { markup_percent, limits, retention_days } = await recado.admin("GET", path);
        assert.deepEqual([markup_percent, limits.month_usd, limits.day_usd, retention_days], [12.5, 80, 50, 90]);

        await follow(page, "Invite its owner");
        await fill(page, { "E-mail": "owner@example.com", Name: "Olga" });
        assert.equal(await field(page, "Role").inputValue(), "owner");
        await press(page, "Invite");
        const link = page.locator(".notice .copy code");
        const earlier = await link.textContent();
        await follow(page, "Continue");
        await press(page, "New invitation");
        assert.deepEqual([(await fetch(await link.textContent())).status, (await fetch(earlier)).status], [200, 404]);
      },
      { refusals: [412] },
    );
  });

  it("a client's report has a month's figures as billed, and its own has them with no markup", async () => {
    const clinic = await newClinic({ name: "=Clinic, Inc." });
    const { api, agent } = clinic;
    await recado.admin("PATCH", `/v1/admin/tenants/${clinic.id}`, { markup_percent: 50 });
    await api("PATCH", `/v1/agents/${agent.id}`, { name: "@Reception" });
    await clinic.hears("12025550131", "Lena", "The first free time, please");
    for (const phone of ["12025550132", "12025550133"]) await clinic.hears(phone, "Tom", "Hello");
    await clinic.hears(ANA, "Ana", "May I speak to the manager?");
    await api("DELETE", `/v1/agent-bindings/${clinic.binding.id}`);
    await api("DELETE", `/v1/agents/${agent.id}`);
    const { data, totals } = await api("GET", "/v1/usage?group_by=month");
    const [month, cost, billed] = [data[0].month, totals.cost_usd, Number((totals.cost_usd * 1.5).toFixed(9))];
    assert.ok(cost > 0);

    await atConsole(async (page) => {
      await page.goto(`/portal/admin/reports?month=${month}`);
      assert.ok(
        (await downloadCsv(page, "CSV")).includes(`"${month}","'=Clinic, Inc.",4,1,75,"",${cost},0,50,${billed}`),
      );
      await follow(page, "=Clinic, Inc.");
      await sees(page, "By agent");
      const shown = `$${billed.toFixed(4)}`;
      const row = ["@Reception", "4", "1", "75%", "—", shown, "$0.00", shown];
      assert.deepEqual(await page.locator(".report td").allTextContents(), row);
      assert.deepEqual(await downloadCsv(page, "CSV"), [
        '"month","agent","conversations","bookings","needed_no_person_percent","staff_answer_seconds","model_usd","channel_usd","total_usd"',
        `"${month}","'@Reception",4,1,75,"",${billed},0,${billed}`,
      ]);
      await page.emulateMedia({ media: "print" });
      await page.setViewportSize(A4);
      const edges = (cells) => page.locator(cells).evaluateAll((all) => all.map((cell) => cell.offsetLeft));
      assert.deepEqual(await edges(".report th"), await edges(".report td"));
      const printed = await page.locator("body").innerText();
      for (const unfit of ["Console", "arkup", "50%", "Reports", `$${cost.toFixed(4)}`])
        assert.ok(!printed.includes(unfit), unfit);
      await page.emulateMedia({ media: "screen" });
      await choose(page, "Month", { index: 5 });
      await sees(page, "Nothing was used in this time.");
      assert.equal((await page.request.get("/portal/admin/reports?month=2027-13")).status(), 422);
    });
    await visit(clinic.key, async (page) => {
      await follow(page, "Usage");
      assert.equal(
        (await downloadCsv(page, "12 months as CSV"))[1],
        `"${month}","'@Reception",4,1,75,"",${cost},0,${cost}`,
      );
      await page.locator(".report a").click();
      await page.locator(".report tr", { hasText: `@Reception4175%—$${cost.toFixed(4)}` }).waitFor();
    });
  });
}
