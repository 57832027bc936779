//! Delivers events as Standard Webhooks.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::future::join_all;
use hmac::{Hmac, KeyInit, Mac};
use recado_api::Time;
use recado_outbound::{Limits, SendError};
use recado_store_client::events::{self, EventDelivery};
use recado_web::now;
use serde_json::json;
use sha2::Sha256;

use crate::{Result, Runtime};

const DELIVERY: Limits = Limits { timeout: Duration::from_secs(10), max_bytes: 64 << 10 };

impl Runtime {
    pub(crate) async fn deliver_events(self) -> Result<()> {
        while self.has_time_for_a_job() {
            let deliveries = events::claim_deliveries().await?;
            if deliveries.is_empty() {
                break;
            }
            join_all(deliveries.into_iter().map(|delivery| self.deliver(delivery)))
                .await
                .into_iter()
                .collect::<Result<()>>()?;
        }
        Ok(())
    }

    async fn deliver(self, delivery: EventDelivery) -> Result<()> {
        let accepted = match signed_request(&delivery) {
            Some(request) => match recado_outbound::send(&self.guard(), request, DELIVERY).await {
                Ok(response) => response.status().is_success(),
                Err(SendError::TooLarge { status }) => (200..300).contains(&status),
                Err(_) => false,
            },
            None => false,
        };
        events::record_delivery(delivery.endpoint_id, delivery.event.id, accepted).await
    }
}

fn signed_request(EventDelivery { url, secret, event, .. }: &EventDelivery) -> Option<http::Request<Vec<u8>>> {
    let body =
        json!({ "type": event.kind, "timestamp": Time(event.created_at), "data": recado_views::event(event.clone()) })
            .to_string();
    let timestamp = now() / 1000;
    let mut mac = Hmac::<Sha256>::new_from_slice(&BASE64_STANDARD.decode(secret.strip_prefix("whsec_")?).ok()?).ok()?;
    mac.update(format!("{}.{timestamp}.{body}", event.id).as_bytes());
    http::Request::post(url)
        .header("content-type", "application/json")
        .header("webhook-id", &event.id)
        .header("webhook-timestamp", timestamp)
        .header("webhook-signature", format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes())))
        .body(body.into_bytes())
        .ok()
}
