//! Delivers an alert: by a tool, a WhatsApp template or Web Push.

use std::time::Duration;

use recado_alerts::{Message, template};
use recado_channels::Kind;
use recado_config::params::Params;
use recado_conversation::{language, sending};
use recado_store_client::alert_queue;
use recado_tools::{Declaration, Status};
use recado_types::alerting::{AlertJob, AlertOutcome, AlertWhen, Reach, TemplateTo};
use recado_types::common::StoreError;
use recado_types::conversation::Remedy;
use recado_types::plan::{ChannelAccess, ToolAccess};
use recado_types::sending::{Attempt, Outgoing, SendOutcome};
use recado_web::{log, variables};
use serde_json::{Map, Value, json};

use crate::actions::local_now;
use crate::{Result, Worker, retry_while_busy};

/// Well inside the time after which the store takes an attempt for lost.
pub const LONGEST_ATTEMPT: Duration = Duration::from_secs(10);

impl Worker {
    pub(crate) async fn deliver_alert(self, tenant: &str, id: &str) -> Result<()> {
        if !self.has_time_for_a_job() {
            return Ok(());
        }
        let Some(job) = alert_queue::claim_alert(tenant.to_owned(), id.to_owned()).await? else { return Ok(()) };
        let outcome = if is_wanted_now(&job) { Some(self.alert(tenant, &job).await?) } else { None };
        if outcome.as_ref().is_some_and(|outcome| outcome.error.is_some()) {
            // Its cause stays out of the log, since an endpoint may quote the customer's words.
            log::warn(
                "alert.failed",
                json!({ "request_id": self.request_id, "tenant_id": tenant, "thread_id": job.thread_id }),
            );
        }
        retry_while_busy(async || alert_queue::record_alert(tenant.to_owned(), id.to_owned(), outcome.clone()).await)
            .await
    }

    /// One attempt.
    pub async fn alert(self, tenant: &str, job: &AlertJob) -> Result<AlertOutcome> {
        let params = Params::read(&job.params);
        let message = Message {
            reason: job.reason,
            contact: &job.contact,
            text: &job.text,
            public_url: variables::public_url().await.map_err(|problem| StoreError::Unavailable(problem.detail))?,
            thread_id: job.thread_id.as_deref(),
            is_test: job.test,
            // Staff's, which need not be the customer's.
            language: language::of_notices(None, None, &params),
        };
        let error = match &job.reach {
            Ok(Reach::Push(audience)) => return Ok(self.push(tenant, audience, &message).await),
            Ok(Reach::Tool(access)) => self.alert_by_tool(tenant, job, access, &message, &params).await,
            Ok(Reach::Whatsapp((to, access))) => self.alert_by_template(job, to, access, &message).await.err(),
            Err(cause) => Some(cause.clone()),
        };
        Ok(AlertOutcome { error, reached: Vec::new(), gone: Vec::new() })
    }

    async fn alert_by_tool(
        self,
        tenant: &str,
        job: &AlertJob,
        access: &ToolAccess,
        message: &Message<'_>,
        params: &Params,
    ) -> Option<String> {
        let thread_id = job.thread_id.as_deref().unwrap_or("thr_test");
        let context = recado_agent::tool_context(&job.contact, thread_id, &local_now(params), &job.params, &Map::new());
        let arguments = |declaration: &mut Declaration| {
            let arguments = message.arguments(declaration.parameters());
            arguments.keys().for_each(|name| declaration.declare(name));
            Value::Object(arguments)
        };
        let outcome = self.call_outside_turn(tenant, access, arguments, &context, &job.id, LONGEST_ATTEMPT).await;
        let has_failed = matches!(outcome.status, Status::Failed | Status::Unknown);
        // What a model would be shown has the endpoint's own reason, masked and cut short.
        let shown = serde_json::from_str::<Value>(&outcome.shown).unwrap_or_default();
        let is_new = |reason: &&str| {
            outcome.status == Status::Failed && outcome.error.as_ref().is_none_or(|own| !reason.contains(own))
        };
        let reason = ["description", "message", "error"]
            .iter()
            .filter_map(|key| shown[key].as_str())
            .find(is_new)
            .map(str::to_owned);
        has_failed.then(|| Vec::from_iter(outcome.error.into_iter().chain(reason)).join(": "))
    }

    async fn alert_by_template(
        self,
        job: &AlertJob,
        to: &TemplateTo,
        access: &ChannelAccess,
        message: &Message<'_>,
    ) -> std::result::Result<(), String> {
        let filled = template::fill(&serde_json::from_str(&to.template).unwrap_or_default(), message);
        let utterance = filled.map_err(|errors| {
            String::from_iter(errors.iter().map(|error| format!("{} {}. ", error.field, error.message)))
        })?;
        let mut outgoing = Outgoing {
            attempt: Attempt { thread_id: String::new(), entry_id: job.id.clone(), number: 1 },
            to: Kind::named(&access.kind).channel().contact(&to.phone).ok_or("its number is not valid")?,
            respelled: false,
            text: utterance.text,
            rich: utterance.rich,
            access: access.clone(),
        };
        loop {
            match self.send(&outgoing).await {
                SendOutcome::Accepted(_) => return Ok(()),
                SendOutcome::Refused(refusal) if refusal.remedy == Remedy::OtherSpelling && !outgoing.respelled => {
                    outgoing.respelled = true;
                }
                SendOutcome::Refused(refusal) => return Err(sending::describe(&refusal)),
                SendOutcome::Unknown | SendOutcome::NotAttempted(_) => {
                    return Err("WhatsApp gave no answer in time".into());
                }
            }
        }
    }
}

/// A binding with no hours is always open. Both moments count, or an alert that spans closing time would suit no rule.
fn is_wanted_now(job: &AlertJob) -> bool {
    let params = Params::read(&job.params);
    let (hours, zone) = (params.opening_hours(), params.zone());
    let suits = |at| (job.when == AlertWhen::Open) == hours.as_ref().is_none_or(|hours| hours.is_open(at, &zone));
    job.when == AlertWhen::Always
        || suits(jiff::Timestamp::now())
        || jiff::Timestamp::from_millisecond(job.raised_at).is_ok_and(suits)
}
