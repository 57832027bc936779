//! The ways that a turn ends, and the check that stands before a reply.

use recado_domain::params::{CatchAll, Notice};
use recado_guardrails::reply::{self, Evidence, Lookup};
use recado_lifecycle::history::{absorb, close_open_calls, trim};
use recado_lifecycle::notices;
use recado_types::Named;
use recado_types::common::Timestamp;
use recado_types::conversation::{EntryKind, MutedCause, MutedReason, Utterance};
use recado_types::history::{AgentMessage, Message, ToolCall};
use recado_types::run::{CallStatus, Ending, RunStatus, Stop};
use recado_whatsapp::format;
use serde_json::json;

use crate::{Step, Turn, prompt};

const fn handoff(cause: MutedCause, with_notice: bool) -> Stop {
    Stop { reason: MutedReason::Handoff, cause: Some(cause), with_notice }
}

impl Turn {
    pub(crate) fn notice(&self, notice: Notice) -> Utterance {
        notices::utterance(notice, self.brief.language, &self.params)
    }

    /// Sends the model's draft, or blocks it. `None` when the model gets another try.
    pub(crate) fn review(&mut self, now: Timestamp, draft: AgentMessage) -> Option<Step> {
        let parts = if self.is_chat() { vec![draft.text.clone()] } else { format::render(&draft.text) };
        if parts.iter().all(|part| part.trim().is_empty()) {
            return self.ask_again("the reply was empty");
        }
        let verdict = reply::check(&draft.text, &self.evidence(now, &self.lookups()));
        if !verdict.unbacked.is_empty() {
            let claims: Vec<_> = verdict.unbacked.iter().map(|action| action.name()).collect();
            let fault = format!("no receipt backs the claim: {}", claims.join(", "));
            self.judge("output_safety", Some(fault.clone()), Some(draft.text.clone()));
            self.report("reply.blocked", json!({ "claims": claims }));
            if std::mem::replace(&mut self.progress.corrected, true) {
                return Some(self.fail("reply_blocked", &fault));
            }
            self.progress
                .messages
                .extend([Message::Agent(draft), Message::Note(prompt::correction(&verdict.unbacked))]);
            return None;
        }
        self.judge("output_safety", None, None);
        // Should the reply turn out stale, the newer message deserves the call that this one took.
        self.progress.calls_made -= 1;
        let reply = parts
            .into_iter()
            .map(|text| Utterance { kind: EntryKind::Text, text, rich: None, for_model: false })
            .collect();
        let mut ending =
            self.ending(RunStatus::Replied, reply, verdict.hands_over.then_some(handoff(MutedCause::Requested, false)));
        ending.history.push(Message::Agent(AgentMessage { vendor_state: None, ..draft }));
        Some(Step::Finish(ending))
    }

    fn lookups(&self) -> Vec<Lookup<'_>> {
        let confirms_nothing = |slug: &str| {
            self.tools.iter().any(|tool| tool.planned.slug == slug && tool.declaration.confirms(slug).is_empty())
        };
        let calls = self.progress.trace.tool_calls.iter();
        calls
            .filter(|traced| traced.status == CallStatus::Succeeded && confirms_nothing(&traced.tool))
            .map(|traced| Lookup { tool: &traced.tool, arguments: &traced.arguments, result: &traced.outcome })
            .collect()
    }

    fn evidence<'a>(&'a self, now: Timestamp, lookups: &'a [Lookup<'a>]) -> Evidence<'a> {
        Evidence {
            receipts: &self.brief.knowledge.receipts,
            run_id: &self.brief.run_id,
            lookups,
            now: self.local_time(now),
        }
    }

    pub(crate) fn reply_with(&mut self, reply: Vec<Utterance>) -> Step {
        Step::Finish(self.ending(RunStatus::Replied, reply, None))
    }

    pub(crate) fn hand_off(&mut self, now: Timestamp, call: &ToolCall) -> Step {
        // If the ending is refused, the call must still be open, so that the next worker hands off.
        let open = self.progress.messages.clone();
        // What came meanwhile stays unread, for after the handoff.
        self.brief.unread.clear();
        self.brief.last_seq = self.progress.through_seq;
        let shown = json!({ "success": true, "message": "A person has been asked to take over." }).to_string();
        self.answer_unmade(now, call, CallStatus::Succeeded, shown, false);
        let mut ending = self.ending(RunStatus::Muted, Vec::new(), Some(handoff(MutedCause::Requested, true)));
        ending.checkpoint.progress.messages = open;
        Step::Finish(ending)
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
        self.answer_unmade(
            now,
            call,
            CallStatus::Refused,
            json!({ "success": false, "error": cause }).to_string(),
            true,
        );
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

    fn ending(&mut self, status: RunStatus, reply: Vec<Utterance>, stop: Option<Stop>) -> Ending {
        close_open_calls(&mut self.progress);
        self.append_unread(false);
        let mut history = std::mem::take(&mut self.brief.history);
        absorb(&mut history, &self.progress);
        trim(&mut history);
        Ending {
            checkpoint: self.checkpoint(),
            history,
            reply,
            answers: status == RunStatus::Replied,
            stop,
            status,
            failure: None,
        }
    }
}
