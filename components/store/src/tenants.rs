//! Tenants. Changing or erasing one reaches its threads.

use std::time::Duration;

use recado_config::{limits, slug};
use recado_conversation::calendar::SECOND;
use recado_conversation::timers::TURN;
use recado_types::common::{IfMatch, Page, StoreError, Timestamp};
use recado_types::plan::Limits;

use crate::configuration::{duplicate, edit, id_cursor, issue_key};
use crate::db::{self, OPERATOR, Result, Row, Tx};
use crate::exports::access::Role;
use crate::exports::tenants::{CreatedTenant, Guest, LimitOverrides, Tenant, TenantDraft, TenantPage, TenantPatch};
use crate::timers::{self, ERASE_TENANT, HOUSEKEEPING};
use crate::{Store, conversations, ids, knowledge, params, record};

/// An erasure that has made no step for this long is taken up by its timer.
const ERASER_LEASE: Timestamp = 15 * SECOND;

const COLUMNS: &str = "id, name, slug, thread_limit, day_limit, month_limit, concurrent_turns, retention_days,
    created_at, updated_at, requests_per_minute, markup";

impl Guest for Store {
    async fn create(draft: TenantDraft) -> Result<CreatedTenant> {
        db::write(OPERATOR, |tx| {
            let tenant = Tenant {
                id: ids::new("ten"),
                name: draft.name,
                slug: draft.slug,
                limits: in_force(draft.limits),
                requests_per_minute: draft.limits.requests_per_minute,
                retention_days: draft.retention_days,
                markup: draft.markup,
                paused_at: None,
                created_at: tx.now,
                updated_at: tx.now,
            };
            save(tx, &tenant)?;
            Ok(CreatedTenant { key: issue_key(tx, &tenant.id, None, Role::Full)?, tenant })
        })
        .await
    }

    async fn get(tenant: String) -> Result<Tenant> {
        db::read(|tx| get(tx, &tenant)).await
    }

    async fn list(page: Page) -> Result<TenantPage> {
        let sql =
            format!("SELECT {COLUMNS}, paused_at FROM tenants WHERE is_whole = 1 AND id > ?1 ORDER BY id LIMIT ?2");
        let params = params![id_cursor(&page)?, u64::from(page.limit) + 1];
        let rows = db::read(|tx| tx.all(&sql, params, read)).await?;
        let (items, next_cursor) = db::cut_page(rows, &page, |tenant| tenant.id.clone());
        Ok(TenantPage { items, next_cursor })
    }

    async fn update(tenant: String, patch: TenantPatch, if_match: IfMatch) -> Result<Tenant> {
        // Slugs are unique across tenants.
        let (new, mut muted) = db::write_as(&[&tenant, OPERATOR], |tx| {
            let old = get(tx, &tenant)?;
            StoreError::require_match(&if_match, old.updated_at)?;
            let new = Tenant {
                name: patch.name.unwrap_or(old.name),
                slug: patch.slug.unwrap_or(old.slug),
                limits: patch.limits.map_or(old.limits, in_force),
                requests_per_minute: patch.limits.map_or(old.requests_per_minute, |limits| limits.requests_per_minute),
                retention_days: patch.retention_days.unwrap_or(old.retention_days),
                markup: patch.markup.unwrap_or(old.markup),
                updated_at: tx.now,
                ..old
            };
            save(tx, &new)?;
            if new.retention_days != old.retention_days {
                timers::set(tx, OPERATOR, HOUSEKEEPING, "", Some(tx.now))?;
            }
            let muted = if new.limits == old.limits { Vec::new() } else { wake_muted(tx, &tenant)? };
            Ok((new, muted))
        })
        .await?;
        if !muted.is_empty() {
            let unmute =
                |tx: &Tx| muted.pop().map_or(Ok(true), |id| conversations::catch_up(tx, &tenant, &id).map(|()| false));
            db::in_slices(&tenant, Duration::MAX, unmute).await?;
        }
        Ok(new)
    }

    async fn erase_at(tenant: String, at: Option<Timestamp>) -> Result<()> {
        edit(&tenant, |tx| timers::set(tx, &tenant, ERASE_TENANT, &tenant, at)).await
    }

    async fn delete(tenant: String) -> Result<()> {
        db::write_despite_pause(&[&tenant], |tx| get(tx, &tenant).and_then(|_| begin_erasure(tx, &tenant))).await?;
        erase(&tenant, Duration::MAX).await
    }
}

