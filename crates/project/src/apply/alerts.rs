//! Alerts. They come last, since they name tools and bindings.

use anyhow::Result;
use recado_api::UNMADE_ID;
use recado_api::alerts::{CreateAlert, ListAlerts, UpdateAlert};
use recado_api::bindings::Binding;
use recado_api::tools::{ListTools, Tool};
use recado_types::alerting::AlertWhen;
use recado_types::conversation::Attention;
use recado_types::{ALERT_ARGUMENTS, Named};
use serde_json::{Value, json};

use super::Pass;
use crate::project::{Alert, Item, Tenant, tools};
use crate::{json, records};

const FIELDS: [&str; 6] = ["name", "reasons", "after_minutes", "when", "to", "binding_id"];

impl Pass<'_> {
    pub(super) async fn alerts(&mut self, tenant: &Tenant) -> Result<()> {
        if tenant.alerts.is_empty() {
            return Ok(());
        }
        let client = &self.account.client;
        let (stored, tools) = (client.call::<ListAlerts>().all().await?, client.call::<ListTools>().all().await?);
        let bindings = records::bindings(client).await?;
        for item in &tenant.alerts {
            self.require_callable_tool(item, &tools)?;
            let mut fields = declaration(item)?;
            fields["binding_id"] = binding_id(item, tenant, &bindings)?.into();
            let declared = Item { name: item.name.clone(), fields, place: item.place.clone() };
            let old = stored.iter().find(|alert| alert.name == item.name).cloned();
            self.upsert::<CreateAlert, UpdateAlert>("alert", &declared, &FIELDS, old).await?;
        }
        for alert in stored.iter().filter(|alert| tenant.alerts.iter().all(|item| item.name != alert.name)) {
            let name = self.account.label(&alert.name);
            self.warnings.push(format!("the alert {name} is not in the project, and still fires"));
        }
        Ok(())
    }

    pub(super) async fn is_called_by_alert(&self, slug: &str) -> Result<bool> {
        let alerts = self.account.client.call::<ListAlerts>().all().await?;
        Ok(alerts.iter().any(|alert| alert.to.tool.as_deref() == Some(slug)))
    }

    /// A dry run on the server cannot check this, as the tool may be yet to be made or edited.
    fn require_callable_tool(&self, item: &Item<Alert>, stored: &[Tool]) -> Result<()> {
        let Some(typed) = &item.fields.to.tool else { return Ok(()) };
        let place = item.place.field("to.tool");
        let slug = place.expand(typed.0.trim())?;
        let declared = self.project.tools.iter().find(|tool| tool.name == slug).map(|tool| tool.fields.clone());
        let tool = declared.or_else(|| stored.iter().find(|tool| tool.slug == slug).map(|tool| json!(tool.written)));
        let tool = tool.ok_or_else(|| place.error(format!("`{slug}` is neither in tools/ nor on the server")))?;
        match tools::required_arguments(&tool).into_iter().find(|name| !ALERT_ARGUMENTS.contains(name)) {
            Some(name) => {
                Err(place.error(format!("requires `{name}`, and an alert gives only: {}", ALERT_ARGUMENTS.join(", "))))
            }
            None => Ok(()),
        }
    }
}

/// As the server would show it, so that a default or a repeat is no difference.
fn declaration(item: &Item<Alert>) -> Result<Value> {
    let alert = &item.fields;
    let reasons = Attention::distinct(alert.reasons.iter().flatten().copied());
    let mut to = json!(alert.to);
    if to["push"] == false {
        to["push"] = Value::Null;
    }
    let to = json::only(&to, &["tool", "whatsapp", "template", "push"]);
    if json::is_blank(&to) {
        return Err(item.place.field("to").error("needs `tool`, `whatsapp` with `template`, or `push: true`"));
    }
    Ok(json!({
        "name": item.name, "reasons": reasons, "after_minutes": alert.after_minutes.unwrap_or(0),
        "when": alert.when.unwrap_or(AlertWhen::Always), "to": to,
    }))
}

fn binding_id<'a>(item: &Item<Alert>, tenant: &Tenant, stored: &'a [Binding]) -> Result<Option<&'a str>> {
    let Some(name) = item.fields.binding.as_ref().map(|name| name.0.trim()) else { return Ok(None) };
    let made = stored.iter().find(|binding| binding.name == name).map(|binding| binding.id.as_str());
    let unmade = tenant.bindings.iter().any(|binding| binding.name == name).then_some(UNMADE_ID);
    let unknown =
        || item.place.field("binding").error(format!("`{name}` is neither under `bindings` nor on the server"));
    made.or(unmade).map(Some).ok_or_else(unknown)
}
