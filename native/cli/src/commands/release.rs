//! `recado rollout`, `promote` and `rollback`: which version a binding serves.

use anyhow::{Context, Result, ensure};
use recado_api::bindings::{Binding, BindingPatch, RollBackBinding, RollBackTo, Rollout, UpdateBinding};
use recado_api::usage::{GetUsage, UsageFilter, UsageRow};
use recado_api::versions::{FindVersion, Version};
use recado_api::{Patch, Usd};
use recado_client::Client;
use serde_json::{Value, json};

use crate::output;
use crate::remote::{self, Account, Selection};

#[derive(clap::Args)]
pub struct RolloutOptions {
    /// The version to roll out: a number, an id or `latest`. By default, the one already being rolled out
    #[arg(long, requires = "percent")]
    version: Option<String>,
    /// The share of contacts that get it. Raising it moves nobody back
    #[arg(long, value_parser = clap::value_parser!(u8).range(0..=100))]
    percent: Option<u8>,
    /// Compare outcomes from this day on, as yyyy-MM-dd. By default, the last 30 days
    #[arg(long, value_name = "DAY")]
    since: Option<String>,
    #[command(flatten)]
    selection: Selection,
}

#[derive(clap::Args)]
pub struct MoveOptions {
    /// Go to this version: a number, an id or `latest`
    #[arg(long)]
    version: Option<String>,
    #[command(flatten)]
    selection: Selection,
}

pub async fn rollout(options: RolloutOptions) -> Result<()> {
    let as_json = options.selection.remote.json;
    let each = async |account: &Account, mut binding: Binding| {
        if let Some(percent) = options.percent {
            let rolling = binding.rollout.as_ref().map(|rollout| &rollout.agent_version_id);
            let wanted = options.version.as_ref().or(rolling).context("no rollout is under way: give --version")?;
            let version = remote::version(&account.client, &binding, wanted).await?;
            ensure!(version.id != binding.agent_version_id, "v{} is the version that is bound", version.version);
            let rollout = Patch::Set(Some(Rollout { agent_version_id: version.id, percent }));
            binding = update(&account.client, &binding, BindingPatch { rollout, ..BindingPatch::default() }).await?;
        }
        let mut state = state(account, &binding, as_json).await?;
        state["outcomes"] = outcomes(&account.client, &binding, options.since.clone(), as_json).await?;
        Ok(state)
    };
    options.selection.for_each(each).await
}

pub async fn promote(options: MoveOptions) -> Result<()> {
    let each = async |account: &Account, binding: Binding| {
        let rolling = binding.rollout.as_ref().map(|rollout| &rollout.agent_version_id);
        // Among many bindings, those with no rollout are already where they should be.
        let done = options.selection.all.then_some(&binding.agent_version_id);
        let wanted =
            options.version.as_ref().or(rolling).or(done).context("no rollout is under way: give --version")?;
        serve(account, &binding, wanted, options.selection.remote.json).await
    };
    options.selection.for_each(each).await
}

pub async fn rollback(options: MoveOptions) -> Result<()> {
    let each = async |account: &Account, binding: Binding| {
        let as_json = options.selection.remote.json;
        let mut to = RollBackTo::default();
        if let Some(version) = &options.version {
            to.agent_version_id = Some(remote::version(&account.client, &binding, version).await?.id);
        }
        let back = account.client.call::<RollBackBinding>().at([&binding.id]).query(&to).send().await?;
        state(account, &back, as_json).await
    };
    options.selection.for_each(each).await
}

async fn serve(account: &Account, binding: &Binding, version: &str, as_json: bool) -> Result<Value> {
    let agent_version_id = Patch::Set(remote::version(&account.client, binding, version).await?.id);
    let patch = BindingPatch { agent_version_id, rollout: Patch::Set(None), ..BindingPatch::default() };
    state(account, &update(&account.client, binding, patch).await?, as_json).await
}

async fn update(client: &Client, binding: &Binding, patch: BindingPatch) -> Result<Binding> {
    Ok(client.call::<UpdateBinding>().at([&binding.id]).body(&patch).send().await?)
}

async fn find(client: &Client, id: &str) -> Result<Version> {
    Ok(client.call::<FindVersion>().at([id]).send().await?)
}

async fn state(account: &Account, binding: &Binding, as_json: bool) -> Result<Value> {
    let version = find(&account.client, &binding.agent_version_id).await?.version;
    let (mut rollout, mut others) = (Value::Null, "to every contact".to_owned());
    if let Some(Rollout { agent_version_id, percent }) = &binding.rollout {
        let version = find(&account.client, agent_version_id).await?.version;
        rollout = json!({"version": version, "percent": percent});
        others = format!("to {}% of contacts, and v{version} to {percent}%", 100u8.saturating_sub(*percent));
    }
    if !as_json {
        say!("{} serves v{version} {others}.", output::one_line(account.label(&binding.name)));
    }
    Ok(json!({"tenant": account.name, "binding": binding.name, "version": version, "rollout": rollout}))
}

async fn outcomes(client: &Client, binding: &Binding, from: Option<String>, as_json: bool) -> Result<Value> {
    let filter = UsageFilter {
        from,
        group_by: Some("version".into()),
        binding_id: Some(binding.id.clone()),
        ..Default::default()
    };
    let mut rows = Vec::new();
    for row in client.call::<GetUsage>().query(&filter).send().await?.data {
        let Some(id) = &row.agent_version_id else { continue };
        match client.call::<FindVersion>().at([id]).send().await {
            Err(error) if error.status() == Some(404) => {}
            found => rows.push((found?.version, row)),
        }
    }
    rows.sort_by_key(|(version, _)| *version);
    if !as_json && !rows.is_empty() {
        let head = ["VERSION", "CONVERSATIONS", "TURNS", "RECEIPTS", "HANDOFFS", "BLOCKED", "FAILED", "COST/TURN"];
        output::table(head, rows.iter().map(|(version, row)| cells(*version, row)));
        say!("In brackets: for each 100 conversations.");
    }
    Ok(rows.iter().map(|(version, row)| json!({"version": version, "usage": row})).collect())
}

fn cells(version: u32, row: &UsageRow) -> [String; 8] {
    let with_rate = |count: u64| match row.conversations {
        0 => count.to_string(),
        conversations => format!("{count} ({:.1})", count as f64 * 100.0 / conversations as f64),
    };
    [
        format!("v{version}"),
        row.conversations.to_string(),
        row.turns.to_string(),
        with_rate(row.receipts),
        with_rate(row.handoffs),
        with_rate(row.blocked_replies),
        with_rate(row.failed_runs),
        output::usd(Usd(row.cost_usd.0.checked_div(row.turns as i64).unwrap_or_default())),
    ]
}

impl Selection {
    /// One binding's fault does not hold up the others: a rollback is usually urgent.
    async fn for_each(&self, act: impl AsyncFn(&Account, Binding) -> Result<Value>) -> Result<()> {
        let (mut states, mut faults) = (Vec::new(), Vec::new());
        for account in self.accounts()? {
            let bindings = self.bindings(&account).await;
            for binding in bindings.map_err(|error| faults.push(account.blame(error))).unwrap_or_default() {
                let name = account.label(&binding.name);
                match act(&account, binding).await.context(name) {
                    Ok(state) => states.push(state),
                    Err(error) => faults.push(error),
                }
            }
        }
        if self.remote.json {
            output::json(&states)?;
        }
        let last = faults.pop();
        faults.iter().for_each(output::error);
        last.map_or(Ok(()), Err)
    }
}
