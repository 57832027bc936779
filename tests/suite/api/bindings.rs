//! Bindings, with their params, reglas and secrets.

use recado_tests::*;

use super::{assert_warns, fault, path_of};

const BINDINGS: &str = "/v1/agent-bindings";

fn binding(clinic: &Clinic, fields: Value) -> Value {
    merged(json!({"name": unique("Binding "), "agent_version_id": clinic.version_id}), fields)
}

#[tokio::test]
async fn a_target_has_one_active_binding() {
    let clinic = Clinic::open().await;
    let post = async |fields| clinic.api.post(BINDINGS, binding(&clinic, fields)).await;
    let number = json!({"scope": "phone_number", "phone_number_id": clinic.number_id});
    let contact = |contact| merged(number.clone(), json!({"scope": "conversation", "contact": contact}));

    post(json!({"scope": "tenant"})).await.expect(201);
    post(json!({"scope": "tenant"})).await.expect(409);
    post(contact("+54 9 11 5555-0100")).await.expect(201);
    post(contact("541155550100")).await.expect(409);
    post(number.clone()).await.expect(409);

    let spare = post(merged(number.clone(), json!({"active": false}))).await.expect(201);
    clinic.api.patch(&path_of(BINDINGS, &spare), json!({"active": true})).await.expect(409);
}

#[tokio::test]
async fn a_scope_needs_its_target() {
    let clinic = Clinic::open().await;
    let post = async |fields| clinic.api.post(BINDINGS, binding(&clinic, fields)).await;

    fault(post(json!({"scope": "phone_number"})).await, "phone_number_id");
    fault(post(json!({"scope": "conversation", "phone_number_id": clinic.number_id})).await, "contact");
    fault(post(json!({"scope": "tenant", "phone_number_id": clinic.number_id})).await, "phone_number_id");
}

#[tokio::test]
async fn bindings_are_filtered_by_agent_and_by_number() {
    let clinic = Clinic::open().await;
    clinic.api.create(BINDINGS, binding(&clinic, json!({"scope": "tenant"}))).await;
    let count = async |query: &str| clinic.api.list(&format!("{BINDINGS}?{query}")).await.len();

    assert_eq!(count(&format!("agent_id={}", clinic.agent_id)).await, 2);
    assert_eq!(count(&format!("phone_number_id={}", clinic.number_id)).await, 1);
    assert_eq!(count("agent_id=agt_unknown").await, 0);
}

#[tokio::test]
async fn a_misplaced_setting_is_kept_with_a_warning_and_a_wrong_one_is_refused() {
    let clinic = Clinic::open().await;
    let path = clinic.binding_path();
    let body = r#"{"params": {"debounceMS": 1, "branch": 9007199254740993123456}, "reglas": {"capConversacion": 5}}"#;

    let saved = clinic.api.send("PATCH", &path, body).await.expect(200);
    assert_warns(&saved, "debounceMs");
    assert_warns(&saved, "capConversacion");
    assert!(clinic.api.get(&path).await.text.contains(r#""branch":9007199254740993123456"#));

    fault(clinic.api.patch(&path, json!({"params": {"capConversacion": 0}})).await, "params.capConversacion");
    fault(clinic.api.patch(&path, json!({"params": {"timezone": "Mars/Olympus"}})).await, "params.timezone");
    let rollout = json!({"agent_version_id": clinic.version_id, "percent": 101});
    fault(clinic.api.patch(&path, json!({"rollout": rollout})).await, "rollout.percent");
}

#[tokio::test]
async fn secrets_are_merged_and_removed_by_the_tenant_or_the_operator() {
    let clinic = Clinic::open().await;
    let as_operator = format!("/v1/admin/agent-bindings/{}/secrets", clinic.binding_id);

    let added = clinic.server.admin().post(&as_operator, json!({"secrets": {"crm_key": "c-1"}})).await.expect(200);
    assert_eq!((&added["has_secrets"], &added["secret_names"]), (&json!(true), &json!(["crm_key", "erp_key"])));

    let removal = json!({"secrets": {"crm_key": null, "erp_key": null}});
    clinic.api.post(&format!("{}/secrets", clinic.binding_path()), removal).await.expect(200);
    assert_eq!(clinic.api.get(&clinic.binding_path()).await.expect(200)["has_secrets"], false);
}

#[tokio::test]
async fn a_secret_that_is_empty_padded_or_very_short_is_kept_with_a_warning() {
    let clinic = Clinic::open().await;
    let secrets = json!({"secrets": {"blank": "", "pasted": "key-1234\n", "branch": "7", "sound": "key-5678"}});

    let saved = clinic.api.post(&format!("{}/secrets", clinic.binding_path()), secrets).await.expect(200);

    ["secrets.blank", "secrets.pasted", "secrets.branch"].iter().for_each(|name| assert_warns(&saved, name));
    assert_eq!((saved["warnings"].items().len(), saved["secret_names"].items().len()), (3, 5));
}

#[tokio::test]
async fn one_answer_names_every_missing_or_mistyped_field() {
    let clinic = Clinic::open().await;

    let problem = clinic.api.post(BINDINGS, json!({"active": "yes", "rollout": {"percent": "ten"}})).await.expect(422);

    let mut fields: Vec<_> = problem["errors"].items().iter().map(|error| error["field"].text()).collect();
    fields.sort_unstable();
    assert_eq!(fields, ["active", "agent_version_id", "name", "rollout.agent_version_id", "rollout.percent", "scope"]);
}
