//! Requests that send to a customer, and what their answers mean.

mod menu;

use http::Request;
use recado_types::plan::ChannelAccess;
use serde_json::{Value, json};

use crate::contact::Contact;
use crate::errors::Refusal;
use crate::format::MAX_TEXT;
use crate::json::{parse, text};
use crate::{graph, length};

const MAX_CALLBACK_DATA: usize = 512;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content<'a> {
    /// One part from [`crate::format`].
    Text(&'a str),
    /// Meta's template object as JSON, from [`crate::template::check`].
    Template(&'a str),
    /// Each option is an id and a label. `button` is the label that opens a list.
    Menu { body: &'a str, button: &'a str, options: &'a [(String, String)] },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    /// `wa_id` is WhatsApp's own spelling of the recipient.
    Accepted {
        message_id: String,
        wa_id: Option<String>,
    },
    Refused(Refusal),
    /// It may have gone out, so sending again could say it twice.
    Unknown,
}

/// `entry_id` comes back in the message's statuses, which is how a send whose answer was lost is reconciled.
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
        Content::Template(document) => ("template", template_payload(document)?),
        Content::Menu { body, button, options } => match menu::interactive(body, button, options) {
            Some(interactive) => ("interactive", interactive),
            None => ("text", text_payload(&menu::numbered(body, options))?),
        },
    };
    let body = json!({
        "messaging_product": "whatsapp",
        "recipient_type": "individual",
        address_field: address,
        "type": kind,
        kind: payload,
        "biz_opaque_callback_data": entry_id,
    });
    post(access, &body)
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
pub fn outcome(status: u16, body: &[u8]) -> Outcome {
    let answer = parse(body).unwrap_or_default();
    let error = &answer["error"];
    match (status, text(&answer["messages"][0]["id"])) {
        (200..=299, Some(id)) => Outcome::Accepted {
            message_id: id.to_owned(),
            wa_id: text(&answer["contacts"][0]["wa_id"]).map(str::to_owned),
        },
        // Without Meta's code, a 5xx may be a gateway's that lost the answer to a send that worked.
        (300..=499, _) => Outcome::Refused(Refusal::read(error, Some(status))),
        _ if text(&error["code"]).is_some() => Outcome::Refused(Refusal::read(error, Some(status))),
        _ => Outcome::Unknown,
    }
}

fn post(access: &ChannelAccess, body: &Value) -> Result<Request<Vec<u8>>, String> {
    graph::post(access, &graph::url(access, &[&access.phone_number_id, "messages"])?, body)
}

fn text_payload(body: &str) -> Result<Value, String> {
    match length::units(body) {
        _ if body.trim().is_empty() => Err("the text is empty".to_owned()),
        units if units > MAX_TEXT => Err(format!("the text has {units} characters, over WhatsApp's {MAX_TEXT}")),
        _ => Ok(json!({ "body": body, "preview_url": false })),
    }
}

fn template_payload(document: &str) -> Result<Value, String> {
    serde_json::from_str(document)
        .map(Value::Object)
        .map_err(|error| format!("the template is not a JSON object: {error}"))
}
