//! One of a clinic's channels, with a binding like its number's.

use serde_json::{Value, json};

use crate::mocks::cloud::ACCESS_TOKEN;
use crate::mocks::send_api::SendApi;
use crate::{APP_SECRET, Api, Clinic, ERP_KEY, Json, Response, VERIFY_TOKEN, merged, signature, unique};

pub const SITE: &str = "https://clinic.example";
pub const IDENTITY_SECRET: &str = "identity-secret-for-tests-0123456789";
pub const TWILIO_TOKEN: &str = "twilio-token-for-tests";
pub const TRANSFER_TO: &str = "+34910000000";
pub const PAGE_ID: &str = "178414000000001";

pub struct Channel<'a> {
    pub clinic: &'a Clinic,
    /// As it was created.
    pub record: Value,
    pub binding_id: String,
    pub send_api: SendApi,
}

impl Clinic {
    /// `config` replaces the fields that it names.
    pub async fn add_channel(&self, kind: &str, config: Value) -> Channel<'_> {
        let send_api = SendApi::start(kind == "instagram");
        let usual = match kind {
            "web" => json!({"allowed_origins": [SITE], "identity_secret": IDENTITY_SECRET}),
            "voice" => json!({"transfer_to": TRANSFER_TO}),
            "twilio_voice" => json!({"transfer_to": TRANSFER_TO, "auth_token": TWILIO_TOKEN}),
            _ => json!({
                (if kind == "instagram" { "account_id" } else { "page_id" }): PAGE_ID, "api_base_url": send_api.url,
                "access_token": ACCESS_TOKEN, "app_secret": APP_SECRET, "verify_token": VERIFY_TOKEN,
            }),
        };
        let name = unique(kind);
        let record =
            self.api.create("/v1/channels", json!({"kind": kind, "name": name, "config": merged(usual, config)})).await;
        let like = self.api.get(&self.binding_path()).await.expect(200);
        let binding = json!({
            "name": name, "agent_version_id": like["agent_version_id"], "params": like["params"],
            "scope": "channel", "channel_id": record["id"],
        });
        let binding_id = self.api.create("/v1/agent-bindings", binding).await["id"].text().to_owned();
        self.api
            .post(&format!("/v1/agent-bindings/{binding_id}/secrets"), json!({"secrets": {"erp_key": ERP_KEY}}))
            .await
            .ok();
        Channel { clinic: self, record, binding_id, send_api }
    }
}

impl Channel<'_> {
    pub fn kind(&self) -> &str {
        self.record["kind"].text()
    }

    pub fn path(&self) -> String {
        format!("/v1/channels/{}", self.record["id"].text())
    }

    pub async fn set(&self, config: Value) -> Response {
        self.clinic.api.patch(&self.path(), json!({"config": config})).await
    }

    /// A client whose paths follow one of the channel's own addresses.
    pub fn at(&self, field: &str) -> Api {
        Api::new(self.record[field].text().into())
    }

    pub async fn threads(&self) -> Vec<Value> {
        self.clinic.api.list(&format!("/v1/agent-threads?channel_id={}", self.record["id"].text())).await
    }

    /// The body of Meta's webhook for one event, which happens now unless it says otherwise.
    pub fn event(&self, fields: Value) -> Value {
        let now = self.clinic.server.now() * 1000;
        let id = self.record["config"].get("page_id").unwrap_or(&self.record["config"]["account_id"]);
        let entry = json!({"id": id, "time": now, "messaging": [merged(json!({"timestamp": now}), fields)]});
        json!({"object": if self.kind() == "instagram" { "instagram" } else { "page" }, "entry": [entry]})
    }

    pub async fn webhook(&self, body: &Value) -> Response {
        let signed = self
            .at("webhook_url")
            .with_header("x-hub-signature-256", &signature(APP_SECRET, body.to_string().as_bytes()));
        signed.post("", body.clone()).await
    }
}

impl Drop for Channel<'_> {
    fn drop(&mut self) {
        let complaints = self.send_api.take_complaints();
        assert!(complaints.is_empty() || std::thread::panicking(), "the Send API refused: {complaints:?}");
    }
}
