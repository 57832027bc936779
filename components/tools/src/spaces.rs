//! The same tools under `/api/v1`, where ids are bare UUIDs and answers are wrapped.

use recado_api::tools::{CreateSpaceTool, DeleteSpaceTool, GetSpaceTool, ListSpaceTools, Tool, UpdateSpaceTool};
use recado_api::{List, Wrapped};
use recado_store_client::tools as store;
use recado_tools::draft::Format;
use recado_web::{Call, Result, variables};

use crate::records;

const ID_PREFIX: &str = "tool_";

pub async fn create(call: Call<CreateSpaceTool>) -> Result<Wrapped<Tool>> {
    records::save(call.tenant, None, call.body.0, Format::Recipe).await.map(wrapped)
}

pub async fn list(call: Call<ListSpaceTools>) -> Result<List<Tool>> {
    let page = records::page(call.tenant, call.query, call.page).await?;
    Ok(List::of(page.data, page.next_cursor, in_space))
}

pub async fn get(call: Call<GetSpaceTool>) -> Result<Wrapped<Tool>> {
    let tool = store::get(call.tenant, stored_id(&call.id), call.query.revision).await?;
    records::read(tool, &variables::address_guard().await?).map(wrapped)
}

pub async fn update(call: Call<UpdateSpaceTool>) -> Result<Wrapped<Tool>> {
    records::revise(call.tenant, stored_id(&call.id), call.body.0, &call.if_match).await.map(wrapped)
}

pub async fn delete(call: Call<DeleteSpaceTool>) -> Result<()> {
    Ok(store::delete(call.tenant, stored_id(&call.id)).await?)
}

fn stored_id(id: &str) -> String {
    format!("{ID_PREFIX}{}", bare(id))
}

fn bare(id: &str) -> &str {
    id.strip_prefix(ID_PREFIX).unwrap_or(id)
}

fn in_space(tool: Tool) -> Tool {
    Tool { id: bare(&tool.id).to_owned(), sync_status: Some("synced".into()), ..tool }
}

fn wrapped(tool: Tool) -> Wrapped<Tool> {
    Wrapped { data: in_space(tool) }
}
