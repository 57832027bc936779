//! What a call came to, and what the model is told of it.

mod body;
mod cut;
mod keys;
mod reading;
mod reason;
mod refusal;
mod verdict;
mod waiting;

use serde_json::{Map, Value, json};

use self::body::Body;
pub use self::body::decode_body;
use self::reading::{Reader, Reading};
use self::verdict::{APOLOGISE, Verdict};
use crate::declaration::Source;
use crate::{Declaration, Redactor, path};

pub const MAX_READ_BYTES: usize = 1 << 20;
pub const MAX_SHOWN_BYTES: usize = 16 * 1024;

/// These reach the model whatever `pick` says.
const ALWAYS_SHOWN: [&str; 3] = ["success", "message", "error"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Succeeded,
    Failed,
    /// A write that was taken, and awaits approval, payment or its turn.
    Pending,
    /// A write that may or may not have taken effect.
    Unknown,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    pub status: Status,
    /// JSON text for the model, redacted.
    pub shown: String,
    pub remembered: Map<String, Value>,
    pub http_status: Option<u16>,
    /// The cause, for the tenant. It holds no secret and no customer's text.
    pub error: Option<String>,
}

/// How one source's request ended. No cause may hold a secret or an argument.
#[derive(Debug, Clone)]
pub enum Answer {
    Received {
        status: u16,
        content_type: String,
        body: Vec<u8>,
    },
    TooLarge {
        status: u16,
    },
    /// The endpoint surely did not act.
    NotSent(String),
    TimedOut,
    /// The endpoint may have acted.
    Broken(String),
}

impl Outcome {
    /// For a write that a crash cut off.
    pub fn unknown() -> Self {
        Verdict::unknown("the call was interrupted".into()).into_outcome(Map::new())
    }

    /// For a call whose requests could not be built.
    pub fn not_made(cause: String) -> Self {
        let shown = json!({
            "success": false,
            "error": format!("The call was not made: {cause}."),
            "instruction": format!("If an argument is at fault, fix it and call again. Otherwise: {APOLOGISE}"),
        });
        Verdict { status: Status::Failed, shown, http_status: None, error: Some(cause) }.into_outcome(Map::new())
    }
}

impl Answer {
    /// A gateway sends these when it lost touch with the endpoint, which may have acted all the same.
    pub fn is_gateway_fault(status: u16) -> bool {
        matches!(status, 502 | 504 | 520..=530)
    }
}

impl Declaration {
    /// Whether the source at `index` succeeded or is pending, by the rules of [`Self::conclude`].
    pub fn is_accepted(&self, slug: &str, index: usize, answer: &Answer) -> bool {
        let (Some(source), Answer::Received { status: status @ 200..300, content_type, body }) =
            (self.sources.get(index), answer)
        else {
            return false;
        };
        let body = Body::read(content_type, body);
        matches!(Reader::new(self, slug, source, *status, &body).read(), Reading::Done | Reading::Waiting)
    }

    /// A mock's body, put through the rules for a real answer. With several sources it is keyed like their results.
    pub fn mocked(&self, slug: &str, status: u16, body: &Value) -> Outcome {
        let answers = self.sources.iter().map(|source| {
            let (content_type, body) = match body.get(&source.key).filter(|_| self.is_keyed()).unwrap_or(body) {
                Value::Null => ("", String::new()),
                Value::String(text) => ("text/plain", text.clone()),
                json => ("application/json", json.to_string()),
            };
            Answer::Received { status, content_type: content_type.into(), body: body.into_bytes() }
        });
        self.conclude(slug, &answers.collect::<Vec<_>>(), &Redactor::new([]))
    }

