//! Webhooks, chat, messages and the tick: whatever makes an agent or a person speak.

mod alerts;
mod chat;
mod desk;
mod host;
mod media;
mod messages;
mod recent_secrets;
mod tick;
mod webhook;

use recado_api::Nothing;
use recado_api::alerts::TestAlert;
use recado_api::approvals::{Approve, Reject};
use recado_api::channel::{ReceiveWebhook, Tick, TickByToken, VerifyWebhook};
use recado_api::internal::{CheckHost, WakeClock};
use recado_api::messages::{Chat, GetMedia, RetryMessage, SendBusinessMessage, SendHumanReply};
use recado_api::push::GetPushKey;
use recado_api::threads::{AnswerQuestions, ReactivateThread};
use recado_channels::Kind;
use recado_web::Router;

recado_web::component!(
    Router::new()
        .serve_raw::<VerifyWebhook>(webhook::handshake)
        .serve_raw::<ReceiveWebhook>(async |call| webhook::receive(Kind::WhatsApp, call).await)
        .vetted(|headers, path| Box::pin(webhook::vet(Kind::WhatsApp, headers, path)))
        .serve::<Tick>(tick::by_operator)
        .serve::<TickByToken>(tick::by_token)
        .serve::<WakeClock>(async |_| Ok(Nothing {}))
        .serve::<CheckHost>(host::check)
        .serve::<Chat>(chat::chat)
        .serve::<SendBusinessMessage>(messages::write_first)
        .serve::<SendHumanReply>(messages::reply)
        .serve::<RetryMessage>(messages::retry)
        .serve_raw::<GetMedia>(media::get)
        .serve::<ReactivateThread>(desk::reactivate)
        .serve::<AnswerQuestions>(desk::answer)
        .serve::<Approve>(desk::approve)
        .serve::<Reject>(desk::reject)
        .serve::<TestAlert>(alerts::test)
        .serve::<GetPushKey>(alerts::push_key)
        .keeping_clock(|| Box::pin(recado_worker::keep_clock()))
);
