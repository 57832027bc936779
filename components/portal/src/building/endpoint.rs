//! A webhook endpoint: how its deliveries go, and the ways to mend them.

use askama::Template;
use recado_api::events::{Event, ListEvents};
use recado_api::webhook_endpoints::*;
use serde_json::json;

use crate::lang::Lang;
use crate::pages::events;
use crate::routes::no_such_page;
use crate::session::Visit;
use crate::view::{Button, Cell, Html, Notice, Page, Table};
use crate::{Result, words};

const LIST: &str = "/portal/webhooks";
const RECENT_EVENTS: usize = 15;

#[derive(Template)]
#[template(path = "building/endpoint.html")]
struct Health<'a> {
    l: Lang,
    endpoint: &'a WebhookEndpoint,
    redeliver: Option<Button>,
}

pub fn address(id: &str) -> String {
    format!("{LIST}/{id}")
}

pub fn test_button(l: Lang, address: &str) -> Button {
    Button::post(l.t("Test", "Probar"), format!("{address}/test"))
}

pub fn state(l: Lang, endpoint: &WebhookEndpoint) -> Cell {
    match &endpoint.last_error {
        Some(error) => Cell::Fault(l.t("Failing", "Está fallando"), error.clone()),
        None if endpoint.failed_deliveries > 0 => Cell::Badge(l.t("Missed events", "Perdió eventos").into(), "warn"),
        None if endpoint.last_delivered_at.is_none() => Cell::Badge(l.t("Not tried", "Sin probar").into(), ""),
        None => Cell::Badge(l.t("Working", "Funciona").into(), "good"),
    }
}

/// What came of it stands above the page, which is read afterwards.
pub async fn act(v: &Visit, id: &str, action: &str) -> Result {
    let l = v.l;
    let outcome = match action {
        "test" => {
            let result = v.api.send::<TestWebhookEndpoint>(&[id], &json!({})).await?;
            let (tone, title) = match result.delivered {
                true => ("good", l.t("The endpoint took the test event.", "El endpoint aceptó el evento de prueba.")),
                false => ("bad", l.t("The test failed.", "La prueba falló.")),
            };
            Html::of(&Notice::new(tone, title, &[]))
        }
        "redeliver" => {
            let event = Some(v.form.get("event")).filter(|event| !event.is_empty());
            let queued = v.api.send::<RedeliverEvents>(&[id], &json!({"event_id": event})).await?.queued;
            let title =
                format!("{}: {queued}.", l.t("Events queued to be sent again", "Eventos en cola para reenviar"));
            Html::of(&Notice::new("info", &title, &[]))
        }
        "rotate-secret" => {
            let secret = v.api.get::<RotateWebhookSecret>(&[id], &[]).await?.secret.unwrap_or_default();
            let title = l.t(
                "Copy the signing secret. It is shown only now.",
                "Copia el secreto de firma. Solo se muestra ahora.",
            );
            Html::of(&Notice::secret(l, title, &secret))
        }
        _ => return Err(no_such_page(l)),
    };
    show(v, id, Some(outcome?)).await
}

pub async fn show(v: &Visit, id: &str, outcome: Option<Html>) -> Result {
    let (l, endpoint) = (v.l, v.api.get::<GetWebhookEndpoint>(&[id], &[]).await?);
    let address = address(&endpoint.id);
    let rotate = Button::post(l.t("New secret", "Nuevo secreto"), format!("{address}/rotate-secret")).risky(l.t(
        "Events will be signed with the new secret at once, and the endpoint will refuse them until it has it. Go on?",
        "Los eventos se firmarán de inmediato con el nuevo secreto, y el endpoint los rechazará hasta que lo tenga. ¿Continuar?",
    ));
    let mut page = Page::new(v, endpoint.url.split('/').nth(2).unwrap_or(&endpoint.url))
        .intro(&endpoint.url)
        .under("Webhooks", LIST)
        .action(rotate)?
        .action(Button::link(l.t("Edit", "Editar"), format!("{address}/edit")))?
        .action(test_button(l, &address).primary())?;
    page.address = v.posted.then(|| address.clone());
    page.parts.extend(outcome);
    let redeliver = |label| Button::post(label, format!("{address}/redeliver"));
    let has_missed =
        endpoint.failed_deliveries > 0 || endpoint.pending_deliveries > 0 && endpoint.last_failed_at.is_some();
    let all = has_missed.then(|| redeliver(l.t("Send the failed ones again", "Reenviar los que fallaron")));
    let row = |(event, subject): (&Event, Cell)| {
        let again = redeliver(l.t("Send again", "Reenviar")).field("event", &event.id);
        let kind = Cell::Text(words::event(l, &event.kind).into());
        vec![kind, Cell::When(event.created_at), subject, Cell::Buttons(vec![again])]
    };
    let events = v.api.get::<ListEvents>(&[], &[("order", "desc"), ("limit", "100")]).await?.data;
    let is_wanted = |event: &Event| endpoint.event_types.is_empty() || endpoint.event_types.contains(&event.kind);
    let events: Vec<_> = events.into_iter().filter(is_wanted).take(RECENT_EVENTS).collect();
    let recent = Table {
        title: l.t("Recent events", "Eventos recientes"),
        heads: vec![l.t("Event", "Evento"), l.t("When", "Cuándo"), l.t("About", "Sobre"), ""],
        rows: events.iter().zip(events::subjects(v, &events).await?).map(row).collect(),
        empty: l.t("None of its types has happened lately.", "Últimamente no hubo ninguno de sus tipos."),
        ..Table::default()
    };
    page.with(&Health { l, endpoint: &endpoint, redeliver: all })?.with(&recent)?.respond()
}
