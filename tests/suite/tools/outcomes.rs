use super::*;

async fn booking_tool(clinic: &Clinic, response: Value) -> Value {
    clinic.add_tool("book_table", json!({"request": to_erp(clinic, "POST /tables"), "response": response})).await
}

#[tokio::test]
async fn a_write_has_four_outcomes() {
    let clinic = Clinic::open().await;
    let tool = booking_tool(&clinic, json!({"pick": ["id"], "remember": {"table": "id"}})).await;
    let cases = [
        (Answer::json(201, json!({"id": "T-1", "payment_status": "pending"})), "succeeded"),
        (Answer::ok(json!({"id": "T-1", "error": null, "errors": []})), "succeeded"),
        (Answer::status(204), "succeeded"),
        (Answer::ok(json!({"ok": false})), "failed"),
        (Answer::ok(json!([{"Status": "ERROR"}])), "failed"),
        (Answer::ok(json!({"data": {"book": null}, "errors": [{"message": "Taken"}]})), "failed"),
        (Answer::status(500), "failed"),
        (Answer::status(503), "failed"),
        (Answer::status(202), "pending"),
        (Answer::ok(json!({"id": "T-1", "status": "pending_approval"})), "pending"),
        (Answer::status(200), "unknown"),
        (Answer::bytes(200, "text/html", "<h1>Sign in</h1>"), "unknown"),
        (Answer::ok(json!({"id": null})), "unknown"),
        (Answer::status(502), "unknown"),
        (Answer::status(524), "unknown"),
    ];
    for (made, (answer, outcome)) in cases.into_iter().enumerate() {
        clinic.erp.once("POST /tables", answer);
        let result = call(&clinic, &tool, json!({})).await;
        assert_eq!((result["outcome"].text(), clinic.erp.requests().len()), (outcome, made + 1), "{result}");
    }

    clinic.erp.once("POST /tables", Answer::json(202, json!({"id": "T-2", "phone": "555"})));
    let result = call(&clinic, &tool, json!({})).await;
    let seen = &result["model_sees"];
    assert_eq!([&seen["outcome"], &seen["id"], &result["remembered"]["table"]], ["pending", "T-2", "T-2"]);
    assert!(seen["instruction"].text().contains("Never say that it is done") && seen["phone"].is_null());
}

#[tokio::test]
async fn success_when_replaces_the_guess() {
    let clinic = Clinic::open().await;
    let tool = booking_tool(&clinic, json!({"success_when": {"path": "state", "in": ["pending", "held"]}})).await;
    for (state, outcome) in [
        (json!("pending"), "succeeded"),
        (json!("full"), "failed"),
        (json!("queued"), "pending"),
        (json!(null), "unknown"),
    ] {
        clinic.erp.once("POST /tables", Answer::ok(json!({"state": state})));
        assert_eq!(call(&clinic, &tool, json!({})).await["outcome"], outcome, "{state}");
    }

    let empty =
        json!({"request": to_erp(&clinic, "POST /x"), "response": {"success_when": {"path": "state", "in": []}}});
    assert_refused(clinic.api.post(TOOLS, draft(empty)).await, 422, "declaration.response.success_when.in");
}

#[tokio::test]
async fn a_refusals_reason_reaches_the_model_whatever_pick_says() {
    let clinic = Clinic::open().await;
    let tool = booking_tool(&clinic, json!({"pick": ["id"]})).await;
    for (answer, is_told) in [
        (Answer::json(422, json!({"detail": [{"msg": "must be a weekday", "input": "PRIVATE"}]})), true),
        (Answer::bytes(400, "text/plain", "must be a weekday"), true),
        (Answer::json(401, json!({"detail": "must be a weekday"})), false),
        (Answer::json(500, json!({"detail": "must be a weekday"})), false),
    ] {
        clinic.erp.once("POST /tables", answer);
        let seen = call(&clinic, &tool, json!({})).await["model_sees"].to_string();
        assert_eq!((seen.contains("must be a weekday"), seen.contains("PRIVATE")), (is_told, false), "{seen}");
    }
}

#[tokio::test]
async fn after_a_gateways_fault_only_an_answer_that_accepts_the_write_settles_it() {
    let clinic = Clinic::open().await;
    for (route, second, outcome) in [
        ("PUT /a", Answer::status(409), "unknown"),
        ("PUT /b", Answer::ok(json!({"ok": false})), "unknown"),
        ("PUT /c", Answer::status(202), "pending"),
        ("PUT /d", Answer::status(204), "succeeded"),
    ] {
        clinic.erp.once(route, Answer::status(502));
        clinic.erp.on(route, second);
        let declaration = json!({"request": to_erp(&clinic, route), "behavior": {"idempotent": true}});
        assert_eq!(call_new(&clinic, declaration).await["outcome"], outcome, "{route}");
    }
}

#[tokio::test]
async fn an_error_sent_with_a_200_stops_the_next_source() {
    let clinic = Clinic::open().await;
    clinic.erp.on("POST /a", Answer::ok(json!({"error": "Taken"})));
    let writes = json!({"sources": {"a": to_erp(&clinic, "POST /a"), "b": to_erp(&clinic, "POST /b")}});

    assert_eq!(call_new(&clinic, writes).await["outcome"], "failed");
    assert!(clinic.erp.requests_to("POST /b").is_empty());
}

#[tokio::test]
async fn confirms_that_follows_an_argument_reads_back_as_written_and_as_a_list() {
    let clinic = Clinic::open().await;
    let following = |argument: &str| {
        let confirms = json!({"argument": argument, "when": {"cancelled": ["cancelled"]}, "else": ["updated"]});
        draft(json!({
            "input": {"properties": {"status": {"type": "string", "description": "The new status"}}},
            "request": merged(to_erp(&clinic, "PUT /visit"), json!({"body": "{{args}}"})),
            "behavior": {"confirms": confirms, "repeatable": true},
        }))
    };

    let written = following("status");
    let tool = clinic.api.create(TOOLS, written.clone()).await;
    assert_eq!((&tool["declaration"], &tool["confirms"]), (&written["declaration"], &json!(["cancelled", "updated"])));
    assert_refused(clinic.api.post(TOOLS, following("state")).await, 422, "declaration.behavior.confirms.argument");
}

#[tokio::test]
async fn a_name_that_may_mislead_warns_in_a_check_and_when_it_is_saved() {
    let clinic = Clinic::open().await;
    for (slug, confirms) in
        [("createSchedule", json!([])), ("reserveSlot", json!([])), ("erstattung_beantragen", json!(["registered"]))]
    {
        let tool = merged(draft(json!({"request": to_erp(&clinic, "POST /x")})), json!({"slug": slug}));
        let checked = clinic.api.post("/v1/agent-tools/check", tool.clone()).await.expect(200);
        for reply in [checked, clinic.api.create(TOOLS, tool).await] {
            assert_eq!(reply["confirms"], confirms, "{slug}");
            assert!(reply["warnings"].to_string().contains("behavior.confirms"), "{reply}");
        }
    }
}
