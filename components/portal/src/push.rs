//! Lets the page's script subscribe its browser to the tenant's push alerts.

use recado_api::push::{CreatePushSubscription, DeletePushSubscription, GetPushKey};
use serde_json::json;

use crate::Result;
use crate::session::Visit;
use crate::view::respond;

const TEXT: &str = "text/plain";

pub async fn key(v: &Visit) -> Result {
    Ok(respond(200, TEXT, v.api.get::<GetPushKey>(&[], &[]).await?.public_key))
}

/// Answers with the subscription's id.
pub async fn subscribe(v: &Visit) -> Result {
    let keys = json!({"p256dh": v.form.get("p256dh"), "auth": v.form.get("auth")});
    let subscription = json!({"endpoint": v.form.get("endpoint"), "keys": keys, "language": v.l.code()});
    Ok(respond(200, TEXT, v.api.send::<CreatePushSubscription>(&[], &subscription).await?.id))
}

pub async fn unsubscribe(v: &Visit, id: &str) -> Result {
    match v.api.get::<DeletePushSubscription>(&[id], &[]).await {
        Err(problem) if problem.status != 404 => Err(problem),
        _ => Ok(respond(204, TEXT, "")),
    }
}
