use super::*;

#[tokio::test]
async fn a_warning_is_still_there_when_the_record_is_read_or_listed() {
    let clinic = Clinic::open().await;
    let (url, own_versions) = (&clinic.erp.url, versions(&clinic));
    let other = add(&clinic, "/v1/agents", agent("Sales")).await;
    let foreign = clinic.api.create(&format!("{other}/versions"), json!({"system_prompt": "Sell."})).await;
    let binding =
        |fields| merged(json!({"agent_version_id": clinic.version_id, "scope": "tenant", "active": false}), fields);
    let unpriced = json!({"provider": "mock", "model": "home-made"});
    let cases = [
        ("/v1/agents", unpriced.clone(), "no known price"),
        (&own_versions, json!({"system_prompt": "Hola", "fallback": unpriced}), "fallback: Model home-made"),
        (
            &own_versions,
            json!({"system_prompt": "Hola", "guardrails_config": {"capConversation": 5}}),
            "capConversacion",
        ),
        (BINDINGS, binding(json!({"params": {"debounceMS": 1}})), "debounceMs"),
        (BINDINGS, binding(json!({"params": {"transcription": unpriced}})), "params.transcription"),
        (
            BINDINGS,
            binding(json!({"rollout": {"agent_version_id": foreign["id"], "percent": 10}})),
            "another agent, Sales",
        ),
        (TOOLS, json!({"description": "Reads.", "url": url}), "description: is very short"),
        (PROVIDERS, json!({"kind": "openai", "base_url": format!("{url}/chat/completions")}), "/chat/completions"),
        ("/v1/knowledge-bases", json!({"embedding": unpriced}), "no known price"),
    ];

    for (list, fields, about) in cases {
        let name = if list == own_versions { json!({}) } else { json!({"name": unique("record")}) };
        let saved = clinic.api.create(list, merged(name, fields)).await;
        assert_warns(&saved, about);
        assert_eq!(clinic.api.get(&path_of(list, &saved)).await.expect(200)["warnings"], saved["warnings"], "{list}");
        assert_eq!(clinic.api.list(list).await.pop().unwrap()["warnings"], saved["warnings"], "{list}");
    }
}

#[tokio::test]
async fn a_warning_lasts_until_its_cause_is_mended() {
    let clinic = Clinic::open().await;
    let (agent, secrets) = (format!("/v1/agents/{}", clinic.agent_id), format!("{}/secrets", clinic.binding_path()));
    let read = async |path: &str| clinic.api.get(path).await.expect(200);

    clinic.api.patch(&agent, json!({"model_settings": {"max_output_tokens": 900}})).await.expect(200);
    clinic.api.post(&secrets, json!({"secrets": {"erp_key": "pasted-key\n"}})).await.expect(200);
    assert_warns(&read(&agent).await, "Create a new version");
    assert_warns(&read(&clinic.binding_path()).await, "secrets.erp_key starts or ends with a space");

    new_version(&clinic, json!({})).await;
    clinic.api.post(&secrets, json!({"secrets": {"erp_key": ERP_KEY}})).await.expect(200);
    assert_eq!([&read(&agent).await["warnings"], &read(&clinic.binding_path()).await["warnings"]], [&json!([]); 2]);
}
