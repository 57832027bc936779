//! A thread's alerts. They are queued and called off in the commit that flags it or clears it.

use recado_conversation::Thread;
use recado_conversation::calendar::{HOUR, MINUTE};
use recado_types::Named;
use recado_types::alerting::{AlertDelivery, AlertStatus};
use recado_types::conversation::{Attention, EntryKind, Source};

use super::approvals;
use crate::db::{Json, Name, Result, Row, Tx, bind_all};
use crate::timers::{self, ALERT};
use crate::{configuration, ids, params, record};

pub const PREFIX: &str = "ald";
pub const UNFINISHED: &str = "status IN ('scheduled', 'retrying')";
const SHOWN: usize = 20;
const TEXT_CHARS: usize = 500;

/// Each rule fires once, for the gravest of `reasons` that it names.
pub fn queue(tx: &Tx, tenant: &str, thread_id: &str, thread: &Thread, reasons: &[Attention]) -> Result<()> {
    let binding_id = thread.assigned.as_ref().map(|assigned| assigned.binding_id.as_str());
    for alert in configuration::alerts_of(tx, tenant, binding_id)? {
        let rule = &alert.settings;
        // A rule that has just failed is no way to say that one has.
        let applies = |reason: &&Attention| {
            (rule.reasons.is_empty() || rule.reasons.contains(reason))
                && (**reason != Attention::AlertFailed || alert.last_error.is_none())
        };
        let Some(&reason) = reasons.iter().find(applies) else { continue };
        let (id, due_at) = (ids::new(PREFIX), tx.now + i64::from(rule.after_minutes) * MINUTE);
        let text = String::from_iter(text(tx, thread_id, thread, reason)?.chars().take(TEXT_CHARS));
        tx.run(
            "INSERT INTO alert_deliveries (id, tenant_id, thread_id, alert_id, name, destination, reason, text, status,
                 attempts, reached, due_at, created_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, 0, '[]', ?10, ?11)",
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
                tx.now
            ],
        )?;
        // The oldest are served first, and an emergency must not queue behind a flood of lesser ones.
        let head_start = if reason == Attention::Urgency && rule.after_minutes == 0 { HOUR } else { 0 };
        timers::set(tx, tenant, ALERT, &id, Some(due_at - head_start))?;
    }
    Ok(())
}

/// What staff are asked, or else the customer's last words.
fn text(tx: &Tx, thread_id: &str, thread: &Thread, reason: Attention) -> Result<String> {
    Ok(match reason {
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
    })
}

/// Ends escalations and retries, but for those whose reasons are `standing`. An alert that goes at once is still tried.
pub fn call_off(tx: &Tx, thread_id: &str, standing: &[Attention]) -> Result<()> {
    let mut params = params![thread_id];
    let standing = bind_all(&mut params, standing.iter().map(|reason| reason.name()).chain([""]));
    let sql = format!(
        "UPDATE alert_deliveries SET status = CASE WHEN error IS NULL THEN 'cancelled' ELSE 'failed' END
         WHERE thread_id = ?1 AND {UNFINISHED} AND (due_at > created_at OR error IS NOT NULL) AND reason NOT IN ({standing})
         RETURNING id"
    );
    let ids: Vec<String> = tx.all(&sql, params, Row::only)?;
    ids.iter().try_for_each(|id| tx.run(timers::CLEAR, params![id, ALERT]))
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
