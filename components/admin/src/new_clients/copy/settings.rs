//! Providers, connections, channels, alerts and webhook endpoints: all that leads outside.

use anyhow::Result;
use recado_api::alerts::{CreateAlert, ListAlerts};
use recado_api::channels::{ChannelKind, CreateChannel, ListChannels};
use recado_api::connections::{Connection, CreateConnection, ListConnections};
use recado_api::llm_providers::{CreateProvider, ListProviders, vendor_url};
use recado_api::new_clients::{NextAction, NextStep};
use recado_api::webhook_endpoints::ListWebhookEndpoints;
use recado_config::mask::MASK;
use recado_project::json::only;
use serde_json::{Value, json};

use super::{Copy, host_of};

/// No name under `.invalid` ever resolves.
const NOWHERE: &str = "https://not-set.invalid";
/// A channel's settings that name the original's site or phone.
const OWN_SETTINGS: [&str; 2] = ["allowed_origins", "transfer_to"];

impl Copy<'_> {
    /// Gives their names. Each is made even with no key, or an agent might fall to the operator's of the same name.
    pub(super) async fn providers(&mut self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for old in self.from.call::<ListProviders>().all().await? {
            let was = (old.base_url != vendor_url(old.kind)).then(|| host_of(&old.base_url).to_owned());
            let mut body = only(&json!(old), &["name", "kind", "prices"]);
            body["base_url"] = was.as_ref().map(|_| NOWHERE).into();
            let new = self.write::<CreateProvider>(&[], &body, ("provider", &old.name)).await?;
            self.leave(NextStep { was, ..NextStep::about(NextAction::SetProvider, &new.id, &new.name) });
            names.push(new.name);
        }
        Ok(names)
    }

    /// Gives the originals.
    pub(super) async fn connections(&mut self) -> Result<Vec<Connection>> {
        let all = self.from.call::<ListConnections>().all().await?;
        for old in &all {
            let headers = old.headers.0.as_object().cloned().into_iter().flatten();
            let (masked, plain): (Vec<_>, Vec<_>) = headers.partition(|(_, value)| value == MASK);
            let body = json!({"name": old.name, "base_url": NOWHERE, "headers": Value::from_iter(plain)});
            let new = self.write::<CreateConnection>(&[], &body, ("connection", &old.name)).await?;
            let auth = old.auth.0["name"].as_str().or(old.auth.0["type"].as_str()).filter(|kind| *kind != "none");
            self.leave(NextStep {
                items: auth.map(str::to_owned).into_iter().chain(masked.into_iter().map(|(name, _)| name)).collect(),
                was: Some(host_of(&old.base_url).into()),
                ..NextStep::about(NextAction::SetConnection, &new.id, &new.name)
            });
            self.ids.insert(old.id.clone(), new.id);
        }
        Ok(all)
    }

    pub(super) async fn channels(&mut self) -> Result<()> {
        for mut old in self.from.call::<ListChannels>().all().await? {
            if !matches!(old.kind, ChannelKind::Web | ChannelKind::Voice) {
                self.leave(NextStep { name: Some(old.name), ..NextStep::new(NextAction::AddChannel) });
                continue;
            }
            old.config.retain(|name, value| value != MASK && !OWN_SETTINGS.contains(&name.as_str()));
            let body = only(&json!(old), &["name", "kind", "config"]);
            let new = self.write::<CreateChannel>(&[], &body, ("channel", &old.name)).await?;
            self.ids.insert(old.id, new.id.clone());
            self.outcome.channels.push(new);
        }
        Ok(())
    }

    /// Each goes to the copy's own browsers, since a tool may have its recipient written into it.
    pub(super) async fn alerts(&mut self) -> Result<()> {
        for old in self.from.call::<ListAlerts>().all().await? {
            let mut body = only(&json!(old), &["name", "reasons", "after_minutes", "when"]);
            body["to"] = json!({"push": true});
            if let Some(binding) = &old.binding_id {
                let Some(id) = self.ids.get(binding) else { continue };
                body["binding_id"] = id.as_str().into();
            }
            let new = self.write::<CreateAlert>(&[], &body, ("alert", &old.name)).await?;
            if old.to != new.to {
                let items = Vec::from_iter(old.to.tool);
                self.leave(NextStep { items, ..NextStep::about(NextAction::ChooseRecipient, &new.id, &new.name) });
            }
        }
        Ok(())
    }

    pub(super) async fn webhook_endpoints(&mut self) -> Result<()> {
        for old in self.from.call::<ListWebhookEndpoints>().all().await? {
            let was = Some(host_of(&old.url).into());
            self.leave(NextStep { was, ..NextStep::new(NextAction::AddWebhookEndpoint) });
        }
        Ok(())
    }
}
