//! What people and the business's systems say.

use recado_api::messages::{RetryMessage, SendBusinessMessage, SendHumanReply};
use recado_api::threads::TranscriptEntry;
use recado_channels::Kind;
use recado_store_client::inbox::{self, Queued};
use recado_store_client::threads;
use recado_types::conversation::{EntryKind, Source, Utterance};
use recado_web::{Call, Checks, Problem, RequestId, Result};
use recado_worker::Worker;
use serde_json::Value;

pub const LONGEST_TEXT: usize = 64 << 10;
const LONGEST_CONTEXT: usize = 4000;

pub fn check_text(checks: &mut Checks, text: &String, longest: usize) {
    if text.trim().is_empty() {
        checks.refuse("text", "must not be empty");
    }
    checks.length("text", text, longest);
}

/// People and systems write in the channel's own markup, so their text is only split.
fn parts(kind: Kind, text: &str) -> Vec<Utterance> {
    kind.channel()
        .split(text)
        .into_iter()
        .map(|text| Utterance { kind: EntryKind::Text, text, rich: None, for_model: true })
        .collect()
}

pub fn human_source(checks: &mut Checks, source: Option<Source>) -> Source {
    let source = source.unwrap_or(Source::HumanApi);
    if !matches!(source, Source::HumanApi | Source::HumanPortal) {
        checks.refuse("source", "must be HUMAN_API or HUMAN_PORTAL");
    }
    source
}

pub async fn reply(call: Call<SendHumanReply>) -> Result<TranscriptEntry> {
    let mut checks = Checks::default();
    let source = human_source(&mut checks, call.body.source);
    check_text(&mut checks, &call.body.text, LONGEST_TEXT);
    checks.finish()?;
    let thread = threads::get_thread(call.tenant.clone(), call.id.clone()).await?;
    let parts = parts(Kind::named(&thread.channel), &call.body.text);
    let queued = inbox::queue_human_reply(call.tenant.clone(), call.id, source, parts, call.body.seen_revision).await?;
    send(queued, call.tenant, call.request_id).await
}

pub async fn retry(call: Call<RetryMessage>) -> Result<TranscriptEntry> {
    let queued = inbox::queue_retry(call.tenant.clone(), call.id, call.path.get("message_id").to_owned()).await?;
    send(queued, call.tenant, call.request_id).await
}

pub async fn write_first(call: Call<SendBusinessMessage>) -> Result<TranscriptEntry> {
    // Only a number's binding can write first.
    let (body, kind, mut checks) = (call.body, Kind::WhatsApp, Checks::default());
    let parts = match (&body.text, body.template.map(|template| kind.channel().template(&Value::Object(template)))) {
        (Some(text), None) => {
            check_text(&mut checks, text, LONGEST_TEXT);
            parts(kind, text)
        }
        (None, Some(Ok(template))) => vec![template],
        (None, Some(Err(errors))) => {
            checks.extend(errors);
            Vec::new()
        }
        _ => return Err(Problem::invalid("text", "give either text or template")),
    };
    let context = body.context.map(|context| context.as_str().map_or_else(|| context.to_string(), str::to_owned));
    checks.length("context", &context, LONGEST_CONTEXT);
    checks.finish()?;
    let not_a_contact =
        || Problem::invalid("contact", "must be a phone number with its country code, or a business-scoped user id");
    let contact = kind.channel().contact(&body.contact).ok_or_else(not_a_contact)?;
    let queued = inbox::queue_business_message(call.tenant.clone(), call.id, contact, parts, context).await?;
    send(queued, call.tenant, call.request_id).await
}

async fn send(Queued { thread_id, entries }: Queued, tenant: String, request_id: RequestId) -> Result<TranscriptEntry> {
    let first = entries.into_iter().next().ok_or_else(|| Problem::invalid("text", "must not be empty"))?;
    let (shown, worker) = (recado_web::views::entry(&thread_id, first), Worker::new(request_id).await?);
    worker.launch(async move { worker.flush(&tenant, &thread_id).await }).await;
    Ok(shown)
}
