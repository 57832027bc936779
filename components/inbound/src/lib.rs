//! Webhooks, chat, messages and the tick: whatever makes an agent or a person speak.

mod alerts;
mod chat;
mod desk;
mod host;
mod media;
mod messages;
mod recent_secrets;
mod shared_webhook;
mod templates;
mod tick;
mod webhook;
mod webhook_notes;

use recado_api::Nothing;
use recado_api::alerts::TestAlert;
use recado_api::approvals::{Approve, Reject};
use recado_api::channel::{
    ReceiveSharedWebhook, ReceiveWebhook, Tick, TickByToken, VerifySharedWebhook, VerifyWebhook,
};
use recado_api::internal::{CheckHost, WakeClock};
use recado_api::messages::{Chat, GetMedia, RetryMessage, SendBusinessMessage, SendHumanReply};
use recado_api::push::GetPushKey;
use recado_api::templates::{CreateTemplate, ListTemplates, ListThreadTemplates, PreviewTemplate};
use recado_api::threads::{AnswerQuestions, ReactivateThread};
use recado_channels::Kind;
use recado_web::Router;

recado_web::component!(
    Router::new()
        .serve_raw::<VerifyWebhook>(webhook::handshake)
        .serve_raw::<ReceiveWebhook>(async |call| webhook::receive(Kind::WhatsApp, call).await)
        .vetted(|headers, path| Box::pin(webhook::vet(Kind::WhatsApp, headers, path)))
        .serve_raw::<VerifySharedWebhook>(shared_webhook::handshake)
        .serve_raw::<ReceiveSharedWebhook>(async |call| shared_webhook::receive(Kind::WhatsApp, call).await)
        .vetted(|headers, _| Box::pin(shared_webhook::vet(Kind::WhatsApp, headers)))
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
