//! The tenant and its connections as `/api/v1` shows them: ids are bare UUIDs, and answers are wrapped.

use recado_api::connections::*;
use recado_api::tenants::{ListSpaces, TenantSummary};
use recado_api::{List, Wrapped};
use recado_store_client::tenants;
use recado_web::{Call, Result, Router};

use crate::connections;

const CONNECTION_PREFIX: &str = "con_";

pub fn routes(router: Router) -> Router {
    router.serve(list_spaces).serve(create).serve(list).serve(get).serve(update).serve(delete)
}

async fn list_spaces(call: Call<ListSpaces>) -> Result<List<TenantSummary>> {
    let tenant = tenants::get(call.tenant).await?;
    let space = TenantSummary { id: bare(&tenant.id).to_owned(), name: tenant.name, slug: tenant.slug };
    Ok(List { data: vec![space], next_cursor: None })
}

async fn create(call: Call<CreateSpaceConnection>) -> Result<Wrapped<Connection>> {
    Ok(Wrapped { data: show(connections::create(call.tenant, call.body, Default::default()).await?) })
}

async fn list(call: Call<ListSpaceConnections>) -> Result<List<Connection>> {
    let page = connections::list(call.tenant, call.page).await?;
    Ok(List::of(page.data, page.next_cursor, show))
}

async fn get(call: Call<GetSpaceConnection>) -> Result<Wrapped<Connection>> {
    Ok(Wrapped { data: show(connections::get(call.tenant, prefixed(&call.id)).await?) })
}

async fn update(call: Call<UpdateSpaceConnection>) -> Result<Wrapped<Connection>> {
    Ok(Wrapped {
        data: show(
            connections::update(call.tenant, prefixed(&call.id), call.body, Default::default(), call.if_match).await?,
        ),
    })
}

async fn delete(call: Call<DeleteSpaceConnection>) -> Result<()> {
    connections::delete(call.tenant, prefixed(&call.id)).await
}

fn show(connection: Connection) -> Connection {
    Connection { id: bare(&connection.id).to_owned(), ..connection }
}

fn bare(id: &str) -> &str {
    id.split_once('_').map_or(id, |(_, uuid)| uuid)
}

fn prefixed(id: &str) -> String {
    format!("{CONNECTION_PREFIX}{}", id.strip_prefix(CONNECTION_PREFIX).unwrap_or(id).to_ascii_lowercase())
}
