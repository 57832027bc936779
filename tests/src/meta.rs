//! Webhooks as Meta sends them.

use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

use crate::{Clinic, Response, Sent, Server, merged};

pub const PHONE_NUMBER_ID: &str = "106540352242922";
pub const ACCOUNT_ID: &str = "102290129340398";
pub const APP_ID: &str = "670843887433847";
pub const APP_SECRET: &str = "app-secret-for-tests";
pub const VERIFY_TOKEN: &str = "verify-token-for-tests";
pub(crate) const BUSINESS_PHONE: &str = "15550783881";

/// The value of `X-Hub-Signature-256`.
pub fn signature(secret: &str, body: &[u8]) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).unwrap().chain_update(body);
    format!("sha256={}", hex::encode(mac.finalize().into_bytes()))
}

/// A body with one change, for the clinic's number unless `value` has its own `metadata`.
pub fn envelope(field: &str, value: Value) -> Value {
    let metadata = json!({"display_phone_number": BUSINESS_PHONE, "phone_number_id": PHONE_NUMBER_ID});
    let value = merged(json!({"messaging_product": "whatsapp", "metadata": metadata}), value);
    let entry = json!({"id": ACCOUNT_ID, "changes": [{"field": field, "value": value}]});
    json!({"object": "whatsapp_business_account", "entry": [entry]})
}

impl Clinic {
    pub fn webhook_path(&self) -> String {
        format!("/webhooks/whatsapp/{}", self.tenant_id)
    }

    /// A signed request, not yet sent.
    pub fn webhook_request(&self, body: impl ToString) -> reqwest::RequestBuilder {
        self.webhook_request_to(&self.server, body)
    }

    /// The same, for one of several replicas.
    pub fn webhook_request_to(&self, replica: &Server, body: impl ToString) -> reqwest::RequestBuilder {
        let body = body.to_string();
        let request = replica.anonymous().request("POST", &self.webhook_path());
        let request = request.header("x-hub-signature-256", signature(APP_SECRET, body.as_bytes()));
        request.header("content-type", "application/json").body(body)
    }

    pub async fn webhook(&self, body: impl ToString) -> Response {
        Response::to(self.webhook_request(body)).await
    }

    /// Reports a sent message as `sent`, `delivered` or `read`.
    pub async fn report(&self, sent: &Sent, status: &str) {
        self.report_with(sent, json!({"status": status})).await
    }

    pub async fn report_failure(&self, sent: &Sent, code: u32) {
        self.report_with(sent, json!({"status": "failed", "errors": [{"code": code, "title": "Not delivered"}]})).await
    }

    pub async fn report_with(&self, sent: &Sent, fields: Value) {
        let status = json!({
            "id": sent.id, "timestamp": self.server.now().to_string(), "recipient_id": sent.to.trim_start_matches('+'),
            "biz_opaque_callback_data": sent.body["biz_opaque_callback_data"],
        });
        self.webhook(envelope("messages", json!({"statuses": [merged(status, fields)]}))).await.expect(200);
    }
}
