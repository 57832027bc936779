//! The turn, as a state machine with no I/O. The same events at the same times give the same steps.
//!
//! A step that carries a checkpoint may be taken only once the store has saved it and said to proceed. Whenever it
//! does not, the `Turn` is dropped: the checkpoint holds all that is needed to open another and go on.

mod asking;
mod built_in;
mod calls;
mod enclosures;
mod endings;
mod escalation;
mod evidence;
mod hours;
mod identity;
mod knowledge;
mod opening;
mod prompt;
mod questions;
mod rehearsal;
mod reminders;
mod review;
mod routing;
mod spoken;
mod staff;
mod unusable;
mod writes;

use std::collections::BTreeSet;
use std::time::Duration;

use recado_channels::{Delivery, Kind};
use recado_config::hours::Hours;
use recado_config::params::Params;
use recado_config::version::{GuardrailsConfig, Routing};
use recado_conversation::history::open_calls;
use recado_models::Image;
use recado_tools::{Declaration, Outcome};
use recado_types::common::{NanoUsd, Timestamp, Tokens};
use recado_types::conversation::{Attention, MutedReason, Utterance};
use recado_types::plan::{PlannedTool, TurnPlan};
use recado_types::run::{Checkpoint, Ending, HeldCall, Incident, Knowledge, Progress, TurnInput, Verdict};
use serde_json::{Map, Value};

pub use calls::{CONTEXT_TIME, call_status, tool_context};
pub use knowledge::{SearchJob, Searched};
pub use opening::wanted_images;

pub enum Event {
    Started,
    /// The error says why no answer came.
    ModelAnswered(Result<http::Response<Vec<u8>>, Unanswered>),
    /// One for each job, in order.
    ToolsRan(Vec<Outcome>),
    /// The error says why the search could not be made.
    Searched(Result<Searched, String>),
    /// The store refused the last model call's reservation.
    OverBudget(MutedReason),
}

pub struct Unanswered {
    pub cause: String,
    /// False when trying again cannot help, as with an address that is not allowed.
    pub transient: bool,
    /// The vendor may have done the work, as after a time-out.
    pub maybe_billed: bool,
}

pub enum Step {
    CallModel {
        checkpoint: Checkpoint,
        call: ModelJob,
    },
    /// These run together, and need no checkpoint.
    Read(Vec<ToolJob>),
    Search(SearchJob),
    Write {
        checkpoint: Checkpoint,
        job: ToolJob,
    },
    Pause {
        checkpoint: Checkpoint,
        until: Timestamp,
    },
    Finish(Ending),
}

pub struct ModelJob {
    pub request: http::Request<Vec<u8>>,
    pub timeout: Duration,
    pub worst_case: NanoUsd,
    /// The address is the operator's own.
    pub platform_managed: bool,
    /// To be said if no answer has come after this long. Then call [`Turn::holding_notice_sent`].
    pub holding: Option<(Duration, Utterance)>,
}

pub struct ToolJob {
    /// For [`Turn::tool`].
    pub tool: usize,
    pub arguments: Value,
    pub context: Value,
    pub idempotency_key: String,
    /// To be said if the call is slow, or at once if it is filler. Then call [`Turn::announcement_sent`].
    pub announcement: Option<Utterance>,
}

pub struct Tool {
    pub planned: PlannedTool,
    pub declaration: Declaration,
}

pub struct Turn {
    input: TurnInput,
    plan: TurnPlan,
    channel: Kind,
    params: Params,
    hours: Option<Hours>,
    guardrails: GuardrailsConfig,
    routing: Routing,
    tools: Vec<Tool>,
    /// The slugs of those that this customer does not get.
    withheld: BTreeSet<String>,
    images: Vec<Image>,
    /// When the worker must have saved and stopped, on a host that ends work with the response.
    deadline: Option<Timestamp>,
    progress: Progress,
    memory: Map<String, Value>,
    unsaved: Unsaved,
    awaiting: Awaiting,
    /// Whether this worker has called a model or a tool yet.
    has_acted: bool,
    /// The idempotency key of the write that is being made.
    under_way: Option<String>,
}

/// What has happened since the last checkpoint.
#[derive(Default)]
struct Unsaved {
    cost: NanoUsd,
    tokens: Option<Tokens>,
    receipts: u32,
    bookings: u32,
    learned: bool,
    settled: bool,
    incidents: Vec<Incident>,
    attention: Option<Attention>,
    says: Vec<Utterance>,
    questions: Vec<String>,
    held_calls: Vec<HeldCall>,
    misses: Vec<String>,
    opts_out: bool,
}

enum Awaiting {
    Start,
    Model {
        since: Timestamp,
        worst_case: NanoUsd,
    },
    /// Places in the trace.
    Tools(Vec<usize>),
    Search {
        place: usize,
        query: String,
    },
    Nothing,
}

