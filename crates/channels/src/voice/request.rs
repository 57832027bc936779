//! A platform's chat request. It holds the whole call, of which only the caller's last words are news: its prompt and
//! its copy of the agent's replies are never read as evidence.

use http::HeaderMap;
use recado_types::common::FieldError;
use recado_types::incoming::{Arrival, Transfer};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::functions::{self, Functions};
use crate::call::{self, LONGEST_ID, TRANSFER_TO};
use crate::meta::json::{items, text};
use crate::settings::Config;

/// In bytes. Of more, the end is kept.
const LONGEST_UTTERANCE: usize = 8000;
const TRAIL_WORDS: usize = 100;

pub struct Request {
    pub asked: Asked,
    pub streams: bool,
    pub caller_id: Option<String>,
    pub(super) functions: Functions,
    /// What the platform has spoken since the caller's last words.
    pub(super) spoken: String,
}

pub enum Asked {
    /// The caller has not spoken yet.
    Greeting,
    /// The call has been hung up.
    Nothing,
    /// With its trail: a request whose last hash is in another's holds only the start of what that one does.
    Answer(Box<Arrival>, Transfer, Vec<u32>),
}

impl Request {
    pub fn read(headers: &HeaderMap, body: &Value, config: &Config) -> Result<Self, FieldError> {
        let header = |name| headers.get(name)?.to_str().ok().map(str::trim).filter(|value| !value.is_empty());
        let caller_id =
            text(&body["customer"]["number"]).or(text(&body["call"]["customer"]["number"])).or(header("x-caller"));
        let functions = Functions::offered(body, TRANSFER_TO.text(config));
        let messages = body["messages"].as_array().ok_or_else(|| FieldError::new("messages", "must be a list"))?;
        let (earlier, utterance, since) = around_last_utterance(messages);
        let called = since.iter().flat_map(|message| items(&message["tool_calls"])).last();
        let called = called.and_then(|call| text(&call["function"]["name"])).unwrap_or_default();
        let asked = if utterance.is_empty() {
            Asked::Greeting
        } else if functions::hangs_up(called) {
            Asked::Nothing
        } else {
            let contact = call::contact(config, call_id(text(&body["call"]["id"]).or(header("x-call-id")))?, caller_id);
            // A platform rewrites the agent's messages when they are interrupted, so only the caller's mark the place.
            let (place, words) = (words_of(earlier, "user"), words_of(utterance, "user"));
            // A refusal would be silence.
            let words = words
                .get(words.floor_char_boundary(words.len().saturating_sub(LONGEST_UTTERANCE))..)
                .unwrap_or_default();
            if functions::transfers(called) {
                let arrival = call::after_transfer(contact, &(place + words), &words_of(since, "tool"));
                Asked::Answer(Box::new(arrival), Transfer::Failed, Vec::new())
            } else {
                let transfer = if functions.can_transfer() { Transfer::Possible } else { Transfer::Impossible };
                Asked::Answer(Box::new(call::arrival(contact, &place, words)), transfer, trail(&place, words))
            }
        };
        let (streams, spoken) = (body["stream"] == true, words_of(since, "assistant"));
        Ok(Self { asked, streams, caller_id: caller_id.map(str::to_owned), functions, spoken })
    }
}

/// A hash of the caller's letters so far, after each of their last words.
fn trail(earlier: &str, words: &str) -> Vec<u32> {
    let said = Vec::from_iter(earlier.split_whitespace().chain(words.split_whitespace()));
    let (mut hasher, mut trail) = (Sha256::new(), Vec::new());
    for (word, left) in said.iter().zip((0..said.len()).rev()) {
        hasher.update(call::letters(word));
        if left < TRAIL_WORDS {
            trail.extend(hasher.clone().finalize().first_chunk().copied().map(u32::from_be_bytes));
        }
    }
    trail
}

fn call_id(given: Option<&str>) -> Result<&str, FieldError> {
    let refuse = |fault| Err(FieldError::new("call.id", fault));
    match given {
        None => refuse("is required, or else the X-Call-Id header: it tells one call from another"),
        Some(id) if id.len() > LONGEST_ID || id.contains(char::is_control) => {
            refuse("must be one line of at most 200 bytes")
        }
        // Every call would share one thread.
        Some(id) if id.contains("{{") || id.starts_with("system__") || matches!(id, "undefined" | "null" | "None") => {
            refuse("is a variable's name, and must be its value")
        }
        Some(id) => Ok(id),
    }
}

/// An utterance is a run of the caller's messages, since a pause can split a sentence.
fn around_last_utterance(messages: &[Value]) -> (&[Value], &[Value], &[Value]) {
    let is_callers = |message: &Value| message["role"] == "user" && !texts(message).is_empty();
    let (through, since) = messages.split_at(messages.iter().rposition(is_callers).map_or(0, |last| last + 1));
    let (earlier, utterance) =
        through.split_at(through.iter().rposition(|message| message["role"] == "assistant").map_or(0, |last| last + 1));
    (earlier, utterance, since)
}

fn words_of(messages: &[Value], role: &str) -> String {
    Vec::from_iter(messages.iter().filter(|message| message["role"] == role).flat_map(texts)).join(" ")
}

fn texts(message: &Value) -> Vec<&str> {
    let parts = items(&message["content"]).iter().map(|part| &part["text"]);
    parts.chain([&message["content"]]).filter_map(text).collect()
}
