//! Requests to the Send API, and what their answers mean.

use recado_types::conversation::{Contact, Menu, MenuOption, Refusal, Remedy, RichContent};
use recado_types::plan::ChannelAccess;
use recado_types::sending::{Accepted, Outgoing, SendOutcome};
use serde_json::{Value, json};

use super::Platform;
use crate::Request;
use crate::meta::graph;
use crate::meta::json::{integer, parse, text};
use crate::text::Limit;
use crate::text::length::{clip, units};

const MOST_QUICK_REPLIES: usize = 13;
const LONGEST_TITLE: usize = 20;
const LONGEST_DETAIL: usize = 1000;

pub fn message<P: Platform>(Outgoing { to, text, rich, access, .. }: &Outgoing) -> Result<Request, String> {
    let message = match rich {
        Some(RichContent::Menu(menu)) if menu.options.len() <= MOST_QUICK_REPLIES => {
            quick_replies(menu, text, P::LIMIT)
        }
        _ => json!({ "text": text }),
    };
    post::<P>(access, to, json!({ "messaging_type": "RESPONSE", "message": message }))
}

pub fn typing<P: Platform>(access: &ChannelAccess, to: &Contact) -> Result<Request, String> {
    post::<P>(access, to, json!({ "sender_action": "typing_on" }))
}

/// Labels that a button would cut short are written out too, if there is room.
fn quick_replies(Menu { body, options, .. }: &Menu, numbered: &str, limit: Limit) -> Value {
    let is_numbered = options.iter().any(|option| units(&option.label) > LONGEST_TITLE) && limit.allows(numbered);
    let reply = |(MenuOption { id, label }, place): (&MenuOption, u32)| {
        let title = if is_numbered { format!("{place}. {label}") } else { label.clone() };
        json!({ "content_type": "text", "title": clip(&title, LONGEST_TITLE), "payload": id })
    };
    json!({ "text": if is_numbered { numbered } else { body }, "quick_replies": Value::from_iter(options.iter().zip(1..).map(reply)) })
}

fn post<P: Platform>(access: &ChannelAccess, to: &Contact, mut body: Value) -> Result<Request, String> {
    body["recipient"] = json!({ "id": to.user_id.as_ref().ok_or("the contact has no id")? });
    graph::post(access, &graph::url(access, &[P::sender(access), "messages"])?, &body)
}

pub fn outcome(status: u16, body: &[u8]) -> SendOutcome {
    let answer = parse(body).unwrap_or_default();
    match (status, text(&answer["message_id"])) {
        (200..=299, Some(id)) => SendOutcome::Accepted(Accepted { channel_message_id: id.to_owned(), phone: None }),
        (300..=499, _) => SendOutcome::Refused(refusal(status, &answer["error"])),
        // It may have gone all the same, and then its echo will say so.
        _ => SendOutcome::Unknown,
    }
}

fn refusal(status: u16, error: &Value) -> Refusal {
    let code = integer(&error["code"]);
    let remedy = match code {
        // A complaint about a token may quote it.
        Some(102 | 190) => {
            return Refusal {
                code,
                detail: "The access token is expired or invalid".into(),
                remedy: Remedy::HoldNumber,
            };
        }
        Some(4 | 17 | 32 | 613 | 80001 | 80002 | 80006) => Remedy::SlowNumber,
        Some(1 | 2 | 1200) => Remedy::RetryFewTimes,
        _ if status == 429 || error["is_transient"] == true => Remedy::Retry,
        _ => Remedy::Fail,
    };
    let detail = text(&error["message"])
        .map_or_else(|| format!("Meta answered HTTP {status}"), |words| clip(words, LONGEST_DETAIL));
    Refusal { code, detail, remedy }
}
