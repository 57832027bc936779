//! Lines and steps that the conversation tests share.

use recado_tests::*;

pub const TUESDAY: &str = "2027-03-09 10:00";
pub const BOOKED: &str = "Listo, quedó reservado.";
pub const GREETING: &str = "Hola, ¿en qué te ayudo?";
pub const NOTHING: [&str; 0] = [];
/// A Monday, far from the end of a day or a month.
pub const MONDAY_NOON: &str = "2027-03-08T12:00:00Z";

pub fn books() -> Reply {
    calls("book_visit", json!({"start": TUESDAY}))
}

/// A clinic whose model answers everything with [`GREETING`].
pub async fn greeting(setup: Setup) -> Clinic {
    let clinic = setup.open().await;
    clinic.model.always(says(GREETING));
    clinic
}

pub fn crowd(clinic: &Clinic, size: usize) -> Vec<Customer<'_>> {
    (0..size).map(|n| clinic.customer(&format!("+34 600 {n:06}"))).collect()
}

pub fn column<'a>(rows: &'a [Value], field: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[field].text()).collect()
}

/// Compares the whole mute, and the flag that goes with it.
pub async fn assert_muted(customer: &Customer<'_>, reason: &str, cause: Option<&str>, needs_attention: bool) {
    let thread = customer.thread().await;
    assert_eq!(thread["muted_reason"], reason);
    assert_eq!(thread["muted_cause"].as_str(), cause);
    assert_eq!(thread["needs_attention"], needs_attention);
    assert!(thread["muted_at"].is_string());
}

pub async fn assert_active(customer: &Customer<'_>) {
    let thread = customer.thread().await;
    assert_eq!([&thread["muted_reason"], &thread["muted_cause"], &thread["muted_at"]], [&Value::Null; 3]);
}

pub async fn reactivate(customer: &Customer<'_>) {
    customer.action("reactivate", json!({"reason": "dealt with"})).await.ok();
}

pub async fn mute(customer: &Customer<'_>) {
    customer.action("mute", json!({})).await.ok();
}

pub async fn history(customer: &Customer<'_>) -> Vec<Value> {
    customer.thread().await["messages"].items().to_vec()
}

/// Issues another key and returns its id and a client that uses it.
pub async fn issue_key(clinic: &Clinic, role: &str) -> (Value, Api) {
    let path = format!("/v1/admin/tenants/{}/keys", clinic.tenant_id);
    let key = clinic.server.admin().create(&path, json!({"role": role})).await;
    (key["id"].clone(), clinic.server.with_key(key["api_key"].text()))
}

pub fn seconds(time: &Value) -> i64 {
    time.text().parse::<jiff::Timestamp>().unwrap().as_second()
}

#[track_caller]
pub fn assert_usd(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-10, "expected ${expected}, got ${actual}");
}

/// The tables in which any value holds the text.
pub fn tables_with(clinic: &Clinic, text: &str) -> Vec<String> {
    let tables = clinic.server.database().contents().into_iter();
    tables.filter(|(_, rows)| rows.iter().any(|row| row.contains(text))).map(|(table, _)| table).collect()
}

pub async fn is_flagged(customer: &Customer<'_>, reason: &str) -> bool {
    customer.thread().await["attention_reasons"].items().contains(&json!(reason))
}
