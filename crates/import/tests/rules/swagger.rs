use super::*;

const SALON: &str = "
swagger: 2.0
host: salon.example:8443
basePath: /api
schemes: [http, https]
consumes: [application/json]
securityDefinitions:
  key: {type: basic}
security: [{key: []}]
parameters:
  Id: {name: id, in: path, required: true, type: integer, minimum: 1}
  Visit: {name: visit, in: body, required: true, schema: {$ref: '#/definitions/Visit'}}
definitions:
  Visit:
    required: [start]
    properties:
      start: {type: string}
      note: {type: string, x-nullable: true}
paths:
  /visits/{id}:
    parameters: [$ref: '#/parameters/Id']
    put:
      parameters:
        - $ref: '#/parameters/Visit'
        - {name: X-Edition, in: header, required: true, type: string, enum: [pro]}
";

fn swagger(method: &str, operation: Value) -> Value {
    json!({"swagger": "2.0", "host": "salon.example", "consumes": ["application/json"], "paths": {"/p": {method: operation}}})
}

#[test]
fn its_server_security_and_shared_parts_are_read() {
    let tool = lone(import(SALON.into()));
    let sent = request(&tool, json!({"id": 7, "start": "10:00", "note": null}));
    assert_eq!(sent.uri(), "https://salon.example:8443/api/visits/7");
    assert_eq!([&sent.headers()["authorization"], &sent.headers()["x-edition"]], ["Basic key-value", "pro"]);
    assert_eq!(sent.body(), r#"{"start":"10:00","note":null}"#);
    assert_eq!(input(&tool)["required"], json!(["id", "start"]));
    assert!(prepare(&tool, json!({"id": 0, "start": "10:00"}), &[]).is_err());

    let through = connection("https://mine.example", json!({"type": "bearer", "token": "t"}));
    let tool = lone(import_through(&through, SALON.replace("host: salon.example:8443", "").into()));
    let sent = prepare(&tool, json!({"id": 7, "start": "10:00"}), &[through]).unwrap().request;
    assert_eq!(sent.uri(), "https://mine.example/api/visits/7");
    assert!(import(SALON.replace(", https]", "]").into()).skipped[0].reason.contains("server cannot be used"));
}

#[test]
fn a_list_is_written_in_its_collection_format() {
    for (format, expected) in
        [(None, "c=a,b"), (Some("ssv"), "c=a b"), (Some("pipes"), "c=a|b"), (Some("multi"), "c=a&c=b")]
    {
        let sent = |place| {
            let mut parameter = json!({"name": "c", "in": place, "type": "array", "items": {"type": "string"}});
            format.into_iter().for_each(|format| parameter["collectionFormat"] = format.into());
            request(&lone(import(swagger("post", json!({"parameters": [parameter]})))), json!({"c": ["a", "b"]}))
        };
        assert_eq!(decoded(sent("query").uri().query().unwrap()), expected);
        assert_eq!(decoded(sent("formData").body().replace('+', " ")), expected);
    }
}

#[test]
fn a_form_is_sent_without_its_optional_file() {
    let tool = lone(import(swagger(
        "post",
        json!({"parameters": [
            {"name": "action", "in": "formData", "required": true, "type": "string", "enum": ["book"]},
            {"name": "seats", "in": "formData", "type": "integer"},
            {"name": "photo", "in": "formData", "type": "file"},
        ]}),
    )));
    let sent = request(&tool, json!({"seats": 2}));
    assert_eq!(sent.body(), "action=book&seats=2");
    assert_eq!(sent.headers()["content-type"], "application/x-www-form-urlencoded");
    assert!(tool.warnings.iter().any(|warning| warning.contains("photo is a file")));
}

#[test]
fn what_a_tool_cannot_send_is_skipped_with_the_reason() {
    let (field, body) = (json!({"name": "a", "in": "formData"}), json!({"name": "b", "in": "body", "schema": {}}));
    let tabs = json!({"name": "a", "in": "query", "required": true, "type": "array", "collectionFormat": "tsv"});
    for (operation, cause) in [
        (
            json!({"parameters": [{"name": "scan", "in": "formData", "required": true, "type": "file"}]}),
            "scan is a file",
        ),
        (json!({"parameters": [field], "consumes": ["multipart/form-data"]}), "multipart/form-data"),
        (json!({"parameters": [body], "consumes": ["text/xml"]}), "text/xml"),
        (json!({"parameters": [field, body]}), "two bodies"),
        (json!({"parameters": [{"name": "phone", "in": "body", "type": "string"}]}), "no `schema`"),
        (json!({"parameters": [tabs]}), "tsv"),
    ] {
        let import = import(swagger("post", operation));
        assert!(import.drafts.is_empty() && import.skipped[0].reason.contains(cause), "{import:?}");
    }
}
