//! The calls to models and tools that the agent asks for.

use std::cell::RefCell;
use std::pin::pin;
use std::time::Duration;

use futures::future::{Either, join, join_all, select};
use recado_agent::{Event, ModelJob, SearchJob, Searched, ToolJob, Turn, Unanswered, call_status};
use recado_api::knowledge::DEFAULT_PASSAGES;
use recado_config::params::Params;
use recado_metered::Payer;
use recado_outbound::{Limits, SendError};
use recado_store_client::turns::{self, ApprovedJob};
use recado_tools::{Declaration, Outcome};
use recado_types::conversation::{EntryKind, Utterance};
use recado_types::leasing::Lease;
use recado_types::plan::ToolAccess;
use recado_types::run::CallResult;
use serde_json::Value;

use crate::{Result, Worker, retry_while_busy, time_until};

const MODEL_REPLY_BYTES: usize = 4 << 20;
/// Until then the typing indicator says enough, and a message may be charged for.
const ANNOUNCE_AFTER: Duration = Duration::from_secs(2);

impl Worker {
    pub(crate) async fn act(self, tenant: &str, lease: &Lease, turn: &mut Turn, action: Action) -> Event {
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
            Action::Search(SearchJob { scope, query }) => {
                let payer = Payer { tenant, guard: &self.guard() };
                let searched = Box::pin(recado_metered::search(payer, scope, query, DEFAULT_PASSAGES)).await;
                let searched = searched.map(|(findings, calls, warnings)| Searched { findings, calls, warnings });
                Event::Searched(searched.map_err(|error| {
                    self.log_dropped("search", &lease.thread_id, Err(error));
                    "the database failed".to_owned()
                }))
            }
            Action::Tools(jobs) => {
                let announced = RefCell::default();
                let calls = jobs.iter().map(|job| self.call_and_announce(tenant, lease, turn, job, &announced));
                let outcomes = join_all(calls).await;
                announced.take().into_iter().for_each(|announcement| turn.announcement_sent(announcement));
                Event::ToolsRan(outcomes)
            }
        }
    }

    async fn say_meanwhile(self, tenant: &str, lease: &Lease, notice: Utterance) {
        let is_filler = notice.kind == EntryKind::Filler;
        match turns::renew_lease(tenant.to_owned(), lease.clone(), Some(notice)).await {
            Ok(_) if is_filler => self.nudge_caller(),
            Ok(_) => self.flush_now(tenant, &lease.thread_id).await,
            Err(_) => {}
        }
    }

    async fn call_and_announce(
        self,
        tenant: &str,
        lease: &Lease,
        turn: &Turn,
        job: &ToolJob,
        announced: &RefCell<Vec<Utterance>>,
    ) -> Outcome {
        let mut call = pin!(self.call_tool(tenant, turn, job));
        let Some(announcement) = &job.announcement else { return call.await };
        if announcement.kind != EntryKind::Filler
            && let Either::Left((outcome, _)) = select(call.as_mut(), pin!(spin_sdk::time::sleep(ANNOUNCE_AFTER))).await
        {
            return outcome;
        }
        if announced.borrow().contains(announcement) {
            return call.await;
        }
        announced.borrow_mut().push(announcement.clone());
        join(call, self.say_meanwhile(tenant, lease, announcement.clone())).await.0
    }

    async fn call_tool(self, tenant: &str, turn: &Turn, job: &ToolJob) -> Outcome {
        let Some(tool) = turn.tool(job) else { return Outcome::not_made("the tool is not in this turn".into()) };
        let plan = turn.plan();
        recado_outbound::tool::run(recado_outbound::tool::Call {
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
            timeout: tool.declaration.timeout().min(time_until(self.deadline)),
        })
        .await
    }

    pub(crate) async fn make_approved_call(
        self,
        tenant: &str,
        ApprovedJob { lease, call, access }: ApprovedJob,
    ) -> Result<()> {
        let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap_or_default();
        let mut context = parse(&call.context);
        context["now"] = local_now(&Params::read(&context["params"].to_string())).into();
        let outcome = match &access {
            Ok(access) => {
                let arguments = |_: &mut Declaration| parse(&call.write.arguments);
                self.call_outside_turn(tenant, access, arguments, &context, &call.write.idempotency_key, Duration::MAX)
                    .await
            }
            Err(cause) => Outcome::not_made(cause.clone()),
        };
        let Outcome { status, shown, remembered, http_status, error, .. } = outcome;
        let remembered = Value::Object(remembered).to_string();
        let result = CallResult { status: call_status(status), shown, remembered, http_status, error };
        retry_while_busy(async || turns::finish_approved_call(tenant.to_owned(), lease.clone(), result.clone()).await)
            .await
    }

    pub(crate) async fn call_outside_turn(
        self,
        tenant: &str,
        access: &ToolAccess,
        arguments: impl FnOnce(&mut Declaration) -> Value,
        context: &Value,
        idempotency_key: &str,
        at_most: Duration,
    ) -> Outcome {
        let mut declaration = match Declaration::read(&access.tool.declaration) {
            Ok(declaration) => declaration,
            Err(cause) => return Outcome::not_made(cause),
        };
        let arguments = arguments(&mut declaration);
        recado_outbound::tool::run(recado_outbound::tool::Call {
            guard: &self.guard(),
            tenant,
            tool: &access.tool,
            declaration: &declaration,
            arguments: &arguments,
            context,
            secrets: &access.secrets,
            connections: &access.connections,
            tool_token: &access.tool_token,
            idempotency_key,
            timeout: declaration.timeout().min(at_most).min(time_until(self.deadline)),
        })
        .await
    }
}

/// As a tool's `context.now`.
pub fn local_now(params: &Params) -> String {
    jiff::Timestamp::now().to_zoned_datetime(params.zone()).strftime(recado_agent::CONTEXT_TIME).to_string()
}

pub enum Action {
    Model(Box<ModelJob>),
    Tools(Vec<ToolJob>),
    Search(SearchJob),
}
