//! Meta's Send API, for a page or an Instagram account.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::cloud::ACCESS_TOKEN;
use super::{Answer, Request, mount};
use crate::{PAGE_ID, unique};

#[derive(Clone)]
pub struct SendApi {
    pub url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// Each request's body, with the `message_id` that it was given.
    sent: Vec<Value>,
    next: VecDeque<Box<dyn FnOnce(Answer) -> Answer + Send>>,
    complaints: Vec<String>,
}

impl SendApi {
    pub fn start(is_instagram: bool) -> Self {
        let state = Arc::<Mutex<State>>::default();
        let served = state.clone();
        Self { url: mount("graph", move |request| served.lock().unwrap().answer(is_instagram, &request)), state }
    }

    /// Changes the answer to the next message, which is recorded all the same.
    pub fn once(&self, change: impl FnOnce(Answer) -> Answer + Send + 'static) {
        self.state.lock().unwrap().next.push_back(Box::new(change));
    }

    pub fn requests_for(&self, recipient: &str) -> Vec<Value> {
        self.state.lock().unwrap().sent.iter().filter(|body| body["recipient"]["id"] == recipient).cloned().collect()
    }

    pub fn messages_to(&self, recipient: &str) -> Vec<Value> {
        self.requests_for(recipient).into_iter().filter(|body| body["message"].is_object()).collect()
    }

    pub fn take_complaints(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().complaints)
    }
}

impl State {
    fn answer(&mut self, is_instagram: bool, request: &Request) -> Answer {
        if request.bearer() != Some(ACCESS_TOKEN) {
            let message = format!("Malformed access token {}", request.bearer().unwrap_or_default());
            return Answer::json(400, json!({"error": {"message": message, "type": "OAuthException", "code": 190}}));
        }
        let mut body = request.json();
        if let Err(fault) = check(is_instagram, request, &body) {
            self.complaints.push(format!("{fault}: {body}"));
            return Answer::json(400, json!({"error": {"message": format!("(#100) {fault}"), "code": 100}}));
        }
        let change = if body["message"].is_object() { self.next.pop_front() } else { None };
        body["message_id"] = unique("m_out").into();
        let answer = Answer::ok(json!({"recipient_id": body["recipient"]["id"], "message_id": body["message_id"]}));
        self.sent.push(body);
        change.into_iter().fold(answer, |answer, change| change(answer))
    }
}

fn check(is_instagram: bool, request: &Request, body: &Value) -> Result<(), &'static str> {
    let require = |holds: bool, fault| holds.then_some(()).ok_or(fault);
    let path = format!("/{}/messages", if is_instagram { PAGE_ID } else { "me" });
    require(request.method == "POST" && request.path == path && request.is_labelled_json(), "no such request")?;
    require(body["recipient"]["id"].is_string(), "recipient.id is required")?;
    if let Some(action) = body["sender_action"].as_str() {
        return require(["typing_on", "mark_seen"].contains(&action) && body["message"].is_null(), "bad sender_action");
    }
    require(body["messaging_type"] == "RESPONSE", "messaging_type is required")?;
    let text =
        body["message"]["text"].as_str().filter(|text| !text.trim().is_empty()).ok_or("message.text is required")?;
    require(
        if is_instagram { text.len() <= 1000 } else { text.encode_utf16().count() <= 2000 },
        "the text is too long",
    )?;
    let Some(replies) = body["message"].get("quick_replies") else { return Ok(()) };
    let fits = |reply: &Value| {
        let length = |field: &str| reply[field].as_str().map_or(0, |text| text.encode_utf16().count());
        reply["content_type"] == "text"
            && (1..=20).contains(&length("title"))
            && (1..=1000).contains(&length("payload"))
    };
    require(
        replies.as_array().is_some_and(|all| (1..=13).contains(&all.len()) && all.iter().all(fits)),
        "bad quick_replies",
    )
}
