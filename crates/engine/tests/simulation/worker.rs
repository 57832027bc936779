//! A worker cut into its smallest steps: one transaction or one outside call each.

use recado_engine::{Event, Step, Turn};
use recado_lifecycle::Cleared;
use recado_types::run::Intent;
use serde_json::json;

use crate::outside::Outside;
use crate::store::Store;

pub struct Worker {
    thread: usize,
    next: Next,
}

enum Next {
    Claim,
    Save(Box<Turn>, u64, Event),
    Act(Box<Turn>, u64, Box<Step>),
    ClaimSend,
    Send(u64),
    RecordSend(u64, bool),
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
            Next::Claim => match store.claim(thread) {
                Some((token, brief)) => {
                    Next::Save(Box::new(Turn::open(brief, Vec::new(), None)), token, Event::Started)
                }
                None => Next::ClaimSend,
            },
            Next::Save(mut turn, token, event) => {
                let step = turn.advance(store.now, event);
                let cleared = match &step {
                    Step::CallModel { checkpoint, call } => {
                        store.checkpoint(thread, token, checkpoint, Intent::Spend(call.worst_case))
                    }
                    Step::Write { checkpoint, .. } => store.checkpoint(thread, token, checkpoint, Intent::Write),
                    Step::Pause { checkpoint, until } => {
                        store.checkpoint(thread, token, checkpoint, Intent::Pause(*until))
                    }
                    Step::Read { .. } => panic!("the only tool is a write"),
                    Step::Finish(ending) => {
                        store.finish(thread, token, ending);
                        Cleared::Released
                    }
                };
                match cleared {
                    Cleared::Proceed => Next::Act(turn, token, Box::new(step)),
                    Cleared::OverBudget(reason) => Next::Save(turn, token, Event::OverBudget(reason)),
                    Cleared::Released => Next::Claim,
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
            Next::ClaimSend => Next::Send(store.claim_send(thread)?),
            Next::Send(seq) => {
                let accepted = !outside.has_hiccup();
                outside.sent.extend(accepted.then_some((thread, seq)));
                Next::RecordSend(seq, accepted)
            }
            Next::RecordSend(seq, accepted) => {
                store.record_send(thread, seq, accepted);
                Next::ClaimSend
            }
        };
        Some(Self { thread, next })
    }
}
