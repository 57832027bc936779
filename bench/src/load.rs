//! Customers, who write through signed webhooks and wait for their answer.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use hmac::{Hmac, KeyInit, Mac};
use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};
use sha2::Sha256;
use tokio::sync::Semaphore;

use crate::mocks::{Mocks, Reply};

pub const APP_SECRET: &str = "app-secret";
pub const PHONE_NUMBER_ID: &str = "106540352242922";
const FIRST_PHONE: u64 = 34_600_000_000;
pub const QUESTION: &str = "Hola, quería saber si tienen algún hueco el martes para una limpieza";
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Timing {
    pub acknowledged: Duration,
    pub answered: Duration,
}

pub struct Customers<'a> {
    client: Client,
    mocks: &'a Mocks,
    pub webhook_url: String,
    /// A permit for each webhook that may await its acknowledgement.
    pub webhooks: Semaphore,
    /// Whether each reply is then reported as sent, delivered and read, as Meta does.
    pub report_statuses: bool,
    sent: AtomicU64,
}

pub fn client() -> Result<Client> {
    Ok(Client::builder().no_proxy().build()?)
}

pub fn phone(contact: u64) -> String {
    (FIRST_PHONE + contact).to_string()
}

pub fn text(body: &str) -> Value {
    json!({"type": "text", "text": {"body": body}})
}

/// The content, as the contact's message of that number, written now.
pub fn message(contact: u64, number: u64, mut content: Value) -> Value {
    content["from"] = phone(contact).into();
    content["id"] = format!("wamid.question{contact}-{number}").into();
    content["timestamp"] = timestamp().into();
    content
}

pub fn timestamp() -> String {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().to_string()
}

/// A body with its signature.
pub struct Webhook {
    body: Bytes,
    signature: String,
}

impl Webhook {
    pub fn from(contact: u64, messages: impl IntoIterator<Item = Value>) -> Result<Self> {
        let contacts = json!([{"profile": {"name": "Customer"}, "wa_id": phone(contact)}]);
        Self::for_number("messages", json!({"contacts": contacts, "messages": Value::from_iter(messages)}), APP_SECRET)
    }

    /// One change that names the clinic's number.
    pub fn for_number(field: &str, mut value: Value, secret: &str) -> Result<Self> {
        value["messaging_product"] = "whatsapp".into();
        value["metadata"] = json!({"display_phone_number": "15550783881", "phone_number_id": PHONE_NUMBER_ID});
        Self::signed(field, value, secret)
    }

    pub fn signed(field: &str, value: Value, secret: &str) -> Result<Self> {
        let entry = json!({"id": "102290129340398", "changes": [{"field": field, "value": value}]});
        let body = json!({"object": "whatsapp_business_account", "entry": [entry]}).to_string();
        let signature = Hmac::<Sha256>::new_from_slice(secret.as_bytes())?.chain_update(&body).finalize();
        Ok(Self { body: body.into(), signature: format!("sha256={}", hex::encode(signature.into_bytes())) })
    }

    pub fn to(&self, client: &Client, url: &str) -> RequestBuilder {
        let request = client.post(url).header("content-type", "application/json");
        request.header("x-hub-signature-256", &self.signature).body(self.body.clone())
    }
}

impl<'a> Customers<'a> {
    pub fn new(mocks: &'a Mocks, webhook_url: String) -> Result<Self> {
        Ok(Self {
            client: client()?,
            mocks,
            webhook_url,
            webhooks: Semaphore::new(Semaphore::MAX_PERMITS),
            report_statuses: false,
            sent: AtomicU64::new(0),
        })
    }

    /// One turn for each contact.
    pub async fn write(&self, contacts: impl IntoIterator<Item = u64>, at_once: usize) -> Result<Vec<Timing>> {
        stream::iter(contacts).map(|contact| self.turn(contact)).buffer_unordered(at_once).try_collect().await
    }

    pub async fn turn(&self, contact: u64) -> Result<Timing> {
        let (phone, number) = (phone(contact), self.sent.fetch_add(1, Relaxed));
        let request =
            Webhook::from(contact, [message(contact, number, text(QUESTION))])?.to(&self.client, &self.webhook_url);

        let permit = self.webhooks.acquire().await?;
        let (reply, began) = (self.mocks.expect_reply(&phone), Instant::now());
        request.send().await?.error_for_status()?.bytes().await?;
        let acknowledged = began.elapsed();
        drop(permit);
        let replied =
            tokio::time::timeout(PATIENCE, reply).await.with_context(|| format!("{phone} got no answer"))??;
        if self.report_statuses {
            self.report(&phone, &replied).await?;
        }
        Ok(Timing { acknowledged, answered: replied.at - began })
    }

    async fn report(&self, phone: &str, reply: &Reply) -> Result<()> {
        for status in ["sent", "delivered", "read"] {
            let status = json!({
                "id": reply.id, "status": status, "timestamp": timestamp(), "recipient_id": phone,
                "biz_opaque_callback_data": reply.callback_data,
                "pricing": {"billable": false, "pricing_model": "PMP", "category": "service", "type": "free_customer_service"},
            });
            let webhook = Webhook::for_number("messages", json!({"statuses": [status]}), APP_SECRET)?;
            let _permit = self.webhooks.acquire().await?;
            webhook.to(&self.client, &self.webhook_url).send().await?.error_for_status()?.bytes().await?;
        }
        Ok(())
    }

    /// Fails if any turn so far did more or less than a turn should.
    pub fn verify(&self) -> Result<()> {
        self.mocks.verify(self.sent.load(Relaxed))
    }
}

/// The median and the 99th percentile, in milliseconds.
pub fn percentiles(timings: &[Timing], of: impl Fn(&Timing) -> Duration) -> String {
    spread(timings.iter().map(of), &[50, 99])
}

/// The times at these percentiles, in milliseconds.
pub fn spread(times: impl Iterator<Item = Duration>, percents: &[usize]) -> String {
    let mut sorted: Vec<_> = times.map(milliseconds).collect();
    sorted.sort_by(f64::total_cmp);
    let at = |percent: &usize| sorted.get(sorted.len() * percent / 100).copied().unwrap_or(f64::NAN);
    Vec::from_iter(percents.iter().map(|percent| format!("{:.1}", at(percent)))).join(" / ")
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}
