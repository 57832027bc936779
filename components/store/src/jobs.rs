//! What serves each kind of timer, and finding those that are due.

use std::time::Duration;

use recado_conversation::calendar::{DAY, MINUTE, SECOND};
use recado_conversation::timers::{CLOCK_SKEW, MERGE, RESTORED, SEND, SLOT, STRANGERS_SLOT, TURN};
use recado_types::common::{StoreError, Timestamp};

use crate::db::{self, OPERATOR, Result, Tx};
use crate::exports::timers::{Guest, Standing, Timer, Work};
use crate::timers::{self, ABANDON_MOVE, ALERT, COPY_FILE, DELIVER, ERASE_TENANT, HOUSEKEEPING, INDEX, RELEASE};
use crate::{Store, configuration, conversations, knowledge, moving, params, people, tenants};

struct Job {
    kind: &'static str,
    /// `None` for one that `run_job` does.
    work: Option<Work>,
    /// What came due only just now has a live worker on its way. Taking it from a busy one only adds to the load.
    grace: Timestamp,
    /// Of one tenant at one tick.
    most: u32,
}

const JOBS: [Job; 14] = [
    Job { kind: TURN, work: Some(Work::Turn), grace: SECOND, most: 50 },
    // Each turn that ends wakes the next that waits, so these need only a push.
    Job { kind: SLOT, work: Some(Work::Turn), grace: SECOND, most: 8 },
    Job { kind: STRANGERS_SLOT, work: Some(Work::Turn), grace: SECOND, most: 8 },
    Job { kind: SEND, work: Some(Work::Send), grace: SECOND, most: 50 },
    Job { kind: RELEASE, work: Some(Work::Release), grace: 0, most: 50 },
    Job { kind: DELIVER, work: Some(Work::Deliver), grace: 0, most: 8 },
    Job { kind: ALERT, work: Some(Work::Alert), grace: 0, most: 20 },
    Job { kind: COPY_FILE, work: Some(Work::CopyFile), grace: 0, most: 1 },
    Job { kind: INDEX, work: Some(Work::Index), grace: SECOND, most: 1 },
    Job { kind: MERGE, work: None, grace: 0, most: 8 },
    Job { kind: RESTORED, work: None, grace: 0, most: 50 },
    Job { kind: ERASE_TENANT, work: None, grace: 0, most: 1 },
    Job { kind: ABANDON_MOVE, work: None, grace: 0, most: 8 },
    Job { kind: HOUSEKEEPING, work: None, grace: 0, most: 1 },
];

const LONGEST_RUN: Duration = Duration::from_secs(5);
const HOUSEKEEPING_EVERY: Timestamp = MINUTE;
/// Twice as long as any channel redelivers.
const REMEMBER_MESSAGES: Timestamp = 14 * DAY;

fn find_due(tx: &Tx) -> Result<Vec<Timer>> {
    let sql = "SELECT * FROM (
            SELECT tenant_id, kind, subject, due_at, ROW_NUMBER() OVER (PARTITION BY tenant_id, kind ORDER BY due_at) AS place
            FROM (SELECT tenant_id, kind, subject, due_at FROM timers WHERE due_at <= ?1
                UNION ALL SELECT tenant_id, kind, subject, 0 FROM timers WHERE set_at > ?2 AND due_at + 0 > ?1) due
            WHERE tenant_id NOT IN (SELECT id FROM tenants WHERE move_stage IS NOT NULL)
        ) ranked WHERE place <= 50 ORDER BY place, due_at LIMIT 600";
    let due = tx.all(sql, params![tx.now, tx.now + CLOCK_SKEW], |row| {
        let (kind, due_at, place): (String, Timestamp, u32) = (row.get("kind")?, row.get("due_at")?, row.get("place")?);
        let (tenant, subject): (String, String) = (row.get("tenant_id")?, row.get("subject")?);
        let job = JOBS.into_iter().find(|job| job.kind == kind && place <= job.most && due_at <= tx.now - job.grace);
        // A claim takes the tenant's lock, so futile ones would hold up the very turns that they wait for.
        let is_futile = job.is_some()
            && [SLOT, STRANGERS_SLOT].contains(&kind.as_str())
            && conversations::stays_queued(tx, &tenant, &subject)?;
        Ok(job.filter(|_| !is_futile).map(|job| Timer {
            tenant,
            subject,
            work: job.work.unwrap_or(Work::InStore(kind)),
        }))
    })?;
    Ok(due.into_iter().flatten().collect())
}

/// Whether the timer was due. If so `put_off` is run, so that nobody else serves it meanwhile.
async fn take(tenant: &str, kind: &str, subject: &str, put_off: impl FnOnce(&Tx) -> Result<()>) -> Result<bool> {
    db::write(tenant, |tx| match timers::standing(tx, kind, subject)? {
        timers::Standing::NotDue => Ok(false),
        _ => put_off(tx).map(|()| true),
    })
    .await
}

