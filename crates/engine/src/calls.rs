//! The model's tool calls: reads together, writes one at a time and never twice.

use std::hash::{DefaultHasher, Hash, Hasher};

use recado_guardrails::receipts;
use recado_lifecycle::history::open_calls;
use recado_tools::{Outcome, Status};
use recado_types::common::{Action, Timestamp};
use recado_types::conversation::{Attention, EntryKind, Utterance};
use recado_types::history::{Message, Receipt, ToolCall, ToolResult};
use recado_types::run::{CallStatus, TracedCall};
use serde_json::{Value, json};

use crate::rehearsal::{self, StandIn};
use crate::{Awaiting, Step, Tool, ToolJob, Turn, elapsed};

pub const ESCALATE: &str = "escalate_to_human";

/// Nine letters and digits, the one form that every vendor accepts.
pub fn call_id(run_id: &str, place: usize) -> String {
    let mut hasher = DefaultHasher::new();
    run_id.hash(&mut hasher);
    format!("{:09x}", hasher.finish().wrapping_add(place as u64) & 0xf_ffff_ffff)
}

/// A call that may be made.
struct Ready<'a> {
    index: usize,
    tool: &'a Tool,
    arguments: Value,
}

impl Turn {
    /// Deals with the first open call. `None` when that needed no I/O.
    pub(crate) fn answer_calls(&mut self, now: Timestamp) -> Option<Step> {
        let calls = open_calls(&self.progress.messages).to_vec();
        let call = calls.first()?;
        if call.tool == ESCALATE {
            return Some(self.hand_off(now, call));
        }
        let cut_off = self.progress.trace.tool_calls.iter().position(|traced| traced.id == call.id);
        let ready = self.ready(call);
        if let Some(place) =
            cut_off.filter(|_| !ready.as_ref().is_ok_and(|ready| ready.tool.declaration.is_idempotent()))
        {
            self.tool_ran(now, place, Outcome::unknown());
            return None;
        }
        let ready = match ready {
            Ok(ready) => ready,
            Err(cause) => {
                let shown = json!({ "success": false, "error": cause }).to_string();
                self.answer_unmade(now, call, CallStatus::Refused, shown, true);
                return None;
            }
        };
        let declaration = &ready.tool.declaration;
        let equal = declaration.is_write().then(|| self.equal_write(call, &ready.arguments)).flatten();
        if let Some(earlier) =
            equal.filter(|earlier| earlier.status != CallStatus::Unknown || !declaration.is_idempotent())
        {
            let (shown, failed) = (earlier.outcome.clone(), earlier.status != CallStatus::Succeeded);
            self.answer_unmade(now, call, CallStatus::Repeated, shown, failed);
            return None;
        }
        match rehearsal::stand_in(self.brief.rehearsal.as_ref(), ready.tool, &ready.arguments) {
            StandIn::Answer(outcome) => {
                let place = self.trace_call(now, call);
                self.tool_ran(now, place, outcome);
                None
            }
            StandIn::Missing => Some(self.stop_unrecorded(now, call)),
            StandIn::Live => {
                // An idempotent write that is tried again must carry the key that it first had.
                let key_of = equal.map_or(&call.id, |earlier| &earlier.id);
                let (job, is_write) = (self.job(now, key_of, &ready), declaration.is_write());
                let timeout = declaration.timeout();
                self.pause_for_deadline(now, timeout).or_else(|| {
                    Some(if is_write { self.write(now, call, job, cut_off) } else { self.read(now, &calls) })
                })
            }
        }
    }

