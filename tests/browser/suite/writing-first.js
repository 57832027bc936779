import assert from "node:assert/strict";
import { it } from "node:test";
import { ANA, PHONE, atDesk, holdPolls, newClinic, nextPoll, open } from "../desk.js";
import { REMINDER, addAccount, heardYesterday, schedule } from "../outbound.js";
import { until } from "../recado.js";
import { field, fill, follow, outside, press, sees, visit } from "../world.js";

const CLOSED = "La ventana de 24 h de WhatsApp se cerró";

async function fillReminder(page) {
  await page.getByText("visit_reminder").click();
  await fill(page, { "Valor 1": "Ana", "Valor 2": "<b>martes</b>" });
}

export function writingFirst() {
  it("a contact's scheduled messages show in local time, and are deleted or dropped by opting out", async () => {
    const clinic = await newClinic();
    await addAccount(clinic);
    const day = new Date(Date.now() + 3 * 86_400_000).toISOString().slice(0, 10);
    for (const hour of [14, 15]) await schedule(clinic, ANA, `${day}T${hour}:30:00Z`);
    const steps = async (page) => {
      await page.locator(".thread", { hasText: "Aún sin mensajes" }).click();
      await page.locator("#upcoming", { hasText: /11:30.*Hola Ana, te esperamos el martes/s }).waitFor();
      await sees(page, "aún no ha escrito");
      await press(page, "Ver lo programado");
      await press(page, "Eliminar");
      await page.locator("#schedule form", { hasText: "11:30" }).waitFor({ state: "detached" });
      await press(page, "Dar de baja");
      await page.locator("#dropped", { hasText: /12:30.*El contacto se dio de baja/s }).waitFor();
      await sees(page, "no se le puede enviar nada");
      assert.deepEqual((await clinic.api("GET", "/v1/scheduled-messages")).data, []);
      await press(page, "Volver a dar de alta");
      await sees(page, "se le pueden enviar recordatorios");
      assert.equal((await clinic.thread(ANA)).opt_out, null);
    };
    await atDesk(clinic, steps, { timezoneId: "America/Argentina/Buenos_Aires" });
  });

  it("a closed window is said once, and a template is sent without losing the draft", async () => {
    const clinic = await newClinic();
    const account = await addAccount(clinic);
    const thread = await heardYesterday(clinic, ANA, "Ana");
    await atDesk(clinic, async (page) => {
      await open(page, thread);
      await fill(page, { "Tu respuesta": "Para después" });
      await nextPoll(page);
      assert.equal(await page.getByText(CLOSED).filter({ visible: true }).count(), 1);
      assert.equal(await page.getByRole("button", { name: "Enviar", exact: true }).count(), 0);
      assert.ok(!outside.accountCalls.some(({ id }) => id === account));

      await follow(page, "Elegir una plantilla");
      await page.getByText("with_photo").click();
      await sees(page, "solo se puede enviar por la API");
      assert.equal(await page.getByText("big_sale").count(), 0);
      await fillReminder(page);
      const text = "Hola Ana, te esperamos el <b>martes</b>. ¿Vienes?";
      assert.equal(await page.locator("[open] .bubble").textContent(), text);
      await press(page, "Enviar");
      await page.locator("#messages .person .bubble", { hasText: text }).waitFor();
      // The new page's script restores the draft.
      await page.waitForLoadState();
      assert.equal(await field(page, "Tu respuesta").inputValue(), "Para después");
      await until("the template", () =>
        outside.sent.some(({ template }) => /<b>martes/.test(JSON.stringify(template))),
      );
    });
  });

  it("a window that closes under an open page refuses the text once, and keeps it", async () => {
    const clinic = await newClinic();
    const thread = await heardYesterday(clinic, ANA, "Ana");
    const steps = async (page) => {
      await holdPolls(page);
      await open(page, thread);
      // As the page stood a moment before the window closed.
      await page.evaluate(() => {
        document.getElementById("send").disabled = false;
        document.getElementById("window").replaceChildren();
      });
      await fill(page, { "Tu respuesta": "Justo tarde" });
      await press(page, "Enviar");
      await page.locator("#refusal", { hasText: "No se envió" }).waitFor();
      assert.equal(await page.getByText(CLOSED).filter({ visible: true }).count(), 1);
      assert.equal(await field(page, "Tu respuesta").inputValue(), "Justo tarde");

      await clinic.hears(ANA, "Ana", "Sigo aquí");
      await page.reload();
      await press(page, "Enviar");
      await page.locator(".person .bubble", { hasText: "Justo tarde" }).waitFor();
    };
    await atDesk(clinic, steps, { refusals: [422] });
  });

  it("choosing a template says what to set when there is none, and is refused after an opt-out", async () => {
    const clinic = await newClinic();
    const address = `/portal/inbox/${(await heardYesterday(clinic, ANA, "Ana")).id}/templates`;
    await visit(clinic.key, (page) => page.goto(address).then(() => sees(page, "Poner el ID de la cuenta")), PHONE);
    const steps = async (page) => {
      await page.goto(address);
      await sees(page, "que ponga su ID de cuenta");
      await addAccount(clinic);
      await page.reload();
      await fillReminder(page);
      await clinic.api("POST", "/v1/opt-outs", { contact: `+${ANA}` });
      await press(page, "Enviar");
      await sees(page, "este contacto se dio de baja");
      assert.equal(await field(page, "Valor 1").inputValue(), "Ana");
    };
    await atDesk(clinic, steps, { refusals: [409] });
  });

  it("the lists of scheduled messages and of opt-outs find, add and remove", async () => {
    const clinic = await newClinic();
    for (const phone of [ANA, "12025550131"]) await schedule(clinic, phone);
    const find = async (page, contact) => {
      await fill(page, { "Buscar un contacto": contact });
      await Promise.all([page.waitForEvent("load"), press(page, "Buscar")]);
    };
    await atDesk(clinic, async (page) => {
      await page.goto("/portal/scheduled");
      await find(page, "+1 202 555 0131");
      assert.equal(await page.locator("tbody tr").count(), 1);
      await press(page, "Eliminar");
      await sees(page, "No hay nada aquí");

      await page.goto("/portal/opt-outs");
      await follow(page, "Añadir una baja");
      await fill(page, { Contacto: "+1 202 555 0130" });
      await press(page, "Dar de baja");
      await page.locator("tr", { hasText: ANA }).waitFor();
      await find(page, "Ana");
      await sees(page, /Escribe el número entero|No se encontró ninguna baja/);
      await find(page, `+${ANA}`);
      await press(page, "Volver a dar de alta");
      await sees(page, "No se encontró ninguna baja");

      await page.goto("/portal/scheduled");
      await follow(page, "Descartados");
      await sees(page, "El contacto se dio de baja");
    });
  });

  it("a binding's reminders, follow-up and quiet hours are set, and survive a save in any shape", async () => {
    const { key, api, binding } = await newClinic();
    const path = `/v1/agent-bindings/${binding.id}`;
    const reminders = [{ before_minutes: 1440, template: REMINDER }];
    await visit(key, async (page) => {
      const save = async (values) => {
        await page.goto(`/portal/bindings/${binding.id}/edit`);
        await fill(page, values);
        await press(page, "Save");
        await page.waitForURL("/portal/bindings");
        return (await api("GET", path)).params;
      };
      const params = await save({
        "Time zone": "Europe/Madrid",
        Reminders: JSON.stringify(reminders),
        "Minutes until a follow-up": "90",
        "Follow-up text": "Still there?",
        "Quiet hours": "22:00-07:00",
        "Reply to an opt-out": "Sorry to see you go.",
      });
      assert.deepEqual(params, {
        debounceMs: 0,
        timezone: "Europe/Madrid",
        reminders,
        followUp: { after_minutes: 90, text: "Still there?" },
        quietHours: "22:00-07:00",
        notices: { opted_out: "Sorry to see you go." },
      });
      const others = { ...params, quietHours: false, followUp: { after_minutes: 5, text: { es: "¿Sigues ahí?" } } };
      await api("PATCH", path, { params: others });
      assert.deepEqual(await save({}), others);
    });
  });
}
