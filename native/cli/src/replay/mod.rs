//! `recado replay`: past conversations, played to another version with the tool results that they had.

mod compare;
mod estimate;

use std::cell::Cell;

use anyhow::{Result, ensure};
use console::style;
use futures::{StreamExt, stream};
use recado_api::Usd;
use recado_api::bindings::Binding;
use recado_api::messages::ChatMessage;
use recado_api::threads::{GetThread, ListThreads, ReactivateThread, Thread, ThreadFilter};
use recado_api::versions::Version;
use recado_client::Client;
use serde_json::json;

use self::compare::{Replayed, Side, Summary};
use crate::history::{self, Past};
use crate::output;
use crate::rehearsal::{self, Conversation, Pace, Setting, Stage};
use crate::remote::{self, Account, Selection};

#[derive(clap::Args)]
pub struct Options {
    /// The candidate: a version's number or id, or `latest`. `recado apply --stage` makes one
    #[arg(long)]
    version: String,
    /// How many of each binding's most recent threads to take
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..=5000))]
    limit: u16,
    /// Only this thread; may be repeated
    #[arg(long = "thread", value_name = "ID", conflicts_with = "all")]
    threads: Vec<String>,
    /// The most to spend on the model
    #[arg(long, value_name = "USD", default_value = "5", value_parser = dollars)]
    max_cost: Usd,
    /// Only estimate the cost
    #[arg(long)]
    dry_run: bool,
    /// Exit with 1 if tool calls, blocks or handoffs changed, or a conversation stopped early
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    pace: Pace,
    #[command(flatten)]
    selection: Selection,
}

fn dollars(text: &str) -> Result<Usd, &'static str> {
    serde_json::from_str(text.trim_start_matches('$')).map_err(|_| "expected dollars, such as 2 or 0.50")
}

/// What is to be replayed for one binding.
struct Plan<'a> {
    account: &'a Account,
    binding: Binding,
    candidate: Version,
    pasts: Vec<(Thread, Past)>,
    estimate: Usd,
}

struct Purse {
    spent: Cell<Usd>,
    limit: Usd,
}

pub async fn run(options: Options) -> Result<bool> {
    let (accounts, as_json) = (options.selection.accounts()?, options.selection.remote.json);
    let mut by_tenant = Vec::new();
    for account in &accounts {
        by_tenant.push((account, Plan::all(account, &options).await.map_err(|error| account.blame(error))?));
    }
    let plans = || by_tenant.iter().flat_map(|(_, plans)| plans);
    let conversations: usize = plans().map(|plan| plan.pasts.len()).sum();
    ensure!(conversations > 0, "there has been no conversation to replay. One held with `recado chat` will do.");
    let estimate = output::total(plans().map(|plan| plan.estimate));
    if !as_json {
        plans().for_each(Plan::show);
    } else if options.dry_run {
        let turns: usize = plans().map(Plan::turns).sum();
        output::json(&json!({"conversations": conversations, "turns": turns, "estimate_usd": estimate}))?;
    }
    if options.dry_run {
        return Ok(true);
    }

    ensure!(
        estimate <= options.max_cost,
        "the estimate of {} is over --max-cost. Raise that, or lower --limit.",
        output::usd(estimate)
    );
    let mut funded = Vec::new();
    for (account, plans) in by_tenant.iter().filter(|(_, plans)| plans.iter().any(|plan| plan.turns() > 0)) {
        let allowance = estimate::allowance(&account.client, output::total(plans.iter().map(|plan| plan.estimate)));
        funded.push((plans, Purse::new(allowance.await.map_err(|error| account.blame(error))?)));
        rehearsal::clear_abandoned(&account.client).await?;
    }
    let replays = play_all(&funded, conversations, &options).await?;

    let summary = Summary::of(&replays);
    if as_json {
        output::json(&json!({"estimate_usd": estimate, "summary": summary, "conversations": replays}))?;
    } else {
        say!("\n{}", style("The candidate against the past").bold());
        summary.show();
    }
    Ok(!(options.check && summary.behaviour_changed()))
}

