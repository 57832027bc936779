//! A POST sent again with the same `Idempotency-Key` gets the first answer and does nothing more.

use http::header::{CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use recado_api::Route;
use recado_store_client::idempotency::{self as store, Claim, RequestKey};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use spin_sdk::http::Request;

use crate::auth::Caller;
use crate::router::Work;
use crate::{PathParams, Problem, Response, Result, input, log, respond};

const HEADER: &str = "Idempotency-Key";
const LONGEST_KEY: usize = 255;

pub struct Attempt {
    key: RequestKey,
    fingerprint: String,
    thread_in_path: Option<String>,
}

impl Attempt {
    pub fn of(
        route: &Route,
        caller: &Caller,
        request: &Request,
        path: &PathParams,
        body: &[u8],
    ) -> Result<Option<Self>> {
        let Some(key) = request.headers().get(HEADER).filter(|_| route.takes_idempotency_key()) else {
            return Ok(None);
        };
        let key = key.to_str().ok().filter(|key| (1..=LONGEST_KEY).contains(&key.len())).ok_or_else(|| {
            Problem::unreadable(format!("The {HEADER} header must have 1 to {LONGEST_KEY} ASCII characters."))
        })?;
        // A client that builds its body again may order or space it differently.
        let mut body = Value::Object(input::object(body)?);
        body.sort_all_objects();
        // An answer that was kept for a builder may hold what the desk must not read.
        let reader = if !caller.tenant.is_empty() && caller.actor.is_desk() { "desk" } else { "" };
        let fingerprint = format!("{}{reader}", json!([route.name, path.0, request.uri().query(), body]));
        Ok(Some(Self {
            key: RequestKey { tenant: Some(caller.tenant.clone()).filter(|id| !id.is_empty()), key: key.to_owned() },
            fingerprint: hex::encode(Sha256::digest(fingerprint)),
            thread_in_path: Some(path.get("id").to_owned()).filter(|id| id.starts_with("thr_")),
        }))
    }

    pub async fn run_once(self, work: Work) -> Result<Response> {
        let attempt = match store::begin(self.key.clone(), self.fingerprint).await? {
            Claim::Started(attempt) => attempt,
            Claim::Completed(first) => return Ok(replay(first)),
            Claim::Mismatch => {
                let mut problem = Problem::invalid(HEADER, "was already used for a different request");
                problem.code = "idempotency_key_reused".into();
                return Err(problem);
            }
            Claim::InProgress => {
                let problem =
                    Problem::new(409, "in_progress", format!("A request with this {HEADER} is still running."));
                return Err(problem.with_header(RETRY_AFTER, "1"));
            }
        };
        let outcome = work.await;
        let recorded = match &outcome {
            Ok(response) => {
                let thread = self.thread_in_path.or_else(|| thread_in_reply(response));
                store::complete(self.key, attempt, remembered(response), thread).await
            }
            Err(_) => store::abandon(self.key, attempt).await,
        };
        // The work is done either way, so its caller must hear the real outcome.
        if let Err(error) = recorded {
            log::error("idempotency.not_recorded", json!({ "cause": format!("{error:?}") }));
        }
        outcome
    }
}

/// Erasing a thread must also erase the answers that quote it.
fn thread_in_reply(response: &Response) -> Option<String> {
    serde_json::from_slice::<Value>(response.body()).ok()?.get("thread_id")?.as_str().map(str::to_owned)
}

fn remembered(response: &Response) -> store::Response {
    let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    store::Response {
        status: response.status().as_u16(),
        content_type: content_type.unwrap_or_default().to_owned(),
        body: String::from_utf8_lossy(response.body()).into_owned(),
    }
}

fn replay(first: store::Response) -> Response {
    let mut response = respond(first.status, "application/json", first.body);
    if let Some(content_type) = response.headers_mut().get_mut(CONTENT_TYPE)
        && let Ok(original) = first.content_type.parse()
    {
        *content_type = original;
    }
    response.headers_mut().insert("idempotent-replayed", HeaderValue::from_static("true"));
    response
}
