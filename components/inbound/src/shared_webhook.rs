//! The one address of an app that tenants share. Each change goes to the tenant that has its number or account.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use recado_api::Operation;
use recado_api::webhooks::Handshake;
use recado_channels::{Addressed, Kind, same_token};
use recado_store_client::inbox::{self, Addressee, WebhookSecrets};
use recado_web::http::HeaderMap;
use recado_web::{Problem, RawCall, Response, Result, respond, share, variables};

use crate::webhook::{self, MOST_HASHED, Routed, SLICE_BYTES, bad_signature};
use crate::webhook_notes;

/// Whose share of the processor and of memory a post has until it is verified, and then until it is routed.
const STRANGERS: &str = "shared/unverified";
const VERIFIED: &str = "shared";

pub async fn handshake<O: Operation<Query = Handshake>>(kind: Kind, call: RawCall<O>) -> Result<Response> {
    let query = call.query;
    let token = query.verify_token.filter(|_| query.mode.as_deref() == Some("subscribe")).unwrap_or_default();
    if !same_token(variables::meta_app().await?.verify_token, &token)
        && !inbox::is_verify_token(kind.name().into(), token).await?
    {
        let detail = "hub.mode must be subscribe, and hub.verify_token the server's meta_verify_token or a number's or channel's.";
        return Err(Problem::new(403, "forbidden", detail));
    }
    Ok(respond(200, "text/plain", query.challenge.unwrap_or_default()))
}

pub async fn vet(kind: Kind, headers: &HeaderMap) -> Result<String> {
    kind.channel().signature(headers).map(|_| STRANGERS.to_owned()).map_err(Problem::unauthorized)
}

pub async fn receive<O: Operation>(kind: Kind, call: RawCall<O>) -> Result<Response> {
    let (channel, app_secret) = (kind.channel(), variables::meta_app().await?.secret);
    let signature = channel.signature(&call.headers).map_err(Problem::unauthorized)?;
    let secret = signer(kind, &call.body, signature, app_secret).await?;
    let parts = share::compute(VERIFIED, async || channel.parse(&call.body)).await.map_err(Problem::unreadable)?;
    // A number that was signed up follows the operator's secret through a change.
    let is_signed =
        |number: &WebhookSecrets| if number.by_signup { secret == app_secret } else { number.app_secret == secret };
    let (mut known, mut routed) = (BTreeMap::new(), Vec::new());
    for Addressed { external_id, account_id, updates } in parts {
        let is_for_a_number = external_id.is_some();
        let Some(id) = external_id.or(account_id.filter(|_| !updates.is_empty())) else { continue };
        let numbers = match known.entry((is_for_a_number, id.clone())) {
            Entry::Occupied(found) => found.into_mut(),
            Entry::Vacant(place) => {
                let addressee = if is_for_a_number { Addressee::Number(id) } else { Addressee::Account(id) };
                place.insert(
                    share::compute(VERIFIED, async || inbox::find_shared_secrets(kind.name().into(), addressee).await)
                        .await?,
                )
            }
        };
        let owners =
            numbers.iter().filter(|number| is_signed(number)).take(if is_for_a_number { 1 } else { usize::MAX });
        routed.extend(owners.map(|number| Routed::to(number, updates.clone())));
    }
    webhook::accept(kind, routed, call.request_id).await
}

/// The operator's secret, or that of one of the first numbers or accounts that the body names.
async fn signer(kind: Kind, body: &[u8], signature: &str, app_secret: &str) -> Result<String> {
    let (channel, mut tried) = (kind.channel(), Vec::new());
    let mut signs = async |secret: &str| {
        if secret.is_empty() || tried.iter().any(|other| other == secret) || tried.len() * body.len() > MOST_HASHED {
            return false;
        }
        tried.push(secret.to_owned());
        let verify = async || channel.verify(secret, body, signature);
        // An ordinary webhook costs next to nothing to verify, and must not wait behind a stranger's.
        if tried.len() <= 2 && body.len() <= SLICE_BYTES {
            verify().await
        } else {
            share::compute(STRANGERS, verify).await
        }
    };
    if signs(app_secret).await {
        return Ok(app_secret.to_owned());
    }
    let ([numbers, accounts], mut named) = (channel.addressees(body), Vec::new());
    let numbers = numbers.into_iter().map(|id| Addressee::Number(id.to_owned()));
    for (place, addressee) in
        numbers.chain(accounts.into_iter().map(|id| Addressee::Account(id.to_owned()))).enumerate()
    {
        let is_a_number = matches!(addressee, Addressee::Number(_));
        let find = async || inbox::find_shared_secrets(kind.name().into(), addressee).await;
        let found = if place == 0 { find().await? } else { share::compute(STRANGERS, find).await? };
        for number in found.iter().filter(|number| !number.by_signup) {
            if signs(&number.app_secret).await {
                return Ok(number.app_secret.clone());
            }
        }
        named.extend(found.into_iter().take(is_a_number.into()));
    }
    webhook_notes::refused(&named).await;
    Err(bad_signature())
}
