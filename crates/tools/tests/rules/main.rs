//! The pure rules of tools, through the crate's public API.
#![allow(clippy::unwrap_used)]

mod answers;
mod approvals;
mod arguments;
mod confirms;
mod drafts;
mod equality;
mod identity;
mod mending;
mod outcomes;
mod redaction;
mod requests;
mod schemas;
mod screens;
mod substitution;

use proptest::test_runner::{Config, RngSeed};
use recado_address::Guard;
use recado_tools::draft::{self, Format, Review};
use recado_tools::{Declaration, Inputs, Prepared};
use recado_types::plan::{Connection, Secret};
use serde_json::{Value, json};

const KEY: &str = "s3cr3t/k+y=9f";

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}

fn review(draft: Value) -> Review {
    let draft = draft.as_object().unwrap().clone();
    let format = Format::of(&draft);
    draft::review(draft, format, &Guard::new(""))
}

fn five_blocks(declaration: Value) -> Value {
    json!({"slug": "create_thing", "description": "Does a thing for the customer.", "declaration": declaration})
}

/// As it would be read after saving it.
fn saved(draft: Value) -> Declaration {
    Declaration::read(&review(draft).tool.unwrap().declaration.to_string()).unwrap()
}

fn declared(declaration: Value) -> Declaration {
    saved(five_blocks(declaration))
}

/// Optional arguments of any type.
fn input(names: &[&str]) -> Value {
    let properties: Value = names.iter().map(|name| (*name, json!({"description": "A value"}))).collect();
    json!({"type": "object", "properties": properties})
}

fn prepare_through(auth: Value, declaration: &Declaration, arguments: Value) -> Result<Vec<Prepared>, String> {
    let secret = |name: &str, value: &str| Secret { name: name.into(), value: value.into() };
    declaration.prepare(&Inputs {
        guard: &Guard::new(""),
        arguments: &arguments,
        context: &json!({
            "contact": {"phone": "5491155550100", "name": null},
            "params": {"shop": "north", "loopback": "127.0.0.1", "escape": "other.example/"},
            "memory": serde_json::from_str::<Value>(r#"{"id": 1234567890123456789012}"#).unwrap(),
        }),
        secrets: &[&secret("key", KEY)],
        connections: &[Connection {
            id: "con_1".into(),
            base_url: "https://erp.example/api/".into(),
            auth: auth.to_string(),
            headers: r#"{"X-Shop": "north"}"#.into(),
        }],
        tool_token: "tool-token",
        idempotency_key: "run-1",
    })
}

fn request(declaration: &Declaration, arguments: Value) -> Result<http::Request<Vec<u8>>, String> {
    Ok(prepare_through(json!({"type": "none"}), declaration, arguments)?.remove(0).request)
}

fn body_text(request: &http::Request<Vec<u8>>) -> &str {
    str::from_utf8(request.body()).unwrap()
}
