//! The rules that tell staff when a thread needs a person.

use recado_api::Operation;
use recado_api::alerts::*;
use recado_api::bindings::{Binding, ListBindings};
use recado_api::tools::ListTools;
use recado_types::Named;
use recado_types::conversation::Attention;
use serde_json::{Value, json};

use super::{Column, Resource, Shape};
use crate::form::Kind::{Checks, Number, Select, Text};
use crate::form::{Field, text};
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{Button, Cell, Html, Notice};
use crate::{Result, words};

const LIST: &str = "/portal/alerts";

pub async fn resource(v: &Visit) -> Result<Resource> {
    let (l, bindings) = (v.l, v.api.all::<ListBindings, _>(&[], &[]).await?);
    let tools = v.api.all::<ListTools, _>(&[], &[]).await?.into_iter().map(|tool| tool.slug).collect();
    Ok(Resource {
        title: l.t("Alerts", "Alertas"),
        intro: l.t(
            "Who is told when a conversation needs a person. Add a later one to escalate if nobody acts.",
            "A quién se avisa cuando una conversación necesita a una persona. Añade otra más tardía por si nadie actúa.",
        ),
        new: l.t("New alert", "Nueva alerta"),
        empty: l.t(
            "With no alert, only someone who has the portal open learns of an emergency.",
            "Sin alertas, solo se entera de una urgencia quien tenga el portal abierto.",
        ),
        list: ListAlerts::ROUTE,
        create: CreateAlert::ROUTE,
        edit: Some((GetAlert::ROUTE, UpdateAlert::ROUTE)),
        delete: DeleteAlert::ROUTE,
        columns: vec![
            (l.t("Name", "Nombre"), Column::Text("/name")),
            (l.t("For", "Motivos"), Column::Made(occasion)),
            (l.t("To", "Destino"), Column::Made(destination)),
            (l.t("State", "Estado"), Column::Made(state)),
            (l.t("Last delivered", "Última entrega"), Column::Made(last_delivery)),
        ],
        fields: fields(l, tools, &bindings),
        defaults: json!({"reasons": ["urgency"], "when": "always", "to": {"push": true}}),
        shown_once: None,
        subpage: None,
        buttons: |v, _, address| vec![Button::post(v.l.t("Test", "Probar"), format!("{address}/test"))],
        notices: complaint(v, &bindings).await?.into_iter().collect(),
        shape: Shape { for_form, for_api },
    })
}

/// Names the active bindings whose emergencies would reach nobody at some hour.
pub async fn complaint(v: &Visit, bindings: &[Binding]) -> Result<Option<Html>> {
    let alerts = v.api.all::<ListAlerts, _>(&[], &[]).await?;
    let is_uncovered = |binding: &&Binding| binding.active && !cover_emergencies(&alerts, binding);
    let names: Vec<_> = bindings.iter().filter(is_uncovered).map(|binding| binding.name.clone()).collect();
    let title = v.l.t(
        "An emergency could reach nobody. These active bindings need an alert for it, at every hour:",
        "Una urgencia podría no llegar a nadie. Estas asignaciones activas necesitan una alerta para eso, a toda hora:",
    );
    (!names.is_empty()).then(|| Html::of(&Notice::new("bad", title, &names))).transpose()
}

/// The result stands above the list, which is read afterwards and so shows it too.
pub async fn test(v: &Visit, mut alerts: Resource, id: &str) -> Result {
    let (l, result) = (v.l, v.api.send::<TestAlert>(&[id], &json!({})).await?);
    let (tone, title) = match result.delivered {
        true => ("good", l.t("The test was sent. Check that it arrived.", "La prueba se envió. Comprueba que llegó.")),
        false => ("bad", l.t("The test failed.", "La prueba falló. El motivo, en inglés:")),
    };
    alerts.notices.insert(0, Html::of(&Notice::new(tone, title, result.error.as_slice()))?);
    alerts.list(v, LIST).await
}

fn hours(l: Lang) -> [(&'static str, &'static str); 3] {
    [
        ("always", l.t("At any hour", "A toda hora")),
        ("open", l.t("While open", "En horario de atención")),
        ("closed", l.t("While closed", "Fuera de horario")),
    ]
}

fn occasion(v: &Visit, alert: &Value) -> Cell {
    let (l, reasons) = (v.l, alert["reasons"].as_array().into_iter().flatten());
    let reasons = reasons.filter_map(|name| Attention::from_name(name.as_str()?));
    let reasons = reasons.map(|reason| words::attention(&l, &reason).text).collect::<Vec<_>>().join(", ");
    let mut parts = vec![if reasons.is_empty() { l.t("Every reason", "Cualquier motivo").into() } else { reasons }];
    let delay = alert["after_minutes"].as_u64().filter(|minutes| *minutes > 0);
    parts.extend(delay.map(|minutes| format!("{} {minutes} min", l.t("After", "Tras"))));
    parts.extend(hours(l)[1..].iter().filter(|when| alert["when"] == when.0).map(|when| when.1.into()));
    Cell::Text(parts.join(" · "))
}

