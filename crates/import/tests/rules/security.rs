use super::*;

fn secured(security: Value, key: Value) -> Value {
    let schemes = json!({"key": key, "session": {"type": "apiKey", "in": "cookie", "name": "sid"}});
    with(document(json!({"/p": {"get": {"security": security}}})), "components", json!({"securitySchemes": schemes}))
}

#[test]
fn without_a_connection_each_scheme_reads_a_named_secret() {
    for (scheme, header, expected) in [
        (json!({"type": "apiKey", "in": "header", "name": "X-Key"}), "x-key", "key-value"),
        (json!({"type": "http", "scheme": "Bearer"}), "authorization", "Bearer key-value"),
        (json!({"type": "http", "scheme": "basic"}), "authorization", "Basic key-value"),
        (json!({"type": "oauth2"}), "authorization", "Bearer key-value"),
    ] {
        let import = import(secured(json!([{"key": [], "session": []}]), scheme));
        let secrets: Vec<_> = import.security.iter().map(|scheme| scheme.secret.as_deref().unwrap()).collect();
        assert_eq!(secrets, ["key", "session"]);
        let sent = request(&lone(import), json!({}));
        assert_eq!([&sent.headers()[header], &sent.headers()["cookie"]], [expected, "sid=session-value"]);
    }
    let in_query = lone(import(secured(json!([{"key": []}]), json!({"type": "apiKey", "in": "query", "name": "k"}))));
    assert_eq!(request(&in_query, json!({})).uri().query(), Some("k=key-value"));
}

#[test]
fn the_alternative_that_the_connection_meets_is_chosen() {
    let through = connection("https://erp.example/v1", json!({"type": "bearer", "token": "t"}));
    let import = import_through(&through, secured(json!([{"session": []}, {"key": []}]), json!({"type": "oauth2"})));

    assert_eq!(
        (import.security.len(), import.security[0].name.as_str(), &import.security[0].secret),
        (1, "key", &None)
    );
    let sent = prepare(&lone(import), json!({}), &[through]).unwrap().request;
    assert_eq!((sent.headers()["authorization"].to_str().unwrap(), sent.headers().get("cookie")), ("Bearer t", None));
}

#[test]
fn an_unusable_scheme_is_the_reason_unless_it_is_optional() {
    let tls = json!({"type": "mutualTLS"});
    assert!(import(secured(json!([{"key": []}]), tls.clone())).skipped[0].reason.contains("scheme key"));
    assert!(lone(import(secured(json!([{"key": []}, {}]), tls))).warnings.is_empty());
}

#[test]
fn the_model_is_never_asked_for_a_credential() {
    let parameters = json!([{"name": "X-API-Key", "in": "header", "required": true}]);
    let import = import(document(json!({"/p": {"get": {"parameters": parameters}}})));
    assert_eq!(import.security[0].secret.as_deref(), Some("X-API-Key"));
    assert_eq!(input(&lone(import))["properties"], json!({}));
}

#[test]
fn a_credential_in_a_body_or_under_a_plain_name_is_never_the_models_to_fill() {
    let told = |description: &str| json!({"type": "string", "description": description});
    let properties = json!({"key": told("Your API key."), "api_token": {}, "token": told("The card's token.")});
    let operation = json_body(json!({"properties": properties, "required": ["key"]}));
    let session = json!({"name": "token", "in": "query", "description": "Authentication token. Needs a scope."});
    let page = json!({"name": "key", "in": "query", "description": "The key of the page."});
    let import = import(document(json!({"/a": {"post": with(operation, "parameters", json!([session, page]))}})));
    assert_eq!(import.security[0].secret.as_deref(), Some("key"));

    let tool = lone(import);
    assert_eq!(input(&tool)["properties"].as_object().unwrap().keys().collect::<Vec<_>>(), ["key", "token"]);
    let sent = request(&tool, json!({"key": "p2", "token": "card"}));
    assert_eq!((sent.uri().query(), sent.body().as_str()), (Some("key=p2"), r#"{"key":"key-value","token":"card"}"#));
}
