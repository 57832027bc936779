//! Agents, with the versions that are in service.

use anyhow::Result;
use recado_api::agents::{Agent, CreateAgent, ListAgents, UpdateAgent};
use recado_api::bindings::Binding;
use recado_api::versions::{CreateVersion, ListVersions, Version};
use recado_client::Client;
use recado_project::json::only;
use serde_json::{Value, json};

use super::Copy;
use super::tools::Tools;

const MODEL_FIELDS: [&str; 3] = ["provider", "model", "model_settings"];

pub struct InService {
    agent: Agent,
    /// Those that a binding serves, or else the latest. The oldest is first.
    pub versions: Vec<Version>,
}

pub async fn in_service(client: &Client, bindings: &[Binding]) -> Result<Vec<InService>> {
    let mut all = Vec::new();
    for agent in client.call::<ListAgents>().all().await? {
        let mut versions = client.call::<ListVersions>().at([&agent.id]).all().await?;
        versions.sort_by_key(|version| version.version);
        let latest = versions.last().cloned();
        versions.retain(|version| bindings.iter().any(|binding| binding.agent_version_id == version.id));
        versions.extend(latest.filter(|_| versions.is_empty()));
        all.push(InService { agent, versions });
    }
    Ok(all)
}

impl Copy<'_> {
    pub(super) async fn agents(&mut self, agents: &[InService], tools: &Tools) -> Result<()> {
        for InService { agent, versions } in agents {
            let (what, own) = (("agent", agent.name.as_str()), json!(agent));
            let body = only(&own, &[&["name", "description", "client"][..], &MODEL_FIELDS].concat());
            let id = self.write::<CreateAgent>(&[], &body, what).await?.id;
            for old in versions {
                // A version takes the model that its agent has at the time.
                self.write::<UpdateAgent>(&[&id], &model_of(&json!(old)), what).await?;
                let mut body = only(&json!(old), &["system_prompt", "guardrails_config", "routing", "fallback"]);
                body["tools"] = old.tools.iter().map(|listed| tools.repinned(listed)).collect();
                let new = self.write::<CreateVersion>(&[&id], &body, what).await?;
                self.ids.insert(old.id.clone(), new.id);
            }
            self.write::<UpdateAgent>(&[&id], &model_of(&own), what).await?;
        }
        Ok(())
    }
}

fn model_of(record: &Value) -> Value {
    MODEL_FIELDS.into_iter().map(|field| (field, record[field].clone())).collect()
}
