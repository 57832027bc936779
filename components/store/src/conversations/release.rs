//! Moving a number's due messages to their outboxes. The number's one timer is its pace, for every replica alike.

use recado_channels::whatsapp::{MESSAGES_PER_SECOND, MESSAGES_PER_SECOND_WITH_APP};
use recado_conversation::calendar::{MINUTE, SECOND};
use recado_conversation::commands::ReleaseScheduled;
use recado_conversation::sending::{HOLD_MS, TRIAL_MS};
use recado_types::common::Timestamp;
use recado_types::sending::NextSend;

use super::execute::on_thread;
use crate::db::{Result, Tx};
use crate::exports::schedule::Released;
use crate::timers::{self, RELEASE, Standing};
use crate::{configuration, params};

/// In one transaction, which a live reply may have to wait for.
const MOST_AT_ONCE: u32 = 8;
const TEMPLATES_LAST: Timestamp = 10 * MINUTE;
/// How long the worker that reads them has the number to itself.
const READING: Timestamp = 15 * SECOND;

struct Number {
    /// Half of the channel's limit. The rest is for customers and their replies.
    per_second: u32,
    paused_until: Option<Timestamp>,
    has_stale_templates: bool,
}

fn number(tx: &Tx, tenant: &str, id: &str) -> Result<Option<Number>> {
    let sql = "SELECT p.messages_per_second, p.on_business_app, p.account_id, p.templates_read_at, z.paused_until, z.hold_error
        FROM phone_numbers p LEFT JOIN number_pauses z ON z.number_id = p.id WHERE p.tenant_id = ?1 AND p.id = ?2";
    tx.first(sql, params![tenant, id], |row| {
        let usual = if row.get("on_business_app")? { MESSAGES_PER_SECOND_WITH_APP } else { MESSAGES_PER_SECOND };
        let trial = if row.get::<Option<String>>("hold_error")?.is_some() { TRIAL_MS } else { 0 };
        let paused_until = row.get::<Option<Timestamp>>("paused_until")?.map(|until| until + trial);
        let is_fresh = |at: Timestamp| (tx.now - at).abs() < TEMPLATES_LAST;
        Ok(Number {
            per_second: (row.get::<Option<u32>>("messages_per_second")?.unwrap_or(usual) / 2).max(1),
            // A longer one was timed by a clock that has been set back.
            paused_until: paused_until.filter(|until| (1..=2 * HOLD_MS).contains(&(until - tx.now))),
            has_stale_templates: row.get::<Option<String>>("account_id")?.is_some()
                && !row.get::<Option<_>>("templates_read_at")?.is_some_and(is_fresh),
        })
    })
}

pub fn due(tx: &Tx, tenant: &str, number_id: &str, has_read_templates: bool) -> Result<Released> {
    let mut released = Released { sends: Vec::new(), next_at: None, needs_templates: false };
    // Another worker keeps the pace.
    if !has_read_templates && timers::standing(tx, RELEASE, number_id)? == Standing::NotDue {
        return Ok(released);
    }
    let Some(number) = number(tx, tenant, number_id)? else {
        return timers::set(tx, tenant, RELEASE, number_id, None).map(|()| released);
    };
    let waiting = "FROM scheduled_messages WHERE number_id = ?1 AND status = 'scheduled'";
    let batch = if number.paused_until.is_some() { 0 } else { number.per_second.div_ceil(5).min(MOST_AT_ONCE) };
    let sql = format!("SELECT id, thread_id {waiting} AND send_at <= ?2 ORDER BY send_at, id LIMIT {batch}");
    let due = tx.all(&sql, params![number_id, tx.now], |row| Ok([row.get::<String>("id")?, row.get("thread_id")?]))?;
    if number.has_stale_templates && !due.is_empty() {
        tx.run("UPDATE phone_numbers SET templates_read_at = ?2 WHERE id = ?1", params![number_id, tx.now])?;
        timers::set(tx, tenant, RELEASE, number_id, Some(tx.now + READING))?;
        return Ok(Released { needs_templates: true, ..released });
    }
    let catalogue = &configuration::catalogue(tx, number_id);
    for [id, thread_id] in &due {
        if let Some(NextSend::Send(outgoing)) = on_thread(tx, tenant, thread_id, &ReleaseScheduled { id, catalogue })? {
            released.sends.push(outgoing);
        }
    }
    let rested_at = tx.now + released.sends.len() as Timestamp * SECOND / Timestamp::from(number.per_second);
    let first: Option<Timestamp> =
        tx.value(&format!("SELECT send_at {waiting} ORDER BY send_at LIMIT 1"), params![number_id])?;
    released.next_at = first.map(|first| first.max(number.paused_until.unwrap_or(rested_at)));
    timers::set(tx, tenant, RELEASE, number_id, released.next_at).map(|()| released)
}
