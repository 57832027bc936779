//! The checks that stand before anything the model wrote is sent.

use recado_guardrails::parting;
use recado_guardrails::reply::Verdict;
use recado_types::Named;
use recado_types::common::{Action, Timestamp};
use recado_types::conversation::{Attention, EntryKind, MutedCause, Utterance};
use recado_types::history::{AgentMessage, Message};
use recado_types::run::{CallStatus, Ending, MadeWrite, RunStatus};
use serde_json::json;

use crate::endings::handoff;
use crate::{Step, Turn, prompt};

impl Turn {
    /// Sends the model's draft, or blocks it. `None` when the model gets another try. `rich` is the draft with its buttons.
    pub(crate) fn review(&mut self, now: Timestamp, draft: AgentMessage, rich: Option<Utterance>) -> Option<Step> {
        let words = rich.map_or_else(|| self.utterances(&draft.text, EntryKind::Text), |rich| vec![rich]);
        let reply = self.with_enclosures(words);
        if reply.is_empty() {
            return self.after_empty_reply(now);
        }
        if self.asks_for_less(&draft, &reply) {
            return None;
        }
        let verdict = self.check_reply(now, &draft.text);
        if verdict.blocks() {
            let fault = self.report_block(&verdict, &draft.text);
            if std::mem::replace(&mut self.progress.corrected, true) {
                return Some(self.fail("reply_blocked", &fault));
            }
            self.correct(draft, &verdict);
            return None;
        }
        let was_queried = self.progress.trace.verdicts.iter().any(|verdict| verdict.check == "figures");
        if verdict.is_in_doubt() && !was_queried && self.has_calls_left() {
            self.report_block(&verdict, &draft.text);
            self.correct(draft, &verdict);
            return None;
        }
        self.pass(&verdict);
        self.trace_closest(&draft.text);
        // Should the reply turn out stale, the newer message deserves the call that this one took.
        self.progress.calls_made -= 1;
        let promise = self.promised(&verdict);
        let must_hand_off = promise.is_none() && self.keep_promise_of_a_person(&verdict);
        let stop = must_hand_off.then_some(handoff(MutedCause::Requested, false));
        let follow_up = self.follow_up(&draft.text, &reply);
        let mut ending = Ending { promise, follow_up, ..self.ending(RunStatus::Replied, reply, stop) };
        let said = self.has_words(&draft.text).then_some(Message::Agent(AgentMessage { vendor_state: None, ..draft }));
        ending.history.extend(said);
        Some(Step::Finish(ending))
    }

    /// Returns what may be sent of them, and whether that tells the customer of the hand-off.
    pub(crate) fn review_parting_words(&mut self, now: Timestamp, text: &str, urgent: bool) -> (String, bool) {
        if text.is_empty() {
            return (String::new(), false);
        }
        let mut verdict = self.check_reply(now, text);
        if urgent {
            // "Come in at once, we are expecting you at 1" is advice.
            verdict.claims.retain(|claim| claim.is_stated);
            verdict.figures.clear();
        }
        if verdict.blocks() {
            self.report_block(&verdict, text);
        } else {
            self.pass(&verdict);
        }
        let sendable = parting::sendable(text, &verdict);
        let tells_of_it = verdict.hands_over && sendable == text;
        (sendable, tells_of_it)
    }

    pub(crate) fn utterances(&self, text: &str, kind: EntryKind) -> Vec<Utterance> {
        let parts = self.channel.channel().render(text).into_iter().filter(|part| !part.trim().is_empty());
        parts.map(|text| Utterance { kind, text, rich: None, for_model: false }).collect()
    }

    pub(crate) fn has_words(&self, text: &str) -> bool {
        !self.utterances(text, EntryKind::Text).is_empty()
    }

    /// Whether the thread must be handed off. A reply that involves staff with no write behind it is made true.
    fn keep_promise_of_a_person(&mut self, verdict: &Verdict) -> bool {
        let mut calls = self.progress.trace.tool_calls.iter();
        let wrote =
            calls.any(|traced| traced.write && !matches!(traced.status, CallStatus::Failed | CallStatus::Refused));
        let requested = |write: &MadeWrite| {
            matches!(write.status, CallStatus::Pending | CallStatus::Unknown) || write.confirms == [Action::Registered]
        };
        let staff_have_it = wrote || self.waits_for_staff() || self.input.knowledge.writes.iter().any(requested);
        if verdict.passes_on && !staff_have_it {
            self.unsaved.attention.get_or_insert(Attention::Handoff);
        }
        verdict.hands_over || verdict.promises_contact && !verdict.passes_on && !staff_have_it
    }

    fn pass(&mut self, verdict: &Verdict) {
        if verdict.is_in_doubt() {
            let doubts = doubts(verdict);
            self.warn(format!("The reply was sent with {doubts}."));
            self.judge("figures", Some(doubts), None);
        }
        self.judge("output_safety", None, None);
    }

    /// Returns the fault.
    fn report_block(&mut self, verdict: &Verdict, draft: &str) -> String {
        let claims: Vec<_> = verdict.unbacked().into_iter().map(Named::name).collect();
        let wrong = verdict.contradicted();
        let faults = [("no receipt backs the claim", &claims), ("the evidence contradicts", &wrong)];
        let faults = faults.iter().filter(|(_, found)| !found.is_empty());
        let fault =
            faults.map(|(fault, found)| format!("{fault}: {}", found.join(", "))).collect::<Vec<_>>().join("; ");
        if verdict.blocks() {
            self.judge("output_safety", Some(fault.clone()), Some(draft.to_owned()));
        }
        if verdict.is_in_doubt() {
            self.judge("figures", Some(doubts(verdict)), Some(draft.to_owned()));
        }
        let claims: Vec<_> = verdict.kinds().into_iter().map(Named::name).collect();
        let figures: Vec<_> = verdict.figures.iter().map(|figure| &figure.text).collect();
        self.report("reply.blocked", json!({ "claims": claims, "figures": figures }));
        fault
    }

    fn correct(&mut self, draft: AgentMessage, verdict: &Verdict) {
        self.take_back_question();
        let note = prompt::correction(verdict, &self.input.knowledge);
        self.progress.messages.extend([Message::Agent(draft), Message::Note(note)]);
    }
}

fn doubts(verdict: &Verdict) -> String {
    let claims = verdict.unclear().into_iter().map(|action| format!("the claim {}", action.name()));
    let doubts: Vec<_> = verdict.unsourced().into_iter().map(str::to_owned).chain(claims).collect();
    format!("no source for: {}", doubts.join(", "))
}
