//! Three of four webhooks only report a reply's status. Those are verified with a secret that signed another just now,
//! which saves a query and a decryption. Anything that a customer wrote is checked against the stored secret.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use recado_channels::{Addressed, Channel};
use recado_store_client::inbox::WebhookSecrets;
use recado_types::incoming::{Reported, Update};
use recado_web::share;

use crate::webhook::Routed;

const KEPT_FOR: Duration = Duration::from_secs(5);
const MOST_KEPT: usize = 64;
const LONGEST_BODY: usize = 4 << 10;

struct Kept {
    secrets: WebhookSecrets,
    since: Instant,
}

thread_local!(static KEPT: RefCell<VecDeque<Kept>> = RefCell::default());

/// Keeps the secrets of the number that `signer` has just signed for.
pub fn keep(tenant: &str, numbers: &[WebhookSecrets], signer: &str) {
    let [secrets] = numbers else { return };
    KEPT.with_borrow_mut(|all| {
        all.retain(|kept| kept.secrets.tenant != tenant || kept.secrets.external_id != secrets.external_id);
        if secrets.app_secret == signer {
            all.push_front(Kept { secrets: secrets.clone(), since: Instant::now() });
            all.truncate(MOST_KEPT);
        }
    });
}

/// The updates, if all are of that kind. A failure can cause a new send, so it is not.
pub async fn signed_statuses(
    channel: &dyn Channel,
    tenant: &str,
    external_id: &str,
    body: &[u8],
    signature: &str,
) -> Option<Vec<Routed>> {
    let secrets = KEPT.with_borrow(|all| {
        let kept = all.iter().find(|kept| kept.secrets.tenant == tenant && kept.secrets.external_id == external_id)?;
        (body.len() <= LONGEST_BODY && kept.since.elapsed() < KEPT_FOR).then(|| kept.secrets.clone())
    })?;
    if !channel.may_hold_statuses(body) || !channel.verify(&secrets.app_secret, body, signature) {
        return None;
    }
    let is_progress =
        |update: &Update| matches!(update, Update::Status(report) if !matches!(report.reported, Reported::Failed(_)));
    let own = |part: Addressed| {
        let is_own = part.external_id.as_deref() == Some(external_id) && part.updates.iter().all(is_progress);
        is_own.then(|| Routed::to(&secrets, part.updates))
    };
    share::compute(tenant, async || channel.parse(body)).await.ok()?.into_iter().map(own).collect()
}
