//! Trying stored credentials. A refusal may quote the credential, so the other side's words are never passed on.

use std::time::Duration;

use recado_api::checks::*;
use recado_outbound::{Guard, Limits, SendError};
use recado_store_client::credentials;
use recado_web::{Call, Checks, Result, Router, variables};

/// A gateway lists hundreds of models, each with a description.
const LIMITS: Limits = Limits { timeout: Duration::from_secs(10), max_bytes: 4 << 20 };

pub fn routes(router: Router) -> Router {
    router.serve(provider)
}

async fn provider(call: Call<CheckProvider>) -> Result<CredentialCheck> {
    let mut checks = Checks::default();
    checks.name("provider", &call.body.provider);
    checks.finish()?;
    let provider = match credentials::open_model(call.tenant, call.body.provider, String::new()).await?.provider {
        Ok(provider) => provider,
        Err(cause) => return found(CheckOutcome::Missing, cause),
    };
    let guard = if provider.platform_managed { Guard::unrestricted() } else { variables::address_guard().await? };
    let (status, body) = match send(&guard, recado_models::list_models(&provider)).await {
        Ok(answer) => answer,
        Err(error) => return found(CheckOutcome::Unreachable, error),
    };
    let outcome = match status {
        200..=299 if recado_models::is_model_list(provider.kind, &body) => CheckOutcome::Accepted,
        200..=299 => {
            let detail =
                format!("the answer was {status}, but no list of models of this kind: check base_url and kind");
            return found(CheckOutcome::Unclear, detail);
        }
        401 => CheckOutcome::Refused,
        // Gemini's way of refusing a key.
        400 if String::from_utf8_lossy(&body).contains("API_KEY_INVALID") => CheckOutcome::Refused,
        // A 403 too: a key may be allowed to call models but not to list them.
        _ => CheckOutcome::Unclear,
    };
    found(outcome, format!("asked for its models, the provider answered {status}"))
}

pub async fn send(
    guard: &Guard,
    request: std::result::Result<http::Request<Vec<u8>>, String>,
) -> std::result::Result<(u16, Vec<u8>), SendError> {
    match recado_outbound::send(guard, request.map_err(SendError::Refused)?, LIMITS).await {
        Ok(response) => Ok((response.status().as_u16(), response.into_body())),
        Err(SendError::TooLarge { status }) => Ok((status, Vec::new())),
        Err(error) => Err(error),
    }
}

fn found(outcome: CheckOutcome, detail: impl ToString) -> Result<CredentialCheck> {
    Ok(CredentialCheck { outcome, detail: detail.to_string() })
}
