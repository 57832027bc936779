//! `recado doctor`: what would leave a customer unanswered, and how to mend it.

mod alerts;
mod channels;
mod knowledge;
mod numbers;
mod reminders;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use console::style;
use recado_api::Time;
use recado_api::alerts::{Alert, ListAlerts};
use recado_api::bindings::{Binding, Scope};
use recado_api::channels::ListChannels;
use recado_api::checks::{CheckOutcome, CheckProvider, CredentialCheck, ProviderName};
use recado_api::keys::Role;
use recado_api::phone_numbers::{ListPhoneNumbers, PhoneNumber};
use recado_api::service::CheckHealth;
use recado_api::sessions::GetMe;
use recado_api::tools::{GetTool, ListTools, Tool, ToolFilter, ToolRevision, ToolSource};
use recado_api::usage::GetUsage;
use recado_api::versions::{FindVersion, Version};
use recado_api::webhooks::GetBacklog;
use recado_client::Client;
use serde::Serialize;
use serde_json::{Value, json};

use crate::output;
use crate::remote::{self, Account, Fleet, Remote};

/// The server notes a tick only about once a minute.
const STALE_MS: i64 = 180_000;
/// Of two replicas that are picked at random, one is missed once in 128 times.
const REPLICA_TRIES: usize = 8;
const REACH: &str = "Check its address, and that the server may reach it (allow_private_hosts).";

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    fleet: Fleet,
    #[command(flatten)]
    remote: Remote,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    /// Neither good nor bad.
    Note,
    Warning,
    Failed,
}

#[derive(Serialize)]
struct Finding {
    check: String,
    status: Status,
    detail: String,
    remedy: Option<String>,
}

struct Examination<'a> {
    account: &'a Account,
    client: &'a Client,
    findings: Vec<Finding>,
}

pub async fn run(options: Options) -> Result<bool> {
    let (accounts, mut findings) = (options.fleet.accounts(&options.remote)?, Vec::new());
    let progress = output::progress(accounts.len(), "Checking");
    for account in &accounts {
        let mut examination = Examination { account, client: &account.client, findings: Vec::new() };
        examination.all().await.map_err(|error| account.blame(error))?;
        if !options.remote.json {
            progress.suspend(|| examination.findings.iter().for_each(Finding::show));
        }
        findings.extend(examination.findings);
        progress.inc(1);
    }
    if options.remote.json {
        output::json(&findings)?;
    }
    Ok(findings.iter().all(|finding| finding.status != Status::Failed))
}

impl Finding {
    fn show(&self) {
        let status = match self.status {
            Status::Ok => style("ok  ").green(),
            Status::Note => style("note").dim(),
            Status::Warning => style("warn").yellow(),
            Status::Failed => style("FAIL").red().bold(),
        };
        say!("{status}  {}", output::one_line(format!("{}: {}", self.check, self.detail)));
        self.remedy.iter().for_each(|remedy| say!("      {}", output::one_line(remedy)));
    }
}

