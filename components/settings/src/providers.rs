use recado_api::llm_providers::*;
use recado_api::{Document, List, Time};
use recado_config::mask::MASK;
use recado_models::prices;
use recado_store_client::providers as store;
use recado_web::{Call, Checks, Problem, Result, Router};

use crate::trimmed;

/// The ends of the URLs that Recado calls, which vendors' examples tempt people to paste as the base.
const CALL_PATHS: [&str; 4] = ["/chat/completions", "/responses", "/messages", ":generateContent"];

pub fn routes(router: Router) -> Router {
    router.serve(create).serve(list).serve(get).serve(update).serve(delete)
}

async fn create(call: Call<CreateProvider>) -> Result<Provider> {
    let NewProvider { name, kind, base_url, api_key, prices } = call.body;
    let base_url = base_url.map_or_else(|| vendor_url(kind).to_owned(), trimmed);
    let (api_key, prices) = (api_key.map(trimmed).unwrap_or_default(), prices.unwrap_or_default());
    check(Some(&name), Some(&base_url), Some(&api_key), Some(&prices)).await?;
    Problem::stop_if(call.query)?;
    let draft = store::ProviderDraft { name, kind, base_url, api_key, prices: prices.to_string() };
    Ok(show(store::create(call.tenant, draft).await?))
}

async fn list(call: Call<ListProviders>) -> Result<List<Provider>> {
    let page = store::list(call.tenant, call.page).await?;
    Ok(List::of(page.items, page.next_cursor, show))
}

async fn get(call: Call<GetProvider>) -> Result<Provider> {
    Ok(show(store::get(call.tenant, call.id).await?))
}

async fn update(call: Call<UpdateProvider>) -> Result<Provider> {
    let prices = call.body.prices.given().map(Option::unwrap_or_default);
    let patch = store::ProviderPatch {
        name: call.body.name.given(),
        kind: call.body.kind.given(),
        base_url: call.body.base_url.given().map(trimmed),
        api_key: call.body.api_key.given().map(|key| key.map(trimmed).unwrap_or_default()),
        prices: prices.as_ref().map(Document::to_string),
    };
    check(patch.name.as_ref(), patch.base_url.as_deref(), patch.api_key.as_ref(), prices.as_ref()).await?;
    Problem::stop_if(call.query)?;
    Ok(show(store::update(call.tenant, call.id, patch, call.if_match).await?))
}

async fn delete(call: Call<DeleteProvider>) -> Result<()> {
    Ok(store::delete(call.tenant, call.id).await?)
}

async fn check(
    name: Option<&String>,
    base_url: Option<&str>,
    key: Option<&String>,
    prices: Option<&Document>,
) -> Result<()> {
    let mut checks = Checks::default();
    checks.name("name", name);
    checks.url("base_url", base_url).await?;
    checks.credential("api_key", key.filter(|key| !key.is_empty()));
    checks.extend(prices.map(|prices| prices::check(&prices.0)).unwrap_or_default());
    checks.finish()
}

fn warnings(provider: &store::Provider) -> Vec<String> {
    let base = provider.base_url.split('?').next().unwrap_or_default().trim_end_matches('/');
    let mut warnings = Vec::new();
    if let Some(path) = CALL_PATHS.iter().find(|path| base.ends_with(*path)) {
        warnings.push(format!("base_url ends in {path}, which Recado adds. Give it as the vendor's SDK takes it."));
    }
    if !provider.has_api_key && base == vendor_url(provider.kind) {
        warnings.push("There is no api_key, and this vendor refuses calls without one.".to_owned());
    }
    warnings
}

fn show(provider: store::Provider) -> Provider {
    Provider {
        warnings: warnings(&provider),
        id: provider.id,
        name: provider.name,
        kind: provider.kind,
        base_url: provider.base_url,
        api_key: provider.has_api_key.then(|| MASK.to_owned()),
        prices: Document::read(&provider.prices),
        created_at: Time(provider.created_at),
        updated_at: Time(provider.updated_at),
    }
}
