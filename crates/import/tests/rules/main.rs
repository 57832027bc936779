//! Imports, judged by the requests that their tools then make.
#![allow(clippy::unwrap_used)]

mod again;
mod constants;
mod documents;
mod hand_edited;
mod mcp;
mod requests;
mod security;
mod swagger;

use recado_address::Guard;
use recado_import::{Connection, Draft, Import, Options, openapi};
use recado_tools::{Declaration, Inputs, Prepared};
use recado_types::plan::{self, Secret};
use serde_json::{Map, Value, json};

fn options(guard: &Guard) -> Options<'_> {
    Options { guard, connection: None, only: None, prefix: None, client: None, send_token: None, earlier: &[] }
}

fn document(paths: Value) -> Value {
    json!({"openapi": "3.1.0", "servers": [{"url": "https://erp.example/v1/"}], "paths": paths})
}

fn with(mut object: Value, field: &str, value: Value) -> Value {
    object[field] = value;
    object
}

fn import(document: Value) -> Import {
    openapi::import(document, &options(&Guard::new(""))).unwrap()
}

fn connection(base_url: &str, auth: Value) -> plan::Connection {
    plan::Connection { id: "con_1".into(), base_url: base_url.into(), auth: auth.to_string(), headers: "{}".into() }
}

fn import_through(stored: &plan::Connection, document: Value) -> Import {
    let connection = Connection::of(stored).unwrap();
    openapi::import(document, &Options { connection: Some(&connection), ..options(&Guard::new("")) }).unwrap()
}

#[track_caller]
fn lone(mut import: Import) -> Draft {
    assert!(import.skipped.is_empty() && import.drafts.len() == 1, "{import:#?}");
    import.drafts.remove(0)
}

fn json_body(schema: Value) -> Value {
    json!({"requestBody": {"content": {"application/json": {"schema": schema}}}})
}

fn input(draft: &Draft) -> Value {
    Declaration::read(&draft.declaration).unwrap().parameters().clone()
}

fn prepare(draft: &Draft, arguments: Value, connections: &[plan::Connection]) -> Result<Prepared, String> {
    let declaration = Declaration::read(&draft.declaration)?;
    let secrets = ["key", "session"].map(|name| Secret { name: name.into(), value: format!("{name}-value") });
    let mut prepared = declaration.prepare(&Inputs {
        guard: &Guard::new(""),
        arguments: &declaration.check_arguments(&arguments.to_string(), &Map::new())?,
        context: &Value::Null,
        secrets: &secrets.each_ref(),
        connections,
        tool_token: "",
        idempotency_key: "run-1",
    })?;
    Ok(prepared.remove(0))
}

#[track_caller]
fn request(draft: &Draft, arguments: Value) -> http::Request<String> {
    prepare(draft, arguments, &[]).unwrap().request.map(|body| String::from_utf8(body).unwrap())
}

fn decoded(text: impl ToString) -> String {
    percent_encoding::percent_decode_str(&text.to_string()).decode_utf8().unwrap().into()
}
