//! What is doubtful about a version. It outlives its model and its prices, so this is worked out whenever it is read.

use std::collections::BTreeMap;

use recado_api::Document;
use recado_config::version::{check_guardrails, check_routing};
use recado_models::advice;
use recado_store_client::credentials::{self, Provider};
use recado_store_client::versions::{Fallback, Version};

/// The providers that some versions fall back on.
pub struct Adviser(BTreeMap<String, Result<Provider, String>>);

impl Adviser {
    /// A failure to look loses only warnings.
    pub async fn of(tenant: String, versions: &[Version]) -> Self {
        let names = versions.iter().filter_map(|version| Some(version.fallback.as_ref()?.provider.clone())).collect();
        Self(credentials::open_providers(tenant, names).await.into_iter().flatten().collect())
    }

    pub fn warnings(&self, version: &Version) -> Vec<String> {
        let mut warnings = Vec::from_iter(advice::on_retirement(&version.model, recado_web::now()));
        warnings.extend(check_guardrails(&Document::read(&version.guardrails_config).0).warnings);
        warnings.extend(check_routing(&Document::read(&version.routing).0).warnings);
        warnings.extend(advice::on_tools(version.tools.len()));
        let of_fallback = version.fallback.iter().flat_map(|fallback| self.on_fallback(fallback));
        warnings.extend(of_fallback.map(|warning| format!("fallback: {warning}")));
        warnings
    }

    fn on_fallback(&self, Fallback { provider, model, model_settings }: &Fallback) -> Vec<String> {
        let mut warnings = Vec::from_iter(advice::on_retirement(model, recado_web::now()));
        if let Some(provider) = self.0.get(provider) {
            let kind = provider.as_ref().ok().map(|provider| provider.kind);
            warnings.extend(advice::on_model(provider, model));
            warnings.extend(advice::on_settings(kind, model, model_settings.as_deref().unwrap_or("{}")));
        }
        warnings
    }
}
