use recado_config::connection::{Credentials, check_auth, check_headers};
use recado_config::mask::MASK;
use recado_config::origin;
use serde_json::{Value, json};

use crate::fields;

fn credentials(auth: Value) -> Credentials {
    assert_eq!(check_auth(&auth).errors, []);
    let headers = json!({"Accept": "application/json", "X-Key": "s3cret"});
    serde_json::from_value(json!({"auth": auth, "headers": headers})).expect("valid credentials")
}

fn oauth(token_url: &str, secret: &str) -> Value {
    json!({"type": "oauth2_client_credentials", "token_url": token_url, "client_id": "id", "client_secret": secret})
}

#[test]
fn every_kind_of_secret_is_masked_and_comes_back_only_for_the_same_origin() {
    for (auth, field) in [
        (json!({"type": "bearer", "token": "s3cret"}), "auth.token"),
        (json!({"type": "basic", "username": "ana", "password": "s3cret"}), "auth.password"),
        (json!({"type": "basic", "username": "s3cret"}), "auth.username"),
        (json!({"type": "header", "name": "X-Api-Key", "value": "s3cret"}), "auth.value"),
        (json!({"type": "query", "name": "key", "value": "s3cret"}), "auth.value"),
        (oauth("https://id.example/token", "s3cret"), "auth.client_secret"),
    ] {
        let stored = credentials(auth);
        let masked = stored.clone().masked();
        let shown = serde_json::to_string(&masked).unwrap();
        assert!(!shown.contains("s3cret") && shown.contains("application/json"), "{shown}");

        assert!(masked.clone().unmasked(stored.clone(), true) == Ok(stored.clone()));
        assert!(stored.clone().unmasked(stored.clone(), false) == Ok(stored.clone()));
        for (kept, same_origin) in [(stored, false), (Credentials::none(), true)] {
            let errors = masked.clone().unmasked(kept, same_origin).err().unwrap();
            assert_eq!(fields(&errors), [field, "headers.X-Key"]);
        }
    }
}

#[test]
fn a_client_secret_does_not_follow_the_token_url_elsewhere() {
    let stored = credentials(oauth("https://id.example/token", "s3cret"));
    assert!(credentials(oauth("https://id.example/v2/token", MASK)).unmasked(stored.clone(), true).is_ok());
    let errors = credentials(oauth("https://other.example/token", MASK)).unmasked(stored, true).err().unwrap();
    assert_eq!(fields(&errors), ["auth.client_secret"]);
}

#[test]
fn bad_credentials_are_refused_without_being_quoted() {
    for (findings, field) in [
        (check_auth(&json!("s3cret")), "auth"),
        (check_headers(&json!({"Proxy-Authorization": "s3cret"})), "headers.Proxy-Authorization"),
        (check_auth(&json!({"type": "bearer"})), "auth.token"),
        (check_auth(&json!({"type": "none", "token": "s3cret"})), "auth.token"),
        (check_auth(&json!({"type": "bearer", "token": ["s3cret"]})), "auth.token"),
        (check_auth(&json!({"type": "bearer", "token": "s3cret\n"})), "auth.token"),
        (check_auth(&json!({"type": "header", "name": "X Key", "value": "s3cret"})), "auth.name"),
        (check_headers(&json!({"X-Key": "s3cret\r\nX-Other: 1"})), "headers.X-Key"),
        (check_headers(&json!({"X-Key": "s3cret", "x-key": "s3cret"})), "headers.x-key"),
        (check_headers(&json!({"Host": "s3cret"})), "headers.Host"),
    ] {
        assert_eq!(fields(&findings.errors), [field]);
        assert!(!findings.errors[0].message.contains("s3cret"));
    }
}

#[test]
fn only_the_path_of_an_address_can_change_within_its_origin() {
    for same in ["https://erp.example", "HTTPS://ERP.example:443/v2?x=1", "https:///erp.example/"] {
        assert!(origin::same("https://erp.example/v1", same), "{same}");
    }
    for other in [
        "http://erp.example/v1",
        "https://erp.example:8443/v1",
        "https://erp.example.other.example/v1",
        "https://erp.example@other.example/v1",
        "https://other.example\\erp.example",
    ] {
        assert!(!origin::same("https://erp.example/v1", other), "{other}");
    }
    assert!(!origin::same("https:///one.example", "https:///other.example"));
    assert!(!origin::same("https://{{secrets.host}}/", "https://{{secrets.HOST}}/"));
}

#[test]
fn a_tool_moves_when_any_of_its_requests_does() {
    let stays = |old: &Value, new: Value| origin::stays_within(&old.to_string(), &new.to_string());
    let direct = json!({"request": {"url": "https://erp.example/{{args.id}}"}});
    assert!(stays(&direct, json!({"request": {"url": "https://erp.example/v2"}})));
    assert!(!stays(&direct, json!({"request": {"url": "https://other.example/"}})));
    let sources = json!({"a": {"url": "https://erp.example/"}, "b": {"url": "https://other.example/"}});
    assert!(!stays(&direct, json!({"sources": sources})));
    assert!(!stays(&direct, json!({"request": {"sources": sources}})));
    let swapped = json!({"a": sources["b"], "b": sources["a"]});
    assert!(!stays(&json!({"sources": sources}), json!({"sources": swapped})));
    assert!(stays(&json!({"sources": sources}), json!({"request": {"sources": {"b": sources["b"]}}})));

    let connected = json!({"request": {"connection_id": "one", "url": "/slots"}});
    assert!(stays(&connected, json!({"request": {"connection_id": "one", "url": "/bookings"}})));
    assert!(stays(&connected, json!({"request": {"connection_id": "one", "url": "bookings"}})));
    assert!(!stays(&connected, json!({"request": {"connection_id": "one", "url": "https://other.example/"}})));
    assert!(!stays(&connected, json!({"request": {"connection_id": "other", "url": "/slots"}})));
}
