use super::*;

async fn console(server: &Server) -> Api {
    session(server, server.admin().post("/v1/admin/sessions", json!({})).await)
}

async fn enter(clinic: &Clinic, console: &Api) -> Api {
    session(&clinic.server, console.post(&format!("/v1/admin/tenants/{}/enter", clinic.tenant_id), json!({})).await)
}

#[tokio::test]
async fn a_session_ends_with_a_sign_out_its_user_or_its_key_and_so_do_its_notifications() {
    let clinic = Clinic::open().await;
    let (server, key) = (&clinic.server, clinic.api.create("/v1/keys", json!({"role": "inbox"})).await);
    let by_key = async || session(server, sign_in(server, json!({"key": key["api_key"]})).await);
    let (leaving, revoked, removed) = (by_key().await, by_key().await, join(&clinic, "desk").await);
    for (place, holder) in [&leaving, &revoked, &removed.api].into_iter().enumerate() {
        let endpoint = json!({"endpoint": format!("{}/push/{place}", clinic.erp.url)});
        holder.create("/v1/push-subscriptions", merged(crate::desk::subscription(&clinic), endpoint)).await;
        holder.get("/v1/agents").await.expect(403);
    }
    let standing = async || {
        let alive = [is_alive(&leaving).await, is_alive(&revoked).await, is_alive(&removed.api).await];
        (alive, clinic.api.list("/v1/push-subscriptions").await.len())
    };

    leaving.delete("/v1/sessions/current").await.expect(204);
    assert_eq!(standing().await, ([false, true, true], 2));
    clinic.api.delete(&format!("/v1/keys/{}", key["id"].text())).await.expect(204);
    assert_eq!(standing().await, ([false, false, true], 1));
    clinic.api.delete(&format!("/v1/users/{}", removed.id)).await.expect(204);
    assert_eq!(standing().await, ([false; 3], 0));
    sign_in(server, json!({"email": removed.email, "password": PASSWORD})).await.expect(401);
}

#[tokio::test]
async fn a_session_lasts_while_it_is_used_and_the_operators_ends_sooner() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = Clinic::with().server(server.clone()).open().await;
    let (busy, idle, console) = (join(&clinic, "desk").await, join(&clinic, "desk").await, console(&server).await);
    let inside = enter(&clinic, &console).await;

    server.advance(11 * HOUR).await;
    assert!(is_alive(&inside).await);
    server.advance(11 * HOUR).await;
    console.get("/v1/admin/overview").await.expect(200);
    server.advance(20 * DAY).await;
    assert!(is_alive(&busy.api).await && !is_alive(&inside).await);
    console.get("/v1/admin/overview").await.expect(401);
    server.advance(10 * DAY).await;

    assert!(is_alive(&busy.api).await && !is_alive(&idle.api).await);
    until("the ended sessions to be swept", async || server.database().count("sessions") == 1).await;
}

#[tokio::test]
async fn the_operator_enters_on_the_record_and_leaves_with_the_console_or_its_key() {
    let server = Server::private().await;
    let clinic = Clinic::with().server(server.clone()).open().await;
    let (first, second) = (console(&server).await, console(&server).await);
    let (inside, staying) = (enter(&clinic, &first).await, enter(&clinic, &second).await);

    let me = inside.get("/v1/me").await.expect(200);
    assert_eq!(
        (&me["actor"], me["acts_as"].text(), &me["key_id"]),
        (&json!({"id": "operator", "name": null}), "owner", &Value::Null)
    );
    assert_eq!(
        Vec::from_iter(clinic.events("tenant.entered").await.iter().map(|event| &event["actor"])),
        [&me["actor"]; 2]
    );
    // Neither kind of session is the other, or can make one that would outlive it.
    assert!(!is_alive(&first).await);
    inside.get("/v1/admin/tenants").await.expect(401);
    first.post("/v1/admin/sessions", json!({})).await.expect(401);
    sign_in(&server, json!({"key": join(&clinic, "desk").await.token})).await.expect(401);

    first.delete("/v1/sessions/current").await.expect(204);
    assert!(!is_alive(&inside).await && is_alive(&staying).await);
    server
        .restart_with(|launch| *launch = launch.clone().variable("admin_key", "the-operators-next-key-0123456789"))
        .await;
    assert!(!is_alive(&staying).await);
    second.get("/v1/admin/tenants").await.expect(401);
}

#[tokio::test]
async fn a_new_role_holds_at_once_and_the_only_owner_cannot_step_down() {
    let clinic = Clinic::open().await;
    let (owner, other) = (join(&clinic, "owner").await, join(&clinic, "builder").await);
    let make =
        async |member: &Member, role| owner.api.patch(&format!("/v1/users/{}", member.id), json!({"role": role})).await;
    invite(&clinic, "not-yet@clinic.example", "owner").await;

    assert_eq!(make(&owner, "desk").await.expect(409)["code"], "last_owner");
    owner.api.delete(&format!("/v1/users/{}", owner.id)).await.expect(409);
    other.api.get("/v1/users").await.expect(403);
    make(&other, "owner").await.expect(200);
    other.api.get("/v1/users").await.expect(200);
    make(&owner, "desk").await.expect(200);
    owner.api.get("/v1/agents").await.expect(403);
}
