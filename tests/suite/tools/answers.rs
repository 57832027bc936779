use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::*;

/// `{"open":true}`
const GZIPPED: &[u8] = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\xab\x56\xca\x2f\x48\xcd\x53\xb2\x2a\x29\x2a\x4d\xad\x05\x00\x78\x4b\x10\x14\x0d\x00\x00\x00";
const DEFLATED: &[u8] = b"\x78\x9c\xab\x56\xca\x2f\x48\xcd\x53\xb2\x2a\x29\x2a\x4d\xad\x05\x00\x21\x02\x04\xe9";

#[tokio::test]
async fn each_kind_of_answer_tells_the_model_something_true() {
    let clinic = Clinic::open().await;
    let tool = clinic.add_tool("hours", json!({"request": to_erp(&clinic, "GET /hours")})).await;
    clinic.erp.on("GET /moved", Answer::ok(json!({"moved": true})));
    let cases = [
        (Answer::status(204), json!({"success": true})),
        (Answer::bytes(200, "text/plain", "Until 6"), json!({"success": true, "text": "Until 6"})),
        (Answer::bytes(200, "text/html", "<h1>Until</h1><p>6</p>"), json!({"success": true, "text": "Until 6"})),
        (Answer::bytes(200, "application/json", GZIPPED).header("content-encoding", "gzip"), json!({"open": true})),
        (Answer::bytes(200, "application/json; charset=iso-8859-1", b"{\"dr\":\"Mu\xf1oz\"}"), json!({"dr": "Muñoz"})),
        (Answer::bytes(200, "application/json", DEFLATED).header("content-encoding", "deflate"), json!({"open": true})),
        (Answer::ok(json!([{"day": 1}])), json!([{"day": 1}])),
        (Answer::status(302).header("location", "moved"), json!({"moved": true})),
    ];
    for (answer, expected) in cases {
        clinic.erp.once("GET /hours", answer);
        let result = call(&clinic, &tool, json!({})).await;
        assert_eq!((result["outcome"].text(), &result["model_sees"]), ("succeeded", &expected));
    }

    clinic.erp.once("GET /hours", Answer::ok(json!("x".repeat(5_000_000))));
    let result = call(&clinic, &tool, json!({})).await;
    assert_eq!(result["outcome"], "failed");
    assert!(result["model_sees"]["error"].text().contains("too large"));

    clinic.erp.on("GET /hours", Answer::bytes(200, "application/json", "packed").header("content-encoding", "br"));
    let result = call(&clinic, &tool, json!({})).await;
    assert_eq!(result["outcome"], "failed");
    assert!(result["error"].text().contains("compression"));
}

#[tokio::test]
async fn a_slow_read_fails_and_a_slow_write_is_unknown() {
    let clinic = Clinic::open().await;
    clinic.erp.on("*", Answer::never());
    for (route, outcome) in [("GET /slow", "failed"), ("POST /slow", "unknown")] {
        let result =
            call_new(&clinic, json!({"request": to_erp(&clinic, route), "behavior": {"timeout_ms": 2000}})).await;
        assert_eq!(result["outcome"], outcome);
        assert!(result["model_sees"]["instruction"].text().contains("offer a call back"));
        assert_eq!(clinic.erp.requests_to(route).len(), 1);
    }
}

#[tokio::test]
async fn only_reads_and_idempotent_writes_are_retried() {
    let clinic = Clinic::open().await;
    let cases = [
        ("GET /a", false, Answer::status(503), "succeeded", 2),
        ("POST /b", false, Answer::status(503), "failed", 1),
        ("POST /c", false, Answer::cut(), "unknown", 1),
        ("POST /d", true, Answer::cut(), "succeeded", 2),
    ];
    for (route, idempotent, first, outcome, requests) in cases {
        clinic.erp.once(route, first);
        clinic.erp.on(route, Answer::status(204));
        let result =
            call_new(&clinic, json!({"request": to_erp(&clinic, route), "behavior": {"idempotent": idempotent}})).await;
        assert_eq!((result["outcome"].text(), clinic.erp.requests_to(route).len()), (outcome, requests), "{route}");
    }
    let repeated = clinic.erp.requests_to("POST /d");
    assert_eq!(repeated[0].header("idempotency-key").unwrap(), repeated[1].header("idempotency-key").unwrap());
}

