//! Every channel but WhatsApp.

use anyhow::Result;
use recado_api::channels::{Channel, ChannelKind, CreateChannel, ListChannels, UpdateChannel};
use serde_json::{Value, json};

use super::Pass;
use super::settings::Known;
use super::spelling::respell;
use crate::channels;
use crate::project::environment::Variables;
use crate::project::{Item, MASK};

/// One that is left out stays as it is, since the channel cannot do without it.
const CREDENTIALS: [&str; 4] = ["auth_token", "access_token", "app_secret", "verify_token"];
const COUNTS: [&str; 3] = ["budget_percent", "visitor_messages_per_minute", "messages_per_minute"];

impl Pass<'_> {
    pub(super) async fn channels(&mut self, declared: &[Item]) -> Result<Known<Channel>> {
        let mut known = Known { stored: self.account.client.call::<ListChannels>().all().await?, unmade: Vec::new() };
        for mut item in declared.iter().cloned() {
            let old = known.stored.iter().find(|channel| channel.name == item.name).cloned();
            old.as_ref().map_or(Ok(()), |old| require_kind(&item, old.kind))?;
            item.fields["name"] = item.name.as_str().into();
            item.fields["config"] = config(&item.fields["config"], &json!(old)["config"], &self.project.variables);
            let is_new = old.is_none();
            let fields: &[&str] = if is_new { &["name", "kind", "config"] } else { &["name", "config"] };
            match self.upsert::<CreateChannel, UpdateChannel>("channel", &item, fields, old).await? {
                Some(saved) if is_new => {
                    self.notes.extend(channels::setup(&self.account.label(&saved.name), &saved));
                    self.new_channels.push(saved.clone());
                    known.stored.push(saved);
                }
                Some(_) => {}
                None => known.unmade.push(item.name),
            }
        }
        Ok(known)
    }
}

fn require_kind(item: &Item, stored: ChannelKind) -> Result<()> {
    let stored = channels::kind_name(stored);
    if item.fields["kind"] == stored {
        return Ok(());
    }
    Err(item.place.field("kind").error(format!(
        "cannot change, and the server's {} is a {stored} channel. Give this one another name, or delete that one first.",
        item.name
    )))
}

/// As the server would show it.
fn config(declared: &Value, stored: &Value, variables: &Variables) -> Value {
    let given = declared.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let given = given.map(|(name, value)| {
        let value = match value {
            Value::Number(digits) if !COUNTS.contains(&name.as_str()) => json!(digits.to_string()),
            Value::String(site) if name == "allowed_origins" => json!([site]),
            value => value.clone(),
        };
        (name.as_str(), respell(name, value, &stored[name], variables))
    });
    let kept = CREDENTIALS.into_iter().filter(|name| declared[name].is_null() && !stored[name].is_null());
    given.chain(kept.map(|name| (name, json!(MASK)))).collect()
}
