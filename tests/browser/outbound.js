// What a clinic needs to write first and to send more than text, made through the API.
import { randomInt } from "node:crypto";
import { UNREGISTERED } from "./accounts.js";
import { FILES } from "./outside.js";
import { until } from "./recado.js";

export const PLACE_PROMPT = "You are a receptionist. We are Example Dental, at 1 Sample Street: -34.6037, -58.3816.";
export const [, PICTURE] = FILES.photo;
export const REMINDER = { name: "visit_reminder", language: "es", parameters: ["Ana", "martes"] };

export const configure = ({ api, number }, config) => api("PATCH", `/v1/phone-numbers/${number.id}`, { config });

/** Gives the account's id, which is the clinic's alone. */
export async function addAccount(clinic) {
  return (await configure(clinic, { account_id: String(randomInt(1e9, 2e9)) })).config.account_id;
}

export const writeFirst = ({ api, binding }, message) =>
  api("POST", `/v1/agent-bindings/${binding.id}/messages`, message);

export const schedule = (clinic, phone, send_at = new Date(Date.now() + 86_400_000).toISOString()) =>
  writeFirst(clinic, { contact: `+${phone}`, template: REMINDER, send_at });

export const addPhoto = ({ api }) =>
  api("POST", "/v1/assets", {
    name: "photo",
    description: "The front door.",
    filename: "door.png",
    content_base64: PICTURE.toString("base64"),
  });

/** Gives a thread whose window has closed. */
export const heardYesterday = (clinic, phone, name) =>
  clinic.hears(phone, name, {
    type: "text",
    text: { body: "Hola" },
    timestamp: String(Math.floor(Date.now() / 1000) - 25 * 3600),
  });

export async function holdNumber(clinic) {
  await configure(clinic, { phone_number_id: UNREGISTERED });
  await writeFirst(clinic, { contact: "+12025550149", template: REMINDER });
  await until("the hold", async () => (await clinic.api("GET", `/v1/phone-numbers/${clinic.number.id}`)).held);
}
