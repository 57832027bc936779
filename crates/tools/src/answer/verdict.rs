//! The outcome contract, for one source's answer.

use serde_json::{Map, Value, json};

use super::body::Body;
use super::reading::{Reader, Reading};
use super::{Answer, Outcome, Status, cut, keys, reason};
use crate::declaration::Source;
use crate::{Declaration, Redactor};

pub const APOLOGISE: &str =
    "Apologise to the customer and offer a call back. Do not say that it was done, and do not make up a result.";
pub const DO_NOT_CLAIM: &str = "It may or may not have been done. Do not say either, and do not try again. Apologise to the \
    customer, say that the team will check it, and offer a call back.";
pub const ONLY_REQUESTED: &str = "It was requested and is not done yet. Tell the customer that it was requested, and what \
    it awaits if that is shown. Never say that it is done, and do not request it again.";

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

    pub fn is_accepted(&self) -> bool {
        matches!(self.status, Status::Succeeded | Status::Pending)
    }

    pub fn into_outcome(self, remembered: Map<String, Value>) -> Outcome {
        let Self { status, shown, http_status, error } = self;
        Outcome { status, shown: cut::fit(shown, status), remembered, http_status, error }
    }
}

impl Declaration {
    /// The verdict and, if the call was accepted, the whole JSON body.
    pub(super) fn judge(
        &self,
        slug: &str,
        source: &Source,
        answer: &Answer,
        redactor: &Redactor,
    ) -> (Verdict, Option<Value>) {
        let writes = self.writes(source) && !self.only_looks(slug);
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
            (200..300, Some(body)) => match Reader::new(self, slug, source, status, &body).read() {
                Reading::Refused(how) => {
                    self.declined(source, &body, format!("{answered} with {how}"), advice, redactor)
                }
                Reading::Unclear(how) => Verdict::unknown(format!("{answered} with {how}")),
                reading => {
                    let verdict = self.accepted(source, &body, reading == Reading::Waiting);
                    whole = body.into_json();
                    verdict
                }
            },
            // A redirect leaves open whether the write was done first.
            _ if matches!(status, 302 | 303) || Answer::is_gateway_fault(status) => in_doubt(answered, advice),
            (400..500, body) if !matches!(status, 401 | 407 | 408 | 429) => {
                self.declined(source, &body.unwrap_or(Body::Empty), answered, advice, redactor)
            }
            // The body of such an answer is for the tenant's developers, and may be a stack trace.
            _ => Verdict::unavailable(answered, advice),
        };
        (Verdict { http_status: Some(status), ..verdict }, whole)
    }

    fn accepted(&self, source: &Source, body: &Body, is_pending: bool) -> Verdict {
        let shown = match (self.visible(source, body), body) {
            (shown, _) if is_pending => led_by_pending(as_fields(shown)).into(),
            // `success_when` has overruled the body's own word.
            (shown, _) if shown.get("success").and_then(keys::truth) == Some(false) => {
                led_by_success(true, shown).into()
            }
            (Value::Object(fields), Body::Json(_)) if !fields.is_empty() => fields.into(),
            (list @ Value::Array(_), _) => list,
            (other, _) => led_by_success(true, other).into(),
        };
        let status = if is_pending { Status::Pending } else { Status::Succeeded };
        Verdict { status, shown, http_status: None, error: None }
    }

    /// The endpoint said no, and its reason goes to the model in its own words, whatever `pick` says.
    fn declined(
        &self,
        source: &Source,
        body: &Body,
        cause: String,
        advice: Option<&String>,
        redactor: &Redactor,
    ) -> Verdict {
        let is_text = matches!(body, Body::Text(_) | Body::Json(Value::String(_)));
        let mut shown = if is_text { Map::new() } else { as_fields(self.visible(source, body)) };
        let shows_all = !is_text && self.response.pick.is_none();
        for (key, reason) in reason::of(body, redactor) {
            // What the tenant lets the model see stays as it is, unless it is a reason that runs on.
            let stays = shown.get(&key).map_or(shows_all, |seen| keys::holds(seen) && !reason::runs_on(&key, seen));
            if !stays {
                shown.insert(key, reason);
            }
        }
        // The body's own `outcome` would pass for Recado's, and a blank `error` for a reason.
        shown.retain(|key, value| key != "outcome" && (key != "error" || keys::holds(value)));
        let mut shown = led_by_success(false, shown.into());
        match advice {
            Some(advice) if shown.contains_key("error") => shown.insert("instruction".into(), advice.as_str().into()),
            Some(advice) => shown.insert("error".into(), advice.as_str().into()),
            None if shown.contains_key("error") => None,
            None => shown.insert("error".into(), format!("The call failed: {cause}.").into()),
        };
        Verdict { status: Status::Failed, shown: shown.into(), http_status: None, error: Some(cause) }
    }
}

pub fn as_fields(shown: Value) -> Map<String, Value> {
    match shown {
        Value::Object(fields) => fields,
        other => Map::from_iter([("result".into(), other)]),
    }
}

pub fn led_by_pending(mut fields: Map<String, Value>) -> Map<String, Value> {
    // A model that reads `success: true` says that it is done.
    fields.retain(|key, _| !["success", "outcome"].contains(&key.as_str()));
    if let Some(own) = fields.shift_remove("instruction") {
        fields.insert("endpoint_instruction".into(), own);
    }
    let lead = [("outcome", "pending"), ("instruction", ONLY_REQUESTED)];
    lead.into_iter().map(|(key, text)| (key.into(), text.into())).chain(fields).collect()
}

fn led_by_success(success: bool, shown: Value) -> Map<String, Value> {
    let mut fields = as_fields(shown);
    fields.shift_insert(0, "success".into(), success.into());
    fields
}
