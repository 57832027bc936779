//! A contact moves to another phone, and a stranger may be given the old one.

use recado_tests::*;

use crate::contacts::{USER_ID, all_idle, message_from, starts_writing_as, writes_as};
use crate::script::*;

const OLD_PHONE: &str = "34600000001";
const NEW_PHONE: &str = "34600000002";
const NEW_ID: &str = "ES.20000000000000000002";
const STRANGERS_ID: &str = "ES.30000000000000000003";
const PAST: &str = "Desde el número viejo";

fn before() -> Value {
    json!({"from": OLD_PHONE, "from_user_id": USER_ID})
}

fn after() -> Value {
    json!({"from": NEW_PHONE, "from_user_id": NEW_ID})
}

fn new_number() -> Value {
    json!({"type": "user_changed_number", "previous_user_id": USER_ID, "user_id": NEW_ID, "wa_id": NEW_PHONE})
}

/// It does not give the new phone.
fn new_user_id() -> Value {
    json!({"type": "user_changed_user_id", "previous_user_id": USER_ID, "user_id": NEW_ID})
}

/// Returns the webhook's body.
async fn announce(clinic: &Clinic, from: &str, change: Value) -> Value {
    let body = message_from(clinic, json!({"from": from, "type": "system", "system": change}));
    clinic.webhook(&body).await.expect(200);
    body
}

/// With the id of the thread that the contact has had from the old phone.
async fn known_at(setup: Setup) -> (Clinic, String) {
    let clinic = greeting(setup).await;
    writes_as(&clinic, before(), PAST).await;
    let id = newest_thread(&clinic).await;
    (clinic, id)
}

async fn newest_thread(clinic: &Clinic) -> String {
    clinic.threads().await[0]["id"].text().into()
}

fn last_recipient(clinic: &Clinic) -> String {
    clinic.cloud.sent().pop().unwrap().to.trim_start_matches('+').into()
}

fn remembers(clinic: &Clinic) -> bool {
    clinic.model.last_prompt().mentions(PAST)
}

#[tokio::test]
async fn after_a_new_user_id_nothing_goes_to_the_abandoned_phone() {
    let (clinic, id) = known_at(Clinic::with()).await;

    announce(&clinic, OLD_PHONE, new_user_id()).await;

    writes_as(&clinic, json!({"from_user_id": NEW_ID}), "Sigo acá").await;
    assert_eq!((last_recipient(&clinic), remembers(&clinic)), (NEW_ID.into(), true));
    clinic.api.post(&format!("/v1/agent-threads/{id}/messages"), json!({"text": "Soy Marta"})).await.ok();
    all_idle(&clinic).await;
    assert_eq!(clinic.customer(OLD_PHONE).replies(), [GREETING]);
    let contact = clinic.threads().await[0]["contact"].take();
    assert_eq!((&contact["phone"], &contact["id"]), (&Value::Null, &json!(NEW_ID)));
}

#[tokio::test]
async fn the_old_phones_next_owner_starts_a_thread_of_their_own() {
    for change in [new_number(), new_user_id()] {
        for stranger in [json!({"from": OLD_PHONE}), json!({"from": OLD_PHONE, "from_user_id": STRANGERS_ID})] {
            let (clinic, _) = known_at(Clinic::with()).await;
            announce(&clinic, OLD_PHONE, change.clone()).await;

            writes_as(&clinic, stranger.clone(), "Soy otra persona").await;

            assert!(!remembers(&clinic), "{stranger} after {change}");
            assert_eq!((clinic.threads().await.len(), last_recipient(&clinic)), (2, OLD_PHONE.into()));
        }
    }
}

/// The change arrives when both phones have a thread, and a turn of the sender's waits at the gate.
async fn changed_in_mid_turn(sender: Value, gate: &Gate) -> (Clinic, [String; 2]) {
    let (clinic, old_thread) = known_at(Clinic::with()).await;
    writes_as(&clinic, after(), "Desde el nuevo").await;
    let new_thread = newest_thread(&clinic).await;
    clinic.model.will([says("Respuesta lenta").after(gate)]);
    starts_writing_as(&clinic, sender, "Una pregunta").await;
    gate.reached().await;
    announce(&clinic, OLD_PHONE, new_number()).await;
    (clinic, [old_thread, new_thread])
}

