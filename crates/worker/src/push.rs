//! Sends an alert to each subscribed browser's push service.

use futures::future::join_all;
use recado_alerts::Message;
use recado_alerts::push::{Randomness, Sender, service};
use recado_outbound::{Limits, SendError};
use recado_types::alerting::{AlertOutcome, PushAudience, PushTarget};
use recado_types::conversation::Contact;
use recado_web::{now, share};

use crate::Worker;
use crate::alerts::LONGEST_ATTEMPT;

const PUSH: Limits = Limits { timeout: LONGEST_ATTEMPT, max_bytes: 64 << 10 };

enum Pushed {
    Taken,
    /// The browser has unsubscribed.
    Gone,
    /// Trying again will not help.
    Refused(String),
    Failed(String),
}

impl Worker {
    /// It has failed if no browser has taken it, or if one still may.
    pub(crate) async fn push(self, tenant: &str, audience: &PushAudience, message: &Message<'_>) -> AlertOutcome {
        let push = async |(id, target): &(String, PushTarget)| {
            let bare = Message { contact: &Contact::UNKNOWN, text: "", ..*message };
            self.push_to(tenant, &audience.key, target, if audience.signed_out.contains(id) { &bare } else { message })
                .await
        };
        let mut outcome = AlertOutcome { error: None, reached: Vec::new(), gone: Vec::new() };
        let mut refusal = "no browser is subscribed: turn on notifications in the portal's inbox".to_owned();
        for ((id, target), pushed) in audience.targets.iter().zip(join_all(audience.targets.iter().map(push)).await) {
            match pushed {
                Pushed::Taken => outcome.reached.push(id.clone()),
                Pushed::Gone => outcome.gone.push(id.clone()),
                Pushed::Refused(cause) => refusal = format!("{}: {cause}", service(target)),
                Pushed::Failed(cause) => outcome.error = Some(format!("{}: {cause}", service(target))),
            }
        }
        if outcome.reached.is_empty() && !audience.has_reached_some {
            outcome.error.get_or_insert(refusal);
        }
        outcome
    }

    async fn push_to(self, tenant: &str, key: &[u8], target: &PushTarget, message: &Message<'_>) -> Pushed {
        let payload = Message { language: target.language.unwrap_or(message.language), ..*message }.notification();
        let seal = async || {
            let mut randomness = Randomness { salt: [0; 16], key: [0; 32] };
            getrandom::fill(&mut randomness.salt)
                .and(getrandom::fill(&mut randomness.key))
                .map_err(|error| error.to_string())?;
            Sender::new(key)?.request(target, &payload, message.public_url, now(), &randomness)
        };
        let request = match share::compute(tenant, seal).await {
            Ok(request) => request,
            Err(cause) => return Pushed::Failed(cause),
        };
        let status = match recado_outbound::send(&self.guard(), request, self.within_deadline(PUSH)).await {
            Ok(response) => response.status().as_u16(),
            Err(SendError::TooLarge { status }) => status,
            Err(error @ SendError::Refused(_)) => return Pushed::Refused(error.to_string()),
            Err(error) => return Pushed::Failed(error.to_string()),
        };
        match status {
            200..300 => Pushed::Taken,
            404 | 410 => Pushed::Gone,
            408 | 429 | 500.. => Pushed::Failed(format!("the push service answered {status}")),
            _ => Pushed::Refused(format!("the push service answered {status}")),
        }
    }
}
