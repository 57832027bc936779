//! What staff do that gives the agent something to say.

use recado_api::Operation;
use recado_api::approvals::{Approval, Approve, Reject};
use recado_api::threads::{AnswerQuestions, ReactivateThread, Thread};
use recado_store_client::{approvals, threads};
use recado_web::{Call, Checks, RequestId, Result, views};
use recado_worker::Worker;

use crate::messages::human_source;

const LONGEST_ANSWER: usize = 4000;

pub async fn reactivate(call: Call<ReactivateThread>) -> Result<Thread> {
    let actor = views::actor(&call.actor, call.body.reason, call.body.seen_revision)?;
    let answer_pending = call.body.answer_pending.unwrap_or(false);
    let thread = threads::reactivate_thread(call.tenant.clone(), call.id.clone(), actor, answer_pending).await?;
    if thread.busy {
        work_on(call.tenant, call.id, call.request_id).await?;
    }
    Ok(views::thread(thread, &call.actor))
}

pub async fn answer(call: Call<AnswerQuestions>) -> Result<Thread> {
    let (body, mut checks) = (call.body, Checks::default());
    let source = human_source(&mut checks, body.source);
    checks.text("text", &body.text, LONGEST_ANSWER);
    checks.finish()?;
    let actor = views::actor(&call.actor, None, body.seen_revision)?;
    let thread = threads::answer_questions(call.tenant.clone(), call.id.clone(), actor, source, body.text).await?;
    work_on(call.tenant, call.id, call.request_id).await?;
    Ok(views::thread(thread, &call.actor))
}

pub async fn approve(call: Call<Approve>) -> Result<Approval> {
    let seen = call.body.seen_revision;
    decide(call, true, None, seen).await
}

pub async fn reject(mut call: Call<Reject>) -> Result<Approval> {
    let reason = call.body.reason.take().filter(|reason| !reason.trim().is_empty());
    let seen = call.body.seen_revision;
    decide(call, false, reason, seen).await
}

async fn decide(
    call: Call<impl Operation>,
    approves: bool,
    reason: Option<String>,
    seen: Option<u64>,
) -> Result<Approval> {
    let decided =
        approvals::decide(call.tenant.clone(), call.id, approves, views::actor(&call.actor, reason, seen)?).await?;
    work_on(call.tenant, decided.thread_id.clone(), call.request_id).await?;
    Ok(views::approval(decided))
}

async fn work_on(tenant: String, thread_id: String, request_id: RequestId) -> Result<()> {
    let worker = Worker::new(request_id).await?;
    worker.launch(async move { worker.work(&tenant, &thread_id, 0).await }).await;
    Ok(())
}
