use recado_api::Operation;
use recado_api::agents::ListAgents;
use recado_api::bindings::{Binding, CreateBinding, DeleteBinding, GetBinding, ListBindings, UpdateBinding};
use recado_api::channels::ListChannels;
use recado_api::knowledge::ListKnowledgeBases;
use recado_api::phone_numbers::ListPhoneNumbers;
use serde_json::{Value, json};

use super::{Column, Resource, Shape, going_live};
use crate::Result;
use crate::building::releases::{running, version_labels};
use crate::form::Field;
use crate::form::Kind::{Checks, Json, List, Loose, Number, Select, Switch, Text};
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::Cell;

/// The binding to try an agent with, or to start another from. What customers get comes first, and then what has most to it.
pub fn best_informed<'a>(bindings: &'a [Binding], agent_id: &str) -> Option<&'a Binding> {
    bindings.iter().filter(|binding| binding.agent_id == agent_id).min_by_key(|binding| {
        (
            !binding.active,
            binding.contact.is_some(),
            binding.knowledge_base_ids.is_empty(),
            binding.missing_secrets.len(),
        )
    })
}

pub async fn resource(v: &Visit) -> Result<Resource> {
    let (l, is_new) = (v.l, v.path.ends_with("/new"));
    let (mut versions, mut defaults) = (Vec::new(), json!({"active": true, "scope": "phone_number"}));
    let agents = v.api.all::<ListAgents, _>(&[], &[]).await?;
    let mut bindings = if is_new { v.api.all::<ListBindings, _>(&[], &[]).await? } else { Vec::new() };
    for agent in &agents {
        let own = version_labels(v, &agent.id, &format!("{} · ", agent.name)).await?;
        let is_meant = agents.iter().all(|other| other.id == agent.id || other.last_version == 0)
            || agent.id == v.query.get("agent")
            || own.iter().any(|version| version.0 == v.query.get("version"));
        if is_meant && is_new {
            let asked_for = own.iter().find(|version| version.0 == v.query.get("version"));
            defaults["agent_version_id"] = json!(asked_for.or(own.first()).map(|version| &version.0));
            going_live::start_from(&bindings, &agent.id, &mut defaults);
            // What is filled in must not pass unnoticed to another agent.
            bindings.retain(|binding| binding.agent_id == agent.id);
            versions = own;
            break;
        }
        versions.extend(own);
    }
    let bases = v.api.all::<ListKnowledgeBases, _>(&[], &[]).await?;
    let bases: Vec<_> = bases.into_iter().map(|base| (base.id, base.name)).collect();
    let numbers = v.api.all::<ListPhoneNumbers, _>(&[], &[]).await?;
    let numbers: Vec<_> = numbers.into_iter().map(|number| (number.id, number.number)).collect();
    let channels = v.api.all::<ListChannels, _>(&[], &[]).await?;
    let channels: Vec<_> = channels.into_iter().map(|channel| (channel.id, channel.name)).collect();
    let asked_for = channels.iter().find(|(id, _)| id == v.query.get("channel"));
    if let Some((id, name)) = asked_for.or(channels.first().filter(|_| numbers.is_empty())) {
        (defaults["scope"], defaults["channel_id"], defaults["name"]) = (json!("channel"), json!(id), json!(name));
    }
    let mut fields = fields(l, versions.clone(), numbers.clone(), channels.clone(), bases);
    let at = fields.iter().position(|field| field.path == "active").unwrap_or_default();
    fields.splice(at..at, secrets_from(l, &bindings));
    Ok(Resource {
        title: l.t("Bindings", "Asignaciones"),
        intro: l.t(
            "Which version answers whom. The narrowest active binding wins.",
            "Qué versión responde a quién. Gana la asignación activa más específica.",
        ),
        new: l.t("New binding", "Nueva asignación"),
        empty: l.t("No agent answers until a version is bound.", "Ningún agente responde hasta asignar una versión."),
        list: ListBindings::ROUTE,
        create: CreateBinding::ROUTE,
        edit: Some((GetBinding::ROUTE, UpdateBinding::ROUTE)),
        delete: DeleteBinding::ROUTE,
        columns: vec![
            (l.t("Name", "Nombre"), Column::Text("/name")),
            (l.t("Answers", "Responde a"), audience(l, [&numbers[..], &channels].concat())),
            (l.t("Runs", "Usa"), runs(l, versions)),
            (l.t("State", "Estado"), Column::Made(state)),
        ],
        fields,
        defaults,
        shown_once: None,
        subpage: Some(("/secrets", l.t("Secrets", "Secretos"))),
        buttons: |_, _, _| Vec::new(),
        notices: Vec::new(),
        shape: Shape { for_api: leave_rollout_alone, ..Shape::SAME },
    })
}

