use recado_api::keys::Role;
use recado_api::tenants::*;
use recado_api::{List, Time, Usd};
use recado_config::slug;
use recado_store_client::tenants as store;
use recado_web::{Call, Checks, Result, Router};

use crate::keys::show_role;

const MOST_CONCURRENT_TURNS: u32 = 10_000;
const MOST_REQUESTS_PER_MINUTE: u32 = 60_000;
const MOST_RETENTION_DAYS: u32 = 36_500;

pub fn routes(router: Router) -> Router {
    router.serve(create).serve(list).serve(get).serve(update).serve(delete).serve(me)
}

async fn create(call: Call<CreateTenant>) -> Result<Tenant> {
    let NewTenant { name, slug, limits, retention_days } = call.body;
    let limits = overrides(limits);
    check(Some(&name), Some(&slug), Some(limits), retention_days)?;
    let created = store::create(store::TenantDraft { name, slug, limits, retention_days }).await?;
    Ok(Tenant { api_key: Some(created.key.secret), ..show(created.tenant) })
}

async fn list(call: Call<ListTenants>) -> Result<List<Tenant>> {
    let page = store::list(call.page).await?;
    Ok(List::of(page.items, page.next_cursor, show))
}

async fn get(call: Call<GetTenant>) -> Result<Tenant> {
    Ok(show(store::get(call.id).await?))
}

async fn update(call: Call<UpdateTenant>) -> Result<Tenant> {
    let patch = store::TenantPatch {
        name: call.body.name.given(),
        slug: call.body.slug.given(),
        limits: call.body.limits.given().map(overrides),
        retention_days: call.body.retention_days.given(),
    };
    check(patch.name.as_ref(), patch.slug.as_ref(), patch.limits, patch.retention_days.flatten())?;
    Ok(show(store::update(call.id, patch).await?))
}

async fn delete(call: Call<DeleteTenant>) -> Result<()> {
    Ok(store::delete(call.id).await?)
}

async fn me(call: Call<GetMe>) -> Result<Me> {
    let Tenant { id, name, slug, limits, retention_days, .. } = show(store::get(call.tenant).await?);
    let role = call.role.map_or(Role::Inbox, show_role);
    Ok(Me { tenant: TenantSummary { id, name, slug }, key_id: call.key_id, role, limits, retention_days })
}

fn check(
    name: Option<&String>,
    slug: Option<&String>,
    limits: Option<store::LimitOverrides>,
    retention_days: Option<u32>,
) -> Result<()> {
    let mut checks = Checks::default();
    checks.name("name", name);
    if let Some(Err(fault)) = slug.map(|slug| slug::check_tenant(slug)) {
        checks.refuse("slug", fault);
    }
    if let Some(limits) = limits {
        checks.range("limits.concurrent_turns", limits.concurrent_turns, 1..=MOST_CONCURRENT_TURNS);
        checks.range("limits.requests_per_minute", limits.requests_per_minute, 1..=MOST_REQUESTS_PER_MINUTE);
    }
    checks.range("retention_days", retention_days, 1..=MOST_RETENTION_DAYS);
    checks.finish()
}

fn overrides(limits: Option<NewLimits>) -> store::LimitOverrides {
    let limits = limits.unwrap_or_default();
    store::LimitOverrides {
        thread: limits.thread_usd.map(|usd| usd.0),
        day: limits.day_usd.map(|usd| usd.0),
        month: limits.month_usd.map(|usd| usd.0),
        concurrent_turns: limits.concurrent_turns,
        requests_per_minute: limits.requests_per_minute,
    }
}

fn show(tenant: store::Tenant) -> Tenant {
    Tenant {
        id: tenant.id,
        name: tenant.name,
        slug: tenant.slug,
        limits: Limits {
            thread_usd: Usd(tenant.limits.thread),
            day_usd: Usd(tenant.limits.day),
            month_usd: Usd(tenant.limits.month),
            concurrent_turns: tenant.limits.concurrent_turns,
            requests_per_minute: tenant.requests_per_minute,
        },
        retention_days: tenant.retention_days,
        api_key: None,
        created_at: Time(tenant.created_at),
        updated_at: Time(tenant.updated_at),
    }
}
