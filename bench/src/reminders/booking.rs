//! A clinic whose agent books each customer for the day after tomorrow, and reminds them a day before.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use reqwest::{Client, Method};
use serde_json::{Value, json};

use crate::clinic::{Clinic, call};
use crate::cloud::TEMPLATE;
use crate::mocks::{Mocks, Script};
use crate::server::Server;

const TOOL: &str = "book_visit";
const DAY_SECONDS: u64 = 86_400;

pub fn mocks() -> Result<Arc<Mocks>> {
    let start = SystemTime::UNIX_EPOCH.elapsed()?.as_secs() + 2 * DAY_SECONDS;
    let call = Some((TOOL, json!({"start": start.to_string()})));
    Mocks::following(Script { call, reply: "Listo, quedó reservado.", delay: Duration::ZERO })
}

pub async fn open(client: &Client, server: &Server, mocks: &Mocks, slug: &str) -> Result<Clinic> {
    let clinic = Clinic::open(client, server, mocks, slug).await?;
    let tool = json!({
        "input": {"required": ["start"], "properties": {"start": {"type": "string", "description": "In Unix time"}}},
        "request": {"method": "POST", "url": mocks.url("/tool"), "body": {"start": "{{args.start}}"}},
        "behavior": {"confirms": ["booked"], "starts_at": "start"},
    });
    ensure!(clinic.equip(client, server, TOOL, tool).await?, "the server refused the tool");

    let patch =
        async |path: &str, body: Value| call(clinic.request(client, server, Method::PATCH, path).json(&body)).await;
    let config = json!({"account_id": "102290129340398", "rates": {"utility": 0.02}});
    patch(&clinic.number_path, json!({"config": config})).await?;
    let template = json!({"name": TEMPLATE, "language": "es", "parameters": ["{{contact.name}}", "{{receipt.time}}"]});
    let params = json!({
        "debounceMs": 0, "timezone": "UTC", "quietHours": false,
        "reminders": [{"before_minutes": DAY_SECONDS / 60, "template": template}],
    });
    patch(&clinic.binding_path, json!({"params": params})).await?;
    Ok(clinic)
}