#[tokio::test]
async fn a_retry_that_is_declined_does_not_prove_that_the_first_write_failed() {
    let clinic = Clinic::open().await;
    clinic.erp.once("PUT /slot", Answer::cut());
    clinic.erp.on("PUT /slot", Answer::status(409));

    let result =
        call_new(&clinic, json!({"request": to_erp(&clinic, "PUT /slot"), "behavior": {"idempotent": true}})).await;

    assert_eq!(result["outcome"], "unknown");
}

#[tokio::test]
async fn sources_that_read_run_together_and_a_failed_write_stops_the_rest() {
    let clinic = Clinic::open().await;
    let gate = Gate::new();
    clinic.erp.on("GET /a", Answer::ok(json!([1])).after(&gate));
    clinic.erp.on("GET /b", Answer::ok(json!([2])).after(&gate));
    let reads = json!({"sources": {"a": to_erp(&clinic, "GET /a"), "b": to_erp(&clinic, "GET /b")}});
    let (result, ()) = tokio::join!(call_new(&clinic, reads), async {
        gate.reached_by(2).await;
        gate.open();
    });
    assert_eq!(result["model_sees"], json!({"a": [1], "b": [2]}));

    clinic.erp.on("POST /c", Answer::ok(json!({"success": false})));
    let writes = json!({"sources": {"c": to_erp(&clinic, "POST /c"), "d": to_erp(&clinic, "POST /d")}});
    assert_eq!(call_new(&clinic, writes).await["outcome"], "failed");
    assert!(clinic.erp.requests_to("POST /d").is_empty());
}

#[tokio::test]
async fn an_echoed_secret_is_masked_everywhere() {
    let clinic = Clinic::open().await;
    clinic.erp.serve("GET /echo", |request| {
        let header = request.header("authorization").unwrap();
        Answer::ok(
            json!({"plain": header, "encoded": BASE64_STANDARD.encode(header), "token": request.header("token")}),
        )
    });
    let credentials =
        json!({"headers": {"Authorization": "Bearer {{secrets.erp_key}}"}, "query": {"k": "{{secrets.erp_key}}"}});
    let request = merged(to_erp(&clinic, "GET /echo"), credentials);

    let result = call_new(&clinic, json!({"request": request, "response": {"remember": {"kept": "plain"}}})).await;

    assert_eq!(clinic.erp.requests()[0].bearer(), Some(ERP_KEY));
    assert_eq!(result["request"]["headers"]["authorization"], "Bearer ********");
    assert_eq!([&result["model_sees"]["plain"], &result["remembered"]["kept"]], ["Bearer ********"; 2]);
    let encoded = BASE64_STANDARD.encode(format!("Bearer {ERP_KEY}"));
    for secret in [ERP_KEY, &clinic.tool_token, &encoded[12..24]] {
        assert!(!result.to_string().contains(secret) && !clinic.server.log().contains(secret), "{secret}");
    }
}

#[tokio::test]
async fn a_short_secret_is_masked_in_a_call_that_sends_it_and_in_no_other() {
    let clinic = Clinic::open().await;
    clinic
        .api
        .post(&format!("{}/secrets", clinic.binding_path()), json!({"secrets": {"pin": "123"}}))
        .await
        .expect(200);
    clinic.erp.on("GET /rooms", Answer::ok(json!(["123", "1234"])));
    let plain = to_erp(&clinic, "GET /rooms");

    let with_pin = merged(plain.clone(), json!({"headers": {"X-Pin": "{{secrets.pin}}"}}));
    let sent = call_new(&clinic, json!({"request": with_pin})).await;
    assert_eq!(sent["request"]["headers"]["x-pin"], "********");
    assert_eq!(sent["model_sees"], json!(["********", "1234"]));

    assert_eq!(call_new(&clinic, json!({"request": plain})).await["model_sees"], json!(["123", "1234"]));
}
