//! Tells a tenant, before any bill does, that its model has no known price.

use recado_api::MAX_PAGE_SIZE;
use recado_models::advice;
use recado_store_client::agents::Agent;
use recado_store_client::providers;
use recado_types::common::{Page, StoreError};

/// The agent is already saved, so a failure to look loses only the warning.
pub async fn warning(tenant: &str, agent: &Agent) -> Option<String> {
    advice::on_price(&own_prices(tenant, &agent.provider).await.ok()?, &agent.model)
}

/// Empty for a provider on the operator's key.
async fn own_prices(tenant: &str, name: &str) -> Result<String, StoreError> {
    let mut cursor = None;
    loop {
        let page = providers::list(tenant.to_owned(), Page { limit: MAX_PAGE_SIZE, cursor }).await?;
        let found = page.items.into_iter().find(|provider| provider.name == name);
        if found.is_some() || page.next_cursor.is_none() {
            return Ok(found.map_or_else(|| "{}".to_owned(), |provider| provider.prices));
        }
        cursor = page.next_cursor;
    }
}
