//! Whether a number works: its token, its app secret, Meta's view of it, and what its webhooks have shown.

use recado_api::Time;
use recado_api::checks::{CheckOutcome, CheckPhoneNumber, NumberCheck};
use recado_channels::whatsapp::account::{self, Health};
use recado_config::mask::MASK;
use recado_outbound::Guard;
use recado_store_client::credentials::{self, NumberCredentials};
use recado_store_client::phone_numbers;
use recado_web::{Call, Result, Router, variables};

use crate::checks::send;

const WRONG_SECRET: &str = "Meta does not take app_secret for that of the token's app, so webhooks would be refused";
const WEBHOOK_REFUSED: &str = "the last webhook was refused for its signature, so app_secret may be wrong";

pub fn routes(router: Router) -> Router {
    router.serve(check)
}

async fn check(call: Call<CheckPhoneNumber>) -> Result<NumberCheck> {
    let number = phone_numbers::get(call.tenant.clone(), call.id.clone()).await?;
    let (credentials, guard) =
        (credentials::open_number(call.tenant.clone(), call.id.clone()).await?, variables::address_guard().await?);
    let (accepted_at, refused_at) = (number.webhook_accepted_at, number.webhook_refused_at);
    let mut check = NumberCheck {
        outcome: CheckOutcome::Accepted,
        detail: "the token can read the number".into(),
        status: None,
        can_send_message: None,
        problems: Vec::from_iter(number.hold.iter().map(|hold| format!("Sending is held: {}", hold.error))),
        not_tested: vec!["Sending a message".into(), "verify_token".into()],
        last_webhook_accepted_at: accepted_at.map(Time),
        last_webhook_refused_at: refused_at.map(Time),
    };
    if accepted_at.is_none() {
        check.not_tested.push("Receiving: no webhook has been accepted yet. Write to the number from a phone.".into());
    }
    let health = match health(&guard, &credentials).await {
        Ok(health) => health,
        Err((outcome, detail)) => {
            check.not_tested.push("app_secret, and the number's status".into());
            return Ok(NumberCheck { outcome, detail, ..check });
        }
    };
    let secret_is_right = proves_secret(&guard, &credentials).await;
    let was_refused = refused_at > accepted_at.max(Some(number.updated_at));
    let faults = [
        (secret_is_right == Some(false)).then(|| (CheckOutcome::Refused, WRONG_SECRET.to_owned())),
        health.obstacle().map(|obstacle| (CheckOutcome::Refused, obstacle)),
        (was_refused && secret_is_right != Some(true)).then(|| (CheckOutcome::Unclear, WEBHOOK_REFUSED.to_owned())),
        number
            .hold
            .as_ref()
            .map(|_| (CheckOutcome::Unclear, "Meta refused the number's last message, so it is held".to_owned())),
    ];
    if let Some(fault) = faults.into_iter().flatten().next() {
        (check.outcome, check.detail) = fault;
    }
    check
        .problems
        .extend(was_refused.then(|| "The last webhook that named this number had a wrong signature.".to_owned()));
    check
        .problems
        .extend(health.problems.iter().map(|problem| problem.replace(&credentials.access.access_token, MASK)));
    check.not_tested.extend(secret_is_right.is_none().then(|| "app_secret".to_owned()));
    check.not_tested.extend(health.status.is_none().then(|| "The number's status, which Meta did not give".to_owned()));
    Ok(NumberCheck { status: health.status, can_send_message: health.can_send_message, ..check })
}

async fn health(guard: &Guard, of: &NumberCredentials) -> std::result::Result<Health, (CheckOutcome, String)> {
    let answer = send(guard, account::read_health(&of.access)).await;
    let (status, body) = answer.map_err(|error| (CheckOutcome::Unreachable, error.to_string()))?;
    let answer = account::answer(status, &body).map_err(|refusal| {
        let (is_at_fault, detail) = account::blame(status, &refusal);
        (if is_at_fault { CheckOutcome::Refused } else { CheckOutcome::Unclear }, detail)
    })?;
    if answer["id"] != of.access.external_id.as_str() {
        let detail = format!("the answer was {status}, but not about this number: check api_base_url");
        return Err((CheckOutcome::Unclear, detail));
    }
    Ok(Health::read(&answer))
}

/// `None` if it cannot be told. A server that takes a wrong secret too has shown nothing.
async fn proves_secret(guard: &Guard, of: &NumberCredentials) -> Option<bool> {
    let is_taken = async |secret: &str| {
        let (status, body) = send(guard, account::prove_secret(&of.access, secret)).await.ok()?;
        account::answer(status, &body)
            .map_or_else(|refusal| account::is_wrong_proof(&refusal).then_some(false), |_| Some(true))
    };
    if !is_taken(of.app_secret.as_deref()?).await? {
        return Some(false);
    }
    (!is_taken("not the secret").await?).then_some(true)
}
