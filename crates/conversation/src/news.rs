//! What staff tell the agent, for it to tell the customer. It waits in the transcript for a turn, as a question does.

use recado_types::common::StoreError;
use recado_types::conversation::{EntryKind, Source};
use serde_json::json;

use crate::State;

impl State {
    /// `words` are staff's own, and so count as evidence. `explanation` is for the model only.
    pub(crate) fn tell_agent(&mut self, source: Source, kind: EntryKind, words: &str, explanation: String) -> String {
        let seq = self.thread.receive_news(self.now);
        let mut stored = self.new_entry(seq, source, kind, words.to_owned());
        stored.entry.aside = Some(explanation);
        self.entries.push_mut(stored).entry.id.clone()
    }

    pub(crate) fn answer_questions(&mut self, actor_id: &str, source: Source, text: &str) -> Result<(), StoreError> {
        let asked = Vec::from_iter(self.thread.take_questions().into_iter().map(|question| question.text));
        if asked.is_empty() {
            return Err(StoreError::conflict(
                "no_question",
                "The agent has no open question. It may have been answered.",
            ));
        }
        let explanation = format!("Staff have answered what you asked them: {}. Tell the customer now.", json!(asked));
        let id = self.tell_agent(source, EntryKind::StaffAnswer, text, explanation);
        self.emit("thread.question_answered", json!({ "message_id": id, "answered_by_user_id": actor_id }));
        Ok(())
    }
}