/// The threads that a tenant's limit has muted. Their timers come due, should the request not get to them.
fn wake_muted(tx: &Tx, tenant: &str) -> Result<Vec<String>> {
    let sql = "UPDATE timers SET due_at = ?3 WHERE kind = ?2 AND subject IN
        (SELECT id FROM threads WHERE tenant_id = ?1 AND muted_reason IN ('cost_tenant_day', 'cost_tenant_month'))
        RETURNING subject";
    tx.all(sql, params![tenant, TURN, tx.now], Row::only)
}

/// After this, nothing new comes in and nothing more goes out.
pub fn begin_erasure(tx: &Tx, tenant: &str) -> Result<()> {
    for table in ["sessions", "users", "api_keys", "agent_bindings", "phone_numbers", "channels", "timers"] {
        tx.run(&format!("DELETE FROM {table} WHERE tenant_id = ?1"), params![tenant])?;
    }
    // A pause would keep the eraser out too.
    tx.run("UPDATE tenants SET move_stage = NULL, move_id = NULL WHERE id = ?1", params![tenant])?;
    knowledge::void_all(tx, tenant)?;
    timers::set(tx, tenant, ERASE_TENANT, tenant, Some(tx.now + ERASER_LEASE))
}

pub async fn erase(tenant: &str, at_most: Duration) -> Result<()> {
    let done = db::in_slices(tenant, at_most, |tx| {
        timers::set(tx, tenant, ERASE_TENANT, tenant, Some(tx.now + ERASER_LEASE))?;
        if conversations::drop_oldest_file(tx, tenant)?
            || crate::configuration::drop_an_asset(tx, tenant)?
            || !knowledge::sweep_some(tx, tenant)?
        {
            return Ok(false);
        }
        for table in [
            "runs",
            "entries",
            "events",
            "approvals",
            "alert_deliveries",
            "gap_questions",
            "notes",
            "scheduled_messages",
            "opt_outs",
            "documents",
            "threads",
            "idempotent_requests",
            "tool_revisions",
        ] {
            if !conversations::delete_some(tx, table, "tenant_id = ?1", params![tenant])? {
                return Ok(false);
            }
        }
        tx.run("DELETE FROM timers WHERE tenant_id = ?1", params![tenant])?;
        tx.run("DELETE FROM tenants WHERE id = ?1", params![tenant]).map(|()| true)
    });
    if done.await? {
        return db::scrub().await;
    }
    db::write(tenant, |tx| timers::set(tx, tenant, ERASE_TENANT, tenant, Some(tx.now))).await
}

fn get(tx: &Tx, tenant: &str) -> Result<Tenant> {
    tx.first(
        &format!("SELECT {COLUMNS}, paused_at FROM tenants WHERE is_whole = 1 AND id = ?1"),
        params![tenant],
        read,
    )?
    .ok_or_else(|| StoreError::not_found("tenant"))
}

fn in_force(overrides: LimitOverrides) -> Limits {
    Limits {
        thread: overrides.thread.unwrap_or(limits::DEFAULT.thread),
        day: overrides.day.unwrap_or(limits::DEFAULT.day),
        month: overrides.month.unwrap_or(limits::DEFAULT.month),
        concurrent_turns: overrides.concurrent_turns.unwrap_or(limits::DEFAULT.concurrent_turns),
    }
}

fn save(tx: &Tx, tenant: &Tenant) -> Result<()> {
    let Tenant { id, name, slug, limits, retention_days, .. } = tenant;
    slug::check_tenant(slug).map_err(|message| StoreError::invalid("slug", message))?;
    if let Some(other) = tx.value::<String>("SELECT id FROM tenants WHERE slug = ?1 AND id <> ?2", params![slug, id])? {
        return Err(duplicate(format!("The tenant {other} already has the slug `{slug}`.")));
    }
    tx.run(
        &format!(
            "INSERT INTO tenants ({COLUMNS}) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?9, ?10, ?11)
             ON CONFLICT (id) DO UPDATE SET name = ?2, slug = ?3, thread_limit = ?4, day_limit = ?5, month_limit = ?6,
                 concurrent_turns = ?7, retention_days = ?8, updated_at = ?9, requests_per_minute = ?10, markup = ?11"
        ),
        params![
            id,
            name,
            slug,
            limits.thread,
            limits.day,
            limits.month,
            limits.concurrent_turns,
            retention_days,
            tx.now,
            tenant.requests_per_minute,
            tenant.markup
        ],
    )
}

fn read(row: &mut Row) -> Result<Tenant> {
    let (thread, day, month) = (row.get("thread_limit")?, row.get("day_limit")?, row.get("month_limit")?);
    let limits = Limits { thread, day, month, concurrent_turns: row.get("concurrent_turns")? };
    Ok(record!(
        row,
        Tenant {
            id,
            name,
            slug,
            limits: limits,
            retention_days,
            created_at,
            updated_at,
            requests_per_minute,
            markup,
            paused_at
        }
    ))
}
