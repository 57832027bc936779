//! The tick: overdue turns, the outbox, event webhooks and housekeeping.

use recado_api::channel::{Tick, Ticked};
use recado_runtime::Runtime;
use recado_runtime::backlog::GRACE_MS;
use recado_store_client::backlog;
use recado_web::{Call, Result, Router};

recado_web::component!(Router::new().serve::<Tick>(tick));

async fn tick(call: Call<Tick>) -> Result<Ticked> {
    let runtime = Runtime::new(call.request_id).await?;
    let overdue = backlog::find_overdue(GRACE_MS, true).await?;
    let ticked = Ticked { turns: overdue.turns.len() as u32, sends: overdue.sends.len() as u32 };
    runtime.launch(runtime.take_up(overdue, true)).await;
    Ok(ticked)
}
