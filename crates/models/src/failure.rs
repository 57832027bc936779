//! Classes a failed call by what might cure it. Vendors' error bodies are alike enough to share one reader.

use std::time::Duration;

use http::HeaderMap;
use jiff::fmt::rfc2822::DateTimeParser;
use recado_types::common::Tokens;
use serde_json::Value;

use crate::Remedy;
use crate::reply::{list, text};

#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: FailureKind,
    /// Short, and without the provider's key.
    pub message: String,
    pub retry_after: Option<Duration>,
    /// What the vendor billed all the same.
    pub tokens: Option<Tokens>,
    /// For [`crate::Model::remedy_for`].
    pub(crate) remedies: Vec<Remedy>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// Waiting may cure it.
    Outage,
    /// The model's mistake: ask again.
    BadGeneration,
    /// Only a shorter request helps.
    ContextOverflow,
    /// Try once more with no vendor state.
    StateRejected,
    /// The vendor will never take this request.
    Rejected,
    /// The key, quota, address or model name needs a person.
    Account,
}

const ACCOUNT_CODES: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_not_active",
    "billing_error",
    "spend_limit_exceeded",
    "usage_limit_exceeded",
    "spend_limit_reached",
    "invalid_api_key",
    "model_not_found",
    "model_decommissioned",
    "invalid_model",
    "failed_precondition",
];
const ACCOUNT_WORDS: &[&str] = &[
    "credit balance",
    "api key not valid",
    "api key expired",
    "incorrect api key",
    "api usage limits",
    "not a valid model",
    "model not exist",
];
const OVERFLOW_CODES: &[&str] = &["context_length_exceeded", "exceed_context_size_error"];
const OVERFLOW_WORDS: &[&str] = &[
    "context length",
    "context window",
    "context size",
    "context limit",
    "prompt is too long",
    "maximum prompt length",
    "request too large",
    "input token count",
    "reduce the length",
];
const STATE_WORDS: &[&str] = &[
    "signature",
    "`thinking`",
    "thinking block",
    "redacted_thinking",
    "'reasoning' item",
    "type 'reasoning'",
    "item with id",
    "encrypted content",
    "encrypted_content",
    "reasoning_content",
    "reasoning_details",
    "reasoning details",
];
const GENERATION_CODES: &[&str] = &["tool_use_failed", "output_parse_failed"];
/// Ollama and llama.cpp answer 500 when the model garbles a call.
const GENERATION_WORDS: &[&str] = &["parsing tool call", "parse tool call", "failed to parse input"];
/// Their other 500s that never clear.
const LOCAL_SERVER_WORDS: &[&str] = &["jinja", "chat template", "roles must alternate", "image input is not supported"];

const MESSAGE_FIELDS: [&str; 5] = ["message", "msg", "status_msg", "error_msg", "detail"];
/// For an error sent with a 200: the status that its codes or words stand for. The first that fits decides.
const MEANINGS: [(u16, &[&str]); 5] = [
    (500, &["server error", "internal"]),
    (429, &["rate limit", "too many requests", "overloaded", "try again", "retry", "timeout", "timed out", "temporar"]),
    (
        401,
        &[
            "authentic",
            "authoriz",
            "api key",
            "apikey",
            "permission",
            "forbidden",
            "access denied",
            "not found",
            "unexpected endpoint",
        ],
    ),
    (
        402,
        &[
            "insufficient",
            "balance",
            "credit",
            "billing",
            "payment",
            "does not exist",
            "no such model",
            "unknown model",
        ],
    ),
    (
        400,
        &[
            "invalid",
            "bad request",
            "badrequest",
            "unsupported",
            "not support",
            "policy",
            "mismatch",
            "validation",
            "image",
        ],
    ),
];

const MAX_WAIT_SECONDS: f64 = 86_400.0;
const MAX_MESSAGE_CHARS: usize = 500;
/// A word that shares this many bytes running with the key is taken for a quotation of it.
const KEY_FRAGMENT: usize = 8;

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), retry_after: None, tokens: None, remedies: Vec::new() }
    }

    /// For an error status, or a 200 that holds `error`. `body` is null if the bytes are not JSON.
    pub(crate) fn of_response(response: &http::Response<Vec<u8>>, body: &Value, now_ms: Option<i64>) -> Self {
        let error = error_in(body);
        let status = response.status().as_u16();
        let said = if body.is_null() { String::from_utf8_lossy(response.body()).into_owned() } else { words(error) };
        let meant = if response.status().is_success() { status_within(error, &said) } else { status };
        let kind = match (classify(meant, error, &said), header(response.headers(), "x-should-retry")) {
            (FailureKind::Outage, Some("false")) => FailureKind::Rejected,
            (FailureKind::Rejected | FailureKind::Account, Some("true")) => FailureKind::Outage,
            (kind, _) => kind,
        };
        let retry_after = retry_after(response.headers(), error, now_ms).filter(|_| kind == FailureKind::Outage);
        let is_refusal = matches!(kind, FailureKind::Rejected | FailureKind::StateRejected);
        let remedies = if is_refusal { Remedy::called_for(error, &said) } else { Vec::new() };
        Self { retry_after, remedies, ..Self::new(kind, format!("HTTP {status}: {}", said.trim())) }
    }

    /// A 200 with no reply may say why, in another place than `error`.
    pub(crate) fn explained_by(self, response: &http::Response<Vec<u8>>, body: &Value, now_ms: Option<i64>) -> Self {
        let places = [&body["choices"][0]["error"], &body["base_resp"], error_in(body)];
        match places.into_iter().find(|place| MESSAGE_FIELDS.iter().any(|field| place[field].is_string())) {
            Some(error) if self.kind == FailureKind::Outage => Self::of_response(response, error, now_ms),
            _ => self,
        }
    }

    /// Vendors quote a refused key, whole or in part.
    pub(crate) fn masked(self, key: &str) -> Self {
        let key = key.trim();
        let whole = if key.len() >= KEY_FRAGMENT { self.message.replace(key, "[key]") } else { self.message };
        // Cut only after masking, or the cut could leave a piece of the key too short to recognise.
        let head: String = whole.chars().take(2 * MAX_MESSAGE_CHARS).collect();
        let ends_word = |letter: char| !letter.is_ascii_alphanumeric() && !"_-*".contains(letter);
        let pieces = head.split_inclusive(ends_word).flat_map(|piece| {
            let word = piece.trim_end_matches(ends_word);
            [if quotes(word, key) { "[key]" } else { word }, piece.strip_prefix(word).unwrap_or_default()]
        });
        Self { message: pieces.flat_map(str::chars).take(MAX_MESSAGE_CHARS).collect(), ..self }
    }
}

