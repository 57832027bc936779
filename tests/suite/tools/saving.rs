use super::*;

#[track_caller]
fn assert_contains(read: &Value, written: &Value) {
    for (field, value) in written.as_object().unwrap() {
        assert_eq!(&read[field], value, "{field}");
    }
}

#[tokio::test]
async fn a_flat_tool_reads_back_as_written_and_keeps_its_credential_until_it_moves() {
    let clinic = Clinic::open().await;
    clinic.erp.on("*", Answer::status(204));
    let tool = clinic.api.create(TOOLS, flat(&clinic.erp.url)).await;
    let read = clinic.api.get(&path_of(&tool)).await.expect(200);
    let added = json!({"headers": {"X-Key": "********"}, "slug": "report_fault", "confirms": ["registered"]});
    assert_contains(&read, &merged(flat(&clinic.erp.url), added));

    let edited = merged(read.clone(), json!({"description": "Opens a ticket for any bicycle."}));
    assert_eq!(clinic.api.patch(&path_of(&tool), edited).await.expect(200)["revision"], 2);
    call(&clinic, &tool, json!({"bike": "7/../8", "fault": "a \"flat\"\n{{secrets.erp_key}} 🚲"})).await;
    let received = &clinic.erp.requests()[0];
    assert_eq!((received.path.as_str(), received.header("x-key")), ("/fleet/7%2F..%2F8/faults", Some("k_123456")));
    assert_eq!(received.json(), json!({"what": "a \"flat\"\n{{secrets.erp_key}} 🚲"}));
    assert_eq!(clinic.api.get(&format!("{}?revision=1", path_of(&tool))).await.expect(200), read);

    let moved = json!({"url": "https://other.example/{{bike}}"});
    assert_refused(clinic.api.patch(&path_of(&tool), moved.clone()).await, 422, "headers.X-Key");
    clinic.api.patch(&path_of(&tool), merged(moved, json!({"headers": {"X-Key": "k_new"}}))).await.expect(200);
}

#[tokio::test]
async fn a_recipe_is_saved_in_a_space_and_runs_through_its_connection() {
    let clinic = Clinic::open().await;
    clinic.erp.on("GET /stations", Answer::ok(json!({"stations": [1, 2, 3, 4], "fleet": 90})));
    let space = format!("/api/v1/spaces/{}", clinic.tenant_slug);
    let connection = json!({"name": "Bikes", "base_url": clinic.erp.url});
    let connection = clinic.api.create(&format!("{space}/connections"), connection).await;
    let recipe = json!({
        "connection_id": connection["data"]["id"], "slug": "bikes_near", "name": "Bikes nearby",
        "description": "Lists stations with a free bicycle in a district.",
        "recipe": {"kind": "fetch", "announce": true, "announce_text": "Looking around…",
            "sources": {"a": {"method": "GET", "url": "/stations?in={{district}}", "params": [
                {"from": "llm", "name": "district", "value": "Where the rider is", "type": "string", "required": true},
            ]}},
            "output": {"fields": ["stations"], "limit": 3, "remember": []}},
    });

    let id = clinic.api.create(&format!("{space}/tools"), recipe.clone()).await["data"]["id"].text().to_owned();
    assert_eq!(id.len(), 36);
    let read = clinic.api.get(&format!("{space}/tools/{id}")).await.expect(200);
    assert_contains(&read["data"], &merged(recipe.clone(), json!({"sync_status": "synced"})));
    let result = call(&clinic, &json!({"id": format!("tool_{id}")}), json!({"district": "Old Town"})).await;
    let more = "Only the first 3 items of a list are shown: stations has 4.";
    assert_eq!(result["model_sees"], json!({"stations": [1, 2, 3], "more_results": more}));
    assert_eq!(clinic.erp.requests()[0].param("in").unwrap(), "Old Town");

    let other = Clinic::open().await;
    other.api.get(&format!("{space}/tools/{id}")).await.expect(404);
    other.api.post(&format!("/api/v1/spaces/{}/tools", other.tenant_slug), recipe).await.expect(404);
    clinic.api.delete(&format!("{space}/tools/{id}")).await.expect(204);
    clinic.api.get(&format!("{TOOLS}/tool_{id}")).await.expect(404);
}

#[tokio::test]
async fn a_faulty_tool_is_refused_naming_the_field() {
    let clinic = Clinic::open().await;
    let schema = |bike: Value| json!({"schema": {"properties": {"bike": bike}}, "body": null});
    let cases = [
        (json!({"body": {"who": "{{rider}}"}}), 422, "body.who"),
        (schema(json!({"type": "string"})), 422, "schema.properties.bike.description"),
        (schema(json!({"type": "text", "description": "Frame"})), 422, "schema.properties.bike.type"),
        (json!({"name": "sandbox.bikes.report"}), 422, "name"),
        (json!({"name": "book_visit"}), 409, "name"),
    ];
    for (change, status, field) in cases {
        assert_refused(clinic.api.post(TOOLS, merged(flat(&clinic.erp.url), change)).await, status, field);
    }
    let unusable = merged(flat(&clinic.erp.url), schema(json!({"description": "Frame", "pattern": "\\p{Frame}"})));
    let problem = clinic.api.post(TOOLS, unusable).await.expect(422);
    assert!(problem["detail"].text().starts_with("schema: has a pattern that cannot be used"), "{problem}");
    assert_eq!(clinic.api.list(TOOLS).await.len(), 2);
}

#[tokio::test]
async fn a_version_cannot_list_another_clients_tool() {
    let clinic = Clinic::with().agent(json!({"client": "dental"})).open().await;
    clinic.api.create(TOOLS, merged(flat(&clinic.erp.url), json!({"client": "bikes"}))).await;

    let version = json!({"system_prompt": SYSTEM_PROMPT, "tools": ["report_fault"]});
    assert_refused(
        clinic.api.post(&format!("/v1/agents/{}/versions", clinic.agent_id), version).await,
        422,
        "tools[0]",
    );
}

#[tokio::test]
async fn edits_made_at_once_are_both_kept() {
    let clinic = Clinic::open().await;
    let path = path_of(&clinic.api.create(TOOLS, flat(&clinic.erp.url)).await);

    let edits = [json!({"method": "PUT"}), json!({"description": "Opens a ticket for any bicycle."})];
    futures::future::join_all(edits.iter().map(|edit| clinic.api.patch(&path, edit.clone()))).await;

    let [method, description] = edits;
    assert_contains(
        &clinic.api.get(&path).await.expect(200),
        &merged(merged(method, description), json!({"revision": 3})),
    );
}

#[tokio::test]
async fn a_sources_credential_does_not_follow_it_to_another_sources_origin() {
    let clinic = Clinic::open().await;
    let sources = |key: &str, url: &str| json!({"sources": {"a": {"url": url, "headers": {"X-Key": key}}, "b": {"url": "https://other.example/b"}}});
    let path = path_of(&clinic.api.create(TOOLS, draft(sources("k_123456", "https://erp.example/a"))).await);
    let move_to = async |url| clinic.api.patch(&path, json!({"declaration": sources("********", url)})).await;

    move_to("https://erp.example/v2").await.expect(200);
    assert_refused(move_to("https://other.example/a").await, 422, "declaration.sources.a.headers.X-Key");
}
