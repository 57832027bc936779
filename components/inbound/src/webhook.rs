//! Meta's webhook: verify, store, acknowledge, and only then work.

use futures::future::{join, join_all};
use recado_api::channel::{ReceiveWebhook, VerifyWebhook};
use recado_runtime::Runtime;
use recado_store_client::inbox::{self, NumberCredentials, NumberUpdates, WakeUp};
use recado_web::{Problem, RawCall, Response, Result, respond};
use recado_whatsapp::{signature, webhook};

use crate::updates;

pub async fn handshake(call: RawCall<VerifyWebhook>) -> Result<Response> {
    let numbers = inbox::credentials(call.path.get("tenant_id").to_owned()).await?;
    let query = call.query;
    let token = query.verify_token.filter(|token| !token.is_empty() && query.mode.as_deref() == Some("subscribe"));
    if !token.is_some_and(|token| numbers.iter().any(|number| signature::same_token(&number.verify_token, &token))) {
        return Err(Problem::new(
            403,
            "forbidden",
            "hub.mode must be subscribe, and hub.verify_token one of the tenant's numbers'.",
        ));
    }
    Ok(respond(200, "text/plain", query.challenge.unwrap_or_default()))
}

pub async fn receive(call: RawCall<ReceiveWebhook>) -> Result<Response> {
    let tenant = call.path.get("tenant_id").to_owned();
    let header = call.headers.get("x-hub-signature-256").and_then(|value| value.to_str().ok());
    let header = header.ok_or_else(|| Problem::unauthorized("The X-Hub-Signature-256 header is missing."))?;
    let numbers = inbox::credentials(tenant.clone()).await?;
    let secret = signing_secret(&numbers, &call.body, header).ok_or_else(bad_signature)?;

    let mut accepted = Vec::new();
    for change in webhook::parse(&call.body).map_err(Problem::unreadable)? {
        let Some(number) = numbers.iter().find(|number| Some(&number.channel_id) == change.phone_number_id.as_ref())
        else {
            continue;
        };
        if number.app_secret != secret {
            return Err(bad_signature());
        }
        if !change.updates.is_empty() {
            accepted.push(NumberUpdates {
                number_id: number.id.clone(),
                updates: change.updates.into_iter().map(updates::convert).collect(),
            });
        }
    }
    let runtime = Runtime::new(call.request_id).await?;
    let wake_ups = if accepted.is_empty() {
        Vec::new()
    } else {
        inbox::accept_inbound(tenant.clone(), accepted, !runtime.is_inline()).await?
    };
    runtime
        .launch(async move {
            let own_work = async {
                join_all(wake_ups.iter().map(|wake_up| wake(runtime, &tenant, wake_up))).await;
                runtime.heal().await;
            };
            join(own_work, runtime.heal()).await;
        })
        .await;
    Ok(respond(200, "application/json", "{}"))
}

/// Numbers often share an app, so each secret is tried once.
fn signing_secret<'a>(numbers: &'a [NumberCredentials], body: &[u8], header: &str) -> Option<&'a str> {
    let secrets: std::collections::BTreeSet<_> = numbers.iter().map(|number| number.app_secret.as_str()).collect();
    secrets.into_iter().find(|secret| signature::verify(secret, body, header))
}

fn bad_signature() -> Problem {
    Problem::unauthorized("X-Hub-Signature-256 does not sign this body with the number's app_secret.")
}

async fn wake(runtime: Runtime, tenant: &str, wake_up: &WakeUp) {
    let sends = async {
        if wake_up.has_sends {
            runtime.flush(tenant, &wake_up.thread_id).await;
        }
    };
    let turn = async {
        if let Some(at) = wake_up.turn_at {
            runtime.work(tenant, &wake_up.thread_id, at).await;
        }
    };
    join(sends, turn).await;
}