fn quotes(word: &str, key: &str) -> bool {
    let in_key = |fragment: &[u8]| key.as_bytes().windows(KEY_FRAGMENT).any(|part| part == fragment);
    !word.is_empty() && (word == key || word.contains("***") || word.as_bytes().windows(KEY_FRAGMENT).any(in_key))
}

/// Gemini's compatible endpoint wraps the body in a list, and Mistral has no `error` around its fields.
pub(crate) fn error_in(body: &Value) -> &Value {
    let body = body.get(0).unwrap_or(body);
    body.get("error").filter(|error| !error.is_null()).unwrap_or(body)
}

fn words(error: &Value) -> String {
    let message = error.as_str().or_else(|| MESSAGE_FIELDS.iter().find_map(|field| error[field].as_str()));
    let message = message.map_or_else(|| error.to_string(), str::to_owned);
    match error["metadata"]["raw"].as_str() {
        Some(upstream) => format!("{message}: {upstream}"),
        None => message,
    }
}

/// The status that an error sent with a 200 stands for.
fn status_within(error: &Value, said: &str) -> u16 {
    let fields = ["code", "status", "status_code", "http_code", "type"].map(|field| &error[field]);
    let number = |field: &&Value| field.as_u64().and_then(|code| code.try_into().ok()).or(text(field).parse().ok());
    if let Some(status) = fields.iter().filter_map(number).find(|status| (400..600).contains(status)) {
        return status;
    }
    let meaning = |words: &str| {
        let words = words.to_lowercase().replace('_', " ");
        MEANINGS.iter().find(|(_, known)| known.iter().any(|known| words.contains(known))).map(|(status, _)| *status)
    };
    // A gateway's own code is often a catch-all, so the words count too.
    meaning(&fields.map(text).join(" ")).or_else(|| meaning(said)).unwrap_or(500)
}

fn classify(status: u16, error: &Value, said: &str) -> FailureKind {
    let said = said.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| said.contains(phrase));
    let codes = [&error["code"], &error["type"], &error["status"], &error["details"]["error_code"]];
    let codes = codes.map(|code| text(code).to_ascii_lowercase());
    let coded = |endings: &[&str]| codes.iter().any(|code| endings.iter().any(|ending| code.ends_with(ending)));
    match status {
        _ if coded(ACCOUNT_CODES) || out_of_gemini_quota(error) => FailureKind::Account,
        _ if coded(GENERATION_CODES) => FailureKind::BadGeneration,
        _ if coded(OVERFLOW_CODES) => FailureKind::ContextOverflow,
        400 if says(ACCOUNT_WORDS) => FailureKind::Account,
        400 | 413 | 422 | 500 if says(OVERFLOW_WORDS) => FailureKind::ContextOverflow,
        429 if said.starts_with("request too large") => FailureKind::ContextOverflow,
        400 | 404 | 422 if says(STATE_WORDS) => FailureKind::StateRejected,
        // OpenRouter's answer to a picture for a text-only model.
        404 if says(&["image input"]) => FailureKind::Rejected,
        500 if says(GENERATION_WORDS) => FailureKind::BadGeneration,
        500 if says(LOCAL_SERVER_WORDS) => FailureKind::Rejected,
        300..=399 | 401..=405 | 407 | 410 | 501 => FailureKind::Account,
        // 498 is Groq's "no capacity", and 499 Gemini's "cancelled".
        408 | 409 | 425 | 429 | 498 | 499 => FailureKind::Outage,
        400..=499 => FailureKind::Rejected,
        _ => FailureKind::Outage,
    }
}

/// A daily or zero quota comes with a short `retryDelay` like any other, but waiting that long cures nothing.
fn out_of_gemini_quota(error: &Value) -> bool {
    let mut violations = list(&error["details"]).iter().flat_map(|detail| list(&detail["violations"]));
    violations.any(|violation| text(&violation["quotaId"]).contains("PerDay") || violation["quotaValue"] == "0")
}

fn retry_after(headers: &HeaderMap, error: &Value, now_ms: Option<i64>) -> Option<Duration> {
    let number = |text: &str| text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    let until = |date: &str| {
        let at = DateTimeParser::new().parse_timestamp(date).ok()?;
        Some(at.as_millisecond().saturating_sub(now_ms?) as f64 / 1000.0)
    };
    let in_body = |detail: &Value| number(text(&detail["retryDelay"]).strip_suffix('s')?);
    let seconds = header(headers, "retry-after-ms")
        .and_then(|ms| Some(number(ms)? / 1000.0))
        .or_else(|| header(headers, "retry-after").and_then(|wait| number(wait).or_else(|| until(wait))))
        .or_else(|| list(&error["details"]).iter().find_map(in_body))?;
    Duration::try_from_secs_f64(seconds.clamp(0.0, MAX_WAIT_SECONDS)).ok()
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}
