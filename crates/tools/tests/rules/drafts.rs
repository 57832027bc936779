use crate::*;

fn flat() -> Value {
    json!({
        "name": "report_fault", "description": "Opens a repair ticket for a rented bicycle.",
        "method": "POST", "url": "https://bikes.example/fleet/{{bike}}/faults",
        "headers": {"X-Key": "k_123", "X-Shop": "north"}, "body": "{ \"what\": \"{{fault}}\" }",
        "schema": {"type": "object", "required": ["bike", "fault"], "properties": {
            "bike": {"type": "string", "description": "Number on the frame"},
            "fault": {"type": "string", "description": "What is broken"},
        }},
    })
}

fn recipe() -> Value {
    json!({
        "connection_id": "1", "slug": "bikes_near", "name": "Bikes nearby", "description": "Lists stations with a free bicycle.",
        "recipe": {"kind": "fetch", "announce": true, "announce_text": "Looking around…",
            "sources": {"a": {"method": "GET", "url": "/{{city}}/stations?in={{district}}", "params": [
                {"from": "llm", "name": "district", "value": "Where the rider is", "type": "string", "required": true},
                {"from": "fixed", "name": "city", "value": "San José"},
                {"from": "context", "name": "rider", "value": "contact.phone"},
                {"from": "secret", "name": "k", "value": "key"},
            ]}},
            "output": {"fields": ["stations"], "limit": 1, "remember": ["stations[].id"]}},
    })
}

fn blocks() -> Value {
    five_blocks(json!({
        "input": input(&["a"]), "request": {"method": "POST", "url": "https://erp.example/x", "body": {"a": "{{a}}"}},
    }))
}

fn with(mut draft: Value, path: &str, value: Value) -> Value {
    let place = path.split('.').fold(&mut draft, |place, key| match key.parse::<usize>() {
        Ok(index) if place.is_array() => &mut place[index],
        _ => &mut place[key],
    });
    *place = value;
    draft
}

#[track_caller]
fn assert_refused(draft: Value, field: &str) {
    let errors = review(draft.clone()).tool.expect_err(&draft.to_string());
    assert_eq!(errors[0].field, field, "{errors:?}");
}

#[test]
fn a_flat_tool_keeps_its_shape_and_its_credential_becomes_a_secret() {
    let reviewed = review(flat());
    assert_eq!(reviewed.warnings, []);
    let tool = reviewed.tool.unwrap();

    assert_eq!(Value::from(tool.written), with(flat(), "headers.X-Key", json!("********")));
    assert!(!tool.declaration.to_string().contains("k_123"));
    let [credential] = &tool.credentials[..] else { panic!("{:?}", tool.credentials) };
    assert_eq!((credential.field.as_str(), credential.secret.value.as_str()), ("headers.X-Key", "k_123"));
}

#[test]
fn a_credential_is_masked_in_any_format() {
    let headers = json!({"X-Shop": "Bearer hidden-1", "X-Id": "hidden0123456789abcdef"});
    let in_sources = five_blocks(json!({"sources": {"a": {"url": "https://erp.example", "headers": headers}}}));
    let in_request = with(blocks(), "declaration.request.headers", headers.clone());
    for draft in [in_sources, in_request, with(recipe(), "recipe.sources.a.headers", headers)] {
        let tool = review(draft).tool.unwrap();
        assert_eq!(tool.credentials.len(), 2);
        assert!(!json!([tool.written, tool.declaration]).to_string().contains("hidden"));
    }
}

#[test]
fn a_credential_in_the_url_is_warned_of_and_kept_from_a_reviewing_model() {
    let reviewed = review(with(flat(), "url", json!("https://bikes.example/{{bike}}?api_key=hidden-1")));
    assert_eq!(reviewed.warnings[0].field, "url");
    assert!(!reviewed.masked.unwrap().to_string().contains("hidden-1"));
}

#[test]
fn so_is_one_that_a_recipe_fixes_in_a_header() {
    let fixed = with(recipe(), "recipe.sources.a.params.3", json!({"from": "fixed", "name": "k", "value": "hidden-1"}));
    let reviewed = review(with(fixed, "recipe.sources.a.headers", json!({"X-Key": "{{k}}"})));
    assert_eq!(reviewed.warnings[0].field, "recipe.sources.a.headers.X-Key");
    assert!(!reviewed.masked.unwrap().to_string().contains("hidden-1"));
}

#[test]
fn an_argument_name_that_a_vendor_may_refuse_is_warned_of() {
    let input = json!({"type": "object", "properties": {"año": {"type": "integer", "description": "The year"}}});
    let reviewed = review(five_blocks(json!({"input": input, "request": {"url": "https://erp.example/?y={{año}}"}})));
    assert!(reviewed.tool.is_ok());
    assert!(reviewed.warnings[0].field.ends_with("año") && reviewed.warnings[0].message.contains("vendor"));
}

