import assert from "node:assert/strict";
import { it } from "node:test";
import { ANA, EMERGENCY, PHONE, atDesk, newClinic, nextPoll, open } from "../desk.js";
import { field, press, visit } from "../world.js";

/** Counts rings, and blocks sound until a click, as a browser does. Playwright's own calls would count as one. */
function listen() {
  Object.assign(window, { tones: 0, vibrations: 0 });
  const { resume } = AudioContext.prototype;
  const clicked = new Promise((resolve) => addEventListener("click", resolve));
  AudioContext.prototype.resume = async function () {
    await clicked;
    return resume.call(this);
  };
  const { start } = OscillatorNode.prototype;
  OscillatorNode.prototype.start = function () {
    window.tones += 1;
    start.call(this);
  };
  navigator.vibrate = () => (window.vibrations += 1);
}

const banner = (page, name) => page.locator("#emergency", { hasText: name });

export function emergencies() {
  it("a new emergency shows during a search, over an open conversation and on other pages", async () => {
    const clinic = await newClinic();
    const thread = await clinic.hears("12025550131", "Bruno", "Hola");
    await visit(
      clinic.key,
      async (page) => {
        for (const [place, path] of ["inbox?q=Bruno", `inbox/${thread.id}`, "keys/new"].entries()) {
          await page.goto(`/portal/${path}`);
          await clinic.hears(`1202555014${place}`, `Paciente ${place}`, EMERGENCY);
          await banner(page, `Paciente ${place}`).waitFor();
          assert.match(await page.title(), new RegExp(`^\\(${place + 1}\\) 🚨 Posible urgencia`));
        }
        await banner(page, "y 2 más").getByRole("link", { name: "Paciente 2" }).click();
        await page.locator(".who", { hasText: "Paciente 2" }).waitFor();
      },
      PHONE,
    );
  });

  it("it rings until it is noticed, says when sound is blocked, and rings again for a new one", async () => {
    const clinic = await newClinic();
    await atDesk(clinic, async (page) => {
      const isRinging = () => page.evaluate(() => document.documentElement.hasAttribute("data-ringing"));
      await page.addInitScript(listen);
      await page.reload();
      await page.getByRole("button", { name: "Sonido bloqueado" }).waitFor();
      const thread = await clinic.hears(ANA, "Ana", EMERGENCY);
      await banner(page, "Ana").getByRole("button", { name: "Sonido bloqueado" }).click();
      await page.waitForFunction(() => window.tones > 0 && window.vibrations > 0);
      await press(page, "Parar el sonido");
      await page.reload();
      await banner(page, "Ana").waitFor();
      assert.ok(!(await isRinging()));

      // Nobody may be sitting at a conversation that was left open.
      await open(page, thread);
      await clinic.hears(ANA, "Ana", "Es una emergencia, se desmayó");
      await page.locator("html[data-ringing]").waitFor();
      await page.locator(".who h2").click();
      await nextPoll(page);
      assert.ok(!(await isRinging()));
    });
  });

  it("typing does not stop the ring, Details gives way to it, and an error page hears it too", async () => {
    const clinic = await newClinic();
    const thread = await clinic.hears(ANA, "Ana", "Hola");
    await atDesk(
      clinic,
      async (page) => {
        await open(page, thread);
        await field(page, "Más acciones").click();
        await press(page, "Detalles y comprobantes");
        await clinic.hears(ANA, "Ana", EMERGENCY);
        await banner(page, "Ana").waitFor();
        assert.equal(await page.locator("#details:popover-open").count(), 0);
        await page.keyboard.type("abc");
        await nextPoll(page);
        assert.ok(await banner(page, "Ana").isVisible());

        await page.goto("/portal/inbox/thr_01900000-0000-7000-8000-000000000001");
        await banner(page, "Ana").waitFor();
      },
      { refusals: [404] },
    );
  });

  it("a desk that stays open stays signed in", async () => {
    await atDesk(await newClinic(), async (page) => {
      const context = page.context();
      const cookie = async () => (await context.cookies()).find(({ name }) => name === "recado_session");
      const tomorrow = Date.now() / 1000 + 24 * 3600;
      await context.addCookies([{ ...(await cookie()), expires: tomorrow }]);
      await context.clearCookies({ name: "recado_renewed" });
      await nextPoll(page);
      assert.ok((await cookie()).expires > tomorrow + 28 * 24 * 3600);
    });
  });
}
