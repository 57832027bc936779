//! The OpenAPI document's sample bodies, each sent as it stands.

use recado_tests::*;

use super::routes::{Records, Route};

const PASSWORD: &str = "a password for this test";

/// These pause their tenant, and each needs the answer of the one before.
const MOVING: [&str; 4] = ["BeginExport", "ReadExportPart", "BeginImport", "AddImportPart"];

#[tokio::test]
async fn the_examples_of_a_move_are_accepted_one_after_another() {
    let (clinic, target) = (Clinic::with().server(Server::private().await).open().await, Server::private().await);
    let (routes, key) = (Route::all(&target).await, "0123456789abcdef".repeat(4));
    let send = async |step: usize, server: &Server, id: &Value, words: &[(&str, &Value)], more: Value| {
        let route = routes.iter().find(|route| route.name == MOVING[step]).unwrap();
        let example = route.example.as_ref().unwrap().to_string().replace("EXPORT_KEY", &key);
        let body = words.iter().fold(example, |body, (word, value)| body.replace(word, value.text()));
        let path = route.template.replace("{id}", id.as_str().unwrap_or_default());
        server.admin().post(&path, merged(serde_json::from_str(&body).unwrap(), more)).await.ok()
    };

    let export = send(0, &clinic.server, &Value::Null, &[("TENANT_ID", &json!(clinic.tenant_id))], json!({})).await;
    let first = send(1, &clinic.server, &export["id"], &[], json!({})).await;
    let next = send(1, &clinic.server, &export["id"], &[], json!({"cursor": first["next_cursor"]})).await;
    let words = [("EXPORT_ID", &export["id"]), ("FIRST_PART", &first["part"]), ("NEXT_PART", &next["part"])];
    let import = send(2, &target, &Value::Null, &words, json!({})).await;

    assert_eq!(send(3, &target, &import["id"], &words, json!({})).await["id"], import["id"]);
}

#[tokio::test]
async fn every_body_has_an_example_that_is_accepted() {
    let (records, mut refused) = (Records::create().await, Vec::new());
    let clinic = &records.clinic;
    clinic.model.always(says("Hola"));
    // It stands in for the operator's provider, which the examples name.
    let provider = json!({"name": "openai", "kind": clinic.model.kind, "base_url": clinic.model.url, "api_key": mocks::model::MODEL_KEY});
    clinic.api.create("/v1/llm-providers", provider).await;
    let mut routes = Route::all(&clinic.server).await;
    routes.retain(|route| route.takes_fields);
    assert!(routes.len() > 70, "the document lists only {} routes with a body", routes.len());
    // Later examples send the template, and other actions on a thread end its approvals and questions.
    routes.sort_by_key(|route| {
        !matches!(route.name.as_str(), "CreateTemplate" | "AnswerQuestions" | "Approve" | "Reject")
    });
    routes.retain(|route| !MOVING.contains(&route.name.as_str()));

    for route in &routes {
        assert!(route.example.is_some(), "{} has no example in crates/api/src/examples.json", route.name);
        let response = send(&records, route, records.body(route)).await;
        if !(200..300).contains(&response.status) {
            refused.push(format!("{}: {response:?}", route.name));
        }
    }

    assert!(refused.is_empty(), "{}", refused.join("\n"));
}

/// Most routes need only a key. The others need a credential of their own, or a record in some state.
async fn send(records: &Records, route: &Route, body: Value) -> Response {
    let (clinic, template) = (&records.clinic, &route.template);
    let anyone = clinic.server.anonymous();
    let with = |word: &str, value: &str| serde_json::from_str::<Value>(&body.to_string().replace(word, value)).unwrap();
    match route.name.as_str() {
        "Reject" => clinic.api.post(&template.replace("{id}", &held_call(clinic).await), body).await,
        "CreateTemplate" => {
            let created = clinic.api.post(&records.fill(route), body.clone()).await;
            clinic.cloud.set_template_status(body["name"].text(), "APPROVED");
            created
        }
        "AcceptInvitation" => anyone.post(&template.replace("{token}", &invitation(clinic).await.1), body).await,
        "SignIn" => {
            let (email, _) = signed_in(clinic).await;
            anyone.post(template, merged(with("CURRENT_PASSWORD", PASSWORD), json!({"email": email}))).await
        }
        "ChangePassword" => signed_in(clinic).await.1.post(template, with("CURRENT_PASSWORD", PASSWORD)).await,
        "FinishSignup" => {
            let link = clinic.api.create("/v1/signup-links", json!({})).await;
            let path = template.replace("{token}", last_segment(&link["url"]));
            anyone.post(&path, with("SIGNUP_CODE", &clinic.cloud.grant())).await
        }
        "WriteSandbox" => anyone.with_header("token", &clinic.tool_token).post("/sandbox/contacts/save", body).await,
        "CreateSession" => clinic.add_channel("web", json!({})).await.at("chat_url").post("/sessions", body).await,
        "SendVisitorMessage" => {
            clinic.add_channel("web", json!({})).await.guest().await.page.post("/messages", body).await
        }
        "CompleteChat" => {
            clinic.add_channel("voice", json!({})).await.guest().await.platform().post("/chat/completions", body).await
        }
        "ReceiveTwilioCall" => {
            let fields = body.as_object().unwrap().iter().map(|(name, value)| (name.as_str(), value.text()));
            clinic.add_channel("twilio_voice", json!({})).await.guest().await.posts_form(&Vec::from_iter(fields)).await
        }
        _ if template.starts_with("/webhooks/") => {
            let kind = template.split('/').nth(2).unwrap();
            if kind != "whatsapp" && template.contains('{') {
                clinic.add_channel(kind, json!({})).await;
            }
            let signed = anyone.with_header("x-hub-signature-256", &signature(APP_SECRET, body.to_string().as_bytes()));
            signed.post(&template.replace("{tenant_id}", &clinic.tenant_id), body).await
        }
        _ => route.call(&records.caller(route), &records.fill(route), &body).await,
    }
}

fn last_segment(url: &Value) -> &str {
    url.text().rsplit('/').next().unwrap()
}

/// The id of an approval that nobody has decided.
async fn held_call(clinic: &Clinic) -> String {
    until("every turn to end", async || clinic.threads().await.iter().all(|thread| thread["busy"] == false)).await;
    clinic.model.will([calls("book_visit", json!({"start": "2027-03-09 16:30"}))]);
    let customer = clinic.customer("+34 600 00 00 04");
    customer.asks("El martes").await;
    customer.thread().await["approvals"][0]["id"].text().into()
}

/// A new user's address and token.
async fn invitation(clinic: &Clinic) -> (String, String) {
    let email = format!("{}@example.com", unique("user"));
    let user = clinic.api.create("/v1/users", json!({"email": email, "name": "User", "role": "desk"})).await;
    (email, last_segment(&user["invite_url"]).into())
}

async fn signed_in(clinic: &Clinic) -> (String, Api) {
    let (email, token) = invitation(clinic).await;
    let path = format!("/v1/invitations/{token}/accept");
    let session = clinic.server.anonymous().create(&path, json!({"password": PASSWORD})).await;
    (email, clinic.server.with_key(session["token"].text()))
}
