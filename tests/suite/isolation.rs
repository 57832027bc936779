//! No tenant or stranger can hurt another tenant. These tests show order and outcome; `scripts/bench isolation` has
//! the speeds.

use std::cell::Cell;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;

use futures::future::join_all;
use recado_tests::*;

use crate::script::*;

const MIB: usize = 1 << 20;
const UNKNOWN_TENANT: &str = "/webhooks/whatsapp/ten_01a42502-0000-7000-8000-000000000000";

/// Two tenants of one server.
async fn neighbours(server: Arc<Server>) -> (Clinic, Clinic) {
    (greeting(Clinic::with().server(server.clone())).await, greeting(Clinic::with().server(server)).await)
}

fn rows_of(clinic: &Clinic, table: &str) -> usize {
    clinic.server.database().count(&format!("{table} WHERE tenant_id = '{}'", clinic.tenant_id))
}

fn messages(body: &mut Value) -> &mut Value {
    &mut body["entry"][0]["changes"][0]["value"]["messages"]
}

/// One webhook body with several new messages.
fn together(customer: &Customer, contents: impl IntoIterator<Item = Value>) -> Value {
    let mut body = customer.text_message("");
    *messages(&mut body) =
        contents.into_iter().map(|fields| messages(&mut customer.message(fields))[0].take()).collect();
    body
}

fn past_texts(customer: &Customer, count: usize) -> Vec<String> {
    (0..count).map(|n| format!("Mensaje {n} de {}", customer.phone)).collect()
}

fn history_sync(customers: &[Customer], each: usize) -> Value {
    let thread = |customer: &Customer| {
        let past =
            past_texts(customer, each).into_iter().map(|text| messages(&mut customer.text_message(&text))[0].take());
        json!({"id": customer.phone, "messages": Value::from_iter(past)})
    };
    let threads = Value::from_iter(customers.iter().map(thread));
    envelope("history", json!({"history": [{"metadata": {"phase": 0}, "threads": threads}]}))
}

