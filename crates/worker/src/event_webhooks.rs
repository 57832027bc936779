//! Works off an endpoint's queue of events.

use futures::future::join_all;
use recado_outbound::webhook::{Delivery, LIMITS};
use recado_store_client::events::{self, Deliveries, Event};
use recado_web::{now, views};
use serde_json::json;

use crate::{Result, Worker};

impl Worker {
    /// An endpoint that accepts nothing is left to the next tick, so its backlog costs little however long it is.
    pub(crate) async fn deliver_events(self, tenant: &str, endpoint_id: &str) -> Result<()> {
        while self.has_time_for_a_job()
            && let Some(due) = events::claim_deliveries(tenant.to_owned(), endpoint_id.to_owned()).await?
        {
            let deliver = async |event: &Event| (event.id.clone(), self.deliver(&due, event).await);
            let outcomes = join_all(due.events.iter().map(deliver)).await;
            let is_dead = outcomes.iter().all(|(_, error)| error.is_some());
            events::record_deliveries(tenant.to_owned(), endpoint_id.to_owned(), outcomes).await?;
            if is_dead {
                break;
            }
        }
        Ok(())
    }

    /// Why it failed, if it did.
    async fn deliver(self, Deliveries { url, secret, .. }: &Deliveries, event: &Event) -> Option<String> {
        let delivery = Delivery { url, secret, event: json!(views::event(event.clone())), now_ms: now() };
        delivery.send(&self.guard(), self.within_deadline(LIMITS)).await.err()
    }
}