    fn ready(&self, call: &ToolCall) -> Result<Ready<'_>, String> {
        let found = self.tools.iter().enumerate().find(|(_, tool)| tool.planned.slug == call.tool && self.offers(tool));
        let (index, tool) = found.ok_or("There is no such tool. Use one of those offered.")?;
        Ok(Ready { index, tool, arguments: tool.declaration.check_arguments(&call.arguments, &self.memory)? })
    }

    /// The earlier write in this turn that makes `call` a repeat.
    fn equal_write(&self, call: &ToolCall, arguments: &Value) -> Option<&TracedCall> {
        let response = self.progress.messages.iter().rev().find_map(|message| match message {
            Message::Agent(agent) => Some(&agent.calls),
            _ => None,
        })?;
        // Booking, cancelling and booking again is no repeat.
        let mut undone = false;
        self.progress.trace.tool_calls.iter().rev().filter(|traced| traced.write && traced.id != call.id).find(
            |traced| {
                let made = matches!(traced.status, CallStatus::Succeeded | CallStatus::Failed | CallStatus::Unknown);
                let as_call =
                    ToolCall { id: String::new(), tool: traced.tool.clone(), arguments: traced.arguments.clone() };
                let equal = made
                    && traced.tool == call.tool
                    && (traced.arguments == call.arguments
                        || self.ready(&as_call).is_ok_and(|ready| ready.arguments == *arguments));
                undone |= traced.tool != call.tool
                    && traced.status == CallStatus::Succeeded
                    && self.reverses_things(&traced.tool);
                equal
                    && (response.iter().any(|sibling| sibling.id == traced.id)
                        || traced.status == CallStatus::Unknown
                        || (traced.status == CallStatus::Succeeded && !undone))
            },
        )
    }

    fn reverses_things(&self, slug: &str) -> bool {
        let mut actions =
            self.tools.iter().filter(|tool| tool.planned.slug == slug).flat_map(|tool| tool.declaration.confirms(slug));
        actions.any(|action| matches!(action, Action::Cancelled | Action::Rescheduled | Action::Refunded))
    }

    fn job(&self, now: Timestamp, call_id: &str, ready: &Ready) -> ToolJob {
        let (brief, contact) = (&self.brief, &self.brief.contact);
        let context = json!({
            "contact": { "phone": contact.phone, "name": contact.name, "id": contact.user_id.as_ref().or(contact.phone.as_ref()) },
            "thread_id": brief.thread_id,
            "now": self.local_time(now).strftime("%Y-%m-%dT%H:%M:%S%:z").to_string(),
            "params": serde_json::from_str::<Value>(&brief.plan.assignment.params).unwrap_or_default(),
            "memory": self.memory,
        });
        let idempotency_key = format!("{}-{call_id}", brief.run_id);
        ToolJob { tool: ready.index, arguments: ready.arguments.clone(), context, idempotency_key }
    }

    fn write(&mut self, now: Timestamp, call: &ToolCall, job: ToolJob, journalled: Option<usize>) -> Step {
        self.announce(job.tool);
        self.awaiting = Awaiting::Tools(vec![journalled.unwrap_or_else(|| self.trace_call(now, call))]);
        Step::Write { checkpoint: self.checkpoint(), job }
    }

    /// Takes the leading calls for as long as they are live reads.
    fn read(&mut self, now: Timestamp, calls: &[ToolCall]) -> Step {
        let live_read = |ready: &Ready| {
            let stand_in = rehearsal::stand_in(self.brief.rehearsal.as_ref(), ready.tool, &ready.arguments);
            !ready.tool.declaration.is_write() && matches!(stand_in, StandIn::Live)
        };
        let job =
            |call: &ToolCall| self.ready(call).ok().filter(live_read).map(|ready| self.job(now, &call.id, &ready));
        let jobs: Vec<_> = calls.iter().map_while(job).collect();
        jobs.iter().for_each(|job| self.announce(job.tool));
        // Before the calls enter the trace, since a read that is cut off is simply made again.
        let checkpoint = (!self.unsaved.says.is_empty()).then(|| self.checkpoint());
        self.awaiting = Awaiting::Tools(calls.iter().take(jobs.len()).map(|call| self.trace_call(now, call)).collect());
        Step::Read { checkpoint, jobs }
    }

    /// Each text is said once in a turn.
    fn announce(&mut self, index: usize) {
        let text = self.tools.get(index).and_then(|tool| tool.declaration.announcement()).filter(|_| !self.is_chat());
        if let Some(text) = text.filter(|text| !self.progress.announced.iter().any(|said| said == text)) {
            self.progress.announced.push(text.to_owned());
            self.unsaved.says.push(Utterance {
                kind: EntryKind::Notice,
                text: text.to_owned(),
                rich: None,
                for_model: false,
            });
        }
    }

    pub(crate) fn trace_call(&mut self, now: Timestamp, call: &ToolCall) -> usize {
        let tool = self.tools.iter().find(|tool| tool.planned.slug == call.tool);
        let traced = &mut self.progress.trace.tool_calls;
        traced.push(TracedCall {
            id: call.id.clone(),
            tool: call.tool.clone(),
            revision: tool.map(|tool| tool.planned.revision),
            arguments: call.arguments.clone(),
            write: tool.is_some_and(|tool| tool.declaration.is_write()),
            status: CallStatus::Running,
            outcome: String::new(),
            http_status: None,
            error: None,
            started_at: now,
            duration_ms: 0,
        });
        traced.len() - 1
    }

    pub(crate) fn answer_unmade(
        &mut self,
        now: Timestamp,
        call: &ToolCall,
        status: CallStatus,
        shown: String,
        failed: bool,
    ) {
        let place = self.trace_call(now, call);
        self.settle_call(place, status, shown, failed);
    }

    fn settle_call(&mut self, place: usize, status: CallStatus, content: String, failed: bool) {
        if let Some(traced) = self.progress.trace.tool_calls.get_mut(place) {
            (traced.status, traced.outcome) = (status, content.clone());
            let result = ToolResult { call_id: traced.id.clone(), tool: traced.tool.clone(), content, failed };
            self.progress.messages.push(Message::Tool(result));
        }
    }

    pub(crate) fn tool_ran(&mut self, now: Timestamp, place: usize, outcome: Outcome) {
        let Some(traced) = self.progress.trace.tool_calls.get_mut(place) else { return };
        traced.duration_ms = elapsed(traced.started_at, now);
        (traced.http_status, traced.error) = (outcome.http_status, outcome.error.clone());
        let (slug, arguments) = (traced.tool.clone(), traced.arguments.clone());
        let status = match outcome.status {
            Status::Succeeded => CallStatus::Succeeded,
            Status::Failed => CallStatus::Failed,
            Status::Unknown => CallStatus::Unknown,
        };
        if status == CallStatus::Succeeded {
            self.keep_success(now, &slug, &arguments, &outcome);
        } else {
            let (http_status, error) = (outcome.http_status, &outcome.error);
            self.report(
                "tool.failed",
                json!({ "tool": slug, "outcome": status, "http_status": http_status, "error": error }),
            );
        }
        if status == CallStatus::Unknown {
            self.unsaved.attention = Some(Attention::WriteUnknown);
        }
        self.settle_call(place, status, outcome.shown, status != CallStatus::Succeeded);
    }

    fn keep_success(&mut self, now: Timestamp, slug: &str, arguments: &str, outcome: &Outcome) {
        let Some(Tool { declaration, .. }) = self.tools.iter().find(|tool| tool.planned.slug == slug) else { return };
        let confirmed = declaration.confirms(slug);
        for &action in &confirmed {
            let (tool, arguments, run_id) = (slug.to_owned(), arguments.to_owned(), self.brief.run_id.clone());
            let receipt = Receipt { action, tool, arguments, outcome: outcome.shown.clone(), run_id, at: now };
            receipts::add(&mut self.brief.knowledge.receipts, receipt);
        }
        self.memory.extend(outcome.remembered.clone());
        self.unsaved.receipts += u32::from(!confirmed.is_empty());
        self.unsaved.learned |= !confirmed.is_empty() || !outcome.remembered.is_empty();
        if declaration.terminates_thread() {
            self.progress.milestone = Some(slug.to_owned());
        }
    }
}