fn scopes(l: Lang) -> [(&'static str, &'static str); 4] {
    [
        ("phone_number", l.t("One number", "Un número")),
        ("conversation", l.t("One contact", "Un contacto")),
        ("tenant", l.t("All numbers", "Todos los números")),
        ("channel", l.t("One channel", "Un canal")),
    ]
}

/// The number or the channel, by its name, and the one contact if it has one.
fn audience(l: Lang, names: Vec<(String, String)>) -> Column {
    Column::With(Box::new(move |binding| {
        let own = names.iter().find(|(id, _)| binding["phone_number_id"] == *id || binding["channel_id"] == *id);
        let place = own.map_or(l.t("All numbers", "Todos los números"), |(_, name)| name);
        Cell::Text(match binding["contact"].as_str() {
            Some(contact) => format!("{place} · {} {contact}", l.t("only", "solo")),
            None => place.into(),
        })
    }))
}

fn state(v: &Visit, binding: &Value) -> Cell {
    match binding["active"].as_bool() {
        Some(true) => Cell::Badge(v.l.t("Active", "Activa").into(), "good"),
        _ => Cell::Badge(v.l.t("Inactive", "Inactiva").into(), ""),
    }
}

fn runs(l: Lang, labels: Vec<(String, String)>) -> Column {
    Column::With(Box::new(move |binding| match serde_json::from_value::<Binding>(binding.clone()) {
        Ok(binding) => Cell::Link(running(l, &binding, &labels), format!("/portal/agents/{}", binding.agent_id)),
        Err(_) => Cell::Text(String::new()),
    }))
}

/// A rollout that was not touched is not sent, so a change of version ends it.
fn leave_rollout_alone(_: Lang, binding: &mut Value, stored: &Value) -> Result<()> {
    if let Some(fields) = binding.as_object_mut() {
        fields.retain(|name, value| name != "rollout" || *value != stored["rollout"]);
    }
    Ok(())
}

fn secrets_from(l: Lang, bindings: &[Binding]) -> Option<Field> {
    let label = |binding: &Binding| format!("{} ({})", binding.name, binding.secret_names.join(", "));
    let options: Vec<_> = bindings.iter().filter(|it| it.has_secrets).map(|it| (&it.id, label(it))).collect();
    let field = Select.field("secrets_from", l.t("Copy the secrets of", "Copiar los secretos de"));
    let hint =
        l.t("Its tools fail without the secrets that they use.", "Sus herramientas fallan sin los secretos que usan.");
    (!options.is_empty()).then(|| field.options(options).hint(hint))
}

