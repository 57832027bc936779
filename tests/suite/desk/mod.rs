//! The front desk: who is told, what waits for them, and what they can find.

mod alerts;
mod approvals;
mod escalation;
mod files;
mod hours;
mod inbox;
mod push;
mod questions;
mod search;
mod waiting;

use recado_tests::*;

use crate::script::*;

pub const EMERGENCY: &str = "Mi papá no puede respirar";

/// Makes a tool that posts its arguments to `/{slug}` with the binding's secret, and an alert that calls it.
pub async fn add_pager(clinic: &Clinic, slug: &str, fields: Value) -> Value {
    clinic.erp.serve(&format!("POST /{slug}"), |request| match request.bearer() {
        Some(ERP_KEY) => Answer::ok(json!({"queued": true})),
        _ => Answer::status(401),
    });
    let request = json!({
        "method": "POST", "url": format!("{}/{slug}", clinic.erp.url), "body": "{{args}}",
        "headers": {"Authorization": "Bearer {{secrets.erp_key}}"},
    });
    clinic.add_tool(slug, json!({"request": request})).await;
    clinic.api.create("/v1/alerts", merged(json!({"name": slug, "to": {"tool": slug}}), fields)).await
}

/// Its key is the curve's generator.
pub fn subscription(clinic: &Clinic) -> Value {
    let p256dh = "BGsX0fLhLEJH-Lzm5WOkQPJ3A32BLeszoPShOUXYmMKWT-NC4v4af5uO5-tKfA-eFivOM1drMV7Oy7ZAaDe_UfU";
    json!({"endpoint": format!("{}/push", clinic.erp.url), "keys": {"p256dh": p256dh, "auth": "AAAAAAAAAAAAAAAAAAAAAA"}})
}

fn pages(clinic: &Clinic, slug: &str) -> Vec<Value> {
    clinic.erp.requests_to(&format!("POST /{slug}")).iter().map(Request::json).collect()
}

/// Waits until the thread's alerts have these statuses, and returns them.
async fn alerts_are(customer: &Customer<'_>, statuses: &[&str]) -> Vec<Value> {
    eventually(&format!("alerts that are {statuses:?}"), async || {
        Some(customer.thread().await["alerts"].items().to_vec()).filter(|alerts| column(alerts, "status") == statuses)
    })
    .await
}

async fn reasons(customer: &Customer<'_>) -> Value {
    customer.thread().await["attention_reasons"].take()
}

async fn hand_off(clinic: &Clinic, customer: &Customer<'_>) -> Vec<String> {
    clinic.model.will([calls("escalate_to_human", json!({"reason": "asked for a person"}))]);
    customer.asks("Quiero hablar con una persona").await
}

async fn staff_reply(customer: &Customer<'_>, text: &str) {
    customer.action("messages", json!({"text": text, "source": "HUMAN_PORTAL"})).await.expect(201);
    customer.idle().await;
}

/// Open on weekdays in Madrid, with a break for lunch and a holiday on Friday 19 March.
fn office_hours() -> Value {
    let day = ["09:00-13:00", "15:00-19:00"];
    let weekly = json!({"mon": day, "tue": day, "wed": day, "thu": day, "fri": day});
    json!({"timezone": "Europe/Madrid", "hours": {"weekly": weekly, "closed": ["2027-03-19"]}})
}
