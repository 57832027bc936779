use recado_api::keys::Role;
use recado_api::sessions::{GetMe, Me};
use recado_api::tenants::*;
use recado_api::{List, Time, Usd};
use recado_config::slug;
use recado_store_client::tenants as store;
use recado_store_client::users;
use recado_types::common::Person;
use recado_web::{Call, Checks, Problem, Result, Router, views};

const MOST_CONCURRENT_TURNS: u32 = 10_000;
const MOST_REQUESTS_PER_MINUTE: u32 = 60_000;
const MOST_MARKUP_PERCENT: f64 = 1000.0;
const MOST_RETENTION_DAYS: u32 = 36_500;

pub fn routes(router: Router) -> Router {
    router.serve(create).serve(list).serve(get).serve(update).serve(delete).serve(me)
}

async fn create(call: Call<CreateTenant>) -> Result<Tenant> {
    let NewTenant { name, slug, limits, retention_days, markup_percent } = call.body;
    let limits = overrides(limits);
    check(Some(&name), Some(&slug), Some(limits), retention_days)?;
    let created =
        store::create(store::TenantDraft { name, slug, limits, retention_days, markup: markup(markup_percent)? })
            .await?;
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
        markup: call.body.markup_percent.given().map(markup).transpose()?,
    };
    check(patch.name.as_ref(), patch.slug.as_ref(), patch.limits, patch.retention_days.flatten())?;
    Ok(show(store::update(call.id, patch, call.if_match).await?))
}

async fn delete(call: Call<DeleteTenant>) -> Result<()> {
    Ok(store::delete(call.id).await?)
}

async fn me(call: Call<GetMe>) -> Result<Me> {
    let Tenant { id, name, slug, limits, retention_days, .. } = show(store::get(call.tenant.clone()).await?);
    let actor = call.actor;
    let email =
        if Person::is_user(&actor.id) { Some(users::get(call.tenant, actor.id.clone()).await?.email) } else { None };
    Ok(Me {
        tenant: TenantSummary { id, name, slug },
        key_id: (email.is_none() && !actor.is_operator()).then(|| actor.id.clone()),
        role: if actor.is_desk() { Role::Inbox } else { Role::Full },
        actor: views::person(actor.person()),
        email,
        acts_as: views::user_role(actor.role),
        limits,
        retention_days,
    })
}

/// In hundredths of a percent.
fn markup(percent: Option<f64>) -> Result<u32> {
    let hundredths = percent.unwrap_or_default() * 100.0;
    if !(0.0..=MOST_MARKUP_PERCENT * 100.0).contains(&hundredths) || (hundredths - hundredths.round()).abs() > 1e-6 {
        return Err(Problem::invalid(
            "markup_percent",
            format_args!("must be from 0 to {MOST_MARKUP_PERCENT}, with at most two decimals"),
        ));
    }
    Ok(hundredths.round() as u32)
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

pub fn show(tenant: store::Tenant) -> Tenant {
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
        markup_percent: f64::from(tenant.markup) / 100.0,
        paused_at: tenant.paused_at.map(Time),
        api_key: None,
        created_at: Time(tenant.created_at),
        updated_at: Time(tenant.updated_at),
    }
}
