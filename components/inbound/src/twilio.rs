//! Twilio's webhook. Each request is answered with what to say, and with the address of the next.

use futures::channel::mpsc::UnboundedReceiver;
use recado_api::calls::ReceiveTwilioCall;
use recado_channels::Kind;
use recado_channels::call::{Answer, LONGEST_WAIT, Next};
use recado_channels::twilio_voice::{Asked, LANGUAGE, LONGEST_REQUEST, Twiml, Webhook, is_signed};
use recado_config::params::Notice;
use recado_store_client::inbox::WebhookFate;
use recado_types::Named;
use recado_types::common::Language;
use recado_web::{Problem, RawCall, Response, Result, Router, now, respond, share, variables};
use recado_worker::{Heard, Worker};

use crate::calls::{LONGEST_SILENCE, Phrases, REASSURE_EVERY, next_heard};
use crate::visits::{Door, share_of};
use crate::webhook_notes;

/// The caller is asked this many times whether they are there.
const MOST_SILENCES: u64 = 2;

pub fn routes(router: Router) -> Router {
    router.serve_raw(receive)
}

async fn receive(call: RawCall<ReceiveTwilioCall>) -> Result<Response> {
    let url = format!("{}/webhooks/twilio/{}", variables::public_url().await?, call.id);
    let (door, worker) = (enter(&call, &url).await?, Worker::new(call.request_id).await?);
    let Webhook { contact, step, asked } = Webhook::read(&call.raw_query, &call.body, &door.config)?;
    // Twilio speaks one language for the whole call.
    let language = LANGUAGE.text(&door.config).and_then(|locale| Language::from_name(locale.get(..2)?));
    let phrases = Phrases::of(&door, language, &contact);
    let twiml = Twiml { config: &door.config, url: &url, language: phrases.language, step };
    let body = match asked {
        Asked::Greeting => twiml.listen(&[phrases.greeting(&door)], 0),
        Asked::Silence if step.silences < MOST_SILENCES => {
            twiml.listen(&[phrases.say(Notice::StillThere)], step.silences + 1)
        }
        Asked::Silence => twiml.then(&[phrases.say(Notice::Goodbye)], Next::HangUp),
        Asked::Nothing => twiml.then(&[], Next::HangUp),
        Asked::Answer(arrival, transfer) => {
            answer(&twiml, &phrases, worker, door.hear(worker, *arrival, transfer, Vec::new()).await).await
        }
        Asked::Rest(_) if step.waits.is_some_and(|(_, waits)| waits as i64 * REASSURE_EVERY > LONGEST_WAIT) => {
            answer(&twiml, &phrases, worker, None).await
        }
        Asked::Rest(so_far) => {
            answer(&twiml, &phrases, worker, worker.attend_again(door.line(contact), so_far).await).await
        }
    };
    Ok(respond(200, "text/xml; charset=utf-8", body))
}

async fn enter(call: &RawCall<ReceiveTwilioCall>, url: &str) -> Result<Door> {
    let refusal = || {
        Problem::unauthorized(
            "X-Twilio-Signature does not sign this request to the channel's webhook_url with its auth_token.",
        )
    };
    let door = Door::open_or(Kind::TwilioVoice, &call.id, refusal).await?;
    let url = if call.raw_query.is_empty() { url.to_owned() } else { format!("{url}?{}", call.raw_query) };
    let is_signed =
        share::compute(&share_of(&call.id), async || is_signed(&door.config, &call.headers, &url, &call.body)).await;
    webhook_notes::note(
        &door.channel.tenant,
        &call.id,
        if is_signed { WebhookFate::Accepted } else { WebhookFate::Refused },
    )
    .await;
    if is_signed { Ok(door) } else { Err(refusal()) }
}

/// The whole answer, or else filler and a request to come back. Inline, the turn would stop with the response.
async fn answer(
    twiml: &Twiml<'_>,
    phrases: &Phrases,
    worker: Worker,
    mut heard: Option<UnboundedReceiver<Heard>>,
) -> String {
    let patience = match twiml.step.waits {
        _ if worker.is_inline() => LONGEST_REQUEST,
        Some(_) => REASSURE_EVERY,
        None => LONGEST_SILENCE,
    };
    let (mut words, mut so_far, until) = (Vec::new(), None::<Answer>, now() + patience);
    while let Some(heard) = heard.as_mut() {
        match (next_heard(heard, until - now()).await, so_far) {
            (Some(Heard::End(Some(next))), _) => return twiml.then(&words, next),
            (Some(Heard::Words(more, answer, _)), _) => {
                words.extend(more);
                if !words.is_empty() && !answer.has_reply && !worker.is_inline() {
                    return twiml.wait(&words, answer);
                }
                so_far = Some(answer);
            }
            (None, Some(answer)) if words.is_empty() => return twiml.wait(&[phrases.say(Notice::Filler)], answer),
            (None, Some(answer)) => return twiml.wait(&words, answer),
            (Some(Heard::End(None)), _) | (None, None) => break,
        }
    }
    // A person may still help, where Recado cannot.
    twiml.then(&[phrases.say(Notice::Busy)], if twiml.can_transfer() { Next::Transfer } else { Next::HangUp })
}
