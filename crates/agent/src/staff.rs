//! What the agent leaves to staff while it keeps the conversation: a question, or a call that needs approval.

use recado_config::slug::{ASK_STAFF, ESCALATE};
use recado_config::version::MAX_TOOLS;
use recado_conversation::MOST_APPROVALS;
use recado_guardrails::reply::Verdict;
use recado_types::common::Timestamp;
use recado_types::history::{Message, ToolCall};
use recado_types::run::{CallStatus, HeldCall};
use serde_json::{Value, json};

use crate::{Step, Turn};

const ASKED: &str = "Staff have your question, and you will be told their answer. Say so to the customer, without \
    guessing the answer, and go on helping with anything else.";
pub const AWAITS_APPROVAL: &str = r#"{"outcome":"pending","message":"This was not done yet: it needs approval, and staff have been asked. You will be told what they decide. Tell the customer that it awaits approval, and do not call it again."}"#;

pub fn parameters() -> Value {
    json!({ "type": "object", "required": ["question"], "properties": {
        "question": { "type": "string", "description": "All that staff need to know to answer, in the customer's language" },
    } })
}

impl Turn {
    /// Vendors take only so many tools, and a hand-off and a search need their places more.
    pub(crate) fn has_room_to_ask(&self) -> bool {
        self.tools.len() + 2 + usize::from(self.can_search()) <= MAX_TOOLS
    }

    pub(crate) fn ask_staff(&mut self, now: Timestamp, call: &ToolCall) -> Option<Step> {
        let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
        let question = arguments["question"].as_str().map(str::trim).filter(|question| !question.is_empty());
        self.unsaved.questions.push(question.map_or_else(|| self.customers_words(), str::to_owned));
        self.input.has_asked = true;
        self.accept_call(now, call, ASKED);
        None
    }

    /// With no call to keep, it only answers as if it did: a rehearsal must leave nothing that could reach an endpoint.
    pub(crate) fn hold_for_approval(&mut self, now: Timestamp, call: &ToolCall, held: Option<HeldCall>) {
        if self.input.held_calls.len() >= MOST_APPROVALS {
            let error = "Too many of this customer's requests await approval. This one was not made or requested.";
            return self.refuse_call(now, call, error);
        }
        self.input.held_calls.extend(held.clone());
        self.unsaved.held_calls.extend(held);
        self.answer_unmade(now, call, CallStatus::Pending, AWAITS_APPROVAL.into(), false);
    }

    pub(crate) fn waits_for_staff(&self) -> bool {
        self.input.has_asked || !self.input.held_calls.is_empty()
    }

    /// The question that makes true a promise to find out, unless this turn has put something before staff already.
    pub(crate) fn promised(&self, verdict: &Verdict) -> Option<String> {
        let mut calls = self.progress.trace.tool_calls.iter();
        let has_asked = calls.any(|traced| {
            self.built_in(&traced.tool).is_some_and(|built_in| [ASK_STAFF, ESCALATE].contains(&built_in.slug))
                || matches!(traced.status, CallStatus::Pending | CallStatus::Unknown)
        });
        (verdict.promises_answer && !verdict.hands_over && !has_asked).then(|| self.customers_words())
    }

    /// Those of this turn, or else their last.
    fn customers_words(&self) -> String {
        fn written(message: &Message) -> Option<&str> {
            if let Message::Customer(customer) = message { Some(&customer.text) } else { None }
        }
        match Vec::from_iter(self.progress.messages.iter().filter_map(written)).as_slice() {
            [] => self.input.history.iter().rev().find_map(written).unwrap_or_default().to_owned(),
            texts => texts.join("\n"),
        }
    }
}
