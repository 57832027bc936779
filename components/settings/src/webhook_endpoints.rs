use recado_api::events::Event;
use recado_api::webhook_endpoints::*;
use recado_api::{List, Time};
use recado_outbound::webhook::{Delivery, LIMITS};
use recado_store_client::webhook_endpoints as store;
use recado_web::{Call, Checks, Result, Router, now, variables};
use serde_json::json;

use crate::trimmed;

pub fn routes(router: Router) -> Router {
    let router = router.serve(create).serve(list).serve(get).serve(update).serve(delete);
    router.serve(test).serve(redeliver).serve(rotate_secret)
}

async fn create(call: Call<CreateWebhookEndpoint>) -> Result<WebhookEndpoint> {
    let draft =
        store::EndpointDraft { url: trimmed(call.body.url), event_types: call.body.event_types.unwrap_or_default() };
    check(Some(&draft.url), &draft.event_types).await?;
    Ok(show_with_secret(store::create(call.tenant, draft).await?))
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

async fn test(call: Call<TestWebhookEndpoint>) -> Result<WebhookTestResult> {
    let store::EndpointWithSecret { endpoint, secret } = store::open(call.tenant.clone(), call.id.clone()).await?;
    let event = Event {
        id: call.request_id.to_string().replacen("req_", "evt_", 1),
        kind: "endpoint.test".to_owned(),
        thread_id: None,
        contact: None,
        actor: None,
        properties: [("webhook_endpoint_id".to_owned(), endpoint.id.into())].into_iter().collect(),
        test: true,
        created_at: Time(now()),
    };
    let delivery = Delivery { url: &endpoint.url, secret: &secret, event: json!(event), now_ms: now() };
    let error = delivery.send(&variables::address_guard().await?, LIMITS).await.err();
    store::record_test(call.tenant, call.id, error.clone()).await?;
    Ok(WebhookTestResult { delivered: error.is_none(), error })
}

async fn redeliver(call: Call<RedeliverEvents>) -> Result<RedeliveryResult> {
    Ok(RedeliveryResult { queued: store::redeliver(call.tenant, call.id, call.body.event_id).await? })
}

async fn rotate_secret(call: Call<RotateWebhookSecret>) -> Result<WebhookEndpoint> {
    Ok(show_with_secret(store::rotate_secret(call.tenant, call.id).await?))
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

fn show_with_secret(store::EndpointWithSecret { endpoint, secret }: store::EndpointWithSecret) -> WebhookEndpoint {
    WebhookEndpoint { secret: Some(secret), ..show(endpoint) }
}

fn show(endpoint: store::Endpoint) -> WebhookEndpoint {
    WebhookEndpoint {
        id: endpoint.id,
        url: endpoint.url,
        event_types: endpoint.event_types,
        secret: None,
        last_error: endpoint.last_error,
        last_delivered_at: endpoint.last_delivered_at.map(Time),
        last_failed_at: endpoint.last_failed_at.map(Time),
        pending_deliveries: endpoint.pending_deliveries,
        failed_deliveries: endpoint.failed_deliveries,
        created_at: Time(endpoint.created_at),
        updated_at: Time(endpoint.updated_at),
    }
}
