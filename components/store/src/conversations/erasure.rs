//! Erasure and retention. Each function does a small step, and says whether that was the last.

use std::collections::BTreeSet;

use recado_conversation::calendar::DAY;
use recado_conversation::commands::{Erase, Expire};
use recado_types::common::Timestamp;
use recado_types::conversation::Source;

use super::execute::{on_loaded, on_thread};
use super::load::load_with_history;
use super::{files, opt_outs, words};
use crate::db::{Name, Result, Row, Tx, Value};
use crate::{configuration, params, sandbox};

const STEP: usize = 100;
/// A booking can be further off than retention is long, and its reminder must still go.
const AWAITS_NOTHING: &str =
    "NOT EXISTS (SELECT 1 FROM scheduled_messages WHERE thread_id = t.id AND status = 'scheduled')";

/// Deletes a step's worth of the rows that `condition` selects. True once none is left. A row's own timer ends when it
/// next comes due.
pub fn delete_some(tx: &Tx, table: &str, condition: &str, params: Vec<Value>) -> Result<bool> {
    let sql =
        format!("DELETE FROM {table} WHERE id IN (SELECT id FROM {table} WHERE {condition} LIMIT {STEP}) RETURNING 1");
    Ok(tx.all(&sql, params, |_| Ok(()))?.len() < STEP)
}

/// As `delete_some`. A prompt goes with its last run, since a binding's `reglas` can describe one customer.
fn delete_some_runs(tx: &Tx, tenant: &str, condition: &str, params: Vec<Value>) -> Result<bool> {
    let sql = format!(
        "DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE {condition} LIMIT {STEP}) RETURNING prompt_id"
    );
    let prompts: Vec<Option<String>> = tx.all(&sql, params, Row::only)?;
    for id in BTreeSet::from_iter(prompts.iter().flatten()) {
        let unused = "NOT EXISTS (SELECT 1 FROM runs WHERE prompt_id = ?2 AND tenant_id = ?1)";
        tx.run(&format!("DELETE FROM prompts WHERE tenant_id = ?1 AND id = ?2 AND {unused}"), params![tenant, id])?;
    }
    Ok(prompts.len() < STEP)
}

/// The thread's own row goes last, so an erasure that is cut off can be asked for again.
pub fn erase_thread(tx: &Tx, tenant: &str, id: &str) -> Result<bool> {
    let Some(twins) = on_thread(tx, tenant, id, &Erase)? else { return Ok(true) };
    twins.iter().try_for_each(|twin| on_thread(tx, tenant, twin, &Erase).map(drop))?;
    let ids = Vec::from_iter(twins.iter().map(String::as_str).chain([id]));
    for id in &ids {
        let delete = |table| delete_some(tx, table, "thread_id = ?1", params![id]);
        if !delete("scheduled_messages")? {
            return Ok(false);
        }
        if files::drop_one_of(tx, "e.thread_id = ?1", params![id])? {
            return Ok(false);
        }
        words::forget(tx, id)?;
        let is_done = delete_some_runs(tx, tenant, "thread_id = ?1", params![id])?
            && delete("entries")?
            && delete("events")?
            && delete("notes")?;
        if !(is_done && delete("approvals")? && delete("alert_deliveries")? && delete("gap_questions")?) {
            return Ok(false);
        }
    }
    for id in ids {
        configuration::forget_thread(tx, tenant, id)?;
        opt_outs::forget_contact(tx, tenant, id)?;
        sandbox::forget_thread(tx, tenant, id)?;
        tx.run("DELETE FROM timers WHERE subject = ?1", params![id])?;
        tx.run("DELETE FROM threads WHERE id = ?1", params![id])?;
    }
    Ok(true)
}

