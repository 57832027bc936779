//! Delivers an event as a Standard Webhook.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

use crate::{Guard, Limits, SendError, send};

pub const LIMITS: Limits = Limits { timeout: Duration::from_secs(10), max_bytes: 64 << 10 };

pub struct Delivery<'a> {
    pub url: &'a str,
    /// `whsec_` and base64.
    pub secret: &'a str,
    /// As the API shows it.
    pub event: Value,
    pub now_ms: i64,
}

impl Delivery<'_> {
    /// The error says why the endpoint did not accept it, and quotes nothing of its answer.
    pub async fn send(&self, guard: &Guard, limits: Limits) -> Result<(), String> {
        let request = self.signed_request().ok_or("the request could not be built")?;
        let status = match send(guard, request, limits).await {
            Ok(response) => response.status().as_u16(),
            Err(SendError::TooLarge { status }) => status,
            Err(error) => return Err(error.to_string()),
        };
        if (200..300).contains(&status) { Ok(()) } else { Err(format!("the server answered {status}")) }
    }

    fn signed_request(&self) -> Option<http::Request<Vec<u8>>> {
        let body = json!({ "type": self.event["type"], "timestamp": self.event["created_at"], "data": self.event });
        let (body, id, timestamp) = (body.to_string(), self.event["id"].as_str()?, self.now_ms / 1000);
        let key = BASE64_STANDARD.decode(self.secret.strip_prefix("whsec_")?).ok()?;
        let mac = Hmac::<Sha256>::new_from_slice(&key).ok()?.chain_update(format!("{id}.{timestamp}.{body}"));
        http::Request::post(self.url)
            .header("content-type", "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", timestamp)
            .header("webhook-signature", format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes())))
            .body(body.into_bytes())
            .ok()
    }
}
