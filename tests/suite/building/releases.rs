use super::*;

fn serves(binding: &Value) -> (&Value, &Value) {
    (&binding["agent_version_id"], &binding["rollout"])
}

fn rollout(version: &Value) -> Value {
    json!({"agent_version_id": version, "percent": 100})
}

#[tokio::test]
async fn another_version_ends_the_rollout_unless_the_request_gives_one() {
    let clinic = Clinic::open().await;
    clinic.model.thinks(|prompt| says(if prompt.system.contains("Bad") { "mala" } else { "buena" }));
    let (good, bad) =
        (new_version(&clinic, json!({})).await, new_version(&clinic, json!({"system_prompt": "Bad"})).await);
    let edit = async |fields| clinic.api.patch(&clinic.binding_path(), fields).await.expect(200);
    edit(json!({"rollout": rollout(&bad)})).await;

    let renamed = edit(json!({"name": "Desk", "agent_version_id": clinic.version_id})).await;
    assert_eq!(renamed["rollout"], rollout(&bad));
    assert_eq!(clinic.chat("ana", "Hola").await["replies"], json!(["mala"]));

    assert_eq!(serves(&edit(json!({"agent_version_id": good})).await), (&good, &Value::Null));
    assert_eq!(clinic.chat("ana", "Hola").await["replies"], json!(["buena"]));

    let both = edit(json!({"agent_version_id": clinic.version_id, "rollout": rollout(&good)})).await;
    assert_eq!(both["rollout"], rollout(&good));
}

#[tokio::test]
async fn a_rollback_ends_the_rollout_then_goes_back_and_never_forward_again() {
    let clinic = Clinic::open().await;
    let (path, first) = (format!("{}/rollback", clinic.binding_path()), json!(clinic.version_id));
    let roll_back = async || clinic.api.post(&path, json!({})).await;
    assert_eq!(roll_back().await.expect(409)["code"], "nothing_to_roll_back");
    let (second, third) = (new_version(&clinic, json!({})).await, new_version(&clinic, json!({})).await);
    let release = json!({"agent_version_id": second, "rollout": rollout(&third)});
    let released = clinic.api.patch(&clinic.binding_path(), release).await;
    assert_eq!(released.json["rollback_agent_version_id"], second);

    let as_seen = clinic.api.with_header("if-match", released.headers["etag"].to_str().unwrap());
    assert_eq!(serves(&as_seen.post(&path, json!({})).await.expect(200)), (&second, &Value::Null));
    as_seen.post(&path, json!({})).await.expect(412);

    assert_eq!(serves(&roll_back().await.expect(200)), (&first, &Value::Null));
    assert_eq!(roll_back().await.expect(409)["code"], "nothing_to_roll_back");
    let binding = clinic.api.get(&clinic.binding_path()).await.expect(200);
    assert_eq!((&binding["agent_version_id"], &binding["rollback_agent_version_id"]), (&first, &Value::Null));
    assert_eq!(clinic.events("binding.version_changed").await[1]["properties"]["agent_version_id"], first);
}

#[tokio::test]
async fn any_release_can_be_taken_back_once_whatever_its_age() {
    let clinic = Clinic::open().await;
    let (path, newest) = (clinic.binding_path(), new_version(&clinic, json!({})).await);
    let release =
        async |version: &Value| clinic.api.patch(&path, json!({"agent_version_id": version})).await.expect(200);
    let roll_back = async || clinic.api.post(&format!("{path}/rollback"), json!({})).await;
    release(&newest).await;
    for _ in 0..2 {
        assert_eq!(release(&json!(clinic.version_id)).await["rollback_agent_version_id"], newest);
        let back = roll_back().await.expect(200);
        assert_eq!((&back["agent_version_id"], &back["rollback_agent_version_id"]), (&newest, &Value::Null));
        // An edit that keeps the version is no release.
        release(&newest).await;
        assert_eq!(roll_back().await.expect(409)["code"], "nothing_to_roll_back");
    }
}
