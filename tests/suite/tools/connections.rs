use std::sync::{Arc, Mutex};

use super::*;

async fn tool_through(clinic: &Clinic, auth: Value) -> Value {
    let connection = json!({"name": unique("erp"), "base_url": clinic.erp.url, "auth": auth});
    let connection = clinic.api.create("/v1/connections", connection).await;
    clinic
        .api
        .create(
            TOOLS,
            draft(json!({"request": {"connection_id": connection["id"], "method": "POST", "url": "/orders"}})),
        )
        .await
}

fn oauth(clinic: &Clinic, client_secret: &str) -> Value {
    let token_url = format!("{}/token", clinic.erp.url);
    json!({"type": "oauth2_client_credentials", "token_url": token_url, "client_id": "app", "client_secret": client_secret})
}

/// An ERP that takes only its latest token, from a server that takes the client's secret only in the body.
fn issue_tokens(clinic: &Clinic, expires_in: u32) -> Arc<Mutex<Vec<String>>> {
    let issued = Arc::<Mutex<Vec<String>>>::default();
    let (issuer, checker) = (issued.clone(), issued.clone());
    clinic.erp.serve("POST /token", move |request| {
        if request.text() != "grant_type=client_credentials&client_id=app&client_secret=right-secret" {
            return Answer::json(401, json!({"error": "invalid_client"}));
        }
        let token = unique("access-");
        issuer.lock().unwrap().push(token.clone());
        Answer::ok(json!({"access_token": token, "token_type": "Bearer", "expires_in": expires_in}))
    });
    clinic.erp.serve("POST /orders", move |request| match checker.lock().unwrap().last() {
        Some(token) if request.bearer() == Some(token) => Answer::ok(json!({"echo": token})),
        _ => Answer::status(401),
    });
    issued
}

#[tokio::test]
async fn each_fixed_credential_reaches_the_endpoint_and_not_the_reply() {
    let clinic = Clinic::open().await;
    clinic.erp.serve("POST /orders", |request| {
        Answer::ok(json!([request.header("authorization"), request.header("x-key"), request.param("key")]))
    });
    let cases = [
        (json!({"type": "none"}), json!([null, null, null])),
        (json!({"type": "bearer", "token": "hidden-1"}), json!(["Bearer ********", null, null])),
        (json!({"type": "basic", "username": "ana", "password": "hidden-2"}), json!(["********", null, null])),
        (json!({"type": "header", "name": "X-Key", "value": "hidden-3"}), json!([null, "********", null])),
        (json!({"type": "query", "name": "key", "value": "hidden/4"}), json!([null, null, "********"])),
    ];
    for (auth, echoed) in cases {
        let result = call(&clinic, &tool_through(&clinic, auth).await, json!({})).await;
        assert_eq!(result["model_sees"], echoed);
        assert!(!result.to_string().contains("hidden"));
    }
}

#[tokio::test]
async fn an_oauth_token_is_reused_until_the_endpoint_turns_it_down() {
    let clinic = Clinic::open().await;
    let issued = issue_tokens(&clinic, 3600);
    let tool = tool_through(&clinic, oauth(&clinic, "right-secret")).await;
    for _ in 0..2 {
        assert_eq!(call(&clinic, &tool, json!({})).await["model_sees"], json!({"echo": "********"}));
    }
    assert_eq!(issued.lock().unwrap().len(), 1);

    issued.lock().unwrap().clear();
    assert_eq!(call(&clinic, &tool, json!({})).await["outcome"], "succeeded");
    assert_eq!(clinic.erp.requests_to("POST /orders").len(), 4);

    let result = call(&clinic, &tool_through(&clinic, oauth(&clinic, "wrong-secret")).await, json!({})).await;
    assert_eq!(result["outcome"], "failed");
    assert!(result["error"].text().contains("token_url answered 401"));
    assert_eq!(clinic.erp.requests_to("POST /orders").len(), 4);
}

#[tokio::test]
async fn an_expired_oauth_token_is_not_sent() {
    let clinic = Clinic::open().await;
    let issued = issue_tokens(&clinic, 0);
    let tool = tool_through(&clinic, oauth(&clinic, "right-secret")).await;
    for _ in 0..2 {
        assert_eq!(call(&clinic, &tool, json!({})).await["outcome"], "succeeded");
    }
    assert_eq!((issued.lock().unwrap().len(), clinic.erp.requests_to("POST /orders").len()), (2, 2));
}

#[tokio::test]
async fn a_header_that_reads_back_masked_is_masked_in_a_tests_request() {
    let clinic = Clinic::open().await;
    clinic.erp.on("*", Answer::status(204));
    let headers = json!({"X-Shop": "hidden-1", "Accept-Language": "es"});
    let connection = json!({"name": "ERP", "base_url": clinic.erp.url, "headers": headers});
    let connection = clinic.api.create("/v1/connections", connection).await;

    let result = call_new(&clinic, json!({"request": {"connection_id": connection["id"], "url": "/orders"}})).await;

    assert_eq!(clinic.erp.requests()[0].header("x-shop"), Some("hidden-1"));
    for name in ["X-Shop", "Accept-Language"] {
        assert_eq!(result["request"]["headers"][name.to_lowercase()], connection["headers"][name]);
    }
}
