//! Requests that send to a customer, and what their answers mean.

mod menu;

use http::Request;
use recado_types::Named;
use recado_types::conversation::{Contact, FileKind, LinkedFile, Menu, Place, RichContent};
use recado_types::plan::ChannelAccess;
use recado_types::sending::{Accepted, SendOutcome};
use serde_json::{Value, json};

use crate::meta::graph;
use crate::meta::json::{parse, text};
use crate::text::length;
use crate::whatsapp::errors;
use crate::whatsapp::format::MAX_TEXT;
use crate::whatsapp::template::OWN_PAYLOAD;

const MAX_CALLBACK_DATA: usize = 512;

#[derive(Debug, Clone, PartialEq)]
pub enum Content<'a> {
    /// One part from [`crate::whatsapp::format`].
    Text(&'a str),
    /// Meta's template object as JSON, from the channel's rules.
    Template(&'a str),
    Menu(&'a Menu),
    File(&'a LinkedFile),
    Location(&'a Place),
    /// Each holds the words above its button.
    LocationRequest(&'a str),
    PhoneRequest(&'a str),
}

impl<'a> Content<'a> {
    pub fn of(text: &'a str, rich: Option<&'a RichContent>) -> Self {
        match rich {
            None => Self::Text(text),
            Some(RichContent::Template(template)) => Self::Template(template),
            Some(RichContent::Menu(menu)) => Self::Menu(menu),
            Some(RichContent::File(file)) => Self::File(file),
            Some(RichContent::Location(place)) => Self::Location(place),
            Some(RichContent::LocationRequest) => Self::LocationRequest(text),
            Some(RichContent::PhoneRequest) => Self::PhoneRequest(text),
        }
    }
}

/// What comes back in a message's statuses, which is how a send whose answer was lost is reconciled.
pub fn callback_data(entry_id: &str, attempt: u32) -> String {
    if attempt > 1 { format!("{entry_id}#{attempt}") } else { entry_id.to_owned() }
}

pub fn read_callback_data(data: &str) -> (String, u32) {
    let (entry_id, attempt) = data.split_once('#').unwrap_or((data, ""));
    (entry_id.to_owned(), attempt.parse().unwrap_or(1))
}

pub fn message(
    access: &ChannelAccess,
    to: &Contact,
    content: &Content,
    entry_id: &str,
) -> Result<Request<Vec<u8>>, String> {
    let (address_field, address) = match (&to.phone, &to.user_id) {
        (Some(phone), _) => ("to", phone),
        (None, Some(user_id)) => ("recipient", user_id),
        (None, None) => return Err("the contact has neither a phone number nor a user id".to_owned()),
    };
    if length::units(entry_id) > MAX_CALLBACK_DATA {
        return Err(format!("the entry id is over {MAX_CALLBACK_DATA} characters"));
    }
    let (kind, payload) = match *content {
        Content::Text(body) => ("text", text_payload(body)?),
        Content::Template(document) => ("template", template_payload(document, entry_id)?),
        Content::Menu(Menu { body, button, options }) => match menu::interactive(body, button, options) {
            Some(interactive) => ("interactive", interactive),
            None => ("text", text_payload(&menu::numbered(body, options))?),
        },
        Content::File(file) => file_payload(file),
        Content::Location(Place { latitude, longitude, name, address }) => {
            let place = json!({ "latitude": latitude, "longitude": longitude, "name": name, "address": address });
            ("location", without_nulls(place))
        }
        Content::LocationRequest(body) => request_payload("location_request_message", "send_location", body),
        Content::PhoneRequest(body) => request_payload("request_contact_info", "request_contact_info", body),
    };
    let body = json!({
        "messaging_product": "whatsapp",
        "recipient_type": "individual",
        address_field: address,
        "type": kind,
        kind: payload,
        "biz_opaque_callback_data": entry_id,
        "messaging_account_id": access.messaging_account_id,
    });
    post(access, &without_nulls(body))
}

/// Marks an inbound message, and all before it, as read. Ask for `typing` only when a reply will follow.
pub fn read_receipt(access: &ChannelAccess, message_id: &str, typing: bool) -> Result<Request<Vec<u8>>, String> {
    let mut body = json!({ "messaging_product": "whatsapp", "status": "read", "message_id": message_id });
    if typing {
        body["typing_indicator"] = json!({ "type": "text" });
    }
    post(access, &body)
}

/// Reads the answer to [`message`].
pub fn outcome(status: u16, body: &[u8]) -> SendOutcome {
    let answer = parse(body).unwrap_or_default();
    let error = &answer["error"];
    match (status, text(&answer["messages"][0]["id"])) {
        (200..=299, Some(id)) => SendOutcome::Accepted(Accepted {
            channel_message_id: id.to_owned(),
            phone: text(&answer["contacts"][0]["wa_id"]).map(str::to_owned),
        }),
        // Without Meta's code, a 5xx may be a gateway's that lost the answer to a send that worked.
        (300..=499, _) => SendOutcome::Refused(errors::read(error, Some(status))),
        _ if text(&error["code"]).is_some() => SendOutcome::Refused(errors::read(error, Some(status))),
        _ => SendOutcome::Unknown,
    }
}

fn post(access: &ChannelAccess, body: &Value) -> Result<Request<Vec<u8>>, String> {
    graph::post(access, &graph::url(access, &[&access.external_id, "messages"])?, body)
}

fn text_payload(body: &str) -> Result<Value, String> {
    match length::units(body) {
        _ if body.trim().is_empty() => Err("the text is empty".to_owned()),
        units if units > MAX_TEXT => Err(format!("the text has {units} characters, over WhatsApp's {MAX_TEXT}")),
        _ => Ok(json!({ "body": body, "preview_url": false })),
    }
}

fn template_payload(document: &str, callback_data: &str) -> Result<Value, String> {
    let template = serde_json::from_str(document).map(Value::Object);
    let mut template = template.map_err(|error| format!("the template is not a JSON object: {error}"))?;
    for component in template.get_mut("components").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(payload) = component.pointer_mut("/parameters/0/payload").filter(|payload| *payload == OWN_PAYLOAD)
        {
            *payload = format!("{OWN_PAYLOAD}{}", read_callback_data(callback_data).0).into();
        }
    }
    Ok(template)
}

fn file_payload(LinkedFile { kind, url, filename, caption }: &LinkedFile) -> (&'static str, Value) {
    let filename = Some(filename).filter(|_| *kind == FileKind::Document);
    (kind.name(), without_nulls(json!({ "link": url, "caption": caption, "filename": filename })))
}

fn request_payload(kind: &str, action: &str, body: &str) -> (&'static str, Value) {
    ("interactive", json!({ "type": kind, "body": { "text": body }, "action": { "name": action } }))
}

fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    object
}
