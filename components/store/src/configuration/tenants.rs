use recado_domain::{limits, slug};
use recado_types::common::{Page, StoreError};
use recado_types::plan::Limits;

use super::keys;
use super::table::{duplicate, edit, id_cursor};
use crate::db::{self, Result, Row, Tx};
use crate::exports::access::Role;
use crate::exports::tenants::{CreatedTenant, Guest, LimitOverrides, Tenant, TenantDraft, TenantPage, TenantPatch};
use crate::{Store, ids, params};

const COLUMNS: &str = "id, name, slug, thread_limit, day_limit, month_limit, concurrent_turns, retention_days,
    created_at, updated_at, requests_per_minute";

impl Guest for Store {
    async fn create(draft: TenantDraft) -> Result<CreatedTenant> {
        db::write(db::OPERATOR, |tx| {
            let tenant = Tenant {
                id: ids::new("ten"),
                name: draft.name,
                slug: draft.slug,
                limits: in_force(draft.limits),
                requests_per_minute: draft.limits.requests_per_minute,
                retention_days: draft.retention_days,
                created_at: tx.now,
                updated_at: tx.now,
            };
            save(tx, &tenant)?;
            Ok(CreatedTenant { key: keys::issue(tx, &tenant.id, None, Role::Full)?, tenant })
        })
        .await
    }

    async fn get(tenant: String) -> Result<Tenant> {
        db::read(|tx| get(tx, &tenant)).await
    }

    async fn list(page: Page) -> Result<TenantPage> {
        let sql = format!("SELECT {COLUMNS} FROM tenants WHERE id > ?1 ORDER BY id LIMIT ?2");
        let params = params![id_cursor(&page)?, u64::from(page.limit) + 1];
        let rows = db::read(|tx| tx.all(&sql, params, read)).await?;
        let (items, next_cursor) = db::cut_page(rows, &page, |tenant| tenant.id.clone());
        Ok(TenantPage { items, next_cursor })
    }

    async fn update(tenant: String, patch: TenantPatch) -> Result<Tenant> {
        edit(&tenant, |tx| {
            // Slugs are unique across tenants.
            tx.lock_operator()?;
            let old = get(tx, &tenant)?;
            let new = Tenant {
                name: patch.name.unwrap_or(old.name),
                slug: patch.slug.unwrap_or(old.slug),
                limits: patch.limits.map_or(old.limits, in_force),
                requests_per_minute: patch.limits.map_or(old.requests_per_minute, |limits| limits.requests_per_minute),
                retention_days: patch.retention_days.unwrap_or(old.retention_days),
                updated_at: tx.now,
                ..old
            };
            save(tx, &new)?;
            if new.limits != old.limits {
                crate::runtime::limits_changed(tx, &tenant)?;
            }
            Ok(new)
        })
        .await
    }

    async fn delete(tenant: String) -> Result<()> {
        edit(&tenant, |tx| tx.run("DELETE FROM tenants WHERE id = ?1", params![tenant])).await
    }
}

pub fn get(tx: &Tx, tenant: &str) -> Result<Tenant> {
    tx.first(&format!("SELECT {COLUMNS} FROM tenants WHERE id = ?1"), params![tenant], read)?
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
            "INSERT INTO tenants ({COLUMNS}) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?9, ?10)
             ON CONFLICT (id) DO UPDATE SET name = ?2, slug = ?3, thread_limit = ?4, day_limit = ?5, month_limit = ?6,
                 concurrent_turns = ?7, retention_days = ?8, updated_at = ?9, requests_per_minute = ?10"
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
            tenant.requests_per_minute
        ],
    )
}

fn read(row: &mut Row) -> Result<Tenant> {
    Ok(Tenant {
        id: row.take()?,
        name: row.take()?,
        slug: row.take()?,
        limits: Limits { thread: row.take()?, day: row.take()?, month: row.take()?, concurrent_turns: row.take()? },
        retention_days: row.take()?,
        created_at: row.take()?,
        updated_at: row.take()?,
        requests_per_minute: row.take()?,
    })
}
