//! What a visitor writes and reads.

use recado_api::threads::SentFile;
use recado_api::web_chat::*;
use recado_api::{Nothing, Time};
use recado_channels::web;
use recado_store_client::visits::{self, Admission, Upload, Visit};
use recado_types::conversation::{Contact, Entry, LinkedFile, MenuOption, RichContent};
use recado_types::incoming::{Arrival, Transfer};
use recado_web::{Checks, Problem, RawCall, RequestId, Response, Result, input, respond_json, share};
use recado_worker::Worker;

use super::random;
use crate::visits::{Door, share_of};
use crate::webhook::wake;

pub async fn send(door: Door, call: RawCall<SendVisitorMessage>) -> Result<Response> {
    let (visitor, mut checks) = (door.visitor(&call.headers)?, Checks::default());
    let NewVisitorMessage { text, choice, id, spoken } = input::decode(input::object(&call.body)?, &[])?;
    checks.text("text", &text, LONGEST_VISITOR_TEXT);
    checks.name("choice", &choice);
    checks.name("id", &id);
    checks.finish()?;
    let (id, debounce) = (message_id(&visitor, id)?, choice.is_none() && spoken != Some(true));
    accept(door, Arrival { choice, ..Arrival::new(visitor, Some(id), text) }, debounce, None, call.request_id).await
}

pub async fn send_file(door: Door, call: RawCall<SendVisitorFile>) -> Result<Response> {
    let (visitor, VisitorFile { filename, id }, mut checks) =
        (door.visitor(&call.headers)?, call.query, Checks::default());
    checks.name("id", &id);
    checks.finish()?;
    let id = message_id(&visitor, id)?;
    let upload = web::upload(visitor, id, &filename, &call.body);
    let (arrival, mime) = upload.ok_or_else(|| Problem::invalid("", "The body must be a JPEG, a PNG or a PDF."))?;
    accept(door, arrival, true, Some(Upload { mime: mime.into(), bytes: call.body.into() }), call.request_id).await
}

/// It names the visitor, or one could keep out another's message by using its id first.
fn message_id(visitor: &Contact, own: Option<String>) -> Result<String> {
    let own = own.map_or_else(|| random().map(hex::encode), Ok)?;
    Ok(serde_json::json!([visitor.user_id, own]).to_string())
}

async fn accept(
    door: Door,
    arrival: Arrival,
    debounce: bool,
    upload: Option<Upload>,
    request_id: RequestId,
) -> Result<Response> {
    let worker = Worker::new(request_id).await?;
    let visit = Visit {
        arrival,
        debounce: debounce && !worker.is_inline(),
        transfer: Transfer::Impossible,
        trail: Vec::new(),
        upload,
    };
    match door.accept(visit).await? {
        Admission::Accepted(mark) => {
            worker.launch(async move { wake(worker, &door.channel.tenant, &mark.wake_up).await }).await
        }
        Admission::Repeated => {}
        Admission::TooMany(wait_ms) => {
            let detail = |seconds: &str| {
                format!("There have been too many messages, and this one was not kept. Send it again in {seconds} s.")
            };
            return Err(Problem::rate_limited(wait_ms, detail));
        }
    }
    respond_json(202, &Nothing {})
}

pub async fn list(door: Door, call: RawCall<ListVisitorMessages>) -> Result<Response> {
    let (visitor, channel) = (door.visitor(&call.headers)?, door.channel);
    let after = call.query.after.map(|after| after.min(u32::MAX.into()));
    let read = async || visits::read(channel.tenant, door.kind.name().into(), channel.id, visitor, after).await;
    let view = share::compute(&share_of(&call.id), read).await?;
    // Where nothing else may serve the timers, a visitor who waits does.
    if view.busy {
        let worker = Worker::new(call.request_id).await?;
        worker.launch(worker.heal()).await;
    }
    respond_json(200, &VisitorMessages { data: view.entries.into_iter().map(show).collect(), typing: view.busy })
}

fn show(Entry { seq, source, text, rich, created_at, .. }: Entry) -> VisitorMessage {
    let rich = rich.and_then(|rich| match rich {
        RichContent::Menu(menu) => {
            let choices = menu.options.into_iter().map(|MenuOption { id, label }| Choice { id, label }).collect();
            Some(VisitorRich { text: menu.body, choices, file: None })
        }
        RichContent::File(LinkedFile { kind, url, filename, caption }) => Some(VisitorRich {
            text: caption.unwrap_or_default(),
            choices: Vec::new(),
            file: Some(SentFile { kind, filename, url }),
        }),
        _ => None,
    });
    VisitorMessage { seq, source, text, rich, created_at: Time(created_at) }
}
