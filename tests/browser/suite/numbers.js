import assert from "node:assert/strict";
import { it } from "node:test";
import { PIN } from "../accounts.js";
import { ANA, newClinic } from "../desk.js";
import { addAccount, configure, holdNumber } from "../outbound.js";
import { field, fill, follow, outside, press, sees, visit } from "../world.js";

export function numbers() {
  it("a number's account, rates and pace are set, and a blank clears each", async () => {
    const { key, api, number } = await newClinic();
    const typed = {
      "Account ID": "77",
      "Messaging account ID": "78",
      Utility: "0,0068",
      "Other rates": '{"marketing_lite": 0.05}',
      "Messages per second": "40",
    };
    await visit(key, async (page) => {
      const save = async (values) => {
        await page.goto(`/portal/numbers/${number.id}/edit`);
        await fill(page, values);
        await press(page, "Save");
        await page.waitForURL("/portal/numbers");
        return (await api("GET", `/v1/phone-numbers/${number.id}`)).config;
      };
      const rates = { utility: 0.0068, marketing_lite: 0.05 };
      const config = { ...number.config, account_id: "77", messaging_account_id: "78", rates, messages_per_second: 40 };
      assert.deepEqual(await save(typed), config);
      assert.deepEqual(await save({}), config);
      assert.deepEqual(await save(Object.fromEntries(Object.keys(typed).map((label) => [label, ""]))), number.config);
    });
  });

  it("a held number stands out, its check says why, and connecting shows each step", async () => {
    const clinic = await newClinic();
    await addAccount(clinic);
    await holdNumber(clinic);
    await visit(clinic.key, async (page) => {
      await follow(page, "Numbers");
      await page.locator(".held", { hasText: "133010" }).waitFor();
      await press(page, "Check");
      await page.locator("#problems", { hasText: "It is not registered." }).waitFor();
      const shown = await page.locator("#main").innerText();
      assert.match(shown, /PENDING.*BLOCKED.*Last webhook accepted\s+Never.*Not tested/s);
      assert.doesNotMatch(shown, /works/);

      await follow(page, `← ${clinic.number.number}`);
      const connect = async (pin, outcome) => {
        await fill(page, { PIN: pin });
        await press(page, "Connect");
        await sees(page, outcome);
        return page.locator("#steps .badge").allTextContents();
      };
      assert.deepEqual(await connect("111111", "a step failed"), ["Done", "Failed", "Done"]);
      await field(page, "Send this number's messages here").uncheck();
      assert.deepEqual(await connect(PIN, "Connected."), ["Done", "Done", "Skipped"]);
      assert.equal(await page.locator(".held").count(), 0);
    });
  });

  it("a number's templates are listed with their status, previewed and submitted", async () => {
    const clinic = await newClinic();
    const steps = async (page) => {
      await follow(page, "Numbers");
      await follow(page, "Templates");
      await sees(page, "Set the account ID");
      await addAccount(clinic);
      await page.reload();
      await page.locator("summary", { hasText: /big_sale.*Rejected.*SCAM/s }).waitFor();
      await page.getByText("visit_reminder").click();
      await fill(page, { "Value 1": "Ana", "Value 2": "lunes" });
      await press(page, "Check the values");
      await page.locator(".notice.good", { hasText: "Hola Ana, te esperamos el lunes." }).waitFor();

      await follow(page, "New template");
      await fill(page, { Name: "ready", Body: "Hi {{name}}, it is ready.", Footer: "Example", Buttons: "OK\nLater" });
      await press(page, "Submit for review");
      await page.locator("#field-examples .error").waitFor();
      await fill(page, { Examples: "Sample, Ana" });
      await press(page, "Submit for review");
      await page.locator("summary", { hasText: /ready.*In review/s }).click();
      assert.deepEqual(await page.locator("[open] .options .button").allTextContents(), ["OK", "Later"]);
    };
    await visit(clinic.key, steps, { refusals: [422] });
  });

  it("usage counts what Meta charges, and asks for the rates that it lacks", async () => {
    const clinic = await newClinic();
    await configure(clinic, { rates: { utility: 0.25 } });
    for (const category of ["service", "marketing"]) {
      await clinic.hears(ANA, "Ana", `Hola, ${category}`);
      await clinic.report(outside.sent.at(-1), "delivered", undefined, { type: "regular", category });
    }
    await visit(clinic.key, async (page) => {
      await page.goto("/portal/usage");
      const shown = await page.locator("#channel").innerText();
      assert.match(shown, /leaves out: 1\..*\$0\.25.*Marketing: 1 · Service: 1.*1 of 1000/s);
    });
  });
}
