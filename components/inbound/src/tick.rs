//! The call that stands in for a clock.

use recado_api::channel::{Tick, Ticked};
use recado_store_client::timers::{self, Work};
use recado_web::{Call, Result};
use recado_worker::Worker;

pub async fn tick(call: Call<Tick>) -> Result<Ticked> {
    let (worker, due) = (Worker::new(call.request_id).await?, timers::find_due(true).await?);
    let count = |is_it: fn(&Work) -> bool| due.iter().filter(|timer| is_it(&timer.work)).count() as u32;
    let ticked =
        Ticked { turns: count(|work| matches!(work, Work::Turn)), sends: count(|work| matches!(work, Work::Send)) };
    worker.launch(worker.serve(due)).await;
    Ok(ticked)
}
