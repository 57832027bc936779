//! An equal write is not made twice.

use std::borrow::Cow;

use recado_conversation::calendar::{HOUR, MINUTE};
use recado_guardrails::writes;
use recado_types::common::Timestamp;
use recado_types::conversation::Attention;
use recado_types::history::ToolCall;
use recado_types::run::{CallStatus, MadeWrite, TracedCall};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::calls::Ready;
use crate::opening::questions;
use crate::staff::AWAITS_APPROVAL;
use crate::{Tool, ToolJob, Turn};

/// Recado's own argument, which never reaches the endpoint.
const ANOTHER: &str = "customer_wants_another";

pub enum Plan {
    Make(Box<MadeWrite>),
    /// An equal write with this status stands in the way.
    Hold {
        shown: String,
        status: CallStatus,
    },
}

/// The tool's own arguments, and whether the model asked for the write to be made again.
pub fn split_request_for_another(arguments: &str) -> (Cow<'_, str>, bool) {
    let mut fields: Map<String, Value> = serde_json::from_str(arguments).unwrap_or_default();
    match fields.shift_remove(ANOTHER) {
        Some(wanted) => (Value::Object(fields).to_string().into(), wanted == true || wanted == "true"),
        None => (arguments.into(), false),
    }
}

impl Turn {
    /// A write that is still running when a worker starts was cut off with the worker before.
    pub(crate) fn take_over_writes(&mut self) {
        for write in self.input.knowledge.writes.iter_mut().filter(|write| write.status == CallStatus::Running) {
            write.status = CallStatus::Unknown;
            self.unsaved.learned = true;
        }
        if self.progress.cause.is_none() {
            let first = questions(&self.input).next();
            let place = format!("{}#{}", self.input.thread_id, first.map_or(self.input.last_seq, |entry| entry.seq));
            self.progress.cause = Some(first.and_then(|entry| entry.channel_message_id.clone()).unwrap_or(place));
        }
    }

    pub(crate) fn plan_write(
        &self,
        now: Timestamp,
        call: &ToolCall,
        ready: &Ready,
        job: &ToolJob,
        is_live: bool,
    ) -> Plan {
        let declaration = &ready.tool.declaration;
        let canonical = |mut value: Value| {
            value.sort_all_objects();
            value.to_string()
        };
        // A mock's success must not hold back the real call.
        let context = canonical(json!([declaration.context_values(&job.context), is_live]));
        let (arguments, meaning) = (canonical(ready.arguments.clone()), meaning_of(&ready.arguments));
        let is_same = |write: &MadeWrite| {
            (&write.tool, &write.context) == (&call.tool, &context)
                && meaning_of(&serde_json::from_str(&write.arguments).unwrap_or_default()) == meaning
        };
        if self.input.held_calls.iter().any(|held| is_same(&held.write)) {
            return Plan::Hold { shown: AWAITS_APPROVAL.into(), status: CallStatus::Pending };
        }
        let earlier = self.input.knowledge.writes.iter().rfind(|write| {
            is_same(write)
                && writes::holds(write, now)
                && (!declaration.is_repeatable() || write.id == write_id(&call.id))
        });
        match earlier {
            // It is the same write, which the endpoint knows by its key.
            Some(earlier) if earlier.status == CallStatus::Unknown && declaration.is_idempotent() => {
                return Plan::Make(Box::new(earlier.clone()));
            }
            Some(earlier) if !(ready.wants_another && self.customer_knows_of(earlier)) => {
                return Plan::Hold { shown: self.first_result(now, earlier), status: earlier.status };
            }
            _ => {}
        }
        let equal = self.progress.trace.tool_calls.iter().filter(|traced| self.is_equal(traced, call, ready));
        if let Some(failed) =
            equal.clone().find(|traced| traced.status == CallStatus::Failed && self.is_sibling(traced))
        {
            return Plan::Hold { shown: failed.outcome.clone(), status: CallStatus::Failed };
        }
        let binding = &self.plan.assignment.binding_id;
        let key = Sha256::digest(
            json!([binding, self.progress.cause, call.tool, canonical(meaning), equal.count()]).to_string(),
        );
        Plan::Make(Box::new(MadeWrite {
            id: write_id(&call.id),
            tool: call.tool.clone(),
            arguments,
            context,
            idempotency_key: hex::encode(key.iter().take(16).copied().collect::<Vec<_>>()),
            confirms: declaration.confirms_call(&call.tool, &ready.arguments),
            overwrites: declaration.overwrites(&call.tool),
            starts_at: declaration.starts_at().filter(|_| !self.params.reminders().is_empty()),
            status: CallStatus::Running,
            outcome: String::new(),
            run_id: self.input.run_id.clone(),
            seq: self.progress.through_seq,
            at: now,
        }))
    }

    /// Whether this turn's `traced` went out with the same arguments.
    fn is_equal(&self, traced: &TracedCall, call: &ToolCall, ready: &Ready) -> bool {
        let as_call = || ToolCall { arguments: traced.arguments.clone(), ..call.clone() };
        !matches!(traced.status, CallStatus::Running | CallStatus::Refused | CallStatus::Repeated)
            && traced.tool == call.tool
            && (traced.arguments == call.arguments
                || self
                    .ready(&as_call())
                    .is_ok_and(|other| meaning_of(&other.arguments) == meaning_of(&ready.arguments)))
    }

