//! What the old server does with a tenant that is exported.

use super::*;

async fn is_paused(clinic: &Clinic) -> bool {
    let tenant = clinic.server.admin().get(&format!("/v1/admin/tenants/{}", clinic.tenant_id)).await.expect(200);
    tenant["paused_at"].is_string()
}

#[tokio::test]
async fn an_export_lets_a_turn_end_then_refuses_messages_until_the_tenant_is_resumed() {
    let clinic = greeting(Clinic::with().server(Server::private().await)).await;
    let neighbour = greeting(Clinic::with().server(clinic.server.clone())).await;
    neighbour.cloud.add_number("2002");
    neighbour.set_number(json!({"phone_number_id": "2002", "app_secret": APP_SECRET})).await;
    let (ana, gate) = (clinic.ana(), Gate::new());
    clinic.model.will([says("Sí, abrimos.").after(&gate)]);
    ana.writes("¿Abren el sábado?").await;
    gate.reached().await;

    let meanwhile = async {
        let status = json!({"id": "wamid.none", "status": "read", "timestamp": "1", "recipient_id": ana.phone});
        let harmless = envelope("messages", json!({"statuses": [status]}));
        until("new work to be refused", async || clinic.webhook(&harmless).await.status == 503).await;
        gate.open();
    };
    let (desk, ()) = tokio::join!(export(&clinic), meanwhile);

    assert_eq!(ana.replies(), ["Sí, abrimos."]);
    let mut both = ana.text_message("Hola");
    let mut other = neighbour.ana().text_message("Hola")["entry"][0].take();
    other["changes"][0]["value"]["metadata"]["phone_number_id"] = json!("2002");
    both["entry"].as_array_mut().unwrap().push(other);
    assert_eq!(to_shared_webhook(&clinic.server, &both).await.expect(503)["code"], "paused");
    assert_eq!(neighbour.ana().receives(1).await, [GREETING]);
    assert_eq!(clinic.api.post("/v1/keys", json!({})).await.expect(503)["code"], "paused");
    clinic.server.admin().post("/v1/admin/rekey", json!({})).await.expect(200);
    desk.run("tenants").await.ok().says("paused");

    desk.run(&format!("tenants resume {}", clinic.tenant_slug)).await.ok();

    to_shared_webhook(&clinic.server, &both).await.expect(200);
    assert_eq!(ana.replies_once_idle().await, ["Sí, abrimos.", GREETING]);
    assert_eq!(neighbour.ana().replies_once_idle().await, [GREETING]);
}

#[tokio::test]
async fn only_a_finished_export_leaves_its_tenant_paused() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let open = async || greeting(Clinic::with().server(server.clone())).await;
    let (finished, silent, failed) = (open().await, open().await, open().await);
    let desk = export(&finished).await;
    begin_export(&finished).await;
    let silent_export = begin_export(&silent).await;

    desk.run(&format!("tenants export {} {FILE}", failed.tenant_slug)).await.exits(2).says("exists already");
    server.database().rows(&format!("UPDATE agents SET sealed_tool_token = '' WHERE id = '{}'", failed.agent_id));
    desk.run(&format!("tenants export {} other", failed.tenant_slug)).await.exits(2).says("No encryption_key opens");
    assert!(!desk.path("other").exists() && !is_paused(&failed).await);

    server.advance(SILENCE).await;
    until("both to be given up", async || server.database().count("timers WHERE kind = 'abandon_move'") == 0).await;
    assert_eq!(silent.ana().asks("Hola").await, [GREETING]);
    server.admin().post(&format!("/v1/admin/exports/{silent_export}/finish"), json!({})).await.expect(404);
    assert!(is_paused(&finished).await);
    desk.run(&format!("tenants delete {} --yes", finished.tenant_slug)).await.ok();
    desk.run(&import_to(&server)).await.ok();
    assert_eq!(finished.ana().asks("Hola").await, [GREETING]);
}

#[tokio::test]
async fn access_to_an_exported_tenant_can_be_taken_away() {
    let clinic = Clinic::with().server(Server::private().await).open().await;
    let (member, (key_id, key)) = (crate::people::join(&clinic, "desk").await, issue_key(&clinic, "inbox").await);
    export(&clinic).await;

    for (path, holder) in
        [(format!("/v1/users/{}", member.id), member.api), (format!("/v1/keys/{}", key_id.text()), key)]
    {
        holder.get("/v1/agent-threads").await.expect(200);
        clinic.api.delete(&path).await.expect(204);
        holder.get("/v1/agent-threads").await.expect(401);
    }
    assert!(is_paused(&clinic).await);
}
