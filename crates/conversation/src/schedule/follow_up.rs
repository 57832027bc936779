//! One nudge in a conversation, for a question of the agent's that got no answer.

use recado_types::common::Timestamp;
use recado_types::run::FollowUp;
use recado_types::scheduling::{Draft, ScheduledContent, ScheduledKind};

use crate::State;
use crate::calendar::{HOUR, MINUTE};

/// Any later, it would no longer follow.
const LATEST: Timestamp = HOUR;

impl State {
    pub(crate) fn plan_follow_up(&mut self, FollowUp { after_minutes, text }: &FollowUp) {
        self.forget_needless_follow_up();
        let (thread, send_at) = (&self.thread, self.now + Timestamp::from(*after_minutes) * MINUTE);
        let is_wanted = !thread.conversation.followed_up && thread.mute.is_none() && !thread.awaits_answer();
        if is_wanted && thread.window_is_open(send_at) && self.may_write_first(false) {
            let expires_at = self.thread.window_expires_at().unwrap_or(Timestamp::MAX).min(send_at + LATEST);
            let content = ScheduledContent { draft: Draft::Text(text.clone()), context: None, reminder: None };
            let message = self.new_scheduled(ScheduledKind::FollowUp, content, [send_at, expires_at]);
            self.thread.follow_up = Some((message.id.clone(), self.thread.last_seq));
            self.save_scheduled(message);
        }
    }

    /// Most questions are answered, so these leave no record.
    pub(crate) fn forget_needless_follow_up(&mut self) {
        let thread = &self.thread;
        let is_needless =
            |(_, seq): &&(String, u64)| thread.last_seq > *seq || thread.mute.is_some() || thread.cleared_seq >= *seq;
        if let Some((id, _)) = thread.follow_up.as_ref().filter(is_needless).cloned() {
            self.delete_scheduled(&id);
        }
    }
}
