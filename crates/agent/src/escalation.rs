//! The built-in tool that calls a person. It is also the second net for emergencies.

use recado_config::slug::ESCALATE;
use recado_guardrails::parting;
use recado_types::common::Timestamp;
use recado_types::conversation::{EntryKind, MutedCause};
use recado_types::history::{AgentMessage, Message, ToolCall};
use recado_types::run::RunStatus;
use serde_json::{Value, json};

use crate::endings::handoff;
use crate::{Step, Turn};

pub fn parameters() -> Value {
    json!({ "type": "object", "properties": {
        "reason": { "type": "string", "description": "Why a person is needed" },
        "message": { "type": "string", "description": "Sent to the customer first, such as what to do right now" },
        "urgent": {
            "type": "boolean",
            "description": "True if someone's life or health may be in danger now, suicide included. Not for an urgent errand.",
        },
    } })
}

impl Turn {
    /// What the model wrote for the customer, and whether it says that it is urgent. It may have called more than once.
    fn parting_words(&self) -> (String, bool) {
        let responses = self.progress.messages.iter().filter_map(|message| match message {
            Message::Agent(response) if !response.calls.is_empty() => Some(response),
            _ => None,
        });
        let mut texts: Vec<_> = responses.map(|response| response.text.as_str()).collect();
        let beside = texts.pop();
        // Text beside an earlier call was never sent, and matters only if it says where to get help.
        texts.retain(|text| parting::gives_advice(text));
        let calls =
            self.last_response().into_iter().flat_map(|response| &response.calls).filter(|call| call.tool == ESCALATE);
        let calls: Vec<Value> = calls.map(|call| serde_json::from_str(&call.arguments).unwrap_or_default()).collect();
        let mut parts: Vec<&str> = Vec::new();
        for text in texts
            .into_iter()
            .chain(beside)
            .chain(calls.iter().filter_map(|call| call["message"].as_str()))
            .map(str::trim)
        {
            if !parts.iter().any(|part| part.contains(text)) {
                parts.retain(|part| !text.contains(part));
                parts.push(text);
            }
        }
        (parts.join("\n\n"), calls.iter().any(|call| call["urgent"] == true || call["urgent"] == "true"))
    }

    pub(crate) fn hand_off(&mut self, now: Timestamp, call: &ToolCall) -> Step {
        let (written, urgent) = self.parting_words();
        let (text, tells_of_handoff) = self.review_parting_words(now, &written, urgent);
        // An emergency withdraws the agent's unsent replies, and spares notices.
        let reply = self.utterances(&text, if urgent { EntryKind::Notice } else { EntryKind::Text });
        if urgent {
            self.judge("urgency", Some("model".into()), None);
        }

        // If the ending is refused, the call must still be open, so that the next worker hands off.
        let open = self.progress.messages.clone();
        // What came meanwhile stays unread, for after the handoff.
        self.input.unread.clear();
        self.input.last_seq = self.progress.through_seq;
        self.accept_call(now, call, "A person has been asked to take over.");
        let cause = if urgent { MutedCause::Urgency } else { MutedCause::Requested };
        let said =
            (!reply.is_empty()).then(|| Message::Agent(AgentMessage { text, calls: Vec::new(), vendor_state: None }));
        let reply = if urgent { reply } else { self.with_enclosures(reply) };
        let mut ending = self.ending(RunStatus::Muted, reply, Some(handoff(cause, !tells_of_handoff)));
        ending.history.extend(said);
        ending.checkpoint.progress.messages = open;
        Step::Finish(ending)
    }
}