#[tokio::test]
async fn a_change_in_mid_turn_frees_the_old_phone_at_once_and_joins_the_threads_afterwards() {
    for busy in [after(), before()] {
        let gate = Gate::new();
        let (clinic, _) = changed_in_mid_turn(busy.clone(), &gate).await;

        starts_writing_as(&clinic, json!({"from": OLD_PHONE}), "Soy otra persona").await;
        until("the stranger's turn", async || clinic.model.last_prompt().mentions("Soy otra persona")).await;
        assert!(!remembers(&clinic), "{busy}");
        gate.open();

        until("the contact's two threads to be one", async || clinic.threads().await.len() == 2).await;
        all_idle(&clinic).await;
        assert!(clinic.customer(NEW_PHONE).replies().contains(&"Respuesta lenta".into()), "{busy}");
        writes_as(&clinic, after(), "Sigo acá").await;
        let prompt = clinic.model.last_prompt();
        assert!(remembers(&clinic) && prompt.mentions("Desde el nuevo") && !prompt.mentions("Soy otra persona"));
    }
}

#[tokio::test]
async fn erasing_either_of_two_threads_that_wait_to_be_joined_erases_both() {
    for (busy, erased) in [(after(), 0), (after(), 1), (before(), 0), (before(), 1)] {
        let gate = Gate::new();
        let (clinic, threads) = changed_in_mid_turn(busy.clone(), &gate).await;

        clinic.api.delete(&format!("/v1/agent-threads/{}", threads[erased])).await.expect(204);

        assert_eq!(column(&clinic.threads().await, "id"), NOTHING, "thread {erased} erased while {busy} waited");
        gate.open();
    }
}

#[tokio::test]
async fn a_late_message_from_the_old_phone_reaches_the_thread_and_does_not_bring_that_phone_back() {
    for (change, address) in [(new_number(), NEW_PHONE), (new_user_id(), NEW_ID)] {
        let (clinic, _) = known_at(Clinic::with()).await;
        announce(&clinic, OLD_PHONE, change).await;

        writes_as(&clinic, before(), "Llego tarde").await;

        assert_eq!((last_recipient(&clinic), remembers(&clinic)), (address.into(), true));
        assert_eq!(clinic.threads().await[0]["contact"]["id"], NEW_ID);
        writes_as(&clinic, json!({"from": OLD_PHONE}), "Soy otra persona").await;
        assert!(!remembers(&clinic));
    }
}

#[tokio::test]
async fn a_redelivered_change_does_not_take_the_thread_of_the_old_phones_next_owner() {
    let (clinic, _) = known_at(Clinic::with()).await;
    let change = announce(&clinic, OLD_PHONE, new_number()).await;
    let stranger = clinic.customer(OLD_PHONE);
    stranger.asks("Soy otra persona").await;
    let threads = clinic.threads().await;

    clinic.webhook(&change).await.expect(200);

    assert_eq!(clinic.threads().await, threads);
    assert_eq!(stranger.asks("Sigo acá").await, [GREETING]);
    assert!(clinic.model.last_prompt().mentions("Soy otra persona") && !remembers(&clinic));
}

#[tokio::test]
async fn a_redelivered_change_does_not_undo_a_later_one() {
    let (clinic, _) = known_at(Clinic::with()).await;
    let first = announce(&clinic, OLD_PHONE, new_number()).await;
    let onward = json!({"previous_user_id": NEW_ID, "user_id": "ES.40000000000000000004", "wa_id": "34600000004"});
    announce(&clinic, NEW_PHONE, merged(new_number(), onward)).await;
    let threads = clinic.threads().await;

    clinic.webhook(&first).await.expect(200);

    assert_eq!(clinic.threads().await, threads);
}