    /// Whether the model made it in the response that is being answered, and so has not seen its result.
    fn is_sibling(&self, traced: &TracedCall) -> bool {
        self.last_response().is_some_and(|response| response.calls.iter().any(|call| call.id == traced.id))
    }

    fn customer_knows_of(&self, write: &MadeWrite) -> bool {
        write.status != CallStatus::Unknown && write.run_id != self.input.run_id && self.input.answered_seq >= write.seq
    }

    fn first_result(&self, now: Timestamp, write: &MadeWrite) -> String {
        let age = match now - write.at {
            age if age < MINUTE => "less than a minute".to_owned(),
            age if age < 2 * HOUR => format!("{} min", age / MINUTE),
            age => format!("{} hours", age / HOUR),
        };
        let mut note =
            format!("This same call was made {age} ago, and was not repeated. This is its result from then.");
        if self.customer_knows_of(write) {
            note += &format!(
                " The customer was told. If they are only confirming or asking about it, answer from this result. Only if \
                 they have plainly asked for one more on top of it, call again with \"{ANOTHER}\": true."
            );
        }
        let mut shown = match serde_json::from_str(&write.outcome) {
            Ok(Value::Object(fields)) => fields,
            Ok(other) => Map::from_iter([("result".into(), other)]),
            Err(_) => serde_json::from_str(&recado_tools::Outcome::unknown().shown).unwrap_or_default(),
        };
        shown.insert("not_repeated".into(), note.into());
        Value::Object(shown).to_string()
    }

    pub(crate) fn hold_back(&mut self, now: Timestamp, call: &ToolCall, shown: String, status: CallStatus) {
        if status == CallStatus::Unknown {
            // Staff may have cleared the flag without settling it.
            self.unsaved.attention = Some(Attention::WriteUnknown);
            self.unsaved.learned = true;
        }
        let was_offered = self.offers_another(&call.tool);
        let failed = !matches!(status, CallStatus::Succeeded | CallStatus::Pending);
        self.answer_unmade(now, call, CallStatus::Repeated, shown, failed);
        if self.offers_another(&call.tool) != was_offered {
            self.drop_vendor_state();
        }
    }

    /// The argument is offered only once the model has read why its call was held, so that it is not set by habit.
    fn offers_another(&self, slug: &str) -> bool {
        let mut traced = self.progress.trace.tool_calls.iter();
        traced.any(|traced| {
            traced.tool == slug && traced.status == CallStatus::Repeated && traced.outcome.contains(ANOTHER)
        })
    }

    pub(crate) fn parameters_of<'a>(&self, tool: &'a Tool) -> Cow<'a, Value> {
        let own = tool.declaration.parameters();
        let mut parameters = self.with_phone_argument(tool, own).map_or(Cow::Borrowed(own), Cow::Owned);
        if self.offers_another(&tool.planned.slug)
            && let Some(Value::Object(properties)) = parameters.to_mut().get_mut("properties")
        {
            let description = "True only if the customer knows that this was done, and asks for one more all the same";
            properties.insert(ANOTHER.into(), json!({ "type": "boolean", "description": description }));
        }
        parameters
    }

    /// Saved before the write is made, so that it is held even if nobody lives to see its answer.
    pub(crate) fn journal(&mut self, write: MadeWrite) {
        let writes = &mut self.input.knowledge.writes;
        if !writes
            .iter()
            .any(|known| known.idempotency_key == write.idempotency_key && known.status == CallStatus::Unknown)
        {
            writes.push(write.clone());
        }
        self.under_way = Some(write.idempotency_key);
        self.unsaved.learned = true;
    }

    pub(crate) fn write_ended(&mut self, now: Timestamp, status: CallStatus, shown: &str) {
        let Some(key) = self.under_way.take() else { return };
        let ended = writes::Ended {
            status,
            outcome: shown,
            run_id: &self.input.run_id,
            seq: self.progress.through_seq,
            at: now,
        };
        let unsettled = |knowledge: &_| writes::unsettled(knowledge, true).count();
        let before = unsettled(&self.input.knowledge);
        let books = self.input.knowledge.writes.iter().any(|write| write.idempotency_key == key && write.books());
        let left_receipt = writes::end(&mut self.input.knowledge, &key, &ended);
        self.unsaved.receipts += u32::from(left_receipt);
        self.unsaved.bookings += u32::from(left_receipt && books);
        self.unsaved.settled |= unsettled(&self.input.knowledge) < before;
        self.unsaved.learned = true;
    }
}

/// Arguments without the differences that change nothing: `2.0` for `2`, an empty field, a capital or a space.
fn meaning_of(value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            let given = fields.iter().filter(|(_, value)| value.as_str().is_none_or(|text| !text.trim().is_empty()));
            given.map(|(name, value)| (name.clone(), meaning_of(value))).collect()
        }
        Value::Array(items) => items.iter().map(meaning_of).collect(),
        // In a single word, such as an id, case may matter.
        Value::String(text) if text.trim().contains(' ') => {
            text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ").into()
        }
        Value::String(text) => text.trim().into(),
        Value::Number(number) if number.as_str().contains('.') && !number.as_str().contains(['e', 'E']) => {
            number.as_str().trim_end_matches('0').trim_end_matches('.').into()
        }
        Value::Number(number) => number.as_str().into(),
        other => other.clone(),
    }
}

fn write_id(call_id: &str) -> String {
    format!("wrt_{call_id}")
}