async fn assert_synced(clinic: &Clinic, customers: &[Customer<'_>], each: usize) {
    until("the whole history", async || rows_of(clinic, "entries") >= customers.len() * each).await;
    for customer in customers {
        assert_eq!(column(&customer.transcript().await, "text"), past_texts(customer, each));
    }
    assert_eq!((clinic.model.call_count(), clinic.cloud.sent().len()), (0, 0));
}

#[tokio::test]
async fn a_history_sync_is_stored_whole_in_order_and_once_however_often_it_comes() {
    let clinic = Clinic::open().await;
    let customers = crowd(&clinic, 3);
    let sync = history_sync(&customers, 170);

    for response in join_all([clinic.webhook(&sync), clinic.webhook(&sync)]).await {
        response.expect(200);
    }
    assert_synced(&clinic, &customers, 170).await;

    clinic.webhook(&sync).await.expect(200);
    assert_synced(&clinic, &customers, 170).await;
}

#[tokio::test]
async fn a_history_sync_goes_in_slices_and_another_tenant_is_answered_before_the_last() {
    let (noisy, quiet) = neighbours(Server::private().await).await;
    let (customers, database) = (crowd(&noisy, 5), noisy.server.database());
    let (sync, last) = (history_sync(&customers, 200), past_texts(&customers[4], 200).remove(199));
    // The database refuses the last message, which keeps the sync unfinished for as long as the test needs.
    let (refuse, allow) = match database {
        Database::Sqlite(_) => (
            format!(
                "CREATE TRIGGER stop BEFORE INSERT ON entries WHEN NEW.text = '{last}' BEGIN SELECT RAISE(ABORT, 'stop'); END"
            ),
            "DROP TRIGGER stop",
        ),
        Database::Postgres(_) => (
            format!("ALTER TABLE entries ADD CONSTRAINT stop CHECK (text <> '{last}')"),
            "ALTER TABLE entries DROP CONSTRAINT stop",
        ),
    };
    database.rows(&refuse);

    let meanwhile = async {
        until("a part of the history to be stored", async || rows_of(&noisy, "entries") > 0).await;
        assert_eq!(quiet.ana().asks("Hola").await, [GREETING]);
    };
    tokio::join!(noisy.webhook(&sync), meanwhile);
    assert!(rows_of(&noisy, "entries") < 1000);

    database.rows(allow);
    noisy.webhook(&sync).await.expect(200);
    assert_synced(&noisy, &customers, 200).await;
}

#[tokio::test]
async fn on_postgres_webhooks_that_wait_for_their_tenants_lock_do_not_delay_anothers_booking() {
    let postgres = Cluster::shared().create_database();
    let (noisy, quiet) = neighbours(Launch::default().on(Storage::Postgres(postgres.clone())).start().await).await;
    assert_eq!(quiet.ana().asks("Hola").await, [GREETING]);
    quiet.model.will([books(), says(BOOKED)]);
    let (customers, returned) = (crowd(&noisy, 40), Cell::new(0));
    let lock = postgres.hold(&format!("SELECT pg_advisory_xact_lock(hashtextextended('{}', 0))", noisy.tenant_id));
    let waiters = "pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";

    let webhooks = customers.iter().map(async |customer| {
        let body = customer.text_message("Hola");
        let delivered = async || {
            let status = noisy.webhook(&body).await.status;
            returned.set(returned.get() + 1);
            status == 200
        };
        until("a 200", delivered).await
    });
    let meanwhile = async {
        until("a webhook to wait for the lock", async || noisy.server.database().count(waiters) > 0).await;
        quiet.ana().writes("El martes a las 10").await;
        assert_eq!(quiet.ana().receives(2).await, [GREETING, BOOKED]);
        assert_eq!(returned.get(), 0, "the booking had to wait until the other tenant's webhooks gave up");
        drop(lock);
    };
    tokio::join!(join_all(webhooks), meanwhile);

    assert_eq!(quiet.erp.requests_to("POST /bookings").len(), 1);
    assert_eq!(quiet.ana().thread().await["needs_attention"], false);
    for customer in &customers {
        assert_eq!(customer.receives(1).await, [GREETING]);
    }
}

#[tokio::test]
async fn a_tenant_with_thousands_of_rows_is_erased_whole() {
    let (large, other) = neighbours(Server::private().await).await;
    let (customers, database) = (crowd(&large, 250), large.server.database());
    large.webhook(history_sync(&customers, 10)).await.expect(200);
    until("the whole history", async || rows_of(&large, "entries") == 2500).await;
    large.ana().asks("Hola").await;
    other.ana().asks("Hola").await;
    let kept = other.ana().transcript().await;

    large.server.admin().delete(&format!("/v1/admin/tenants/{}", large.tenant_id)).await.expect(204);

    for table in database.tables_having("tenant_id") {
        assert_eq!(rows_of(&large, &table), 0, "{table}");
    }
    for table in database.tables_having("thread_id") {
        assert_eq!(database.count(&format!("{table} WHERE thread_id NOT IN (SELECT id FROM threads)")), 0, "{table}");
    }
    assert_eq!((database.count("tenants"), other.ana().transcript().await), (1, kept));
}

fn picture(clinic: &Clinic, mime_type: &str, bytes: usize) -> Value {
    let id = clinic.cloud.add_media(mime_type, b"\xff\xd8\xff\xe0".repeat(bytes / 4));
    json!({"type": "image", "image": {"id": id, "mime_type": mime_type, "caption": "Mi receta"}})
}

fn pictures_in(prompt: &Prompt) -> usize {
    let parts = prompt.body["messages"].items().iter().filter_map(|message| message["content"].as_array()).flatten();
    parts.filter(|part| part["type"] == "image_url").count()
}

#[tokio::test]
async fn a_picture_that_no_model_could_take_is_not_downloaded_and_its_caption_is_answered() {
    for (mime_type, bytes, usable) in
        [("image/jpeg", 100, 1), ("image/jpeg", 15 * MIB / 4 + 4, 0), ("image/tiff", 100, 0)]
    {
        let clinic = greeting(Clinic::with()).await;

        clinic.ana().sends(picture(&clinic, mime_type, bytes)).await;

        assert_eq!(clinic.ana().replies_once_idle().await, [GREETING]);
        let seen = pictures_in(&clinic.model.last_prompt());
        assert_eq!((clinic.cloud.downloads(), seen), (usable, usable), "{bytes} bytes of {mime_type}");
    }
}

#[tokio::test]
async fn one_tenants_photos_wait_their_turn_for_memory_and_anothers_photo_does_not() {
    let (noisy, quiet) = neighbours(Server::private().await).await;
    let (customers, gate) = (crowd(&noisy, 6), Gate::new());
    let held = gate.clone();
    noisy
        .model
        .thinks(move |prompt| says(if pictures_in(prompt) == 4 { GREETING } else { "Faltan fotos." }).after(&held));
    let photos = [(); 4].map(|()| picture(&noisy, "image/jpeg", 3 * MIB));

    for customer in &customers {
        noisy.webhook(together(customer, photos.clone())).await.expect(200);
    }
    gate.reached().await;
    quiet.ana().sends(picture(&quiet, "image/jpeg", MIB)).await;

    assert_eq!(quiet.ana().replies_once_idle().await, [GREETING]);
    assert_eq!(pictures_in(&quiet.model.last_prompt()), 1);
    assert!(noisy.cloud.downloads() < 24, "all the photos were in memory at once");

    gate.open();
    for customer in &customers {
        assert_eq!(customer.replies_once_idle().await, [GREETING]);
    }
}

#[tokio::test]
async fn tenants_that_fill_the_memory_for_files_do_not_shut_out_anothers_small_photo() {
    let server = Server::private().await;
    let (quiet, mut held) = (greeting(Clinic::with().server(server.clone())).await, Vec::new());
    for _ in 0..4 {
        let (noisy, gate) = (Clinic::with().server(server.clone()).open().await, Gate::new());
        noisy.model.always(says(GREETING).after(&gate));
        noisy
            .webhook(together(&noisy.ana(), [(); 4].map(|()| picture(&noisy, "image/jpeg", 2 * MIB))))
            .await
            .expect(200);
        gate.reached().await;
        held.push((noisy, gate));
    }

    quiet.ana().sends(picture(&quiet, "image/jpeg", MIB)).await;

    assert_eq!(quiet.ana().replies_once_idle().await, [GREETING]);
    assert_eq!(pictures_in(&quiet.model.last_prompt()), 1);
    held.iter().for_each(|(_, gate)| gate.open());
}

#[tokio::test]
async fn a_tenant_can_have_20_event_endpoints() {
    let clinic = Clinic::open().await;
    let add = async || clinic.api.post("/v1/webhook-endpoints", json!({"url": "https://desk.example/recado"})).await;
    for _ in 0..20 {
        add().await.expect(201);
    }

    assert_eq!(add().await.expect(409)["code"], "full");
}

#[tokio::test]
async fn a_thread_that_cannot_send_takes_no_more_than_100_messages() {
    let clinic = greeting(Clinic::with()).await;
    clinic.ana().asks("Hola").await;
    clinic.cloud.require_token("a-newer-token");
    for _ in 0..10 {
        clinic.ana().action("messages", json!({"text": "palabra ".repeat(5000)})).await.ok();
    }

    assert_eq!(clinic.ana().action("messages", json!({"text": "Una más"})).await.expect(409)["code"], "full");
}

/// The status given to a post that declares 4 MiB, and sends only so much of it.
async fn unfinished_post(server: &Server, path: &str, signed: bool, body: &str) -> u16 {
    let address = server.url().replace("http://", "");
    let signed =
        if signed { format!("x-hub-signature-256: {}\r\n", signature(APP_SECRET, b"")) } else { String::new() };
    let head = format!("host: {address}\r\ncontent-type: application/json\r\n{signed}content-length: {}", 4 * MIB);
    let mut stream = TcpStream::connect(&address).unwrap();
    stream.write_all(format!("POST {path} HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes()).unwrap();
    stream.set_nonblocking(true).unwrap();
    let mut line = *b"HTTP/1.1 000";
    let answered = async || stream.peek(&mut [0; 12]).is_ok_and(|length| length == 12);
    until(&format!("an answer to an unfinished post to {path}"), answered).await;
    stream.read_exact(&mut line).unwrap();
    String::from_utf8_lossy(&line[9..]).parse().unwrap()
}

#[tokio::test]
async fn a_post_that_is_unsigned_or_for_no_tenant_is_refused_before_its_body_is_sent() {
    let clinic = Clinic::open().await;

    for (path, signed) in [(&*clinic.webhook_path(), false), (UNKNOWN_TENANT, false), (UNKNOWN_TENANT, true)] {
        assert_eq!(unfinished_post(&clinic.server, path, signed, "").await, 401, "{path}, signed: {signed}");
    }
}

#[tokio::test]
async fn a_body_that_stops_coming_is_cut_off() {
    let clinic = greeting(Clinic::with()).await;

    assert_eq!(unfinished_post(&clinic.server, &clinic.webhook_path(), true, r#"{"entry": ["#).await, 408);

    assert_eq!(clinic.ana().asks("Hola").await, [GREETING]);
}

#[tokio::test]
async fn among_many_app_secrets_the_right_one_is_accepted_and_no_other() {
    let clinic = greeting(Clinic::with()).await;
    for n in 0..40 {
        clinic.add_number(&format!("1555000{n:04}"), &format!("2000{n:04}"), &format!("app-secret-{n}")).await;
    }
    let status = async |body: &Value, secret: &str| {
        let body = body.to_string();
        let api = clinic.server.anonymous().with_header("x-hub-signature-256", &signature(secret, body.as_bytes()));
        api.send("POST", &clinic.webhook_path(), body).await.status
    };
    let message = clinic.ana().text_message("Hola");
    let change = json!({"field": "account_update", "value": {"event": "VERIFIED_ACCOUNT"}});
    let account_event = json!({"object": "whatsapp_business_account", "entry": [{"id": "1", "changes": [change]}]});

    for (body, secret, expected) in [
        (&message, "nobody's secret", 401),
        (&message, "app-secret-7", 401),
        (&message, APP_SECRET, 200),
        (&account_event, "nobody's secret", 401),
        (&account_event, APP_SECRET, 200),
        (&account_event, "app-secret-9", 200),
        (&account_event, "app-secret-39", 200),
    ] {
        assert_eq!(status(body, secret).await, expected, "{secret} on {body}");
    }
    assert_eq!(clinic.ana().replies_once_idle().await, [GREETING]);
}

/// A receiver of `message.received`, and its endpoint's id.
async fn subscribe(clinic: &Clinic, answer: Answer) -> (Endpoint, String) {
    let receiver = Endpoint::start();
    receiver.on("POST /events", answer);
    let endpoint = json!({"url": format!("{}/events", receiver.url), "event_types": ["message.received"]});
    (receiver, clinic.api.create("/v1/webhook-endpoints", endpoint).await["id"].text().into())
}

#[tokio::test]
async fn a_dead_endpoints_backlog_keeps_no_healthy_endpoint_from_its_events() {
    let (noisy, quiet) = neighbours(Server::private().await).await;
    let (dead, dead_id) = subscribe(&noisy, Answer::never()).await;
    let healthy = [subscribe(&noisy, Answer::status(204)).await.0, subscribe(&quiet, Answer::status(204)).await.0];
    let (database, long_ago) = (noisy.server.database(), (noisy.server.now() - 2 * HOUR) * 1000);
    database.rows(&format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 10000000 UNION ALL SELECT n + 1 FROM numbers WHERE n < 10002999)
         INSERT INTO events (id, tenant_id, type, properties, created_at)
         SELECT 'evt_00' || substr(CAST(n AS TEXT), 3) || '-0000-7000-8000-000000000000', '{}', 'message.received', '{{}}', {long_ago}
         FROM numbers",
        noisy.tenant_id
    ));
    database.rows(&format!(
        "INSERT INTO event_deliveries (event_id, endpoint_id, attempts, wake_at)
         SELECT id, '{dead_id}', 0, created_at FROM events WHERE id LIKE 'evt_00%'"
    ));
    noisy.ana().asks("Hola").await;
    dead.receives(1).await;

    noisy.ana().asks("Hola").await;
    quiet.ana().asks("Hola").await;

    assert_eq!((healthy[0].receives(2).await.len(), healthy[1].receives(1).await.len()), (2, 1));
    assert!(dead.requests().len() < 3000, "the healthy endpoints waited for the whole backlog");
}

#[tokio::test]
async fn an_endpoint_secret_that_cannot_be_decrypted_stops_only_that_endpoint_and_is_reported() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let (noisy, quiet) = neighbours(server.clone()).await;
    let (broken, broken_id) = subscribe(&noisy, Answer::status(204)).await;
    let healthy = [subscribe(&noisy, Answer::status(204)).await.0, subscribe(&quiet, Answer::status(204)).await.0];
    let (database, this) = (server.database(), format!("WHERE id = '{broken_id}'"));
    let sealed = database.rows(&format!("SELECT sealed_secret FROM webhook_endpoints {this}")).remove(0);
    let seal = |secret: &str| database.rows(&format!("UPDATE webhook_endpoints SET sealed_secret = '{secret}' {this}"));
    let warned = async || {
        let health = server.anonymous().get("/healthz").await.expect(200);
        health["warnings"].as_array().is_some_and(|warnings| !warnings.is_empty())
    };
    assert!(!warned().await);
    seal(&"A".repeat(sealed.len()));

    for clinic in [&noisy, &noisy, &quiet] {
        clinic.ana().asks("Hola").await;
    }

    assert_eq!((healthy[0].receives(2).await.len(), healthy[1].receives(1).await.len()), (2, 1));
    until("a warning from /healthz", &warned).await;
    assert!(broken.requests().is_empty());

    seal(&sealed);
    server.advance(61).await;

    assert_eq!(broken.receives(2).await.len(), 2);
    until("the warning to go", async || !warned().await).await;
}

fn long_text(ending: &str) -> String {
    "Quería saber si tienen algún hueco para una limpieza. ".repeat(64_000 / 56) + ending
}

#[tokio::test]
async fn forty_long_texts_from_one_contact_are_all_stored_and_get_an_answer_or_a_flag() {
    let clinic = greeting(Clinic::with().server(Server::private().await)).await;
    let (ana, texts) = (clinic.ana(), Vec::from_iter((0..40).map(|n| long_text(&format!("Parte {n}")))));

    let contents = texts.iter().map(|text| json!({"type": "text", "text": {"body": text}}));
    clinic.webhook(together(&ana, contents)).await.expect(200);

    until("all the texts", async || rows_of(&clinic, "entries") >= 40).await;
    ana.idle().await;
    assert!(
        column(&ana.entries("CUSTOMER").await, "text") == texts,
        "the texts were not all stored, whole and in order"
    );
    let answered = ana.transcript().await.last().unwrap()["source"] != "CUSTOMER";
    assert!(answered || ana.thread().await["needs_attention"] == true);
}

#[tokio::test]
async fn an_emergency_at_the_end_of_a_long_text_still_mutes() {
    let clinic = Clinic::open().await;

    assert_eq!(clinic.ana().asks(&long_text("No puedo respirar")).await, [notice("urgency")]);

    assert_muted(&clinic.ana(), "handoff", Some("urgency"), true).await;
}
