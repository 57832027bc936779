use recado_api::connections::*;
use recado_api::{Document, DryRun, List, Time};
use recado_config::connection::{check_auth, check_headers};
use recado_store_client::connections as store;
use recado_web::{Call, Checks, Problem, Result, Router};
use serde_json::json;

use crate::trimmed;

pub fn routes(router: Router) -> Router {
    router
        .serve(async |call: Call<CreateConnection>| create(call.tenant, call.body, call.query).await)
        .serve(async |call: Call<ListConnections>| list(call.tenant, call.page).await)
        .serve(async |call: Call<GetConnection>| get(call.tenant, call.id).await)
        .serve(async |call: Call<UpdateConnection>| {
            update(call.tenant, call.id, call.body, call.query, call.if_match).await
        })
        .serve(async |call: Call<DeleteConnection>| delete(call.tenant, call.id).await)
}

pub async fn create(tenant: String, new: NewConnection, query: DryRun) -> Result<Connection> {
    let (base_url, auth, headers) = (trimmed(new.base_url), or_no_auth(new.auth), new.headers.unwrap_or_default());
    check(Some(&new.name), Some(&base_url), Some(&auth), Some(&headers)).await?;
    Problem::stop_if(query)?;
    let draft =
        store::ConnectionDraft { name: new.name, base_url, auth: auth.to_string(), headers: headers.to_string() };
    Ok(show(store::create(tenant, draft).await?))
}

pub async fn list(tenant: String, page: store::Page) -> Result<List<Connection>> {
    let page = store::list(tenant, page).await?;
    Ok(List::of(page.items, page.next_cursor, show))
}

pub async fn get(tenant: String, id: String) -> Result<Connection> {
    Ok(show(store::get(tenant, id).await?))
}

pub async fn update(
    tenant: String,
    id: String,
    body: ConnectionPatch,
    query: DryRun,
    if_match: Vec<i64>,
) -> Result<Connection> {
    let (auth, headers) = (body.auth.given().map(or_no_auth), body.headers.given().map(Option::unwrap_or_default));
    let patch = store::ConnectionPatch {
        name: body.name.given(),
        base_url: body.base_url.given().map(trimmed),
        auth: auth.as_ref().map(Document::to_string),
        headers: headers.as_ref().map(Document::to_string),
    };
    check(patch.name.as_ref(), patch.base_url.as_deref(), auth.as_ref(), headers.as_ref()).await?;
    Problem::stop_if(query)?;
    Ok(show(store::update(tenant, id, patch, if_match).await?))
}

pub async fn delete(tenant: String, id: String) -> Result<()> {
    Ok(store::delete(tenant, id).await?)
}

async fn check(
    name: Option<&String>,
    base_url: Option<&str>,
    auth: Option<&Document>,
    headers: Option<&Document>,
) -> Result<()> {
    let mut checks = Checks::default();
    checks.name("name", name);
    checks.url("base_url", base_url).await?;
    if let Some(Document(auth)) = auth {
        checks.extend(check_auth(auth).errors);
        checks.url("auth.token_url", auth["token_url"].as_str()).await?;
    }
    if let Some(Document(headers)) = headers {
        checks.extend(check_headers(headers).errors);
    }
    checks.finish()
}

fn or_no_auth(auth: Option<Document>) -> Document {
    auth.unwrap_or_else(|| Document(json!({ "type": "none" })))
}

fn show(connection: store::Connection) -> Connection {
    Connection {
        id: connection.id,
        name: connection.name,
        base_url: connection.base_url,
        auth: Document::read(&connection.auth),
        headers: Document::read(&connection.headers),
        created_at: Time(connection.created_at),
        updated_at: Time(connection.updated_at),
    }
}
