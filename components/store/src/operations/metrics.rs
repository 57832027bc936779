//! Readings for the operator's monitoring. A turn writes nothing for them but the daily usage that it writes anyway.
//!
//! Summing all of that usage would get slower every day, and would fall when a tenant is deleted, which Prometheus
//! takes for a restart. So each reading adds to running totals what the latest days have gained since the last one.

use std::collections::BTreeMap;

use recado_conversation::Stage;
use recado_conversation::calendar::{self, DAY};
use recado_conversation::timers::{SLOT, STRANGERS_SLOT, TURN};
use recado_types::common::{NanoUsd, Timestamp};

use crate::conversations::{TURN_TIME_BOUNDS_MS, counted_columns};
use crate::db::{self, Json, Name, Result, Tx};
use crate::exports::metrics::{Counters, Guest, Queue, Reading};
use crate::{Store, params};

/// By column of `daily_usage`.
type Sums = BTreeMap<String, u64>;

fn usage_since(tx: &Tx, day: &str) -> Result<Sums> {
    let sums: Vec<_> =
        counted_columns().map(|name| format!("CAST(COALESCE(SUM({name}), 0) AS BIGINT) AS {name}")).collect();
    let sql = format!("SELECT {} FROM daily_usage WHERE day >= ?1", sums.join(", "));
    let sums = tx.first(&sql, params![day], |row| {
        counted_columns().map(|name| row.get::<i64>(&name).map(|sum| (name, sum.try_into().unwrap_or(0)))).collect()
    })?;
    Ok(sums.unwrap_or_default())
}

fn advance_totals(tx: &Tx) -> Result<Sums> {
    let sql = "SELECT since_day, seen, totals FROM metric_totals";
    let stored = tx.first(sql, params![], |row| Ok((row.get("since_day")?, row.json("seen")?, row.json("totals")?)))?;
    let (since_day, seen, mut totals): (Option<String>, Sums, Sums) = stored.unwrap_or_default();
    // A turn that began its commit before midnight, or a replica's slow clock, can still add to yesterday.
    let yesterday = calendar::date(tx.now - DAY).to_string();
    let recent = usage_since(tx, &yesterday)?;
    let current = match &since_day {
        Some(day) if *day != yesterday => usage_since(tx, day)?,
        _ if since_day.is_some() && recent == seen => return Ok(totals),
        _ => recent.clone(),
    };
    // A histogram's figures must agree, so a stretch in which a deleted tenant lowered any is left out whole.
    // Cost also falls when a call outside a turn costs less than was set aside for it.
    let gain = |name: &String, sum: &u64| sum.checked_sub(seen.get(name).copied().unwrap_or(0));
    if current.iter().all(|(name, sum)| name == "cost" || gain(name, sum).is_some()) {
        for (name, sum) in &current {
            let total = totals.entry(name.clone()).or_default();
            *total = total.saturating_add(gain(name, sum).unwrap_or(0));
        }
    }
    tx.run(
        "UPDATE metric_totals SET since_day = ?1, seen = ?2, totals = ?3",
        params![yesterday, Json(&recent), Json(&totals)],
    )?;
    Ok(totals)
}

fn counters(totals: &Sums) -> Counters {
    let total = |name: &str| totals.get(name).copied().unwrap_or(0);
    let mut so_far = 0;
    let turns_within = TURN_TIME_BOUNDS_MS.map(|bound| {
        so_far += total(&format!("turns_to_{bound}"));
        (bound, so_far)
    });
    Counters {
        conversations: total("conversations"),
        turns: total("turns").max(so_far),
        replies: total("replies"),
        handoffs: total("handoffs"),
        blocked_replies: total("blocked_replies"),
        failed_runs: total("failed_runs"),
        failed_tools: total("failed_tools"),
        failed_sends: total("failed_sends"),
        input_tokens: total("input_tokens"),
        cached_input_tokens: total("cached_input_tokens"),
        output_tokens: total("output_tokens"),
        cost: total("cost").try_into().unwrap_or(NanoUsd::MAX),
        turn_ms: total("turn_ms"),
        turns_within: turns_within.to_vec(),
    }
}

fn age(tx: &Tx, at: Timestamp) -> u64 {
    (tx.now - at).try_into().unwrap_or(0)
}

/// Like every query of a reading, it reads only an index of unfinished work.
fn queue(tx: &Tx, time: &str, rows: &str) -> Result<Queue> {
    let sql = format!("SELECT COUNT(*) AS length, MIN({time}) AS oldest FROM {rows} AND {time} <= ?1");
    let (length, oldest) =
        tx.first(&sql, params![tx.now], |row| Ok((row.get("length")?, row.get("oldest")?)))?.unwrap_or((0, None));
    Ok(Queue { length, oldest_ms: oldest.map_or(0, |at| age(tx, at)) })
}

fn reading(tx: &Tx, counters: Counters) -> Result<Reading> {
    let count =
        |rows: &str, values| tx.value(&format!("SELECT COUNT(*) FROM {rows}"), values).map(Option::unwrap_or_default);
    Ok(Reading {
        counters,
        turns: queue(tx, "due_at", &format!("timers WHERE kind IN ('{TURN}', '{SLOT}', '{STRANGERS_SLOT}')"))?,
        sends: queue(tx, "wake_at", "entries WHERE wake_at IS NOT NULL")?,
        deliveries: queue(tx, "wake_at", "event_deliveries WHERE TRUE")?,
        turns_in_flight: count("threads WHERE leased_until > ?1", params![tx.now])?,
        sends_in_flight: count("entries WHERE wake_at > ?1 AND stage = ?2", params![tx.now, Name(Stage::InFlight)])?,
        threads_needing_attention: count("threads WHERE attention IS NOT NULL", params![])?,
        ms_since_tick: tx.value("SELECT ticked_at FROM deployment", params![])?.flatten().map(|at| age(tx, at)),
    })
}

impl Guest for Store {
    async fn take_reading() -> Result<Reading> {
        let counters = counters(&db::write(db::OPERATOR, advance_totals).await?);
        db::snapshot(|tx| reading(tx, counters)).await
    }
}
