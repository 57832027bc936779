//! A turn on a call: it is brief, it can hang up, and it acts only on the caller's last words.

use std::time::Duration;

use recado_config::params::Notice;
use recado_config::slug::{END_CALL, ESCALATE};
use recado_types::common::Timestamp;
use recado_types::conversation::{EntryKind, Utterance};
use recado_types::history::{AgentMessage, Message, ToolCall};
use serde_json::{Value, json};

use crate::opening::questions;
use crate::{Step, Turn};

/// Nobody holds the line for longer, and the fallback may be quicker.
pub const LONGEST_MODEL_CALL: Duration = Duration::from_secs(15);
/// About half a minute of speech.
const LONGEST_REPLY: usize = 500;
const CHECK: &str = "brevity";

const TOO_LONG: &str =
    "That reply was not spoken, since it is too long for a call. Say what matters most in three short sentences.";
pub const OVERTAKEN: &str = "This call was not made, since the caller has said more. Read that first. Make it again if it still applies, and otherwise say that it was not done.";

pub fn parameters() -> Value {
    json!({ "type": "object", "properties": { "text": { "type": "string", "description": "Your last words" } } })
}

impl Turn {
    pub(crate) fn is_spoken(&self) -> bool {
        self.channel.rules().is_spoken
    }

    /// For the system prompt.
    pub(crate) fn spoken_section(&self) -> String {
        if !self.is_spoken() {
            return String::new();
        }
        format!(
            "\n\nThis is a phone call, whatever is said above, and your reply is spoken aloud. Use one or two short sentences and \
             ask one thing at a time, with at most three options. Use no lists, Markdown, emoji or web addresses. Write times \
             and prices in digits, and a date as its weekday, day and month's name. The \
             caller's words come from speech recognition, and a message may repeat or complete the one before, so confirm \
             details before you act. Nothing can be sent to the caller, and staff can only answer a question by calling back. \
             When the caller is done, call {END_CALL}."
        )
    }

    /// For the context note.
    pub(crate) fn transfer_note(&self, now: Timestamp) -> &'static str {
        match self.is_spoken() {
            false => "",
            true if self.input.can_transfer && self.closed_notice(now).is_none() => {
                "\nA hand-off puts the call through to a person."
            }
            true => "\nThe call cannot be put through: after a hand-off the caller can only leave a message.",
        }
    }

    /// A newer message cannot take back a hand-off.
    pub(crate) fn is_overtaken(&self, call: &ToolCall) -> bool {
        let has_begun = self.progress.trace.tool_calls.iter().any(|traced| traced.id == call.id);
        self.is_spoken() && call.tool != ESCALATE && !has_begun && questions(&self.input).next().is_some()
    }

    /// What an announcement becomes on a call, where a sign such as an hourglass cannot be said.
    pub(crate) fn filler(&self, announcement: &str) -> Utterance {
        let spoken = self.utterances(announcement, EntryKind::Filler).into_iter().next();
        spoken.unwrap_or_else(|| Utterance { kind: EntryKind::Filler, for_model: false, ..self.notice(Notice::Filler) })
    }

    /// Whether the model is asked, once, for a shorter reply. Cutting one could drop what the caller needs.
    pub(crate) fn asks_for_less(&mut self, draft: &AgentMessage, reply: &[Utterance]) -> bool {
        let is_long = reply.iter().map(|part| part.text.chars().count()).sum::<usize>() > LONGEST_REPLY;
        let was_asked = self.progress.trace.verdicts.iter().any(|verdict| verdict.check == CHECK);
        let asks = self.is_spoken() && is_long && !was_asked && self.has_calls_left();
        if asks {
            self.judge(CHECK, Some("the reply is too long to be spoken".into()), Some(draft.text.clone()));
            self.take_back_question();
            self.progress.messages.extend([Message::Agent(draft.clone()), Message::Note(TOO_LONG.into())]);
        }
        asks
    }

    pub(crate) fn end_call(&mut self, now: Timestamp, call: &ToolCall) -> Option<Step> {
        if let Err(cause) = self.require_alone() {
            self.refuse_call(now, call, &cause);
            return None;
        }
        let written = Some(self.written_for(call)).filter(|written| self.has_words(written));
        let written = written.unwrap_or_else(|| self.notice(Notice::Goodbye).text);
        let text =
            Vec::from_iter(self.utterances(&written, EntryKind::Text).into_iter().map(|part| part.text)).join(" ");
        self.accept_call(now, call, "The call has ended.");
        let draft = AgentMessage { text: written, calls: Vec::new(), vendor_state: None };
        self.review(now, draft, Some(Utterance { kind: EntryKind::HangUp, text, rich: None, for_model: false }))
    }
}
