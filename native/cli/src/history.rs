//! A thread's past as turns that can be played again.

use anyhow::Result;
use recado_api::bindings::Binding;
use recado_api::events::{EventFilter, ListEvents};
use recado_api::runs::{ListRuns, Run};
use recado_api::threads::{ListTranscript, Thread};
use recado_api::{MAX_PAGE_SIZE, Order, Time};
use recado_client::Client;
use recado_types::conversation::{MutedCause, MutedReason, Source};
use recado_types::run::RunStatus;
use serde::Deserialize;

const DAY_MS: f64 = 86_400_000.0;
const DEFAULT_RESET_DAYS: f64 = 3.0;

pub struct Past {
    pub turns: Vec<Turn>,
    /// Messages from staff or from the business, which a chat cannot repeat.
    pub unplayable: usize,
    /// Left out, since they build on an answer or a decision of staff's, which a chat cannot repeat either.
    pub turns_after_staff: usize,
}

pub struct Turn {
    pub text: String,
    pub at: Time,
    /// Absent for an urgent message, which is handed off before any run.
    pub run: Option<Run>,
    pub muted: Option<Muted>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub struct Muted {
    #[serde(rename = "muted_reason")]
    pub reason: MutedReason,
    #[serde(rename = "muted_cause")]
    pub cause: Option<MutedCause>,
}

/// The turns since the thread was last idle long enough for its history to be cleared, oldest first.
pub async fn last_conversation(client: &Client, thread: &Thread, binding: Option<&Binding>) -> Result<Past> {
    let page = MAX_PAGE_SIZE as usize;
    let runs = client.call::<ListRuns>().at([&thread.id]).first(page).await?;
    let newest_first = recado_api::threads::TranscriptOrder { order: Some(Order::Desc) };
    let entries = client.call::<ListTranscript>().at([&thread.id]).query(&newest_first).first(page).await?;
    let filter =
        EventFilter { thread_id: Some(thread.id.clone()), kind: Some("thread.muted".into()), ..EventFilter::default() };
    let mutes = client.call::<ListEvents>().query(&filter).all().await?;

    // An interrupted run has no outcome to compare, and a later one may have taken its messages again.
    let is_finished =
        |run: &Run| !matches!(run.status, RunStatus::Running | RunStatus::Interrupted) && !run.input.is_empty();
    let mut turns: Vec<_> = runs
        .into_iter()
        .rev()
        .filter(is_finished)
        .map(|run| Turn { text: run.input.join("\n"), at: run.started_at, run: Some(run), muted: None })
        .collect();
    // A mute commits together with the run's end or, for an urgency, with the message.
    for event in mutes {
        let Ok(muted) = serde_json::from_value::<Muted>(event.properties.into()) else { continue };
        let at = event.created_at;
        if muted.cause == Some(MutedCause::Urgency) {
            let urgent = entries.iter().find(|entry| entry.source == Source::Customer && entry.recorded_at <= at);
            turns.extend(urgent.map(|entry| Turn { text: entry.text.clone(), at, run: None, muted: Some(muted) }));
        } else if let Some(turn) = turns.iter_mut().find(|turn| turn.run.iter().any(|run| run.finished_at == Some(at)))
        {
            turn.muted = Some(muted);
        }
    }
    turns.sort_by_key(|turn| turn.at);

    let days = binding.and_then(|binding| binding.params.0["inactiveResetDays"].as_f64()).unwrap_or(DEFAULT_RESET_DAYS);
    let is_gap = |(before, after): (&Turn, &Turn)| days > 0.0 && (after.at.0 - before.at.0) as f64 >= days * DAY_MS;
    let gap = turns.iter().zip(turns.iter().skip(1)).rposition(is_gap);
    let since = gap.and_then(|at| turns.drain(..=at).next_back()).map_or(Time(0), |turn| turn.at);
    let began = turns.first().map_or(Time(0), |turn| turn.at);
    let news = entries.iter().filter(|entry| entry.kind.is_news()).map(|entry| entry.recorded_at);
    let first_news = news.filter(|at| *at > began).min();
    let playable = turns.partition_point(|turn| first_news.is_none_or(|at| turn.at < at));
    let turns_after_staff = turns.drain(playable..).count();
    let until = turns.last().map_or(Time(0), |turn| turn.at);
    let others = entries.iter().filter(|entry| !matches!(entry.source, Source::Customer | Source::Agent));
    let unplayable =
        others.filter(|entry| !entry.kind.is_news() && (since..until).contains(&entry.recorded_at)).count();
    Ok(Past { turns, unplayable, turns_after_staff })
}
