//! Embedding texts, and searching with a query's embeddings.

use std::time::Duration;

use recado_models::embedding::{Embedder, Purpose};
use recado_store_client::retrieval;
use recado_types::library::{Findings, QueryVector};
use recado_types::plan::{ModelChoice, SearchScope};
use recado_types::run::ModelCall;
use recado_web::{now, share};

use crate::{Call, Metered, Payer, Result, make};

/// A customer is waiting, and words alone give a fair answer.
const QUERY_TIMEOUT: Duration = Duration::from_secs(4);
const DOCUMENT_TIMEOUT: Duration = Duration::from_secs(60);

/// Vectors are compared only with those of the same key.
pub fn model_key(choice: &ModelChoice) -> String {
    format!("{}/{}", choice.provider.as_ref().map_or("", |provider| &provider.name), choice.model)
}

pub async fn embed(
    payer: Payer<'_>,
    choice: &ModelChoice,
    texts: &[String],
    purpose: Purpose,
) -> Result<Metered<Vec<Vec<f32>>>> {
    let embedder = match &choice.provider {
        Ok(provider) => Embedder { provider, model: &choice.model },
        Err(cause) => return Ok(Metered::unmade(cause)),
    };
    let call = Call {
        provider: embedder.provider,
        request: embedder.request(texts, purpose),
        timeout: if purpose == Purpose::Query { QUERY_TIMEOUT } else { DOCUMENT_TIMEOUT },
        price: embedder.price(),
        worst_case: embedder.worst_case(texts),
    };
    make(payer, call, |response| embedder.answer(texts, response).map(|(vectors, tokens)| (Some(tokens), vectors)))
        .await
}

/// With the calls that it made, and a warning for each that failed. The search then goes by words alone.
pub async fn search(
    payer: Payer<'_>,
    scope: SearchScope,
    query: String,
    limit: u32,
) -> Result<(Findings, Vec<ModelCall>, Vec<String>)> {
    let (mut vectors, mut calls, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    for choice in scope.embeddings {
        let started_at = now();
        let Metered { outcome, tokens, cost } =
            embed(payer, &choice, std::slice::from_ref(&query), Purpose::Query).await?;
        let error = outcome.as_ref().err().map(|failure| failure.message.clone());
        warnings.extend(
            error.iter().map(|cause| format!("The search went by words alone, since {} failed: {cause}", choice.model)),
        );
        vectors.extend(outcome.into_iter().flatten().map(|values| QueryVector { model: model_key(&choice), values }));
        calls.push(ModelCall {
            provider: choice.provider.map(|provider| provider.name).unwrap_or_default(),
            model: choice.model,
            started_at,
            duration_ms: u32::try_from(now() - started_at).unwrap_or(0),
            tokens,
            cost,
            text: String::new(),
            error,
        });
    }
    let search = async || retrieval::search(payer.tenant.into(), scope.base_ids, query, vectors, limit).await;
    Ok((share::compute(payer.tenant, search).await?, calls, warnings))
}
