//! A call that waits for staff: it is requested, then rejected, left to expire, or approved and made once.

use recado_guardrails::writes;
use recado_types::common::{StoreError, Timestamp};
use recado_types::conversation::{Attention, EntryKind, Source};
use recado_types::run::{Approval, ApprovalStatus, CallResult, CallStatus, HeldCall, MadeWrite};
use serde_json::{Map, Value, json};

use crate::calendar::HOUR;
use crate::history::CUT_OFF;
use crate::{ApprovalStage, Claimed, MOST_TRIES, OpenApproval, State};

const LASTS: Timestamp = 72 * HOUR;
const ARGUMENT_CHARS: usize = 1000;
/// Open on one thread.
pub const MOST_APPROVALS: usize = 10;
/// Starts the id of a write that was made by an approval, and so has no call in the history.
pub const APPROVED_WRITE: &str = "wrt_apr_";

impl State {
    pub(crate) fn request_approval(&mut self, call: &HeldCall) {
        let (id, assigned) = (self.new_id("apr"), self.thread.assigned.clone().unwrap_or_default());
        let write = MadeWrite { id: format!("wrt_{id}"), ..call.write.clone() };
        let (expires_at, run_id) = (self.now + LASTS, &write.run_id);
        self.emit("approval.requested", json!({ "approval_id": id, "tool": write.tool, "run_id": run_id }));
        self.thread.approvals.push(OpenApproval { id: id.clone(), stage: ApprovalStage::Pending { expires_at } });
        self.thread.flag_anew(Attention::Approval);
        self.commit.approvals.push(Approval {
            id,
            binding_id: assigned.binding_id,
            version_id: assigned.version_id,
            call: HeldCall { write, ..call.clone() },
            status: ApprovalStatus::Pending,
            outcome: None,
            reason: None,
            decided_by: None,
            decided_at: None,
            expires_at,
            created_at: self.now,
        });
    }

    pub(crate) fn decide(
        &mut self,
        id: &str,
        approves: bool,
        actor_id: &str,
        reason: Option<&str>,
        seen: Option<u64>,
    ) -> Result<(), StoreError> {
        let is_pending = self.thread.approvals.iter().any(|open| open.id == id && open.expires_at().is_some());
        let Some(mut approval) = is_pending.then(|| self.approval(id)).flatten() else {
            return Err(StoreError::conflict("already_decided", "This approval has been decided, or has expired."));
        };
        // The customer may have just taken the request back.
        self.thread.require_seen(seen)?;
        (approval.decided_by, approval.reason) = (Some(actor_id.to_owned()), reason.map(str::to_owned));
        self.close_request(approval, if approves { ApprovalStatus::Approved } else { ApprovalStatus::Rejected });
        Ok(())
    }

    pub(crate) fn expire_approvals(&mut self) {
        let has_expired = |open: &&OpenApproval| open.expires_at().is_some_and(|at| at <= self.now);
        for id in Vec::from_iter(self.thread.approvals.iter().filter(has_expired).map(|open| open.id.clone())) {
            self.approval(&id).into_iter().for_each(|approval| self.close_request(approval, ApprovalStatus::Expired));
        }
    }

    fn close_request(&mut self, mut approval: Approval, status: ApprovalStatus) {
        (approval.status, approval.decided_at) = (status, Some(self.now));
        let (tool, by) = (&approval.call.write.tool, &approval.decided_by);
        let properties =
            json!({ "approval_id": approval.id, "tool": tool, "status": status, "decided_by_user_id": by });
        self.emit("approval.decided", properties);
        let approved = status == ApprovalStatus::Approved;
        self.thread.move_approval(&approval.id, approved.then_some(ApprovalStage::Approved));
        if !approved {
            let (kind, what) = match status {
                ApprovalStatus::Rejected => (EntryKind::ApprovalRejected, "Staff have rejected"),
                _ => (EntryKind::ApprovalExpired, "Staff have not approved in time"),
            };
            let explanation = format!(
                "{what} {}. It was not made and will not be. Tell the customer now, and do not call it again unless they ask anew.",
                described(&approval.call.write)
            );
            self.tell_agent(Source::BusinessApi, kind, approval.reason.as_deref().unwrap_or_default(), explanation);
        }
        self.save_approval(approval);
    }

    /// Journals the write in the commit that hands it to a worker, so that a crash cannot repeat it.
    pub(crate) fn next_approved_call(&mut self) -> Claimed {
        let Some((approval, was_begun)) = self.first_approved() else { return Claimed::NotBefore(self.now) };
        if was_begun && (!approval.call.idempotent || self.thread.crashes >= MOST_TRIES) {
            self.end_approved_call(approval, &cut_off());
            return Claimed::NotBefore(self.now);
        }
        self.journal(&approval, was_begun);
        let lease = self.lease();
        self.thread.journal_write(true);
        self.thread.move_approval(&approval.id, Some(ApprovalStage::Begun));
        let Approval { call, binding_id, version_id, .. } = approval;
        Claimed::Call { lease, call: Box::new(call), binding_id, version_id }
    }

