//! Overdue work, and housekeeping.

use std::collections::BTreeSet;

use recado_lifecycle::calendar::{DAY, MINUTE};
use recado_types::common::Timestamp;

use super::stored::{COLUMNS, Stored};
use super::{claims, mind, threads};
use crate::db::{self, Result, Tx};
use crate::exports::backlog::{DueThread, Guest, Overdue, Standing};
use crate::{Store, configuration, params};

const HOUSEKEEPING_EVERY: Timestamp = MINUTE;
/// Meta redelivers for seven days.
const REMEMBER_MESSAGES: Timestamp = 14 * DAY;
/// Rows removed in one transaction, so that webhooks are not kept waiting.
const BATCH: usize = 500;

/// `due` gives `tenant_id`, `thread_id` and `wake_at`.
fn in_turns(tx: &Tx, due: &str, before: Timestamp, each: u32) -> Result<Vec<DueThread>> {
    let sql = format!(
        "SELECT tenant_id, thread_id FROM
            (SELECT tenant_id, thread_id, ROW_NUMBER() OVER (PARTITION BY tenant_id ORDER BY wake_at) AS place FROM ({due}) d) r
         WHERE place <= {each} ORDER BY place LIMIT 300"
    );
    tx.all(&sql, params![before], |row| Ok(DueThread { tenant: row.take()?, thread_id: row.take()? }))
}

fn find_overdue(tx: &Tx, grace_ms: u32, by_tick: bool) -> Result<Overdue> {
    let before = tx.now - Timestamp::from(grace_ms);
    let turns = "SELECT tenant_id, id AS thread_id, wake_at FROM threads WHERE wake_at <= ?1 AND queued_at IS NULL";
    // Each turn that ends wakes the next in line, so these need only a push.
    let in_line = "SELECT tenant_id, id AS thread_id, queued_at AS wake_at FROM threads WHERE queued_at IS NOT NULL AND queued_at + 0 <= ?1";
    let sends = "SELECT MIN(tenant_id) AS tenant_id, thread_id, MIN(wake_at) AS wake_at FROM entries
        WHERE wake_at IS NOT NULL AND wake_at <= ?1 GROUP BY thread_id";
    // A time further off than the interval means that the clock was set back.
    let housekeeping = "SELECT 1 FROM housekeeping WHERE due_at <= ?1 OR due_at > ?2 OR COALESCE(ticked_at, 0) < ?3";
    let tick_noted_since = if by_tick { tx.now - HOUSEKEEPING_EVERY } else { 0 };
    let mut turns = in_turns(tx, turns, before, 50)?;
    for due in in_turns(tx, in_line, before, 8)? {
        // A claim takes the tenant's lock, so futile ones would hold up the very turns that the line waits for.
        if !claims::stays_in_line(tx, &due.tenant, &due.thread_id)? {
            turns.push(due);
        }
    }
    Ok(Overdue {
        turns,
        sends: in_turns(tx, sends, before, 50)?,
        has_deliveries: tx.any("SELECT 1 FROM event_deliveries WHERE wake_at <= ?1 LIMIT 1", params![tx.now])?,
        needs_housekeeping: tx.any(housekeeping, params![tx.now, tx.now + 2 * HOUSEKEEPING_EVERY, tick_noted_since])?,
    })
}

pub fn schedule_housekeeping(tx: &Tx, at: Timestamp) -> Result<()> {
    tx.run("UPDATE housekeeping SET due_at = ?1", params![at])
}

