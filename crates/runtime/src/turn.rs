//! Takes the engine's steps.

use std::pin::pin;

use futures::future::{Either, join, join_all, select};
use recado_engine::{Event, ModelJob, Step, ToolJob, Turn, Unanswered, wanted_images};
use recado_outbound::{Limits, SendError};
use recado_store_client::turns::{self, Clearance, Finished, Lease, TurnJob};
use recado_tools::Outcome;
use recado_types::Named;
use recado_types::conversation::{Source, Utterance};
use recado_types::run::{Checkpoint, Intent};
use recado_web::{log, now};
use serde_json::json;

use crate::{Result, Runtime, insist};

const MODEL_REPLY_BYTES: usize = 4 << 20;

impl Runtime {
    /// `None` when the lease was released before the turn ended.
    pub(crate) async fn run_turn(
        self,
        tenant: &str,
        TurnJob { lease, brief, channel }: TurnJob,
    ) -> Result<Option<Finished>> {
        let mut unread = brief.unread.iter().rev().filter(|entry| entry.source == Source::Customer);
        let mut to_mark_read = channel.as_ref().zip(unread.find_map(|entry| entry.channel_id.clone()));
        let images = match &channel {
            Some(channel) => self.images(channel, wanted_images(&brief)).await,
            None => Vec::new(),
        };
        let mut turn = Turn::open(brief, images, self.deadline);
        let mut event = Event::Started;
        loop {
            let (saved, action) = match turn.advance(now(), event) {
                Step::CallModel { checkpoint, call } => {
                    (Some((checkpoint, Intent::Spend(call.worst_case))), Action::Model(Box::new(call)))
                }
                Step::Read { checkpoint, jobs } => {
                    (checkpoint.map(|checkpoint| (checkpoint, Intent::Read)), Action::Tools(jobs))
                }
                Step::Write { checkpoint, job } => (Some((checkpoint, Intent::Write)), Action::Tools(vec![job])),
                Step::Pause { checkpoint, until } => {
                    (Some((checkpoint, Intent::Pause(until))), Action::Tools(Vec::new()))
                }
                Step::Finish(ending) => {
                    let finished =
                        insist(async || turns::finish_turn(tenant.to_owned(), lease.clone(), ending.clone()).await)
                            .await?;
                    let (run_id, status) = (&turn.brief().run_id, ending.status.name());
                    log::info(
                        "run.ended",
                        json!({
                            "request_id": self.request_id, "tenant_id": tenant, "thread_id": lease.thread_id,
                            "run_id": run_id, "status": status,
                        }),
                    );
                    return Ok(Some(finished));
                }
            };
            let has_said = saved.as_ref().is_some_and(|(checkpoint, _)| !checkpoint.says.is_empty());
            let clearance = save(tenant, &lease, saved).await?;
            let to_mark_read = to_mark_read.take_if(|_| matches!(clearance, Clearance::Proceed));
            let courtesies = async {
                if let Some((channel, message_id)) = to_mark_read {
                    self.show_typing(channel, &message_id).await;
                }
                if has_said {
                    self.flush_now(tenant, &lease.thread_id).await;
                }
            };
            let acted = async {
                match clearance {
                    Clearance::Proceed => Some(self.act(tenant, &lease, &mut turn, action).await),
                    Clearance::OverBudget(reason) => Some(Event::OverBudget(reason)),
                    Clearance::Released => None,
                }
            };
            match join(courtesies, acted).await.1 {
                Some(outcome) => event = outcome,
                None => return Ok(None),
            }
        }
    }

    async fn act(self, tenant: &str, lease: &Lease, turn: &mut Turn, action: Action) -> Event {
        match action {
            Action::Model(call) => {
                let limits = Limits { timeout: call.timeout, max_bytes: MODEL_REPLY_BYTES };
                let guard = self.model_guard(call.platform_managed);
                let mut response = pin!(recado_outbound::send(&guard, call.request, limits));
                let response = match call.holding {
                    None => response.await,
                    Some((after, notice)) => {
                        match select(response.as_mut(), pin!(spin_sdk::time::sleep(after))).await {
                            Either::Left((response, _)) => response,
                            Either::Right(_) => {
                                let said = self.say_meanwhile(tenant, lease, notice);
                                turn.holding_notice_sent();
                                join(response, said).await.0
                            }
                        }
                    }
                };
                Event::ModelAnswered(response.map_err(|error| Unanswered {
                    maybe_billed: matches!(error, SendError::TimedOut | SendError::TooLarge { .. }),
                    transient: !matches!(error, SendError::Refused(_) | SendError::TooLarge { .. }),
                    cause: error.to_string(),
                }))
            }
            Action::Tools(jobs) => {
                Event::ToolsRan(join_all(jobs.iter().map(|job| self.call_tool(tenant, turn, job))).await)
            }
        }
    }

    async fn say_meanwhile(self, tenant: &str, lease: &Lease, notice: Utterance) {
        if turns::renew_lease(tenant.to_owned(), lease.clone(), Some(notice)).await.is_ok() {
            self.flush_now(tenant, &lease.thread_id).await;
        }
    }

    async fn call_tool(self, tenant: &str, turn: &Turn, job: &ToolJob) -> Outcome {
        let Some(tool) = turn.tool(job) else { return Outcome::not_made("the tool is not in this turn".into()) };
        let plan = &turn.brief().plan;
        recado_executor::run(recado_executor::Call {
            guard: &self.guard(),
            tenant,
            tool: &tool.planned,
            declaration: &tool.declaration,
            arguments: &job.arguments,
            context: &job.context,
            secrets: &plan.secrets,
            connections: &plan.connections,
            tool_token: &plan.tool_token,
            idempotency_key: &job.idempotency_key,
        })
        .await
    }
}

enum Action {
    Model(Box<ModelJob>),
    Tools(Vec<ToolJob>),
}

async fn save(tenant: &str, lease: &Lease, saved: Option<(Checkpoint, Intent)>) -> Result<Clearance> {
    let Some((checkpoint, intent)) = saved else { return Ok(Clearance::Proceed) };
    insist(async || turns::save_checkpoint(tenant.to_owned(), lease.clone(), checkpoint.clone(), intent).await).await
}
