use recado_api::webhook_endpoints::*;
use recado_api::{List, Time};
use recado_store_client::webhook_endpoints as store;
use recado_web::{Call, Checks, Result, Router};

use crate::trimmed;

pub fn routes(router: Router) -> Router {
    router.serve(create).serve(list).serve(get).serve(update).serve(delete)
}

async fn create(call: Call<CreateWebhookEndpoint>) -> Result<WebhookEndpoint> {
    let draft =
        store::EndpointDraft { url: trimmed(call.body.url), event_types: call.body.event_types.unwrap_or_default() };
    check(Some(&draft.url), &draft.event_types).await?;
    let created = store::create(call.tenant, draft).await?;
    Ok(WebhookEndpoint { secret: Some(created.secret), ..show(created.endpoint) })
}

async fn list(call: Call<ListWebhookEndpoints>) -> Result<List<WebhookEndpoint>> {
    let page = store::list(call.tenant, call.page).await?;
    Ok(List::of(page.items, page.next_cursor, show))
}

async fn get(call: Call<GetWebhookEndpoint>) -> Result<WebhookEndpoint> {
    Ok(show(store::get(call.tenant, call.id).await?))
}

async fn update(call: Call<UpdateWebhookEndpoint>) -> Result<WebhookEndpoint> {
    let patch = store::EndpointPatch {
        url: call.body.url.given().map(trimmed),
        event_types: call.body.event_types.given().map(Option::unwrap_or_default),
    };
    check(patch.url.as_deref(), patch.event_types.as_deref().unwrap_or_default()).await?;
    Ok(show(store::update(call.tenant, call.id, patch, call.if_match).await?))
}

async fn delete(call: Call<DeleteWebhookEndpoint>) -> Result<()> {
    Ok(store::delete(call.tenant, call.id).await?)
}

async fn check(url: Option<&str>, event_types: &[String]) -> Result<()> {
    let mut checks = Checks::default();
    checks.url("url", url).await?;
    // A mistyped name would leave a front desk waiting for a handoff that is never delivered.
    if let Some(index) = event_types.iter().position(|name| !EVENT_TYPES.contains(&name.as_str())) {
        checks.refuse(&format!("event_types[{index}]"), format_args!("must be one of: {}", EVENT_TYPES.join(", ")));
    } else if event_types.len() > EVENT_TYPES.len() {
        checks.refuse("event_types", "must name each type only once");
    }
    checks.finish()
}

fn show(endpoint: store::Endpoint) -> WebhookEndpoint {
    WebhookEndpoint {
        id: endpoint.id,
        url: endpoint.url,
        event_types: endpoint.event_types,
        secret: None,
        created_at: Time(endpoint.created_at),
        updated_at: Time(endpoint.updated_at),
    }
}
