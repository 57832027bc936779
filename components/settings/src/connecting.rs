//! The calls that have Meta serve a number and send its webhooks here.

use recado_api::phone_numbers::{ConnectPhoneNumber, ConnectStep, Connected, Step, StepOutcome};
use recado_channels::Request;
use recado_channels::whatsapp::account::{self, Health};
use recado_config::mask::MASK;
use recado_outbound::Guard;
use recado_store_client::{credentials, phone_numbers};
use recado_types::plan::ChannelAccess;
use recado_web::{Call, Problem, Result, Router, variables};
use serde_json::Value;

use crate::checks::send;
use crate::phone_numbers::webhook_url;

pub fn routes(router: Router) -> Router {
    router.serve(connect)
}

/// Meta's API, for one number.
pub struct Graph<'a> {
    pub guard: Guard,
    pub access: &'a ChannelAccess,
    /// Beside the token. Meta's refusals may quote them.
    pub secrets: Vec<&'a str>,
}

impl Graph<'_> {
    pub async fn ask(&self, request: std::result::Result<Request, String>) -> std::result::Result<Value, String> {
        let answer = send(&self.guard, request).await.map_err(|error| error.to_string());
        answer.and_then(|(status, body)| account::answer(status, &body).map_err(|refusal| refusal.detail)).map_err(
            |cause| {
                let secrets = self.secrets.iter().copied().chain([self.access.access_token.as_str()]);
                secrets.filter(|secret| !secret.is_empty()).fold(cause, |cause, secret| cause.replace(secret, MASK))
            },
        )
    }

    pub async fn step(&self, step: Step, request: std::result::Result<Request, String>, done: &str) -> ConnectStep {
        match self.ask(request).await {
            Ok(_) => ConnectStep { step, outcome: StepOutcome::Done, detail: done.to_owned() },
            Err(detail) => ConnectStep { step, outcome: StepOutcome::Failed, detail },
        }
    }

    pub async fn subscribe(&self) -> ConnectStep {
        self.step(Step::Subscribe, account::subscribe(self.access), "The app gets this account's webhooks.").await
    }

    pub async fn register(&self, pin: &str) -> ConnectStep {
        self.step(Step::Register, account::register(self.access, pin), "The number is registered.").await
    }
}

pub fn skipped(step: Step, detail: &str) -> ConnectStep {
    ConnectStep { step, outcome: StepOutcome::Skipped, detail: detail.to_owned() }
}

pub fn all_went(steps: &[ConnectStep]) -> bool {
    steps.iter().all(|step| step.outcome != StepOutcome::Failed)
}

pub fn check_pin(pin: Option<&str>) -> Result<Option<&str>> {
    match pin.map(str::trim) {
        Some(pin) if pin.len() != 6 || !pin.bytes().all(|byte| byte.is_ascii_digit()) => {
            Err(Problem::invalid("pin", "must be six digits"))
        }
        pin => Ok(pin),
    }
}

async fn connect(call: Call<ConnectPhoneNumber>) -> Result<Connected> {
    let number = phone_numbers::get(call.tenant.clone(), call.id.clone()).await?;
    let (pin, own) =
        (check_pin(call.body.pin.as_deref())?, credentials::open_number(call.tenant.clone(), call.id.clone()).await?);
    if own.access.account_id.is_none() {
        return Err(Problem::invalid(
            "config.account_id",
            "must be set on the number, since the app subscribes to its account",
        ));
    }
    let secrets = own.verify_token.as_deref().into_iter().chain(pin).collect();
    let graph = Graph { guard: variables::address_guard().await?, access: &own.access, secrets };
    let mut steps = vec![graph.subscribe().await];
    steps.push(match pin {
        _ if number.on_business_app => skipped(Step::Register, "A number of the Business app is registered there."),
        Some(pin) => graph.register(pin).await,
        None => match graph.ask(account::read_health(&own.access)).await.map(|answer| Health::read(&answer)) {
            Ok(health) if health.is_connected() => skipped(Step::Register, "The number is registered already."),
            Ok(Health { status: Some(status), .. }) => {
                let detail = format!("The number's status is {status}. Give a pin to register it.");
                ConnectStep { step: Step::Register, outcome: StepOutcome::Failed, detail }
            }
            _ => skipped(Step::Register, "No pin was given."),
        },
    });
    steps.push(if call.body.override_callback == Some(false) {
        skipped(Step::Override, "Its webhooks go where they went before.")
    } else {
        let (url, token) = (webhook_url(&call.tenant).await?, own.verify_token.as_deref());
        let token =
            token.ok_or_else(|| "api_base_url has moved, so give the number config.verify_token again".to_owned());
        let request = token.and_then(|token| account::override_callback(&own.access, &url, token));
        graph.step(Step::Override, request, &format!("Its messages go to {url}.")).await
    });
    let connected = all_went(&steps);
    if connected {
        phone_numbers::release(call.tenant, call.id).await?;
    }
    Ok(Connected { connected, steps })
}
