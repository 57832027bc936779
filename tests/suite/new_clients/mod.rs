//! A client made in one step: from nothing, from a project or from another tenant.

mod copies;
mod projects;

use recado_tests::*;

const CLIENTS: &str = "/v1/admin/clients";

async fn attempt(server: &Server, fields: Value) -> Response {
    server.admin().post(CLIENTS, merged(json!({"name": "North", "slug": unique("north-")}), fields)).await
}

/// The answer, and the API under the new client's key.
async fn make(server: &Server, fields: Value) -> (Value, Api) {
    let made = attempt(server, fields).await.expect(201);
    let api = server.with_key(made["tenant"]["api_key"].text());
    (made, api)
}

/// Each as its action, its name and its items.
fn steps(made: &Value) -> Vec<String> {
    let words = |step: &Value| {
        let words = [&step["action"], &step["name"]].into_iter().chain(step["items"].items());
        Vec::from_iter(words.filter_map(Value::as_str)).join(" ")
    };
    made["next_steps"].items().iter().map(words).collect()
}

#[tokio::test]
async fn an_empty_client_has_its_markup_a_key_and_an_owner_who_can_sign_in() {
    let (server, slug) = (Server::shared().await, unique("north-"));
    let owner = json!({"name": "Ana", "email": "ana@north.example"});
    let (made, api) = make(&server, json!({"slug": slug, "markup_percent": 12.5, "owner": owner})).await;
    assert_eq!(steps(&made), ["add_agent", "connect_number", "add_alert"]);
    assert_eq!(api.get("/v1/me").await.ok()["tenant"]["slug"], slug);
    let tenant = server.admin().get(&format!("/v1/admin/tenants/{}", made["tenant"]["id"].text())).await.ok();
    assert_eq!((tenant["name"].text(), tenant["markup_percent"].number()), ("North", 12.5));

    let token = made["owner"]["invite_url"].text().rsplit('/').next().unwrap();
    let password = json!({"password": "four unrelated words"});
    let session = server.anonymous().create(&format!("/v1/invitations/{token}/accept"), password).await;
    let me = server.with_key(session["token"].text()).get("/v1/me").await.ok();
    assert_eq!((me["acts_as"].text(), me["tenant"]["slug"].text()), ("owner", slug.as_str()));

    assert_eq!(attempt(&server, json!({"slug": slug})).await.expect(409)["code"], "duplicate");
    api.get("/v1/me").await.ok();
}
