//! Requests that connect a number to an app, and that ask how it is.

use recado_types::conversation::{Refusal, Remedy};
use recado_types::plan::ChannelAccess;
use serde_json::{Value, json};

use super::errors;
use crate::Request;
use crate::meta::json::{self, items, text};
use crate::meta::{graph, signature};
use crate::text::length;

/// What Meta answers for an id that does not exist or that the token may not see, and for a wrong proof.
const INVALID_PARAMETER: i64 = 100;
const CONNECTED: &str = "CONNECTED";
const BLOCKED: &str = "BLOCKED";
const LONGEST_OVERRIDE: usize = 200;
const MOST_PROBLEMS: usize = 10;
const PROBLEM_LENGTH: usize = 500;
/// In the order that Meta asks for them.
pub const APP_DATA: [&str; 2] = ["smb_app_state_sync", "history"];

type Built = Result<Request, String>;

pub fn subscribe(access: &ChannelAccess) -> Built {
    graph::post(access, &graph::account_url(access, "subscribed_apps")?, &json!({}))
}

pub fn register(access: &ChannelAccess, pin: &str) -> Built {
    post_to_number(access, "register", &json!({ "messaging_product": "whatsapp", "pin": pin }))
}

/// The number's own, since tenants may share an account. Meta makes the handshake before it answers.
pub fn override_callback(access: &ChannelAccess, callback_url: &str, verify_token: &str) -> Built {
    if callback_url.len() > LONGEST_OVERRIDE {
        return Err(format!("the webhook's URL is over Meta's {LONGEST_OVERRIDE} characters"));
    }
    let configuration = json!({ "override_callback_uri": callback_url, "verify_token": verify_token });
    let url = graph::url(access, &[&access.external_id])?;
    graph::post(access, &url, &json!({ "webhook_configuration": configuration }))
}

pub fn request_app_data(access: &ChannelAccess, sync_type: &str) -> Built {
    post_to_number(access, "smb_app_data", &json!({ "messaging_product": "whatsapp", "sync_type": sync_type }))
}

fn post_to_number(access: &ChannelAccess, edge: &str, body: &Value) -> Built {
    graph::post(access, &graph::url(access, &[&access.external_id, edge])?, body)
}

/// The answer's `access_token` is the client's. Only `api_base_url` is taken from `access`.
pub fn exchange_code(access: &ChannelAccess, app_id: &str, app_secret: &str, code: &str) -> Built {
    let mut url = graph::url(access, &["oauth", "access_token"])?;
    url.query_pairs_mut().extend_pairs([("client_id", app_id), ("client_secret", app_secret), ("code", code)]);
    graph::get_unauthorized(&url)
}

pub fn granted_token(answer: &Value) -> Option<&str> {
    text(&answer["access_token"])
}

pub fn list_numbers(access: &ChannelAccess) -> Built {
    let mut url = graph::account_url(access, "phone_numbers")?;
    url.query_pairs_mut().extend_pairs([("fields", "id,display_phone_number,status"), ("limit", "100")]);
    graph::get(access, &url)
}

pub struct Listed<'a> {
    pub id: &'a str,
    pub number: &'a str,
    pub is_connected: bool,
}

pub fn listed_numbers(answer: &Value) -> Vec<Listed<'_>> {
    let listed = items(&answer["data"]).iter().filter_map(|item| {
        let (id, number) = (text(&item["id"])?, text(&item["display_phone_number"])?);
        Some(Listed { id, number, is_connected: item["status"] == CONNECTED })
    });
    listed.collect()
}

pub fn read_health(access: &ChannelAccess) -> Built {
    let mut url = graph::url(access, &[&access.external_id])?;
    url.query_pairs_mut().append_pair("fields", "status,health_status");
    graph::get(access, &url)
}

/// Meta refuses it unless the secret is that of the app whose token this is.
pub fn prove_secret(access: &ChannelAccess, app_secret: &str) -> Built {
    let proof = signature::proof(app_secret, access.access_token.trim()).ok_or("access_token is not a token")?;
    let mut url = graph::url(access, &[&access.external_id])?;
    url.query_pairs_mut().extend_pairs([("fields", "id"), ("appsecret_proof", &proof)]);
    graph::get(access, &url)
}

pub fn is_wrong_proof(refusal: &Refusal) -> bool {
    refusal.code == Some(INVALID_PARAMETER)
}

/// Reads a failed `read_health`: whether the credentials are at fault, and why, in words that are not Meta's.
pub fn blame(status: u16, refusal: &Refusal) -> (bool, String) {
    let (at_fault, meaning) = match (refusal.remedy, refusal.code) {
        (Remedy::HoldNumber, _) => (true, "the token is expired, invalid or lacks a permission"),
        (_, Some(INVALID_PARAMETER)) => (true, "the token knows no such phone_number_id"),
        _ => (false, "the number could not be read"),
    };
    let code = refusal.code.map(|code| format!(", error {code}")).unwrap_or_default();
    (at_fault, format!("{meaning} (HTTP {status}{code})"))
}

pub struct Health {
    pub status: Option<String>,
    pub can_send_message: Option<String>,
    /// In Meta's words.
    pub problems: Vec<String>,
}

impl Health {
    pub fn read(answer: &Value) -> Self {
        let (health, word) = (&answer["health_status"], |value| text(value).map(|word| length::clip(word, 40)));
        let problems = items(&health["entities"]).iter().flat_map(|entity| {
            let errors = items(&entity["errors"]).iter().map(|error| {
                let parts = [&error["error_description"], &error["possible_solution"]].into_iter().filter_map(text);
                Vec::from_iter(parts).join(" ")
            });
            let notes = items(&entity["additional_info"]).iter().filter_map(text).map(str::to_owned);
            let about = text(&entity["entity_type"]).unwrap_or("NUMBER");
            errors.chain(notes).map(move |problem| length::clip(&format!("{about}: {problem}"), PROBLEM_LENGTH))
        });
        Self {
            status: word(&answer["status"]),
            can_send_message: word(&health["can_send_message"]),
            problems: problems.take(MOST_PROBLEMS).collect(),
        }
    }

    pub fn is_connected(&self) -> bool {
        self.status.as_deref() == Some(CONNECTED)
    }

    /// Why nothing can be sent, if that is so.
    pub fn obstacle(&self) -> Option<String> {
        match self.status.as_deref() {
            Some(status) if status != CONNECTED => Some(format!("the number's status is {status}, not {CONNECTED}")),
            _ => (self.can_send_message.as_deref() == Some(BLOCKED)).then(|| "Meta has blocked its messages".into()),
        }
    }
}

/// The JSON of a successful answer, or why it is not one.
pub fn answer(status: u16, body: &[u8]) -> Result<Value, Refusal> {
    let answer = json::parse(body).unwrap_or_default();
    let is_success = (200..300).contains(&status) && answer.is_object() && answer["success"] != false;
    if is_success { Ok(answer) } else { Err(errors::read(&answer["error"], Some(status))) }
}
