//! Importing tools, and using them as any others.

mod mcp;
mod mcp_sdk;
mod openapi;

use recado_tests::*;

const IMPORT: &str = "/v1/agent-tools/import";
const TOKEN: &str = "connection-token-81c4";
const BOOKED: &str = "Listo, tu turno quedó reservado.";

async fn import(clinic: &Clinic, body: Value) -> Value {
    clinic.api.post(IMPORT, body).await.expect(200)
}

fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.items().iter().map(|item| item[field].text()).collect()
}

async fn connect(clinic: &Clinic, base_url: &str, auth: Value) -> Value {
    let connection = json!({"name": unique("connection"), "base_url": base_url, "auth": auth});
    clinic.api.create("/v1/connections", connection).await["id"].take()
}

fn path_of(tool: &Value) -> String {
    format!("/v1/agent-tools/{}", tool["id"].text())
}

async fn call(clinic: &Clinic, tool: &Value, args: Value) -> Value {
    let trial = json!({"args": args, "binding_id": clinic.binding_id});
    clinic.api.post(&format!("{}/test", path_of(tool)), trial).await.expect(200)
}
