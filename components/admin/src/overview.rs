use recado_api::overview::{GetOverview, TenantHealth, TenantOverview, WaitingThread};
use recado_api::tenants::TenantSummary;
use recado_api::{List, Time};
use recado_store_client::tenants::{self, Tenant};
use recado_store_client::{overview, threads, usage};
use recado_types::common::StoreError;
use recado_web::{Call, Result, Router, share, views};

pub fn routes(router: Router) -> Router {
    router.serve(list)
}

async fn list(call: Call<GetOverview>) -> Result<List<TenantOverview>> {
    let (page, mut data) = (tenants::list(call.page).await?, Vec::new());
    for tenant in page.items {
        match share::compute("overview", async || of(tenant).await).await {
            // It was deleted meanwhile.
            Err(StoreError::NotFound(_)) => {}
            found => data.push(found?),
        }
    }
    Ok(List { data, next_cursor: page.next_cursor })
}

async fn of(Tenant { id, name, slug, paused_at, .. }: Tenant) -> std::result::Result<TenantOverview, StoreError> {
    let condition = overview::get_condition(id.clone()).await?;
    let waiting = |thread: overview::WaitingThread| WaitingThread {
        thread_id: thread.id,
        attention_reason: thread.attention,
        last_activity_at: Time(thread.active_at),
    };
    Ok(TenantOverview {
        counts: views::counts(threads::count_threads(id.clone(), None, Some(false)).await?),
        budget: views::budget(usage::get_budget(id.clone()).await?),
        tenant: TenantSummary { id, name, slug },
        paused_at: paused_at.map(Time),
        waiting: condition.waiting.into_iter().map(waiting).collect(),
        health: TenantHealth {
            active_bindings: condition.active_bindings,
            held_channels: condition.held_channels,
            failing_webhook_endpoints: condition.failing_endpoints,
            failed_documents: condition.failed_documents,
            failed_runs: condition.failed_runs,
            failed_tools: condition.failed_tools,
            failed_sends: condition.failed_sends,
            overdue_since: condition.overdue_since.map(Time),
        },
    })
}
