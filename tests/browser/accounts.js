// The stand-in for Meta's accounts: their templates, their numbers' health, connecting and signup.
export const META_APP = { id: "5550001", secret: "meta-app-secret-for-tests", config: "5550002" };
export const SIGNUP_CODE = "code-for-tests";
export const PIN = "246810";
/** The id of a number that Meta has not registered. */
export const UNREGISTERED = "133010";

const template = (id, name, status, text, ...more) => ({
  id,
  name,
  status,
  language: "es",
  category: "UTILITY",
  components: [{ type: "BODY", text }, ...more],
});
const TEMPLATES = [
  template("1", "visit_reminder", "APPROVED", "Hola {{1}}, te esperamos el {{2}}. ¿Vienes?", {
    type: "BUTTONS",
    buttons: ["Confirmar", "Cancelar"].map((text) => ({ type: "QUICK_REPLY", text })),
  }),
  template("2", "with_photo", "APPROVED", "Mira nuestra sala nueva.", { type: "HEADER", format: "IMAGE" }),
  { ...template("3", "big_sale", "REJECTED", "¡Compra ya!"), category: "MARKETING", rejected_reason: "SCAM" },
];

export const refusal = (code, message) => ({ error: { code, message } });

/** Its `answer` gives nothing for a request that is not about an account. */
export function accounts(accessToken) {
  const [calls, submitted] = [[], []];
  function answer({ method, url, headers }, body) {
    const { pathname, searchParams: query } = new URL(url, "http://stand-in");
    const [, root, id, edge = ""] = pathname.split("/");
    if (root !== "cloud") return;
    calls.push({ id, edge, body });
    if (id === "oauth") {
      const isGranted = query.get("code") === SIGNUP_CODE && query.get("client_secret") === META_APP.secret;
      return isGranted ? { access_token: accessToken } : refusal(100, "The code has expired.");
    }
    if (headers.authorization !== `Bearer ${accessToken}` || !/^\d+$/.test(id)) return;
    switch (`${method} ${edge}`) {
      case "GET message_templates":
        return { data: [...TEMPLATES, ...submitted.filter(({ account }) => account === id)] };
      case "POST message_templates":
        submitted.push({ ...body, account: id, id: String(100 + submitted.length), status: "PENDING" });
        return submitted.at(-1);
      case "GET phone_numbers":
        return { data: [{ id: `${id}1`, display_phone_number: "+1 202-555-0177", status: "PENDING" }] };
      case "POST register":
        return body.pin === PIN ? { success: true } : refusal(133005, "Two step verification PIN mismatch");
      case "POST messages":
        return id === UNREGISTERED ? refusal(133010, "Account not registered") : undefined;
      case "POST subscribed_apps":
      case "POST smb_app_data":
      case "POST ":
        return { success: true };
      case "GET ":
        return { id, ...health(id) };
    }
  }
  return { answer, calls };
}

function health(id) {
  if (id !== UNREGISTERED) return { status: "CONNECTED", health_status: { can_send_message: "AVAILABLE" } };
  const entities = [{ entity_type: "PHONE_NUMBER", errors: [{ error_description: "It is not registered." }] }];
  return { status: "PENDING", health_status: { can_send_message: "BLOCKED", entities } };
}
