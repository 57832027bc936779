use jiff::Timestamp;
use jiff::civil::Weekday;
use jiff::tz::TimeZone;

use super::*;

const PATIENT: &str = "34600000002";

/// To the address that `connect` gave Meta, which the reader's tunnel leads to the server.
async fn patient_writes(server: &Server, cloud: &Cloud, text: &str) {
    let given =
        cloud.calls().into_iter().map(|call| call.json()["webhook_configuration"].take()).find(Value::is_object);
    let given = given.expect("the number is connected");
    let path = given["override_callback_uri"].text().strip_prefix("https://recado.example").unwrap();
    let (id, now) = (unique("wamid.in"), server.now().to_string());
    let message = json!({"from": PATIENT, "id": id, "timestamp": now, "type": "text", "text": {"body": text}});
    let body = envelope("messages", json!({"messages": [message]})).to_string();
    let meta = server.anonymous().with_header("x-hub-signature-256", &signature(APP_SECRET, body.as_bytes()));
    meta.send("POST", path, body).await.expect(200);
}

#[tokio::test]
async fn the_clinic_books_in_a_chat_and_then_reminds_a_patient_on_whatsapp_the_day_before() {
    let (mut reader, cloud) = (Reader::of("clinic.md"), Cloud::start());
    reader.follows_until("Add WhatsApp").await;
    let (server, tenant) = (reader.server(), reader.tenant());
    assert!(asks_in_the_web_chat(&tenant, "My son can't breathe").await.contains("emergency"));
    let [flagged] = &tenant.list("/v1/agent-threads?needs_attention=true").await[..] else { panic!("expected one") };
    assert_eq!([&flagged["channel"], &flagged["attention_reason"]], ["web", "urgency"]);

    assert!(reader.will_read("api_base_url: ${WHATSAPP_API}"), "without it, Meta itself would be called");
    reader.has_own(&[
        ("WHATSAPP_API", &cloud.url),
        ("WHATSAPP_NUMBER_ID", PHONE_NUMBER_ID),
        ("WHATSAPP_ACCOUNT_ID", ACCOUNT_ID),
        ("WHATSAPP_TOKEN", mocks::cloud::ACCESS_TOKEN),
        ("WHATSAPP_APP_SECRET", APP_SECRET),
    ]);
    reader.follows_the_rest().await;
    assert!(reader.output.contains("https://recado.example/webhooks/whatsapp/"), "{}", reader.output);
    cloud.set_template_status("visit_reminder", "APPROVED");

    let monday = TimeZone::UTC.to_datetime(Timestamp::now()).date().nth_weekday(2, Weekday::Monday).unwrap();
    patient_writes(&server, &cloud, &format!("Book {monday} at 11:00 please")).await;
    let planned = eventually("a reminder", async || tenant.list("/v1/scheduled-messages").await.pop()).await;
    let due = monday.yesterday().unwrap().at(11, 0, 0, 0);
    let due = due.to_zoned_datetime(TimeZone::get("Europe/Madrid").unwrap()).unwrap().timestamp();
    assert_eq!(planned["send_at"].text().parse::<Timestamp>().unwrap(), due);
    if on_spin() {
        return skip("Spin has no --clock-offset, so the reminder is not seen to go");
    }

    all_is_quiet(&tenant).await;
    server.advance(due.as_second() - server.now()).await;
    let sent = eventually("the reminder", async || cloud.sent().into_iter().find(|sent| sent.text == "visit_reminder"));
    let sent = sent.await;
    let values = sent.body["template"]["components"][0]["parameters"].items().iter().map(|value| value["text"].text());
    assert_eq!((sent.to.trim_start_matches('+'), Vec::from_iter(values)), (PATIENT, vec!["Monday", "11:00"]));
    assert_eq!(cloud.take_complaints(), [""; 0]);
}
