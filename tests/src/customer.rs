//! One person writing to the clinic, and the clinic's view of their thread.

use serde_json::{Value, json};

use crate::meta::BUSINESS_PHONE;
use crate::{Clinic, Json, Response, Sent, envelope, eventually, merged, unique, until};

pub struct Customer<'a> {
    clinic: &'a Clinic,
    /// Digits only, as WhatsApp gives it.
    pub phone: String,
}

impl<'a> Customer<'a> {
    pub(crate) fn new(clinic: &'a Clinic, phone: &str) -> Self {
        Self { clinic, phone: phone.chars().filter(char::is_ascii_digit).collect() }
    }

    /// A webhook body for a new message, written now unless the fields say otherwise.
    pub fn message(&self, fields: Value) -> Value {
        let now = self.clinic.server.now().to_string();
        // Unlike those in the stored databases, which an earlier process wrote.
        let id = unique(&format!("wamid.in{}.", std::process::id()));
        let message = merged(json!({"from": self.phone, "id": id, "timestamp": now}), fields);
        let contact = json!({"wa_id": self.phone, "profile": {"name": "Ana Prueba"}});
        envelope("messages", json!({"contacts": [contact], "messages": [message]}))
    }

    pub fn text_message(&self, text: &str) -> Value {
        self.message(json!({"type": "text", "text": {"body": text}}))
    }

    /// Returns the message's id once it is acknowledged.
    pub async fn sends(&self, fields: Value) -> String {
        let body = self.message(fields);
        self.clinic.webhook(&body).await.expect(200);
        body["entry"][0]["changes"][0]["value"]["messages"][0]["id"].text().into()
    }

    pub async fn writes(&self, text: &str) -> String {
        self.sends(json!({"type": "text", "text": {"body": text}})).await
    }

    /// Writes, and returns all that comes back before the thread is idle.
    pub async fn asks(&self, text: &str) -> Vec<String> {
        let before = self.received().len();
        self.writes(text).await;
        self.replies_once_idle().await.split_off(before)
    }

    /// Staff write to this customer from the WhatsApp Business app.
    pub async fn hears_from_staff(&self, text: &str) {
        let echo = json!({
            "from": BUSINESS_PHONE, "to": self.phone, "id": unique("wamid.echo"),
            "timestamp": self.clinic.server.now().to_string(), "type": "text", "text": {"body": text},
        });
        self.clinic.webhook(envelope("smb_message_echoes", json!({"message_echoes": [echo]}))).await.expect(200);
    }

    pub fn received(&self) -> Vec<Sent> {
        self.clinic.cloud.sent().into_iter().filter(|sent| sent.to.trim_start_matches('+') == self.phone).collect()
    }

    pub fn replies(&self) -> Vec<String> {
        self.received().into_iter().map(|sent| sent.text).collect()
    }

    /// All replies, once there are at least so many. It makes no request to the server.
    pub async fn receives(&self, count: usize) -> Vec<String> {
        let enough = async || Some(self.replies()).filter(|replies| replies.len() >= count);
        eventually(&format!("{count} message(s) to {}", self.phone), enough).await
    }

    /// Waits until no turn is due or running and nothing waits to be sent.
    pub async fn idle(&self) {
        until(&format!("the thread of {} to be idle", self.phone), async || self.thread().await["busy"] == false).await
    }

    pub async fn replies_once_idle(&self) -> Vec<String> {
        self.idle().await;
        self.replies()
    }

    pub async fn thread(&self) -> Value {
        let mut threads = self.clinic.api.list(&format!("/v1/agent-threads?contact=%2B{}", self.phone)).await;
        assert_eq!(threads.len(), 1, "{} should have one thread: {threads:?}", self.phone);
        self.clinic.api.get(&format!("/v1/agent-threads/{}", threads.remove(0)["id"].text())).await.expect(200)
    }

    pub async fn thread_path(&self) -> String {
        format!("/v1/agent-threads/{}", self.thread().await["id"].text())
    }

    /// A thread action such as `reactivate`.
    pub async fn action(&self, name: &str, body: Value) -> Response {
        self.clinic.api.post(&format!("{}/{name}", self.thread_path().await), body).await
    }

    /// Oldest first.
    pub async fn transcript(&self) -> Vec<Value> {
        self.clinic.api.list(&format!("{}/transcript", self.thread_path().await)).await
    }

    /// The transcript's entries from one source.
    pub async fn entries(&self, source: &str) -> Vec<Value> {
        self.transcript().await.into_iter().filter(|entry| entry["source"] == source).collect()
    }

    /// Newest first.
    pub async fn runs(&self) -> Vec<Value> {
        self.clinic.api.list(&format!("{}/runs", self.thread_path().await)).await
    }

    /// The `properties` of this thread's events of one type, oldest first.
    pub async fn events(&self, kind: &str) -> Vec<Value> {
        let path = format!("/v1/agent-events?type={kind}&thread_id={}", self.thread().await["id"].text());
        self.clinic.api.list(&path).await.into_iter().map(|mut event| event["properties"].take()).collect()
    }
}
