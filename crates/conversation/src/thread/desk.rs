//! What the front desk has seen of a thread, and what the agent waits for it to answer or approve.

use recado_types::common::{StoreError, Timestamp};
use recado_types::conversation::{Attention, Question};
use serde::{Deserialize, Serialize};

use super::Thread;

const MOST_QUESTIONS: usize = 10;
const QUESTION_CHARS: usize = 1000;

/// The rest of it is a record of its own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OpenApproval {
    pub id: String,
    pub stage: ApprovalStage,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum ApprovalStage {
    Pending {
        expires_at: Timestamp,
    },
    Approved,
    /// A worker was given the call, and has not reported.
    Begun,
}

impl OpenApproval {
    /// `None` once it is approved.
    pub fn expires_at(&self) -> Option<Timestamp> {
        if let ApprovalStage::Pending { expires_at } = self.stage { Some(expires_at) } else { None }
    }
}

impl Thread {
    /// Something has happened that staff should see before they act.
    pub fn revise(&mut self) {
        self.revision += 1;
    }

    pub fn require_seen(&self, seen: Option<u64>) -> Result<(), StoreError> {
        if seen.is_some_and(|seen| seen != self.revision) {
            return Err(StoreError::conflict("stale", "The thread has changed since you saw it. Look at it again."));
        }
        Ok(())
    }

    pub(super) fn has_seen_last_question(&self, seen: Option<u64>) -> bool {
        seen.is_none_or(|seen| seen >= self.asked_revision)
    }

    pub fn mark_read(&mut self, seen: Option<u64>) {
        if self.has_seen_last_question(seen) {
            self.unread_count = 0;
        }
    }

    pub fn ask_staff(&mut self, now: Timestamp, text: &str) {
        let text = String::from_iter(text.chars().take(QUESTION_CHARS));
        if self.questions.iter().any(|open| open.text == text) {
            return;
        }
        // The first have waited longest.
        self.questions.truncate(MOST_QUESTIONS - 1);
        self.questions.push(Question { text, at: now });
        self.flag_anew(Attention::Question);
    }

    pub fn take_questions(&mut self) -> Vec<Question> {
        self.lower(Attention::Question);
        std::mem::take(&mut self.questions)
    }

    /// With no stage, it is closed.
    pub fn move_approval(&mut self, id: &str, stage: Option<ApprovalStage>) {
        match stage {
            Some(stage) => self.approvals.iter_mut().filter(|open| open.id == id).for_each(|open| open.stage = stage),
            None => self.approvals.retain(|open| open.id != id),
        }
        if self.approvals.iter().all(|open| open.expires_at().is_none()) {
            self.lower(Attention::Approval);
        }
    }

    pub fn has_approved_call(&self) -> bool {
        self.approvals.iter().any(|open| open.expires_at().is_none())
    }
}
