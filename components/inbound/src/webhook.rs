//! A channel's webhook: verify, store, acknowledge, and only then work.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures::future::{join, join_all};
use recado_api::Operation;
use recado_api::webhooks::Handshake;
use recado_channels::{Addressed, Kind, same_token};
use recado_store_client::inbox::{self, WebhookSecrets};
use recado_store_client::tenants;
use recado_types::common::StoreError;
use recado_types::incoming::{Update, WakeUp};
use recado_web::http::HeaderMap;
use recado_web::{PathParams, Problem, RawCall, RequestId, Response, Result, respond, share};
use recado_worker::{Worker, screen};

use crate::{recent_secrets, webhook_notes};

/// For a body that names none of the tenant's numbers, secrets are tried until so much has been hashed.
pub const MOST_HASHED: usize = 16 << 20;
/// A long webhook is stored in slices, with a rest between them for other tenants' writes.
const SLICE_UPDATES: usize = 32;
pub const SLICE_BYTES: usize = 64 << 10;
const REST: Duration = Duration::from_millis(5);

pub async fn handshake<O: Operation<Query = Handshake>>(kind: Kind, call: RawCall<O>) -> Result<Response> {
    let numbers = all_secrets(kind, call.path.get("tenant_id")).await?;
    let query = call.query;
    let token = query.verify_token.filter(|token| !token.is_empty() && query.mode.as_deref() == Some("subscribe"));
    if !token.is_some_and(|token| numbers.iter().any(|number| same_token(&number.verify_token, &token))) {
        let detail =
            "hub.mode must be subscribe, and hub.verify_token that of one of the tenant's numbers or channels.";
        return Err(Problem::new(403, "forbidden", detail));
    }
    Ok(respond(200, "text/plain", query.challenge.unwrap_or_default()))
}

/// What can be known before the body is read.
pub async fn vet(kind: Kind, headers: &HeaderMap, path: &PathParams) -> Result<String> {
    kind.channel().signature(headers).map_err(Problem::unauthorized)?;
    match tenants::get(path.get("tenant_id").to_owned()).await {
        Err(StoreError::NotFound(_)) => Err(bad_signature()),
        tenant => Ok(strangers_of(&tenant?.id)),
    }
}

/// A part of a webhook that is known to be for this channel of this tenant's.
pub struct Routed {
    pub tenant: String,
    pub channel_id: String,
    pub updates: Vec<Update>,
}

impl Routed {
    pub fn to(secrets: &WebhookSecrets, updates: Vec<Update>) -> Self {
        Self { tenant: secrets.tenant.clone(), channel_id: secrets.channel_id.clone(), updates }
    }
}

pub async fn receive<O: Operation>(kind: Kind, call: RawCall<O>) -> Result<Response> {
    accept(kind, verified(kind, call.path.get("tenant_id"), &call).await?, call.request_id).await
}

/// A tenant that cannot take its part fails the webhook, so that it comes again, and does not hold up the others' parts.
pub async fn accept(kind: Kind, parts: Vec<Routed>, request_id: RequestId) -> Result<Response> {
    let (worker, mut wake_ups, mut refusals) = (Worker::new(request_id).await?, BTreeMap::new(), BTreeMap::new());
    for Routed { tenant, channel_id, updates } in parts {
        webhook_notes::accepted(&tenant, &channel_id, &updates).await;
        let mut updates = updates.into_iter().peekable();
        while updates.peek().is_some() && !refusals.contains_key(&tenant) {
            let (slice, debounce) = (screened_slice(&tenant, &mut updates).await, !worker.is_inline());
            match inbox::accept_inbound(tenant.clone(), kind.name().into(), channel_id.clone(), slice, debounce).await {
                Ok(due) => wake_ups
                    .extend(due.into_iter().map(|wake_up| (wake_up.thread_id.clone(), (tenant.clone(), wake_up)))),
                // The others' parts would only wait for the same database.
                Err(error @ StoreError::Unavailable(_)) => return Err(error.into()),
                Err(refusal) => _ = refusals.insert(tenant.clone(), refusal),
            }
            if updates.peek().is_some() {
                recado_web::sleep(REST).await;
            }
        }
    }
    if !wake_ups.is_empty() || worker.is_time_to_heal() {
        let own_work = async move {
            join_all(wake_ups.values().map(|(tenant, wake_up)| wake(worker, tenant, wake_up))).await;
            worker.heal().await;
        };
        worker.launch(async move { _ = join(own_work, worker.heal()).await }).await;
    }
    refusals.into_values().next().map_or(Ok(respond(200, "application/json", "{}")), |refusal| Err(refusal.into()))
}

