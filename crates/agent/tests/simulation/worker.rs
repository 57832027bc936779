//! A worker cut into its smallest steps: one transaction or one outside call each.

use recado_agent::{Event, Step, Turn};
use recado_conversation::Claimed;
use recado_conversation::commands::{Claim, FinishApprovedCall, FinishTurn, NextToSend, SaveCheckpoint};
use recado_types::conversation::{Refusal, Remedy};
use recado_types::leasing::Clearance;
use recado_types::run::{CallResult, CallStatus, HeldCall, Intent};
use recado_types::sending::{Accepted, Attempt, NextSend, Outgoing, SendOutcome};
use serde_json::json;

use crate::outside::{Outside, plan};
use crate::store::Store;

pub struct Worker {
    thread: usize,
    next: Next,
}

enum Next {
    Claim,
    Save(Box<Turn>, u64, Event),
    Act(Box<Turn>, u64, Box<Step>),
    MakeApproved(Box<HeldCall>, u64),
    ReportApproved(u64),
    ClaimSend(Option<(Attempt, SendOutcome)>),
    Send(Box<Outgoing>),
}

impl Worker {
    pub fn new(thread: usize) -> Self {
        Self { thread, next: Next::Claim }
    }

    pub fn has_turn(&self) -> bool {
        matches!(self.next, Next::Save(..) | Next::Act(..))
    }

    /// `None` once it has nothing more to do.
    pub fn step(self, store: &mut Store, outside: &mut Outside) -> Option<Self> {
        let thread = self.thread;
        let next = match self.next {
            Next::Claim => match store.run(thread, &Claim) {
                Claimed::Turn { lease, input, .. } => {
                    Next::Save(Box::new(Turn::open(*input, plan(), Vec::new(), None)), lease.token, Event::Started)
                }
                Claimed::Call { lease, call, .. } => Next::MakeApproved(call, lease.token),
                _ => Next::ClaimSend(None),
            },
            Next::MakeApproved(call, token) => {
                outside.refunds.push(call.write.arguments);
                Next::ReportApproved(token)
            }
            Next::ReportApproved(token) => {
                let (status, shown, remembered) = (CallStatus::Succeeded, r#"{"granted":true}"#.into(), "{}".into());
                let result = &CallResult { status, shown, remembered, http_status: Some(200), error: None };
                store.run(thread, &FinishApprovedCall { token, result });
                Next::Claim
            }
            Next::Save(mut turn, token, event) => {
                let step = turn.advance(store.now, event);
                let (checkpoint, intent) = match &step {
                    Step::CallModel { checkpoint, call } => (checkpoint, Intent::Spend(call.worst_case)),
                    Step::Write { checkpoint, .. } => (checkpoint, Intent::Write),
                    Step::Pause { checkpoint, until } => (checkpoint, Intent::Pause(*until)),
                    Step::Read(_) | Step::Search(_) => panic!("every tool is a write"),
                    Step::Finish(ending) => {
                        let send = store.run(thread, &FinishTurn { token, ending }).send;
                        return Some(Self {
                            thread,
                            next: send.map_or(Next::Claim, |send| Next::Send(Box::new(send))),
                        });
                    }
                };
                match store.run(thread, &SaveCheckpoint { token, checkpoint, intent }) {
                    Clearance::Proceed => Next::Act(turn, token, Box::new(step)),
                    Clearance::OverBudget(reason) => Next::Save(turn, token, Event::OverBudget(reason)),
                    Clearance::Released => Next::Claim,
                }
            }
            Next::Act(turn, token, step) => {
                let event = match *step {
                    Step::CallModel { call, .. } => Event::ModelAnswered(Ok(outside.model(call.request.body()))),
                    Step::Write { job, .. } => {
                        outside.bookings.push(job.arguments["wish"].as_str().unwrap().into());
                        Event::ToolsRan(vec![turn.tool(&job).unwrap().declaration.mocked(
                            "book",
                            201,
                            &json!({"granted": true}),
                        )])
                    }
                    _ => panic!("only a model call or a write is cleared to proceed"),
                };
                Next::Save(turn, token, event)
            }
            Next::ClaimSend(last) => {
                match store
                    .run(thread, &NextToSend { last: last.as_ref().map(|(attempt, outcome)| (attempt, outcome)) })
                {
                    NextSend::Send(outgoing) => Next::Send(Box::new(outgoing)),
                    NextSend::NotBefore(_) | NextSend::Nothing => return None,
                }
            }
            Next::Send(outgoing) => {
                let Outgoing { attempt, text, .. } = *outgoing;
                let outcome = if outside.has_hiccup() {
                    SendOutcome::Refused(Refusal { code: None, detail: "down".into(), remedy: Remedy::Retry })
                } else {
                    outside.sent.push((thread, attempt.entry_id.clone(), text));
                    SendOutcome::Accepted(Accepted {
                        channel_message_id: format!("out {}", outside.sent.len()),
                        phone: None,
                    })
                };
                Next::ClaimSend(Some((attempt, outcome)))
            }
        };
        Some(Self { thread, next })
    }
}