impl Examination<'_> {
    async fn all(&mut self) -> Result<()> {
        match self.client.call::<CheckHealth>().send().await {
            Ok(health) => {
                for warning in health.warnings {
                    self.add("server", Status::Warning, warning, "Tell the server's operator.");
                }
            }
            Err(error) => {
                let remedy = "Start it with `recado up`, or correct RECADO_URL. For a 503, read the server's log.";
                self.add("server", Status::Failed, format!("{:#}", anyhow::Error::from(error)), remedy);
                return Ok(());
            }
        }
        if self.replicas_disagree().await? {
            let remedy = "Its replicas each have a database of their own. Run one, or give them all one database_url.";
            self.add("replicas", Status::Failed, "the server knows this key only some of the time", remedy);
            return Ok(());
        }
        let remedy = "Set RECADO_API_KEY to a `full` key. `recado tenants key SLUG` issues one.";
        let me = self.client.call::<GetMe>().send().await;
        match me {
            Ok(me) if me.role == Role::Full => self.add("key", Status::Ok, format!("tenant {}", me.tenant.slug), ""),
            refused => {
                let detail = refused.map_or_else(|error| error.to_string(), |_| "it is an inbox key".to_owned());
                self.add("key", Status::Failed, detail, remedy);
                return Ok(());
            }
        }
        self.tick().await?;
        self.budget().await?;

        let bindings = remote::bindings(self.client).await?;
        if bindings.is_empty() {
            self.add("bindings", Status::Warning, "there is none", "`recado init` and `recado apply` make one.");
        }
        let alerts = self.client.call::<ListAlerts>().all().await?;
        let numbers = self.client.call::<ListPhoneNumbers>().all().await?;
        // Each with whether an active binding uses it.
        let mut providers = BTreeMap::new();
        for binding in &bindings {
            let mut versions = Vec::new();
            for id in binding.rollout.iter().map(|rollout| &rollout.agent_version_id).chain([&binding.agent_version_id])
            {
                versions.push(self.client.call::<FindVersion>().at([id]).send().await?);
            }
            let fallbacks =
                versions.iter().flat_map(|version| &version.fallback).map(|fallback| fallback.provider.as_str());
            let used = versions.iter().map(|version| version.provider.as_str()).chain(fallbacks);
            for name in used.chain(binding.params.0["transcription"]["provider"].as_str()) {
                *providers.entry(name.to_owned()).or_default() |= binding.active;
            }
            self.secrets(binding, &versions, &alerts).await?;
            self.reminders(binding, &versions, &numbers).await?;
        }
        for (provider, is_live) in providers {
            self.provider(provider, is_live).await?;
        }
        let channels = self.client.call::<ListChannels>().all().await?;
        if numbers.is_empty() && channels.is_empty() {
            let remedy = "Add one under `numbers` in recado.yaml, or a web chat under `channels`. Until then the agent \
                answers only in chat.";
            self.add("numbers", Status::Warning, "there is none", remedy);
        }
        self.numbers(&numbers, &bindings).await?;
        channels.iter().for_each(|channel| self.channel(channel, &bindings));
        for binding in bindings.iter().filter(|binding| binding.active) {
            let has_customers = channels.iter().any(|channel| channels::brings_customers(channel, binding))
                || numbers.iter().any(|number| answers(binding, number));
            self.emergencies(binding, &alerts, has_customers);
        }
        self.failing_alerts(&alerts);
        self.knowledge(&bindings).await
    }

    async fn replicas_disagree(&self) -> Result<bool> {
        let mut is_known = BTreeSet::new();
        for _ in 0..REPLICA_TRIES {
            match self.client.reconnected()?.call::<GetMe>().try_once().await {
                Ok(401) => is_known.insert(false),
                Ok(200 | 429) => is_known.insert(true),
                _ => false,
            };
        }
        Ok(is_known.len() > 1)
    }

    async fn tick(&mut self) -> Result<()> {
        let backlog = self.client.call::<GetBacklog>().send().await?;
        let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis() as i64;
        let is_stale = |time: &Time| now.saturating_sub(time.0) > STALE_MS;
        let remedy =
            "Have a timer POST /v1/admin/tick with X-Admin-Key every few seconds, or GET /v1/tick with the tick_token.";
        match backlog.last_tick_at {
            None => self.add("tick", Status::Failed, "it has never run", remedy),
            Some(time) => {
                let status = if is_stale(&time) { Status::Failed } else { Status::Ok };
                self.add("tick", status, format!("last noted at {}", output::time(time)), remedy);
            }
        }
        if let Some(time) = backlog.oldest_due_at.filter(is_stale) {
            let remedy =
                "Check the tick and the server's log, and raise the tenant's limits.concurrent_turns if it is busy.";
            self.add("backlog", Status::Failed, format!("a customer has waited since {}", output::time(time)), remedy);
        }
        Ok(())
    }

    async fn budget(&mut self) -> Result<()> {
        let Some(budget) = self.client.call::<GetUsage>().send().await?.budget else { return Ok(()) };
        let day = ("day", budget.day_spent_usd, budget.day_limit_usd);
        for (period, spent, limit) in [day, ("month", budget.month_spent_usd, budget.month_limit_usd)] {
            let status = match () {
                () if spent >= limit => Status::Failed,
                () if spent.0 >= limit.0 / 10 * 9 => Status::Warning,
                () => Status::Ok,
            };
            let remedy = format!("The operator can raise limits.{period}_usd with PATCH /v1/admin/tenants/ID.");
            self.add(
                &format!("{period}'s budget"),
                status,
                format!("{} of ${limit} spent", output::usd(spent)),
                remedy,
            );
        }
        Ok(())
    }

    /// Each in the revision that is pinned.
    async fn tools(&self, slugs: impl IntoIterator<Item = &String>) -> Result<Vec<Tool>> {
        let (mut all, mut tools) = (self.client.call::<ListTools>().all().await?, Vec::new());
        let sandbox = ToolFilter { source: Some(ToolSource::Sandbox), ..ToolFilter::default() };
        all.extend(self.client.call::<ListTools>().query(&sandbox).all().await?);
        for listed in slugs {
            let (slug, pin) = listed.split_once('@').unwrap_or((listed, ""));
            let Some(mut tool) = all.iter().find(|tool| tool.slug == slug).cloned() else { continue };
            if let Some(pinned) = pin.parse().ok().filter(|pinned| *pinned != tool.revision) {
                let revision = ToolRevision { revision: Some(pinned) };
                tool = self.client.call::<GetTool>().at([&tool.id]).query(&revision).send().await?;
            }
            tools.push(tool);
        }
        Ok(tools)
    }

    async fn secrets(&mut self, binding: &Binding, versions: &[Version], alerts: &[Alert]) -> Result<()> {
        let own_alerts = alerts.iter().filter(|alert| binding.active && alert.applies_to(binding));
        let alert_tools = own_alerts.filter_map(|alert| alert.to.tool.as_ref());
        let mut missing = BTreeSet::new();
        for tool in self.tools(versions.iter().flat_map(|version| &version.tools).chain(alert_tools)).await? {
            let lacking =
                secrets_read(&json!(tool.written)).into_iter().filter(|name| !binding.secret_names.contains(name));
            missing.extend(lacking.map(|name| format!("{name} (for {})", tool.slug)));
        }
        let check = format!("secrets of {}", binding.name);
        if missing.is_empty() {
            self.add(&check, Status::Ok, "its tools have all they need", "");
        } else {
            let remedy = format!(
                "List each under the binding's `secrets` and run `recado apply`, or POST /v1/agent-bindings/{}/secrets.",
                binding.id
            );
            let status = if binding.active { Status::Failed } else { Status::Warning };
            self.add(&check, status, format!("missing {}", Vec::from_iter(missing).join(", ")), remedy);
        }
        Ok(())
    }

    async fn provider(&mut self, provider: String, is_live: bool) -> Result<()> {
        let check = format!("provider {provider}");
        let remedy = format!(
            "Give the provider a working api_key and base_url. If it is the operator's, set SPIN_VARIABLE_{}_API_KEY on the server.",
            crate::project::environment::name(&provider)
        );
        let found = self.client.call::<CheckProvider>().body(&ProviderName { provider }).send().await?;
        self.credential(&check, found, is_live, &remedy);
        Ok(())
    }

    fn credential(&mut self, check: &str, found: CredentialCheck, is_live: bool, remedy: &str) {
        let fault = if is_live { Status::Failed } else { Status::Warning };
        let (status, remedy) = match found.outcome {
            CheckOutcome::Accepted => (Status::Ok, ""),
            CheckOutcome::Refused | CheckOutcome::Missing => (fault, remedy),
            CheckOutcome::Unreachable => (fault, REACH),
            CheckOutcome::Unclear => (Status::Warning, "That says nothing about the credential. Try `recado chat`."),
        };
        self.add(check, status, found.detail, remedy);
    }

    fn add(&mut self, check: &str, status: Status, detail: impl Into<String>, remedy: impl Into<String>) {
        let remedy = matches!(status, Status::Warning | Status::Failed).then(|| remedy.into());
        self.findings.push(Finding { check: self.account.label(check), status, detail: detail.into(), remedy });
    }
}

fn answers(binding: &Binding, number: &PhoneNumber) -> bool {
    binding.scope == Scope::Tenant || binding.phone_number_id.as_ref() == Some(&number.id)
}

/// The names in a tool's `{{secrets.name}}` placeholders, and in a recipe's `from: secret` parameters.
fn secrets_read(written: &Value) -> Vec<String> {
    match written {
        Value::String(text) => {
            let placeholders = text.split("{{").skip(1).filter_map(|piece| piece.split_once("}}"));
            placeholders.filter_map(|(inside, _)| inside.trim().strip_prefix("secrets.")).map(str::to_owned).collect()
        }
        parameter if parameter["from"] == "secret" => {
            parameter["value"].as_str().map(str::to_owned).into_iter().collect()
        }
        Value::Object(fields) => fields.values().flat_map(secrets_read).collect(),
        Value::Array(items) => items.iter().flat_map(secrets_read).collect(),
        _ => Vec::new(),
    }
}
