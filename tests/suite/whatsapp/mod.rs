//! Writing first, more than text, and what a number needs and costs.

mod assets;
mod charges;
mod connecting;
mod follow_ups;
mod holds;
mod openapi;
mod opt_outs;
mod other_apps;
mod reminders;
mod rich;
mod scheduled;
mod shared_app;
mod templates;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use recado_tests::*;

use crate::script::*;

const ANA: &str = "+54 9 11 5555-0100";
const PDF: &str = "%PDF-1.4 the menu";
const ZONE: &str = "Europe/Madrid";

/// Gives the number its account, which has the template `recordatorio`.
pub async fn add_reminder_template(clinic: &Clinic) -> String {
    clinic.set_number(json!({"account_id": ACCOUNT_ID})).await;
    let buttons = json!([{"type": "QUICK_REPLY", "text": "Confirmar"}, {"type": "QUICK_REPLY", "text": "Cancelar"}]);
    clinic.cloud.add_template(json!({"name": "recordatorio", "components": [
        {"type": "BODY", "text": "Hola {{1}}, te esperamos el {{2}} a las {{3}}."},
        {"type": "BUTTONS", "buttons": buttons},
    ]}))
}

pub fn reminder(parameters: Value) -> Value {
    json!({"name": "recordatorio", "language": "es", "parameters": parameters})
}

pub fn any_reminder() -> Value {
    reminder(json!(["Ana", "martes", "10:00"]))
}

pub fn time_in(clinic: &Clinic, seconds: i64) -> String {
    jiff::Timestamp::from_second(clinic.server.now() + seconds).unwrap().to_string()
}

async fn scheduled(clinic: &Clinic, status: &str) -> Vec<Value> {
    clinic.api.list(&format!("/v1/scheduled-messages?status={status}")).await
}

/// Kills the server and starts it a moment after that time. Then waits until all that is due has been dealt with.
async fn go_to(clinic: &Clinic, time: &str) {
    clinic.server.advance(seconds(&json!(time)) - clinic.server.now() + 1).await;
    settle(clinic).await;
}

async fn settle(clinic: &Clinic) {
    let is_ahead = |message: &Value| seconds(&message["send_at"]) > clinic.server.now();
    until("what is due to be released", async || scheduled(clinic, "scheduled").await.iter().all(is_ahead)).await;
    until("it to be sent", async || clinic.threads().await.iter().all(|thread| thread["busy"] == false)).await;
}

/// The values of each template that the customer got.
fn templates_to(customer: &Customer<'_>) -> Vec<String> {
    let sent = customer.received().into_iter().filter(|sent| sent.body["type"] == "template");
    sent.map(|sent| column(sent.body["template"]["components"][0]["parameters"].items(), "text").join("|")).collect()
}

pub async fn add_asset(clinic: &Clinic, fields: Value) -> Value {
    let asset = json!({"name": "menu", "filename": "Menú de hoy.pdf", "content_base64": BASE64_STANDARD.encode(PDF)});
    clinic.api.create("/v1/assets", merged(asset, fields)).await
}

/// The operator's own Meta app, whose API is that mock.
pub fn with_meta_app(launch: Launch, cloud: &Cloud) -> Launch {
    let app = [("meta_app_id", APP_ID), ("meta_app_secret", APP_SECRET), ("meta_signup_config_id", "cfg1")];
    let app = app.into_iter().chain([("meta_verify_token", "operators-token"), ("meta_api_base_url", &cloud.url)]);
    app.fold(launch, |launch, (name, value)| launch.variable(name, value))
}

#[track_caller]
fn assert_invalid(response: Response, field: &str, cause: &str) {
    let error = response.expect(422)["errors"][0].take();
    assert!(error["field"] == field && error["message"].text().contains(cause), "{error}");
}
