//! `recado export`: the inverse of `recado apply`. Each secret becomes a variable.

mod assets;
mod knowledge;
mod numbers;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use recado_api::agents::ListAgents;
use recado_api::alerts::{Alert, ListAlerts};
use recado_api::bindings::Binding;
use recado_api::channels::ListChannels;
use recado_api::connections::{Connection, ListConnections};
use recado_api::knowledge::ListKnowledgeBases;
use recado_api::llm_providers::ListProviders;
use recado_api::phone_numbers::ListPhoneNumbers;
use recado_api::tools::{GetTool, ListTools, ToolRevision};
use recado_api::versions::ListVersions;
use recado_client::Client;
use recado_project::text::unused;
use recado_types::alerting::AlertWhen;
use serde_json::{Value, json};

use super::init::write_project;
use crate::apply::agents::VERSION_FIELDS;
use crate::apply::knowledge::BASE_FIELDS;
use crate::project::{MANIFEST, MASK, environment, tools};
use crate::remote::{self, Remote};
use crate::{json, output, yaml};

#[derive(clap::Args)]
pub struct Options {
    /// The folder to write in
    #[arg(default_value = ".")]
    dir: PathBuf,
    #[command(flatten)]
    remote: Remote,
}

#[derive(Default)]
struct Export {
    files: Vec<(String, Vec<u8>)>,
    variables: BTreeSet<String>,
    /// By slug, the revision that an exported agent pins.
    pins: BTreeMap<String, u32>,
}

pub async fn run(options: Options) -> Result<()> {
    let (client, mut export) = (options.remote.client()?, Export::default());
    let bindings = remote::bindings(&client).await?;
    let connections = client.call::<ListConnections>().all().await?;
    let numbers = client.call::<ListPhoneNumbers>().all().await?;
    let channels = client.call::<ListChannels>().all().await?;
    let providers = client.call::<ListProviders>().all().await?;
    let alerts = client.call::<ListAlerts>().all().await?;
    let alerts = alerts.iter().map(|alert| alert_fields(alert, &bindings)).collect();
    let agents = export.agents(&client, &bindings).await?;
    ensure!(!agents.is_empty(), "the tenant has no agent with a version, so there is nothing to export");
    export.tools(&client, &connections).await?;
    let (bases, mut knowledge) = (client.call::<ListKnowledgeBases>().all().await?, Vec::new());
    for base in &bases {
        knowledge.push(export.knowledge(&client, base).await?);
    }
    let assets = export.assets(&client).await?;

    let bindings = bindings.iter().map(|binding| {
        let mut fields = json!(binding);
        fields["agent"] = json!(agents.iter().find(|(id, _)| *id == binding.agent_id).map(|(_, agent)| &agent["name"]));
        let number = numbers.iter().find(|number| binding.phone_number_id.as_ref() == Some(&number.id));
        fields["number"] = json!(number.map(|number| &number.number));
        let channel = channels.iter().find(|channel| binding.channel_id.as_ref() == Some(&channel.id));
        fields["channel"] = json!(channel.map(|channel| &channel.name));
        fields["active"] = json!((!binding.active).then_some(false));
        fields["secrets"] = binding.secret_names.iter().map(|name| (name, MASK)).collect();
        let listed = binding.knowledge_base_ids.iter().filter_map(|id| bases.iter().find(|base| base.id == *id));
        let names: Vec<_> = listed.map(|base| &base.name).collect();
        fields["knowledge"] = json!((!names.is_empty()).then_some(names));
        fields
    });
    let agent_fields = [&["name", "description", "client", "prompt"][..], &VERSION_FIELDS].concat();
    let binding_fields =
        ["name", "agent", "number", "contact", "channel", "active", "params", "reglas", "knowledge", "secrets"];
    let base_fields = [&BASE_FIELDS[..], &["folder", "titles", "urls", "answers"]].concat();
    let sections: [(&str, Value, &[&str]); 9] = [
        ("agents", agents.iter().map(|(_, agent)| agent.clone()).collect(), &agent_fields),
        ("bindings", bindings.collect(), &binding_fields),
        ("knowledge", knowledge.into(), &base_fields),
        ("assets", assets, &["name", "file", "filename", "description", "client"]),
        ("numbers", numbers::declared(&client, &numbers).await?, &["number", "config", "templates"]),
        ("channels", json!(channels), &["name", "kind", "config"]),
        ("providers", json!(providers), &["name", "kind", "base_url", "api_key", "prices"]),
        ("connections", json!(connections), &["name", "base_url", "auth", "headers"]),
        ("alerts", alerts, &["name", "binding", "reasons", "after_minutes", "when", "to"]),
    ];
    let mut manifest = Vec::new();
    for (section, records, fields) in sections {
        let records = records.as_array().into_iter().flatten().map(|record| {
            let name = record["name"].as_str().or(record["number"].as_str()).unwrap_or_default();
            export.with_variables(json::only(record, fields), &format!("{} {name}", section.trim_end_matches('s')))
        });
        let records = records.collect::<Result<Vec<_>>>()?;
        if !records.is_empty() {
            manifest.push(yaml::to_text(&json!({section: records})));
        }
    }
    export.files.insert(0, (MANIFEST.to_owned(), manifest.join("\n").into()));

    write_project(&options.dir, &export.files, options.remote.json)?;
    if !options.remote.json && !export.variables.is_empty() {
        say!("\nSecrets cannot be read back. To apply this to another tenant, set:");
        export.variables.iter().for_each(|name| say!("  {name}"));
    }
    Ok(())
}

