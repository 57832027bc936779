use recado_tools::{Answer, MAX_SHOWN_BYTES, Outcome, Redactor, Status};

use crate::*;

const SLUG: &str = "book_visit";

fn tool(method: &str, response: Value) -> Declaration {
    let errors = json!({"409": "Offer another slot."});
    declared(
        json!({"request": {"method": method, "url": "https://erp.example"}, "response": response, "errors": errors}),
    )
}

fn received(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Answer {
    Answer::Received { status, content_type: content_type.into(), body: body.into() }
}

fn conclude(tool: &Declaration, answer: Answer) -> Outcome {
    tool.conclude(SLUG, &[answer], &Redactor::new([KEY]))
}

fn shown(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.shown).unwrap()
}

#[test]
fn pick_is_an_allowlist_and_limit_caps_each_list() {
    let tool = tool("GET", json!({"pick": ["id", "slot.start", "staff[].name", "tags"], "limit": 2}));
    let outcome = tool.mocked(
        SLUG,
        200,
        &json!({
            "id": 1, "cost": 9, "message": "Hi", "slot": {"start": "10:00", "room": 4}, "tags": [1, 2, 3],
            "staff": [{"name": "A", "pay": 1, "message": "private"}, "stray", {"name": "B"}, {"name": "C"}],
        }),
    );
    let expected = json!({"id": 1, "message": "Hi", "slot": {"start": "10:00"}, "tags": [1, 2], "staff": [{"name": "A"}, {"name": "B"}],
        "more_results": "Only the first 2 items of a list are shown: tags has 3; staff has 3."});
    assert_eq!((outcome.status, shown(&outcome)), (Status::Succeeded, expected));
}

