//! A thread's alerts. They are queued and called off in the commit that flags it or clears it.

use recado_conversation::Thread;
use recado_conversation::calendar::{HOUR, MINUTE};
use recado_types::alerting::{AlertDelivery, AlertStatus};
use recado_types::conversation::{Attention, EntryKind, Source};

use super::approvals;
use crate::db::{Json, Name, Result, Row, Tx};
use crate::timers::{self, ALERT};
use crate::{configuration, ids, params, record};

pub const PREFIX: &str = "ald";
const UNFINISHED: &str = "status IN ('scheduled', 'retrying')";
const FRESH: i64 = 30 * MINUTE;
const SHOWN: usize = 20;
const TEXT_CHARS: usize = 500;
/// For strangers, a rule fires so often in an hour, and after that once in so long. Emergencies are counted apart.
const STRANGERS_FREELY: u32 = 10;
const STRANGERS_SPACING: i64 = 5 * MINUTE;

/// Each rule fires once, for the gravest of `reasons` that it names.
pub fn queue(
    tx: &Tx,
    tenant: &str,
    thread_id: &str,
    channel_id: &str,
    thread: &Thread,
    reasons: &[Attention],
) -> Result<()> {
    let binding_id = binding_of(tx, tenant, channel_id, thread)?;
    for alert in configuration::alerts_of(tx, tenant, binding_id.as_deref())? {
        let rule = &alert.settings;
        // A rule that has just failed is no way to say that one has.
        let applies = |reason: &&Attention| {
            (rule.reasons.is_empty() || rule.reasons.contains(reason))
                && (**reason != Attention::AlertFailed || alert.last_error.is_none())
        };
        let reasons = Vec::from_iter(reasons.iter().filter(applies).copied());
        let Some(&reason) = reasons.first() else { continue };
        if reasons == [Attention::Waiting] && has_just_paged(tx, thread_id, &alert.id)? {
            continue;
        }
        let (id, wanted_at) = (ids::new(PREFIX), tx.now + i64::from(rule.after_minutes) * MINUTE);
        let is_strangers = thread.rules().strangers.is_some();
        let due_at = if is_strangers { paced(tx, tenant, &alert.id, reason, wanted_at)? } else { Some(wanted_at) };
        let Some(due_at) = due_at else { continue };
        let text = text(tx, thread_id, thread, reason)?;
        tx.run(
            "INSERT INTO alert_deliveries (id, tenant_id, thread_id, alert_id, name, destination, reason, text, status,
                 attempts, reached, due_at, created_at, open_reasons, revision, is_strangers)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, 0, '[]', ?10, ?11, ?12, ?13, ?14)",
            params![
                id,
                tenant,
                thread_id,
                alert.id,
                rule.name,
                Json(&rule.to),
                Name(reason),
                text,
                Name(AlertStatus::Scheduled),
                due_at,
                tx.now,
                Json(&reasons),
                thread.revision,
                is_strangers
            ],
        )?;
        // The oldest are served first, and an emergency must not queue behind a flood of lesser ones.
        let head_start = if reason == Attention::Urgency && due_at == tx.now { HOUR } else { 0 };
        timers::set(tx, tenant, ALERT, &id, Some(due_at - head_start))?;
    }
    Ok(())
}

/// When an alert about a stranger may go. `None` while another waits, which will bring staff to the inbox.
fn paced(tx: &Tx, tenant: &str, alert_id: &str, reason: Attention, wanted_at: i64) -> Result<Option<i64>> {
    let class = if reason == Attention::Urgency { "=" } else { "<>" };
    let sql = format!(
        "SELECT COUNT(*) AS fired, COALESCE(MAX(due_at), 0) AS last_at FROM alert_deliveries
        WHERE tenant_id = ?1 AND created_at > ?2 AND alert_id = ?3 AND is_strangers = 1 AND reason {class} ?4 AND status <> 'cancelled'"
    );
    let params = params![tenant, tx.now - HOUR, alert_id, Name(Attention::Urgency)];
    Ok(match tx.first(&sql, params, |row| Ok((row.get::<u32>("fired")?, row.get::<i64>("last_at")?)))? {
        Some((STRANGERS_FREELY.., last_at)) if (wanted_at + 1..=wanted_at + STRANGERS_SPACING).contains(&last_at) => {
            None
        }
        Some((STRANGERS_FREELY.., last_at)) => {
            Some((last_at + STRANGERS_SPACING).clamp(wanted_at, wanted_at + STRANGERS_SPACING))
        }
        _ => Some(wanted_at),
    })
}

/// A thread that no binding has served takes its channel's or the tenant's, even an inactive one, but never another channel's.
pub fn binding_of(tx: &Tx, tenant: &str, channel_id: &str, thread: &Thread) -> Result<Option<String>> {
    if let Some(assigned) = &thread.assigned {
        return Ok(Some(assigned.binding_id.clone()));
    }
    let sql = "SELECT id FROM agent_bindings WHERE tenant_id = ?1 AND (scope = 'tenant' OR target = ?2)
        ORDER BY scope, id LIMIT 1";
    tx.value(sql, params![tenant, channel_id])
}

