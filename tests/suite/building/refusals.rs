use super::*;

#[tokio::test]
async fn a_refusal_gives_the_kind_id_and_name_of_each_record_in_its_way() {
    let clinic = Clinic::open().await;
    let api = &clinic.api;
    let tool = api.list(TOOLS).await.remove(0);
    let binding = json!({"kind": "binding", "id": clinic.binding_id, "name": "Front desk"});
    let reception = json!({"kind": "agent", "id": clinic.agent_id, "name": "Reception"});
    let version =
        json!({"kind": "version", "id": clinic.version_id, "name": "Reception v1", "agent_id": clinic.agent_id});
    let rival = json!({"name": "B", "agent_version_id": clinic.version_id, "scope": "phone_number", "phone_number_id": clinic.number_id});
    let number = path_of("/v1/phone-numbers", &clinic.add_number("34600000001", "2002", "secret").await);
    let own_number = api.get(&clinic.number_path()).await.expect(200)["number"].take();

    for (refusal, records) in [
        (api.delete(&clinic.number_path()).await, json!([binding])),
        (api.delete(&path_of(TOOLS, &tool)).await, json!([version])),
        (api.delete(&format!("{PROVIDERS}/{}", clinic.provider_id)).await, json!([reception, version])),
        (api.post(BINDINGS, rival).await, json!([binding])),
        (api.post("/v1/agents", agent("Reception")).await, json!([reception])),
        (api.post(TOOLS, tool.clone()).await, json!([{"kind": "tool", "id": tool["id"], "name": tool["slug"]}])),
        (
            api.patch(&number, json!({"config": {"phone_number_id": PHONE_NUMBER_ID}})).await,
            json!([{"kind": "phone_number", "id": clinic.number_id, "name": own_number}]),
        ),
    ] {
        assert_eq!(refusal.expect(409)["records"], records);
    }
}
