//! One Meta app for many tenants. Each test has a server of its own, since all clinics' numbers have one id.

use super::connecting::outcomes;
use super::*;

const SHARED: &str = "/webhooks/whatsapp";

async fn post(server: &Server, secret: &str, body: &Value) -> Response {
    let request = server
        .anonymous()
        .request("POST", SHARED)
        .header("x-hub-signature-256", signature(secret, body.to_string().as_bytes()));
    Response::to(request.body(body.to_string())).await
}

fn to_number(mut body: Value, id: &str) -> Value {
    body["entry"][0]["changes"][0]["value"]["metadata"]["phone_number_id"] = id.into();
    body
}

async fn handshake(server: &Server, token: &str) -> u16 {
    server
        .anonymous()
        .get(&format!("{SHARED}?hub.mode=subscribe&hub.challenge=7&hub.verify_token={token}"))
        .await
        .status
}

#[tokio::test]
async fn one_address_routes_each_change_by_its_number_or_account() {
    let server = Server::private().await;
    let (first, second) =
        (greeting(Clinic::with().server(server.clone())).await, greeting(Clinic::with().server(server.clone())).await);
    second.cloud.add_number("2002");
    second.set_number(json!({"phone_number_id": "2002", "app_secret": APP_SECRET})).await;
    let id = add_reminder_template(&second).await;
    second.api.list(&format!("{}/templates", second.number_path())).await;
    let change = json!({"event": "PAUSED", "message_template_id": id, "message_template_name": "recordatorio", "message_template_language": "es"});
    let paused = json!({"id": ACCOUNT_ID, "changes": [{"field": "message_template_status_update", "value": change}]});
    let [unknown, for_first, for_second] = [("999", "Nadie"), (PHONE_NUMBER_ID, "Uno"), ("2002", "Dos")]
        .map(|(id, text)| to_number(first.ana().text_message(text), id)["entry"][0].take());
    let batch = json!({"object": "whatsapp_business_account", "entry": [unknown, for_first, for_second]});

    post(&server, "another-secret", &batch).await.expect(401);
    post(&server, APP_SECRET, &batch).await.expect(200);
    post(&server, APP_SECRET, &json!({"entry": [paused]})).await.expect(200);

    for (clinic, text, events) in [(&first, "Uno", 0), (&second, "Dos", 1)] {
        assert_eq!(clinic.ana().replies_once_idle().await, [GREETING]);
        assert_eq!(column(&clinic.ana().entries("CUSTOMER").await, "text"), [text]);
        assert_eq!(clinic.events("template.status_changed").await.len(), events);
    }
    assert_eq!(
        [handshake(&server, VERIFY_TOKEN).await, handshake(&server, "wrong").await, handshake(&server, "").await],
        [200, 403, 403]
    );
}

#[tokio::test]
async fn a_tenant_does_not_get_anothers_messages_by_naming_its_number() {
    let server = Server::private().await;
    let open = async || greeting(Clinic::with().server(server.clone())).await;
    let (edits, guesses, owner, copies) = (open().await, open().await, open().await, open().await);
    owner.cloud.add_number("2002");
    // The agency entered the first one's secret, and its client changes only the id.
    edits.set_number(json!({"phone_number_id": "2002"})).await;
    guesses.set_number(json!({"phone_number_id": "2002", "app_secret": "a-guess"})).await;
    for clinic in [&owner, &copies] {
        clinic.set_number(json!({"phone_number_id": "2002", "app_secret": APP_SECRET})).await;
    }

    post(&server, APP_SECRET, &to_number(owner.ana().text_message("Hola"), "2002")).await.expect(200);

    assert_eq!(owner.ana().replies_once_idle().await, [GREETING]);
    for clinic in [&edits, &guesses, &copies] {
        assert!(clinic.threads().await.is_empty());
    }
}

/// A tenant with no number, on a server that has an app.
async fn new_client() -> (std::sync::Arc<Server>, Cloud, Api) {
    let cloud = Cloud::start();
    let server = with_meta_app(Launch::default(), &cloud).start().await;
    let tenant = server.admin().create("/v1/admin/tenants", json!({"name": "Sonrisas", "slug": "sonrisas"})).await;
    let api = server.with_key(tenant["api_key"].text());
    (server, cloud, api)
}

