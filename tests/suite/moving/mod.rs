//! Moving a tenant between servers.

mod contents;
mod failures;
mod journey;
mod pausing;

use std::sync::Arc;

use recado_tests::*;

use crate::cli::Desk;
use crate::script::*;

const FILE: &str = "clinic.recado";
const OTHER_ADMIN_KEY: &str = "admin-key-of-the-other-server-0123456789";
const KEY: &str = "00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff";
/// Long enough for the server to give up on an export or import.
const SILENCE: i64 = 180;

fn postgres() -> Storage {
    Storage::Postgres(Cluster::shared().create_database())
}

/// Its encryption key is its own.
fn other_server() -> Launch {
    Launch::default().variable("encryption_key", "encryption-key-of-the-other-server")
}

fn operator(server: &Server) -> Desk {
    Desk::with_key(server, "").set("RECADO_ADMIN_KEY", ADMIN_KEY)
}

/// Gives a terminal that has the file and its passphrase.
async fn export(clinic: &Clinic) -> Desk {
    let desk = operator(&clinic.server);
    let ran = desk.run(&format!("tenants export {} {FILE}", clinic.tenant_slug)).await.ok().says("PAUSED");
    desk.set("RECADO_PASSPHRASE", ran.out.trim())
}

fn import_to(server: &Server) -> String {
    format!("tenants import {FILE} --url {}", server.url())
}

/// From now on its customers and staff talk to that server. Gives the one before.
fn follow(clinic: &mut Clinic, server: &Arc<Server>) -> Arc<Server> {
    clinic.api = server.with_key(&clinic.api_key);
    std::mem::replace(&mut clinic.server, server.clone())
}

async fn begin_export(clinic: &Clinic) -> String {
    clinic.server.admin().create("/v1/admin/exports", json!({"tenant_id": clinic.tenant_id})).await["id"].text().into()
}

/// The export's id, and its parts under [`KEY`].
async fn exported_parts(clinic: &Clinic) -> (String, Vec<String>) {
    let (id, mut parts, mut cursor) = (begin_export(clinic).await, Vec::new(), Value::Null);
    while parts.is_empty() || !cursor.is_null() {
        let wanted = json!({"key": KEY, "cursor": cursor});
        let mut read = clinic.server.admin().post(&format!("/v1/admin/exports/{id}/parts"), wanted).await.expect(200);
        parts.push(read["part"].text().into());
        cursor = read["next_cursor"].take();
    }
    (id, parts)
}

async fn to_shared_webhook(server: &Server, body: &Value) -> Response {
    let path = if body["object"] == "page" { "/webhooks/messenger" } else { "/webhooks/whatsapp" };
    let body = body.to_string();
    let signed = server.anonymous().with_header("x-hub-signature-256", &signature(APP_SECRET, body.as_bytes()));
    signed.send("POST", path, body).await
}

#[tokio::test]
async fn the_operator_invites_a_user_and_makes_them_a_new_link() {
    let clinic = Clinic::open().await;
    let (desk, slug) = (operator(&clinic.server), &clinic.tenant_slug);

    let invitation = desk.run(&format!("tenants invite {slug} Desk@example.com --role desk")).await.ok().out;
    let reset = desk.run(&format!("tenants reset-password {slug} DESK@example.com")).await.ok().out;

    assert!(invitation != reset && [&invitation, &reset].iter().all(|link| url::Url::parse(link.trim()).is_ok()));
    let users = clinic.api.list("/v1/users").await;
    assert_eq!((column(&users, "email"), column(&users, "role")), (vec!["desk@example.com"], vec!["desk"]));
    desk.run(&format!("tenants users {slug}")).await.ok().says("invited");
    desk.run(&format!("tenants reset-password {slug} other@example.com")).await.exits(2).says("has no user");
}