/// Applies retention and readies threads for search, with an equal share of the time for each tenant, and drops what
/// is no longer remembered or used.
async fn keep_house() -> Result<()> {
    let mut past_retention = db::read(conversations::past_retention).await?;
    let mut with_new_words = db::read(conversations::with_stale_words).await?;
    let mut with_waste = db::read(knowledge::with_waste).await?;
    let moving = db::read(db::pauses::moving_tenants).await?;
    past_retention.retain(|(tenant, _)| !moving.contains(tenant));
    with_new_words.retain(|tenant| !moving.contains(tenant));
    with_waste.retain(|tenant| !moving.contains(tenant));
    let share = LONGEST_RUN / ((past_retention.len() + with_new_words.len() + with_waste.len()) as u32 + 1);
    let mut done = db::in_slices(OPERATOR, share, forget_some).await?;
    for (tenant, cutoff) in &past_retention {
        done &= db::in_slices(tenant, share, |tx| conversations::apply_retention(tx, tenant, *cutoff)).await?;
    }
    for tenant in &with_new_words {
        done &= db::in_slices(tenant, share, |tx| conversations::refresh_words(tx, tenant)).await?;
    }
    for tenant in &with_waste {
        done &= db::in_slices(tenant, share, |tx| knowledge::sweep_some(tx, tenant)).await?;
    }
    if !done {
        db::write(OPERATOR, |tx| timers::set(tx, OPERATOR, HOUSEKEEPING, "", Some(tx.now))).await?;
    }
    if past_retention.is_empty() { Ok(()) } else { db::scrub().await }
}

fn forget_some(tx: &Tx) -> Result<bool> {
    let sql = "DELETE FROM seen_messages WHERE (channel_id, fingerprint) IN
        (SELECT channel_id, fingerprint FROM seen_messages WHERE seen_at < ?1 LIMIT 200) RETURNING 1";
    Ok(!tx.any(sql, params![tx.now - REMEMBER_MESSAGES])?
        && !conversations::forget_allowances(tx)?
        && !people::forget_expired(tx)?
        && !configuration::expire(tx)?)
}

impl Guest for Store {
    async fn find_due(by_tick: bool) -> Result<Vec<Timer>> {
        let is_noted = "SELECT 1 FROM deployment WHERE ticked_at BETWEEN ?1 AND ?2";
        let (due, must_note) = db::read(|tx| {
            Ok((find_due(tx)?, by_tick && !tx.any(is_noted, params![tx.now - MINUTE, tx.now + CLOCK_SKEW])?))
        })
        .await?;
        if must_note {
            db::write(OPERATOR, |tx| tx.run("UPDATE deployment SET ticked_at = ?1", params![tx.now])).await?;
        }
        Ok(due)
    }

    async fn tick_as(keeper: String, takes_over: bool) -> Result<Option<Vec<Timer>>> {
        if !db::read(|tx| tx.any("SELECT 1 FROM deployment WHERE clock_keeper = ?1", params![keeper])).await? {
            if !takes_over {
                return Ok(None);
            }
            db::write(OPERATOR, |tx| tx.run("UPDATE deployment SET clock_keeper = ?1", params![keeper])).await?;
        }
        Self::find_due(true).await.map(Some)
    }

    async fn run_job(tenant: String, kind: String, subject: String) -> Result<()> {
        let postpone_housekeeping =
            |tx: &Tx| timers::set(tx, OPERATOR, HOUSEKEEPING, "", Some(tx.now + HOUSEKEEPING_EVERY));
        match kind.as_str() {
            MERGE => {
                db::write_in_group(tenant, move |tx, tenant| conversations::merge_twins(tx, tenant, &subject)).await
            }
            RESTORED => {
                db::write_in_group(tenant, move |tx, tenant| conversations::catch_up(tx, tenant, &subject)).await
            }
            ERASE_TENANT if take(&tenant, &kind, &subject, |tx| tenants::begin_erasure(tx, &tenant)).await? => {
                tenants::erase(&tenant, LONGEST_RUN).await
            }
            HOUSEKEEPING if take(&tenant, &kind, &subject, postpone_housekeeping).await? => keep_house().await,
            ABANDON_MOVE => moving::abandon_if_silent(&subject).await,
            ERASE_TENANT | HOUSEKEEPING => Ok(()),
            _ => Err(StoreError::not_found("job")),
        }
    }

    async fn get_standing(tenant: String) -> Result<Standing> {
        db::read(|tx| {
            let oldest =
                "SELECT MIN(due_at) FROM timers WHERE due_at <= ?2 AND tenant_id || '' = ?1 AND kind IN (?3, ?4)";
            Ok(Standing {
                last_tick_at: tx.value("SELECT ticked_at FROM deployment", params![])?.flatten(),
                oldest_due_at: tx.value(oldest, params![tenant, tx.now, TURN, SLOT])?.flatten(),
            })
        })
        .await
    }
}
