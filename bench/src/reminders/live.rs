//! Customers who keep writing while the reminders go out, and Meta's statuses.

use std::time::{Duration, Instant};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{interval, timeout};

use crate::load::{self, APP_SECRET, Customers, Webhook, milliseconds};

/// After this long a customer counts as unanswered.
const PATIENCE: Duration = Duration::from_secs(30);
const STATUSES_AT_ONCE: usize = 64;

pub struct Turn {
    pub began: Instant,
    answered: Option<Duration>,
}

/// A new customer at each beat, whether or not the last has been answered.
pub async fn write(customers: &Customers<'_>, first_contact: u64, per_second: u32, until: impl Future) -> Vec<Turn> {
    let beat = interval(Duration::from_secs(1) / per_second);
    let beats = stream::unfold(beat, |mut beat| async { Some((beat.tick().await, beat)) });
    let turns = beats.zip(stream::iter(first_contact..)).take_until(until).map(async |(_, contact)| {
        let began = Instant::now();
        let timing = timeout(PATIENCE, customers.turn(contact)).await.ok().and_then(Result::ok);
        Turn { began, answered: timing.map(|timing| timing.answered) }
    });
    turns.buffer_unordered(usize::MAX).collect().await
}

/// Until the number that gives them is gone.
pub async fn report(mut statuses: UnboundedReceiver<[Value; 2]>, webhook_url: &str) -> Result<()> {
    let client = load::client()?;
    let post = async |of_one_message: [Value; 2]| {
        for status in of_one_message {
            let webhook = Webhook::for_number("messages", json!({"statuses": [status]}), APP_SECRET)?;
            webhook.to(&client, webhook_url).send().await?.error_for_status()?.bytes().await?;
        }
        Ok(())
    };
    stream::poll_fn(|context| statuses.poll_recv(context))
        .map(post)
        .buffer_unordered(STATUSES_AT_ONCE)
        .try_collect()
        .await
}

pub fn summary(turns: &[Turn]) -> String {
    let mut sorted: Vec<_> = turns.iter().filter_map(|turn| turn.answered).map(milliseconds).collect();
    sorted.sort_by(f64::total_cmp);
    let at = |percent: usize| {
        let place = (sorted.len() * percent / 100).min(sorted.len().saturating_sub(1));
        sorted.get(place).copied().unwrap_or(f64::NAN)
    };
    format!("{:.0} / {:.0} / {:.0} ms, {} of {} answered", at(50), at(99), at(100), sorted.len(), turns.len())
}
