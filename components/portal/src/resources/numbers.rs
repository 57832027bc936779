//! WhatsApp numbers, and the links from which clients connect their own.

use recado_api::Operation;
use recado_api::phone_numbers::*;
use recado_api::signup::{CreateSignupLink, DeleteSignupLink, ListSignupLinks, SignupLink};
use serde_json::{Value, json};

use super::{Column, Resource, Shape};
use crate::form::Kind::{Decimal, Json, Number, Text};
use crate::form::{Field, text};
use crate::lang::Lang;
use crate::pages::channel::meta_secrets;
use crate::pages::number::hold;
use crate::session::Visit;
use crate::view::{Button, Cell, Html, Views};
use crate::{Result, words};

pub async fn resource(v: &Visit) -> Result<Resource> {
    let (l, numbers) = (v.l, v.api.all::<ListPhoneNumbers, _>(&[], &[]).await?);
    let number = Column::Made(|_, number| {
        Cell::Link(text(&number["number"]), format!("/portal/numbers/{}", text(&number["id"])))
    });
    Ok(Resource {
        title: l.t("Numbers", "Números"),
        intro: l.t(
            "In your Meta app, paste the webhook URL and your verify token under WhatsApp → Configuration, and subscribe to messages. Then open the number to connect it.",
            "En tu app de Meta, pega la URL del webhook y tu token de verificación en WhatsApp → Configuración, y suscríbete a messages. Luego abre el número para conectarlo.",
        ),
        new: l.t("Add a number", "Añadir un número"),
        empty: l.t(
            "Connect a WhatsApp Cloud API number to receive messages.",
            "Conecta un número de WhatsApp Cloud API para recibir mensajes.",
        ),
        list: ListPhoneNumbers::ROUTE,
        create: CreatePhoneNumber::ROUTE,
        edit: Some((GetPhoneNumber::ROUTE, UpdatePhoneNumber::ROUTE)),
        delete: DeletePhoneNumber::ROUTE,
        columns: vec![
            (l.t("Number", "Número"), number),
            (l.t("State", "Estado"), Column::Made(state)),
            (l.t("Webhook URL", "URL del webhook"), Column::Copy("/webhook_url")),
        ],
        fields: fields(l),
        defaults: json!({}),
        shown_once: None,
        subpage: Some(("/templates", l.t("Templates", "Plantillas"))),
        buttons: |v, _, address| vec![Button::post(v.l.t("Check", "Comprobar"), format!("{address}/check"))],
        notices: numbers.iter().filter_map(|number| hold(l, number)).chain([tabs(v)]).collect::<Result<_>>()?,
        shape: Shape { for_api: clear_blanks, ..Shape::SAME },
    })
}

fn tabs(v: &Visit) -> Result<Html> {
    let (l, tab) = (v.l, |label, href: &str| (label, href.to_owned(), v.path == href));
    let links = vec![
        tab(l.t("Numbers", "Números"), "/portal/numbers"),
        tab(l.t("Signup links", "Enlaces de alta"), "/portal/signup-links"),
    ];
    Html::of(&Views { label: l.t("Numbers", "Números"), links })
}

fn state(v: &Visit, number: &Value) -> Cell {
    let (l, time) = (v.l, |name: &str| serde_json::from_value::<recado_api::Time>(number[name].clone()).ok());
    let (accepted, refused) = (time("last_webhook_accepted_at"), time("last_webhook_refused_at"));
    let (text, tone) = match accepted {
        _ if !number["held"].is_null() => (l.t("Held", "Retenido"), "bad"),
        _ if refused > accepted => (l.t("Webhook refused", "Webhook rechazado"), "warn"),
        Some(_) => (l.t("Receiving", "Recibe"), "good"),
        None => (l.t("No webhook yet", "Aún sin webhooks"), ""),
    };
    Cell::Badge(text.into(), tone)
}

/// The API keeps what `config` leaves out.
fn clear_blanks(_: Lang, number: &mut Value, _: &Value) -> Result<()> {
    let Some(config) = number["config"].as_object_mut() else { return Ok(()) };
    for name in ["account_id", "messaging_account_id", "rates", "messages_per_second", "api_base_url"] {
        config.entry(name).or_insert(Value::Null);
    }
    Ok(())
}

