use recado_api::llm_providers::*;
use recado_api::{Document, List, Time};
use recado_config::mask::MASK;
use recado_config::origin;
use recado_models::prices;
use recado_store_client::providers as store;
use recado_types::plan::ProviderKind;
use recado_web::{Call, Checks, Problem, Result, Router};

use crate::{address, trimmed};

/// The ends of the URLs that Recado calls, which vendors' examples tempt people to paste as the base.
const CALL_PATHS: [&str; 4] = ["/chat/completions", "/responses", "/messages", ":generateContent"];

pub fn routes(router: Router) -> Router {
    router.serve(create).serve(list).serve(get).serve(update).serve(delete)
}

async fn create(call: Call<CreateProvider>) -> Result<Provider> {
    let NewProvider { name, kind, base_url, api_key, prices } = call.body;
    let base_url = address(base_url).unwrap_or_else(|| vendor_url(kind).to_owned());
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
    let base_url = call.body.base_url.given().map(address);
    let patch = store::ProviderPatch {
        name: call.body.name.given(),
        kind: call.body.kind.given(),
        base_url: None,
        api_key: call.body.api_key.given().map(|key| key.map(trimmed)),
        prices: prices.as_ref().map(Document::to_string),
    };
    let (url, key) = (base_url.as_ref().and_then(Option::as_deref), patch.api_key.as_ref().and_then(Option::as_ref));
    check(patch.name.as_ref(), url, key, prices.as_ref()).await?;
    Problem::stop_if(call.query)?;
    // It is tried again only when another edit came in between.
    loop {
        let old = store::get(call.tenant.clone(), call.id.clone()).await?;
        let base_url = Some(next_address(&old, patch.kind.unwrap_or(old.kind), base_url.clone())?);
        let (based_on, patch) = ((old.kind, old.base_url), store::ProviderPatch { base_url, ..patch.clone() });
        if let Some(saved) = store::update(call.tenant.clone(), old.id, based_on, patch, call.if_match.clone()).await? {
            return Ok(show(saved));
        }
    }
}

/// One vendor's address does not outlast a change to another's kind, since that one's key would be sent there.
fn next_address(old: &store::Provider, kind: ProviderKind, given: Option<Option<String>>) -> Result<String> {
    let changes_vendor = vendor_url(kind) != vendor_url(old.kind);
    let leaves_vendor = changes_vendor && origin::same(&old.base_url, vendor_url(old.kind));
    match given {
        Some(Some(url)) if !(leaves_vendor && url == old.base_url) => Ok(url),
        None if !changes_vendor => Ok(old.base_url.clone()),
        None if !leaves_vendor => {
            Err(Problem::invalid("base_url", "must be given with another vendor's kind: null for that vendor's own"))
        }
        _ => Ok(vendor_url(kind).to_owned()),
    }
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
