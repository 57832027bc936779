//! `recado test`: the project's files are staged as versions, and each scenario is rehearsed against them.

mod format;
mod judge;
mod report;
pub mod save;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, stream};
use recado_api::Document;
use recado_api::messages::ChatMessage;
use recado_api::threads::GetThread;
use recado_api::versions::Version;
use serde_json::{Value, json};

use self::format::{Expect, Recording, Scenario};
use self::report::{Attempt, Outcome};
use crate::apply::{self, Pass, Reach};
use crate::disk::{self, Disk};
use crate::project::{self, Binding, Item, Project, Tenant};
use crate::rehearsal::{self, Conversation, Pace, Setting, Stage};
use crate::remote::{Account, Remote};
use crate::terminal::Terminal;
use crate::{built_in, commands, output, yaml};

/// In a range that is kept for fiction.
const DEFAULT_CONTACT: &str = "+1 202 555 0100";

#[derive(clap::Args)]
pub struct Options {
    /// The project's folder, or one scenario's file
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Only scenarios with this text in their name or file name
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Run each scenario this many times
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    repeat: u16,
    /// The share of a scenario's runs that must pass
    #[arg(long, value_name = "PERCENT", default_value_t = 100, value_parser = clap::value_parser!(u8).range(1..=100))]
    pass_rate: u8,
    /// Write a JUnit report here
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Only this one of the project's tenants; may be repeated
    #[arg(long = "tenant", value_name = "NAME")]
    tenants: Vec<String>,
    #[command(flatten)]
    pace: Pace,
    #[command(flatten)]
    remote: Remote,
}

/// A scenario, for one tenant.
struct Case<'a> {
    account: &'a Account,
    scenario: &'a Item<Scenario>,
    version: Version,
    params: Option<Document>,
    reglas: Option<Document>,
    knowledge_base_ids: Vec<String>,
}

pub async fn run(options: Options) -> Result<bool> {
    let project = disk::read_project(&options.dir)?;
    let scenarios = read_scenarios(&project, &options)?;
    let accounts = options.remote.accounts(&project, &options.tenants)?;
    commands::apply::check(&project, &accounts, Reach::Nobody, false).await?;
    let (mut cases, mut versions) = (Vec::new(), BTreeMap::new());
    let progress = output::progress(accounts.len(), "Staging");
    for (account, tenant) in &accounts {
        let terminal = Terminal::new(&project, account);
        let mut pass = Pass::new(&project, account, &terminal, Reach::Nobody, true);
        pass.converge(tenant).await?;
        rehearsal::clear_abandoned(&account.client).await?;
        progress.suspend(|| pass.warnings.iter().chain(&pass.failures).for_each(output::warn));
        for scenario in &scenarios {
            let Some(binding) = binding_for(&scenario.fields, tenant) else { continue };
            let agent = &project.agent_of(binding)?.name;
            let version = pass.versions.get(agent).context("no version was staged")?;
            versions.insert(account.label(agent), version.version);
            check_slugs(scenario, version)?;
            let documents = json!({"params": binding.fields.params, "reglas": binding.fields.reglas});
            let documents = apply::expand(&documents, &binding.place)?;
            let [params, reglas] = ["params", "reglas"].map(|field| binding.place.decode(&documents[field]));
            let knowledge_base_ids =
                pass.listed.get(&binding.name).map(|listed| listed.ids.clone()).unwrap_or_default();
            let (version, params, reglas) = (version.clone(), params?, reglas?);
            cases.push(Case { account, scenario, version, params, reglas, knowledge_base_ids });
        }
        progress.inc(1);
    }
    drop(progress);
    ensure!(!cases.is_empty(), "no scenario is for a binding of these tenants");
    if !options.remote.json {
        versions.iter().for_each(|(agent, version)| say!("Testing {} v{version}", output::one_line(agent)));
    }

    let outcomes = run_cases(&cases, &options).await?;
    if let Some(path) = &options.junit {
        report::write_junit(path, &outcomes)?;
    }
    let failed = outcomes.iter().filter(|outcome| !outcome.passed).count();
    let (passed, cost) = (outcomes.len() - failed, output::total(outcomes.iter().map(|outcome| outcome.cost_usd)));
    if options.remote.json {
        output::json(
            &json!({"versions": versions, "passed": passed, "failed": failed, "cost_usd": cost, "scenarios": outcomes}),
        )?;
    } else {
        say!("{passed} passed, {failed} failed. The model cost {}.", output::usd(cost));
    }
    Ok(failed == 0)
}

