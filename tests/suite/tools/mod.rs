//! Tools: saving them, calling them, and what the model hears back.

mod addresses;
mod answers;
mod check;
mod connections;
mod in_turns;
mod outcomes;
mod real_endpoints;
mod saving;

use recado_tests::*;

const TOOLS: &str = "/v1/agent-tools";

fn path_of(tool: &Value) -> String {
    format!("{TOOLS}/{}", tool["id"].text())
}

fn draft(declaration: Value) -> Value {
    json!({"slug": unique("tool"), "description": "A tool for this test.", "declaration": declaration})
}

fn flat(url: &str) -> Value {
    json!({
        "name": "report_fault", "description": "Opens a repair ticket for a rented bicycle.",
        "method": "POST", "url": format!("{url}/fleet/{{{{bike}}}}/faults"),
        "headers": {"X-Key": "k_123456"}, "body": "{ \"what\": \"{{fault}}\" }",
        "schema": {"type": "object", "required": ["bike", "fault"], "properties": {
            "bike": {"type": "string", "description": "Number on the frame"},
            "fault": {"type": "string", "description": "What is broken"},
        }},
    })
}

/// The result of the tool's `test` route.
async fn call(clinic: &Clinic, tool: &Value, args: Value) -> Value {
    let trial = json!({"args": args, "binding_id": clinic.binding_id});
    clinic.api.post(&format!("{}/test", path_of(tool)), trial).await.expect(200)
}

/// Saves a tool that has no arguments, and calls it.
async fn call_new(clinic: &Clinic, declaration: Value) -> Value {
    call(clinic, &clinic.api.create(TOOLS, draft(declaration)).await, json!({})).await
}

fn to_erp(clinic: &Clinic, route: &str) -> Value {
    let (method, path) = route.split_once(' ').unwrap();
    json!({"method": method, "url": format!("{}{path}", clinic.erp.url)})
}

#[track_caller]
fn assert_refused(response: Response, status: u16, field: &str) {
    let problem = response.expect(status);
    assert_eq!(problem["errors"][0]["field"], field, "{problem}");
}