fn fields(
    l: Lang,
    versions: Vec<(String, String)>,
    numbers: Vec<(String, String)>,
    channels: Vec<(String, String)>,
    bases: Vec<(String, String)>,
) -> Vec<Field> {
    let about_bases = match bases.is_empty() {
        true => l.t("There are none yet. Make one under Knowledge.", "Aún no hay ninguna. Crea una en Conocimiento."),
        false => l.t("The agent answers from their documents.", "El agente responde con sus documentos."),
    };
    vec![
        Text.field("name", l.t("Name", "Nombre")).required().example(l.t("Front desk", "Mostrador")),
        Select.field("agent_version_id", l.t("Version", "Versión")).required().options(versions.clone()),
        Select.field("scope", l.t("Answers", "Responde a")).required().options(scopes(l)),
        Select.field("phone_number_id", l.t("Number", "Número"))
            .required()
            .when("scope", "phone_number conversation")
            .options(numbers),
        Select.field("channel_id", l.t("Channel", "Canal")).required().when("scope", "channel").options(channels),
        Text.field("contact", l.t("Contact", "Contacto")).required().when("scope", "conversation").example("+54 9 11 5555-0100"),
        Switch.field("active", l.t("Active", "Activa")),
        Select.field("rollout.agent_version_id", l.t("Second version", "Segunda versión"))
            .section(l.t("Gradual rollout", "Despliegue gradual"))
            .options(versions)
            .hint(l.t("A steady share of contacts gets it. Changing the version above ends the rollout.", "La recibe una parte fija de los contactos. Cambiar la versión de arriba termina el despliegue.")),
        Number.field("rollout.percent", l.t("Percent of contacts", "Porcentaje de contactos")).example("10"),
        Checks.field("knowledge_base_ids", l.t("Knowledge bases", "Bases de conocimiento"))
            .section(l.t("What the model reads", "Lo que lee el modelo"))
            .options(bases)
            .ordered()
            .hint(about_bases),
        Json.field("reglas", "Reglas")
            .hint(l.t("Goes into the prompt and changes nothing else.", "Se añade a las instrucciones y no cambia nada más."))
            .example(r#"{"horario": "9 a 18"}"#),
        Text.field("params.timezone", l.t("Time zone", "Zona horaria"))
            .section(l.t("What the runtime reads", "Lo que lee Recado"))
            .example("America/Argentina/Buenos_Aires"),
        Select.field("params.catchAllAction", l.t("When it cannot answer", "Cuando no puede responder")).options([
            ("escalate", l.t("Hand over to a person", "Derivar a una persona")),
            ("reply", l.t("Send a fallback text", "Enviar un texto de reserva")),
            ("ignore", l.t("Say nothing", "No decir nada")),
        ]),
        Number.field("params.handbackHours", l.t("Hours until the agent takes a hand-off back", "Horas hasta que el agente retoma una derivación"))
            .hint(l.t(
                "From staff's last message. 0 is never. An emergency, or one that nobody answered, is never taken back.",
                "Desde el último mensaje del equipo. 0 es nunca. Una urgencia, o una que nadie respondió, nunca se retoma.",
            ))
            .example("24"),
        Json.field("params", l.t("Other params", "Otros params"))
            .hint("capConversacion, inactiveResetDays, wizardEnabled, debounceMs, turnsPerMinute, modelRetrySeconds, transcription, language, notices")
            .example(r#"{"inactiveResetDays": 7}"#),
        List.field("params.hours.weekly.mon", l.t("Monday", "Lunes"))
            .section(l.t("Opening hours", "Horario de atención"))
            .hint(l.t(
                "In the time zone above. An empty day is closed, and with all of them empty you are always open.",
                "En la zona horaria de arriba. Un día vacío está cerrado, y con todos vacíos siempre está abierto.",
            ))
            .example("09:00-13:00, 15:00-19:00"),
        List.field("params.hours.weekly.tue", l.t("Tuesday", "Martes")),
        List.field("params.hours.weekly.wed", l.t("Wednesday", "Miércoles")),
        List.field("params.hours.weekly.thu", l.t("Thursday", "Jueves")),
        List.field("params.hours.weekly.fri", l.t("Friday", "Viernes")),
        List.field("params.hours.weekly.sat", l.t("Saturday", "Sábado")),
        List.field("params.hours.weekly.sun", l.t("Sunday", "Domingo")),
        List.field("params.hours.closed", l.t("Holidays", "Días festivos")).example("2027-01-01, 2027-12-25"),
        Json.field("params.reminders", l.t("Reminders", "Recordatorios"))
            .section(l.t("Writing first, on WhatsApp", "Escribir primero, en WhatsApp"))
            .hint(l.t(
                "Each is an approved template, sent so many minutes before a booking. They need the time zone, and starts_at in the booking tool's behavior. Values may use {{contact.name}} and {{receipt.…}}.",
                "Cada uno es una plantilla aprobada, que sale tantos minutos antes de una reserva. Necesitan la zona horaria, y starts_at en el comportamiento de la herramienta que reserva. Los valores admiten {{contact.name}} y {{receipt.…}}.",
            ))
            .example(r#"[{"before_minutes": 1440, "template": {"name": "visit_reminder", "language": "es", "parameters": ["{{contact.name}}"]}}]"#),
        Number.field("params.followUp.after_minutes", l.t("Minutes until a follow-up", "Minutos hasta el seguimiento"))
            .hint(l.t(
                "Sent once, if the customer leaves a question of the agent's unanswered.",
                "Se envía una vez, si el cliente deja sin responder una pregunta del agente.",
            ))
            .example("120"),
        Loose.field("params.followUp.text", l.t("Follow-up text", "Texto del seguimiento"))
            .hint(l.t(r#"A text, or one for each language: {"en": "…", "es": "…"}."#, r#"Un texto, o uno por idioma: {"es": "…", "en": "…"}."#)),
        Loose.field("params.quietHours", l.t("Quiet hours", "Horas de silencio"))
            .hint(l.t(
                "No reminder or follow-up goes then. Write false for none.",
                "En ellas no sale ningún recordatorio ni seguimiento. Escribe false para no tenerlas.",
            ))
            .example("21:00-08:00"),
        Loose.field("params.notices.opted_out", l.t("Reply to an opt-out", "Respuesta a una baja"))
            .hint(l.t("By default, Recado's own, in the customer's language.", "Por defecto, la de Recado, en el idioma del cliente.")),
        Loose.field("params.notices.opted_in", l.t("Reply to opting back in", "Respuesta al volver a darse de alta")),
        Loose.field("params.notices.filler", l.t("While the caller waits", "Mientras quien llama espera"))
            .section(l.t("Fixed words on a call", "Frases fijas en una llamada"))
            .hint(l.t("Each is Recado's own by default, in the caller's language.", "Por defecto son las de Recado, en el idioma de quien llama.")),
        Loose.field("params.notices.still_there", l.t("After a silence", "Tras un silencio")),
        Loose.field("params.notices.transfer", l.t("Before a transfer", "Antes de transferir")),
        Loose.field("params.notices.call_back", l.t("When staff will call back", "Cuando el equipo devolverá la llamada")),
        Loose.field("params.notices.busy", l.t("When there are too many calls", "Cuando hay demasiadas llamadas")),
        Loose.field("params.notices.goodbye", l.t("Before hanging up", "Antes de colgar")),
    ]
}
