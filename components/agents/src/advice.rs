//! Tells a tenant what is doubtful about its model, before a bill or a failed turn does.

use std::collections::BTreeMap;

use recado_models::advice;
use recado_store_client::agents::Agent;
use recado_store_client::credentials;
use recado_types::Named;
use recado_types::plan::{Provider, ProviderKind};

const NEEDS_NEW_VERSION: &str = "Versions keep the provider, model and settings that they were made with. \
                                 Create a new version and bind it for this change to take effect.";

/// The providers that some agents name.
pub struct Adviser(BTreeMap<String, Result<Provider, String>>);

impl Adviser {
    /// A failure to look loses only warnings.
    pub async fn of(tenant: String, agents: &[Agent]) -> Self {
        let names = agents.iter().map(|agent| agent.provider.clone()).collect();
        Self(credentials::open_providers(tenant, names).await.into_iter().flatten().collect())
    }

    pub fn warnings(&self, agent: &Agent) -> Vec<String> {
        let mut warnings = Vec::from_iter(agent.is_ahead_of_versions.then(|| NEEDS_NEW_VERSION.to_owned()));
        let Some(provider) = self.0.get(&agent.provider) else { return warnings };
        warnings.extend(provider.as_ref().err().cloned());
        let provider = provider.as_ref().ok();
        // The operator's providers are named after their kinds.
        let kind = provider.map(|provider| provider.kind).or_else(|| ProviderKind::from_name(&agent.provider));
        warnings.extend(advice::on_price(provider.map_or("{}", |provider| &provider.prices), &agent.model));
        warnings.extend(advice::on_retirement(&agent.model, recado_web::now()));
        warnings.extend(advice::on_settings(kind, &agent.model, &agent.model_settings));
        warnings
    }
}
