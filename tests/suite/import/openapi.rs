use super::*;

const CLINIC: &str = include_str!("clinic.yaml");

async fn through_erp(clinic: &Clinic) -> Value {
    let auth = json!({"type": "header", "name": "X-Key", "value": TOKEN});
    json!({"openapi": CLINIC, "connection_id": connect(clinic, &clinic.erp.url, auth).await})
}

#[tokio::test]
async fn an_imported_operation_books_in_a_turn_and_backs_the_reply() {
    let clinic = Clinic::open().await;
    clinic.erp.on("GET /slots", Answer::ok(json!(["10:00"])));
    clinic.erp.on("POST /branches/7/bookings", Answer::json(201, json!({"id": "b1", "key": TOKEN})));

    let imported = import(&clinic, through_erp(&clinic).await).await;
    assert_eq!(each(&imported["tools"], "slug"), ["searchSlots", "createBooking"]);
    assert_eq!(each(&imported["skipped"], "source"), ["POST /scans"]);
    assert_eq!(imported["security"], json!([{"scheme": "apiKey", "secret": null, "note": "The connection gives it."}]));

    clinic.publish(json!({"tools": ["searchSlots", "createBooking"]})).await;
    clinic.model.will([
        calls("searchSlots", json!({"day": "2027-01-05", "staff": [1, 2]})),
        calls("createBooking", json!({"branch_id": "7", "start": "10:00"})),
        says(BOOKED),
    ]);
    assert_eq!(clinic.chat("ana", "Quiero un turno").await["replies"], json!([BOOKED]));

    let [search, booking] = &clinic.erp.requests()[..] else { panic!("expected two requests") };
    assert_eq!(search.param("staff[]").unwrap(), "1,2");
    assert_eq!((booking.json(), booking.header("x-key")), (json!({"start": "10:00"}), Some(TOKEN)));
    assert!(booking.header("idempotency-key").is_some());
    assert!(clinic.model.last_prompt().mentions("b1") && !clinic.model.last_prompt().mentions(TOKEN));
}

#[tokio::test]
async fn without_a_connection_the_answer_names_the_secret_to_set() {
    let clinic = Clinic::open().await;
    clinic.erp.on("GET /slots", Answer::ok(json!([])));
    let document = CLINIC.replace("https://{branch}.clinic.example/api", &clinic.erp.url);

    let imported = import(&clinic, json!({"openapi": document, "only": ["GET /slots"], "prefix": "north"})).await;
    assert_eq!(each(&imported["tools"], "slug"), ["north.searchSlots"]);
    assert_eq!(each(&imported["security"], "secret"), ["north_apiKey"]);

    let secrets = json!({"secrets": {"north_apiKey": TOKEN}});
    clinic.api.post(&format!("{}/secrets", clinic.binding_path()), secrets).await.ok();
    assert_eq!(call(&clinic, &imported["tools"][0], json!({"day": "2027-01-05"})).await["outcome"], "succeeded");
    assert_eq!(clinic.erp.requests()[0].header("x-key"), Some(TOKEN));
}

#[tokio::test]
async fn importing_again_revises_only_what_changed_and_keeps_the_tenants_edits() {
    let clinic = Clinic::open().await;
    let body = through_erp(&clinic).await;
    let count = async || clinic.api.list("/v1/agent-tools").await.len();
    let before = count().await;
    let dry = import(&clinic, merged(body.clone(), json!({"dry_run": true}))).await;
    assert_eq!((each(&dry["tools"], "status"), &dry["tools"][0]["id"]), (vec!["created"; 2], &Value::Null));
    assert_eq!(count().await, before);

    let path = path_of(&import(&clinic, merged(body.clone(), json!({"client": "north"}))).await["tools"][0]);
    let mut declaration = clinic.api.get(&path).await.ok()["declaration"].take();
    declaration["response"] = json!({"pick": ["start"]});
    clinic.api.patch(&path, json!({"slug": "free_slots", "name": "Slots", "declaration": declaration})).await.ok();

    let from_windows = format!("\u{feff}{}", CLINIC.replace('\n', "\r\n"));
    let same = import(&clinic, merged(body.clone(), json!({"openapi": from_windows}))).await;
    assert_eq!(each(&same["tools"], "status"), ["unchanged", "unchanged"]);

    let changed = import(&clinic, merged(body, json!({"openapi": CLINIC.replace("of a day", "of one day")}))).await;
    assert_eq!(each(&changed["tools"], "status"), ["updated", "unchanged"]);
    let tool = clinic.api.get(&path).await.ok();
    assert!(tool["description"].text().contains("of one day"));
    let kept = json!([tool["revision"], tool["slug"], tool["name"], tool["client"], tool["declaration"]["response"]]);
    assert_eq!(kept, json!([3, "free_slots", "Slots", "north", {"pick": ["start"]}]));
    assert_eq!(count().await, before + 2);
}

