//! The usual ways to say no in a 2xx.

use serde_json::Value;

use super::keys::{self, ERROR, Fields, HTTP_STATUS, ID, OK, STATUS, SUCCESS, WENT_WELL, holds, says, truth, under};
use crate::words::{Words, fold, is_in};

/// These speak of the call.
const ERRED: &str = "error errors err erro fehler fail ko nok";
/// These may speak of a record instead.
const FAILED: &str =
    "failed failure errored unsuccessful fallo fallido fallida falha falhou fehlgeschlagen rejected declined
    denied refused rechazado rechazada denegado denegada recusado recusada rejeitado rejeitada negado negada abgelehnt";
/// A write that ends in one of these did nothing, though a look-up that does has its answer.
const UNMET: &str = "conflict invalid unavailable notavailable notfound notallowed forbidden unauthorized slottaken
    nodisponible indisponivel nichtverfugbar nichtverfuegbar";
const DONE: &str = "ok success succeeded done complete completed created confirmed booked approved exito exitoso confirmado
    confirmada reservado reservada agendado agendada aprobado aprovado sucesso erfolgreich bestatigt bestaetigt gebucht";
const REFUSING_STATUSES: &str = "400 401 402 403 404 405 409 410 412 422 429 500 503";

/// How a body said no. It goes to the tenant's log, so it never quotes the body.
pub type Refusal = &'static str;

pub const DENIED: Refusal = "success: false";
pub const BAD_STATUS: Refusal = "a status that says it failed";
pub const AN_ERROR: Refusal = "an error";

/// `may_echo` tells a status that the call itself may have set, as when staff reject an order.
pub fn of_write(fields: &Fields, may_echo: impl Fn(&str) -> bool) -> Option<Refusal> {
    let is_bad = |status: &str| {
        let words = Words::of(status);
        let is_plain = words.iter().count() <= 3 && !words.has("no not without sin sem ohne kein* confirmed booked");
        (is_in(&fold(status), UNMET) || (is_plain && (words.has(ERRED) || words.has(FAILED)))) && !may_echo(status)
    };
    match () {
        () if [SUCCESS, OK, WENT_WELL].iter().any(|keys| says(fields, keys, false)) => Some(DENIED),
        () if under(fields, STATUS).any(|status| status == false || status.as_str().is_some_and(is_bad)) => {
            Some(BAD_STATUS)
        }
        () if keys::is_bare(fields) && has_http_status(fields, REFUSING_STATUSES) => Some(BAD_STATUS),
        () => None,
    }
}

/// `is_record` says that the body has what was looked up, whose own status or error is part of the answer.
pub fn of_read(fields: &Fields, is_record: bool, is_listed: bool) -> Option<Refusal> {
    let erred = |status: &Value| status.as_str().is_some_and(|status| is_in(&fold(status), ERRED));
    let failed = |status: &Value| status.as_str().is_some_and(|status| is_in(&fold(status), FAILED));
    match () {
        () if says(fields, SUCCESS, false) && !(is_listed && is_record) => Some(DENIED),
        () if is_record || is_affirmed(fields) || under(fields, STATUS).any(failed) => None,
        () if says(fields, OK, false) => Some(DENIED),
        () if under(fields, STATUS).any(erred) || has_http_status(fields, REFUSING_STATUSES) => Some(BAD_STATUS),
        () => has_error(fields).then_some(AN_ERROR),
    }
}

/// Text such as `Error: no such slot`, or JSON that is broken or follows a warning.
pub fn of_text(text: &str, writes: bool) -> Option<Refusal> {
    let packed = text.split_whitespace().collect::<String>().to_ascii_lowercase();
    let label = packed.split([':', '!']).next().unwrap_or_default().trim_end_matches(|c: char| !c.is_alphabetic());
    match () {
        () if packed.contains(r#""success":false"#) => Some(DENIED),
        () if writes && (is_in(label, ERRED) || is_in(label, FAILED)) => Some(AN_ERROR),
        () => None,
    }
}

/// An answer that is nothing but a message such as "Slot not available".
pub fn is_lone_regret(fields: &Fields) -> bool {
    const REGRETS: [&str; 10] = [
        "not available",
        "unavailable",
        "could not",
        "already taken",
        "no disponible",
        "no se pudo",
        "indisponível",
        "não foi possível",
        "nicht verfügbar",
        "nicht möglich",
    ];
    let message = fields.get("message").and_then(Value::as_str).filter(|text| fields.len() == 1 && text.len() <= 60);
    message.is_some_and(|text| !text.contains(',') && REGRETS.iter().any(|regret| text.to_lowercase().contains(regret)))
}

pub fn has_error(fields: &Fields) -> bool {
    under(fields, ERROR).any(is_error)
}

fn is_error(value: &Value) -> bool {
    match value {
        Value::String(text) if is_in(&text.trim().to_lowercase(), "none null ok success -") => false,
        Value::Array(items) => items.iter().any(is_error),
        Value::Object(fields) => !says(fields, "code codigo", false) && fields.values().any(is_error),
        _ => holds(value) && truth(value) != Some(false),
    }
}

pub fn has_http_status(fields: &Fields, statuses: &str) -> bool {
    let is_listed = |value: &Value| match value {
        Value::Number(number) => is_in(number.as_str(), statuses),
        Value::String(text) => is_in(text, statuses),
        _ => false,
    };
    under(fields, HTTP_STATUS).any(is_listed)
}

pub fn is_affirmed(fields: &Fields) -> bool {
    says(fields, SUCCESS, true) || says(fields, OK, true)
}

pub fn is_done(fields: &Fields) -> bool {
    under(fields, STATUS).filter_map(Value::as_str).any(|status| is_in(&fold(status), DONE))
}

pub fn has_id(fields: &Fields) -> bool {
    // A JSON-RPC id is the request's own.
    !fields.contains_key("jsonrpc") && under(fields, ID).any(|id| holds(id) && truth(id) != Some(false))
}
