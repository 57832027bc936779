use recado_import::mcp;
use recado_tools::Protocol;
use recado_tools::mcp::{Job, Reply, Session};

use super::*;

fn listed(tool: Value) -> Draft {
    lone(mcp::import("https://erp.example/mcp", &[tool], true, &options(&Guard::new(""))).unwrap())
}

#[test]
fn a_tool_is_a_write_unless_it_is_marked_read_only() {
    for (annotations, writes) in
        [(json!(null), true), (json!({"idempotentHint": true}), true), (json!({"readOnlyHint": true}), false)]
    {
        let tool = listed(json!({"name": "book_visit", "annotations": annotations}));
        let declaration = Declaration::read(&tool.declaration).unwrap();
        assert_eq!((declaration.is_write(), declaration.is_idempotent()), (writes, !writes));
        assert_eq!(declaration.confirms(&tool.slug).len(), usize::from(writes));
    }
}

#[test]
fn a_stateless_call_repeats_its_routing_in_headers_and_sends_only_declared_arguments() {
    let place = json!({"properties": {"town": {"type": "string", "x-mcp-header": "Town"}}});
    let schema =
        json!({"type": "object", "properties": {"a place": {"$ref": "#/$defs/Place"}}, "$defs": {"Place": place}});
    let tool = listed(json!({"name": "agenda/find", "inputSchema": schema}));

    let prepared = prepare(&tool, json!({"a_place": {"town": "Cañuelas"}, "admin": true}), &[]).unwrap();
    let Protocol::Mcp(Job::Call { target, arguments }) = &prepared.protocol else { panic!("not an MCP call") };
    let sent = Session::Stateless.call(&prepared.request, 1, target, arguments);

    assert_eq!((tool.slug.as_str(), arguments), ("agenda_find", &json!({"a place": {"town": "Cañuelas"}})));
    let headers = ["mcp-method", "mcp-name", "mcp-param-town"].map(|name| &sent.headers()[name]);
    assert_eq!(headers, ["tools/call", "agenda/find", "=?base64?Q2HDsXVlbGFz?="]);
}

#[test]
fn the_model_gets_legal_argument_names_and_the_server_its_own() {
    let names = ["$filter", "filter", "año", "2nd", "予約", "a.b", "max-size", "left out"];
    let properties: Map<_, _> = names.iter().map(|name| (name.to_string(), json!({"type": "integer"}))).collect();
    let tool = listed(json!({"name": "find", "inputSchema": {"properties": properties, "required": ["año"]}}));

    let input = input(&tool);
    let shown: Vec<_> = input["properties"].as_object().unwrap().keys().map(String::as_str).collect();
    assert_eq!(shown, ["filter_2", "filter", "ano", "arg2nd", "arg", "a_b", "max_size", "left_out"]);
    assert_eq!(input["required"], json!(["ano"]));
    let numbered = |names: &[&str]| names.iter().copied().zip(0..7).collect::<Value>();
    let Protocol::Mcp(Job::Call { arguments, .. }) = prepare(&tool, numbered(&shown), &[]).unwrap().protocol else {
        panic!()
    };
    assert_eq!(arguments, numbered(&names));
}

#[test]
fn only_a_complete_result_is_a_success() {
    let text = |text: &str| json!([{"type": "text", "text": text}]);
    let answer = |field: &str, value: Value| {
        Reply::read(json!({"jsonrpc": "2.0", "id": 1, field: value}).to_string().as_bytes(), 1)?.into_answer()
    };
    for (result, expected) in [
        (json!({"content": text("x"), "structuredContent": {"id": 1}}), json!({"id": 1, "text": "x"})),
        (json!({"content": text("7"), "structuredContent": {"result": [7]}}), json!({"result": [7]})),
        (json!({"content": text("[1]")}), json!([1])),
        (json!({"content": text("Hecho")}), json!({"success": true, "text": "Hecho"})),
        (
            json!({"content": text(r#"{"success":false}"#), "structuredContent": {"result": r#"{"success":false}"#}}),
            json!({"success": false}),
        ),
        (json!({"content": text("Taken"), "isError": true}), json!({"success": false, "error": "Taken"})),
    ] {
        assert_eq!(answer("result", result), Some((200, expected)));
    }
    assert_eq!(answer("result", json!({"resultType": "input_required"})).unwrap().1["success"], false);
    assert_eq!(answer("result", json!({})), None);
    assert_eq!(answer("result", json!({"resultType": "task", "content": []})), None);
    let statuses = [-32602, -32603, -32001].map(|code| answer("error", json!({"code": code})).unwrap().0);
    assert_eq!(statuses, [400, 500, 504]);
    let cut = br#"{"jsonrpc": "2.0", "id": 1, "result": {"content": [{"text": "Hecho \ud83d"}]}}"#;
    assert_eq!(Reply::read(cut, 1).and_then(Reply::into_answer).unwrap().1["text"], "Hecho \u{fffd}");
    assert_eq!(Reply::read(br#"{"jsonrpc": "2.0", "id": 2, "result": {}}"#, 1), None);
}

#[test]
fn a_connections_credential_goes_only_below_its_base_url() {
    let (guard, through) =
        (Guard::new(""), Connection::of(&connection("https://erp.example/", json!({"type": "none"}))).unwrap());
    let address = |given: Value| mcp::address(&given, &Options { connection: Some(&through), ..options(&guard) }).ok();
    assert_eq!(address(json!({"url": "https://erp.example/mcp"})).unwrap(), "/mcp");
    assert_eq!(address(json!({})).unwrap(), "");
    for refused in [json!("https://erp.example.org/mcp"), json!("/{{secrets.key}}"), json!({"headers": {}}), json!(1)] {
        assert_eq!(address(refused), None);
    }
    assert!(mcp::address(&json!("https://10.0.0.1/mcp"), &options(&guard)).is_err());
}
