//! What people and the business's systems say.

use recado_api::messages::{RetryMessage, SendBusinessMessage, SendHumanReply, Written};
use recado_api::threads::TranscriptEntry;
use recado_api::{Object, Time};
use recado_channels::Kind;
use recado_store_client::inbox::{self, Queued, Saying};
use recado_store_client::schedule::{self, Order};
use recado_store_client::templates::Sender;
use recado_store_client::threads;
use recado_types::common::{Person, Timestamp};
use recado_types::conversation::{EntryKind, Source, Utterance};
use recado_types::scheduling::Draft;
use recado_web::{Call, Checks, Problem, RequestId, Result, now, views};
use recado_worker::Worker;
use serde_json::Value;

use crate::templates;

pub const LONGEST_TEXT: usize = 64 << 10;
const LONGEST_CONTEXT: usize = 4000;
const DAY: Timestamp = 86_400_000;
const FURTHEST: Timestamp = 731 * DAY;
/// The caller's clock may lag, or its request may have been retried.
const JUST_PAST: Timestamp = 10 * 60_000;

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

/// A text or a template, whichever was given.
enum Words {
    Text(String),
    Template(Object),
}

impl Words {
    fn read(text: Option<String>, template: Option<Object>, checks: &mut Checks) -> Result<Self> {
        match (text, template) {
            (Some(text), None) => {
                checks.text("text", &text, LONGEST_TEXT);
                Ok(Self::Text(text))
            }
            (None, Some(template)) => Ok(Self::Template(template)),
            _ => Err(Problem::invalid("text", "give either text or template")),
        }
    }

    async fn into_saying(self, worker: Worker, tenant: &str, kind: Kind, sender: Sender, by: Person) -> Result<Saying> {
        match self {
            Self::Text(text) => Ok(Saying { parts: parts(kind, &text), is_marketing: false, by }),
            Self::Template(template) => {
                let filled =
                    templates::fill(worker, tenant, sender, template).await?.approved().map_err(templates::refused)?;
                Ok(Saying { is_marketing: filled.is_marketing(), parts: vec![filled.utterance], by })
            }
        }
    }

    /// A template need not be approved until its time comes.
    async fn into_draft(self, worker: Worker, tenant: &str, kind: Kind, sender: Sender) -> Result<Draft> {
        match self {
            Self::Text(text) if parts(kind, &text).len() > 1 => Err(Problem::invalid(
                "text",
                format_args!("must be at most {} characters to be scheduled", kind.rules().longest_text),
            )),
            Self::Text(text) => Ok(Draft::Text(text)),
            Self::Template(template) => {
                templates::fill(worker, tenant, sender, template.clone()).await?;
                Ok(Draft::Template(Value::Object(template).to_string()))
            }
        }
    }
}

pub async fn reply(call: Call<SendHumanReply>) -> Result<TranscriptEntry> {
    let (body, mut checks) = (call.body, Checks::default());
    let source = human_source(&mut checks, body.source);
    let words = Words::read(body.text, body.template, &mut checks)?;
    checks.finish()?;
    let kind = Kind::named(&threads::get_thread(call.tenant.clone(), call.id.clone()).await?.channel);
    let worker = Worker::new(call.request_id).await?;
    let saying =
        words.into_saying(worker, &call.tenant, kind, Sender::Thread(call.id.clone()), call.actor.person()).await?;
    let queued = inbox::queue_human_reply(call.tenant.clone(), call.id, source, saying, body.seen_revision).await?;
    send(queued, call.tenant, call.request_id).await
}

pub async fn retry(call: Call<RetryMessage>) -> Result<TranscriptEntry> {
    let queued =
        inbox::queue_retry(call.tenant.clone(), call.id, call.path.get("message_id").to_owned(), call.actor.person())
            .await?;
    send(queued, call.tenant, call.request_id).await
}

pub async fn write_first(call: Call<SendBusinessMessage>) -> Result<Written> {
    // Only a number's binding can write first.
    let (tenant, body, kind, mut checks) = (call.tenant, call.body, Kind::WhatsApp, Checks::default());
    let words = Words::read(body.text, body.template, &mut checks)?;
    let context = body.context.map(|context| context.as_str().map_or_else(|| context.to_string(), str::to_owned));
    checks.length("context", &context, LONGEST_CONTEXT);
    checks.name("key", &body.key);
    let times = check_times(&mut checks, body.send_at, body.expires_at);
    checks.finish()?;
    let contact = recado_channels::typed_contact(&body.contact).map_err(|error| templates::refused(vec![error]))?;
    let (worker, sender) = (Worker::new(call.request_id).await?, Sender::Binding(call.id.clone()));
    if let Some([send_at, expires_at]) = times {
        let draft = words.into_draft(worker, &tenant, kind, sender).await?;
        let order = Order { binding_id: call.id, contact, draft, context, key: body.key, send_at, expires_at };
        return Ok(Written::Scheduled(Box::new(views::scheduled(schedule::add(tenant, order).await?))));
    }
    let saying = words.into_saying(worker, &tenant, kind, sender, call.actor.person()).await?;
    let queued = inbox::queue_business_message(tenant.clone(), call.id, contact, saying, context, body.key).await?;
    Ok(Written::Sent(Box::new(send(queued, tenant, call.request_id).await?)))
}

/// When to send it and when to give up, if it is to be scheduled.
fn check_times(checks: &mut Checks, send_at: Option<Time>, expires_at: Option<Time>) -> Option<[Timestamp; 2]> {
    if send_at.is_none() && expires_at.is_some() {
        checks.refuse("expires_at", "goes with send_at");
    }
    let Time(send_at) = send_at?;
    let expires_at = expires_at.map_or(send_at + DAY, |Time(at)| at);
    if send_at < now() - JUST_PAST {
        checks.refuse("send_at", "is in the past: leave it out to send now");
    } else if send_at > now() + FURTHEST {
        checks.refuse("send_at", "must be within two years");
    } else if expires_at <= send_at {
        checks.refuse("expires_at", "must be after send_at");
    }
    Some([send_at, expires_at])
}

async fn send(Queued { thread_id, entries }: Queued, tenant: String, request_id: RequestId) -> Result<TranscriptEntry> {
    let first = entries.into_iter().next().ok_or_else(|| Problem::invalid("text", "must not be empty"))?;
    let (shown, worker) = (views::entry(&thread_id, first), Worker::new(request_id).await?);
    worker.launch(async move { worker.flush(&tenant, &thread_id).await }).await;
    Ok(shown)
}
