//! What is left to do for a new client.

use anyhow::Result;
use recado_api::agents::ListAgents;
use recado_api::alerts::ListAlerts;
use recado_api::bindings::{ListBindings, Scope};
use recado_api::channels::Channel;
use recado_api::new_clients::{NextAction, NextStep};
use recado_api::phone_numbers::ListPhoneNumbers;
use recado_api::tools::ListTools;
use recado_client::Client;

/// What only the making of a client can tell.
#[derive(Default)]
pub struct Outcome {
    pub steps: Vec<NextStep>,
    /// As they were made, so with a voice channel's key.
    pub channels: Vec<Channel>,
    pub warnings: Vec<String>,
}

impl Outcome {
    /// With the steps that the tenant itself shows. Gives the steps and the warnings.
    pub async fn finish(self, client: &Client, has_owner: bool) -> Result<(Vec<NextStep>, Vec<String>)> {
        let Self { mut steps, channels, warnings } = self;
        let agents = client.call::<ListAgents>().all().await?;
        let bindings = client.call::<ListBindings>().all().await?;
        let numbers = client.call::<ListPhoneNumbers>().all().await?;
        let awaits_number = channels.is_empty() || bindings.iter().any(|it| it.active && it.scope == Scope::Tenant);
        let general = [
            (NextAction::AddAgent, agents.is_empty()),
            (NextAction::ConnectNumber, numbers.is_empty() && awaits_number),
            (NextAction::AddAlert, client.call::<ListAlerts>().first(1).await?.is_empty()),
            (NextAction::InviteOwner, !has_owner),
        ];
        steps.extend(general.into_iter().filter(|(_, is_due)| *is_due).map(|(action, _)| NextStep::new(action)));
        if !client.call::<ListTools>().first(1).await?.is_empty() {
            steps.extend(agents.iter().map(|it| NextStep::about(NextAction::ShareToolToken, &it.id, &it.name)));
        }
        for binding in bindings.into_iter().filter(|binding| !binding.missing_secrets.is_empty()) {
            let step = NextStep::about(NextAction::SetSecrets, &binding.id, &binding.name);
            steps.push(NextStep { items: binding.missing_secrets, ..step });
        }
        for number in numbers {
            let step = NextStep::about(NextAction::RegisterNumber, &number.id, &number.number);
            steps.push(NextStep { value: Some(number.webhook_url), ..step });
        }
        for Channel { id, name, embed, base_url, webhook_url, api_key, .. } in channels {
            let value = embed.or(base_url).or(webhook_url);
            steps.push(NextStep { value, api_key, ..NextStep::about(NextAction::SetUpChannel, &id, &name) });
        }
        steps.sort_by_key(|step| step.action);
        Ok((steps, warnings))
    }
}
