//! Tells a tenant what is doubtful about its model, before a bill or a failed turn does.

use recado_api::MAX_PAGE_SIZE;
use recado_models::advice;
use recado_store_client::agents::Agent;
use recado_store_client::providers::{self, Provider};
use recado_types::Named;
use recado_types::common::{Page, StoreError};
use recado_types::plan::ProviderKind;

pub async fn warnings(tenant: &str, agent: &Agent) -> Vec<String> {
    // The agent is already saved, so a failure to look loses only the warnings.
    let Ok(own) = own_provider(tenant, &agent.provider).await else { return Vec::new() };
    // The operator's providers are named after their kinds.
    let kind = own.as_ref().map(|own| own.kind).or_else(|| ProviderKind::from_name(&agent.provider));
    let on_price = advice::on_price(own.as_ref().map_or("{}", |own| &own.prices), &agent.model);
    let on_model = on_price.into_iter().chain(advice::on_retirement(&agent.model, recado_web::now()));
    on_model.chain(advice::on_settings(kind, &agent.model, &agent.model_settings)).collect()
}

async fn own_provider(tenant: &str, name: &str) -> Result<Option<Provider>, StoreError> {
    let mut cursor = None;
    loop {
        let page = providers::list(tenant.to_owned(), Page { limit: MAX_PAGE_SIZE, cursor }).await?;
        let found = page.items.into_iter().find(|provider| provider.name == name);
        if found.is_some() || page.next_cursor.is_none() {
            return Ok(found);
        }
        cursor = page.next_cursor;
    }
}