async fn signup_path(api: &Api) -> String {
    let link = api.create("/v1/signup-links", json!({})).await;
    format!("/v1/signup/{}", link["url"].text().split_once("/portal/connect/").unwrap().1)
}

#[tokio::test]
async fn a_client_connects_their_number_from_a_link_once() {
    let (server, cloud, api) = new_client().await;
    let (path, browser) = (signup_path(&api).await, server.anonymous());
    cloud.set_number("PENDING", json!({}), Some("246810"));
    let finish = async |fields: Value| {
        browser
            .post(
                &path,
                merged(
                    json!({"code": cloud.grant(), "waba_id": ACCOUNT_ID, "phone_number_id": PHONE_NUMBER_ID}),
                    fields,
                ),
            )
            .await
    };
    assert_eq!(
        browser.get(&path).await.expect(200),
        json!({"name": "Sonrisas", "app_id": APP_ID, "config_id": "cfg1"})
    );

    let stale = finish(json!({"code": "stale"})).await;
    assert!(stale.status == 422 && !stale.text.contains(APP_SECRET), "{stale:?}");
    assert_invalid(
        finish(json!({"phone_number_id": "someone-elses"})).await,
        "phone_number_id",
        "none of the account's",
    );
    assert_invalid(finish(json!({"waba_id": "555"})).await, "phone_number_id", "could not be looked up");
    assert!(api.list("/v1/phone-numbers").await.is_empty());
    assert_eq!(outcomes(&finish(json!({})).await.expect(200)), ["subscribe done", "register failed"]);
    assert_eq!(finish(json!({"pin": "246810"})).await.expect(200)["connected"], true);

    finish(json!({})).await.expect(404);
    let [number] = api.list("/v1/phone-numbers").await.try_into().unwrap();
    assert_eq!([&number["number"], &number["config"]["account_id"]], ["+15550783881", ACCOUNT_ID]);
    assert_eq!(api.list("/v1/signup-links").await[0]["phone_number_id"], number["id"]);
    assert!(!server.log().contains(APP_SECRET) && !server.log().contains(path.rsplit('/').next().unwrap()));
    assert_eq!((handshake(&server, "operators-token").await, cloud.take_complaints()), (200, vec![]));

    // Its webhooks follow the operator's secret through a change.
    server.restart_with(|launch| *launch = launch.clone().variable("meta_app_secret", "rotated")).await;
    let message = json!({"from": "34600000001", "id": "wamid.1", "type": "text", "text": {"body": "Hola"}});
    let body = envelope("messages", json!({"messages": [message]}));
    post(&server, APP_SECRET, &body).await.expect(401);
    post(&server, "rotated", &body).await.expect(200);
    assert_eq!(api.list("/v1/agent-threads").await.len(), 1);
}

#[tokio::test]
async fn a_number_of_the_business_app_is_synced_and_not_registered() {
    let (server, cloud, api) = new_client().await;
    let grant = json!({"code": cloud.grant(), "messaging_account_ids": ["555", ACCOUNT_ID], "is_on_biz_app": true});

    let result = server.anonymous().post(&signup_path(&api).await, grant).await.expect(200);

    assert_eq!(outcomes(&result), ["subscribe done", "register skipped", "sync done", "sync done"]);
    let [number] = api.list("/v1/phone-numbers").await.try_into().unwrap();
    assert_eq!(
        (&number["on_business_app"], &number["config"]["messaging_account_id"]),
        (&json!(true), &json!(ACCOUNT_ID))
    );
    assert_eq!(cloud.take_complaints(), NOTHING);
}

#[tokio::test]
async fn a_link_needs_the_operators_app_and_expires() {
    assert_eq!(Clinic::open().await.api.post("/v1/signup-links", json!({})).await.expect(409)["code"], "no_meta_app");
    if on_spin() {
        return skip("Spin has no --clock-offset");
    }
    let (server, _, api) = new_client().await;
    let path = signup_path(&api).await;
    server.advance(7 * DAY + 1).await;
    server.anonymous().get(&path).await.expect(404);
}
