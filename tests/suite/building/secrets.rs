use super::*;

const SECRET: &str = "a-stored-secret-of-more-than-32-characters";

/// Each place that keeps a secret: the method and path of its edit, its field, and the edit with `SECRET` in it.
async fn places(clinic: &Clinic) -> Vec<(&'static str, String, &'static str, Value)> {
    let url = &clinic.erp.url;
    let (auth, headers) = (|auth| json!({"auth": auth}), json!({"headers": {"X-Key": SECRET}}));
    let connection = json!({"base_url": url});
    let oauth =
        json!({"type": "oauth2_client_credentials", "token_url": url, "client_id": "a", "client_secret": SECRET});
    let tool = json!({"name": "stock", "description": "Reads the stock.", "url": url});
    let kinds = [
        (PROVIDERS, json!({"kind": "openai", "base_url": url}), "api_key", json!({"api_key": SECRET})),
        ("/v1/connections", connection.clone(), "auth.token", auth(json!({"type": "bearer", "token": SECRET}))),
        (
            "/v1/connections",
            connection.clone(),
            "auth.password",
            auth(json!({"type": "basic", "username": "a", "password": SECRET})),
        ),
        ("/v1/connections", connection.clone(), "auth.client_secret", auth(oauth)),
        ("/v1/connections", connection, "headers.X-Key", headers),
        (
            "/v1/channels",
            json!({"kind": "web"}),
            "config.identity_secret",
            json!({"config": {"identity_secret": SECRET}}),
        ),
        (TOOLS, tool, "headers.X-Shop-Key", json!({"headers": {"X-Shop-Key": SECRET}})),
    ];
    let mut places = vec![
        (
            "POST",
            format!("{}/secrets", clinic.binding_path()),
            "secrets.erp_key",
            json!({"secrets": {"erp_key": SECRET}}),
        ),
        ("PATCH", clinic.number_path(), "config.access_token", json!({"config": {"access_token": SECRET}})),
        ("PATCH", clinic.number_path(), "config.app_secret", json!({"config": {"app_secret": SECRET}})),
    ];
    for (list, record, field, edit) in kinds {
        let record = merged(merged(json!({"name": unique("record")}), record), edit.clone());
        places.push(("PATCH", add(clinic, list, record).await, field, edit));
    }
    places
}

#[tokio::test]
async fn neither_a_blank_nor_the_mask_with_text_beside_it_replaces_a_secret() {
    let clinic = Clinic::open().await;
    let pasted =
        [format!("{MASK}{SECRET}"), format!("{SECRET}{MASK}"), format!("***{SECRET}*****"), format!("Bearer {MASK}")];

    for (method, path, field, edit) in places(&clinic).await {
        let send = async |value: &str| clinic.api.send(method, &path, edit.to_string().replace(SECRET, value)).await;
        for value in pasted.iter().map(String::as_str).chain(["", "  "]) {
            assert!(!fault(send(value).await, field).contains(SECRET));
        }
        send(MASK).await.expect(200);
    }

    clinic.model.will([calls("find_slots", json!({})), says("El martes.")]);
    assert_eq!(clinic.ana().asks("¿Hay turno?").await, ["El martes."]);
    assert_eq!(clinic.erp.requests_to("GET /slots")[0].bearer(), Some(ERP_KEY));
}

#[tokio::test]
async fn a_new_binding_says_which_secrets_it_lacks_or_takes_them_from_another() {
    let clinic = Clinic::open().await;
    let live = json!({"name": "Live", "agent_version_id": clinic.version_id, "scope": "tenant", "active": false});

    let bare = clinic.api.create(BINDINGS, live.clone()).await;
    assert_eq!(bare["missing_secrets"], json!(["erp_key"]));
    assert_warns(&bare, "secrets.erp_key is not set, so these tools will fail: book_visit, find_slots.");

    let copy =
        clinic.api.post(BINDINGS, merged(live, json!({"name": "Copy", "secrets_from": clinic.binding_id}))).await;
    assert!(!copy.text.contains(ERP_KEY));
    let copy = copy.expect(201);
    assert_eq!([&copy["secret_names"], &copy["missing_secrets"]], [&json!(["erp_key"]), &json!([])]);
    clinic.api.delete(&clinic.binding_path()).await.expect(204);
    clinic.model.will([calls("find_slots", json!({})), says("El martes.")]);
    let chat = format!("{}/chat", path_of(BINDINGS, &copy));
    clinic.api.post(&chat, json!({"contact": "ana", "text": "¿Hay turno?"})).await.expect(200);
    assert_eq!(clinic.erp.requests_to("GET /slots")[0].bearer(), Some(ERP_KEY));
}

#[tokio::test]
async fn missing_secrets_follow_the_rollout_and_the_revision_that_is_served() {
    let clinic = Clinic::open().await;
    let request = |secret: &str| {
        let headers = json!({"X-Key": "a-key-of-its-own", "X-Shop": format!("{{{{ secrets.{secret} }}}}")});
        json!({"request": {"url": clinic.erp.url, "headers": headers}})
    };
    let tool = clinic.add_tool("stock", request("old_key")).await;
    let pinned = new_version(&clinic, json!({"tools": ["stock@1"]})).await;
    let latest = new_version(&clinic, json!({"tools": ["stock"]})).await;
    clinic.api.patch(&path_of(TOOLS, &tool), json!({"declaration": request("new_key")})).await.expect(200);

    for (version, missing) in [(pinned, "old_key"), (latest, "new_key")] {
        let rollout = json!({"rollout": {"agent_version_id": version, "percent": 5}});
        clinic.api.patch(&clinic.binding_path(), rollout).await.expect(200);
        assert_eq!(clinic.api.list(BINDINGS).await[0]["missing_secrets"], json!([missing]));
    }
}

#[tokio::test]
async fn a_binding_lacks_the_secrets_of_the_alerts_that_cover_it() {
    let clinic = Clinic::open().await;
    let other = json!({"name": "Other", "agent_version_id": clinic.version_id, "scope": "tenant", "secrets_from": clinic.binding_id});
    let other = add(&clinic, BINDINGS, other).await;
    for (slug, binding) in [("pager", Value::Null), ("bell", json!(clinic.binding_id))] {
        let headers = json!({"X-Key": format!("{{{{secrets.{slug}_key}}}}")});
        clinic.add_tool(slug, json!({"request": {"method": "POST", "url": clinic.erp.url, "headers": headers}})).await;
        clinic.api.create("/v1/alerts", json!({"name": slug, "to": {"tool": slug}, "binding_id": binding})).await;
    }
    let own = clinic.api.get(&clinic.binding_path()).await.expect(200);
    assert_eq!(own["missing_secrets"], json!(["bell_key", "pager_key"]));
    assert_warns(&own, "secrets.pager_key is not set, so these tools will fail: pager.");
    assert_eq!(clinic.api.get(&other).await.expect(200)["missing_secrets"], json!(["pager_key"]));
    let set = clinic.api.post(&format!("{other}/secrets"), json!({"secrets": {"pager_key": SECRET}})).await;
    assert_eq!(set.expect(200)["missing_secrets"], json!([]));
}
