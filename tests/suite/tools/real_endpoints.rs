//! Endpoints as people really have them.

use super::*;

#[tokio::test]
async fn a_result_behind_a_302_to_another_origin_is_fetched_once_with_a_bare_get() {
    let elsewhere = mocks::OtherOrigin::start().await;
    let hosts = format!("{},{}", mocks::address(), elsewhere.address);
    let clinic =
        Clinic::with().server(Launch::default().variable("allow_private_hosts", &hosts).start().await).open().await;
    let results = Endpoint::start();
    results.on("GET /echo", Answer::ok(json!({"success": true, "id": "B-1"})));
    results.on("GET /sign-in", Answer::bytes(200, "text/html", "<html>Sign in</html>"));
    results.on("GET /login", Answer::ok(json!({"login_url": "/sign-in"})));
    let mut request = to_erp(&clinic, "POST /exec");
    request["headers"] = json!({"X-Key": "k_123456"});

    for (path, outcome) in [("/echo", "succeeded"), ("/sign-in", "unknown"), ("/login", "unknown")] {
        let location = format!("{}{path}", elsewhere.url_of(&results.url));
        clinic.erp.once("POST /exec", Answer::status(302).header("location", &location));
        assert_eq!(call_new(&clinic, json!({"request": request})).await["outcome"], outcome);
    }

    let [fetched] = &results.requests_to("GET /echo")[..] else { panic!() };
    assert_eq!((fetched.header("x-key"), fetched.header("token"), fetched.text().as_str()), (None, None, ""));
    assert_eq!(clinic.erp.requests_to("POST /exec").len(), 3);
}

#[tokio::test]
async fn the_model_is_told_why_it_was_refused_whatever_is_picked() {
    let clinic = Clinic::open().await;
    let detail = Answer::json(422, json!({"detail": [{"msg": "must be a weekday"}]}));
    for answer in [detail, Answer::bytes(400, "text/plain", "must be a weekday")] {
        clinic.erp.once("POST /visits", answer);
        let tried =
            call_new(&clinic, json!({"request": to_erp(&clinic, "POST /visits"), "response": {"pick": ["id"]}})).await;
        assert!(tried["model_sees"].to_string().contains("must be a weekday"), "{tried}");
    }
}

#[tokio::test]
async fn a_list_that_was_cut_can_be_told_from_a_short_one() {
    let clinic = Clinic::open().await;
    let mut seen = Vec::new();
    for body in [json!({"slots": [1, 2]}), json!({"slots": [1, 2, 3]}), json!([1, 2, 3])] {
        clinic.erp.once("GET /free", Answer::ok(body));
        let tried = call_new(&clinic, json!({"request": to_erp(&clinic, "GET /free"), "response": {"limit": 2}})).await;
        seen.push(tried["model_sees"].clone());
    }
    let more = |list| format!("Only the first 2 items of a list are shown: {list} has 3.");
    assert_eq!(
        json!(seen),
        json!([
            {"slots": [1, 2]},
            {"slots": [1, 2], "more_results": more("slots")},
            {"result": [1, 2], "more_results": more("the result")},
        ])
    );
}

#[tokio::test]
async fn a_token_request_carries_its_audience_and_extra_fields_and_each_audience_has_its_own_token() {
    let clinic = Clinic::open().await;
    clinic
        .erp
        .serve("POST /token", |request| Answer::ok(json!({"access_token": format!("t-{}", request.text().len())})));
    clinic.erp.on("GET /orders", Answer::ok(json!({"id": 1})));
    let connection = |audience: &str, extra: Value| {
        json!({"name": unique("erp"), "base_url": clinic.erp.url, "auth": {
            "type": "oauth2_client_credentials", "token_url": format!("{}/token", clinic.erp.url),
            "client_id": "app", "client_secret": "right-secret", "audience": audience, "extra": extra,
        }})
    };
    for audience in ["https://erp.example/", "b"] {
        let saved = clinic.api.create("/v1/connections", connection(audience, json!({"account_id": "7&8"}))).await;
        assert_eq!(saved["auth"]["audience"], audience);
        call_new(&clinic, json!({"request": {"connection_id": saved["id"], "url": "/orders"}})).await;
    }

    let forms: Vec<_> = clinic.erp.requests_to("POST /token").iter().map(Request::text).collect();
    let form = |audience| format!("account_id=7%268&audience={audience}&grant_type=client_credentials");
    assert_eq!(forms, [form("https%3A%2F%2Ferp.example%2F"), form("b")]);
    let with_secret = connection("a", json!({"refresh_token": "r-123456"}));
    assert_refused(clinic.api.post("/v1/connections", with_secret).await, 422, "auth.extra.refresh_token");
}

#[tokio::test]
async fn an_answer_can_be_judged_only_on_a_read() {
    let clinic = Clinic::open().await;
    let mut request = to_erp(&clinic, "POST /orders");
    request["owner"] = json!({"path": "phone"});
    let refused = clinic.api.post(TOOLS, draft(json!({"request": request}))).await;
    assert_refused(refused, 422, "declaration.request.owner.path");
}
