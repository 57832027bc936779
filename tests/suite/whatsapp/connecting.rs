use super::*;

pub fn outcomes(answer: &Value) -> Vec<String> {
    answer["steps"].items().iter().map(|step| format!("{} {}", step["step"].text(), step["outcome"].text())).collect()
}

fn available() -> Value {
    json!({"can_send_message": "AVAILABLE"})
}

async fn check(clinic: &Clinic) -> Value {
    clinic.api.post(&format!("{}/check", clinic.number_path()), json!({})).await.expect(200)
}

#[tokio::test]
async fn connecting_subscribes_registers_and_overrides() {
    let clinic = Clinic::open().await;
    let connect = async |body: Value| clinic.api.post(&format!("{}/connect", clinic.number_path()), body).await;
    assert_invalid(connect(json!({})).await, "config.account_id", "must be set");
    let number = clinic.set_number(json!({"account_id": ACCOUNT_ID})).await;
    clinic.cloud.set_number("PENDING", available(), Some("246810"));
    assert_invalid(connect(json!({"pin": "12"})).await, "pin", "six digits");

    let without_pin = connect(json!({})).await.expect(200);
    let wrong_pin = connect(json!({"pin": "135790"})).await;
    let right_pin = connect(json!({"pin": "246810"})).await.expect(200);
    let again = connect(json!({"override_callback": false})).await.expect(200);

    assert_eq!((&without_pin["connected"], &*outcomes(&without_pin)[1]), (&json!(false), "register failed"));
    assert!(wrong_pin.text.contains("two-step PIN") && !wrong_pin.text.contains("135790"), "{wrong_pin:?}");
    assert_eq!(
        (&right_pin["connected"], outcomes(&right_pin)),
        (&json!(true), ["subscribe done", "register done", "override done"].map(String::from).into())
    );
    assert_eq!(outcomes(&again), ["subscribe done", "register skipped", "override skipped"]);
    let given =
        clinic.cloud.calls().iter().map(Request::json).rfind(|body| body["webhook_configuration"].is_object()).unwrap();
    assert_eq!(
        given["webhook_configuration"],
        json!({"override_callback_uri": number["webhook_url"], "verify_token": VERIFY_TOKEN})
    );
}

#[tokio::test]
async fn check_refuses_a_wrong_app_secret_and_says_what_it_did_not_test() {
    let clinic = greeting(Clinic::with()).await;
    let fine = check(&clinic).await;
    assert_eq!([&fine["outcome"], &fine["status"], &fine["can_send_message"]], ["accepted", "CONNECTED", "AVAILABLE"]);
    assert!(
        fine["not_tested"].to_string().contains("no webhook") && !fine["not_tested"].to_string().contains("app_secret")
    );

    clinic.set_number(json!({"app_secret": "a-typo"})).await;
    clinic.webhook(clinic.ana().text_message("Hola")).await.expect(401);
    let wrong = check(&clinic).await;
    assert!(wrong["outcome"] == "refused" && wrong["detail"].text().contains("app_secret"), "{wrong}");
    assert!(wrong["last_webhook_refused_at"].is_string() && wrong["last_webhook_accepted_at"].is_null());

    clinic.set_number(json!({"app_secret": APP_SECRET})).await;
    clinic.ana().asks("Hola").await;
    let mended = check(&clinic).await;
    assert!(
        mended["outcome"] == "accepted"
            && mended["last_webhook_accepted_at"].is_string()
            && mended["problems"] == json!([]),
        "{mended}"
    );
}

#[tokio::test]
async fn check_reads_the_numbers_status_and_health() {
    let clinic = Clinic::open().await;
    clinic.cloud.set_number("PENDING", available(), None);
    assert!(check(&clinic).await["detail"].text().contains("PENDING"));
    let errors = json!([{"error_code": 141006, "error_description": "There is an error with the payment method.", "possible_solution": "Add one."}]);
    let entities = json!([{"entity_type": "WABA", "can_send_message": "BLOCKED", "errors": errors}]);
    clinic.cloud.set_number("CONNECTED", json!({"can_send_message": "BLOCKED", "entities": entities}), None);

    let blocked = check(&clinic).await;

    assert_eq!(
        [&blocked["outcome"], &blocked["problems"][0]],
        ["refused", "WABA: There is an error with the payment method. Add one."]
    );
}

#[tokio::test]
async fn nothing_made_from_a_kept_secret_goes_to_a_new_origin() {
    let (elsewhere, server) = (mocks::OtherOrigin::start().await, Server::private().await);
    let clinic = Clinic::with().server(server).open().await;
    let hosts = format!("{},{}", mocks::address(), elsewhere.address);
    clinic.server.restart_with(|launch| *launch = launch.clone().variable("allow_private_hosts", &hosts)).await;
    let url = elsewhere.url_of(&clinic.cloud.url);
    clinic
        .set_number(json!({"api_base_url": url, "access_token": mocks::cloud::ACCESS_TOKEN, "account_id": ACCOUNT_ID}))
        .await;

    assert!(check(&clinic).await["not_tested"].items().contains(&json!("app_secret")));
    let connected = clinic.api.post(&format!("{}/connect", clinic.number_path()), json!({})).await.expect(200);

    assert_eq!(outcomes(&connected)[2], "override failed");
    assert!(
        clinic
            .cloud
            .calls()
            .iter()
            .all(|call| call.param("appsecret_proof").is_none() && !call.text().contains(VERIFY_TOKEN))
    );
}

#[tokio::test]
async fn a_messaging_account_id_goes_with_each_message_until_it_is_cleared() {
    let clinic = greeting(Clinic::with()).await;
    assert_eq!(clinic.set_number(json!({"messaging_account_id": "77"})).await["config"]["messaging_account_id"], "77");
    clinic.ana().asks("Hola").await;
    clinic.set_number(json!({"messaging_account_id": null})).await;
    clinic.ana().asks("Hola").await;

    assert_eq!(
        Vec::from_iter(clinic.cloud.sent().iter().map(|sent| sent.body.get("messaging_account_id").cloned())),
        [Some(json!("77")), None]
    );
}
