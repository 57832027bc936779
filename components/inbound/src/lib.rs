//! Channel webhooks, chat and messages: whatever makes an agent or a person speak.

mod chat;
mod messages;
mod updates;
mod webhook;

use recado_api::channel::{ReceiveWebhook, VerifyWebhook};
use recado_api::messages::{Chat, SendBusinessMessage, SendHumanReply};
use recado_api::threads::ReactivateThread;
use recado_web::Router;

recado_web::component!(
    Router::new()
        .serve_raw::<VerifyWebhook>(webhook::handshake)
        .serve_raw::<ReceiveWebhook>(webhook::receive)
        .serve::<Chat>(chat::chat)
        .serve::<SendBusinessMessage>(messages::write_first)
        .serve::<SendHumanReply>(messages::reply)
        .serve::<ReactivateThread>(messages::reactivate)
);
