use recado_api::List;
use recado_api::scheduled::*;
use recado_store_client::schedule;
use recado_types::scheduling::ScheduledStatus;
use recado_web::{Call, Result, views};

pub async fn list(call: Call<ListScheduled>) -> Result<List<ScheduledMessage>> {
    let ScheduledFilter { status, kind, thread_id, binding_id, contact, key } = call.query;
    let status = status.unwrap_or(ScheduledStatus::Scheduled);
    let filter = schedule::ScheduledFilter { status, kind, thread_id, binding_id, contact, key };
    let page = schedule::list(call.tenant, filter, call.page).await?;
    Ok(List::of(page.items, page.next_cursor, views::scheduled))
}

pub async fn get(call: Call<GetScheduled>) -> Result<ScheduledMessage> {
    Ok(views::scheduled(schedule::get(call.tenant, call.id).await?))
}

pub async fn delete(call: Call<DeleteScheduled>) -> Result<()> {
    Ok(schedule::delete(call.tenant, call.id).await?)
}
