//! The model's tool calls: reads together, writes one at a time.

use std::hash::{DefaultHasher, Hash, Hasher};

use recado_conversation::history::open_calls;
use recado_tools::{Outcome, Status};
use recado_types::common::Timestamp;
use recado_types::conversation::{Attention, Contact, EntryKind, Utterance};
use recado_types::history::{AgentMessage, Message, ToolCall, ToolResult};
use recado_types::run::{CallStatus, HeldCall, TracedCall};
use serde_json::{Map, Value, json};

use crate::rehearsal::{self, StandIn};
use crate::writes::{self, Plan};
use crate::{Awaiting, Step, Tool, ToolJob, Turn, elapsed, identity, spoken};

/// The format of a tool's `context.now`.
pub const CONTEXT_TIME: &str = "%Y-%m-%dT%H:%M:%S%:z";

/// Nine letters and digits, the one form that every vendor accepts.
pub fn call_id(run_id: &str, place: usize) -> String {
    let mut hasher = DefaultHasher::new();
    run_id.hash(&mut hasher);
    format!("{:09x}", hasher.finish().wrapping_add(place as u64) & 0xf_ffff_ffff)
}

/// What a tool's `{{context.…}}` placeholders read. `now` is in [`CONTEXT_TIME`].
pub fn tool_context(contact: &Contact, thread_id: &str, now: &str, params: &str, memory: &Map<String, Value>) -> Value {
    json!({
        "contact": {
            "phone": contact.phone,
            "claimed_phone": contact.any_phone(),
            "name": contact.name,
            "id": contact.user_id.as_ref().or(contact.phone.as_ref()),
        },
        "thread_id": thread_id,
        "now": now,
        "params": serde_json::from_str::<Value>(params).unwrap_or_default(),
        "memory": memory,
    })
}

pub fn call_status(status: Status) -> CallStatus {
    match status {
        Status::Succeeded => CallStatus::Succeeded,
        Status::Pending => CallStatus::Pending,
        Status::Failed => CallStatus::Failed,
        Status::Unknown => CallStatus::Unknown,
    }
}

/// A call that may be made.
pub struct Ready<'a> {
    index: usize,
    pub tool: &'a Tool,
    pub arguments: Value,
    /// The model says that the customer wants an equal write made again.
    pub wants_another: bool,
    given_phone: Option<String>,
}

impl Turn {
    /// Deals with the first open call. `None` when that needed no I/O.
    pub(crate) fn answer_calls(&mut self, now: Timestamp) -> Option<Step> {
        let calls = open_calls(&self.progress.messages).to_vec();
        let call = calls.first()?;
        if self.is_overtaken(call) {
            self.refuse_call(now, call, spoken::OVERTAKEN);
            return None;
        }
        if let Some(built_in) = self.built_in(&call.tool) {
            return (built_in.handle)(self, now, call);
        }
        let cut_off = self.progress.trace.tool_calls.iter().position(|traced| traced.id == call.id);
        let ready = self.ready(call);
        if let Some(place) =
            cut_off.filter(|_| !ready.as_ref().is_ok_and(|ready| ready.tool.declaration.is_idempotent()))
        {
            self.tool_ran(now, place, Outcome::unknown());
            return None;
        }
        let ready = match ready.and_then(|ready| self.keep_to_tapped_booking(call, ready)) {
            Ok(ready) => ready,
            Err(cause) => {
                self.refuse_call(now, call, &cause);
                return None;
            }
        };
        let declaration = &ready.tool.declaration;
        let mut job = self.job(now, call, &ready);
        let stand_in = rehearsal::stand_in(self.input.rehearsal.as_ref(), ready.tool, &ready.arguments);
        // A search by POST must give today's answer.
        let is_held = declaration.is_write() && !declaration.only_looks(&call.tool);
        let plan = is_held.then(|| self.plan_write(now, call, &ready, &job, matches!(stand_in, StandIn::Live)));
        let write = match plan {
            Some(Plan::Hold { shown, status }) => {
                self.hold_back(now, call, shown, status);
                return None;
            }
            // Without the key that it first had, a write that was cut off cannot be tried again.
            Some(Plan::Make(write)) if write.status == CallStatus::Running && cut_off.is_some() => {
                cut_off.into_iter().for_each(|place| self.tool_ran(now, place, Outcome::unknown()));
                return None;
            }
            Some(Plan::Make(write))
                if write.status == CallStatus::Running && declaration.needs_approval(&ready.arguments) =>
            {
                let (context, idempotent) = (job.context.to_string(), declaration.is_idempotent());
                let held = matches!(stand_in, StandIn::Live).then_some(HeldCall { write: *write, context, idempotent });
                self.hold_for_approval(now, call, held);
                return None;
            }
            Some(Plan::Make(write)) => Some(*write),
            None => None,
        };
        match stand_in {
            StandIn::Answer(outcome) => {
                write.into_iter().for_each(|write| self.journal(write));
                let place = self.trace_call(now, call);
                self.tool_ran(now, place, outcome);
                None
            }
            StandIn::Missing => Some(self.stop_unrecorded(now, call)),
            StandIn::Live => {
                let (timeout, is_write) = (declaration.timeout(), declaration.is_write());
                self.pause_for_deadline(now, timeout).or_else(|| {
                    if let Some(write) = write {
                        job.idempotency_key.clone_from(&write.idempotency_key);
                        self.journal(write);
                    }
                    Some(if is_write { self.write(now, call, job, cut_off) } else { self.read(now, &calls) })
                })
            }
        }
    }