impl Turn {
    /// An event that does not answer the last step fails the turn like any other fault.
    pub fn advance(&mut self, now: Timestamp, event: Event) -> Step {
        let decided = match (std::mem::replace(&mut self.awaiting, Awaiting::Nothing), event) {
            (Awaiting::Start, Event::Started) => self.start(now),
            (Awaiting::Model { since, worst_case }, Event::ModelAnswered(answer)) => {
                self.model_answered(now, since, worst_case, answer)
            }
            (Awaiting::Model { .. }, Event::OverBudget(reason)) => Some(self.stop_at_limit("cost_breaker", reason)),
            (Awaiting::Tools(places), Event::ToolsRan(outcomes)) if places.len() == outcomes.len() => {
                places.into_iter().zip(outcomes).for_each(|(place, outcome)| self.tool_ran(now, place, outcome));
                None
            }
            (Awaiting::Search { place, query }, Event::Searched(searched)) => {
                self.searched(now, place, query, searched);
                None
            }
            _ => Some(self.fail("internal", "an event did not answer the last step")),
        };
        match decided.unwrap_or_else(|| self.next(now)) {
            Step::Finish(ending) if ending.stop.is_some() => {
                Step::Finish(Ending { closed_notice: self.closed_notice(now), ..ending })
            }
            step => step,
        }
    }

    /// For a worker that is well into its time: not even its first action is begun unless it fits.
    pub fn may_hand_over_at_once(&mut self) {
        self.has_acted = true;
    }

    pub fn holding_notice_sent(&mut self) {
        self.progress.holding_sent = true;
    }

    pub fn announcement_sent(&mut self, announcement: Utterance) {
        self.progress.announced.push(announcement.text);
    }

    pub fn run_id(&self) -> &str {
        &self.input.run_id
    }

    pub fn plan(&self) -> &TurnPlan {
        &self.plan
    }

    pub fn tool(&self, job: &ToolJob) -> Option<&Tool> {
        self.tools.get(job.tool)
    }

    fn next(&mut self, now: Timestamp) -> Step {
        loop {
            let step = if open_calls(&self.progress.messages).is_empty() {
                self.take_in_unread();
                self.ask_model(now)
            } else {
                self.answer_calls(now)
            };
            if let Some(step) = step {
                return step;
            }
        }
    }

    /// Hands over when the next action might not end by the deadline. A fresh worker takes at least one.
    fn pause_for_deadline(&mut self, now: Timestamp, needs: Duration) -> Option<Step> {
        let too_late = self.deadline.is_some_and(|deadline| now + millis(needs) > deadline);
        (std::mem::replace(&mut self.has_acted, true) && too_late)
            .then(|| Step::Pause { checkpoint: self.checkpoint(), until: now })
    }

    fn checkpoint(&mut self) -> Checkpoint {
        let Unsaved {
            cost,
            tokens,
            receipts,
            bookings,
            learned,
            settled,
            incidents,
            attention,
            says,
            questions,
            held_calls,
            misses,
            opts_out,
        } = std::mem::take(&mut self.unsaved);
        let knowledge = learned.then(|| Knowledge {
            memory: Value::Object(self.memory.clone()).to_string(),
            ..self.input.knowledge.clone()
        });
        let tokens = tokens.unwrap_or(Tokens::NONE);
        Checkpoint {
            progress: self.progress.clone(),
            knowledge,
            cost,
            tokens,
            receipts,
            bookings,
            incidents,
            attention,
            settled,
            says,
            questions,
            held_calls,
            misses,
            opts_out,
        }
    }

    fn report(&mut self, kind: &str, properties: Value) {
        let properties = self.with_ids(properties);
        self.unsaved.incidents.push(Incident { kind: kind.to_owned(), properties });
    }

    fn with_ids(&self, mut properties: Value) -> String {
        let assignment = &self.plan.assignment;
        properties["run_id"] = self.input.run_id.as_str().into();
        properties["binding_id"] = assignment.binding_id.as_str().into();
        properties["agent_version_id"] = assignment.version_id.as_str().into();
        properties.to_string()
    }

    fn judge(&mut self, check: &str, fault: Option<String>, draft: Option<String>) {
        self.progress.trace.verdicts.push(Verdict {
            check: check.to_owned(),
            passed: fault.is_none(),
            detail: fault,
            draft,
        });
    }

    fn warn(&mut self, warning: String) {
        if !self.progress.trace.warnings.contains(&warning) {
            self.progress.trace.warnings.push(warning);
        }
    }

    fn caller_waits(&self) -> bool {
        self.channel.rules().delivery == Delivery::Awaited
    }
}

fn millis(duration: Duration) -> Timestamp {
    duration.as_millis().min(u32::MAX.into()) as Timestamp
}

fn elapsed(since: Timestamp, now: Timestamp) -> u32 {
    u32::try_from(now - since).unwrap_or(0)
}
