//! Bindings, their secrets and knowledge, and which version each serves.

use anyhow::Result;
use recado_api::UNMADE_ID;
use recado_api::bindings::{Binding, CreateBinding, SetSecrets, UpdateBinding};
use recado_api::versions::FindVersion;
use serde_json::{Value, json};

use super::resource::{Comparison, compare, replacing};
use super::settings::same_contact;
use super::targets::{Lines, Target, require_distinct};
use super::{Action, Pass, Reach};
use crate::json;
use crate::project::{self, Item, MASK, is_mask};

const FIELDS: [&str; 8] = ["name", "scope", "phone_number_id", "channel_id", "contact", "active", "params", "reglas"];

impl Pass<'_> {
    pub(super) async fn bindings(
        &mut self,
        declared: &[Item<project::Binding>],
        lines: &Lines,
        mut stored: Vec<Binding>,
    ) -> Result<()> {
        require_distinct(declared)?;
        // Those being switched off go first, since two active bindings cannot share a target.
        let (off, on): (Vec<_>, Vec<_>) = declared.iter().partition(|item| item.fields.active == Some(false));
        for item in off.into_iter().chain(on) {
            self.make_way(item, declared, lines, &mut stored).await?;
            self.binding(item, lines, stored.iter().find(|binding| binding.name == item.name)).await?;
            // Its old target is free from here on.
            stored.retain(|binding| binding.name != item.name);
        }
        for binding in stored.iter().filter(|binding| binding.active) {
            let name = self.account.label(&binding.name);
            self.warnings.push(format!("the active binding {name} is not in the project, and was left as it is"));
        }
        Ok(())
    }

    async fn binding(&mut self, item: &Item<project::Binding>, lines: &Lines, old: Option<&Binding>) -> Result<()> {
        let place = &item.place;
        let stored = old.map_or(Value::Null, |old| json::only(&json!(old), &FIELDS));
        let Comparison { mut body, mut diff, .. } = compare(&declaration(item, lines, old)?, &stored, place)?;
        self.require_provider(
            &body["params"]["transcription"]["provider"],
            &place.field("params.transcription.provider"),
        )?;
        if let Some(listed) = self.listed.get(&item.name).filter(|listed| !listed.diff.is_empty()) {
            body["knowledge_base_ids"] = json!(listed.ids);
            diff.extend(old.map(|_| listed.diff.clone()).unwrap_or_default());
        }
        let declared_secrets = json!({"secrets": item.fields.secrets.clone().unwrap_or_default()});
        let secrets = compare(&declared_secrets, &masked_secrets(item, old), place)?;
        let version = self.versions.get(&self.project.agent_of(item)?.name);
        let (version_id, number) =
            version.map_or((UNMADE_ID.to_owned(), None), |made| (made.id.clone(), Some(made.version)));

        // A binding gets its secrets before its version or its first customer, who may need them at once.
        let mut saved = old.cloned();
        // Each answer has all of the binding's warnings, and only the last is up to date.
        let warned = self.warnings.len();
        if old.is_none() {
            let mut dormant = body.clone();
            dormant["agent_version_id"] = version_id.as_str().into();
            dormant["active"] = (body["active"] == true && item.fields.secrets.is_none()).into();
            saved = self.write::<CreateBinding>(&[], &dormant, place).await?;
            self.record(Action::Create, "binding", &item.name, Vec::new());
        }
        let id = saved.as_ref().map_or(UNMADE_ID.to_owned(), |saved| saved.id.clone());
        let resent = old.and_then(|old| self.unconfirmed(&json!(old), &secrets.secrets));
        let secrets_diff: Vec<_> = secrets.diff.into_iter().chain(resent).collect();
        if !secrets_diff.is_empty() || old.is_none() && item.fields.secrets.is_some() {
            let given = secrets.body["secrets"].as_object().into_iter().flatten();
            let given = given.filter(|(_, value)| !value.as_str().is_some_and(is_mask));
            let given: Value = given.map(|(name, value)| (name.clone(), value.clone())).collect();
            self.warnings.truncate(warned);
            saved = self.write::<SetSecrets>(&[&id], &json!({"secrets": given}), place).await?.or(saved);
        }

        body = replacing(&stored, &body);
        if let Some(old) = old {
            diff.extend(self.serve(old, &version_id, number, &mut body).await?);
        }
        if !diff.is_empty() || saved.as_ref().is_some_and(|saved| body["active"] != saved.active) {
            self.warnings.truncate(warned);
            saved = self.write::<UpdateBinding>(&[&id], &body, place).await?.or(saved);
        }
        diff.extend(secrets_diff);
        if old.is_some() && !diff.is_empty() {
            self.record(Action::Update, "binding", &item.name, diff);
        }
        match saved.filter(|_| self.writes) {
            Some(saved) => {
                let secrets = compare(&declared_secrets, &masked_secrets(item, Some(&saved)), place)?.secrets;
                self.host.note_sent(&json!(saved), &secrets)
            }
            None => Ok(()),
        }
    }

    /// Adds to `patch` what gives the version its reach, and returns that as a diff.
    async fn serve(&mut self, old: &Binding, id: &str, number: Option<u32>, patch: &mut Value) -> Result<Vec<String>> {
        let share =
            old.rollout.as_ref().filter(|rollout| rollout.agent_version_id == id).map(|rollout| rollout.percent);
        let new = number.map_or("the new one".to_owned(), |number| format!("v{number}"));
        Ok(match (self.reach, share) {
            _ if old.agent_version_id == id => Vec::new(),
            (Reach::Share(wanted), Some(share)) if wanted == share => Vec::new(),
            (Reach::Share(percent), _) => {
                patch["rollout"] = json!({"agent_version_id": id, "percent": percent});
                vec![format!("+ rollout: {new} to {percent}% of contacts")]
            }
            (_, Some(share)) => {
                let name = self.account.label(&old.name);
                self.notes
                    .push(format!("{name} gives {new} to {share}% of contacts. `recado promote` gives it to all."));
                Vec::new()
            }
            (_, None) => {
                (patch["agent_version_id"], patch["rollout"]) = (id.into(), Value::Null);
                let current = self.account.client.call::<FindVersion>().at([&old.agent_version_id]).send().await?;
                let ended = old.rollout.as_ref().map(|rollout| format!("- rollout: {}%", rollout.percent));
                ended
                    .into_iter()
                    .chain([format!("- version: v{}", current.version), format!("+ version: {new}")])
                    .collect()
            }
        })
    }
}