/// The updates for each of the tenant's channels, all of which must have the secret that signed the body.
async fn verified<O: Operation>(kind: Kind, tenant: &str, call: &RawCall<O>) -> Result<Vec<Routed>> {
    let (channel, body) = (kind.channel(), &call.body);
    let signature = channel.signature(&call.headers).map_err(Problem::unauthorized)?;
    let mut known = Vec::new();
    if let Some(named) = channel.addressee(body) {
        if let Some(statuses) = recent_secrets::signed_statuses(channel, tenant, named, body, signature).await {
            return Ok(statuses);
        }
        known = inbox::find_webhook_secrets(tenant.to_owned(), kind.name().into(), Some(named.to_owned())).await?;
    }
    let knows_all = known.is_empty();
    if knows_all {
        known = all_secrets(kind, tenant).await?;
    }
    let secrets: BTreeSet<_> = known.iter().map(|secrets| &secrets.app_secret).collect();
    let tried = secrets.into_iter().take((MOST_HASHED / body.len().max(1)).max(1));
    let signer = async move || { tried }.find(|secret| channel.verify(secret, body, signature)).cloned();
    // An ordinary webhook costs next to nothing to verify, and must not wait behind a stranger's.
    let is_cheap = !knows_all && body.len() <= SLICE_BYTES;
    let secret = if is_cheap { signer().await } else { share::compute(&strangers_of(tenant), signer).await };
    let Some(secret) = secret else {
        webhook_notes::refused(if knows_all { &[] } else { &known }).await;
        return Err(bad_signature());
    };

    let parts = share::compute(tenant, async || channel.parse(body)).await.map_err(Problem::unreadable)?;
    if !knows_all && parts.iter().any(|part| part.external_id.as_ref() != Some(&known[0].external_id)) {
        known = all_secrets(kind, tenant).await?;
    }
    if !knows_all {
        recent_secrets::keep(tenant, &known, &secret);
    }
    let by_id: BTreeMap<_, _> = known.iter().map(|secrets| (&secrets.external_id, secrets)).collect();
    let mut routed = Vec::new();
    for Addressed { external_id, account_id, updates } in parts {
        match external_id.map(|id| by_id.get(&id)) {
            Some(Some(number)) if number.app_secret != secret => return Err(bad_signature()),
            Some(number) => routed.extend(number.map(|number| Routed::to(number, updates))),
            None => {
                let is_its = |number: &&WebhookSecrets| number.account_id == account_id && number.app_secret == secret;
                routed.extend(known.iter().filter(is_its).map(|number| Routed::to(number, updates.clone())));
            }
        }
    }
    Ok(routed)
}

async fn all_secrets(kind: Kind, tenant: &str) -> Result<Vec<WebhookSecrets>> {
    Ok(share::compute(&strangers_of(tenant), async || {
        inbox::find_webhook_secrets(tenant.to_owned(), kind.name().into(), None).await
    })
    .await?)
}

/// Anyone can post to a tenant's address, so that has a share apart from the tenant's own.
fn strangers_of(tenant: &str) -> String {
    format!("{tenant}/unverified")
}

pub fn bad_signature() -> Problem {
    Problem::unauthorized("The signature does not sign this body with the number's or channel's app_secret.")
}

async fn screened_slice(tenant: &str, updates: &mut impl Iterator<Item = Update>) -> Vec<Update> {
    let (mut slice, mut bytes) = (Vec::new(), 0);
    while slice.len() < SLICE_UPDATES
        && bytes < SLICE_BYTES
        && let Some(mut update) = updates.next()
    {
        if let Update::Message(arrival) = &mut update {
            bytes += arrival.text.len();
            arrival.screening = screen(tenant, std::mem::take(&mut arrival.screening.words)).await;
        }
        slice.push(update);
    }
    slice
}

pub async fn wake(worker: Worker, tenant: &str, wake_up: &WakeUp) {
    let sends = async {
        if wake_up.has_sends {
            worker.flush(tenant, &wake_up.thread_id).await;
        }
    };
    let turn = async {
        if let Some(at) = wake_up.turn_at {
            worker.work(tenant, &wake_up.thread_id, at).await;
        }
    };
    join(sends, turn).await;
}
