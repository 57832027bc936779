//! `recado apply`.

use std::path::PathBuf;

use anyhow::Result;
use console::style;
use serde_json::json;

use crate::apply::{Account, Action, Pass, Reach};
use crate::project::{Project, Tenant};
use crate::remote::Remote;
use crate::terminal::Terminal;
use crate::{disk, output};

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

/// A fault in any tenant stops the run before the first is touched.
pub async fn check(project: &Project, accounts: &[(Account, &Tenant)], reach: Reach, takes_over: bool) -> Result<()> {
    let progress = output::progress(accounts.len(), "Checking");
    for (account, tenant) in accounts {
        let terminal = Terminal::new(project, account);
        let mut pass = Pass::new(project, account, &terminal, reach, false);
        pass.takes_over = takes_over;
        pass.converge(tenant).await?;
        progress.inc(1);
    }
    Ok(())
}

/// Whether every document could be read, and every template submitted.
pub async fn run(options: Options) -> Result<bool> {
    let project = disk::read_project(&options.dir)?;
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
        let terminal = Terminal::new(&project, account);
        let mut pass = Pass::new(&project, account, &terminal, reach, !options.dry_run);
        (pass.takes_over, pass.prunes) = (options.take_over, options.prune);
        outcome = pass.converge(tenant).await;
        if !options.remote.json {
            progress.suspend(|| {
                show(&pass, account);
                pass.warnings.iter().for_each(output::warn);
                pass.failures.iter().chain(&pass.refusals).for_each(output::fail);
            });
        }
        changes.extend(pass.changes);
        warnings.extend(pass.warnings);
        failures.extend(pass.failures);
        refusals.extend(pass.refusals);
        notes.extend(pass.notes);
        new_channels
            .extend(pass.new_channels.iter().map(|channel| json!({"tenant": account.name, "channel": channel})));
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

fn show(pass: &Pass, account: &Account) {
    for change in &pass.changes {
        let sign = match change.action {
            Action::Create => style("+").green(),
            Action::Update => style("~").yellow(),
            Action::Delete => style("-").red(),
        };
        say!("{sign} {} {}", change.kind, style(output::one_line(account.label(&change.name))).bold());
        output::show_diff(&change.diff);
    }
    pass.notes.iter().for_each(|note| say!("{}", output::plain(note)));
}
