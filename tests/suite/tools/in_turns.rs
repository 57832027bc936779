use super::*;

async fn turn(clinic: &Clinic, binding_id: &str, slug: &str, arguments: impl ToString) -> String {
    clinic.model.will([calls(slug, arguments), says("Gracias por esperar.")]);
    let message = json!({"contact": "ana", "text": "Hola"});
    clinic.api.post(&format!("/v1/agent-bindings/{binding_id}/chat"), message).await.ok();
    clinic.model.last_prompt().last_result().to_owned()
}

/// Binds a new agent with these tools to a number of its own, and returns the binding's id.
async fn another_agent(clinic: &Clinic, digit: u8, tools: Value) -> String {
    let agent =
        clinic.api.create("/v1/agents", json!({"name": unique("agent"), "provider": "mock", "model": MODEL})).await;
    let version = json!({"system_prompt": SYSTEM_PROMPT, "tools": tools});
    let version = clinic.api.create(&format!("/v1/agents/{}/versions", agent["id"].text()), version).await;
    let number = clinic.add_number(&format!("1202555011{digit}"), &format!("90000{digit}"), APP_SECRET).await;
    let binding = json!({
        "name": unique("binding"), "agent_version_id": version["id"], "scope": "phone_number", "phone_number_id": number["id"],
    });
    clinic.api.create("/v1/agent-bindings", binding).await["id"].text().to_owned()
}

#[tokio::test]
async fn an_edit_changes_the_next_turn_of_two_agents_and_not_of_a_pinned_one() {
    let clinic = Clinic::open().await;
    clinic.erp.serve("*", |request| Answer::ok(json!([request.path])));
    let tool = clinic.add_tool("hours", json!({"request": to_erp(&clinic, "GET /old")})).await;
    let mut bindings = Vec::new();
    for (digit, listed) in [(1, "hours"), (2, "hours"), (3, "hours@1")] {
        let binding = another_agent(&clinic, digit, json!([listed])).await;
        assert_eq!(turn(&clinic, &binding, "hours", "{}").await, r#"["/old"]"#);
        bindings.push(binding);
    }

    clinic
        .api
        .patch(&path_of(&tool), json!({"declaration": {"request": to_erp(&clinic, "GET /new")}}))
        .await
        .expect(200);

    for (binding, expected) in bindings.iter().zip([r#"["/new"]"#, r#"["/new"]"#, r#"["/old"]"#]) {
        assert_eq!(turn(&clinic, binding, "hours", "{}").await, expected);
    }
}

#[tokio::test]
async fn empty_arguments_run_the_tool_once_and_bad_ones_go_back_to_the_model() {
    let clinic = Clinic::open().await;

    assert!(turn(&clinic, &clinic.binding_id, "find_slots", "").await.contains("16:30"));
    assert!(
        turn(&clinic, &clinic.binding_id, "book_visit", json!({"start": true})).await.contains("start: want string")
    );

    assert_eq!(clinic.erp.requests().len(), 1);
}

#[tokio::test]
async fn the_same_write_twice_in_one_response_is_made_once() {
    let clinic = Clinic::open().await;
    let writes = calls("book_visit", r#"{"start": "10:00", "reason": "pain"}"#)
        .and_calls("book_visit", r#"{"reason": "pain", "start": "10:00"}"#)
        .and_calls("book_visit", r#"{"reason": "pain", "start": "16:30"}"#);
    clinic.model.will([writes, says("Gracias por esperar.")]);

    clinic.chat("ana", "Dos turnos, por favor").await;

    let starts: Vec<_> = clinic.erp.requests().iter().map(|request| request.json()["start"].clone()).collect();
    assert_eq!(starts, ["10:00", "16:30"]);
    assert_eq!(clinic.model.last_prompt().results().len(), 3);
}

#[tokio::test]
async fn a_long_id_is_remembered_and_restricts_a_later_call_digit_for_digit() {
    const ID: &str = "1234567890123456789012";
    let clinic = Clinic::open().await;
    clinic.erp.on("GET /orders", Answer::bytes(200, "application/json", format!(r#"{{"id": {ID}, "cost": 3}}"#)));
    let response = json!({"pick": ["id"], "remember": {"order": "id"}});
    clinic.add_tool("find_order", json!({"request": to_erp(&clinic, "GET /orders"), "response": response})).await;
    let body = json!({"body": {"asked": "{{id}}", "kept": "{{context.memory.order}}"}});
    let track = json!({
        "input": {"required": ["id"], "properties": {"id": {"type": "integer", "description": "The order"}}},
        "request": merged(to_erp(&clinic, "POST /track"), body), "behavior": {"restrict": {"id": "order"}},
    });
    clinic.add_tool("track_order", track).await;
    clinic.publish(json!({"tools": ["find_order", "track_order"]})).await;

    assert_eq!(turn(&clinic, &clinic.binding_id, "find_order", "{}").await, format!(r#"{{"id":{ID}}}"#));
    let refusal = turn(&clinic, &clinic.binding_id, "track_order", r#"{"id": 1234567890123456789013}"#).await;
    assert!(refusal.contains("must be one of"), "{refusal}");
    turn(&clinic, &clinic.binding_id, "track_order", format!(r#"{{"id": {ID}}}"#)).await;

    let bodies: Vec<_> = clinic.erp.requests_to("POST /track").iter().map(Request::text).collect();
    assert_eq!(bodies, [format!(r#"{{"asked":{ID},"kept":{ID}}}"#)]);
}

#[tokio::test]
async fn a_rotated_token_goes_out_from_the_next_turn() {
    let clinic = Clinic::open().await;
    turn(&clinic, &clinic.binding_id, "find_slots", "{}").await;
    let rotated = clinic.api.post(&format!("/v1/agents/{}/rotate-token", clinic.agent_id), json!({})).await.ok();
    turn(&clinic, &clinic.binding_id, "find_slots", "{}").await;

    let tokens: Vec<_> =
        clinic.erp.requests().iter().map(|request| request.header("token").unwrap().to_owned()).collect();
    assert_eq!(tokens, [clinic.tool_token.as_str(), rotated["tool_token"].text()]);
    assert_ne!(tokens[0], tokens[1]);
}
