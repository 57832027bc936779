//! The outcome contract, for one source's answer.

use serde_json::{Map, Value, json};

use super::body::Body;
use super::{Answer, Outcome, Status, cut};
use crate::Declaration;
use crate::declaration::Source;

pub const APOLOGISE: &str =
    "Apologise to the customer and offer a call back. Do not say that it was done, and do not make up a result.";
pub const DO_NOT_CLAIM: &str = "It may or may not have been done. Do not say either, and do not try again. Apologise to the \
    customer, say that the team will check it, and offer a call back.";

pub struct Verdict {
    pub status: Status,
    pub shown: Value,
    pub http_status: Option<u16>,
    pub error: Option<String>,
}

impl Verdict {
    pub fn unknown(cause: String) -> Self {
        let error = format!("The outcome is unknown: {cause}.");
        let shown = json!({ "outcome": "unknown", "error": error, "instruction": DO_NOT_CLAIM });
        Self { status: Status::Unknown, shown, http_status: None, error: Some(cause) }
    }

    fn unavailable(cause: String, advice: Option<&String>) -> Self {
        let error = advice.cloned().unwrap_or_else(|| format!("The call failed: {cause}."));
        let shown = json!({ "success": false, "error": error, "instruction": APOLOGISE });
        Self { status: Status::Failed, shown, http_status: None, error: Some(cause) }
    }

    pub fn into_outcome(self, remembered: Map<String, Value>) -> Outcome {
        let Self { status, shown, http_status, error } = self;
        Outcome { status, shown: cut::fit(shown, status), remembered, http_status, error }
    }
}

impl Declaration {
    /// The verdict and, after a success, the whole JSON body.
    pub(super) fn judge(&self, source: &Source, answer: &Answer) -> (Verdict, Option<Value>) {
        let writes = self.writes(source);
        let in_doubt =
            |cause: String, advice| if writes { Verdict::unknown(cause) } else { Verdict::unavailable(cause, advice) };
        let (status, body) = match answer {
            Answer::NotSent(cause) => return (Verdict::unavailable(cause.clone(), self.errors.get("default")), None),
            Answer::Broken(cause) => return (in_doubt(cause.clone(), self.errors.get("default")), None),
            Answer::TimedOut => {
                let cause = format!("the endpoint did not answer within {} ms", self.timeout().as_millis());
                return (in_doubt(cause, self.errors.get("timeout").or(self.errors.get("default"))), None);
            }
            Answer::TooLarge { status } => (*status, None),
            Answer::Received { status, content_type, body } => (*status, Some(Body::read(content_type, body))),
        };
        let advice = [status.to_string(), format!("{}xx", status / 100), "default".into()];
        let advice = advice.iter().find_map(|key| self.errors.get(key));
        let answered = format!("the endpoint answered {status}");
        let mut whole = None;
        let verdict = match (status, body) {
            (200..300, None) if writes => Verdict::unknown("the answer was larger than 1 MiB and was not read".into()),
            (200..300, None) => {
                let cause = "the answer was too large to read (over 1 MiB)";
                let instruction = format!("If the arguments allow it, ask for less. Otherwise: {APOLOGISE}");
                let shown = json!({ "success": false, "error": format!("The call failed: {cause}."), "instruction": instruction });
                Verdict { shown, ..Verdict::unavailable(cause.into(), None) }
            }
            (200..300, Some(body)) if body.denies_success() => {
                self.declined(source, &body, format!("{answered} with success: false"), advice)
            }
            (200..300, Some(body)) => {
                let shown = match (self.visible(source, &body), &body) {
                    (Value::Object(fields), Body::Json(_)) if !fields.is_empty() => fields.into(),
                    (list @ Value::Array(_), _) => list,
                    (other, _) => led_by_success(true, other).into(),
                };
                whole = body.into_json();
                Verdict { status: Status::Succeeded, shown, http_status: None, error: None }
            }
            // A gateway gave up waiting, or a redirect leaves open whether the write was done first.
            (302 | 303 | 504, _) => in_doubt(answered, advice),
            (400..500, body) if !matches!(status, 401 | 407 | 408 | 429) => {
                self.declined(source, &body.unwrap_or(Body::Empty), answered, advice)
            }
            // The body of such an answer is for the tenant's developers, and may be a stack trace.
            _ => Verdict::unavailable(answered, advice),
        };
        (Verdict { http_status: Some(status), ..verdict }, whole)
    }

    /// The endpoint said no, and its own words go to the model unchanged.
    fn declined(&self, source: &Source, body: &Body, cause: String, advice: Option<&String>) -> Verdict {
        let mut shown = led_by_success(false, self.visible(source, body));
        match advice {
            Some(advice) if shown.contains_key("error") => shown.insert("instruction".into(), advice.as_str().into()),
            Some(advice) => shown.insert("error".into(), advice.as_str().into()),
            None if shown.contains_key("error") => None,
            None => shown.insert("error".into(), format!("The call failed: {cause}.").into()),
        };
        Verdict { status: Status::Failed, shown: shown.into(), http_status: None, error: Some(cause) }
    }
}

fn led_by_success(success: bool, shown: Value) -> Map<String, Value> {
    let mut fields = match shown {
        Value::Object(fields) => fields,
        other => Map::from_iter([("result".into(), other)]),
    };
    fields.shift_insert(0, "success".into(), success.into());
    fields
}
