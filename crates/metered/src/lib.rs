//! Model calls that no thread reserves for. Each is charged its worst case first, and then corrected to what it cost.

mod embeddings;

use std::time::Duration;

pub use embeddings::{embed, model_key, search};
use recado_models::{Answer, Failure, FailureKind, Model, Price, Request};
use recado_outbound::{Guard, Limits, SendError};
use recado_store_client::usage;
use recado_types::common::{NanoUsd, StoreError, Tokens};
use recado_types::plan::Provider;

const LARGEST_ANSWER: usize = 8 << 20;

type Result<T> = std::result::Result<T, StoreError>;

/// Who pays, and which addresses its own providers may have.
#[derive(Clone, Copy)]
pub struct Payer<'a> {
    pub tenant: &'a str,
    pub guard: &'a Guard,
}

pub struct Metered<T> {
    pub outcome: std::result::Result<T, Failure>,
    pub tokens: Tokens,
    pub cost: NanoUsd,
}

struct Call<'a> {
    provider: &'a Provider,
    request: std::result::Result<http::Request<Vec<u8>>, String>,
    timeout: Duration,
    price: Price,
    worst_case: NanoUsd,
}

pub async fn ask(payer: Payer<'_>, model: &Model<'_>, request: &Request<'_>) -> Result<Metered<Answer>> {
    let call = Call {
        provider: model.provider,
        request: model.request(request),
        timeout: model.settings.timeout(),
        price: model.price(),
        worst_case: model.worst_case(request),
    };
    let read = |response: &_| model.answer(request, response, recado_web::now()).map(|answer| (answer.tokens, answer));
    make(payer, call, read).await
}

async fn make<T>(
    payer: Payer<'_>,
    call: Call<'_>,
    read: impl FnOnce(&http::Response<Vec<u8>>) -> std::result::Result<(Option<Tokens>, T), Failure>,
) -> Result<Metered<T>> {
    let request = match call.request {
        Ok(request) => request,
        Err(cause) => return Ok(Metered::unmade(cause)),
    };
    let advance = match usage::charge_advance(payer.tenant.into(), call.worst_case).await {
        Err(StoreError::Conflict(_)) => return Ok(Metered::unmade("the call could pass the tenant's cost limit")),
        advance => advance?,
    };
    let guard = if call.provider.platform_managed { &Guard::unrestricted() } else { payer.guard };
    let sent = recado_outbound::send(guard, request, Limits { timeout: call.timeout, max_bytes: LARGEST_ANSWER }).await;
    // With no tokens, what was billed is not known.
    let (tokens, outcome) = match sent.map(|response| read(&response)) {
        Ok(Ok((tokens, value))) => (tokens, Ok(value)),
        Ok(Err(failure)) => (failure.tokens.or(Some(Tokens::NONE)), Err(failure)),
        Err(error) => {
            let is_unsent = matches!(error, SendError::Refused(_) | SendError::NotSent(_));
            let is_final = matches!(error, SendError::Refused(_) | SendError::TooLarge { .. });
            let kind = if is_final { FailureKind::Account } else { FailureKind::Outage };
            (is_unsent.then_some(Tokens::NONE), Err(Failure::new(kind, error.to_string())))
        }
    };
    let (cost, tokens) = tokens.map_or((advance.amount, Tokens::NONE), |tokens| (call.price.cost(tokens), tokens));
    usage::settle_advance(payer.tenant.into(), advance, cost, tokens).await?;
    Ok(Metered { outcome, tokens, cost })
}

impl<T> Metered<T> {
    fn unmade(cause: impl Into<String>) -> Self {
        Self { outcome: Err(Failure::new(FailureKind::Account, cause)), tokens: Tokens::NONE, cost: 0 }
    }
}
