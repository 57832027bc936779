//! What a builder does day to day: releasing, keeping secrets, checking, and reading warnings and refusals.

mod endpoints;
mod providers;
mod refusals;
mod releases;
mod secrets;
mod tools;
mod warnings;

use recado_tests::*;

use crate::api::{MASK, agent, assert_warns, fault, path_of, versions};

const BINDINGS: &str = "/v1/agent-bindings";
const PROVIDERS: &str = "/v1/llm-providers";
const TOOLS: &str = "/v1/agent-tools";

/// The id of a new version, which nothing binds.
async fn new_version(clinic: &Clinic, fields: Value) -> Value {
    clinic.api.create(&versions(clinic), merged(json!({"system_prompt": "New"}), fields)).await["id"].take()
}

/// The path of a new record.
async fn add(clinic: &Clinic, list: &str, body: Value) -> String {
    path_of(list, &clinic.api.create(list, body).await)
}
