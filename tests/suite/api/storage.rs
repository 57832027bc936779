//! What the database keeps, and what it never holds in the clear.

use recado_tests::mocks::cloud::ACCESS_TOKEN;
use recado_tests::mocks::model::MODEL_KEY;
use recado_tests::*;

use super::{MASK, agent, configuration};

/// Fills every place that holds a secret, and gives all the secrets.
async fn plant_secrets(clinic: &Clinic) -> Vec<String> {
    let connection = json!({
        "name": "ERP", "base_url": clinic.erp.url,
        "auth": {"type": "basic", "username": "desk", "password": "password-8841"}, "headers": {"X-Key": "header-5512"},
    });
    assert_eq!(clinic.api.create("/v1/connections", connection).await["auth"]["password"], MASK);
    let endpoint = json!({"url": clinic.erp.url, "event_types": ["run.failed"]});
    let endpoint = clinic.api.create("/v1/webhook-endpoints", endpoint).await;
    // The answer that is remembered for a replay holds the new key.
    let key = clinic.api.with_header("idempotency-key", "key-1").create("/v1/keys", json!({})).await;
    let given = [MODEL_KEY, ACCESS_TOKEN, APP_SECRET, VERIFY_TOKEN, ERP_KEY, "password-8841", "header-5512", ADMIN_KEY];
    let issued = [&clinic.api_key, &clinic.tool_token, endpoint["secret"].text(), key["api_key"].text()];
    given.into_iter().chain(issued).map(String::from).collect()
}

async fn with_encryption_key(server: &Server, keys: &str) {
    server.restart_with(|launch| *launch = launch.clone().variable("encryption_key", keys)).await;
}

#[tokio::test]
async fn no_secret_is_in_a_response_the_log_or_the_database_files() {
    let clinic = Clinic::with().server(Server::private().await).open().await;
    let secrets = plant_secrets(&clinic).await;
    let misplaced =
        clinic.api.post("/v1/phone-numbers", json!({"number": "+34600000001", "config": ACCESS_TOKEN})).await;
    let responses = json!([configuration(&clinic).await, misplaced.expect(422)]).to_string();

    clinic.server.kill();
    let files = clinic.server.database().stored_text();
    assert!(files.contains(SYSTEM_PROMPT), "these are not the files that hold the data");
    let log = clinic.server.log();
    let request_log: String = log.lines().filter(|line| line.contains("request_id")).collect();
    for secret in &secrets {
        assert!(!responses.contains(secret), "{secret} is in a response");
        assert!(!files.contains(secret), "{secret} is in the database");
        // `recado up` tells its operator the admin key.
        assert!(!if secret == ADMIN_KEY { &request_log } else { &log }.contains(secret), "{secret} is in the log");
    }
}

#[tokio::test]
async fn a_restart_keeps_every_record_and_every_remembered_answer() {
    let clinic = Clinic::with().server(Server::private().await).open().await;
    plant_secrets(&clinic).await;
    let once = clinic.api.with_header("idempotency-key", "order-1");
    let (created, before) = (once.create("/v1/agents", agent("Second")).await, configuration(&clinic).await);

    clinic.server.restart().await;

    assert_eq!(once.create("/v1/agents", agent("Second")).await, created);
    assert_eq!(configuration(&clinic).await, before);
}

#[tokio::test]
async fn after_a_rekey_the_old_key_is_no_longer_needed() {
    let (old, new) = ("old-key-0123456789abcdef0123456789", "new-key-0123456789abcdef0123456789");
    let clinic = Clinic::with().server(Launch::default().variable("encryption_key", old).start().await).open().await;
    plant_secrets(&clinic).await;
    let before = configuration(&clinic).await;

    with_encryption_key(&clinic.server, new).await;
    let more_secrets = json!({"secrets": {"crm_key": "c-1"}});
    clinic.api.post(&format!("{}/secrets", clinic.binding_path()), more_secrets).await.expect(503);

    with_encryption_key(&clinic.server, &format!("{new},{old}")).await;
    assert!(clinic.server.admin().send("POST", "/v1/admin/rekey", "").await.expect(200)["rewritten"].number() >= 7.0);

    with_encryption_key(&clinic.server, new).await;
    assert_eq!(configuration(&clinic).await, before);
    clinic.api.with_header("idempotency-key", "key-1").create("/v1/keys", json!({})).await;
    clinic.model.will([calls("book_visit", json!({"start": "2027-03-09 10:00"})), says("Hasta pronto.")]);
    assert_eq!(clinic.ana().asks("El martes a las 10").await, ["Hasta pronto."]);
    assert_eq!(clinic.erp.requests_to("POST /bookings")[0].bearer(), Some(ERP_KEY));
}

#[tokio::test]
async fn a_database_from_a_newer_release_is_refused_and_left_as_it_is() {
    let clinic = Clinic::with().server(Server::private().await).open().await;
    let (server, before) = (&clinic.server, configuration(&clinic).await);
    let shift_format = async |by: i64| {
        server.kill();
        server.database().rows(&format!("UPDATE deployment SET format_version = format_version + {by}"));
        server.restart().await;
    };

    shift_format(1).await;
    server.anonymous().get("/healthz").await.expect(503);
    let problem = clinic.api.post("/v1/agents", agent("Second")).await.expect(503);
    assert!(!problem["detail"].text().contains("format"), "the cause is for the log only");
    until("the log to give the cause", async || server.log().contains("newer than this release")).await;

    shift_format(-1).await;
    assert_eq!(configuration(&clinic).await, before);
}

#[tokio::test]
async fn deleting_a_tenant_leaves_none_of_its_rows_and_all_of_anothers() {
    let server = Server::private().await;
    let (clinic, other) =
        (Clinic::with().server(server.clone()).open().await, Clinic::with().server(server.clone()).open().await);
    plant_secrets(&clinic).await;
    let before = configuration(&other).await;

    server.admin().delete(&format!("/v1/admin/tenants/{}", clinic.tenant_id)).await.expect(204);

    clinic.api.get("/v1/agents").await.expect(401);
    assert_eq!(configuration(&other).await, before);
    let database = server.database();
    let tables = database.tables_having("tenant_id");
    assert!(tables.len() >= 8, "{tables:?}");
    for table in tables {
        assert_eq!(database.count(&format!("{table} WHERE tenant_id = '{}'", clinic.tenant_id)), 0, "{table}");
    }
}
