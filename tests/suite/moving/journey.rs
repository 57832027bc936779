//! A move as the operator makes it, and the tenant's first hour on its new server.

use super::*;
use crate::knowledge::Base;
use crate::whatsapp::{add_reminder_template, any_reminder, time_in};

const MUTED: &str = "+34 600 000 001";
const OPTED_OUT: &str = "+34 600 000 002";
const REMINDED: &str = "+34 600 000 003";

async fn remind_in_an_hour(clinic: &Clinic) {
    add_reminder_template(clinic).await;
    let message = json!({"contact": REMINDED, "template": any_reminder(), "send_at": time_in(clinic, HOUR)});
    clinic.writes_first(message).await.expect(201);
}

async fn moves(from: Storage, to: Storage) {
    let new = other_server().variable("admin_key", OTHER_ADMIN_KEY).on(to).start().await;
    let mut clinic = greeting(Clinic::with().server(Launch::default().on(from).start().await)).await;
    let neighbour = Clinic::with().server(clinic.server.clone()).open().await;
    let base = Base::bound(&clinic, json!({})).await;
    base.add(json!({"question": "¿Hay cochera?", "answer": "En el subsuelo."})).await;
    let first_message = clinic.ana().text_message("¿Abren el sábado?");
    clinic.webhook(&first_message).await.expect(200);
    clinic.ana().idle().await;
    clinic.customer(MUTED).asks("Hola").await;
    mute(&clinic.customer(MUTED)).await;
    clinic.api.create("/v1/opt-outs", json!({"contact": OPTED_OUT})).await;
    remind_in_an_hour(&clinic).await;
    remind_in_an_hour(&neighbour).await;
    let events = clinic.api.list("/v1/agent-events").await;

    let desk = export(&clinic).await;
    let ran = desk.run(&format!("{} --admin-key {OTHER_ADMIN_KEY}", import_to(&new))).await.ok();
    let old = follow(&mut clinic, &new);

    ran.says(clinic.api.get(&clinic.number_path()).await.expect(200)["webhook_url"].text());
    assert_eq!(clinic.api.list("/v1/agent-events").await, events);
    clinic.webhook(&first_message).await.expect(200);
    clinic.model.will([books(), says(BOOKED)]);
    assert_eq!(clinic.ana().asks("El martes a las 10").await, [BOOKED]);
    assert_eq!(clinic.ana().entries("CUSTOMER").await.len(), 2, "a redelivery was taken for new");
    assert!(clinic.model.last_prompt().mentions("¿Abren el sábado?"), "the history is lost");
    assert_eq!(clinic.erp.requests_to("POST /bookings")[0].bearer(), Some(ERP_KEY));
    assert_eq!(clinic.customer(MUTED).asks("¿Hola?").await, NOTHING);
    let refused = clinic.writes_first(json!({"contact": OPTED_OUT, "template": any_reminder()})).await;
    assert_eq!(refused.expect(409)["code"], "opted_out");
    let found = clinic.api.post(&format!("{}/search", base.path), json!({"query": "cochera"})).await;
    assert!(found.text.contains("En el subsuelo."), "{found:?}");
    for text in [desk.read(FILE), old.log(), new.log(), new.database().stored_text()] {
        assert!([ERP_KEY, APP_SECRET, &clinic.tool_token].iter().all(|secret| !text.contains(secret)));
    }

    if on_spin() {
        return skip("Spin has no --clock-offset");
    }
    old.advance(HOUR + 60).await;
    neighbour.customer(REMINDED).receives(1).await;
    new.advance(HOUR + 60).await;
    clinic.customer(REMINDED).receives(1).await;
    assert_eq!(clinic.customer(REMINDED).replies_once_idle().await.len(), 1);
    let left = old.with_key(&clinic.api_key).list("/v1/scheduled-messages?status=scheduled").await;
    assert_eq!(left.len(), 1, "the old server sent it too");
}

#[tokio::test]
async fn a_tenant_moved_from_sqlite_to_postgres_under_other_keys_goes_on_and_reminds_once() {
    moves(Storage::Sqlite, postgres()).await
}

#[tokio::test]
async fn a_tenant_moved_from_postgres_to_sqlite_under_other_keys_goes_on_and_reminds_once() {
    moves(postgres(), Storage::Sqlite).await
}

#[tokio::test]
async fn an_import_takes_no_number_or_page_from_a_tenant_that_has_it_already() {
    let mut clinic = greeting(Clinic::with().server(Server::private().await)).await;
    clinic.add_channel("messenger", json!({})).await;
    clinic.server.database().rows("UPDATE phone_numbers SET by_signup = 1");
    let new = crate::whatsapp::with_meta_app(other_server(), &clinic.cloud).start().await;
    let resident = greeting(Clinic::with().server(new.clone())).await;
    let page = resident.add_channel("messenger", json!({})).await;

    export(&clinic).await.run(&import_to(&new)).await.ok().says(&format!("{} has +", resident.tenant_id));
    follow(&mut clinic, &new);

    to_shared_webhook(&new, &resident.ana().text_message("Hola")).await.expect(200);
    let message =
        json!({"sender": {"id": "7001"}, "recipient": {"id": PAGE_ID}, "message": {"mid": "m1", "text": "Hola"}});
    to_shared_webhook(&new, &page.event(message)).await.expect(200);
    assert_eq!((resident.threads().await.len(), clinic.threads().await.len()), (2, 0));
    assert_eq!(clinic.ana().asks("Hola").await, [GREETING], "its own address must work");
}
