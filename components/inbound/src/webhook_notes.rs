//! Notes when a number's webhooks were last accepted and refused, seldom enough to cost nothing.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use recado_store_client::inbox::{self, WebhookFate, WebhookSecrets};
use recado_types::conversation::Source;
use recado_types::incoming::Update;

const EVERY: Duration = Duration::from_secs(60);
/// Anyone can send one that is refused.
const REFUSALS_EVERY: Duration = Duration::from_secs(10);

#[derive(Default)]
struct Noted {
    accepted: Option<Instant>,
    echoed: Option<Instant>,
    refused: Option<Instant>,
}

// By the channel's id, which is one tenant's.
thread_local!(static NOTED: RefCell<BTreeMap<String, Noted>> = RefCell::default());

pub async fn accepted(tenant: &str, channel_id: &str, updates: &[Update]) {
    let is_echo = |update: &Update| matches!(update, Update::Message(arrival) if arrival.source == Source::HumanCoexistence && !arrival.standby);
    note(tenant, channel_id, if updates.iter().any(is_echo) { WebhookFate::Echoed } else { WebhookFate::Accepted })
        .await;
}

pub async fn refused(numbers: &[WebhookSecrets]) {
    for number in numbers {
        note(&number.tenant, &number.channel_id, WebhookFate::Refused).await;
    }
}

pub async fn note(tenant: &str, channel_id: &str, fate: WebhookFate) {
    let is_news = NOTED.with_borrow_mut(|all| {
        let noted = all.entry(channel_id.to_owned()).or_default();
        let (last, every) = match fate {
            WebhookFate::Accepted => (&mut noted.accepted, EVERY),
            WebhookFate::Echoed => (&mut noted.echoed, EVERY),
            WebhookFate::Refused => (&mut noted.refused, REFUSALS_EVERY),
        };
        let is_news = last.is_none_or(|at| at.elapsed() >= every);
        if is_news {
            *last = Some(Instant::now());
        }
        // Which of the two came last is what a check goes by.
        if is_news && matches!(fate, WebhookFate::Refused) {
            noted.accepted = None;
        }
        is_news
    });
    if is_news {
        // It is only for a check, and must not fail the webhook.
        _ = inbox::note_webhook(tenant.to_owned(), channel_id.to_owned(), fate).await;
    }
}
