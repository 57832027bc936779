//! From a provider's name to the provider: the tenant's own, else the operator's.

use recado_types::common::StoreError;
use recado_types::plan::{ModelChoice, Provider};

use super::providers::{self, PROVIDERS};
use crate::db::{Result, Row, Tx};
use crate::params;

pub fn model_choice(tx: &Tx, tenant: &str, provider: &str, model: &str) -> Result<ModelChoice> {
    let sql = "SELECT kind, base_url, sealed_api_key, prices FROM llm_providers WHERE tenant_id = ?1 AND name = ?2";
    let own = tx.first(sql, params![tenant, provider], |row| read_provider(tx, tenant, provider, "", row))?;
    let provider = own.unwrap_or_else(|| platform_provider(tx, provider));
    Ok(ModelChoice { provider, model: model.to_owned(), settings: "{}".to_owned() })
}

/// Reads `kind, base_url, sealed_api_key, prices`, each with this prefix. All are NULL if the tenant has no such provider.
pub fn read_provider(
    tx: &Tx,
    tenant: &str,
    name: &str,
    prefix: &str,
    row: &mut Row,
) -> Result<std::result::Result<Provider, String>> {
    let column = |name| format!("{prefix}{name}");
    let Some(kind) = row.optional_name(&column("kind"))? else { return Ok(platform_provider(tx, name)) };
    let (base_url, prices) = (row.get(&column("base_url"))?, row.get(&column("prices"))?);
    let api_key = providers::open_key(tx, tenant, row.get(&column("sealed_api_key"))?)?;
    Ok(Ok(Provider { name: name.to_owned(), kind, base_url, api_key, prices, platform_managed: false }))
}

/// Refuses a name that is no provider's. Gives a warning if it is the operator's and cannot be used yet.
pub fn require_provider(tx: &Tx, tenant: &str, field: &str, name: &str) -> Result<Option<String>> {
    if PROVIDERS.find(tx, tenant, "name", name)?.is_some() {
        Ok(None)
    } else if tx.environment.platform_providers.iter().any(|provider| provider.name == name) {
        Ok(platform_provider(tx, name).err())
    } else {
        Err(StoreError::invalid(field, "must be the name of one of your providers, or openai, anthropic or gemini"))
    }
}

fn platform_provider(tx: &Tx, name: &str) -> std::result::Result<Provider, String> {
    match tx.environment.platform_providers.iter().find(|provider| provider.name == name) {
        Some(provider) if !provider.api_key.is_empty() => Ok(provider.clone()),
        Some(_) => Err(format!(
            "The operator has not set {name}_api_key, so `{name}` cannot answer. Ask for it, or add your own provider."
        )),
        None => Err(format!("There is no provider named `{name}`.")),
    }
}