#[test]
fn json_that_is_labelled_as_a_form_is_warned_of() {
    let labelled = with(flat(), "headers.Content-Type", json!("application/x-www-form-urlencoded"));
    assert_eq!(review(labelled.clone()).warnings[0].field, "headers.Content-Type");
    assert_eq!(review(with(labelled, "encoding", json!("form"))).warnings, []);
}

#[test]
fn each_mistyped_field_is_named_and_its_value_is_not_repeated() {
    let mistyped = with(with(flat(), "headers", json!("X-Key: hidden-1")), "send_token", json!("no"));
    let errors = review(mistyped).tool.unwrap_err();
    let errors: Vec<_> = errors.iter().map(|error| format!("{} {}", error.field, error.message)).collect();
    assert_eq!(errors, ["headers must be an object", "send_token must be true or false"]);
}

#[test]
fn a_recipe_puts_each_parameter_in_its_place() {
    let tool = saved(recipe());
    let sent = request(&tool, json!({"district": "Old Town"})).unwrap();
    let query = "rider=5491155550100&k=s3cr3t%2Fk%2By%3D9f";
    assert_eq!(
        sent.uri().to_string(),
        format!("https://erp.example/api/San%20Jos%C3%A9/stations?in=Old%20Town&{query}")
    );
    assert_eq!(
        tool.parameters()["properties"],
        json!({"district": {"type": "string", "description": "Where the rider is"}})
    );
    assert_eq!(tool.announcement(), Some("Looking around…"));
    let outcome = tool.mocked("bikes_near", 200, &json!({"stations": [{"id": 1}, {"id": 2}], "fleet": 9}));
    assert_eq!(
        (outcome.shown.as_str(), json!(outcome.remembered)),
        (
            r#"{"stations":[{"id":1}],"more_results":"Only the first 1 items of a list are shown: stations has 2."}"#,
            json!({"id": [1, 2]})
        )
    );

    let posted =
        request(&saved(with(recipe(), "recipe.sources.a.method", json!("POST"))), json!({"district": "x"})).unwrap();
    assert_eq!(body_text(&posted), json!({"rider": "5491155550100", "k": KEY}).to_string());
}