/// The tenants that have something past their retention, and the time that it ends at.
pub fn past_retention(tx: &Tx) -> Result<Vec<(String, Timestamp)>> {
    let sql = format!(
        "SELECT id, cutoff FROM (SELECT id, ?1 - retention_days * ?2 AS cutoff FROM tenants WHERE retention_days > 0) r
        WHERE EXISTS (SELECT 1 FROM threads t WHERE tenant_id = r.id AND active_at < r.cutoff AND {AWAITS_NOTHING})
            OR EXISTS (SELECT 1 FROM scheduled_messages WHERE tenant_id = r.id AND created_at < r.cutoff AND status <> 'scheduled')
            OR EXISTS (SELECT 1 FROM opt_outs WHERE tenant_id = r.id AND created_at < r.cutoff AND contact IS NOT NULL)
        OR EXISTS (SELECT 1 FROM entries WHERE tenant_id = r.id AND created_at < r.cutoff)
        OR EXISTS (SELECT 1 FROM runs WHERE tenant_id = r.id AND started_at < r.cutoff)
        OR EXISTS (SELECT 1 FROM approvals WHERE tenant_id = r.id AND created_at < r.cutoff AND is_open = 0)
        OR EXISTS (SELECT 1 FROM alert_deliveries WHERE tenant_id = r.id AND created_at < r.cutoff)
        OR EXISTS (SELECT 1 FROM gap_questions WHERE tenant_id = r.id AND created_at < r.cutoff)
        OR EXISTS (SELECT 1 FROM notes WHERE tenant_id = r.id AND created_at < r.cutoff)
        OR (SELECT created_at FROM events WHERE tenant_id = r.id ORDER BY position LIMIT 1) < r.cutoff");
    tx.all(&sql, params![tx.now, DAY], |row| Ok((row.get("id")?, row.get("cutoff")?)))
}

pub fn apply_retention(tx: &Tx, tenant: &str, cutoff: Timestamp) -> Result<bool> {
    let idle = format!("SELECT id FROM threads t WHERE tenant_id = ?1 AND active_at < ?2 AND {AWAITS_NOTHING} LIMIT 1");
    if let Some(id) = tx.value::<String>(&idle, params![tenant, cutoff])? {
        return erase_thread(tx, tenant, &id).map(|_| false);
    }
    let old = "tenant_id = ?1 AND created_at < ?2";
    let next_thinned = format!("e.id IN (SELECT id FROM entries WHERE {old} LIMIT 20)");
    if files::drop_one_of(tx, &next_thinned, params![tenant, cutoff])? {
        return Ok(false);
    }
    let thin =
        "DELETE FROM entries WHERE id IN (SELECT id FROM entries WHERE tenant_id = ?1 AND created_at < ?2 LIMIT 20)
        RETURNING thread_id";
    let thinned = BTreeSet::from_iter(tx.all(thin, params![tenant, cutoff], Row::only::<String>)?);
    for id in &thinned {
        words::forget(tx, id)?;
        let Some(loaded) = load_with_history(tx, tenant, id)? else {
            continue;
        };
        let kept = "SELECT COUNT(*) FROM entries WHERE thread_id = ?1 AND seq <= ?2 AND source = ?3 AND for_model = 1";
        let kept: Option<u32> = tx.value(kept, params![id, loaded.state.thread.heard_seq, Name(Source::Customer)])?;
        on_loaded(tx, tenant, loaded, &Expire { cutoff, questions_kept: kept.unwrap_or(0) as usize })?;
    }
    // The oldest events come first, so there is no need to look further than one step.
    let oldest =
        format!("position IN (SELECT position FROM events WHERE tenant_id = ?1 ORDER BY position LIMIT {STEP})");
    Ok(thinned.is_empty()
        && delete_some_runs(tx, tenant, "tenant_id = ?1 AND started_at < ?2", params![tenant, cutoff])?
        && delete_some(tx, "approvals", &format!("{old} AND is_open = 0"), params![tenant, cutoff])?
        && delete_some(tx, "alert_deliveries", old, params![tenant, cutoff])?
        && delete_some(tx, "scheduled_messages", &format!("{old} AND status <> 'scheduled'"), params![tenant, cutoff])?
        && opt_outs::forget_contacts_before(tx, tenant, cutoff)?
        && delete_some(tx, "notes", old, params![tenant, cutoff])?
        && delete_some(tx, "gap_questions", old, params![tenant, cutoff])?
        && delete_some(tx, "events", &format!("created_at < ?2 AND {oldest}"), params![tenant, cutoff])?)
}