/// That someone in an emergency goes on writing is no news.
fn has_just_paged(tx: &Tx, thread_id: &str, alert_id: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM alert_deliveries
        WHERE thread_id = ?1 AND alert_id = ?2 AND reason = ?3 AND open_reasons <> '[]' AND created_at > ?4";
    tx.any(sql, params![thread_id, alert_id, Name(Attention::Urgency), tx.now - FRESH])
}

/// What staff are asked, or else the customer's last words.
fn text(tx: &Tx, thread_id: &str, thread: &Thread, reason: Attention) -> Result<String> {
    let text = match reason {
        Attention::Question => thread.questions.last().map(|question| question.text.clone()).unwrap_or_default(),
        Attention::Approval => {
            let write = approvals::open_on(tx, thread_id)?.pop().map(|approval| approval.call.write);
            write.map(|write| format!("{} {}", write.tool, write.arguments)).unwrap_or_default()
        }
        _ => {
            let sql = "SELECT seq, SUBSTR(text, 1, 500) AS text FROM entries
                WHERE thread_id = ?1 AND source = ?2 AND for_model = 1 AND kind <> ?3 ORDER BY seq DESC LIMIT 3";
            let params = params![thread_id, Name(Source::Customer), Name(EntryKind::Revoked)];
            let newest: Vec<(u64, String)> = tx.all(sql, params, |row| Ok((row.get("seq")?, row.get("text")?)))?;
            // The last must not be cut off for the sake of those before it.
            let mut room = TEXT_CHARS / 2;
            let fit = newest.into_iter().enumerate().take_while(|(place, (seq, text))| {
                room = room.saturating_sub(text.chars().count());
                *place == 0 || *seq > thread.answered_seq && room > 0
            });
            Vec::from_iter(Vec::from_iter(fit).into_iter().rev().map(|(_, (_, text))| text)).join("\n")
        }
    };
    Ok(text.chars().take(TEXT_CHARS).collect())
}

/// Ends the escalations and retries of alerts whose reasons have all ended, or that staff had `seen` when they acted.
/// One that goes at once is still tried, once.
pub fn call_off(tx: &Tx, thread_id: &str, thread: &Thread, seen: Option<u64>) -> Result<()> {
    let sql = "SELECT id, open_reasons, revision FROM alert_deliveries WHERE thread_id = ?1 AND open_reasons <> '[]'";
    let read = |row: &mut Row| Ok((row.get("id")?, row.json("open_reasons")?, row.get("revision")?));
    let open: Vec<(String, Vec<Attention>, u64)> = tx.all(sql, params![thread_id], read)?;
    for (id, reasons, revision) in open {
        let stands = |reason: &Attention| thread.attention_reasons.contains(reason) && seen < Some(revision);
        let standing = Vec::from_iter(reasons.iter().copied().filter(stands));
        if standing == reasons {
            continue;
        }
        tx.run("UPDATE alert_deliveries SET open_reasons = ?2 WHERE id = ?1", params![id, Json(&standing)])?;
        if let Some(&reason) = standing.first() {
            let sql = format!(
                "UPDATE alert_deliveries SET reason = ?2, text = ?3 WHERE id = ?1 AND {UNFINISHED} AND reason <> ?2"
            );
            tx.run(&sql, params![id, Name(reason), text(tx, thread_id, thread, reason)?])?;
            continue;
        }
        let sql = format!(
            "UPDATE alert_deliveries SET status = CASE WHEN error IS NULL THEN 'cancelled' ELSE 'failed' END
             WHERE id = ?1 AND {UNFINISHED} AND (due_at > created_at OR error IS NOT NULL) RETURNING id"
        );
        if tx.any(&sql, params![id])? {
            tx.run(timers::CLEAR, params![id, ALERT])?;
        }
    }
    Ok(())
}

pub fn newest(tx: &Tx, thread_id: &str) -> Result<Vec<AlertDelivery>> {
    let sql = format!(
        "SELECT * FROM (SELECT * FROM alert_deliveries WHERE thread_id = ?1 ORDER BY id DESC LIMIT {SHOWN}) d ORDER BY id"
    );
    tx.all(&sql, params![thread_id], |row| {
        let (to, reason, status) = (row.json("destination")?, row.name("reason")?, row.name("status")?);
        let browsers = row.json::<Vec<String>>("reached")?.len() as u32;
        Ok(record!(
            row,
            AlertDelivery {
                id,
                alert_id,
                name,
                to: to,
                reason: reason,
                status: status,
                error,
                browsers: browsers,
                due_at,
                delivered_at
            }
        ))
    })
}