#[tokio::test]
async fn a_bad_request_names_its_field_and_another_tenants_connection_is_not_found() {
    let (clinic, other) = (Clinic::open().await, Clinic::open().await);
    for (body, field) in [
        (json!({}), "openapi"),
        (json!({"openapi": {"swagger": "2.0"}}), "openapi"),
        (json!({"openapi": CLINIC, "mcp": clinic.erp.url}), "mcp"),
        (json!({"openapi": CLINIC, "only": []}), "only"),
        (json!({"openapi": CLINIC, "prefix": "sandbox"}), "prefix"),
    ] {
        assert_eq!(clinic.api.post(IMPORT, body).await.expect(422)["errors"][0]["field"], field);
    }
    clinic.api.post(IMPORT, through_erp(&other).await).await.expect(404);
}

#[tokio::test]
async fn a_document_may_be_larger_than_other_bodies_up_to_its_own_limit() {
    let clinic = Clinic::open().await;
    let padded = |bytes: usize| format!("{}{}", json!({"openapi": CLINIC, "dry_run": true}), " ".repeat(bytes));
    assert_eq!(clinic.api.send("POST", IMPORT, padded(2 << 20)).await.expect(200)["tools"].items().len(), 2);
    clinic.api.send("POST", IMPORT, padded(8 << 20)).await.expect(413);
}

#[tokio::test]
async fn the_tool_token_stays_withheld_until_an_import_says_otherwise() {
    let clinic = Clinic::open().await;
    clinic.erp.on("GET /slots", Answer::ok(json!([])));
    let body = through_erp(&clinic).await;
    for (option, is_sent) in [
        (json!({}), true),
        (json!({"send_token": false}), false),
        (json!({}), false),
        (json!({"send_token": true}), true),
    ] {
        let imported = import(&clinic, merged(body.clone(), option)).await;
        call(&clinic, &imported["tools"][0], json!({"day": "2027-01-05"})).await;
        assert_eq!(clinic.erp.requests().last().unwrap().header("token").is_some(), is_sent);
    }
}

#[tokio::test]
async fn a_swagger_2_file_with_a_path_written_twice_imports_whole_and_its_constant_header_is_sent() {
    let clinic = Clinic::open().await;
    clinic.erp.on("GET /free", Answer::ok(json!({"slots": []})));
    let connection = connect(&clinic, &clinic.erp.url, json!({"type": "none"})).await;
    let body = r#"{"connection_id": ID, "openapi": {"swagger": "2.0", "paths": {
        "/free": {"get": {"operationId": "find_free", "parameters": [
            {"name": "Api-Version", "in": "header", "required": true, "type": "string", "enum": ["2024-08-13"]}]}},
        "/free": {"POST": {"operationId": "createSchedule"}}}}}"#;

    let body = body.replace("ID", &json!(connection).to_string());
    let tools = clinic.api.send("POST", "/v1/agent-tools/import", body).await.ok()["tools"].take();

    assert_eq!(each(&tools, "slug"), ["find_free", "createSchedule"]);
    assert!(tools[1]["confirms"] == json!([]) && tools[1]["warnings"].to_string().contains("confirms"), "{tools}");
    assert_eq!(call(&clinic, &tools[0], json!({})).await["outcome"], "succeeded");
    assert_eq!(clinic.erp.requests_to("GET /free")[0].header("api-version"), Some("2024-08-13"));
}
