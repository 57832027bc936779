//! `recado apply`. Each step compares a declaration with what the server holds, so running it again finishes an
//! interrupted run. Nothing is deleted, but for the documents and assets that `--prune` asks for.

pub mod agents;
mod alerts;
mod assets;
mod bindings;
mod channels;
pub mod knowledge;
pub mod numbers;
mod resource;
mod sent_secrets;
mod settings;
mod spelling;
mod targets;
mod templates;
mod tools;

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use console::style;
use recado_api::versions::Version;
use serde::Serialize;
use serde_json::{Value, json};

use self::knowledge::Listed;
pub use self::resource::expand;
use self::sent_secrets::SentSecrets;
pub use self::settings::same_contact;
use self::targets::Lines;
use crate::output;
use crate::project::{Project, Tenant};
use crate::remote::{Account, Remote};

#[derive(clap::Args)]
pub struct Options {
    /// The project's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Make the new versions, and leave all that is live as it is
    #[arg(long, conflicts_with = "rollout")]
    stage: bool,
    /// Give the new versions to only this share of contacts
    #[arg(long, value_name = "PERCENT", value_parser = clap::value_parser!(u8).range(0..=100))]
    rollout: Option<u8>,
    /// Deactivate a binding that is not in the project, if it is in the way of one that is
    #[arg(long, conflicts_with = "stage")]
    take_over: bool,
    /// Delete the documents and assets that have left the project
    #[arg(long, conflicts_with = "stage")]
    prune: bool,
    /// Only this one of the project's tenants; may be repeated
    #[arg(long = "tenant", value_name = "NAME")]
    tenants: Vec<String>,
    #[command(flatten)]
    remote: Remote,
}

/// Who gets a new version.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Nobody,
    Share(u8),
    Everyone,
}

#[derive(Serialize)]
pub struct Change {
    tenant: Option<String>,
    action: Action,
    kind: &'static str,
    name: String,
    diff: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Create,
    Update,
    Delete,
}

/// One walk over a project for one tenant.
pub struct Pass<'a> {
    project: &'a Project,
    account: &'a Account,
    reach: Reach,
    writes: bool,
    takes_over: bool,
    prunes: bool,
    /// The names that an agent may give as its provider.
    providers: Vec<String>,
    sent: SentSecrets,
    pub changes: Vec<Change>,
    pub warnings: Vec<String>,
    /// The documents that could not be read, each with the reason. They stop nothing else.
    pub failures: Vec<String>,
    /// Nor does it stop anything that Meta refused a template, or gave none.
    refusals: Vec<String>,
    /// What the server shows only once, or what the user must pass on.
    notes: Vec<String>,
    /// As the server made them, so with a voice channel's key.
    new_channels: Vec<Value>,
    /// By agent's name. In a pass that does not write, a version that is yet to be made is absent.
    pub versions: HashMap<String, Version>,
    /// By binding's name.
    pub listed: HashMap<String, Listed>,
}

impl<'a> Pass<'a> {
    pub fn new(project: &'a Project, account: &'a Account, reach: Reach, writes: bool) -> Self {
        let sent = SentSecrets::new(&project.folder, &account.key);
        let (takes_over, providers, changes, warnings, notes, versions) = Default::default();
        let (prunes, failures, refusals, new_channels, listed) = Default::default();
        Self {
            project,
            account,
            reach,
            writes,
            takes_over,
            prunes,
            providers,
            sent,
            changes,
            warnings,
            failures,
            refusals,
            notes,
            new_channels,
            versions,
            listed,
        }
    }

    pub async fn converge(&mut self, tenant: &Tenant) -> Result<()> {
        let walk = async {
            let live = crate::remote::bindings(&self.account.client).await?;
            self.providers(&tenant.providers).await?;
            let connections = self.connections(&tenant.connections).await?;
            let tools = self.tools(&connections, &live).await?;
            self.agents(&tools, &live).await?;
            self.knowledge(tenant, &live).await?;
            if let Some(assets) = &tenant.assets {
                self.assets(assets).await?;
            }
            if self.reach != Reach::Nobody {
                let numbers = self.numbers(&tenant.numbers).await?;
                let channels = self.channels(&tenant.channels).await?;
                self.bindings(&tenant.bindings, &Lines { numbers, channels }, live).await?;
                self.alerts(tenant).await?;
            }
            Ok(())
        };
        walk.await.map_err(|error| self.account.blame(error))
    }

