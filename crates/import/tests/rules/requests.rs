use super::*;

#[test]
fn every_location_gets_its_own_legal_argument() {
    let parameter = |name, place| json!({"name": name, "in": place, "schema": {"type": "string"}});
    let own = json!([
        parameter("id", "query"),
        parameter("$filter.año", "query"),
        parameter("X-Trace", "header"),
        parameter("lang", "cookie"),
        parameter("Content-Length", "header"),
        parameter("2fa", "query"),
    ]);
    let put = with(json_body(json!({"properties": {"id": {"type": "integer"}}})), "parameters", own);
    let tool = lone(import(document(json!({"/pets/{id}": {"parameters": [parameter("id", "path")], "put": put}}))));

    let arguments = json!({
        "id": "a/b", "id_query": "q", "filter_ano": "x&y", "X_Trace": "t", "lang": "es; admin=1", "arg2fa": "2", "id_body": 7,
    });
    let names = |object: &Value| object.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(names(&input(&tool)["properties"]), names(&arguments));
    let sent = request(&tool, arguments);
    assert_eq!(sent.uri(), "https://erp.example/v1/pets/a%2Fb?id=q&%24filter.a%C3%B1o=x%26y&2fa=2");
    assert_eq!([&sent.headers()["x-trace"], &sent.headers()["cookie"]], ["t", "lang=es%3B%20admin=1"]);
    assert_eq!(sent.body(), r#"{"id":7}"#);
    assert!(request(&tool, json!({"id": "1"})).headers().get("cookie").is_none());
    assert_eq!((tool.slug.as_str(), &input(&tool)["required"]), ("put_pets_by_id", &json!(["id"])));
    assert_eq!(tool.description, "Put pets by id (PUT /pets/{id}).");
    assert_eq!(input(&tool)["properties"]["X_Trace"]["description"], "X trace");
}

#[test]
fn lists_and_objects_are_written_in_the_documents_style() {
    let (list, object) = (json!(["a", "b"]), json!({"x": 1, "y": "z"}));
    for (rules, value, expected) in [
        (json!({"in": "query"}), &list, "/p?c=a&c=b"),
        (json!({"in": "query", "explode": false}), &list, "/p?c=a,b"),
        (json!({"in": "query", "explode": false}), &json!([]), "/p"),
        (json!({"in": "query", "style": "spaceDelimited"}), &list, "/p?c=a b"),
        (json!({"in": "query", "style": "pipeDelimited"}), &list, "/p?c=a|b"),
        (json!({"in": "query"}), &object, "/p?x=1&y=z"),
        (json!({"in": "query", "explode": false}), &object, "/p?c=x,1,y,z"),
        (json!({"in": "query", "style": "deepObject"}), &object, "/p?c[x]=1&c[y]=z"),
        (json!({"in": "query", "content": {"application/json": {}}}), &list, r#"/p?c=["a","b"]"#),
        (json!({"in": "path"}), &list, "/p/a,b"),
        (json!({"in": "path", "style": "label"}), &json!("a"), "/p/.a"),
        (json!({"in": "path", "style": "matrix"}), &list, "/p/;c=a,b"),
    ] {
        let kind = if value.is_array() {
            "array"
        } else if value.is_object() {
            "object"
        } else {
            "string"
        };
        let path = if rules["in"] == "path" { "/p/{c}" } else { "/p" };
        let parameter = with(with(rules, "name", "c".into()), "schema", json!({"type": kind}));
        let tool = lone(import(document(json!({path: {"get": {"parameters": [parameter]}}}))));
        assert_eq!(decoded(request(&tool, json!({"c": value})).uri()), format!("https://erp.example/v1{expected}"));
    }
}

#[test]
fn forms_and_other_kinds_of_json_are_sent_as_such() {
    let post = |content| lone(import(document(json!({"/p": {"post": {"requestBody": {"content": content}}}}))));
    let schema =
        json!({"properties": {"to": {"type": "string"}, "lines": {"type": "array"}, "meta": {"type": "object"}}});
    let form = json!({"schema": schema, "encoding": {"lines": {"style": "deepObject", "explode": true}}});

    let tool = post(json!({"application/xml": {}, "application/x-www-form-urlencoded": form}));
    let sent = request(&tool, json!({"to": "ana", "lines": [{"n": 2}], "meta": {"a": 1}}));
    assert_eq!(decoded(sent.body()), r#"to=ana&lines[0][n]=2&meta={"a":1}"#);
    assert_eq!(sent.headers()["content-type"], "application/x-www-form-urlencoded");

    let free_form = post(json!({"application/x-www-form-urlencoded": {}}));
    assert_eq!(request(&free_form, json!({"body": {"a": 1}})).body(), "a=1");

    let sent =
        request(&post(json!({"application/json-patch+json": {"schema": {"type": "array"}}})), json!({"body": [1]}));
    assert_eq!(
        (sent.body().as_str(), sent.headers()["content-type"].to_str().unwrap()),
        ("[1]", "application/json-patch+json")
    );
}

#[test]
fn a_schema_keeps_its_meaning() {
    let base =
        json!({"required": ["id", "name"], "properties": {"id": {"readOnly": true}, "name": {"type": "string"}}});
    let own = json!({"properties": {
        "age": {"type": "integer", "minimum": 0, "exclusiveMinimum": true, "nullable": true},
        "size": {"type": "string", "enum": [1, "L"], "pattern": "^(?!x)"},
        "tags": {"type": "array", "enum": ["a", "b"]},
        "owner": {"oneOf": [{"type": "string"}, {"$ref": "#/components/schemas/A~1B%20C"}]},
    }});
    let post = json_body(json!({"allOf": [{"$ref": "#/components/schemas/A~1B%20C"}, own]}));
    let tool =
        lone(import(with(document(json!({"/p": {"post": post}})), "components", json!({"schemas": {"A/B C": base}}))));

    let good = json!({"name": "Rex", "age": null, "size": "1", "tags": ["a"], "owner": {"name": "Ana"}});
    assert_eq!(request(&tool, with(good.clone(), "id", 3.into())).body(), &good.to_string());
    for (field, bad) in [("age", json!(0)), ("size", json!("M")), ("owner", json!({})), ("name", json!(1))] {
        assert!(prepare(&tool, with(good.clone(), field, bad), &[]).is_err(), "{field}");
    }
    assert_eq!(input(&tool)["properties"]["size"]["description"], "Must match ^(?!x)");
}

#[test]
fn the_nearest_usable_server_is_used_with_its_variables() {
    let variables = json!({"zone": {"default": "eu"}, "port": {"default": 8443}});
    let servers =
        json!([{"url": "http://localhost"}, {"url": "https://{zone}.erp.example:{port}/v2", "variables": variables}]);
    let tool = lone(import(document(json!({"/p": {"servers": servers, "get": {}}}))));
    assert_eq!(request(&tool, json!({})).uri(), "https://eu.erp.example:8443/v2/p");

    let sneaky = json!({"url": "https://erp.example/{a}", "variables": {"a": {"default": "{{secrets.key}}"}}});
    for servers in [json!([]), json!([{"url": "/api"}]), json!([{"url": "https://10.0.0.1"}]), json!([sneaky])] {
        let import = import(with(document(json!({"/p": {"get": {}}})), "servers", servers));
        assert!(import.drafts.is_empty() && import.skipped[0].reason.ends_with("give a connection_id"), "{import:?}");
    }
}

#[test]
fn a_connection_stands_for_the_server() {
    for (base_url, server, expected) in [
        ("https://mine.example/x", "https://erp.example/v1", "https://mine.example/x/p"),
        ("https://mine.example", "https://erp.example/v1", "https://mine.example/p"),
        ("https://erp.example/", "https://erp.example/v1", "https://erp.example/v1/p"),
        ("https://erp.example/v1", "https://erp.example/v1", "https://erp.example/v1/p"),
        ("https://mine.example", "/api", "https://mine.example/api/p"),
    ] {
        let through = connection(base_url, json!({"type": "none"}));
        let tool = lone(import_through(
            &through,
            with(document(json!({"/p": {"get": {}}})), "servers", json!([{"url": server}])),
        ));
        assert_eq!(prepare(&tool, json!({}), &[through]).unwrap().request.uri(), expected);
    }
}