#[test]
fn a_top_level_list_is_picked_item_by_item() {
    for path in ["name", "[].name"] {
        let outcome = tool("GET", json!({"pick": [path]})).mocked(SLUG, 200, &json!([{"name": "A", "pay": 1}]));
        assert_eq!(outcome.shown, r#"[{"name":"A"}]"#);
    }
}

#[test]
fn only_a_success_is_remembered_with_its_digits_and_without_secrets() {
    let remember = json!({"id": "id", "offered": "days[].slots[].at", "link": "link", "absent": "nowhere"});
    let tool = tool("POST", json!({"pick": ["id"], "remember": remember}));
    let body = format!(
        r#"{{"id": 1234567890123456789012, "link": "/?k={KEY}", "days": [{{"slots": [{{"at": 1}}]}}, {{"slots": [{{"at": 2}}]}}]}}"#
    );

    let outcome = conclude(&tool, received(200, "text/html", body.as_str()));
    assert_eq!(outcome.shown, r#"{"id":1234567890123456789012}"#);
    assert_eq!(
        json!(outcome.remembered).to_string(),
        r#"{"id":1234567890123456789012,"link":"/?k=********","offered":[1,2]}"#
    );
    assert!(conclude(&tool, received(422, "", body)).remembered.is_empty());
}

#[test]
fn a_business_error_reaches_the_model_word_for_word_and_not_the_tenants_log() {
    let tool = tool("POST", json!({"pick": ["id"]}));
    for (status, success) in [(200, json!(false)), (200, json!("false")), (422, json!(true))] {
        let outcome =
            tool.mocked(SLUG, status, &json!({"success": success, "error": "Ana ya tiene turno", "trace": "x"}));
        assert_eq!(
            (outcome.status, shown(&outcome)),
            (Status::Failed, json!({"success": false, "error": "Ana ya tiene turno"}))
        );
        assert!(!outcome.error.unwrap().contains("Ana"));
    }
    let taken = tool.mocked(SLUG, 409, &json!({"error": "Ocupado"}));
    assert_eq!(shown(&taken), json!({"success": false, "error": "Ocupado", "instruction": "Offer another slot."}));
    assert_eq!(shown(&tool.mocked(SLUG, 409, &Value::Null))["error"], "Offer another slot.");
}

#[test]
fn a_refusal_in_an_untidy_answer_is_not_a_success() {
    let status = |body: &str| conclude(&tool("POST", json!({"pick": ["id"]})), received(200, "text/html", body)).status;
    let refusals = [
        r#"{"Success": false}"#,
        r#"{"success": "False"}"#,
        r#"{"success": "0"}"#,
        "<b>Warning</b>: Undefined index<br>\n{\"success\": false, \"error\": \"Taken\"}",
        r#"{"success":false,"error":"Half an emoji: \ud83d"}"#,
    ];
    for body in refusals {
        assert_eq!(status(body), Status::Failed, "{body}");
    }
    for body in [r#"{"id": 1, "sms": {"success": false}}"#, r#"{"Success": true}"#] {
        assert_eq!(status(body), Status::Succeeded, "{body}");
    }
    assert_eq!(status("Booked with success"), Status::Unknown);
}

#[test]
fn a_technical_failure_asks_for_an_apology_and_hides_the_body() {
    for answer in [received(401, "", "Traceback"), received(500, "", "Traceback"), Answer::TimedOut] {
        let outcome = conclude(&tool("GET", json!({})), answer);
        assert_eq!(outcome.status, Status::Failed);
        assert!(outcome.shown.contains("offer a call back") && !outcome.shown.contains("Traceback"));
    }
}

#[test]
fn a_write_is_unknown_exactly_when_the_endpoint_may_have_acted() {
    let cases = [
        (Answer::TimedOut, Status::Unknown),
        (Answer::Broken("cut".into()), Status::Unknown),
        (Answer::TooLarge { status: 200 }, Status::Unknown),
        (received(504, "", ""), Status::Unknown),
        (received(302, "", ""), Status::Unknown),
        (received(301, "", ""), Status::Failed),
        (received(500, "", ""), Status::Failed),
        (Answer::NotSent("refused".into()), Status::Failed),
    ];
    for (answer, status) in cases {
        assert_eq!(conclude(&tool("POST", json!({})), answer.clone()).status, status, "{answer:?}");
    }
}

#[test]
fn an_answer_that_is_not_a_json_object_is_still_told_truly() {
    let page =
        "<html><style>p{}</style><SCRIPT>if(a<b){}</SCRIPT><!-- <x> --><p>Caf&eacute;: 2 < 3</p>\n<b>abierto</b><i";
    let cases = [
        (received(204, "", ""), json!({"success": true})),
        (received(200, "text/plain", "Open until 6\n"), json!({"success": true, "text": "Open until 6"})),
        (received(200, "text/html", page), json!({"success": true, "text": "Café: 2 < 3 abierto"})),
        (received(200, "application/json; Charset=\"ISO-8859-1\"", b"{\"a\":\"Mu\xf1oz\"}"), json!({"a": "Muñoz"})),
        (received(200, "application/json", "\u{feff}{\"a\":1}"), json!({"a": 1})),
        (received(200, "application/json", b"{\"a\":\"Mu\xf1oz\"}"), json!({"a": "Muñoz"})),
        (received(200, "text/plain", b"Mu\xc3\xb1oz \xc3"), json!({"success": true, "text": "Muñoz \u{fffd}"})),
        (received(200, "", r#"{"a": "Hi \ud83d"}"#), json!({"a": "Hi \u{fffd}"})),
        (received(200, "", "42"), json!({"success": true, "result": 42})),
        (
            received(200, "image/png", b"\x89PNG"),
            json!({"success": true, "note": "The answer was a file, which cannot be shown."}),
        ),
    ];
    for (answer, expected) in cases {
        assert_eq!(shown(&conclude(&tool("GET", json!({})), answer)), expected);
    }
    assert!(!conclude(&tool("GET", json!({"pick": ["id"]})), received(200, "", "private")).shown.contains("private"));
}

#[test]
fn a_long_result_is_cut_to_valid_json_that_says_so() {
    let rows: Value = (0..5000).map(|id| json!({"id": id, "name": "Ñandú"})).collect();
    let wide: Value = (0..5000).map(|id| (format!("field{id}"), id)).collect();
    let long_key = json!({"\u{1}".repeat(20_000): 1});
    for body in [json!({"rows": rows, "total": 5000}), wide, json!("🦷\"".repeat(50_000)), long_key] {
        let outcome = tool("GET", json!({})).mocked(SLUG, 200, &body);
        assert!((MAX_SHOWN_BYTES / 2..=MAX_SHOWN_BYTES).contains(&outcome.shown.len()), "{}", outcome.shown.len());
        assert_eq!(shown(&outcome)["truncated"], true);
        assert_eq!(shown(&outcome)["result"]["total"], body["total"]);
    }
}

#[test]
fn the_cut_comes_after_picking_and_after_redacting() {
    let picked = tool("GET", json!({"pick": ["id"]})).mocked(SLUG, 200, &json!({"junk": "x".repeat(100_000), "id": 7}));
    assert_eq!(picked.shown, r#"{"id":7}"#);
    assert!(!conclude(&tool("GET", json!({})), received(200, "", KEY.repeat(9000))).shown.contains('3'));
}

#[test]
fn several_sources_are_keyed_and_a_half_done_write_is_unknown() {
    let sources = |method| {
        let sources =
            json!({"a": {"method": method, "url": "https://erp.example/a"}, "b": {"url": "https://erp.example/b"}});
        declared(json!({"sources": sources, "response": {"pick": ["a.x", "y"], "remember": {"x": "b.x"}}}))
    };
    let both = sources("GET").mocked(SLUG, 200, &json!({"a": {"x": 1, "y": 2}, "b": {"x": 3, "y": 4}}));
    assert_eq!(
        (shown(&both), json!(both.remembered)),
        (json!({"a": {"x": 1, "y": 2}, "b": {"y": 4}}), json!({"x": 3}))
    );

    let half = [received(200, "", r#"{"x": 1}"#), received(500, "", "")];
    for (method, status) in [("GET", Status::Failed), ("POST", Status::Unknown)] {
        let outcome = sources(method).conclude(SLUG, &half, &Redactor::new([]));
        assert_eq!((outcome.status, &shown(&outcome)["a"]), (status, &json!({"x": 1})));
    }
}
