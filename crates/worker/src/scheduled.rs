//! Sends a number's scheduled messages, at the pace that the store releases them.

use recado_store_client::schedule;
use recado_store_client::templates::{self, Sender};
use recado_types::common::Timestamp;
use recado_web::{log, now};
use serde_json::json;

use crate::{Result, Worker};

/// What is due any later is left to the tick.
const LONGEST_REST: Timestamp = 1000;
/// So that no instance is kept alive for a whole backlog.
const LONGEST_RUN: Timestamp = 60_000;

impl Worker {
    pub(crate) async fn send_scheduled(self, tenant: &str, number_id: &str) -> Result<()> {
        let (ends_at, mut has_read_templates) = (now() + LONGEST_RUN, false);
        while now() < ends_at && self.has_time_for_a_job() {
            let released = schedule::release_due(tenant.to_owned(), number_id.to_owned(), has_read_templates).await?;
            has_read_templates = released.needs_templates;
            if has_read_templates {
                self.renew_templates(tenant, number_id).await?;
                continue;
            }
            let tenant = tenant.to_owned();
            let sends = async move {
                futures::future::join_all(released.sends.into_iter().map(|first| self.send_from(&tenant, first))).await;
            };
            // A slow answer from the channel must not slow the pace.
            self.launch(sends).await;
            match released.next_at.filter(|at| at - now() <= LONGEST_REST) {
                // A timer may wake a moment early.
                Some(at) if self.sleep_until(at + 1).await => {}
                _ => break,
            }
        }
        Ok(())
    }

    /// If the channel does not give them, the messages go by the copies that there are.
    async fn renew_templates(self, tenant: &str, number_id: &str) -> Result<()> {
        if let Some(catalogue) = templates::open(tenant.to_owned(), Sender::Number(number_id.to_owned()), None).await?
            && let Err(cause) = self.read_templates(tenant, &catalogue, None).await?
        {
            log::warn(
                "templates.unavailable",
                json!({ "request_id": self.request_id, "tenant_id": tenant, "cause": cause }),
            );
        }
        Ok(())
    }
}
