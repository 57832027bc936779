//! The event log, the newest first.

use askama::Template;
use recado_api::events::{Event, ListEvents};
use recado_api::users::Actor;
use recado_api::webhook_endpoints::EVENT_TYPES;

use super::knowledge::document_address;
use crate::form::text;
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{Cell, Page, Table};
use crate::{Result, words};

#[derive(Template)]
#[template(path = "event_filter.html")]
struct Filter<'a> {
    l: Lang,
    kind: &'a str,
    thread: &'a str,
}

impl Filter<'_> {
    /// Each with its words, and whether it is the chosen one.
    fn kinds(&self) -> Vec<(&'static str, &'static str, bool)> {
        EVENT_TYPES.iter().map(|kind| (*kind, words::event(self.l, kind), *kind == self.kind)).collect()
    }
}

pub async fn list(v: &Visit) -> Result {
    let (l, kind, thread) = (v.l, v.query.get("type"), v.query.get("thread_id"));
    let filter = [("type", kind), ("thread_id", thread)];
    let query = [&filter[..], &[("order", "desc"), ("cursor", v.query.get("cursor"))]].concat();
    let events = v.api.get::<ListEvents>(&[], &query).await?;
    let table = Table {
        heads: vec![
            l.t("Event", "Evento"),
            l.t("When", "Cuándo"),
            l.t("About", "Sobre"),
            l.t("By", "Por"),
            l.t("Details", "Detalles"),
        ],
        rows: events.data.into_iter().map(|event| row(l, event)).collect(),
        empty: l.t(
            "Messages, handoffs and failures are logged here.",
            "Aquí se registran mensajes, derivaciones y fallos.",
        ),
        ..Table::default()
    };
    Page::new(v, l.t("Events", "Eventos"))
        .intro(l.t("What happened, the newest first.", "Lo que pasó, desde lo más reciente."))
        .with(&Filter { l, kind, thread })?
        .with(&table.next_page(v, events.next_cursor, &filter))?
        .respond()
}

fn row(l: Lang, event: Event) -> Vec<Cell> {
    let tone = match event.kind.rsplit('.').next() {
        Some("failed" | "blocked") => "bad",
        Some("muted" | "needs_attention" | "dropped" | "opted_out") => "warn",
        _ => "",
    };
    let details = event
        .properties
        .iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| format!("{name}: {}", text(value)));
    vec![
        Cell::Badge(words::event(l, &event.kind).into(), tone),
        Cell::When(event.created_at),
        subject(l, &event),
        Cell::Text(event.actor.as_ref().map(|actor| actor_name(l, actor)).unwrap_or_default()),
        Cell::Folded(event.kind, details.collect::<Vec<_>>().join("\n")),
    ]
}

/// The contact whose conversation it is, or else the record that it names.
pub fn subject(l: Lang, event: &Event) -> Cell {
    let id = |name: &str| event.properties.get(name).and_then(|id| id.as_str());
    if let Some(thread) = &event.thread_id {
        let name = event
            .contact
            .as_ref()
            .map_or(l.t("Conversation", "Conversación").into(), |contact| words::contact(&l, contact));
        return Cell::Link(name, format!("/portal/inbox/{thread}"));
    }
    let (kind, address) =
        match (id("knowledge_base_id").zip(id("document_id")), id("binding_id"), id("phone_number_id")) {
            (Some((base, document)), ..) => (l.t("Document", "Documento"), document_address(base, document)),
            (_, Some(binding), _) => (words::record_kind(l, "binding"), format!("/portal/bindings/{binding}/edit")),
            (.., Some(number)) => (words::record_kind(l, "phone_number"), format!("/portal/numbers/{number}")),
            _ => return Cell::Text(id("contact").unwrap_or_default().into()),
        };
    Cell::Link(kind.into(), address)
}

fn actor_name(l: Lang, actor: &Actor) -> String {
    let unnamed =
        if actor.id == "operator" { l.t("The operator", "El operador") } else { l.t("An API key", "Una clave de API") };
    actor.name.clone().unwrap_or(unnamed.into())
}
