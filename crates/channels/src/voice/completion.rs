//! The answer to a platform's request, in OpenAI's format.

use recado_types::common::Timestamp;
use serde_json::{Value, json};

use super::functions::Functions;
use super::{MODEL, Request};
use crate::call::{Next, unpunctuated};

pub struct Completion {
    id: String,
    created: Timestamp,
    functions: Functions,
    /// The letters of what the platform has spoken already.
    spoken: String,
    content: String,
}

impl Completion {
    pub fn new(request: Request, id: String, now: Timestamp) -> Self {
        Self {
            id,
            created: now / 1000,
            functions: request.functions,
            spoken: unpunctuated(&request.spoken),
            content: String::new(),
        }
    }

    /// The first event. It shows the platform that an answer is coming.
    pub fn begin(&self) -> String {
        self.event(json!({ "role": "assistant", "content": "" }), None)
    }

    /// An event that says nothing.
    pub fn idle(&self) -> String {
        self.event(json!({}), None)
    }

    /// The event that speaks these words, unless they have been.
    pub fn say(&mut self, words: &str) -> Option<String> {
        if self.spoken.contains(&unpunctuated(words)) {
            return None;
        }
        self.content.extend([words, " "]);
        let flush = if self.functions.is_vapi { "<flush /> " } else { "" };
        Some(self.event(json!({ "content": format!("{words} {flush}") }), None))
    }

    /// The last events.
    pub fn end(&self, next: Next, filler: &str) -> String {
        let (calls, reason) = self.ending(next, filler);
        let call = calls.map(|calls| self.event(json!({ "tool_calls": calls }), None)).unwrap_or_default();
        format!("{call}{}data: [DONE]\n\n", self.event(json!({}), Some(reason)))
    }

    /// In place of all the events.
    pub fn whole(&self, next: Next, filler: &str) -> Value {
        let (calls, reason) = self.ending(next, filler);
        let message = json!({ "role": "assistant", "content": self.content.trim_end(), "tool_calls": calls });
        self.envelope("chat.completion", json!({ "index": 0, "message": message, "finish_reason": reason }))
    }

    fn ending(&self, next: Next, filler: &str) -> (Option<Value>, &'static str) {
        let calls = self.functions.call(next, filler).map(|(name, arguments)| {
            let function = json!({ "name": name, "arguments": arguments.to_string() });
            json!([{ "index": 0, "id": self.id, "type": "function", "function": function }])
        });
        let reason = if calls.is_some() { "tool_calls" } else { "stop" };
        (calls, reason)
    }

    fn event(&self, delta: Value, finish_reason: Option<&str>) -> String {
        let choice = json!({ "index": 0, "delta": delta, "finish_reason": finish_reason });
        format!("data: {}\n\n", self.envelope("chat.completion.chunk", choice))
    }

    fn envelope(&self, object: &str, choice: Value) -> Value {
        json!({ "id": self.id, "object": object, "created": self.created, "model": MODEL, "choices": [choice] })
    }
}
