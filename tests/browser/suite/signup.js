import assert from "node:assert/strict";
import { it } from "node:test";
import { META_APP, PIN, SIGNUP_CODE } from "../accounts.js";
import { startRecado } from "../recado.js";
import { field, fill, follow, outside, press, recado, sees, visit } from "../world.js";

const SDK = "https://connect.facebook.net";
const STUB = `window.logins = [];
  window.FB = { init: (options) => (window.app = options), login: (done, options) => logins.push({ done, options }) };
  fbAsyncInit();`;

/** Opens a new link with a stub in the place of Meta's script. The steps also get the tenant's API. */
async function withLink(steps, refusals = []) {
  const { api } = await recado.newTenant();
  const { url } = await api("POST", "/v1/signup-links", { name: "Sample Bakery" });
  const stubbed = async (page) => {
    const headers = { "access-control-allow-origin": "*" };
    await page.route(`${SDK}/**`, (route) => route.fulfill({ contentType: "text/javascript", headers, body: STUB }));
    await page.goto(url);
    await steps(page, api);
  };
  await visit(undefined, stubbed, { refusals, stubs: [SDK] });
}

/** Gives the options of the dialog. */
async function openDialog(page) {
  await press(page, "Continue with Facebook");
  await sees(page, /Go on in Meta's window|Ready\./);
  if (await page.getByText(/Ready\./).count()) await press(page, "Continue with Facebook");
  await sees(page, "Go on in Meta's window");
  return page.evaluate(() => window.logins.at(-1).options);
}

const tell = (page, event, data, origin = "https://www.facebook.com") =>
  page.evaluate((init) => dispatchEvent(new MessageEvent("message", init)), {
    origin,
    data: JSON.stringify({ type: "WA_EMBEDDED_SIGNUP", event, data }),
  });
const grant = (page, code = SIGNUP_CODE) =>
  page.evaluate((code) => window.logins.at(-1).done({ authResponse: { code } }), code);
const outcomes = (page) => page.locator("#steps .badge").allTextContents();

export function signup() {
  it("a link is shown once, loads no script of Meta's beside a sign-in, and is deleted", async () => {
    await visit((await recado.newTenant()).key, async (page) => {
      await follow(page, "Numbers");
      await follow(page, "Signup links");
      await follow(page, "New signup link");
      await fill(page, { "Whom it is for": "Sample Bakery" });
      await press(page, "Save");
      const url = await page.locator(".notice .copy code").textContent();
      await page.goto(url);
      await sees(page, "private window");
      assert.equal(await page.locator("script").count(), 0);
      await page.goto("/portal/signup-links");
      await page.locator("tr", { hasText: /Sample Bakery.*Not used yet/s }).waitFor();
      await press(page, "Delete");
      await sees(page, "No links yet");
      assert.equal((await fetch(url)).status, 404);
    });
  });

  it("a server with no Meta app says what its operator must set", async (t) => {
    const bare = await startRecado(outside);
    t.after(bare.stop);
    const headers = {
      cookie: await bare.cookie((await bare.newTenant()).key),
      origin: bare.url,
      "accept-language": "es",
    };
    const response = await fetch(`${bare.url}/portal/signup-links/new`, { method: "POST", headers, body: "name=" });
    assert.match(await response.text(), /Su operador debe configurar meta_app_id/);
  });

  it("a client connects a number after a cancel, an error, a stale code and a wrong PIN", async () => {
    const steps = async (page, api) => {
      await sees(page, "Sample Bakery");
      const { config_id, response_type, override_default_response_type } = await openDialog(page);
      assert.deepEqual([config_id, response_type, override_default_response_type], [META_APP.config, "code", true]);
      await tell(page, "CANCEL", { current_step: "PHONE_NUMBER_SETUP" });
      await sees(page, "closed before the end");
      await openDialog(page);
      await tell(page, "CANCEL", { error_message: "That name is not allowed." });
      await sees(page, "That name is not allowed.");

      const attempt = async (pin, code, outcome) => {
        await fill(page, { "Two-step PIN": pin });
        await openDialog(page);
        await tell(page, "FINISH", { waba_id: "880", phone_number_id: "8801" });
        await tell(page, "FINISH", { waba_id: "990" }, "https://notfacebook.com");
        await grant(page, code);
        await sees(page, outcome);
      };
      await attempt("", "stale", "could not be connected");
      await attempt("111111", SIGNUP_CODE, "A step failed");
      assert.deepEqual(await outcomes(page), ["Done", "Failed"]);
      await attempt(PIN, SIGNUP_CODE, "Your number is connected");
      assert.deepEqual(await outcomes(page), ["Done", "Done"]);
      const accounts = (await api("GET", "/v1/phone-numbers")).data.map(({ config }) => config.account_id);
      assert.deepEqual(accounts, ["880"]);
      await page.reload();
      await sees(page, "has been used or has expired");
    };
    await withLink(steps, [404, 422]);
  });

  it("a Business app's number is connected, with version 5's ids coming after the code", async () => {
    await withLink(async (page, api) => {
      await field(page, "I use this number in the WhatsApp Business app").check();
      assert.equal((await openDialog(page)).extras.featureType, "whatsapp_business_app_onboarding");
      await grant(page);
      await tell(page, "FINISH_WHATSAPP_BUSINESS_APP_ONBOARDING", { messaging_account_ids: ["881"] });
      await sees(page, "Your number is connected");
      assert.deepEqual(await outcomes(page), ["Done", "Skipped", "Done", "Done"]);
      assert.equal((await api("GET", "/v1/phone-numbers")).data[0].on_business_app, true);
    });
  });

  it("a link's page reaches only its own address on this server, and sends no referrer", async () => {
    const steps = async (page) => {
      const headers = (await page.reload()).headers();
      assert.equal(headers["referrer-policy"], "no-referrer");
      assert.match(headers["content-security-policy"], /form-action 'none'/);
      assert.doesNotMatch(headers["content-security-policy"], /'self'/);
      const own = await page.locator("#signup").getAttribute("data-address");
      const reaches = (path) => page.evaluate((path) => fetch(path).then(Boolean, () => false), path);
      for (const path of [own, "/portal/sign-in", "/healthz"]) assert.equal(await reaches(path), path === own, path);
    };
    await withLink(steps, ["Content Security Policy"]);
  });
}
