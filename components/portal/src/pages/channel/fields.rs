//! The form of each kind of channel.

use recado_api::channels::ChannelKind;

use crate::form::Field;
use crate::form::Kind::{Lines, Number, Prose, Secret, Select, Switch, Text};
use crate::lang::Lang;

pub fn of(l: Lang, kind: ChannelKind) -> Vec<Field> {
    let mut fields = vec![Text.field("name", l.t("Name", "Nombre")).required()];
    match kind {
        ChannelKind::Web => fields.extend(web(l).into_iter().chain(limits(l, ["20", "120"]))),
        ChannelKind::Voice => fields.extend(call(l).into_iter().chain(limits(l, ["60", "600"]))),
        ChannelKind::TwilioVoice => {
            fields.push(Secret.field("config.auth_token", "Auth token").required().hint(l.t(
                "From Twilio's console, under Account Info. Recado checks each request's signature with it.",
                "De la consola de Twilio, en Account Info. Con él, Recado comprueba la firma de cada petición.",
            )));
            fields.extend(call(l).into_iter().chain(speech(l)).chain(limits(l, ["60", "600"])));
        }
        ChannelKind::Messenger => {
            let page = Text.field("config.page_id", l.t("Page ID", "ID de la página"));
            fields.extend(meta(l, page, "https://graph.facebook.com/v25.0"));
        }
        ChannelKind::Instagram => {
            let account = Text.field("config.account_id", l.t("Account ID", "ID de la cuenta"));
            fields.extend(meta(l, account, "https://graph.instagram.com/v25.0"));
        }
    }
    fields
}

fn web(l: Lang) -> Vec<Field> {
    vec![
        Lines.field("config.allowed_origins", l.t("Sites that may show it", "Sitios que pueden mostrarlo"))
            .hint(l.t(
                "One on each line, or * for any. With none, only its own page works.",
                "Uno por línea, o * para cualquiera. Sin ninguno, solo funciona su propia página.",
            ))
            .example("https://www.example.com"),
        Text.field("config.title", l.t("Title", "Título"))
            .section(l.t("What visitors see", "Lo que ven los visitantes"))
            .hint(l.t("By default, the name.", "Por defecto, el nombre.")),
        Text.field("config.color", l.t("Colour", "Color")).example("#0b7a5f"),
        Prose.field("config.greeting", l.t("Greeting", "Saludo"))
            .hint(l.t("Shown before the first message.", "Se muestra antes del primer mensaje.")),
        Select.field("config.language", l.t("Language", "Idioma"))
            .options([("es", "Español"), ("pt", "Português"), ("en", "English"), ("de", "Deutsch")])
            .hint(l.t(
                "Of its buttons. By default the page's, and then the browser's.",
                "El de sus botones. Por defecto el de la página, y si no el del navegador.",
            )),
        Switch.field("config.call_button", l.t("Call button", "Botón de llamada")).hint(l.t(
            "Visitors can talk and listen, if their browser can.",
            "Los visitantes pueden hablar y escuchar, si su navegador lo permite.",
        )),
        Secret.field("config.identity_secret", l.t("Identity secret", "Secreto de identidad"))
            .section(l.t("Signed-in visitors", "Visitantes con sesión"))
            .hint(l.t(
                "At least 32 characters. Your site signs a visitor's name and phone with it. Without it, every visitor is anonymous.",
                "Al menos 32 caracteres. Con él, tu sitio firma el nombre y el teléfono de un visitante. Sin él, todos son anónimos.",
            )),
    ]
}

fn call(l: Lang) -> Vec<Field> {
    vec![
        Prose.field("config.greeting", l.t("Greeting", "Saludo"))
            .hint(l.t("Said when the call is answered.", "Se dice al atender la llamada.")),
        Text.field("config.transfer_to", l.t("Transfer to", "Transferir a"))
            .hint(l.t(
                "The number or sip: address that gets a hand-off. Without it, the caller is told that staff will call back.",
                "El número o la dirección sip: que recibe una derivación. Sin él, se avisa de que el equipo devolverá la llamada.",
            ))
            .example("+1 202 555 0100"),
        Switch.field("config.trust_caller_id", l.t("Trust the caller ID", "Confiar en el número que llama")).hint(l.t(
            "A caller ID can be forged. With this on, whoever shows a number can read and cancel that number's bookings.",
            "Ese número se puede falsificar. Si lo activas, quien muestre un número podrá ver y cancelar sus reservas.",
        )),
    ]
}

fn speech(l: Lang) -> Vec<Field> {
    vec![
        Text.field("config.language", l.t("Language", "Idioma"))
            .section(l.t("Speech", "Habla"))
            .hint(l.t("By default, the binding's.", "Por defecto, el de la asignación."))
            .example("es-MX"),
        Text.field("config.voice", l.t("Voice", "Voz"))
            .hint(l.t("One of Twilio's.", "Una de las de Twilio."))
            .example("Polly.Mia"),
        Text.field("config.hints", l.t("Words to expect", "Palabras esperadas")).hint(l.t(
            "Names and terms that callers say, with commas between them.",
            "Nombres y términos que dicen quienes llaman, separados por comas.",
        )),
    ]
}

/// With the default messages a minute, for one person and for all.
fn limits(l: Lang, [each, all]: [&'static str; 2]) -> Vec<Field> {
    vec![
        Number
            .field("config.budget_percent", l.t("Percent of the budget", "Porcentaje del presupuesto"))
            .section(l.t("Limits for strangers", "Límites para desconocidos"))
            .hint(l.t(
                "Of your limits, the share that web chats and calls may use together.",
                "La parte de tus límites que pueden usar, en conjunto, los chats web y las llamadas.",
            ))
            .example("20"),
        Number
            .field(
                "config.visitor_messages_per_minute",
                l.t("Messages a minute from one person", "Mensajes por minuto de una persona"),
            )
            .example(each),
        Number
            .field("config.messages_per_minute", l.t("Messages a minute in all", "Mensajes por minuto en total"))
            .example(all),
    ]
}

fn meta(l: Lang, id: Field, api: &'static str) -> Vec<Field> {
    let [access_token, app_secret, verify_token] = meta_secrets(l);
    vec![
        id.required().section(l.t("From your Meta app", "De tu app de Meta")),
        access_token,
        app_secret,
        verify_token,
        Text.field("config.api_base_url", l.t("API address", "Dirección de la API"))
            .section(l.t("Advanced", "Avanzado"))
            .hint(l.t("Left empty, it is Meta's own.", "Si la dejas vacía, es la de Meta."))
            .example(api),
    ]
}

/// A WhatsApp number has the same three.
pub fn meta_secrets(l: Lang) -> [Field; 3] {
    [
        Secret.field("config.access_token", l.t("Access token", "Token de acceso")).required(),
        Secret.field("config.app_secret", l.t("App secret", "Clave secreta de la app")).required(),
        Secret
            .field("config.verify_token", l.t("Verify token", "Token de verificación"))
            .required()
            .hint(l.t("Any text. Give Meta the same one.", "Cualquier texto. Dale el mismo a Meta.")),
    ]
}
