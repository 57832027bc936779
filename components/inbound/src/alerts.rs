//! The parts of alerts that need the worker or its cryptography.

use recado_alerts::push::Sender;
use recado_api::alerts::{AlertTestResult, TestAlert};
use recado_api::push::{GetPushKey, PushKey};
use recado_store_client::{alert_queue, alerts};
use recado_web::{Call, Problem, Result, share};
use recado_worker::Worker;

pub async fn test(call: Call<TestAlert>) -> Result<AlertTestResult> {
    let job = alert_queue::open_test(call.tenant.clone(), call.id.clone(), call.body.binding_id).await?;
    let outcome = Worker::new(call.request_id).await?.alert(&call.tenant, &job).await?;
    alert_queue::record_test(call.tenant, call.id, outcome.clone()).await?;
    Ok(AlertTestResult { delivered: outcome.error.is_none(), error: outcome.error })
}

pub async fn push_key(call: Call<GetPushKey>) -> Result<PushKey> {
    let sender = Sender::new(&alerts::open_push_key(call.tenant.clone()).await?).map_err(Problem::internal)?;
    Ok(PushKey { public_key: share::compute(&call.tenant, async || sender.public_key()).await })
}