    pub(crate) fn last_response(&self) -> Option<&AgentMessage> {
        self.progress.messages.iter().rev().find_map(|message| match message {
            Message::Agent(agent) => Some(agent),
            _ => None,
        })
    }

    pub(crate) fn ready(&self, call: &ToolCall) -> Result<Ready<'_>, String> {
        let found = self.tools.iter().enumerate().find(|(_, tool)| tool.planned.slug == call.tool && self.offers(tool));
        let (index, tool) = found.ok_or("There is no such tool. Use one of those offered.")?;
        if self.withheld.contains(&tool.planned.slug) {
            return Err(identity::NOT_VERIFIED.into());
        }
        let (arguments, wants_another) = writes::split_request_for_another(&call.arguments);
        let (arguments, given_phone) = self.split_given_phone(tool, &arguments)?;
        let arguments = tool.declaration.check_arguments(&arguments, &self.memory)?;
        Ok(Ready { index, tool, arguments, wants_another, given_phone })
    }

    fn job(&self, now: Timestamp, call: &ToolCall, ready: &Ready) -> ToolJob {
        let input = &self.input;
        let now = self.local_time(now).strftime(CONTEXT_TIME).to_string();
        let claimed_phone = ready.given_phone.clone().or(input.contact.claimed_phone.clone());
        let contact = Contact { claimed_phone, ..input.contact.clone() };
        let context = tool_context(&contact, &input.thread_id, &now, &self.plan.assignment.params, &self.memory);
        let idempotency_key = format!("{}-{}", input.run_id, call.id);
        ToolJob {
            tool: ready.index,
            arguments: ready.arguments.clone(),
            context,
            idempotency_key,
            announcement: self.announcement(ready.tool),
        }
    }

    fn write(&mut self, now: Timestamp, call: &ToolCall, job: ToolJob, journalled: Option<usize>) -> Step {
        self.awaiting = Awaiting::Tools(vec![journalled.unwrap_or_else(|| self.trace_call(now, call))]);
        Step::Write { checkpoint: self.checkpoint(), job }
    }

    /// Takes the leading calls for as long as they are live reads.
    fn read(&mut self, now: Timestamp, calls: &[ToolCall]) -> Step {
        let live_read = |ready: &Ready| {
            let stand_in = rehearsal::stand_in(self.input.rehearsal.as_ref(), ready.tool, &ready.arguments);
            !ready.tool.declaration.is_write() && matches!(stand_in, StandIn::Live)
        };
        let job = |call: &ToolCall| self.ready(call).ok().filter(live_read).map(|ready| self.job(now, call, &ready));
        let jobs: Vec<_> = calls.iter().map_while(job).collect();
        self.awaiting = Awaiting::Tools(calls.iter().take(jobs.len()).map(|call| self.trace_call(now, call)).collect());
        Step::Read(jobs)
    }

    /// Each text is said once in a turn.
    fn announcement(&self, tool: &Tool) -> Option<Utterance> {
        let text = tool.declaration.announcement()?;
        let announcement = match () {
            () if self.is_spoken() => self.filler(text),
            () if self.caller_waits() => return None,
            () => Utterance { kind: EntryKind::Notice, text: text.to_owned(), rich: None, for_model: false },
        };
        Some(announcement).filter(|announcement| !self.progress.announced.contains(&announcement.text))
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

    /// Tells the model why its call was not made.
    pub(crate) fn refuse_call(&mut self, now: Timestamp, call: &ToolCall, cause: &str) {
        self.answer_unmade(
            now,
            call,
            CallStatus::Refused,
            json!({ "success": false, "error": cause }).to_string(),
            true,
        );
    }

    pub(crate) fn accept_call(&mut self, now: Timestamp, call: &ToolCall, message: &str) {
        self.answer_unmade(
            now,
            call,
            CallStatus::Succeeded,
            json!({ "success": true, "message": message }).to_string(),
            false,
        );
    }

    pub(crate) fn settle_call(&mut self, place: usize, status: CallStatus, content: String, failed: bool) {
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
        let slug = traced.tool.clone();
        let status = call_status(outcome.status);
        let accepted = matches!(status, CallStatus::Succeeded | CallStatus::Pending);
        if accepted {
            self.unsaved.learned |= !outcome.remembered.is_empty();
            self.memory.extend(outcome.remembered);
        } else {
            let (http_status, error) = (outcome.http_status, &outcome.error);
            self.report(
                "tool.failed",
                json!({ "tool": slug, "outcome": status, "http_status": http_status, "error": error }),
            );
        }
        let terminates = |tool: &Tool| tool.planned.slug == slug && tool.declaration.terminates_thread();
        if status == CallStatus::Succeeded && self.tools.iter().any(terminates) {
            self.progress.milestone = Some(slug);
        }
        if status == CallStatus::Unknown {
            self.unsaved.attention = Some(Attention::WriteUnknown);
        }
        self.write_ended(now, status, &outcome.shown);
        self.settle_call(place, status, outcome.shown, !accepted);
    }
}
