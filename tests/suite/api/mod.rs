//! The REST API: its conventions, who may call what, the configuration resources and what storage keeps.

mod access;
mod bindings;
mod conventions;
mod examples;
mod lost_updates;
mod resources;
pub mod routes;
mod storage;

use recado_tests::*;

pub const MASK: &str = "********";
const LISTS: [&str; 12] = [
    "/v1/channels",
    "/v1/agents",
    "/v1/agent-tools",
    "/v1/agent-bindings",
    "/v1/llm-providers",
    "/v1/phone-numbers",
    "/v1/connections",
    "/v1/webhook-endpoints",
    "/v1/alerts",
    "/v1/push-subscriptions",
    "/v1/knowledge-bases",
    "/v1/keys",
];

/// All that a tenant has declared.
async fn configuration(clinic: &Clinic) -> Vec<Vec<Value>> {
    let mut lists = vec![clinic.api.list(&versions(clinic)).await];
    for path in LISTS {
        lists.push(clinic.api.list(path).await);
    }
    lists
}

pub fn versions(clinic: &Clinic) -> String {
    format!("/v1/agents/{}/versions", clinic.agent_id)
}

pub fn path_of(list: &str, record: &Value) -> String {
    format!("{list}/{}", record["id"].text())
}

pub fn agent(name: &str) -> Value {
    json!({"name": name, "provider": "mock", "model": MODEL})
}

/// The message of a 422 that names this field.
#[track_caller]
pub fn fault(response: Response, field: &str) -> String {
    let problem = response.expect(422);
    let error = problem["errors"].items().iter().find(|error| error["field"] == field);
    error.unwrap_or_else(|| panic!("no error names {field}: {problem}"))["message"].text().to_owned()
}

#[track_caller]
pub fn assert_warns(record: &Value, about: &str) {
    let warned = record["warnings"].items().iter().any(|warning| warning.text().contains(about));
    assert!(warned, "no warning mentions {about}: {record}");
}