async fn run_cases(cases: &[Case<'_>], options: &Options) -> Result<Vec<Outcome>> {
    let (stage, repeat) = (Stage::new(&options.pace), usize::from(options.repeat));
    let progress = output::progress(cases.len() * repeat, "Testing");
    let attempts = stream::iter(cases.iter().flat_map(|case| std::iter::repeat_n(case, repeat)))
        .map(|case| case.attempt(&stage))
        .buffered(options.pace.jobs.into())
        .inspect(|_| progress.inc(1));
    // An error does not end the loop, so that the attempts under way can clean up.
    let outcomes = attempts.chunks(repeat).zip(stream::iter(cases)).map(|(attempts, case)| {
        let attempts = attempts.into_iter().collect::<Result<_>>().map_err(|error| case.account.blame(error))?;
        let outcome =
            Outcome::of(case.account.label(&case.scenario.name), attempts, options.pass_rate, options.pace.keep);
        if !options.remote.json {
            progress.suspend(|| outcome.show());
        }
        Ok(outcome)
    });
    outcomes.collect::<Vec<_>>().await.into_iter().collect()
}

fn read_scenarios(project: &Project, options: &Options) -> Result<Vec<Item<Scenario>>> {
    let only = options.only.as_deref();
    let (folder, wanted) = (project.folder.join("scenarios"), only.unwrap_or_default().to_lowercase());
    let mut scenarios = Vec::new();
    let is_one = options.dir.is_file() && options.dir.file_stem().is_some_and(|stem| stem != "recado");
    for path in if is_one { vec![options.dir.clone()] } else { yaml::files_in(&Disk, &folder)? } {
        let scenario = format::read(&path)?;
        if project.tenants.iter().all(|tenant| binding_for(&scenario.fields, tenant).is_none()) {
            let mut names: Vec<_> = project.tenants.iter().map(|tenant| project::names(&tenant.bindings)).collect();
            names.dedup();
            let message = format!("must name one of the project's bindings: [{}]", names.join(", "));
            return Err(scenario.place.field("binding").error(message));
        }
        let file = path.strip_prefix(&folder).unwrap_or(&path).display();
        if format!("{}\n{file}", scenario.name).to_lowercase().contains(&wanted) {
            scenarios.push(scenario);
        }
    }
    ensure!(!scenarios.is_empty(), "{} has no scenario{}", folder.display(), only.map_or("", |_| " of that name"));
    Ok(scenarios)
}

/// The one that it names, else the first.
fn binding_for<'a>(scenario: &Scenario, tenant: &'a Tenant) -> Option<&'a Item<Binding>> {
    tenant.bindings.iter().find(|binding| scenario.binding.as_ref().is_none_or(|wanted| wanted.0 == binding.name))
}

/// A misspelt slug under `not_called` would make a check that cannot fail.
fn check_slugs(scenario: &Item<Scenario>, version: &Version) -> Result<()> {
    for (at, turn) in scenario.fields.turns.iter().enumerate() {
        let is_listed = |slug: &&String| {
            built_in::exists(slug) || version.tools.iter().any(|tool| tool.split('@').next() == Some(slug))
        };
        if let Some(slug) = turn.expect.iter().flat_map(|expect| &expect.not_called.0).find(|slug| !is_listed(slug)) {
            let place = scenario.place.item("turns", at).field("expect.not_called");
            return Err(place.error(format!("the agent has no tool `{slug}`")));
        }
    }
    Ok(())
}

impl Case<'_> {
    async fn attempt(&self, stage: &Stage) -> Result<Attempt> {
        let setting = Setting {
            version_id: &self.version.id,
            params: self.params.clone(),
            reglas: self.reglas.clone(),
            knowledge_base_ids: &self.knowledge_base_ids,
        };
        let played = stage.rehearse(&self.account.client, setting, async |conversation| self.play(conversation).await);
        played.await.with_context(|| self.scenario.place.to_string())
    }

    async fn play(&self, conversation: Conversation<'_>) -> Result<Attempt> {
        let (scenario, started, mut attempt) = (&self.scenario.fields, Instant::now(), Attempt::default());
        let mut message = ChatMessage {
            contact: scenario.contact.clone().map_or(DEFAULT_CONTACT.to_owned(), |contact| contact.0),
            contact_name: scenario.contact_name.clone().map(|name| name.0),
            live_tools: Some(false),
            now: scenario.now,
            ..ChatMessage::default()
        };
        for (at, turn) in scenario.turns.iter().enumerate() {
            let mocks = scenario.mocks.iter().chain(&turn.mocks).flatten();
            message.tool_mocks = Some(mocks.map(|(slug, body): (_, &Value)| (slug.clone(), body.clone())).collect());
            message.tool_recordings = Some(turn.recordings.iter().flatten().map(Recording::for_api).collect());
            (message.text, message.now) = (turn.customer.0.clone(), turn.now.or(message.now));
            let reply = conversation.say(&message).await?;
            let mut cause = None;
            if reply.muted_reason.is_some() {
                cause = conversation.client.call::<GetThread>().at([&reply.thread_id]).send().await?.muted_cause;
            }
            attempt.cost = output::total(reply.run.iter().filter_map(|run| run.cost_usd).chain([attempt.cost]));
            let place = self.scenario.place.item("turns", at).field("expect");
            let faults = judge::faults(turn.expect.as_ref().unwrap_or(&Expect::default()), &reply, cause);
            attempt.faults = faults.iter().map(|(field, fault)| format!("{}: {fault}", place.field(field))).collect();
            attempt.thread_id = Some(reply.thread_id);
            if !attempt.faults.is_empty() {
                break;
            }
        }
        Ok(Attempt { duration: started.elapsed(), ..attempt })
    }
}
