//! One turn at once, with its reply in the response.

use recado_api::messages::{Chat, ChatReply};
use recado_channels::Kind;
use recado_store_client::inbox;
use recado_store_client::threads;
use recado_types::conversation::Contact;
use recado_types::incoming::Arrival;
use recado_types::run::Rehearsal;
use recado_web::{Call, Checks, Problem, Result, now};
use recado_worker::{Worker, screen};

use crate::messages::LONGEST_TEXT;

/// How often to look again while another request has the thread, or the tenant has no free slot.
const POLL_MS: i64 = 100;
const LONGEST_WAIT_MS: i64 = 120_000;

pub async fn chat(call: Call<Chat>) -> Result<ChatReply> {
    let (tenant, body) = (call.tenant, call.body);
    let mut checks = Checks::default();
    checks.name("contact", &body.contact);
    checks.name("contact_name", &body.contact_name);
    checks.text("text", &body.text, LONGEST_TEXT);
    checks.finish()?;

    let contact = Kind::Chat.channel().contact(body.contact.trim()).unwrap_or(Contact::UNKNOWN);
    let rehearsal = Rehearsal {
        version_id: body.agent_version_id,
        tool_mocks: serde_json::to_string(&body.tool_mocks).map_err(Problem::internal)?,
        tool_recordings: serde_json::to_string(&body.tool_recordings).map_err(Problem::internal)?,
        live_tools: body.live_tools.unwrap_or(true),
        clock: body.now.map(|time| time.0),
    };
    let worker = Worker::new(call.request_id).await?;
    let screening = screen(&tenant, body.text.clone()).await;
    let arrival =
        Arrival { screening, ..Arrival::new(Contact { name: body.contact_name, ..contact }, None, body.text) };
    let mark = inbox::accept_chat(tenant.clone(), call.id, arrival, rehearsal).await?;

    let give_up_at = now() + LONGEST_WAIT_MS;
    let outcome = loop {
        worker.work(&tenant, &mark.thread_id, 0).await;
        let outcome = inbox::read_chat_outcome(tenant.clone(), mark.clone()).await?;
        if !outcome.pending {
            break outcome;
        }
        if now() > give_up_at || !worker.has_time_for_a_job() || !worker.sleep_until(now() + POLL_MS).await {
            let detail = format!(
                "The turn is taking long and goes on. Its reply will be in the transcript of {}.",
                mark.thread_id
            );
            return Err(Problem::new(504, "turn_pending", detail));
        }
    };
    let run = match outcome.run_id {
        Some(run_id) => {
            Some(recado_web::views::run(threads::get_run(tenant, mark.thread_id.clone(), run_id).await?, &call.actor))
        }
        None => None,
    };
    worker.launch(worker.heal()).await;
    Ok(ChatReply { thread_id: mark.thread_id, replies: outcome.replies, muted_reason: outcome.muted_reason, run })
}
