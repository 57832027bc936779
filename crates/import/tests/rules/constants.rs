use super::*;

fn with_parameter(parameter: Value) -> Draft {
    let path = if parameter["in"] == "path" { "/p/{v}" } else { "/p" };
    let schemas = json!({"One": {"type": "string", "enum": ["a b"]}, "Two": {"enum": ["a b", "c"]}});
    let paths = document(json!({path: {"get": {"parameters": [parameter]}}}));
    lone(import(with(paths, "components", json!({"schemas": schemas}))))
}

fn header(name: &str, required: bool, rules: Value) -> Draft {
    with_parameter(with(with(with(rules, "name", name.into()), "in", "header".into()), "required", required.into()))
}

fn arguments(tool: &Draft) -> Vec<String> {
    input(tool)["properties"].as_object().unwrap().keys().cloned().collect()
}

#[test]
fn a_required_parameter_with_one_value_is_sent_and_not_asked_for() {
    let [one, two] = ["One", "Two"].map(|name| json!({"$ref": format!("#/components/schemas/{name}")}));
    for schema in [
        json!({"enum": ["a b"]}),
        json!({"const": "a b"}),
        json!({"enum": ["a b", "c"], "const": "a b"}),
        json!({"type": "string", "enum": ["a b"], "nullable": true}),
        json!({"oneOf": [{"const": "a b"}]}),
        json!({"type": "array", "items": one}),
        json!({"allOf": [two, one]}),
        one,
    ] {
        let sent = |place| {
            let tool = with_parameter(json!({"name": "v", "in": place, "required": true, "schema": schema}));
            assert!(arguments(&tool).is_empty() && tool.warnings.is_empty(), "{tool:?}");
            request(&tool, json!({"v": "other"}))
        };
        assert_eq!(sent("header").headers()["v"], "a b");
        assert_eq!(sent("cookie").headers()["cookie"], "v=a%20b");
        assert_eq!(decoded(sent("query").uri()), "https://erp.example/v1/p?v=a b");
        assert_eq!(sent("path").uri(), "https://erp.example/v1/p/a%20b");
    }
}

#[test]
fn a_headers_value_is_found_wherever_the_document_gives_it() {
    let told = |description| json!({"description": description});
    for (name, required, rules, value) in [
        ("cal-api-version", true, told("Must be set to 2024-08-13. If not, it is 2024-04-15."), "2024-08-13"),
        ("cal-api-version", false, told("Must be set to `2024-06-14`"), "2024-06-14"),
        ("X-Api-Version", true, told("The current version is v2.1."), "v2.1"),
        ("Notion-Version", true, json!({"schema": {"default": "2022-06-28"}}), "2022-06-28"),
        ("Version", true, json!({"example": "2021-04-15"}), "2021-04-15"),
        ("Version", true, json!({"examples": {"now": {"value": 3}}}), "3"),
        ("Api-Version", true, json!({"schema": {"type": "integer", "examples": [2]}}), "2"),
        ("Api-Version", false, json!({"schema": {"enum": [2]}}), "2"),
        ("X-Channel", true, json!({"schema": {"default": "web"}}), "web"),
        ("X-Requested-With", true, told("Must be set to XMLHttpRequest."), "XMLHttpRequest"),
        ("accept", true, json!({"schema": {"const": "application/vnd.erp.v2+json"}}), "application/vnd.erp.v2+json"),
        ("Accept", true, json!({"schema": {"enum": ["text/xml", "text/json"]}}), "text/json"),
        ("Content-Type", true, json!({"example": "application/json"}), "application/json"),
    ] {
        let tool = header(name, required, rules.clone());
        assert!(arguments(&tool).is_empty(), "{rules}");
        assert_eq!(request(&tool, json!({})).headers()[name], value);
        let is_listed = rules["schema"].get("enum").or(rules["schema"].get("const")).is_some();
        assert_eq!(tool.warnings.iter().any(|warning| warning.contains(value)), !is_listed, "{tool:?}");
    }
}

#[test]
fn what_may_vary_stays_an_argument() {
    for (name, required, rules) in [
        ("X-Dry-Run", false, json!({"schema": {"enum": ["true"]}})),
        ("X-Customer", true, json!({"example": "cus_1"})),
        ("X-Correlation-Id", true, json!({"schema": {"default": "123abc"}})),
        ("X-Shop", true, json!({"schema": {"default": "<string>"}})),
        ("X-Resource-Version", true, json!({"example": "7"})),
        ("X-Lang", true, json!({"schema": {"enum": ["es", "en"], "default": "es"}})),
        ("X-Day", true, json!({"description": "Must be ISO8601."})),
        ("X-Shop", true, json!({"description": "Must be set to the shop's id."})),
        ("X-Mode", true, json!({"description": "Must be set to `a` or `b`."})),
        ("Api-Version", true, json!({"description": "Must be 1.0 or 2.0"})),
        ("X-Note", true, json!({"schema": {"const": "{{secrets.key}}"}})),
        ("X-Auth-Kind", true, json!({"schema": {"const": "staff"}})),
    ] {
        let tool = header(name, required, rules);
        assert!(arguments(&tool).len() == 1 && !tool.declaration.contains("secrets.header"), "{tool:?}");
    }
    let tool = with_parameter(json!({"name": "limit", "in": "query", "required": true, "schema": {"default": 10}}));
    assert_eq!(arguments(&tool), ["limit"]);
}

#[test]
fn a_required_property_with_one_value_keeps_its_type() {
    let tool = lone(import(document(json!({"/p": {"post": json_body(json!({
        "required": ["kind", "v", "agreed", "state"],
        "properties": {
            "kind": {"const": "visit"}, "v": {"type": "integer", "enum": ["2"]}, "agreed": {"enum": [true]},
            "state": {"enum": ["held", null]}, "force": {"const": true},
        },
    }))}}))));
    assert_eq!(arguments(&tool), ["state", "force"]);
    assert_eq!(
        request(&tool, json!({"state": "held"})).body(),
        r#"{"kind":"visit","v":2,"agreed":true,"state":"held"}"#
    );
}

#[test]
fn a_fixed_content_type_is_sent_only_if_it_is_the_bodys() {
    for (fixed, sent) in [("application/json; v=2", "application/json; v=2"), ("text/xml", "application/json")] {
        let parameter = json!({"name": "content-type", "in": "header", "required": true, "schema": {"const": fixed}});
        let post = with(json_body(json!({"type": "array"})), "parameters", json!([parameter]));
        let tool = lone(import(document(json!({"/p": {"post": post}}))));
        assert_eq!(request(&tool, json!({"body": []})).headers()["content-type"], sent);
    }
}
