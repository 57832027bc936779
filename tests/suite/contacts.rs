//! One person is one thread, however WhatsApp or the tenant names them.

use recado_tests::*;

use crate::script::*;

pub const USER_ID: &str = "AR.13491208655302741918";

/// A webhook body. The fields name the sender.
pub fn message_from(clinic: &Clinic, fields: Value) -> Value {
    let message = json!({"id": unique("wamid.in"), "timestamp": clinic.server.now().to_string()});
    envelope("messages", json!({"messages": [merged(message, fields)]}))
}

pub async fn starts_writing_as(clinic: &Clinic, sender: Value, text: &str) {
    let fields = merged(sender, json!({"type": "text", "text": {"body": text}}));
    clinic.webhook(message_from(clinic, fields)).await.expect(200);
}

pub async fn all_idle(clinic: &Clinic) {
    until("every thread to be idle", async || clinic.threads().await.iter().all(|thread| thread["busy"] == false))
        .await;
}

pub async fn writes_as(clinic: &Clinic, sender: Value, text: &str) {
    starts_writing_as(clinic, sender, text).await;
    all_idle(clinic).await;
}

#[tokio::test]
async fn two_spellings_of_a_mobile_are_one_thread_and_the_reply_goes_to_whatsapps() {
    for (typed, given) in [
        ("+55 31 98555-0100", "553185550100"),
        ("+54 11 5555-0100", "5491155550100"),
        ("+52 55 5555 0100", "5215555550100"),
    ] {
        let clinic = greeting(Clinic::with()).await;
        let template = json!({"name": "reminder", "language": {"code": "es"}});
        let reminder = json!({"contact": typed, "template": template, "context": "Turno del lunes 9:00"});
        clinic.writes_first(reminder).await.ok();
        let customer = clinic.customer(given);
        customer.idle().await;

        assert_eq!(customer.asks("Sí, voy").await, [GREETING], "{typed}");
        assert!(clinic.model.last_prompt().mentions("Turno del lunes 9:00"));
        clinic.customer(typed).hears_from_staff("Te esperamos").await;
        assert_eq!(clinic.threads().await.len(), 1, "{typed}");
    }
}

#[tokio::test]
async fn a_brazilian_landline_is_not_merged_with_a_mobile() {
    let clinic = greeting(Clinic::with()).await;
    clinic.customer("+55 31 3555-0100").asks("Olá").await;
    clinic.customer("+55 31 93555-0100").asks("Olá").await;

    assert_eq!(clinic.threads().await.len(), 2);
}

#[tokio::test]
async fn a_contact_with_only_a_user_id_is_answered_and_keeps_the_thread_when_a_phone_appears() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();

    writes_as(&clinic, json!({"from_user_id": USER_ID}), "Primero").await;
    let first = clinic.cloud.sent().remove(0).body;
    assert_eq!((first.get("to"), &first["recipient"]), (None, &json!(USER_ID)));

    writes_as(&clinic, json!({"from_user_id": USER_ID, "from": ana.phone}), "Segundo").await;
    writes_as(&clinic, json!({"from": ana.phone}), "Tercero").await;
    assert_eq!(clinic.threads().await.len(), 1);
    assert_eq!(ana.thread().await["contact"]["id"], USER_ID);
    assert_eq!(column(&ana.entries("CUSTOMER").await, "text"), ["Primero", "Segundo", "Tercero"]);
}

#[tokio::test]
async fn two_threads_that_turn_out_to_be_one_person_lose_no_message() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    writes_as(&clinic, json!({"from": ana.phone}), "Primero").await;
    writes_as(&clinic, json!({"from_user_id": USER_ID}), "Segundo").await;
    writes_as(&clinic, json!({"from_user_id": USER_ID, "from": ana.phone}), "Tercero").await;
    writes_as(&clinic, json!({"from_user_id": USER_ID}), "Cuarto").await;
    writes_as(&clinic, json!({"from": ana.phone}), "Quinto").await;

    assert_eq!(clinic.cloud.sent().len(), 5);
    let prompt = clinic.model.last_prompt();
    assert!(prompt.mentions("Tercero") && prompt.mentions("Cuarto"));
}

#[tokio::test]
async fn a_customer_who_changes_number_keeps_the_thread() {
    let clinic = greeting(Clinic::with()).await;
    let (before, after) = (clinic.customer("+34 600 000 001"), clinic.customer("+34 600 000 002"));
    before.asks("Desde el número viejo").await;

    before.sends(json!({"type": "system", "system": {"type": "user_changed_number", "wa_id": after.phone}})).await;

    assert_eq!(after.asks("Desde el nuevo").await, [GREETING]);
    assert!(clinic.model.last_prompt().mentions("Desde el número viejo"));
    assert_eq!(clinic.threads().await.len(), 1);
}

#[tokio::test]
async fn two_tenants_with_the_same_number_contact_and_message_id_do_not_meet() {
    let (north, south) = (greeting(Clinic::with()).await, greeting(Clinic::with()).await);
    for (clinic, text) in [(&north, "Para el norte"), (&south, "Para el sur")] {
        clinic.ana().sends(json!({"id": "wamid.same", "type": "text", "text": {"body": text}})).await;
        assert_eq!(clinic.ana().replies_once_idle().await, [GREETING]);
    }
    assert!(!south.model.last_prompt().mentions("norte"));
}
