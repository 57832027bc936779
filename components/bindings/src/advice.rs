//! What is doubtful in a binding's `params` and `reglas`, worked out whenever it is read.

use std::collections::BTreeMap;

use recado_api::bindings::Binding;
use recado_config::params::{self, Params, Transcription};
use recado_models::advice;
use recado_store_client::credentials;

/// A failure to look up a provider loses only a warning.
pub async fn add_warnings(tenant: String, bindings: &mut [Binding]) {
    let transcriptions =
        Vec::from_iter(bindings.iter().map(|binding| Params::read(&binding.params.to_string()).transcription));
    let names = transcriptions.iter().flatten().map(|transcription| transcription.provider.clone()).collect();
    let providers = BTreeMap::from_iter(credentials::open_providers(tenant, names).await.unwrap_or_default());
    for (binding, transcription) in bindings.iter_mut().zip(transcriptions) {
        let findings = params::check(&binding.params.0).and(params::check_reglas(&binding.reglas.0));
        let on_transcription = transcription.and_then(|Transcription { provider, model }| {
            let on_provider = providers.get(&provider).and_then(|provider| advice::on_transcriber(provider, &model));
            on_provider.or_else(|| advice::on_retirement(&model, recado_web::now()))
        });
        binding.warnings.extend(findings.warnings);
        binding.warnings.extend(on_transcription.map(|warning| format!("params.transcription: {warning}")));
    }
}
