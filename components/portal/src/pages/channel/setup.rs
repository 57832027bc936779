//! What each kind of channel needs to have pasted, and where.

use recado_api::channels::{Channel, ChannelKind, INSTAGRAM_FIELDS, MESSENGER_FIELDS};
use serde_json::Value;

use crate::lang::Lang;
use crate::view::Cell;

pub struct Step {
    pub title: &'static str,
    pub hint: &'static str,
    pub copy: Option<Cell>,
}

impl Step {
    fn new(title: &'static str, hint: &'static str) -> Self {
        Self { title, hint, copy: None }
    }

    fn copy(self, l: Lang, text: Option<&str>) -> Self {
        Self { copy: text.map(|text| Cell::Copy(text.into(), l)), ..self }
    }
}

pub fn steps(l: Lang, channel: &Channel) -> Vec<Step> {
    match channel.kind {
        ChannelKind::Web => web(l, channel),
        ChannelKind::Voice => voice(l, channel),
        ChannelKind::TwilioVoice => twilio(l, channel),
        ChannelKind::Messenger => {
            let place = l.t(
                "In your Meta app, under Messenger → Webhooks, with the verify token that you chose.",
                "En tu app de Meta, en Messenger → Webhooks, con el token de verificación que elegiste.",
            );
            meta(l, channel, place, MESSENGER_FIELDS)
        }
        ChannelKind::Instagram => {
            let place = l.t(
                "In your Meta app, under Instagram → Webhooks, with the verify token that you chose.",
                "En tu app de Meta, en Instagram → Webhooks, con el token de verificación que elegiste.",
            );
            meta(l, channel, place, INSTAGRAM_FIELDS)
        }
    }
}

fn web(l: Lang, channel: &Channel) -> Vec<Step> {
    let place = match channel.config.get("allowed_origins").and_then(Value::as_array).is_none_or(Vec::is_empty) {
        true => l.t(
            "No site may show it yet. Add yours under Edit, then paste this into each page, before </body>.",
            "Aún ningún sitio puede mostrarlo. Añade el tuyo en Editar, y pega esto en cada página, antes de </body>.",
        ),
        false => l.t("Paste this into each page, before </body>.", "Pega esto en cada página, antes de </body>."),
    };
    let link = l.t(
        "A page with only the chat, for a profile, an e-mail or a QR code.",
        "Una página solo con el chat, para un perfil, un correo o un código QR.",
    );
    vec![
        Step::new(l.t("On your site", "En tu sitio"), place).copy(l, channel.embed.as_deref()),
        Step::new(l.t("As a link", "Como enlace"), link).copy(l, channel.chat_url.as_deref()),
    ]
}

fn voice(l: Lang, channel: &Channel) -> Vec<Step> {
    let url = l.t(
        "Give it to the platform as a custom, OpenAI-compatible model. Any model name will do.",
        "Dásela a la plataforma como modelo propio, compatible con OpenAI. Vale cualquier nombre de modelo.",
    );
    let key = l.t(
        "Give it as that model's key. It is shown only when it is made: if you have lost it, make a new one.",
        "Dala como clave de ese modelo. Solo se muestra al crearla: si la perdiste, crea otra.",
    );
    vec![
        Step::new(l.t("Base URL", "URL base"), url).copy(l, channel.base_url.as_deref()),
        Step::new(l.t("API key", "Clave de API"), key),
    ]
}

fn twilio(l: Lang, channel: &Channel) -> Vec<Step> {
    let place = l.t(
        "In Twilio's console, open the number or SIP domain. Under “A call comes in”, choose Webhook and HTTP POST.",
        "En la consola de Twilio, abre el número o el dominio SIP. En «A call comes in», elige Webhook y HTTP POST.",
    );
    vec![Step::new(l.t("Webhook URL", "URL del webhook"), place).copy(l, channel.webhook_url.as_deref())]
}

fn meta(l: Lang, channel: &Channel, place: &'static str, fields: &str) -> Vec<Step> {
    let subscribe = l.t("Subscribe the account to each of these.", "Suscribe la cuenta a cada uno de estos.");
    let shared = l.t(
        "In place of the first, for a Meta app that several tenants share.",
        "En lugar de la primera, para una app de Meta que comparten varias cuentas.",
    );
    let shared = channel.shared_webhook_url.as_deref().map(|url| {
        Step::new(l.t("Shared callback URL", "URL de devolución de llamada compartida"), shared).copy(l, Some(url))
    });
    let own = [
        Step::new(l.t("Callback URL", "URL de devolución de llamada"), place).copy(l, channel.webhook_url.as_deref()),
        Step::new(l.t("Webhook fields", "Campos del webhook"), subscribe).copy(l, Some(fields)),
    ];
    own.into_iter().chain(shared).collect()
}

