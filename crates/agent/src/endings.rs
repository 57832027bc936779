//! The ways that a turn ends.

use recado_config::params::{CatchAll, Notice};
use recado_conversation::history::{absorb, close_open_calls, trim};
use recado_conversation::{language, notices};
use recado_types::Named;
use recado_types::common::{Language, Timestamp};
use recado_types::conversation::{MutedCause, MutedReason, Utterance};
use recado_types::history::ToolCall;
use recado_types::run::{Ending, RunStatus, Stop};
use serde_json::json;

use crate::{Step, Turn};

pub const fn handoff(cause: MutedCause, with_notice: bool) -> Stop {
    Stop { reason: MutedReason::Handoff, cause: Some(cause), with_notice }
}

impl Turn {
    pub(crate) fn notice(&self, notice: Notice) -> Utterance {
        notices::utterance(notice, self.language(), &self.params)
    }

    pub(crate) fn language(&self) -> Language {
        language::of_notices(self.input.language, self.input.contact.any_phone(), &self.params)
    }

    pub(crate) fn reply_with(&mut self, reply: Vec<Utterance>) -> Step {
        Step::Finish(self.ending(RunStatus::Replied, reply, None))
    }

    pub(crate) fn stop_at_limit(&mut self, check: &str, reason: MutedReason) -> Step {
        self.judge(check, Some(reason.name().to_owned()), None);
        Step::Finish(self.ending(RunStatus::Muted, Vec::new(), Some(Stop { reason, cause: None, with_notice: true })))
    }

    pub(crate) fn stop_for_urgency(&mut self, category: &str) -> Step {
        self.judge("urgency", Some(category.to_owned()), None);
        Step::Finish(self.ending(RunStatus::Muted, Vec::new(), Some(handoff(MutedCause::Urgency, true))))
    }

    /// A rehearsal has reached a call that it has no answer for.
    pub(crate) fn stop_unrecorded(&mut self, now: Timestamp, call: &ToolCall) -> Step {
        let cause = format!("no_recording: {} has no mock or recording for these arguments", call.tool);
        self.refuse_call(now, call, &cause);
        self.progress.trace.error = Some(cause);
        Step::Finish(self.ending(RunStatus::Failed, Vec::new(), None))
    }

    /// The turn cannot produce a reply, so `catchAllAction` decides.
    pub(crate) fn fail(&mut self, cause: &str, detail: &str) -> Step {
        self.progress.trace.error = Some(format!("{cause}: {detail}"));
        let (reply, stop, action) = match self.params.catch_all_action.unwrap_or_default() {
            CatchAll::Escalate => (Vec::new(), Some(handoff(MutedCause::Failure, true)), "escalate"),
            CatchAll::Reply => (vec![self.notice(Notice::Fallback)], None, "reply"),
            CatchAll::Ignore => (Vec::new(), None, "ignore"),
        };
        let failure = Some(self.with_ids(json!({ "cause": cause, "catch_all_action": action })));
        Step::Finish(Ending { failure, ..self.ending(RunStatus::Failed, reply, stop) })
    }

    pub(crate) fn ending(&mut self, status: RunStatus, reply: Vec<Utterance>, stop: Option<Stop>) -> Ending {
        close_open_calls(&mut self.progress);
        self.append_unread(false);
        let mut history = std::mem::take(&mut self.input.history);
        absorb(&mut history, &self.progress);
        trim(&mut history);
        Ending {
            checkpoint: self.checkpoint(),
            history,
            reply,
            answers: status == RunStatus::Replied,
            stop,
            closed_notice: None,
            promise: None,
            follow_up: None,
            status,
            failure: None,
        }
    }
}
