import assert from "node:assert/strict";
import { createDecipheriv, createECDH, hkdfSync, randomBytes, randomUUID } from "node:crypto";
import { it } from "node:test";
import { ANA, EMERGENCY, PHONE, atDesk, newClinic } from "../desk.js";
import { until } from "../recado.js";
import { fill, outside, press, recado, sees, signIn, visit } from "../world.js";

const ALLOWED = { ...PHONE, permissions: ["notifications"] };

/** Stands in for the browser's push service, with its rule of one subscription for one key. */
function standInForPushes({ endpoint, keys }) {
  const held = () => JSON.parse(sessionStorage.subscription ?? "null");
  const subscription = ({ key, endpoint }) => ({
    endpoint,
    options: { applicationServerKey: new Uint8Array(key).buffer },
    toJSON: () => ({ endpoint, keys }),
    unsubscribe: async () => delete sessionStorage.subscription,
  });
  PushManager.prototype.getSubscription = async () => held() && subscription(held());
  PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
    const key = [...applicationServerKey];
    if (held() && held().key.join() !== key.join()) throw new DOMException("Another key", "InvalidStateError");
    sessionStorage.subscription ??= JSON.stringify({ key, endpoint: `${endpoint}/${crypto.randomUUID()}` });
    return subscription(held());
  };
}

/** Gives a function that waits for a push to this browser and decrypts it, as RFC 8291 says. */
async function turnOn(page) {
  const [own, auth, path] = [createECDH("prime256v1"), randomBytes(16), `/push/${randomUUID()}`];
  const keys = { p256dh: own.generateKeys("base64url"), auth: auth.toString("base64url") };
  await page.addInitScript(standInForPushes, { endpoint: outside.url + path, keys });
  // A page that loads while the worker is first being activated is left out of its control.
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await page.reload();
  await press(page, "Menú");
  await press(page, "Activar notificaciones");
  await sees(page, "Notificaciones activadas");
  return async () => {
    const { bytes } = await until("the push", () => outside.received.find(({ url }) => url.startsWith(path)));
    const [salt, sender, sealed] = [bytes.subarray(0, 16), bytes.subarray(21, 86), bytes.subarray(86)];
    const info = Buffer.concat([Buffer.from("WebPush: info\0"), own.getPublicKey(), sender]);
    const material = Buffer.from(hkdfSync("sha256", own.computeSecret(sender), auth, info, 32));
    const derive = (name, size) => Buffer.from(hkdfSync("sha256", material, salt, `Content-Encoding: ${name}\0`, size));
    const cipher = createDecipheriv("aes-128-gcm", derive("aes128gcm", 16), derive("nonce", 12));
    const record = cipher.setAuthTag(sealed.subarray(-16)).update(sealed.subarray(0, -16));
    return record.subarray(0, record.lastIndexOf(2)).toString();
  };
}

async function deliver(page, data) {
  const devtools = await page.context().newCDPSession(page);
  let registrationId;
  devtools.on("ServiceWorker.workerRegistrationUpdated", ({ registrations }) => {
    registrationId ??= registrations.find(({ scopeURL }) => scopeURL === `${recado.url}/portal/`)?.registrationId;
  });
  await devtools.send("ServiceWorker.enable");
  await until("the service worker", () => registrationId);
  await devtools.send("ServiceWorker.deliverPushMessage", { origin: recado.url, registrationId, data });
}

const subscriptions = async (clinic) => (await clinic.api("GET", "/v1/push-subscriptions")).data;

export function notifications() {
  it("the portal can be installed: its manifest, icons and service worker need no sign-in", async () => {
    await visit(null, async (page) => {
      await page.goto("/portal/sign-in");
      const { errors, data } = await (await page.context().newCDPSession(page)).send("Page.getAppManifest");
      const { icons, scope, display } = JSON.parse(data);
      assert.deepEqual([errors, scope, display], [[], "/portal/", "standalone"]);
      const apple = await page.locator("[rel=apple-touch-icon]").getAttribute("href");
      for (const { src, sizes } of [...icons, { src: apple, sizes: "180x180" }]) {
        const png = await (await page.request.get(src)).body();
        assert.equal(`${png.subarray(1, 4)} ${png.readUInt32BE(16)}x${png.readUInt32BE(20)}`, `PNG ${sizes}`);
      }
      assert.ok((await page.request.get("/portal/service-worker.js", { maxRedirects: 0 })).ok());
    });
  });

  it("an emergency is pushed in the reader's language, stays on the screen, and opens its conversation", async () => {
    const clinic = await newClinic();
    await clinic.api("POST", "/v1/alerts", { name: "Teléfonos", to: { push: true } });
    await atDesk(
      clinic,
      async (page) => {
        const nextPush = await turnOn(page);
        const thread = await clinic.hears(ANA, "Ana", EMERGENCY);
        const worker = await until("the service worker", () => page.context().serviceWorkers()[0]);
        // Asking Chromium for its notifications while one is on its way can lose it, so the call is watched instead.
        await worker.evaluate(() => {
          const show = self.registration.showNotification.bind(self.registration);
          self.registration.showNotification = async (title, options) => {
            await show(title, options);
            self.shown = { title, ...options };
          };
        });
        await deliver(page, await nextPush());
        const shown = await until("the notification", () => worker.evaluate(() => self.shown));
        assert.match(shown.title, /urgencia|emergencia/i);
        assert.match(shown.body, new RegExp(`Ana.*${EMERGENCY}`, "s"));
        assert.ok(shown.requireInteraction);

        await worker.evaluate(() => {
          // Only a real click may prolong its event, or take the focus.
          const click = { notification: { ...self.shown, close() {} }, waitUntil: (work) => work.catch(() => {}) };
          self.dispatchEvent(Object.assign(new Event("notificationclick"), click));
        });
        await page.waitForURL(`/portal/inbox/${thread.id}`);
      },
      ALLOWED,
    );
  });

  it("a browser's subscription follows a change of tenant, and ends at sign-out", async () => {
    const [first, second] = [await newClinic(), await newClinic()];
    await atDesk(
      first,
      async (page) => {
        await turnOn(page);
        assert.equal((await subscriptions(first))[0].language, "es");
        await page.goto("/portal/sign-in");
        await fill(page, { "Tu clave": second.key });
        await press(page, "Usar la clave");
        await press(page, "Menú");
        await sees(page, "Desactivar notificaciones");
        assert.equal((await subscriptions(second)).length, 1);
        assert.deepEqual(await subscriptions(first), []);

        // The same key again, whose new session starts with no subscription.
        await page.goto("/portal/sign-in");
        await signIn(page, second.key);
        await press(page, "Menú");
        await sees(page, "Desactivar notificaciones");
        assert.equal((await subscriptions(second)).length, 1);

        await press(page, "Cerrar sesión");
        await sees(page, "Entra en Recado");
        assert.equal(await page.evaluate(() => sessionStorage.subscription), undefined);
        await until("the subscription to end", async () => (await subscriptions(second)).length === 0);
      },
      ALLOWED,
    );
  });

  it("a browser that refuses notifications is told what to do", async () => {
    await atDesk(await newClinic(), async (page) => {
      await page.evaluate(() => (Notification.requestPermission = async () => "denied"));
      await press(page, "Menú");
      await press(page, "Activar notificaciones");
      await sees(page, "Permítelas en sus ajustes");
    });
  });
}
