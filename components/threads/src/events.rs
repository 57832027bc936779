use recado_api::events::{Event, GetEvent, ListEvents};
use recado_api::{List, Order};
use recado_store_client::events::{self, EventFilter};
use recado_web::{Call, Result};

pub async fn list(call: Call<ListEvents>) -> Result<List<Event>> {
    let query = call.query;
    let newest_first = query.order == Some(Order::Desc);
    let filter = EventFilter { thread_id: query.thread_id, kind: query.kind, after: query.after, newest_first };
    let page = events::list_events(call.tenant, filter, call.page).await?;
    Ok(List::of(page.events, page.next_cursor, recado_web::views::event))
}

pub async fn get(call: Call<GetEvent>) -> Result<Event> {
    Ok(recado_web::views::event(events::get_event(call.tenant, call.id).await?))
}
