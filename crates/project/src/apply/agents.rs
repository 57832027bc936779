//! Agents, and a version for each unless an equal one exists.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use recado_api::UNMADE_ID;
use recado_api::agents::{CreateAgent, ListAgents, UpdateAgent};
use recado_api::bindings::Binding;
use recado_api::versions::{CreateVersion, ListVersions, Version};
use serde_json::{Value, json};

use super::resource::{diff, expand};
use super::tools::Listable;
use super::{Action, Pass};
use crate::project::{Agent, Item};
use crate::{json, text, yaml};

const AGENT_FIELDS: [&str; 6] = ["name", "description", "client", "provider", "model", "model_settings"];
/// All that makes a version, but for its prompt.
pub const VERSION_FIELDS: [&str; 7] =
    ["provider", "model", "model_settings", "fallback", "tools", "guardrails_config", "routing"];

impl Pass<'_> {
    pub(super) async fn agents(&mut self, tools: &HashMap<String, Listable>, bindings: &[Binding]) -> Result<()> {
        let stored = self.account.client.call::<ListAgents>().all().await?;
        for agent in &self.project.agents {
            let wanted = wanted_version(agent, tools)?;
            self.require_provider(&wanted["provider"], &agent.place.field("provider"))?;
            self.require_provider(&wanted["fallback"]["provider"], &agent.place.field("fallback.provider"))?;
            let item = Item { name: agent.name.clone(), fields: json!(agent.fields), place: agent.place.clone() };
            let old = stored.iter().find(|stored| stored.name == agent.name).cloned();
            let warned = self.warnings.len();
            let saved = self.upsert::<CreateAgent, UpdateAgent>("agent", &item, &AGENT_FIELDS, old).await?;
            // The server says that the edit needs a new version, which is the next step.
            let warnings = self.warnings.split_off(warned);
            self.warnings.extend(warnings.into_iter().filter(|warning| !warning.contains("new version")));

            let mut versions = Vec::new();
            if let Some(saved) = &saved {
                versions = self.account.client.call::<ListVersions>().at([&saved.id]).all().await?;
                if saved.tool_token.is_some() && !self.project.tools.is_empty() {
                    let path = format!("POST /v1/agents/{}/rotate-token", saved.id);
                    self.notes
                        .push(format!("If your endpoints check {}'s `token` header, get one from {path}", agent.name));
                }
            }
            // The best match is one in use, and then the newest.
            let is_bound = |version: &Version| bindings.iter().any(|binding| binding.agent_version_id == version.id);
            versions.sort_by_key(|version| std::cmp::Reverse((is_bound(version), version.version)));
            match versions.iter().find(|version| is_as_wanted(version, agent, &wanted)) {
                Some(version) => {
                    self.warnings.extend(version.warnings.iter().map(|warning| format!("{}: {warning}", agent.place)));
                    self.versions.insert(agent.name.clone(), version.clone());
                }
                None => self.new_version(agent, saved.as_ref(), wanted, versions.first()).await?,
            }
        }
        // An agent and its version may be warned of the same thing.
        let mut seen = HashSet::new();
        self.warnings.retain(|warning| seen.insert(warning.clone()));
        Ok(())
    }

    async fn new_version(
        &mut self,
        agent: &Item<Agent>,
        saved: Option<&recado_api::agents::Agent>,
        mut wanted: Value,
        current: Option<&Version>,
    ) -> Result<()> {
        let mut changes = Vec::new();
        if let Some(current) = current {
            changes = diff(&json::only(&json!(current), &VERSION_FIELDS), &wanted);
            changes.extend(text::diff(&prompt_of(current), &agent.fields.prompt));
        }
        wanted["system_prompt"] = agent.fields.prompt.as_str().into();
        let id = saved.map_or(UNMADE_ID, |saved| &saved.id);
        let made = self.write::<CreateVersion>(&[id], &wanted, &agent.place).await?;
        let next = saved.map_or(1, |saved| saved.last_version.saturating_add(1));
        let name = format!("{} v{}", agent.name, made.as_ref().map_or(next, |made| made.version));
        self.record(Action::Create, "version", &name, changes);
        self.versions.extend(made.map(|made| (agent.name.clone(), made)));
        Ok(())
    }
}

fn wanted_version(agent: &Item<Agent>, tools: &HashMap<String, Listable>) -> Result<Value> {
    let declared = json::only(&json!(agent.fields), &VERSION_FIELDS);
    let mut wanted = expand(&declared, &agent.place)?;
    let client = expand(&json!(agent.fields.client), &agent.place.field("client"))?;
    let listed = agent.fields.tools.iter().flatten().enumerate();
    let pinned =
        listed.map(|(at, slug)| pinned(slug, &client, tools).map_err(|it| agent.place.item("tools", at).error(it)));
    wanted["tools"] = pinned.collect::<Result<_>>()?;
    Ok(wanted)
}

fn pinned(listed: &str, client: &Value, tools: &HashMap<String, Listable>) -> Result<String, String> {
    let (slug, pin) = listed.split_once('@').map_or((listed, None), |(slug, pin)| (slug, Some(pin)));
    let tool = tools.get(slug).ok_or_else(|| format!("`{slug}` is neither in tools/ nor on the server"))?;
    match (tool.revision, pin) {
        _ if !tool.client.is_null() && tool.client != *client => {
            Err(format!("`{slug}` belongs to the client {}, and this agent does not", tool.client))
        }
        (None, None) => Ok(slug.to_owned()),
        (None, Some(_)) => Err(format!("`{slug}` is built in, and has no revisions to pin")),
        (Some(latest), None) => Ok(format!("{slug}@{latest}")),
        (Some(latest), Some(pin)) if pin.parse().is_ok_and(|pin| (1..=latest).contains(&pin)) => Ok(listed.to_owned()),
        (Some(latest), Some(_)) => Err(format!("`{slug}` has revisions 1 to {latest}")),
    }
}

fn is_as_wanted(version: &Version, agent: &Item<Agent>, wanted: &Value) -> bool {
    prompt_of(version) == agent.fields.prompt && json::same(&json::only(&json!(version), &VERSION_FIELDS), wanted)
}

/// As it would read after a trip through a file.
fn prompt_of(version: &Version) -> String {
    yaml::tidy(&version.system_prompt).trim().to_owned()
}