/// The few settings that each voice platform needs. Other kinds have none.
pub fn platforms(l: Lang, channel: &Channel) -> Vec<(&'static str, Vec<Step>)> {
    let Some(url) = &channel.base_url else { return Vec::new() };
    let (model, tools) = (l.t("Model", "Modelo"), l.t("Hanging up and transferring", "Colgar y transferir"));
    let (call, off) = (l.t("The call and the caller", "La llamada y quien llama"), l.t("Turn off", "Desactiva"));
    let custom = l.t(
        "Choose Custom LLM, and give it the base URL and the API key.",
        "Elige Custom LLM, y dale la URL base y la clave de API.",
    );
    let code = |class: &str, model_name: &str, headers: &str| {
        let hint = l.t(
            "call_id must differ for each call, and caller is the number that rang. Recado's examples/voice has the whole agent.",
            "call_id debe ser distinto en cada llamada, y caller es el número que llamó. El agente completo está en examples/voice de Recado.",
        );
        let code = format!(
            "{class}(\n    {model_name},\n    base_url=\"{url}\",\n    api_key=os.environ[\"RECADO_VOICE_KEY\"],\n    \
             {headers}={{\"X-Call-Id\": call_id, \"X-Caller\": caller}},\n)"
        );
        Step::new(model, hint).copy(l, Some(&code))
    };
    let functions = l.t(
        "Offer functions named end_call and transfer_call. The second takes a destination.",
        "Ofrece funciones llamadas end_call y transfer_call. La segunda recibe destination.",
    );
    let greeting = l.t("Greeting", "Saludo");
    let vapi = vec![
        Step::new(model, custom),
        Step::new(greeting, l.t(
            "Set firstMessageMode to assistant-speaks-first-with-model-generated-message.",
            "Pon firstMessageMode en assistant-speaks-first-with-model-generated-message.",
        )),
        Step::new(
            call,
            l.t(
                "Vapi sends both, unless metadataSendMode is off.",
                "Vapi envía ambos, salvo que metadataSendMode sea off.",
            ),
        ),
        Step::new(
            tools,
            l.t("Add the tools endCall and transferCall, whose destination must be the one that this channel transfers to.", "Añade las herramientas endCall y transferCall, cuyo destino debe ser aquel al que transfiere este canal."),
        ),
    ];
    let eleven_labs = vec![
        Step::new(model, custom),
        Step::new(greeting, l.t("Write it there, as first_message. It never asks Recado for one.", "Escríbelo allí, en first_message. Nunca se lo pide a Recado.")),
        Step::new(call, l.t(
            "Add the request headers X-Call-Id, from system__conversation_id, and X-Caller, from system__caller_id.",
            "Añade las cabeceras X-Call-Id, con system__conversation_id, y X-Caller, con system__caller_id.",
        )),
        Step::new(tools, l.t("Turn on the tools end_call and transfer_to_number. Give the second the number that this channel transfers to, with enable_client_message off.", "Activa las herramientas end_call y transfer_to_number. Dale a la segunda el número al que transfiere este canal, con enable_client_message desactivado.")),
        Step::new(off, l.t(
            "The backup LLM, which would skip the agent's guardrails, and speculative_turn, which sends half a sentence.",
            "El LLM de respaldo, que se saltaría los controles del agente, y speculative_turn, que envía frases a medias.",
        )),
    ];
    let live_kit = vec![
        code("openai.LLM", r#"model="recado""#, "extra_headers"),
        Step::new(tools, functions),
        Step::new(
            off,
            l.t(
                "Preemptive generation, which sends half a sentence.",
                "La generación anticipada (preemptive generation), que envía frases a medias.",
            ),
        ),
    ];
    let pipecat = vec![
        code("OpenAILLMService", r#"settings=OpenAILLMService.Settings(model="recado")"#, "default_headers"),
        Step::new(tools, functions),
    ];
    vec![("Vapi", vapi), ("ElevenLabs", eleven_labs), ("LiveKit", live_kit), ("Pipecat", pipecat)]
}