    /// Takes the answers in the order of [`Self::prepare`]. A source past their end was not called.
    pub fn conclude(&self, slug: &str, answers: &[Answer], redactor: &Redactor) -> Outcome {
        let skipped = Answer::NotSent("an earlier source did not succeed".into());
        let mut remembered = Map::new();
        let verdicts = self.sources.iter().enumerate().map(|(index, source)| {
            let (verdict, body) = self.judge(slug, source, answers.get(index).unwrap_or(&skipped), redactor);
            for (name, path) in &self.response.remember {
                let found = body.as_ref().and_then(|body| path::select(body, &self.within(source, path)?));
                if let Some(value) = found.and_then(|value| cut::shrink(redactor.value(value), MAX_SHOWN_BYTES)) {
                    remembered.insert(name.clone(), value);
                }
            }
            (source, verdict)
        });
        let mut verdict = self.combine(verdicts.collect());
        if !verdict.is_accepted() {
            remembered.clear();
        }
        verdict.shown = redactor.value(verdict.shown);
        verdict.error = verdict.error.map(|cause| redactor.text(&cause).into_owned());
        verdict.into_outcome(remembered)
    }

    fn combine(&self, mut verdicts: Vec<(&Source, Verdict)>) -> Verdict {
        if let Some((_, lone)) = verdicts.pop_if(|_| !self.is_keyed()) {
            return lone;
        }
        let first_fault = verdicts.iter().find(|(_, verdict)| !verdict.is_accepted());
        let is_pending = verdicts.iter().any(|(_, verdict)| verdict.status == Status::Pending);
        let may_have_written =
            verdicts.iter().any(|(source, verdict)| self.writes(source) && verdict.status != Status::Failed);
        let (status, mut shown) = match first_fault {
            None if is_pending => (Status::Pending, verdict::led_by_pending(Map::new())),
            None => (Status::Succeeded, Map::new()),
            // Half of the work was done, which is neither a success nor safe to repeat.
            Some(_) if may_have_written => {
                let fields = [("outcome", "unknown"), ("instruction", verdict::DO_NOT_CLAIM)];
                (Status::Unknown, fields.into_iter().map(|(key, text)| (key.into(), text.into())).collect())
            }
            Some(_) => (Status::Failed, Map::from_iter([("success".into(), false.into())])),
        };
        let http_status = first_fault.or(verdicts.last()).and_then(|(_, verdict)| verdict.http_status);
        let error =
            first_fault.and_then(|(source, verdict)| Some(format!("{}: {}", source.field, verdict.error.as_ref()?)));
        shown.extend(verdicts.into_iter().map(|(source, verdict)| (source.key.clone(), verdict.shown)));
        Verdict { status, shown: shown.into(), http_status, error }
    }

    /// A path as it applies to one source's answer. One that starts with no source's key applies to them all.
    fn within<'p>(&self, source: &Source, path: &'p str) -> Option<path::Path<'p>> {
        let path = path::parse(path);
        match path.split_first() {
            Some((first, below)) if self.is_keyed() && self.sources.iter().any(|other| other.key == *first) => {
                (source.key == *first).then(|| below.to_vec())
            }
            _ => Some(path),
        }
    }

    /// What `pick` and `limit` leave of a body.
    fn visible(&self, source: &Source, body: &Body) -> Value {
        let shown = match (body, &self.response.pick) {
            (Body::Empty, _) => json!({}),
            (Body::Json(json), None) => json.clone(),
            (Body::Json(json), Some(pick)) => {
                let mut paths: Vec<_> = pick.iter().filter_map(|path| self.within(source, path)).collect();
                paths.extend(ALWAYS_SHOWN.map(|key| vec![key]).into_iter().filter(|_| json.is_object()));
                path::pick(json, &paths.iter().map(Vec::as_slice).collect::<Vec<_>>()).unwrap_or(json!({}))
            }
            (Body::Text(text), None) => json!({ "text": text }),
            (Body::Text(_), Some(_)) => {
                json!({ "note": "The answer was not JSON, so none of its fields could be read." })
            }
            (Body::Binary, _) => json!({ "note": "The answer was a file, which cannot be shown." }),
        };
        match self.response.limit {
            Some(limit) => cut::limit_lists(shown, limit as usize),
            None => shown,
        }
    }
}
