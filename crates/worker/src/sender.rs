//! Sends a thread's outbox through its channel.

use std::time::Duration;

use recado_channels::Kind;
use recado_outbound::{Limits, SendError};
use recado_store_client::outbox;
use recado_types::common::Timestamp;
use recado_types::conversation::{Contact, Refusal, Remedy};
use recado_types::plan::ChannelAccess;
use recado_types::sending::{NextSend, Outgoing, SendOutcome};

use crate::{Result, Worker, retry_while_busy, time_until, without_token};

/// Well inside the time after which the store takes a sender for dead.
const SEND: Limits = Limits { timeout: Duration::from_secs(10), max_bytes: 64 << 10 };
/// One that is cut short has an unknown outcome, so with less time it is not begun.
const SHORTEST_SEND: Duration = Duration::from_secs(3);
const READ_RECEIPT: Limits = Limits { timeout: Duration::from_secs(2), ..SEND };

impl Worker {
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
            next = retry_while_busy(async || {
                outbox::record_send(tenant.to_owned(), outgoing.attempt.clone(), outcome.clone()).await
            })
            .await?;
        }
    }

    pub(crate) async fn send(self, outgoing: &Outgoing) -> SendOutcome {
        let channel = Kind::named(&outgoing.access.kind).channel();
        let refused = |detail: String, remedy| SendOutcome::Refused(Refusal { code: None, detail, remedy });
        let request = match channel.send(outgoing) {
            Ok(request) => request,
            Err(cause) => return refused(cause, Remedy::Fail),
        };
        let timeout = SEND.timeout.min(time_until(self.end));
        if timeout < SHORTEST_SEND {
            return SendOutcome::NotAttempted(outgoing.respelled);
        }
        match recado_outbound::send(&self.guard(), request, Limits { timeout, ..SEND }).await {
            Ok(response) => match channel.outcome(response.status().as_u16(), response.body()) {
                SendOutcome::Refused(refusal) => {
                    let detail = without_token(&refusal.detail, &outgoing.access);
                    SendOutcome::Refused(Refusal { detail, ..refusal })
                }
                outcome => outcome,
            },
            Err(error @ SendError::Refused(_)) => refused(error.to_string(), Remedy::Fail),
            Err(error @ SendError::NotSent(_)) => refused(error.to_string(), Remedy::Retry),
            Err(SendError::TimedOut | SendError::Broken(_) | SendError::TooLarge { .. }) => SendOutcome::Unknown,
        }
    }

    /// A courtesy, so its failures are ignored.
    pub(crate) async fn show_typing(self, access: &ChannelAccess, to: &Contact, message_id: &str) {
        if let Ok(request) = Kind::named(&access.kind).channel().show_typing(access, to, message_id) {
            _ = recado_outbound::send(&self.guard(), request, READ_RECEIPT).await;
        }
    }
}