    pub(crate) fn finish_approved_call(&mut self, token: u64, result: &CallResult) {
        if self.hold(token).is_none() {
            return;
        }
        self.thread.release();
        if let Some((approval, true)) = self.first_approved() {
            self.end_approved_call(approval, result);
        }
    }

    /// The original database may have gone on to make these calls.
    pub(crate) fn distrust_approvals(&mut self) {
        while let Some((approval, was_begun)) = self.first_approved() {
            self.journal(&approval, was_begun);
            self.end_approved_call(approval, &cut_off());
        }
        if !self.thread.approvals.is_empty() {
            self.thread.flag(Attention::Restored);
        }
    }

    fn journal(&mut self, approval: &Approval, was_begun: bool) {
        let (write, at) = (&approval.call.write, self.now);
        let writes = &mut self.knowledge().writes;
        match writes.iter_mut().find(|known| known.id == write.id) {
            Some(known) if known.status == CallStatus::Running => known.status = CallStatus::Unknown,
            None if !was_begun => writes.push(MadeWrite { status: CallStatus::Running, at, ..write.clone() }),
            _ => {}
        }
    }

    fn end_approved_call(&mut self, mut approval: Approval, result: &CallResult) {
        let (write, seq, at) = (&approval.call.write, self.thread.last_seq + 1, self.now);
        let knowledge = self.knowledge();
        let ended = writes::Ended { status: result.status, outcome: &result.shown, run_id: &write.run_id, seq, at };
        let left_receipt = writes::end(knowledge, &write.idempotency_key, &ended);
        let object = |text: &str| serde_json::from_str::<Map<_, _>>(text).unwrap_or_default();
        let memory = object(&knowledge.memory).into_iter().chain(object(&result.remembered));
        knowledge.memory = Value::Object(memory.collect()).to_string();
        let unsettled = Vec::from_iter(writes::unsettled(knowledge, false).map(|open| open.id.clone()));
        // A second try that fails says nothing of the first.
        let (status, shown) = if unsettled.contains(&write.id) {
            (CallStatus::Unknown, CUT_OFF)
        } else {
            (result.status, &*result.shown)
        };
        if unsettled.is_empty() {
            self.thread.all_writes_are_settled();
        } else if status == CallStatus::Unknown {
            self.thread.flag(Attention::WriteUnknown);
        }
        if !matches!(status, CallStatus::Succeeded | CallStatus::Pending) {
            self.thread.tally.failed_tools += 1;
            let properties = json!({
                "tool": write.tool, "outcome": status, "http_status": result.http_status, "error": result.error,
                "run_id": write.run_id, "binding_id": approval.binding_id, "agent_version_id": approval.version_id,
            });
            self.emit("tool.failed", properties);
        }
        self.thread.tally.receipts += u32::from(left_receipt);
        self.thread.tally.bookings += u32::from(left_receipt && write.books());
        self.thread.crashes = 0;
        self.thread.move_approval(&approval.id, None);
        let has_failed = matches!(status, CallStatus::Failed | CallStatus::Refused);
        if has_failed {
            // Whoever approved it takes it for done.
            self.thread.flag_anew(Attention::ApprovalFailed);
        }
        let how = if has_failed { "but the call failed" } else { "and the call was made" };
        let explanation = format!(
            "Staff have approved {}, {how}. Do not make it again. Tell the customer now what its result says: {shown}",
            described(write)
        );
        self.tell_agent(Source::BusinessApi, EntryKind::ApprovalGranted, "", explanation);
        approval.outcome = Some((status, shown.to_owned()));
        self.save_approval(approval);
    }

    /// With whether a worker has been given it before. One that was begun comes first.
    fn first_approved(&mut self) -> Option<(Approval, bool)> {
        let approved = self.thread.approvals.iter().filter(|open| open.expires_at().is_none());
        let open = approved.min_by_key(|open| open.stage != ApprovalStage::Begun)?.clone();
        Some((self.approval(&open.id)?, open.stage == ApprovalStage::Begun))
    }

    /// One whose record is gone is closed, so that nothing waits for it.
    fn approval(&mut self, id: &str) -> Option<Approval> {
        self.loaded_history();
        let found = self.approvals.iter().find(|approval| approval.id == id).cloned();
        if found.is_none() {
            self.thread.move_approval(id, None);
        }
        found
    }

    fn save_approval(&mut self, approval: Approval) {
        self.approvals.retain(|other| other.id != approval.id);
        if self.thread.approvals.iter().any(|open| open.id == approval.id) {
            self.approvals.push(approval.clone());
        }
        self.commit.approvals.push(approval);
    }
}

fn described(write: &MadeWrite) -> String {
    format!("your call to {} with {}", write.tool, String::from_iter(write.arguments.chars().take(ARGUMENT_CHARS)))
}

fn cut_off() -> CallResult {
    let error = Some("the call was cut off".into());
    CallResult { status: CallStatus::Unknown, shown: CUT_OFF.into(), remembered: "{}".into(), http_status: None, error }
}