fn fields(l: Lang) -> Vec<Field> {
    let rate = |path, category| Decimal.field(path, words::category(&l, category));
    let [access_token, app_secret, verify_token] = meta_secrets(l);
    vec![
        Text.field("number", l.t("Number", "Número")).required().example("+54 9 11 5555-0100"),
        Text.field("config.phone_number_id", l.t("Phone number ID", "ID del número"))
            .required()
            .section(l.t("From your Meta app", "De tu app de Meta")),
        Text.field("config.account_id", l.t("Account ID", "ID de la cuenta")).hint(l.t(
            "The WhatsApp Business account's. Templates and connecting need it.",
            "El de la cuenta de WhatsApp Business. Las plantillas y la conexión lo necesitan.",
        )),
        access_token,
        app_secret,
        verify_token,
        rate("config.rates.utility", "utility")
            .section(l.t("Meta's rates", "Tarifas de Meta"))
            .example("0.0068")
            .hint(l.t(
                "Dollars for one message in your market, from Meta's price list. Usage prices messages with them.",
                "Dólares por mensaje en tu mercado, según la lista de precios de Meta. Consumo los usa para calcular el costo.",
            )),
        rate("config.rates.service", "service")
            .hint(l.t("Replies beyond the free ones. By default, the utility rate.", "Las respuestas que exceden las gratuitas. Por defecto, la de utilidad.")),
        rate("config.rates.marketing", "marketing"),
        rate("config.rates.authentication", "authentication"),
        Json.field("config.rates", l.t("Other rates", "Otras tarifas")).example(r#"{"marketing_lite": 0.05}"#),
        Number
            .field("config.messages_per_second", l.t("Messages per second", "Mensajes por segundo"))
            .section(l.t("Advanced", "Avanzado"))
            .hint(l.t(
                "Meta's limit, of which scheduled messages take half. By default 80, or 20 with the Business app.",
                "El límite de Meta, del que los mensajes programados usan la mitad. Por defecto 80, o 20 con la app Business.",
            )),
        Text.field("config.messaging_account_id", l.t("Messaging account ID", "ID de la cuenta de mensajería")).hint(l.t(
            "Only if the token reaches several Messaging accounts on this number.",
            "Solo si el token llega a varias cuentas de mensajería en este número.",
        )),
        Text.field("config.api_base_url", l.t("API address", "Dirección de la API")).example(DEFAULT_API_BASE_URL).hint(l.t("Left empty, it is Meta's own.", "Si la dejas vacía, es la de Meta.")),
    ]
}

pub fn signup_links(v: &Visit) -> Result<Resource> {
    let l = v.l;
    Ok(Resource {
        title: l.t("Signup links", "Enlaces de alta"),
        intro: l.t(
            "With a link, a client connects their own number through Meta, and needs no key. It works once, for 7 days.",
            "Con un enlace, un cliente conecta su propio número a través de Meta, sin necesitar clave. Sirve una vez, durante 7 días.",
        ),
        new: l.t("New signup link", "Nuevo enlace de alta"),
        empty: l.t("No links yet.", "Aún no hay enlaces."),
        list: ListSignupLinks::ROUTE,
        create: CreateSignupLink::ROUTE,
        edit: None,
        delete: DeleteSignupLink::ROUTE,
        columns: vec![
            (l.t("For", "Para"), Column::Text("/name")),
            (l.t("State", "Estado"), Column::Made(link_state)),
            (l.t("Created", "Creado"), Column::Created),
        ],
        fields: vec![
            Text.field("name", l.t("Whom it is for", "Para quién es"))
                .hint(l.t("The link's page shows it.", "Se muestra en la página del enlace.")),
        ],
        defaults: json!({}),
        shown_once: Some((
            "url",
            l.t("Copy the link and send it to the client. It is shown only now.", "Copia el enlace y envíaselo al cliente. Solo se muestra ahora."),
        )),
        subpage: None,
        buttons: |v, _, address| vec![Button::delete(v.l, format!("{address}/delete"))],
        notices: vec![tabs(v)?],
        shape: Shape::SAME,
    })
}

fn link_state(v: &Visit, link: &Value) -> Cell {
    let (l, now) = (v.l, jiff::Timestamp::now().as_millisecond());
    match serde_json::from_value(link.clone()) {
        Ok(SignupLink { phone_number_id: Some(id), .. }) => {
            Cell::Link(l.t("Used: see its number", "Usado: ver su número").into(), format!("/portal/numbers/{id}"))
        }
        Ok(SignupLink { expires_at, .. }) if expires_at.0 > now => {
            Cell::Badge(l.t("Not used yet", "Aún sin usar").into(), "info")
        }
        _ => Cell::Badge(l.t("Expired", "Vencido").into(), ""),
    }
}
