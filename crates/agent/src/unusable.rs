//! Answers that cannot be used: the model is told why and asked once more, and then the fallback is.

use recado_models::Remedy;
use recado_types::common::Timestamp;
use recado_types::history::{AgentMessage, Message};
use recado_types::run::CallStatus;

use crate::{Step, Turn, prompt};

const CHECK: &str = "usable_reply";

impl Turn {
    pub(crate) fn ask_again(&mut self, fault: &str, note: &str) -> Option<Step> {
        self.ask_again_after(String::new(), fault, note)
    }

    pub(crate) fn after_cut_off(&mut self, message: AgentMessage) -> Option<Step> {
        if message.text.trim().is_empty() {
            self.take_remedy(Remedy::LessThinking);
            return self.ask_again("thinking used up the output limit", prompt::THOUGHT_TOO_LONG);
        }
        self.ask_again_after(message.text, "the reply was cut off at the output limit", prompt::TOO_LONG)
    }

    /// A model that has written its answer beside a call often has nothing to add.
    pub(crate) fn after_empty_reply(&mut self, now: Timestamp) -> Option<Step> {
        let was_told = self.progress.messages.contains(&Message::Note(prompt::EMPTY_REPLY.into()));
        match self.answer_beside_writes().filter(|text| was_told && self.has_words(text)) {
            Some(text) => self.review(now, AgentMessage { text, calls: Vec::new(), vendor_state: None }, None),
            None => self.ask_again("the reply was empty", prompt::EMPTY_REPLY),
        }
    }

    /// Text beside a look-up, or beside a write that did not succeed, was written without knowing the answer.
    fn answer_beside_writes(&self) -> Option<String> {
        let mut latest = self.progress.messages.iter().rev().take_while(|it| !matches!(it, Message::Customer(_)));
        let response = latest.find_map(|message| match message {
            Message::Agent(agent) if !agent.calls.is_empty() => Some(agent),
            _ => None,
        })?;
        let traced = &self.progress.trace.tool_calls;
        let wrote = |id: &str| traced.iter().any(|it| it.id == id && it.write && it.status == CallStatus::Succeeded);
        response.calls.iter().all(|call| wrote(&call.id)).then(|| response.text.clone())
    }

    fn ask_again_after(&mut self, text: String, fault: &str, note: &str) -> Option<Step> {
        let was_asked_again = self.progress.trace.verdicts.iter().any(|verdict| verdict.check == CHECK);
        self.judge(CHECK, Some(fault.to_owned()), None);
        if was_asked_again {
            if self.progress.on_fallback || self.plan.fallback.is_none() {
                return Some(self.fail("unusable_reply", fault));
            }
            self.progress.on_fallback = true;
        }
        // A note that follows a draft, even a blank one, is kept out of later turns.
        let draft = AgentMessage { text, calls: Vec::new(), vendor_state: None };
        self.progress.messages.extend([Message::Agent(draft), Message::Note(note.into())]);
        None
    }
}
