//! `/v1/channels`, and bindings to them.

use super::*;

const MASK: &str = "********";

fn fields_at_fault(response: Response) -> Vec<String> {
    column(response.expect(422)["errors"].items(), "field").into_iter().map(str::to_owned).collect()
}

#[tokio::test]
async fn each_kind_says_what_to_paste_and_keeps_its_secrets() {
    let clinic = Clinic::with().server(Server::private().await).open().await;
    for (kind, shown) in [
        ("web", &["embed", "chat_url"][..]),
        ("voice", &["base_url", "api_key"]),
        ("twilio_voice", &["webhook_url"]),
        ("messenger", &["webhook_url", "shared_webhook_url"]),
        ("instagram", &["webhook_url", "shared_webhook_url"]),
    ] {
        let channel = clinic.add_channel(kind, json!({})).await;
        let all = ["embed", "chat_url", "base_url", "api_key", "webhook_url", "shared_webhook_url"];
        assert_eq!(Vec::from_iter(all.into_iter().filter(|field| channel.record[field].is_string())), shown);
        let read = clinic.api.get(&channel.path()).await.expect(200);
        assert_eq!(clinic.api.patch(&channel.path(), read.clone()).await.expect(200)["config"], read["config"]);
        for secret in
            [IDENTITY_SECRET, TWILIO_TOKEN, APP_SECRET, channel.record["api_key"].as_str().unwrap_or(VERIFY_TOKEN)]
        {
            assert!(
                !read.to_string().contains(secret) && tables_with(&clinic, secret).is_empty(),
                "{kind} gives away {secret}"
            );
        }
    }
}

#[tokio::test]
async fn settings_are_taken_as_people_type_them_and_each_fault_is_named() {
    let clinic = Clinic::open().await;
    let site = clinic.add_channel("web", json!({"allowed_origins": ["HTTPS://Sol.example:443/turnos/", "www.sol.example"], "color": "0F8", "language": "PT"})).await;
    let config = json!({"allowed_origins": ["https://sol.example", "https://www.sol.example"], "identity_secret": MASK, "color": "#00ff88", "language": "pt"});
    assert_eq!(site.record["config"], config);
    assert_eq!(site.set(json!({"color": null})).await.expect(200)["config"].get("color"), None);
    let wrong = json!({"allowed_origins": ["https://*.sol.example"], "color": "red;", "identity_secret": "short", "budget_percent": 0, "transfer_to": "+34910000000"});
    assert_eq!(
        fields_at_fault(site.set(wrong.clone()).await),
        Vec::from_iter(wrong.as_object().unwrap().keys().map(|name| format!("config.{name}")))
    );

    let create = async |kind: &str, config: Value| {
        clinic.api.post("/v1/channels", json!({"kind": kind, "name": unique("n"), "config": config})).await
    };
    assert_eq!(
        create("voice", json!({"transfer_to": "+34 (91) 000-00-00"})).await.expect(201)["config"]["transfer_to"],
        TRANSFER_TO
    );
    assert_eq!(
        fields_at_fault(create("twilio_voice", json!({"transfer_to": "910000000"})).await),
        ["config.auth_token", "config.transfer_to"]
    );
    assert_eq!(fields_at_fault(create("twilio_voice", json!({"auth_token": MASK})).await), ["config.auth_token"]);
    assert_eq!(fields_at_fault(create("whatsapp", json!({})).await), ["kind"]);
    assert_eq!(fields_at_fault(clinic.api.patch(&site.path(), json!({"kind": "voice"})).await), ["kind"]);
    clinic.api.post("/v1/channels", json!({"kind": "web", "name": site.record["name"]})).await.expect(409);

    let page = clinic.add_channel("messenger", json!({})).await;
    assert_eq!(
        fields_at_fault(page.set(json!({"api_base_url": "https://elsewhere.example"})).await),
        ["config.access_token"]
    );
    assert_eq!(fields_at_fault(page.set(json!({"api_base_url": null})).await), ["config.access_token"]);
    assert_eq!(
        fields_at_fault(page.set(json!({"api_base_url": "ftp://elsewhere.example"})).await),
        ["config.api_base_url"]
    );
}

#[tokio::test]
async fn a_tenants_binding_serves_no_channel_and_a_bound_channel_cannot_be_deleted() {
    let clinic = greeting(Clinic::with()).await;
    let site = clinic.add_channel("web", json!({})).await;
    let (binding, ana) = (format!("/v1/agent-bindings/{}", site.binding_id), site.guest().await);
    assert_eq!(clinic.api.delete(&site.path()).await.expect(409)["code"], "still_referenced");
    assert_eq!(fields_at_fault(clinic.api.patch(&binding, json!({"channel_id": null})).await), ["channel_id"]);
    assert_eq!(
        fields_at_fault(clinic.api.patch(&clinic.binding_path(), json!({"channel_id": site.record["id"]})).await),
        ["channel_id"]
    );
    let other = Clinic::open().await;
    other
        .api
        .patch(&other.binding_path(), json!({"scope": "channel", "channel_id": site.record["id"]}))
        .await
        .expect(404);

    assert_eq!(clinic.api.patch(&binding, json!({"scope": "tenant"})).await.expect(200)["channel_id"], Value::Null);

    assert_eq!(ana.asks("Hola").await.words.len(), 1);
    assert_eq!((ana.asks("¿Hola?").await.words.len(), clinic.model.call_count()), (0, 0));
    assert_eq!(ana.thread().await["attention_reason"], "no_binding");
    let reply = format!("/v1/agent-threads/{}/messages", ana.thread().await["id"].text());
    clinic.api.delete(&site.path()).await.expect(204);
    assert_eq!(fields_at_fault(clinic.api.post(&reply, json!({"text": "Hola"})).await), ["text"]);
    ana.page.get("/messages").await.expect(404);
    assert_eq!(site.threads().await[0]["channel"], "web");
}