/// Returns how many rows went.
fn apply_retention(tx: &Tx, tenant: &str, cutoff: Timestamp) -> Result<usize> {
    let sql =
        format!("SELECT {COLUMNS} FROM threads t WHERE t.tenant_id = ?1 AND t.active_at < ?2 LIMIT {}", BATCH / 10);
    let mut removed = 10 * tx.all(&sql, params![tenant, cutoff], |row| threads::erase(tx, Stored::read(row)?))?.len();
    let sql = format!(
        "DELETE FROM entries WHERE id IN (SELECT id FROM entries WHERE tenant_id = ?1 AND created_at < ?2 LIMIT {BATCH})
         RETURNING thread_id"
    );
    let thinned = tx.all(&sql, params![tenant, cutoff], |row| row.take::<String>())?;
    removed += thinned.len();
    for thread_id in BTreeSet::from_iter(thinned) {
        mind::expire(tx, &Stored::get(tx, tenant, &thread_id)?, cutoff)?;
    }
    for statement in [
        format!(
            "DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE tenant_id = ?1 AND started_at < ?2 LIMIT {BATCH})"
        ),
        // The oldest events come first, so there is no need to look further than one batch.
        format!(
            "DELETE FROM events WHERE created_at < ?2
             AND position IN (SELECT position FROM events WHERE tenant_id = ?1 ORDER BY position LIMIT {BATCH})"
        ),
    ] {
        removed += tx.all(&format!("{statement} RETURNING 1"), params![tenant, cutoff], |_| Ok(()))?.len();
    }
    Ok(removed)
}

/// The tenants that have something past their retention, and the time that it ends at.
fn past_retention(tx: &Tx) -> Result<Vec<(String, Timestamp)>> {
    let sql =
        "SELECT id, cutoff FROM (SELECT id, ?1 - retention_days * ?2 AS cutoff FROM tenants WHERE retention_days > 0) r
        WHERE EXISTS (SELECT 1 FROM threads WHERE tenant_id = r.id AND active_at < r.cutoff)
        OR EXISTS (SELECT 1 FROM entries WHERE tenant_id = r.id AND created_at < r.cutoff)
        OR EXISTS (SELECT 1 FROM runs WHERE tenant_id = r.id AND started_at < r.cutoff)
        OR (SELECT created_at FROM events WHERE tenant_id = r.id ORDER BY position LIMIT 1) < r.cutoff";
    tx.all(sql, params![tx.now, DAY], |row| Ok((row.take()?, row.take()?)))
}

/// Drops what is no longer remembered, and schedules the next round.
fn sweep(tx: &Tx, by_tick: bool, removed: usize) -> Result<()> {
    configuration::expire(tx)?;
    let sql = format!(
        "DELETE FROM seen_messages WHERE (number_id, fingerprint) IN
            (SELECT number_id, fingerprint FROM seen_messages WHERE seen_at < ?1 LIMIT {BATCH}) RETURNING 1"
    );
    let forgotten = tx.all(&sql, params![tx.now - REMEMBER_MESSAGES], |_| Ok(()))?.len();
    tx.run("UPDATE housekeeping SET ticked_at = COALESCE(?1, ticked_at)", params![by_tick.then_some(tx.now)])?;
    schedule_housekeeping(tx, if removed.max(forgotten) < BATCH { tx.now + HOUSEKEEPING_EVERY } else { tx.now })
}

impl Guest for Store {
    async fn find_overdue(grace_ms: u32, by_tick: bool) -> Result<Overdue> {
        db::read(|tx| find_overdue(tx, grace_ms, by_tick)).await
    }

    async fn get_standing(tenant: String) -> Result<Standing> {
        db::read(|tx| {
            let oldest = "SELECT MIN(wake_at) FROM threads WHERE wake_at <= ?2 AND tenant_id || '' = ?1";
            Ok(Standing {
                last_tick_at: tx.value("SELECT ticked_at FROM housekeeping", params![])?.flatten(),
                oldest_due_at: tx.value(oldest, params![tenant, tx.now])?.flatten(),
            })
        })
        .await
    }

    async fn keep_house(by_tick: bool) -> Result<()> {
        let mut removed = 0;
        for (tenant, cutoff) in db::read(past_retention).await? {
            if removed < BATCH {
                removed += db::write(&tenant, |tx| apply_retention(tx, &tenant, cutoff)).await?;
            }
        }
        db::write(db::OPERATOR, |tx| sweep(tx, by_tick, removed)).await?;
        if removed > 0 { db::scrub().await } else { Ok(()) }
    }
}