fn destination(v: &Visit, alert: &Value) -> Cell {
    match (alert["to"]["tool"].as_str(), alert["to"]["whatsapp"].as_str()) {
        (Some(slug), _) => Cell::Code(slug.into()),
        (_, Some(phone)) => Cell::Text(format!("WhatsApp {phone}")),
        _ => Cell::Text(format!("{} ({})", v.l.t("Browsers", "Navegadores"), text(&alert["subscribers"]))),
    }
}

fn state(v: &Visit, alert: &Value) -> Cell {
    let l = v.l;
    match alert["last_error"].as_str() {
        _ if alert["subscribers"] == 0 => Cell::Badge(l.t("No browser yet", "Sin navegadores").into(), "warn"),
        Some(error) => Cell::Fault(l.t("Failing", "Está fallando"), error.into()),
        None if alert["last_delivered_at"].is_null() => Cell::Badge(l.t("Not tried", "Sin probar").into(), ""),
        None => Cell::Badge(l.t("Working", "Funciona").into(), "good"),
    }
}

fn last_delivery(v: &Visit, alert: &Value) -> Cell {
    let at = serde_json::from_value(alert["last_delivered_at"].clone());
    at.map_or_else(|_| Cell::Text(v.l.t("Never", "Nunca").into()), Cell::When)
}

/// The form asks for the kind of destination, which the API tells from the fields that are there.
fn for_form(alert: &mut Value) {
    let kind = ["tool", "whatsapp"].into_iter().find(|kind| !alert["to"][kind].is_null());
    alert["to"]["kind"] = json!(kind.unwrap_or("push"));
}

fn for_api(_: Lang, alert: &mut Value, _: &Value) -> Result<()> {
    let Some(to) = alert["to"].as_object_mut() else { return Ok(()) };
    if to.shift_remove("kind").is_some_and(|kind| kind == "push") {
        to.insert("push".into(), true.into());
    }
    let written = to.get("template").and_then(|template| serde_json::from_str(template.as_str()?).ok());
    to.extend(written.filter(Value::is_object).map(|template| ("template".into(), template)));
    Ok(())
}

fn fields(l: Lang, tools: Vec<String>, bindings: &[Binding]) -> Vec<Field> {
    vec![
        Text.field("name", l.t("Name", "Nombre"))
            .required()
            .example(l.t("Dentist on call", "Dentista de guardia"))
            .hint(l.t("A conversation shows it as who was told.", "La conversación lo muestra como a quién se avisó.")),
        Select.field("to.kind", l.t("Send by", "Enviar por")).required().options([
            ("push", l.t("A notification in staff's browsers", "Una notificación en los navegadores del equipo")),
            ("tool", l.t("A tool: e-mail, Slack, a pager…", "Una herramienta: correo, Slack, un buscapersonas…")),
            ("whatsapp", "WhatsApp"),
        ]).hint(l.t(
            "For notifications, each person presses Turn on notifications, in the menu.",
            "Para las notificaciones, cada persona pulsa Activar notificaciones, en el menú.",
        )),
        Select.field("to.tool", l.t("Tool", "Herramienta"))
            .required()
            .when("to.kind", "tool")
            .options(tools.into_iter().map(|slug| (slug.clone(), slug)))
            .hint(l.t(
                "It is given reason, contact, text and link. See the e-mail, Slack and Telegram examples in the manual.",
                "Recibe reason, contact, text y link. Mira los ejemplos de correo, Slack y Telegram del manual.",
            )),
        Text.field("to.whatsapp", l.t("Phone number", "Teléfono"))
            .required()
            .when("to.kind", "whatsapp")
            .example("+54 9 11 5555-0100"),
        Text.field("to.template", l.t("Template", "Plantilla")).required().when("to.kind", "whatsapp").hint(l.t(
            "An approved template's name, or its JSON, whose values may hold {{title}}, {{contact}}, {{text}} and {{link}}.",
            "El nombre de una plantilla aprobada, o su JSON, cuyos valores admiten {{title}}, {{contact}}, {{text}} y {{link}}.",
        )),
        Checks.field("reasons", l.t("Reasons", "Motivos"))
            .section(l.t("When", "Cuándo"))
            .options(Attention::ALL.iter().map(|reason| (reason.name(), words::attention(&l, reason).text)))
            .hint(l.t("With none ticked, every reason.", "Si no marcas ninguno, todos.")),
        Number.field("after_minutes", l.t("Minutes to wait", "Minutos de espera")).example("0").hint(l.t(
            "It is sent then only if nobody has acted.",
            "Pasado ese tiempo, se envía solo si nadie ha actuado.",
        )),
        Select.field("when", l.t("Hours", "Horario"))
            .required()
            .options(hours(l))
            .hint(l.t("By the binding's opening hours.", "Según el horario de atención de la asignación.")),
        Select.field("binding_id", l.t("Only for this binding", "Solo para esta asignación"))
            .options(bindings.iter().map(|binding| (&binding.id, &binding.name))),
    ]
}
