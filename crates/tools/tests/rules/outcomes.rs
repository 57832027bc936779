use recado_tools::mcp::Reply;
use recado_tools::{Answer, MAX_SHOWN_BYTES, Outcome, Redactor, Status};

use crate::*;

fn tool(method: &str, response: Value) -> Declaration {
    declared(json!({"request": {"method": method, "url": "https://erp.example"}, "response": response}))
}

fn answer(status: u16, body: &str) -> Answer {
    Answer::Received { status, content_type: "text/html".into(), body: body.into() }
}

fn outcome(tool: &Declaration, slug: &str, status: u16, body: &str) -> Outcome {
    let outcome = tool.conclude(slug, &[answer(status, body)], &Redactor::new([KEY]));
    let is_accepted = matches!(outcome.status, Status::Succeeded | Status::Pending);
    assert_eq!(tool.is_accepted(slug, 0, &answer(status, body)), is_accepted, "{body}");
    outcome
}

fn shown(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.shown).unwrap()
}

/// Each line is the body of a 200.
#[track_caller]
fn assert_all(tool: &Declaration, slug: &str, expected: Status, bodies: &str) {
    for body in bodies.lines().map(str::trim) {
        let outcome = outcome(tool, slug, 200, body);
        assert_eq!(outcome.status, expected, "{slug}: {body}");
        match expected {
            Status::Failed => assert_eq!(shown(&outcome)["success"], false, "{body}"),
            Status::Unknown => assert_eq!(shown(&outcome)["outcome"], "unknown", "{body}"),
            Status::Pending => assert_eq!(shown(&outcome)["outcome"], "pending", "{body}"),
            Status::Succeeded => {}
        }
    }
}

#[test]
fn an_error_envelope_in_a_200_fails_a_write() {
    let bodies = r#"{"ok": false}
        {"OK": "false"}
        {"Éxito": false, "mensaje": "Ocupado"}
        {"sucesso": 0}
        {"Erfolg": false}
        {"Status": "ERROR"}
        {"status": false, "msg": "Taken"}
        {"status": 409, "message": "Taken"}
        {"estado": "rechazado", "id": 4}
        {"result": "fail"}
        {"status": "slot_taken"}
        {"success": true, "data": {"status": "failed"}}
        {"error": "Taken"}
        {"error": true}
        {"error": "Taken", "start": "10:00", "slot_id": 3, "id": null}
        {"Erro": {"mensagem": "Ocupado"}}
        {"fehler": ["Belegt"]}
        {"errorMessage": "Taken"}
        {"jsonrpc": "2.0", "id": 1, "error": {"code": -32000}}
        {"data": {"book": null}, "errors": [{"message": "Taken"}]}
        {"data": {"book": {"booking": null, "userErrors": [{"message": "Taken"}]}}}
        {"booked": false}
        [{"success": false}]
        [{"error": "Taken"}]
        ERROR: taken
        <b>Warning</b>: x {"ok": false}"#;
    for response in [json!({}), json!({"pick": ["id", "start"]})] {
        assert_all(&tool("POST", response), "book_visit", Status::Failed, bodies);
    }
}

#[test]
fn what_only_looks_like_an_error_does_not() {
    let bodies = r#"{"error": null}
        {"error": false}
        {"error": ""}
        {"error": 0}
        {"error": {}}
        {"error": {"code": 0, "message": "Fine"}}
        {"errors": []}
        {"status": "no_error"}
        {"id": 1, "code": 404}
        {"success": true, "error": "The SMS was not sent"}
        {"id": "B-1", "error": "The SMS was not sent"}
        {"id": 1, "payment": {"status": "failed"}}
        {"status": "confirmed", "payment_status": "pending", "payment_required": true}
        {"id": 1, "payment_status": "pending"}
        {"message": "Confirmed. Pending payment at the desk."}
        Booked without error"#;
    assert_all(&tool("POST", json!({})), "book_visit", Status::Succeeded, bodies);
}