impl Export {
    /// Each agent's id, and the agent as the version that its bindings serve, or else its latest.
    async fn agents(&mut self, client: &Client, bindings: &[Binding]) -> Result<Vec<(String, Value)>> {
        let mut agents = Vec::new();
        for agent in client.call::<ListAgents>().all().await? {
            let own: Vec<_> = bindings.iter().filter(|binding| binding.agent_id == agent.id).collect();
            let served = |id: &str| own.iter().filter(|own| own.agent_version_id == id).map(|own| own.active).max();
            let versions = client.call::<ListVersions>().at([&agent.id]).all().await?;
            let Some(version) = versions.into_iter().max_by_key(|version| (served(&version.id), version.version))
            else {
                output::warn(format!("the agent {} has no version, and is left out", agent.name));
                continue;
            };
            for binding in own.iter().filter(|own| own.agent_version_id != version.id || own.rollout.is_some()) {
                let (binding, number) = (&binding.name, version.version);
                output::warn(format!("{binding} serves another version than v{number}, which is the one exported"));
            }
            let mut fields = json!(version);
            let slugs: Vec<_> = version.tools.iter().map(|listed| self.unpin(listed)).collect();
            fields["tools"] = json!((!slugs.is_empty()).then_some(slugs));
            fields["prompt"] =
                self.add("prompts", &agent.name, "md", format!("{}\n", version.system_prompt.trim())).into();
            (fields["name"], fields["description"]) = (json!(agent.name), json!(agent.description));
            fields["client"] = json!(agent.client);
            agents.push((agent.id, fields));
        }
        Ok(agents)
    }

    fn unpin(&mut self, listed: &str) -> String {
        let Some((slug, Ok(revision))) = listed.split_once('@').map(|(slug, pin)| (slug, pin.parse())) else {
            return listed.to_owned();
        };
        let kept = *self.pins.entry(slug.to_owned()).or_insert(revision);
        if kept != revision {
            output::warn(format!("agents pin different revisions of {slug}, and only revision {kept} is exported"));
        }
        slug.to_owned()
    }

    async fn tools(&mut self, client: &Client, connections: &[Connection]) -> Result<()> {
        for mut tool in client.call::<ListTools>().all().await? {
            if let Some(&pinned) = self.pins.get(&tool.slug).filter(|pinned| **pinned != tool.revision) {
                tool = client
                    .call::<GetTool>()
                    .at([&tool.id])
                    .query(&ToolRevision { revision: Some(pinned) })
                    .send()
                    .await?;
            }
            let fields = self.with_variables(tools::as_file(&tool, connections), &format!("tool {}", tool.slug))?;
            self.add("tools", &tool.slug, "yaml", yaml::to_text(&fields));
        }
        Ok(())
    }

    fn with_variables(&mut self, mut fields: Value, owner: &str) -> Result<Value> {
        json::visit_strings(&mut fields, &Value::Null, "", &mut |text, _, path| {
            *text = if text == MASK {
                let field = path.rsplit('.').next().unwrap_or(path);
                let name =
                    unused(&environment::name(&format!("{owner} {field}")), "_", |name| self.variables.contains(name));
                self.variables.insert(name.clone());
                format!("${{{name}}}")
            } else {
                environment::escape(text)
            };
            anyhow::Ok(())
        })?;
        Ok(fields)
    }

    /// Returns the file's path.
    fn add(&mut self, folder: &str, name: &str, extension: &str, content: impl Into<Vec<u8>>) -> String {
        let path = |stem: &str| format!("{folder}/{stem}.{extension}");
        let path =
            path(&unused(&safe_stem(name), "-", |stem| self.files.iter().any(|(taken, _)| *taken == path(stem))));
        self.files.push((path.clone(), content.into()));
        path
    }
}

/// Null where it has the default.
fn alert_fields(alert: &Alert, bindings: &[Binding]) -> Value {
    let name_of = |id: &String| bindings.iter().find(|binding| binding.id == *id).map_or(id, |it| &it.name).clone();
    json!({
        "name": alert.name,
        "binding": alert.binding_id.as_ref().map(name_of),
        "reasons": (!alert.reasons.is_empty()).then_some(&alert.reasons),
        "after_minutes": (alert.after_minutes > 0).then_some(alert.after_minutes),
        "when": (alert.when != AlertWhen::Always).then_some(alert.when),
        "to": alert.to,
    })
}

/// A name on the server may hold anything, so only its letters and digits are used.
fn safe_stem(name: &str) -> String {
    let stem: String = name.chars().take(60).map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' }).collect();
    let stem = stem.to_lowercase();
    // Windows keeps these for devices, and `apply` would skip the last, as it would a hidden file.
    match stem.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "con" | "prn" | "aux" | "nul" | "com" | "lpt" | "__macosx" => format!("{stem}_"),
        _ if stem.is_empty() => "_".to_owned(),
        _ => stem,
    }
}