#[tokio::test]
async fn the_thread_of_the_new_phones_last_owner_is_not_joined() {
    let (clinic, _) = known_at(Clinic::with()).await;
    writes_as(&clinic, json!({"from": NEW_PHONE, "from_user_id": STRANGERS_ID}), "Soy otra persona").await;

    announce(&clinic, OLD_PHONE, new_number()).await;

    for sender in [after(), json!({"from": NEW_PHONE})] {
        writes_as(&clinic, sender, "Sigo acá").await;
        assert!(remembers(&clinic) && !clinic.model.last_prompt().mentions("Soy otra persona"));
    }
    writes_as(&clinic, json!({"from_user_id": STRANGERS_ID}), "Yo también").await;
    assert_eq!((last_recipient(&clinic), remembers(&clinic)), (STRANGERS_ID.into(), false));
    assert_eq!(clinic.threads().await.len(), 2);
}

#[tokio::test]
async fn erasure_after_a_merge_leaves_nothing_of_either_thread() {
    const PRIVATE: &str = "Apellido-reservadísimo";
    let server = Server::private().await;
    for by_notice in [true, false] {
        let setup = Clinic::with().server(server.clone()).version(json!({"tools": ["sandbox.contacts.save"]}));
        let clinic = greeting(setup).await;
        let mut traces = vec![PRIVATE.to_owned()];
        for (field, contact) in [("from", OLD_PHONE), ("from_user_id", NEW_ID)] {
            clinic.model.will([calls("sandbox__contacts__save", json!({"name": PRIVATE}))]);
            writes_as(&clinic, json!({field: contact}), "Hola").await;
            traces.push(newest_thread(&clinic).await);
            let once = clinic.api.with_header("idempotency-key", contact);
            let message = json!({"contact": contact, "text": PRIVATE});
            once.post(&format!("{}/messages", clinic.binding_path()), message).await.ok();
            all_idle(&clinic).await;
        }
        match by_notice {
            true => _ = announce(&clinic, OLD_PHONE, new_number()).await,
            false => writes_as(&clinic, json!({"from": OLD_PHONE, "from_user_id": NEW_ID}), "Soy yo").await,
        }
        until("the two threads to be one", async || clinic.threads().await.len() == 1).await;

        clinic.api.delete(&format!("/v1/agent-threads/{}", newest_thread(&clinic).await)).await.expect(204);

        assert_eq!(Vec::from_iter(traces.iter().flat_map(|trace| tables_with(&clinic, trace))), NOTHING);
    }
}

#[tokio::test]
async fn a_redelivered_change_does_not_bring_back_an_erased_contact() {
    let (clinic, id) = known_at(Clinic::with()).await;
    let change = announce(&clinic, OLD_PHONE, new_number()).await;
    clinic.api.delete(&format!("/v1/agent-threads/{id}")).await.expect(204);

    clinic.webhook(&change).await.expect(200);

    assert_eq!(column(&clinic.threads().await, "id"), NOTHING);
}

#[tokio::test]
async fn a_phone_that_writes_with_another_user_id_starts_its_own_thread_until_a_notice_joins_them() {
    let (clinic, _) = known_at(Clinic::with()).await;
    let same_phone = json!({"from": OLD_PHONE, "from_user_id": NEW_ID});

    writes_as(&clinic, same_phone.clone(), "Soy otra persona").await;
    assert_eq!((remembers(&clinic), clinic.threads().await.len()), (false, 2));

    announce(&clinic, OLD_PHONE, merged(new_user_id(), json!({"wa_id": OLD_PHONE}))).await;
    writes_as(&clinic, same_phone, "No, era yo").await;
    assert_eq!((remembers(&clinic), clinic.threads().await.len()), (true, 1));
}

#[tokio::test]
async fn a_phone_that_only_a_call_revealed_is_freed_too() {
    let clinic = greeting(Clinic::with()).await;
    writes_as(&clinic, json!({"from_user_id": USER_ID}), PAST).await;
    let call = merged(before(), json!({"id": "wacid.1", "direction": "USER_INITIATED"}));
    clinic.webhook(envelope("calls", json!({"calls": [call]}))).await.expect(200);

    announce(&clinic, OLD_PHONE, new_number()).await;
    writes_as(&clinic, json!({"from": OLD_PHONE}), "Soy otra persona").await;

    assert_eq!((remembers(&clinic), clinic.threads().await.len()), (false, 2));
}
