use std::collections::BTreeMap;

use recado_api::knowledge::*;
use recado_api::{List, Time};
use recado_knowledge::QUERY_CHARS;
use recado_metered::Payer;
use recado_models::embedding::{Embedder, Purpose};
use recado_store_client::credentials::{self, Provider};
use recado_store_client::{knowledge_bases as store, retrieval};
use recado_web::{Call, Checks, Problem, Result, Router, variables, views};

use crate::job;

pub fn routes(router: Router) -> Router {
    router.serve(create).serve(list).serve(get).serve(update).serve(delete).serve(search)
}

async fn create(call: Call<CreateKnowledgeBase>) -> Result<KnowledgeBase> {
    let (body, mut checks) = (call.body, Checks::default());
    let settings = store::BaseSettings {
        name: body.name.trim().to_owned(),
        client: body.client,
        embedding: stored(&mut checks, "embedding", body.embedding),
        pdf_model: stored(&mut checks, "pdf_model", body.pdf_model),
    };
    checks.name("name", &settings.name);
    checks.name("client", &settings.client);
    checks.finish()?;
    Problem::stop_if(call.query)?;
    require_embedder(&call.tenant, settings.embedding.as_ref()).await?;
    let base = store::create(call.tenant.clone(), settings).await?;
    Ok(show_one(call.tenant, base).await)
}

async fn list(call: Call<ListKnowledgeBases>) -> Result<List<KnowledgeBase>> {
    let page = store::list(call.tenant.clone(), call.page).await?;
    let providers = providers_of(call.tenant, &page.items).await;
    Ok(List::of(page.items, page.next_cursor, |base| show(base, &providers)))
}

async fn get(call: Call<GetKnowledgeBase>) -> Result<KnowledgeBase> {
    let base = store::get(call.tenant.clone(), call.id).await?;
    Ok(show_one(call.tenant, base).await)
}

async fn update(call: Call<UpdateKnowledgeBase>) -> Result<KnowledgeBase> {
    let (body, mut checks) = (call.body, Checks::default());
    let patch = store::BasePatch {
        name: body.name.given().map(|name| name.trim().to_owned()),
        client: body.client.given(),
        embedding: body.embedding.given().map(|name| stored(&mut checks, "embedding", name)),
        pdf_model: body.pdf_model.given().map(|name| stored(&mut checks, "pdf_model", name)),
    };
    checks.name("name", &patch.name);
    checks.name("client", patch.client.as_ref().and_then(Option::as_ref));
    checks.finish()?;
    Problem::stop_if(call.query)?;
    require_embedder(&call.tenant, patch.embedding.as_ref().and_then(Option::as_ref)).await?;
    let base = store::update(call.tenant.clone(), call.id, patch, call.if_match).await?;
    if base.processing > 0 {
        job::start(call.tenant.clone(), None).await?;
    }
    Ok(show_one(call.tenant, base).await)
}

async fn delete(call: Call<DeleteKnowledgeBase>) -> Result<()> {
    Ok(store::delete(call.tenant, call.id).await?)
}

async fn search(call: Call<SearchKnowledge>) -> Result<SearchResults> {
    let (Search { query, limit }, mut checks) = (call.body, Checks::default());
    if query.trim().is_empty() {
        checks.refuse("query", "must not be empty");
    }
    checks.length("query", &query, QUERY_CHARS);
    checks.range("limit", limit, 1..=MOST_PASSAGES);
    checks.finish()?;
    let scope = retrieval::open_scope(call.tenant.clone(), call.id).await?;
    let payer = Payer { tenant: &call.tenant, guard: &variables::address_guard().await? };
    let (findings, _, warnings) =
        recado_metered::search(payer, scope, query, limit.unwrap_or(DEFAULT_PASSAGES)).await?;
    Ok(SearchResults {
        data: findings.passages.into_iter().map(views::passage).collect(),
        is_gap: findings.is_gap,
        warnings,
    })
}

fn stored(checks: &mut Checks, field: &str, name: Option<ModelName>) -> Option<store::ModelName> {
    let [provider, model] = name.map(|name| [name.provider, name.model].map(|part| part.trim().to_owned()))?;
    checks.name(&format!("{field}.provider"), &provider);
    checks.name(&format!("{field}.model"), &model);
    Some(store::ModelName { provider, model })
}

/// Refuses a provider that could never embed.
async fn require_embedder(tenant: &str, name: Option<&store::ModelName>) -> Result<()> {
    let Some(store::ModelName { provider, model }) = name else { return Ok(()) };
    if let Ok(provider) = &credentials::open_model(tenant.to_owned(), provider.clone(), model.clone()).await?.provider {
        let request = Embedder { provider, model }.request(&[], Purpose::Query);
        request.map_err(|cause| Problem::invalid("embedding.provider", cause))?;
    }
    Ok(())
}

type Providers = BTreeMap<String, std::result::Result<Provider, String>>;

/// A failure to look loses only warnings.
async fn providers_of(tenant: String, bases: &[store::Base]) -> Providers {
    let names = bases.iter().filter_map(|base| Some(base.settings.embedding.as_ref()?.provider.clone())).collect();
    credentials::open_providers(tenant, names).await.into_iter().flatten().collect()
}

fn warning(store::ModelName { provider, model }: &store::ModelName, providers: &Providers) -> Option<String> {
    match providers.get(provider)? {
        Ok(provider) => (!Embedder { provider, model }.price().known).then(|| {
            format!(
                "Model {model} has no known price, so it is charged $0.25 per million tokens. Set its price in a provider's prices."
            )
        }),
        Err(cause) => Some(cause.clone()),
    }
}

async fn show_one(tenant: String, base: store::Base) -> KnowledgeBase {
    let providers = providers_of(tenant, std::slice::from_ref(&base)).await;
    show(base, &providers)
}

fn show(base: store::Base, providers: &Providers) -> KnowledgeBase {
    let warnings = Vec::from_iter(base.settings.embedding.as_ref().and_then(|name| warning(name, providers)));
    let store::BaseSettings { name, client, embedding, pdf_model } = base.settings;
    let shown = |store::ModelName { provider, model }| ModelName { provider, model };
    KnowledgeBase {
        id: base.id,
        name,
        client,
        embedding: embedding.map(shown),
        pdf_model: pdf_model.map(shown),
        documents: DocumentCounts { processing: base.processing, ready: base.ready, failed: base.failed },
        text_bytes: base.text_bytes,
        fits_in_prompt: base.fits_in_prompt,
        created_at: Time(base.created_at),
        updated_at: Time(base.updated_at),
        warnings,
    }
}