/// The binding in the API's terms.
fn declaration(item: &Item<project::Binding>, lines: &Lines, old: Option<&Binding>) -> Result<Value> {
    let mut fields = json!(item.fields);
    fields["active"] = item.fields.active.unwrap_or(true).into();
    fields["scope"] = match (&item.fields.number, &item.fields.contact) {
        (None, None) if item.fields.channel.is_some() => "channel".into(),
        _ if item.fields.channel.is_some() => {
            return Err(item.place.field("channel").error("cannot have a `number` or a `contact` beside it"));
        }
        (None, None) => "tenant".into(),
        (Some(_), None) => "phone_number".into(),
        (Some(_), Some(_)) => "conversation".into(),
        (None, Some(_)) => return Err(item.place.field("contact").error("needs a `number` beside it")),
    };
    let (Target { number, contact, channel }, Lines { numbers, channels }) = (Target::of(item)?, lines);
    if let Some(name) = channel {
        let stored = channels.stored.iter().find(|stored| stored.name == name);
        let id = stored.map(|stored| stored.id.as_str()).or(channels.unmade.contains(&name).then_some(UNMADE_ID));
        let unknown = || item.place.field("channel").error("is neither under `channels` nor on the server");
        fields["channel_id"] = id.ok_or_else(unknown)?.into();
    }
    if let Some(number) = number {
        let stored = numbers.stored.iter().find(|stored| same_contact(&stored.number, &number));
        let unmade = numbers.unmade.iter().any(|unmade| same_contact(unmade, &number)).then_some(UNMADE_ID);
        let id = stored.map(|stored| stored.id.as_str()).or(unmade);
        let unknown = || item.place.field("number").error("is neither under `numbers` nor on the server");
        fields["phone_number_id"] = id.ok_or_else(unknown)?.into();
    }
    if let Some((declared, stored)) = contact.zip(old.and_then(|old| old.contact.as_deref()))
        && same_contact(&declared, stored)
    {
        fields["contact"] = stored.into();
    }
    Ok(json::only(&fields, &FIELDS))
}

/// The declared secrets that the binding already has. Any others that it has are none of the project's business.
fn masked_secrets(item: &Item<project::Binding>, binding: Option<&Binding>) -> Value {
    let declared = item.fields.secrets.iter().flat_map(|secrets| secrets.keys());
    binding.map_or(Value::Null, |binding| {
        let held: Value =
            declared.filter(|name| binding.secret_names.contains(name)).map(|name| (name, MASK)).collect();
        json!({"secrets": held})
    })
}