#[test]
fn a_faulty_declaration_is_refused_naming_the_field() {
    let cases = [
        ("request.body.a", json!("{{b}}"), "request.body.a"),
        ("request.body.a", json!("{{a"), "request.body.a"),
        ("request.body.a", json!("{{context.contact.email}}"), "request.body.a"),
        ("request.body.a", json!("{{secrets.header::x-key}}"), "request.body.a"),
        ("request.body.a", json!("{{secrets.erp.key}}"), "request.body.a"),
        ("request.body", json!("{\"a\": }"), "request.body"),
        ("request.method", json!("FETCH"), "request.method"),
        ("request.method", json!("GET"), "request.body"),
        ("request.url", json!("http://erp.example"), "request.url"),
        ("request.url", json!("https://10.0.0.1/{{a}}"), "request.url"),
        ("request.url", json!("https://{{a}}.erp.example"), "request.url"),
        ("request.url", json!("https://erp.example{{a}}"), "request.url"),
        ("request.url", json!("https://{{context.contact.name}}.example"), "request.url"),
        ("request.url", json!("https://{{secrets.shop}}.spin.internal"), "request.url"),
        ("request.url", json!("http://{{secrets.host}}"), "request.url"),
        ("request.url", json!("{{secrets.base}}/x"), "request.url"),
        ("request.connection_id", json!("con_1"), "request.url"),
        ("request.headers.Host", json!("other.example"), "request.headers.Host"),
        ("request.headers.X-Key", json!("a\r\nb: c"), "request.headers.X-Key"),
        ("request.header", json!({}), "request.header"),
        ("request", json!({}), "request.url"),
        ("input.properties.a", json!({"type": "string"}), "input.properties.a.description"),
        ("input.properties.a.type", json!("text"), "input.properties.a.type"),
        ("input.properties.a.pattern", json!("("), "input.properties.a.pattern"),
        ("input.properties.a.$ref", json!("file:///etc/hosts"), "input"),
        ("input.properties.a.$ref", json!("#"), "input"),
        ("input.allOf", json!(vec![json!({"pattern": "a"}); 33]), "input"),
        ("input.properties.a.pattern", json!("\\s".repeat(65)), "input"),
        (
            "input",
            json!({"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"a": {"description": "A", "format": "regex"}}}),
            "input",
        ),
        ("input.required", json!("a"), "input.required"),
        ("input.type", json!("array"), "input.type"),
        ("response.pick", json!(["id", "rows[0]"]), "response.pick[1]"),
        ("response.limit", json!(0), "response.limit"),
        ("errors.conflict", json!("Taken"), "errors.conflict"),
        ("behavior.timeout_ms", json!(30_001), "behavior.timeout_ms"),
        ("behavior.confirms", json!(["done"]), "behavior.confirms[0]"),
        ("behavior.confirms", json!("booked"), "behavior.confirms"),
        ("behavior.confirms", json!({"argument": "b", "when": {"x": []}}), "behavior.confirms.argument"),
        ("behavior.confirms", json!({"argument": "a"}), "behavior.confirms.when"),
        ("behavior.confirms", json!({"argument": "a", "when": {}}), "behavior.confirms.when"),
        ("behavior.confirms", json!({"argument": "a", "when": {"x": ["done"]}}), "behavior.confirms.when.x[0]"),
        ("behavior.confirms", json!({"argument": "a", "when": {"x": []}, "els": []}), "behavior.confirms.els"),
        ("behavior.repeatable", json!("yes"), "behavior.repeatable"),
        ("response.success_when", json!({"in": ["ok"]}), "response.success_when.path"),
        ("response.success_when", json!({"path": "a[0]"}), "response.success_when.path"),
        ("response.success_when", json!({"path": "a", "in": []}), "response.success_when.in"),
        ("response.success_when", json!({"path": "a", "in": "ok"}), "response.success_when.in"),
        ("response.success_when", json!({"path": "a", "in": [1, null]}), "response.success_when.in[1]"),
        ("behavior.restrict.b", json!("offered"), "behavior.restrict.b"),
    ];
    assert!(review(blocks()).tool.is_ok());
    for (path, value, field) in cases {
        assert_refused(with(blocks(), &format!("declaration.{path}"), value), &format!("declaration.{field}"));
    }
}

#[test]
fn each_format_hears_of_a_fault_in_its_own_terms() {
    let cases = [
        (flat(), "url", json!("https://bikes.example/{{frame}}"), "url"),
        (flat(), "schema.properties.bike.description", json!(" "), "schema.properties.bike.description"),
        (flat(), "name", json!("sandbox.agenda.book"), "name"),
        (flat(), "heders", json!({}), "heders"),
        (blocks(), "description", Value::Null, "description"),
        (recipe(), "slug", json!("Bikes.Near"), "slug"),
        (recipe(), "name", Value::Null, "name"),
        (recipe(), "connection_id", Value::Null, "connection_id"),
        (recipe(), "recipe.kind", json!("sql"), "recipe.kind"),
        (recipe(), "recipe.sources.a.url", json!("/{{other}}"), "recipe.sources.a.url"),
        (recipe(), "recipe.sources.a.params.0.value", json!(""), "recipe.sources.a.params[0].value"),
        (recipe(), "recipe.sources.a.params.1.from", json!("user"), "recipe.sources.a.params[1].from"),
        (recipe(), "recipe.output.remember", json!(["bike.id", "station.id"]), "recipe.output.remember[1]"),
        (recipe(), "recipe.output.success_when", json!({"path": ""}), "recipe.output.success_when.path"),
        (flat(), "response.success_when", json!({"path": ""}), "response.success_when.path"),
        (recipe(), "recipe.output.fields", json!(["a..b"]), "recipe.output.fields[0]"),
    ];
    for (draft, path, value, field) in cases {
        assert_refused(with(draft, path, value), field);
    }
}

#[test]
fn references_that_double_at_each_step_are_refused() {
    let step = |n: u32| json!({"anyOf": vec![json!({"$ref": format!("#/$defs/d{}", n + 1)}); 2]});
    let definitions: Value = (0..=14).map(|n| (format!("d{n}"), if n < 14 { step(n) } else { json!({}) })).collect();
    assert_refused(with(blocks(), "declaration.input.$defs", definitions), "declaration.input");
}

#[test]
fn the_schema_is_built_from_the_placeholders() {
    let blank = json!({"type": "string", "description": ""});
    let expected =
        json!({"type": "object", "properties": {"bike": blank, "fault": blank}, "required": ["bike", "fault"]});
    assert_eq!(review(with(flat(), "schema", Value::Null)).schema, expected);
}

#[test]
fn a_patch_can_move_a_tool_to_another_format() {
    let object = |value: Value| value.as_object().unwrap().clone();
    let patch = object(json!({"declaration": blocks()["declaration"], "name": null}));
    let (draft, format) = draft::patched(object(flat()), Format::Flat, "report_fault", patch);
    let expected =
        json!({"slug": "report_fault", "description": flat()["description"], "declaration": blocks()["declaration"]});
    assert_eq!((Value::from(draft), format), (expected, Format::Declaration));
}
