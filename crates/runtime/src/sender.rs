//! Sends a thread's outbox through the Cloud API.

use std::time::Duration;

use recado_outbound::{Limits, SendError};
use recado_store_client::outbox::{self, Accepted, NextSend, Outgoing, SendOutcome};
use recado_types::common::Timestamp;
use recado_types::conversation::{Refusal, Remedy, RichContent};
use recado_types::plan::ChannelAccess;
use recado_whatsapp::contact::Contact;
use recado_whatsapp::{errors, send};

use crate::{Result, Runtime, insist};

/// Well inside the time after which the store takes a sender for dead.
const SEND: Limits = Limits { timeout: Duration::from_secs(10), max_bytes: 64 << 10 };
const READ_RECEIPT: Limits = Limits { timeout: Duration::from_secs(2), ..SEND };

impl Runtime {
    /// Sends all that is queued on a thread, waiting out short delays.
    pub async fn flush(self, tenant: &str, thread_id: &str) {
        let outcome = async {
            while let Some(at) =
                self.drain(tenant, outbox::claim_send(tenant.to_owned(), thread_id.to_owned()).await?).await?
            {
                if !self.sleep_until(at).await {
                    break;
                }
            }
            Ok(())
        };
        self.log_dropped("send", thread_id, outcome.await);
    }

    /// As `flush`, without waiting for any retry.
    pub(crate) async fn flush_now(self, tenant: &str, thread_id: &str) {
        let outcome =
            async { self.drain(tenant, outbox::claim_send(tenant.to_owned(), thread_id.to_owned()).await?).await };
        self.log_dropped("send", thread_id, outcome.await.map(drop));
    }

    /// As `flush`, when the first send is claimed already.
    pub(crate) async fn send_from(self, tenant: &str, first: Outgoing) {
        let thread_id = first.attempt.thread_id.clone();
        match self.drain(tenant, NextSend::Send(first)).await {
            Ok(Some(at)) if self.sleep_until(at).await => self.flush(tenant, &thread_id).await,
            outcome => self.log_dropped("send", &thread_id, outcome.map(drop)),
        }
    }

    /// Returns when to come back, if a send is waiting.
    async fn drain(self, tenant: &str, mut next: NextSend) -> Result<Option<Timestamp>> {
        loop {
            let outgoing = match next {
                NextSend::Send(outgoing) => outgoing,
                NextSend::NotBefore(at) => return Ok(Some(at)),
                NextSend::Nothing => return Ok(None),
            };
            let outcome = self.send(&outgoing).await;
            next = insist(async || {
                outbox::record_send(tenant.to_owned(), outgoing.attempt.clone(), outcome.clone()).await
            })
            .await?;
        }
    }

    async fn send(self, Outgoing { attempt, to, text, rich, channel }: &Outgoing) -> SendOutcome {
        let options: Vec<_>;
        let content = match rich {
            None => send::Content::Text(text),
            Some(RichContent::Template(template)) => send::Content::Template(template),
            Some(RichContent::Menu(menu)) => {
                options = menu.options.iter().map(|option| (option.id.clone(), option.label.clone())).collect();
                send::Content::Menu { body: &menu.body, button: &menu.button, options: &options }
            }
        };
        let refused = |detail: String, remedy| SendOutcome::Refused(Refusal { code: None, detail, remedy });
        let to = Contact { phone: to.phone.clone(), user_id: to.user_id.clone(), name: None };
        let request = match send::message(channel, &to, &content, &attempt.entry_id) {
            Ok(request) => request,
            Err(cause) => return refused(cause, Remedy::Fail),
        };
        match recado_outbound::send(&self.guard(), request, SEND).await {
            Ok(response) => match send::outcome(response.status().as_u16(), response.body()) {
                send::Outcome::Accepted { message_id, wa_id } => {
                    SendOutcome::Accepted(Accepted { channel_id: message_id, wa_id })
                }
                send::Outcome::Refused(mut refusal) => {
                    refusal.detail = refusal.detail.replace(&channel.access_token, "********");
                    SendOutcome::Refused(convert_refusal(refusal))
                }
                send::Outcome::Unknown => SendOutcome::Unknown,
            },
            Err(error @ SendError::Refused(_)) => refused(error.to_string(), Remedy::Fail),
            Err(error @ SendError::NotSent(_)) => refused(error.to_string(), Remedy::Retry),
            Err(SendError::TimedOut | SendError::Broken(_) | SendError::TooLarge { .. }) => SendOutcome::Unknown,
        }
    }

    /// A courtesy, so its failures are ignored.
    pub(crate) async fn show_typing(self, channel: &ChannelAccess, message_id: &str) {
        if let Ok(request) = send::read_receipt(channel, message_id, true) {
            _ = recado_outbound::send(&self.guard(), request, READ_RECEIPT).await;
        }
    }
}

pub fn convert_refusal(errors::Refusal { code, detail, remedy }: errors::Refusal) -> Refusal {
    let remedy = match remedy {
        errors::Remedy::Retry => Remedy::Retry,
        errors::Remedy::SlowNumber => Remedy::SlowNumber,
        errors::Remedy::SlowContact => Remedy::SlowContact,
        errors::Remedy::RetryFewTimes => Remedy::RetryFewTimes,
        errors::Remedy::OtherSpelling => Remedy::OtherSpelling,
        errors::Remedy::HoldNumber => Remedy::HoldNumber,
        errors::Remedy::Fail => Remedy::Fail,
    };
    Refusal { code, detail, remedy }
}
