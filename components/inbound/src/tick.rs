//! The calls that stand in for a clock.

use recado_api::webhooks::{Tick, TickByToken, Ticked};
use recado_channels::same_token;
use recado_store_client::timers::{self, Work};
use recado_web::{Call, Problem, RequestId, Result, variables};
use recado_worker::Worker;

pub async fn by_operator(call: Call<Tick>) -> Result<Ticked> {
    tick(call.request_id).await
}

pub async fn by_token(call: Call<TickByToken>) -> Result<Ticked> {
    if !same_token(variables::tick_token().await?, &call.query.token.unwrap_or_default()) {
        return Err(Problem::unauthorized("token must be the server's tick_token, and that must be set."));
    }
    tick(call.request_id).await
}

async fn tick(request_id: RequestId) -> Result<Ticked> {
    let (worker, due) = (Worker::for_tick(request_id).await?, timers::find_due(true).await?);
    let count = |is_it: fn(&Work) -> bool| due.iter().filter(|timer| is_it(&timer.work)).count() as u32;
    let ticked =
        Ticked { turns: count(|work| matches!(work, Work::Turn)), sends: count(|work| matches!(work, Work::Send)) };
    worker.launch(worker.serve(due)).await;
    Ok(ticked)
}
