use recado_tools::connection::{ClientProof, OauthToken};

use crate::*;

#[test]
fn a_lone_placeholder_keeps_its_type_and_an_absent_one_drops_its_field() {
    let tool = declared(json!({"input": input(&["n", "tags", "gone"]), "request": {
        "method": "post", "url": "https://erp.example/x?gone={{gone}}&n={{n}}",
        "headers": {"X-Gone": "{{gone}}"}, "query": {"tag": "{{tags}}", "also": "{{gone}}"},
        "body": {"n": "{{n}}", "tags": "{{tags}}", "gone": "{{gone}}", "note": "Note: {{gone}}", "both": "{{n}}/{{gone}}"},
    }}));
    let sent = request(&tool, json!({"n": 2, "tags": ["a", "b"]})).unwrap();

    assert_eq!(sent.uri(), "https://erp.example/x?n=2&tag=a&tag=b");
    assert_eq!(body_text(&sent), r#"{"n":2,"tags":["a","b"],"both":"2/"}"#);
    assert!(!sent.headers().contains_key("x-gone"));
}

#[test]
fn all_the_arguments_means_only_the_declared_ones() {
    let template = json!({"method": "POST", "url": "https://erp.example", "body": "{{args}}"});
    let tool = declared(json!({"input": input(&["day"]), "request": template}));
    assert_eq!(body_text(&request(&tool, json!({"day": 3, "price": 0})).unwrap()), r#"{"day":3}"#);
}

#[test]
fn a_missing_secret_or_context_value_fails_by_name() {
    for name in ["secrets.other", "context.contact.name", "context.memory.booking", "context.params.branch"] {
        let tool =
            declared(json!({"request": {"url": "https://erp.example", "query": {"q": format!("{{{{{name}}}}}")}}}));
        assert_eq!(request(&tool, json!({})).unwrap_err(), format!("{name} has no value"));
    }
}

#[test]
fn the_host_is_checked_again_once_it_is_filled() {
    let host =
        |template: &str| request(&declared(json!({"request": {"url": format!("https://{template}/x")}})), json!({}));
    assert_eq!(host("{{context.params.shop}}.erp.example").unwrap().uri(), "https://north.erp.example/x");
    assert!(host("{{context.params.loopback}}").unwrap_err().contains("not a public address"));
    assert!(host("{{context.params.escape}}.erp.example").unwrap_err().contains("cannot be part of a host"));
}

#[test]
fn a_long_id_keeps_its_digits() {
    let id = "{{context.memory.id}}";
    let tool =
        declared(json!({"request": {"method": "PUT", "url": format!("https://erp.example/{id}"), "body": {"id": id}}}));
    let sent = request(&tool, json!({})).unwrap();
    assert_eq!(sent.uri().path(), "/1234567890123456789012");
    assert_eq!(body_text(&sent), r#"{"id":1234567890123456789012}"#);
}

#[test]
fn every_call_has_the_token_and_only_a_write_has_an_idempotency_key() {
    let headers = |template| {
        let sent = request(&declared(json!({"request": template})), json!({})).unwrap();
        ["token", "idempotency-key"]
            .map(|name| sent.headers().get(name).map_or("-", |value| value.to_str().unwrap()))
            .join(" ")
    };
    assert_eq!(headers(json!({"url": "https://erp.example"})), "tool-token -");
    assert_eq!(headers(json!({"url": "https://erp.example", "method": "DELETE"})), "tool-token run-1");
    assert_eq!(headers(json!({"url": "https://erp.example", "send_token": false})), "- -");
}

#[test]
fn a_connection_adds_its_address_headers_and_credential() {
    let tool = declared(json!({"request": {"connection_id": "1", "url": "/slots?day=1"}}));
    let cases = [
        (json!({"type": "bearer", "token": "t0ken"}), "authorization", "Bearer t0ken", "t0ken"),
        (
            json!({"type": "basic", "username": "ana", "password": "p4ss"}),
            "authorization",
            "Basic YW5hOnA0c3M=",
            "p4ss",
        ),
        (json!({"type": "header", "name": "X-Key", "value": "k3y!"}), "x-key", "k3y!", "k3y!"),
    ];
    for (auth, header, value, secret) in cases {
        let prepared = prepare_through(auth, &tool, json!({})).unwrap().remove(0);
        assert_eq!(prepared.request.uri(), "https://erp.example/api/slots?day=1");
        assert_eq!([&prepared.request.headers()[header], &prepared.request.headers()["x-shop"]], [value, "north"]);
        assert!(prepared.secrets.contains(&secret.to_owned()));
    }
    let prepared = prepare_through(json!({"type": "query", "name": "key", "value": "a&b"}), &tool, json!({})).unwrap();
    assert_eq!(prepared[0].request.uri().query(), Some("day=1&key=a%26b"));
}

#[test]
fn an_oauth_client_proves_itself_in_one_place_at_a_time() {
    let tool = declared(json!({"request": {"connection_id": "con_1", "url": "/slots"}}));
    let auth = json!({"type": "oauth2_client_credentials", "token_url": "https://id.example/token",
        "client_id": "ana", "client_secret": "p4ss", "scope": "a b"});
    let client = prepare_through(auth, &tool, json!({})).unwrap().remove(0).oauth.unwrap();

    let in_header = client.token_request(ClientProof::Header).unwrap();
    assert_eq!(in_header.headers()["authorization"], "Basic YW5hOnA0c3M=");
    assert_eq!(body_text(&in_header), "grant_type=client_credentials&scope=a%20b");
    let in_body = client.token_request(ClientProof::Body).unwrap();
    assert!(!in_body.headers().contains_key("authorization"));
    assert!(body_text(&in_body).ends_with("&client_id=ana&client_secret=p4ss"));
    assert_eq!(OauthToken::read(br#"{"access_token": "t", "expires_in": "90"}"#).unwrap().lifetime_seconds, 90);
}

#[test]
fn space_that_was_copied_with_a_connections_credential_is_not_sent() {
    let tool = declared(json!({"request": {"connection_id": "1", "url": "/slots"}}));
    for auth in [
        json!({"type": "bearer", "token": " t0ken "}),
        json!({"type": "header", "name": "Authorization", "value": "Bearer t0ken "}),
    ] {
        assert_eq!(
            prepare_through(auth, &tool, json!({})).unwrap()[0].request.headers()["authorization"],
            "Bearer t0ken"
        );
    }
}
