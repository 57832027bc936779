//! Webhooks, web chats, calls, chat, messages and the tick: whatever makes an agent or a person speak.

mod alerts;
mod calls;
mod chat;
mod desk;
mod host;
mod media;
mod messages;
mod recent_secrets;
mod shared_webhook;
mod templates;
mod tick;
mod twilio;
mod visits;
mod voice;
mod web_chat;
mod webhook;
mod webhook_notes;

use recado_api::Nothing;
use recado_api::alerts::TestAlert;
use recado_api::approvals::{Approve, Reject};
use recado_api::internal::{CheckHost, WakeClock};
use recado_api::messages::{Chat, GetMedia, RetryMessage, SendBusinessMessage, SendHumanReply};
use recado_api::push::GetPushKey;
use recado_api::templates::{CreateTemplate, ListTemplates, ListThreadTemplates, PreviewTemplate};
use recado_api::threads::{AnswerQuestions, ReactivateThread};
use recado_api::webhooks::*;
use recado_channels::Kind;
use recado_web::Router;

/// The four routes of one of Meta's channels: a handshake and a webhook, for a tenant and for a shared app.
macro_rules! meta_webhooks {
    ($kind:ident: $verify:ident, $receive:ident, $verify_shared:ident, $receive_shared:ident) => {
        |router: Router| {
            router
                .serve_raw::<$verify>(async |call| webhook::handshake(Kind::$kind, call).await)
                .serve_raw::<$receive>(async |call| webhook::receive(Kind::$kind, call).await)
                .vetted(|headers, path| Box::pin(webhook::vet(Kind::$kind, headers, path)))
                .serve_raw::<$verify_shared>(async |call| shared_webhook::handshake(Kind::$kind, call).await)
                .serve_raw::<$receive_shared>(async |call| shared_webhook::receive(Kind::$kind, call).await)
                .vetted(|headers, _| Box::pin(shared_webhook::vet(Kind::$kind, headers)))
        }
    };
}

const CHANNELS: [fn(Router) -> Router; 6] = [
    meta_webhooks!(WhatsApp: VerifyWebhook, ReceiveWebhook, VerifySharedWebhook, ReceiveSharedWebhook),
    meta_webhooks!(Messenger: VerifyMessenger, ReceiveMessenger, VerifySharedMessenger, ReceiveSharedMessenger),
    meta_webhooks!(Instagram: VerifyInstagram, ReceiveInstagram, VerifySharedInstagram, ReceiveSharedInstagram),
    web_chat::routes,
    voice::routes,
    twilio::routes,
];

recado_web::component!(
    CHANNELS
        .into_iter()
        .fold(Router::new(), |router, add| add(router))
        .serve::<Tick>(tick::by_operator)
        .serve::<TickByToken>(tick::by_token)
        .serve::<WakeClock>(async |_| Ok(Nothing {}))
        .serve::<CheckHost>(host::check)
        .serve::<Chat>(chat::chat)
        .serve::<SendBusinessMessage>(messages::write_first)
        .serve::<SendHumanReply>(messages::reply)
        .serve::<RetryMessage>(messages::retry)
        .serve::<ListTemplates>(templates::list)
        .serve::<CreateTemplate>(templates::create)
        .serve::<PreviewTemplate>(templates::preview)
        .serve::<ListThreadTemplates>(templates::list_for_thread)
        .serve_raw::<GetMedia>(media::get)
        .serve::<ReactivateThread>(desk::reactivate)
        .serve::<AnswerQuestions>(desk::answer)
        .serve::<Approve>(desk::approve)
        .serve::<Reject>(desk::reject)
        .serve::<TestAlert>(alerts::test)
        .serve::<GetPushKey>(alerts::push_key)
        .keeping_clock(|| Box::pin(recado_worker::keep_clock()))
);
