//! The event log, the newest first.

use std::collections::BTreeMap;

use askama::Template;
use recado_api::Operation;
use recado_api::bindings::GetBinding;
use recado_api::documents::GetDocument;
use recado_api::events::{Event, ListEvents};
use recado_api::phone_numbers::GetPhoneNumber;
use recado_api::users::Actor;
use recado_api::webhook_endpoints::EVENT_TYPES;
use serde_json::Value;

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
    let subjects = subjects(v, &events.data).await?;
    let table = Table {
        heads: vec![
            l.t("Event", "Evento"),
            l.t("When", "Cuándo"),
            l.t("About", "Sobre"),
            l.t("By", "Por"),
            l.t("Details", "Detalles"),
        ],
        rows: events.data.into_iter().zip(subjects).map(|(event, subject)| row(l, event, subject)).collect(),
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

fn row(l: Lang, event: Event, subject: Cell) -> Vec<Cell> {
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
        subject,
        Cell::Text(event.actor.as_ref().map(|actor| actor_name(l, actor)).unwrap_or_default()),
        Cell::Folded(event.kind, details.collect::<Vec<_>>().join("\n")),
    ]
}

/// For each event, the contact whose conversation it is, or else the record that it names. A record is read once.
pub async fn subjects(v: &Visit, events: &[Event]) -> Result<Vec<Cell>> {
    let (l, mut names, mut cells) = (v.l, BTreeMap::new(), Vec::new());
    for event in events {
        let id = |name: &str| event.properties.get(name).and_then(|id| id.as_str());
        if let Some(thread) = &event.thread_id {
            let name = event
                .contact
                .as_ref()
                .map_or(l.t("Conversation", "Conversación").into(), |contact| words::contact(&l, contact));
            cells.push(Cell::Link(name, format!("/portal/inbox/{thread}")));
            continue;
        }
        let (route, ids, label, address) =
            match (id("knowledge_base_id").zip(id("document_id")), id("binding_id"), id("phone_number_id")) {
                (Some((base, id)), ..) => (GetDocument::ROUTE, vec![base, id], "title", document_address(base, id)),
                (_, Some(id), _) => (GetBinding::ROUTE, vec![id], "name", format!("/portal/bindings/{id}/edit")),
                (.., Some(id)) => (GetPhoneNumber::ROUTE, vec![id], "number", format!("/portal/numbers/{id}")),
                _ => {
                    cells.push(Cell::Text(id("contact").unwrap_or_default().into()));
                    continue;
                }
            };
        if !names.contains_key(&address) {
            let query = [("max_text_bytes", if label == "title" { "1" } else { "" })];
            let name = match v.api.call::<Value>(&route, &ids, &query, &Value::Null).await {
                Err(problem) if problem.status == 404 => None,
                record => Some(text(&record?[label])),
            };
            names.insert(address.clone(), name);
        }
        cells.push(match names.get(&address).cloned().flatten() {
            Some(name) => Cell::Link(name, address),
            None => Cell::Text(l.t("Since deleted", "Ya se eliminó").into()),
        });
    }
    Ok(cells)
}

fn actor_name(l: Lang, actor: &Actor) -> String {
    let unnamed =
        if actor.id == "operator" { l.t("The operator", "El operador") } else { l.t("An API key", "Una clave de API") };
    actor.name.clone().unwrap_or(unnamed.into())
}
