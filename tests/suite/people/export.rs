use super::*;
use crate::whatsapp;

#[tokio::test]
async fn a_contacts_export_has_all_that_is_theirs_and_nothing_of_anyone_else() {
    let clinic = Clinic::open().await;
    let (ana, bruno) = (clinic.ana(), clinic.customer("+34 600 000 001"));
    clinic.model.will([books(), says(BOOKED)]);
    ana.asks("El martes a las 10").await;
    let path = ana.thread_path().await;
    ana.action("notes", json!({"text": "Prefers mornings"})).await.expect(201);
    let later = json!({"contact": format!("+{}", ana.phone), "text": "Hasta pronto", "send_at": whatsapp::time_in(&clinic, HOUR)});
    clinic.writes_first(later).await.expect(201);
    // More than one page of each list.
    for _ in 0..101 {
        clinic.api.create(&format!("{path}/notes"), json!({"text": "Called"})).await;
    }
    clinic.model.always(says(GREETING));
    bruno.asks("Soy Bruno").await;
    clinic.chat(&format!("+{}", ana.phone), "A tester's words").await;
    let site = clinic.add_channel("web", json!({})).await;
    site.guest_with(json!({"phone": format!("+{}", ana.phone)})).await.asks("An impostor's words").await;

    let export = clinic.api.get(&format!("{path}/export")).await;

    for foreign in ["Bruno", "tester", "impostor", SYSTEM_PROMPT] {
        assert!(!export.text.contains(foreign), "{foreign}");
    }
    let export = export.expect(200);
    let [own] = export["threads"].items() else { panic!("{export}") };
    assert_eq!(export["contact"]["name"], "Ana Prueba");
    assert_eq!(column(own["transcript"].items(), "text"), ["El martes a las 10", BOOKED]);
    assert_eq!((own["notes"].items().len(), own["notes"][0]["text"].text()), (102, "Prefers mornings"));
    assert_eq!(own["thread"]["receipts"][0]["arguments"]["start"], TUESDAY);
    assert_eq!(own["runs"][0]["tool_calls"][0]["tool"], "book_visit");
    assert_eq!(column(own["scheduled_messages"].items(), "text"), ["Hasta pronto"]);
    assert_eq!(column(own["events"].items(), "type"), ["message.received", "message.sent"]);
}

#[tokio::test]
async fn a_contacts_export_has_their_threads_on_the_tenants_other_numbers() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    ana.asks("Hola").await;
    let path = ana.thread_path().await;
    clinic.add_number("15550783882", "106540352242923", APP_SECRET).await;
    let elsewhere = ana.text_message("A la otra sede").to_string().replace(PHONE_NUMBER_ID, "106540352242923");
    clinic.webhook(&elsewhere.parse::<Value>().unwrap()).await.expect(200);

    let export = clinic.api.get(&format!("{path}/export")).await.expect(200);

    let first_words =
        Vec::from_iter(export["threads"].items().iter().map(|thread| thread["transcript"][0]["text"].text()));
    assert_eq!(first_words, ["Hola", "A la otra sede"]);
}
