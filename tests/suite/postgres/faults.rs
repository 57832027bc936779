//! Failed and slow statements, spoiled commits and wrong URLs.

use futures::future::join_all;
use recado_tests::*;

use super::relay::{Fault, Relay};
use super::{agent, replica};
use crate::script::*;

async fn clinic_behind_a_relay() -> (Clinic, Relay) {
    let database = Cluster::shared().create_database();
    let relay = Relay::to(&database);
    let launch = Launch::default().on(Storage::Postgres(database)).variable("database_url", &relay.url);
    (greeting(Clinic::with().server(launch.start().await)).await, relay)
}

#[tokio::test]
async fn a_refused_write_gives_5xx_keeps_nothing_and_logs_none_of_the_row() {
    let clinic = greeting(Clinic::with().server(replica(&Cluster::shared().create_database()).await)).await;
    let (body, database) = (clinic.ana().text_message("Me duele la muela"), clinic.server.database());
    database.rows("ALTER TABLE entries ADD CONSTRAINT no_room CHECK (false)");

    clinic.webhook(&body).await.expect(503);

    assert_eq!(["threads", "seen_messages"].map(|table| database.count(table)), [0, 0]);
    until("the log to give the cause", async || clinic.server.log().contains("no_room")).await;
    assert!(!clinic.server.log().contains("muela"));
    database.rows("ALTER TABLE entries DROP CONSTRAINT no_room");
    clinic.webhook(&body).await.expect(200);
    assert_eq!(clinic.ana().replies_once_idle().await, [GREETING]);
}

#[tokio::test]
async fn a_refused_write_neither_loses_nor_repeats_those_made_at_the_same_moment() {
    let clinic = greeting(Clinic::with().server(replica(&Cluster::shared().create_database()).await)).await;
    let (customers, database) = (crowd(&clinic, 24), clinic.server.database());
    database.rows("ALTER TABLE entries ADD CONSTRAINT no_room CHECK (text <> 'No cabe')");
    let cases: Vec<_> = customers.iter().zip([("Hola", 200), ("No cabe", 503)].into_iter().cycle()).collect();

    join_all(cases.iter().map(async |(customer, (text, status))| {
        clinic.webhook(&customer.text_message(text)).await.expect(*status);
    }))
    .await;

    for customer in customers.iter().step_by(2) {
        assert_eq!(customer.replies_once_idle().await, [GREETING]);
    }
    assert_eq!(["threads", "seen_messages", "entries"].map(|table| database.count(table)), [12, 12, 24]);
}

#[tokio::test]
async fn a_transaction_left_open_in_the_pool_is_neither_seen_nor_committed_by_the_next() {
    let (clinic, relay) = clinic_behind_a_relay().await;
    relay.spoil_commit_after("Half done", Fault::NeverSent);
    let abandoned = clinic.api.create("/v1/agents", agent("Half done")).await;
    assert!(relay.has_struck());

    clinic.api.get(&format!("/v1/agents/{}", abandoned["id"].text())).await.expect(404);
    clinic.api.create("/v1/agents", agent("Whole")).await;

    assert_eq!(column(&clinic.api.list("/v1/agents").await, "name")[1..], ["Whole"]);
}

#[tokio::test]
async fn a_checkpoint_whose_commit_is_never_answered_is_not_saved_again() {
    const REASON: &str = "Una muela rota";
    let (clinic, relay) = clinic_behind_a_relay().await;
    clinic.model.will([calls("book_visit", json!({"start": TUESDAY, "reason": REASON}))]);
    relay.spoil_commit_after(REASON, Fault::NeverAnswered);

    let replies = clinic.ana().asks("El martes a las 10").await;

    assert!(relay.has_struck());
    assert_eq!(replies, [GREETING]);
    assert!(clinic.erp.requests().is_empty());
    assert_eq!(clinic.ana().thread().await["needs_attention"], true);
}

#[tokio::test]
async fn a_url_that_does_not_work_is_explained_in_the_log_without_its_password() {
    let database = Cluster::shared().create_database();
    let place = format!("127.0.0.1:{}{}", database.url.port().unwrap(), database.url.path());
    let server = Launch::default().on(Storage::Postgres(database)).without_tick().start().await;
    for (url, cause) in [
        (format!("postgres://recado:hush-hush@{place}"), "password authentication failed"),
        (format!("postgres://recado:a@hush-hush@{place}"), "written as %40"),
        (format!("mysql://recado:hush-hush@{place}"), "must be postgres://"),
    ] {
        let earlier = server.log().len();
        server.restart_with(|launch| *launch = launch.clone().variable("database_url", &url)).await;

        let problem = server.anonymous().get("/healthz").await.expect(503);

        until(cause, async || server.log()[earlier..].contains(cause)).await;
        assert!(!format!("{problem} {}", server.log()).contains("hush"), "{}", server.log());
    }
}

#[tokio::test]
async fn a_database_on_a_private_address_is_reached_with_no_hole_in_the_block_list() {
    let launch = Launch::default().on(Storage::Postgres(Cluster::shared().create_database()));
    let server = launch.variable("allow_private_hosts", "").start().await;

    server.anonymous().get("/healthz").await.expect(200);

    assert_eq!(server.database().count("deployment WHERE probed_at IS NOT NULL"), 1);
}

#[tokio::test]
async fn a_turn_under_way_does_not_wait_behind_a_backlog_of_new_ones() {
    let clinic = greeting(Clinic::with().server(replica(&Cluster::shared().create_database()).await)).await;
    let (gate, database, ana) = (Gate::new(), clinic.server.database(), clinic.ana());
    clinic.model.will([says("Primera").after(&gate)]);
    ana.writes("Hola").await;
    gate.reached().await;
    // Until Ana's reply is stored, each new lease is slow, and notes that it came first.
    database.rows(
        "CREATE TABLE ahead (thread_id TEXT PRIMARY KEY);
         CREATE FUNCTION crawl() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
             IF NOT EXISTS (SELECT FROM entries WHERE text = 'Primera') THEN
                 INSERT INTO ahead VALUES (NEW.id) ON CONFLICT DO NOTHING;
                 PERFORM pg_sleep(1);
             END IF;
             RETURN NEW;
         END $$;
         CREATE TRIGGER crawl AFTER UPDATE ON threads FOR EACH ROW
             WHEN (OLD.leased_until IS NULL AND NEW.leased_until IS NOT NULL) EXECUTE FUNCTION crawl()",
    );
    let customers = crowd(&clinic, 16);
    // In one webhook, so that all their turns come due together.
    let entries: Vec<_> = customers.iter().map(|customer| customer.text_message("Hola")["entry"][0].take()).collect();
    clinic.webhook(merged(ana.text_message("Hola"), json!({"entry": entries}))).await.expect(200);
    until("the backlog to be under way", async || database.count("ahead") > 0).await;

    gate.open();

    until("Ana's reply", async || ana.replies().iter().any(|reply| reply == "Primera")).await;
    assert!(database.count("ahead") < customers.len(), "the reply was stored after the whole backlog");
}
