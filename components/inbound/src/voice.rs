//! The custom model of a voice platform.

use recado_api::calls::{CompleteChat, ListVoiceModels};
use recado_channels::call::{self, LONGEST_WAIT, Next};
use recado_channels::voice::{Asked, Completion, MODEL, Request};
use recado_channels::{Kind, same_token};
use recado_config::params::Notice;
use recado_web::http::HeaderMap;
use recado_web::{
    Call, Problem, RawCall, Response, Result, Router, bearer, input, now, respond_in_parts, respond_json, share, spawn,
};
use recado_worker::{Heard, Worker};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::calls::{LONGEST_SILENCE, Phrases, REASSURE_EVERY, next_heard};
use crate::visits::{Door, share_of};

pub fn routes(router: Router) -> Router {
    router.serve(models).serve_raw(complete).vetted(|headers, path| {
        Box::pin(async { enter(path.get("id"), headers).await.map(|door| share_of(&door.channel.id)) })
    })
}

async fn enter(id: &str, headers: &HeaderMap) -> Result<Door> {
    let refusal = || Problem::unauthorized("Send the channel's api_key as Authorization: Bearer.");
    let hash = hex::encode(Sha256::digest(bearer(headers).ok_or_else(refusal)?));
    let door = Door::open_or(Kind::Voice, id, refusal).await?;
    if same_token(&door.channel.key_hash, &hash) { Ok(door) } else { Err(refusal()) }
}

async fn models(call: Call<ListVoiceModels>) -> Result<recado_api::Object> {
    enter(&call.id, &call.headers).await?;
    let model = json!({ "id": MODEL, "object": "model", "created": 0, "owned_by": MODEL });
    Ok([("object".to_owned(), json!("list")), ("data".to_owned(), json!([model]))].into_iter().collect())
}

async fn complete(call: RawCall<CompleteChat>) -> Result<Response> {
    let (door, worker) = (enter(&call.id, &call.headers).await?, Worker::new(call.request_id).await?);
    let read = async || {
        Ok::<_, Problem>(Request::read(&call.headers, &Value::Object(input::object(&call.body)?), &door.config)?)
    };
    let mut request = share::compute(&share_of(&call.id), read).await?;
    let mut phrases = Phrases::of(&door, None, &call::contact(&door.config, "", request.caller_id.as_deref()));
    let (asked, streams) = (std::mem::replace(&mut request.asked, Asked::Nothing), request.streams);
    let mut completion = Completion::new(request, call.request_id.to_string(), now());
    if !streams {
        let next = answer(&door, worker, asked, &mut phrases, None, |words| _ = completion.say(words)).await;
        return respond_json(200, &completion.whole(next, &phrases.say(Notice::Filler)));
    }
    let (response, events) = respond_in_parts("text/event-stream");
    spawn(async move {
        let send = |event| _ = events.unbounded_send(event);
        send(completion.begin());
        let idle = completion.idle();
        // Only a write shows that the platform has closed the stream.
        let is_open = || events.unbounded_send(idle.clone()).is_ok();
        let say = |words: &str| completion.say(words).into_iter().for_each(send);
        let next = answer(&door, worker, asked, &mut phrases, Some(&is_open), say).await;
        send(completion.end(next, &phrases.say(Notice::Filler)));
    })
    .await;
    Ok(response)
}

/// With a `stream`, which tells whether it is still open, each of the words is spoken as it is said.
async fn answer(
    door: &Door,
    worker: Worker,
    asked: Asked,
    phrases: &mut Phrases,
    stream: Option<&dyn Fn() -> bool>,
    mut say: impl FnMut(&str),
) -> Next {
    let (arrival, transfer, trail) = match asked {
        Asked::Answer(arrival, transfer, trail) => (arrival, transfer, trail),
        Asked::Greeting => {
            say(&phrases.greeting(door));
            return Next::Listen;
        }
        Asked::Nothing => return Next::Listen,
    };
    let (give_up_at, mut fill_at) = (now() + LONGEST_WAIT, now() + LONGEST_SILENCE);
    let mut heard = door.hear(worker, *arrival, transfer, trail).await;
    while let Some(heard) = heard.as_mut().filter(|_| now() < give_up_at) {
        match next_heard(heard, fill_at - now()).await {
            Some(Heard::End(Some(next))) => return next,
            Some(Heard::End(None)) => break,
            Some(Heard::Words(words, _, language)) => {
                phrases.language = language.unwrap_or(phrases.language);
                fill_at = if words.is_empty() { fill_at } else { now() + REASSURE_EVERY };
                words.iter().for_each(|words| say(words));
                if words.is_empty() && stream.is_some_and(|is_open| !is_open()) {
                    return Next::Listen;
                }
            }
            None => {
                fill_at = now() + REASSURE_EVERY;
                stream.is_some().then(|| say(&phrases.say(Notice::Filler)));
            }
        }
    }
    say(&phrases.say(Notice::Busy));
    // A person may still help, where Recado cannot.
    Next::Transfer
}
