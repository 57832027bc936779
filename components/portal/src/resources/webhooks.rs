use recado_api::Operation;
use recado_api::webhook_endpoints::*;
use serde_json::{Value, json};

use super::{Column, Resource, Shape};
use crate::building::endpoint;
use crate::form::Kind::{Checks, Text};
use crate::form::text;
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::Cell;

pub fn resource(l: Lang) -> Resource {
    Resource {
        title: "Webhooks",
        intro: l.t(
            "Recado posts events to these addresses, signed and with retries.",
            "Recado envía los eventos a estas direcciones, firmados y con reintentos.",
        ),
        new: l.t("Add an endpoint", "Añadir un endpoint"),
        empty: l.t(
            "Add an endpoint to hear of handoffs and failures at once.",
            "Añade un endpoint para enterarte al instante de derivaciones y fallos.",
        ),
        list: ListWebhookEndpoints::ROUTE,
        create: CreateWebhookEndpoint::ROUTE,
        edit: Some((GetWebhookEndpoint::ROUTE, UpdateWebhookEndpoint::ROUTE)),
        delete: DeleteWebhookEndpoint::ROUTE,
        columns: vec![
            ("URL", Column::Made(url)),
            (l.t("Events", "Eventos"), Column::Made(event_types)),
            (l.t("State", "Estado"), Column::Made(state)),
        ],
        fields: vec![
            Text.field("url", "URL").required().example("https://crm.example/hooks/recado"),
            Checks
                .field("event_types", l.t("Events", "Eventos"))
                .among(EVENT_TYPES)
                .hint(l.t("With none ticked, all are sent.", "Si no marcas ninguno, se envían todos.")),
        ],
        defaults: json!({}),
        shown_once: Some((
            "secret",
            l.t("Copy the signing secret. It is shown only now.", "Copia el secreto de firma. Solo se muestra ahora."),
        )),
        subpage: None,
        buttons: |v, _, address| vec![endpoint::test_button(v.l, address)],
        notices: Vec::new(),
        shape: Shape::SAME,
    }
}

fn event_types(v: &Visit, endpoint: &Value) -> Cell {
    let types: Vec<_> = endpoint["event_types"].as_array().into_iter().flatten().map(text).collect();
    Cell::Text(if types.is_empty() { v.l.t("All", "Todos").into() } else { types.join(", ") })
}

fn url(_: &Visit, stored: &Value) -> Cell {
    Cell::Link(text(&stored["url"]), endpoint::address(&text(&stored["id"])))
}

fn state(v: &Visit, stored: &Value) -> Cell {
    serde_json::from_value(stored.clone()).map_or(Cell::Text(String::new()), |stored| endpoint::state(v.l, &stored))
}
