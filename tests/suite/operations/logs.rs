//! What the log says, and what it never does.

use recado_tests::mocks::cloud::ACCESS_TOKEN;
use recado_tests::mocks::model::{MODEL_KEY, Transcriber};

use super::*;

/// In every text of these tests.
const PRIVATE: &str = "zqprivado";

#[tokio::test]
async fn a_request_id_leads_from_the_answer_to_its_line_and_to_the_run_that_it_started() {
    let clinic = greeting(Clinic::with().server(Server::private().await)).await;
    let answer = clinic.webhook(clinic.ana().text_message("Hola")).await;
    let request_id = answer.headers["x-request-id"].to_str().unwrap();
    clinic.ana().idle().await;

    let ended = eventually("the run's line", async || logged(&clinic.server, "run.ended").pop()).await;
    let run = clinic.ana().runs().await.remove(0);
    assert_eq!(
        [&ended["run_id"], &ended["thread_id"], &ended["status"]],
        [&run["id"], &run["thread_id"], &run["status"]]
    );
    assert_eq!(ended["tenant_id"], clinic.tenant_id);
    let requests = logged(&clinic.server, "request");
    let line = requests.iter().find(|line| line["request_id"] == request_id).expect("the request's line");
    assert!(line["route"] == "/webhooks/whatsapp/{tenant_id}" && line["status"] == 200, "{line}");

    // A tick may take a webhook's turn, but in a chat nothing else has the time to.
    let server = Launch::default().without_tick().start().await;
    let clinic = greeting(Clinic::with().server(server.clone())).await;
    let chat = json!({"contact": "ana", "text": "Hola"});
    let answer = clinic.api.post(&format!("{}/chat", clinic.binding_path()), chat).await;
    let ended = eventually("the run's line", async || logged(&server, "run.ended").pop()).await;
    assert_eq!(ended["request_id"], answer.headers["x-request-id"].to_str().unwrap());
    assert_eq!(ended["run_id"], answer.json["run"]["id"]);
}

/// An outside service that fails, and repeats all it knows as it does.
fn indiscreet(status: u16) -> Answer {
    let message = format!("{PRIVATE} {MODEL_KEY} {ERP_KEY}");
    Answer::json(status, json!({"error": {"message": message, "code": 100}}))
}

async fn fail_in_every_way(clinic: &Clinic) {
    let (customers, text) = (crowd(clinic, 6), format!("Hola {PRIVATE}"));
    let booking = calls("book_visit", json!({"start": TUESDAY, "reason": PRIVATE}));
    clinic.model.will([booking.clone(), says(&text)]);
    customers[0].asks(&text).await;
    customers[0].action("messages", json!({"text": text})).await.ok();
    customers[0].action("reactivate", json!({"reason": text})).await.ok();
    customers[0].idle().await;

    clinic.erp.once("POST /bookings", indiscreet(500));
    clinic.model.will([booking, says(&format!("{BOOKED} {PRIVATE}")), says(&text)]);
    clinic.cloud.will([Fate::Lost(indiscreet(400))]);
    customers[1].asks(&text).await;
    clinic.model.will([Reply::raw(indiscreet(401))]);
    customers[2].asks(&text).await;
    customers[3].asks(&format!("No puedo respirar {PRIVATE}")).await;

    let ears = Endpoint::start();
    ears.on("*", indiscreet(400));
    let provider = json!({"name": "ears", "kind": "openai", "base_url": ears.url, "api_key": MODEL_KEY});
    clinic.api.create("/v1/llm-providers", provider).await;
    clinic.set_params(json!({"transcription": {"provider": "ears", "model": Transcriber::MODEL}})).await;
    let recorded = clinic.cloud.add_media("audio/ogg", Transcriber::recording(PRIVATE));
    for (customer, id) in customers[4..].iter().zip([recorded.as_str(), "404404"]) {
        customer.sends(json!({"type": "audio", "audio": {"id": id, "mime_type": "audio/ogg"}})).await;
        customer.idle().await;
    }

    clinic.webhook(format!("{{\"{PRIVATE}")).await.expect(400);
    clinic.api.post("/v1/agents", json!({PRIVATE: PRIVATE})).await.expect(422);
    clinic.api.get(&format!("/v1/agents/{PRIVATE}")).await.expect(404);
    clinic.api.get(&format!("/{PRIVATE}?q={PRIVATE}")).await.expect(404);
    clinic.server.with_key(PRIVATE).get("/v1/me").await.expect(401);
    let handshake = format!("{}?hub.mode=subscribe&hub.verify_token={VERIFY_TOKEN}", clinic.webhook_path());
    clinic.server.anonymous().get(&handshake).await.expect(200);
    let _locked = clinic.server.database().lock();
    assert!(clinic.webhook(customers[0].text_message(&text)).await.status >= 500);
}

#[tokio::test]
async fn whatever_fails_every_line_is_json_with_no_text_phone_name_or_secret() {
    let clinic = private_clinic().await;
    let server = &clinic.server;

    fail_in_every_way(&clinic).await;
    server.terminate();
    server.exit_code().await;

    until("the last line", async || !logged(server, "server.stopping").is_empty()).await;
    for event in ["run.ended", "transcription.failed", "media.unavailable"] {
        assert!(!logged(server, event).is_empty(), "no {event} was logged");
    }
    assert!(logged(server, "request").iter().any(|line| line["level"] == "error" && line["cause"].is_string()));
    let log = server.log();
    let secrets = [MODEL_KEY, ACCESS_TOKEN, APP_SECRET, VERIFY_TOKEN, ERP_KEY, ADMIN_KEY];
    let personal = [PRIVATE, "34600000", "Ana Prueba", SYSTEM_PROMPT, &clinic.api_key, &clinic.tool_token];
    for hidden in secrets.into_iter().chain(personal) {
        assert_eq!(log.lines().find(|line| line.contains(hidden)), None, "{hidden} is in the log");
    }
    for line in log.lines().skip_while(|line| !line.starts_with("Recado is listening")).skip(1) {
        let line: Value = serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {line}"));
        assert!(seconds(&line["time"]) > 0 && line["event"].is_string(), "{line}");
        assert!(["info", "warn", "error"].contains(&line["level"].text()), "{line}");
    }
}