    fn record(&mut self, action: Action, kind: &'static str, name: &str, diff: Vec<String>) {
        self.changes.push(Change { tenant: self.account.name.clone(), action, kind, name: name.to_owned(), diff });
    }

    fn show(&self) {
        for change in &self.changes {
            let sign = match change.action {
                Action::Create => style("+").green(),
                Action::Update => style("~").yellow(),
                Action::Delete => style("-").red(),
            };
            say!("{sign} {} {}", change.kind, style(output::one_line(self.account.label(&change.name))).bold());
            output::show_diff(&change.diff);
        }
        self.notes.iter().for_each(|note| say!("{}", output::plain(note)));
    }
}

/// A fault in any tenant stops the run before the first is touched.
pub async fn check(project: &Project, accounts: &[(Account, &Tenant)], reach: Reach, takes_over: bool) -> Result<()> {
    let progress = output::progress(accounts.len(), "Checking");
    for (account, tenant) in accounts {
        Pass { takes_over, ..Pass::new(project, account, reach, false) }.converge(tenant).await?;
        progress.inc(1);
    }
    Ok(())
}

/// Whether every document could be read, and every template submitted.
pub async fn run(options: Options) -> Result<bool> {
    let project = Project::read(&options.dir)?;
    let accounts = options.remote.accounts(&project, &options.tenants)?;
    let reach = if options.stage { Reach::Nobody } else { options.rollout.map_or(Reach::Everyone, Reach::Share) };

    if !options.dry_run {
        check(&project, &accounts, reach, options.take_over).await?;
    }

    let progress = output::progress(accounts.len(), if options.dry_run { "Comparing" } else { "Applying" });
    let (mut changes, mut warnings, mut failures, mut notes, mut outcome) =
        (Vec::new(), project.warnings.clone(), Vec::new(), Vec::new(), Ok(()));
    let (mut refusals, mut new_channels) = (Vec::new(), Vec::new());
    for (account, tenant) in &accounts {
        let mut pass = Pass::new(&project, account, reach, !options.dry_run);
        (pass.takes_over, pass.prunes) = (options.take_over, options.prune);
        outcome = pass.converge(tenant).await;
        if !options.remote.json {
            progress.suspend(|| {
                pass.show();
                pass.warnings.iter().for_each(output::warn);
                pass.failures.iter().chain(&pass.refusals).for_each(output::fail);
            });
        }
        changes.extend(pass.changes);
        warnings.extend(pass.warnings);
        failures.extend(pass.failures);
        refusals.extend(pass.refusals);
        notes.extend(pass.notes);
        new_channels.extend(pass.new_channels);
        if outcome.is_err() {
            break;
        }
        progress.inc(1);
    }
    drop(progress);
    let faults = [
        (!failures.is_empty()).then(|| format!("{} failed", output::count(failures.len(), "document"))),
        (!refusals.is_empty()).then(|| "not every template was submitted".to_owned()),
    ];
    let faults = faults.into_iter().flatten().collect::<Vec<_>>().join(" and ");
    failures.extend(refusals);

    if options.remote.json {
        output::json(&json!({
            "dry_run": options.dry_run, "changes": changes, "warnings": warnings, "failures": failures, "notes": notes,
            "new_channels": new_channels,
        }))?;
    } else if outcome.is_ok() {
        match (changes.len(), options.dry_run) {
            (count, _) if !faults.is_empty() => say!("Made {}, but {faults}.", output::count(count, "change")),
            (0, _) => say!("Nothing to change."),
            (count, true) => say!("Would make {}.", output::count(count, "change")),
            (count, false) => say!("Made {}.", output::count(count, "change")),
        }
    }
    outcome.map(|()| failures.is_empty())
}