async fn play_all(funded: &[(&Vec<Plan<'_>>, Purse)], total: usize, options: &Options) -> Result<Vec<Replayed>> {
    let (stage, overall) = (Stage::new(&options.pace), Purse::new(options.max_cost));
    let progress = output::progress(total, "Replaying");
    let plans = funded.iter().flat_map(|(plans, purse)| plans.iter().map(move |plan| (plan, purse)));
    let pasts = plans.flat_map(|(plan, purse)| plan.pasts.iter().map(move |past| (plan, purse, past)));
    let replays = stream::iter(pasts).map(async |(plan, purse, (thread, past))| {
        let Plan { account, binding, candidate, .. } = plan;
        let (params, reglas) = (Some(binding.params.clone()), Some(binding.reglas.clone()));
        let play =
            async |conversation: Conversation<'_>| play(conversation, account, thread, past, [purse, &overall]).await;
        let setting =
            Setting { version_id: &candidate.id, params, reglas, knowledge_base_ids: &binding.knowledge_base_ids };
        let replayed = stage.rehearse(&account.client, setting, play);
        let mut replayed = replayed.await.map_err(|error| account.blame(error))?;
        replayed.replay_thread_id = replayed.replay_thread_id.filter(|_| options.pace.keep);
        if !options.selection.remote.json {
            progress.suspend(|| replayed.show());
        }
        progress.inc(1);
        anyhow::Ok(replayed)
    });
    // An error does not end the loop, so that the conversations under way can clean up.
    let replays = replays.buffered(options.pace.jobs.into()).collect::<Vec<_>>().await;
    replays.into_iter().collect()
}

impl<'a> Plan<'a> {
    async fn all(account: &'a Account, options: &Options) -> Result<Vec<Self>> {
        let (client, mut plans) = (&account.client, Vec::new());
        for binding in options.selection.bindings(account).await? {
            let candidate = remote::version(client, &binding, &options.version).await?;
            let pasts = read_pasts(client, &binding, options).await?;
            let runs = pasts.iter().flat_map(|(_, past)| &past.turns).filter_map(|turn| turn.run.as_ref());
            let estimate = estimate::cost(client, &candidate, runs).await?;
            plans.push(Self { account, binding, candidate, pasts, estimate });
        }
        Ok(plans)
    }

    fn turns(&self) -> usize {
        self.pasts.iter().map(|(_, past)| past.turns.len()).sum()
    }

    fn show(&self) {
        say!(
            "{}: {} in {}, against v{}, for about {} of the tenant's budget.",
            output::one_line(self.account.label(&self.binding.name)),
            output::count(self.turns(), "turn"),
            output::count(self.pasts.len(), "conversation"),
            self.candidate.version,
            output::usd(self.estimate)
        );
    }
}

impl Purse {
    fn new(limit: Usd) -> Self {
        Self { spent: Cell::default(), limit }
    }

    fn pay(&self, amount: Usd) {
        self.spent.set(output::total([self.spent.get(), amount]));
    }
}

async fn read_pasts(client: &Client, binding: &Binding, options: &Options) -> Result<Vec<(Thread, Past)>> {
    let mut threads = Vec::new();
    for id in &options.threads {
        threads.push(client.call::<GetThread>().at([id]).send().await?);
    }
    if threads.is_empty() {
        let filter = ThreadFilter { binding_id: Some(binding.id.clone()), ..ThreadFilter::default() };
        threads = client.call::<ListThreads>().query(&filter).first(options.limit.into()).await?;
    }
    let (mut pasts, progress) = (Vec::new(), output::progress(threads.len(), "Reading"));
    for thread in threads {
        let past = history::last_conversation(client, &thread, Some(binding)).await?;
        pasts.extend((!past.turns.is_empty()).then_some((thread, past)));
        progress.inc(1);
    }
    Ok(pasts)
}

async fn play(
    conversation: Conversation<'_>,
    account: &Account,
    thread: &Thread,
    past: &Past,
    purses: [&Purse; 2],
) -> Result<Replayed> {
    let mut replayed = Replayed::new(account.name.clone(), thread, past);
    let contact = thread.contact.phone.as_ref().map(|phone| format!("+{}", phone.trim_start_matches('+')));
    let contact = contact.or(thread.contact.id.clone()).unwrap_or_else(|| thread.id.clone());
    for (at, turn) in past.turns.iter().enumerate() {
        if let Some(purse) = purses.iter().find(|purse| purse.spent.get() > purse.limit) {
            return Ok(replayed.stopped(at, format!("the replay has spent its {}", output::usd(purse.limit))));
        }
        let message = ChatMessage {
            contact: contact.clone(),
            contact_name: thread.contact.name.clone(),
            text: turn.text.clone(),
            tool_recordings: Some(recordings(past, at)),
            live_tools: Some(false),
            now: Some(turn.at),
            ..ChatMessage::default()
        };
        let reply = conversation.say(&message).await?;
        let cost = output::total(reply.run.iter().filter_map(|run| run.cost_usd));
        purses.iter().for_each(|purse| purse.pay(cost));
        let before = Side::of(turn.run.as_ref(), turn.muted.map(|muted| muted.reason));
        replayed.add(&turn.text, before, Side::of(reply.run.as_ref(), reply.muted_reason));
        replayed.replay_thread_id = Some(reply.thread_id.clone());

        if let Some(call) = reply.run.as_ref().and_then(rehearsal::unrecorded) {
            return Ok(replayed.stopped(at, format!("there is no recording of {}", rehearsal::describe(call))));
        }
        if reply.muted_reason.is_some() && at + 1 < past.turns.len() {
            if turn.muted.is_none() {
                return Ok(replayed.stopped(at, "the candidate's thread was muted".to_owned()));
            }
            // As staff did.
            conversation.client.call::<ReactivateThread>().at([&reply.thread_id]).send().await?;
        }
    }
    Ok(replayed)
}

/// The turn's own results first, then its neighbours', since a candidate may make a call a turn sooner or later.
fn recordings(past: &Past, at: usize) -> Vec<recado_api::messages::ToolRecording> {
    /// Half of what a request's body may hold.
    const MOST_BYTES: usize = recado_api::BODY_LIMIT / 2;
    let mut turns: Vec<_> = past.turns.iter().enumerate().collect();
    turns.sort_by_key(|(other, _)| other.abs_diff(at));
    let (all, mut bytes) = (turns.into_iter().flat_map(|(_, turn)| &turn.run).flat_map(rehearsal::recordings), 0);
    all.take_while(|recording| {
        bytes += json!(recording).to_string().len();
        bytes <= MOST_BYTES
    })
    .collect()
}