#[test]
fn what_the_call_itself_sent_proves_nothing() {
    let input = json!({"properties": {
        "id": {"description": "The order"}, "status": {"description": "Its state", "enum": ["approved", "rejected"]},
    }});
    let tool = declared(
        json!({"input": input, "request": {"method": "PUT", "url": "https://erp.example", "body": "{{args}}"}}),
    );
    assert_all(&tool, "update_order", Status::Succeeded, r#"{"id": 1, "status": "rejected"}"#);
    assert_all(&tool, "update_order", Status::Failed, r#"{"id": 1, "status": "confirmed", "error": "Too late"}"#);
    assert_all(&tool, "cancel_order", Status::Succeeded, r#"{"id": 1, "status": "cancelled", "error": "No SMS"}"#);
}

#[test]
fn a_record_that_was_looked_up_is_no_failure() {
    let records = r#"{"id": "P-1", "status": "failed", "error": "Card declined"}
        {"pedido": "P-1", "status": "error"}
        {"status": "failed", "reason": "No funds"}
        {"id": 1, "status": "pending_approval"}
        [{"id": 1, "success": false}]
        {"data": {"slots": [1]}, "errors": [{"message": "No prices"}]}"#;
    let envelopes = r#"{"status": "error", "message": "No such payment"}
        {"ok": false}
        {"id": 1, "success": false}
        [{"error": "No such payment"}]
        {"data": {"payment": null}, "errors": [{"message": "No such payment"}]}"#;
    for method in ["GET", "POST"] {
        let tool = tool(method, json!({}));
        for record in records.lines() {
            let outcome = outcome(&tool, "get_payment", 200, record);
            assert_eq!((outcome.status, shown(&outcome)), (Status::Succeeded, record.parse().unwrap()));
        }
        assert_all(&tool, "get_payment", Status::Failed, envelopes);
    }
    assert_eq!(outcome(&tool("GET", json!({})), "export", 202, "").status, Status::Succeeded);
    assert_all(&tool("POST", json!({"pick": ["start"]})), "search_slots", Status::Succeeded, "[]");
}

#[test]
fn a_wait_is_pending_unless_the_tool_only_records() {
    let tool = tool("POST", json!({}));
    let awaiting = r#"{"status": "pending_approval", "refunded": false}
        {"success": true, "data": {"Status": "AwaitingPayment"}}
        {"estado": "pendiente de aprobación"}
        {"situacao": "aguardando_pagamento"}
        {"status": "wartet auf Freigabe"}
        {"id": 1, "requires_approval": true}
        {"message": "Your request is awaiting approval."}"#;
    let unfinished = r#"{"id": 1, "status": "pending"}
        {"booking": {"estado": "Pendiente"}}
        {"status": "queued"}"#;
    for slug in ["book_visit", "refund_order", "cancel_booking", "run"] {
        assert_all(&tool, slug, Status::Pending, awaiting);
        assert_all(&tool, slug, Status::Pending, unfinished);
    }
    for slug in ["create_order", "request_refund_approval", "create_payment_link", "send_sms", "update_address"] {
        assert_all(&tool, slug, Status::Succeeded, unfinished);
        assert_all(&tool, slug, Status::Succeeded, r#"{"status": "open"}"#);
        assert_eq!(outcome(&tool, slug, 202, "").status, Status::Pending);
    }
    assert_all(&tool, "create_payment_link", Status::Succeeded, r#"{"status": "awaiting_payment"}"#);
    assert_all(&tool, "pay_invoice", Status::Pending, r#"{"status": "confirmed", "payment_status": "pending"}"#);
    assert_eq!(outcome(&tool, "book_visit", 202, r#"{"ok": false}"#).status, Status::Failed);
}

#[test]
fn a_pending_write_is_picked_remembered_and_never_called_done() {
    let tool = tool("POST", json!({"pick": ["id", "log"], "remember": {"refund": "id"}}));
    let pending = tool.mocked("refund", 202, &json!({"success": true, "id": 7, "iban": "CH93"}));
    assert!(pending.shown.starts_with(r#"{"outcome":"pending","instruction":"It was requested"#));
    assert!(pending.shown.ends_with(r#"","id":7}"#) && !pending.shown.contains("success"));
    assert_eq!(pending.remembered["refund"], 7);

    let long = tool.mocked("refund", 202, &json!({"log": "\"".repeat(50_000)}));
    assert!(long.shown.starts_with(r#"{"outcome":"pending","instruction""#) && long.shown.len() <= MAX_SHOWN_BYTES);
}

#[test]
fn a_write_that_lacks_all_that_was_expected_is_unknown() {
    let lacking = "\n<html><h1>Sign in</h1></html>\nOK\n{}\n[]\nnull\n{\"id\": \"\"}\n{\"message\": \"Hi\"}";
    for response in [json!({"pick": ["id"]}), json!({"remember": {"booking": "id"}})] {
        let tool = tool("POST", response);
        assert_all(&tool, "book_visit", Status::Unknown, lacking);
        assert_all(&tool, "book_visit", Status::Unknown, r#"{"id": null}"#);
        assert_all(&tool, "book_visit", Status::Succeeded, "{\"id\": 0}\n[{\"id\": 1}]\n{\"Success\": true}");
        assert_eq!(outcome(&tool, "book_visit", 204, "").status, Status::Succeeded);
    }
    assert_all(&tool("POST", json!({})), "book_visit", Status::Succeeded, lacking);
    assert_all(&tool("POST", json!({})), "book_visit", Status::Unknown, r#"{"id": null}"#);
    assert_all(&tool("POST", json!({})), "book_visit", Status::Failed, "false");
    assert_all(&tool("POST", json!({"pick": []})), "book_visit", Status::Succeeded, lacking);
    assert_all(&tool("GET", json!({"pick": ["id"]})), "hours", Status::Succeeded, lacking);
    let partial = r#"{"data": {"book": {"id": 1, "room": null}}, "errors": [{"message": "No room"}]}"#;
    assert_all(&tool("POST", json!({})), "book_visit", Status::Unknown, partial);
}

#[test]
fn a_gateways_fault_leaves_a_write_unknown_and_no_5xx_shows_its_body() {
    for status in [401, 500, 502, 503, 504, 520, 524, 529] {
        let expected = if matches!(status, 401 | 500 | 503) { Status::Failed } else { Status::Unknown };
        for (method, expected) in [("POST", expected), ("GET", Status::Failed)] {
            let outcome = outcome(&tool(method, json!({})), "book_visit", status, r#"{"error": "Traceback"}"#);
            assert_eq!((outcome.status, outcome.shown.contains("Traceback")), (expected, false), "{status}");
        }
    }
}

#[test]
fn success_when_replaces_the_guess() {
    let rule = json!({"success_when": {"path": "r.state", "in": ["held", "pending", 7]}, "pick": ["id"]});
    let (write, read) = (tool("POST", rule.clone()), tool("GET", rule));
    let met = r#"{"r": {"state": "HELD"}, "error": "A notice"}
        {"r": {"state": "pending"}}
        {"r": [{"state": "7"}, {"state": 7}], "success": false}"#;
    assert_all(&write, "book_visit", Status::Succeeded, met);
    let missed = r#"{"r": {"state": "full"}, "success": true, "id": 1}
        {"r": [{"state": "held"}, {"state": "full"}]}
        {"error": "Taken"}"#;
    assert_all(&write, "book_visit", Status::Failed, missed);
    assert_all(&write, "create_order", Status::Pending, r#"{"r": {"state": "queued"}}"#);
    assert_all(&write, "book_visit", Status::Unknown, "\n{\"id\": 1, \"success\": true}\n{\"r\": {\"state\": null}}");
    assert_all(&read, "hours", Status::Failed, "{\"id\": 1}\n{\"r\": {\"state\": \"queued\"}}");
    assert_eq!(outcome(&write, "book_visit", 202, "").status, Status::Pending);
    assert_eq!(outcome(&write, "book_visit", 409, r#"{"r": {"state": "held"}}"#).status, Status::Failed);

    let any = tool("POST", json!({"success_when": {"path": "id"}}));
    assert_eq!(outcome(&any, "send_email", 202, r#"{"id": "m1"}"#).status, Status::Succeeded);
    assert_all(&any, "book_visit", Status::Failed, "{\"id\": false}\n{\"id\": 4, \"success\": false}");
    assert_all(&any, "book_visit", Status::Unknown, "{\"id\": \"\"}\n{\"id\": []}");
}

#[test]
fn a_refusals_reason_passes_pick_and_the_rest_does_not() {
    let tool = tool("POST", json!({"pick": ["id"]}));
    let bodies = r#"{"detail": [{"loc": ["body", "day"], "msg": "must be a weekday", "input": {"dni": "PRIVATE"}}]}
        {"title": "Invalid", "detail": "must be a weekday", "patient": {"name": "PRIVATE"}}
        {"errors": {"day": ["must be a weekday"]}, "details": {"name": "PRIVATE"}}
        {"errors": [{"message": "must be a weekday", "value": "PRIVATE"}]}
        {"Mensaje": "must be a weekday", "paciente": "PRIVATE"}
        {"data": {"message": "must be a weekday", "name": "PRIVATE"}}
        {"data": {"book": {"userErrors": [{"message": "must be a weekday"}], "name": "PRIVATE"}}}
        {"day": ["must be a weekday"]}
        [{"message": "must be a weekday", "name": "PRIVATE"}]
        [{"message": "must be a weekday"}, {"message": "too late", "name": "PRIVATE"}]
        "must be a weekday"
        <p>must be a weekday</p>"#;
    for body in bodies.lines() {
        let Outcome { shown, error, .. } = outcome(&tool, "book_visit", 422, body);
        assert!(shown.contains("must be a weekday") && !shown.contains("PRIVATE"), "{body}: {shown}");
        assert!(!error.unwrap().contains("weekday"));
    }
    assert_eq!(outcome(&tool, "book_visit", 200, r#"{"id": 1, "detail": "PRIVATE"}"#).shown, r#"{"id":1}"#);
}

#[test]
fn a_reason_is_masked_and_then_cut_short() {
    let long = format!("Bad key {}", KEY.repeat(5000));
    for response in [json!({}), json!({"pick": ["id"]})] {
        for body in [long.clone(), json!({"detail": long}).to_string(), json!({"error": [long, long]}).to_string()] {
            let shown = outcome(&tool("POST", response.clone()), "book_visit", 400, &format!("{body}\n")).shown;
            assert!(shown.contains("Bad key") && !shown.contains("s3") && shown.len() < 1500, "{shown}");
        }
    }
}

#[test]
fn one_pending_source_makes_the_call_pending() {
    let post = json!({"method": "POST", "url": "https://erp.example"});
    let response = json!({"remember": {"id": "a.id"}, "success_when": {"path": "b.sent", "in": [true]}});
    let tool = declared(json!({"sources": {"a": post, "b": post}, "response": response}));
    let pending = tool.mocked("refund", 200, &json!({"a": {"id": 1, "status": "pending"}, "b": {"sent": true}}));
    assert_eq!((pending.status, &shown(&pending)["outcome"]), (Status::Pending, &json!("pending")));
    assert_eq!(pending.remembered["id"], 1);
    let half = tool.mocked("refund", 200, &json!({"a": {"id": 1, "status": "pending"}, "b": {"sent": false}}));
    assert_eq!((half.status, half.remembered.len()), (Status::Unknown, 0));
}

#[test]
fn an_mcp_servers_text_is_read_as_text() {
    let status = |response: Value, text: &str| {
        let request = json!({"url": "https://erp.example/mcp", "mcp": {"tool": "book"}});
        let (status, body) = Reply::Result(json!({"content": [{"text": text}]})).into_answer().unwrap();
        declared(json!({"request": request, "response": response})).mocked("book", status, &body).status
    };
    assert_eq!(status(json!({}), "Booked"), Status::Succeeded);
    assert_eq!(status(json!({}), "Error: taken"), Status::Failed);
    assert_eq!(status(json!({}), r#"{"message": "Slot not available"}"#), Status::Failed);
    assert_eq!(status(json!({}), r#"{"id": null}"#), Status::Unknown);
    assert_eq!(status(json!({}), "FEHLER 17: nicht lieferbar"), Status::Failed);
    assert_eq!(status(json!({}), r#"{"status": "pending"}"#), Status::Pending);
    assert_eq!(status(json!({"pick": ["id"]}), "Hello"), Status::Unknown);
}

#[test]
fn a_deeply_nested_answer_is_read_at_once() {
    let tool = tool("POST", json!({"pick": ["id"]}));
    for key in ["data", "errors", "booking", "x"] {
        let body = format!(r#"{{"data": {}null{}}}"#, format!(r#"{{"{key}": "#).repeat(100), "}".repeat(100));
        assert_eq!(outcome(&tool, "book_visit", 200, &body).status, Status::Unknown);
        assert_eq!(outcome(&tool, "book_visit", 400, &body).status, Status::Failed);
    }
}

#[test]
fn a_refund_on_its_way_keeps_a_refund_waiting_and_not_a_cancellation() {
    let (tool, body) = (tool("POST", json!({})), r#"{"status": "canceled", "refund": {"status": "processing"}}"#);
    assert_all(&tool, "cancel_booking", Status::Succeeded, body);
    assert_all(&tool, "cancel_and_refund", Status::Pending, body);
    assert_all(&tool, "refund_order", Status::Pending, r#"{"ok": true, "refund": {"status": "processing"}}"#);
}

#[test]
fn a_body_that_denies_the_tool_s_own_verb_fails_it() {
    let tool = tool("POST", json!({}));
    for (slug, status, body) in [
        ("change_date", Status::Failed, r#"{"changed": false, "reason": "No crew", "date": "2027-01-15"}"#),
        ("enrol_student", Status::Failed, r#"{"enrolled": false, "result": "class_full"}"#),
        ("cancelar_clase", Status::Failed, r#"{"id": 71, "cancelada": false}"#),
        ("cobrar_sinal", Status::Failed, r#"{"transacao": {"status": "recusada"}}"#),
        ("create_contact", Status::Succeeded, r#"{"id": 7, "created": false}"#),
        ("create_booking", Status::Succeeded, r#"{"created": false, "booking": {"id": 7}}"#),
        ("create_contact", Status::Succeeded, r#"{"created": false, "contact_id": 7}"#),
        ("contact_create", Status::Succeeded, r#"{"id": 7, "contacted": false}"#),
        ("enrol_student", Status::Unknown, r#"{"success": true, "enrolled": false}"#),
        ("update_subscription", Status::Succeeded, r#"{"subscribed": false}"#),
        ("book_visit", Status::Succeeded, r#"{"id": 7, "cancelled": false}"#),
        ("request_callback", Status::Succeeded, r#"{"id": 7, "required": false}"#),
    ] {
        assert_all(&tool, slug, status, body);
    }
}
