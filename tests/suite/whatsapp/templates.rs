use super::*;

fn path(clinic: &Clinic) -> String {
    format!("{}/templates", clinic.number_path())
}

#[tokio::test]
async fn a_template_is_created_followed_previewed_and_sent() {
    let clinic = Clinic::open().await;
    assert_invalid(clinic.api.get(&path(&clinic)).await, "config.account_id", "must be set");
    clinic.set_number(json!({"account_id": ACCOUNT_ID})).await;
    let design = json!({
        "name": "listo", "language": "es-ar", "header": "Óptica", "body": "Hola {{nombre}}, tu pedido {{pedido}} está listo.",
        "examples": ["Ana", "A-1"], "footer": "Gracias", "buttons": ["Voy"],
    });
    let created = clinic.api.create(&path(&clinic), design.clone()).await;
    assert_eq!((&created["status"], &created["variables"]), (&json!("pending"), &json!(["nombre", "pedido"])));
    assert_eq!(clinic.api.post(&path(&clinic), design).await.expect(422)["code"], "template_refused");
    let template = json!({"name": "listo", "language": "es_AR", "parameters": ["{{pedido}}", "B-2"]});
    let send = async || clinic.writes_first(json!({"contact": ANA, "template": template})).await;
    assert_invalid(send().await, "template.name", "is pending");

    clinic.cloud.set_template_status("listo", "APPROVED");
    let change = json!({
        "event": "APPROVED", "message_template_id": created["id"].text().parse::<u64>().unwrap(), "message_template_name": "listo",
        "message_template_language": "es-AR", "reason": "NONE",
    });
    let entry = json!({"id": ACCOUNT_ID, "changes": [{"field": "message_template_status_update", "value": change}]});
    for _ in 0..2 {
        clinic.webhook(json!({"object": "whatsapp_business_account", "entry": [entry]})).await.expect(200);
    }

    let [event] = clinic.events("template.status_changed").await.try_into().unwrap();
    assert_eq!([&event["properties"]["previous_status"], &event["properties"]["status"]], ["pending", "approved"]);
    let text = "Óptica\n\nHola {{pedido}}, tu pedido B-2 está listo.\n\nGracias";
    assert_eq!(
        clinic.api.post(&format!("{}/preview", path(&clinic)), json!({"template": template})).await.expect(200)["text"],
        text
    );
    assert_eq!(send().await.expect(201)["text"], text);
    assert_eq!(clinic.ana().receives(1).await, ["listo"]);
}

#[tokio::test]
async fn the_list_has_every_page_of_metas_and_follows_it_with_no_webhook() {
    let clinic = Clinic::open().await;
    add_reminder_template(&clinic).await;
    for place in 0..60 {
        clinic.cloud.add_template(json!({"name": format!("t{place}"), "status": "PENDING", "components": []}));
    }
    assert_eq!(clinic.api.list(&format!("{}?limit=17", path(&clinic))).await.len(), 61);
    clinic.cloud.set_template_status("t7", "REJECTED");

    assert_eq!(column(&clinic.api.list(&format!("{}?status=REJECTED", path(&clinic))).await, "name"), ["t7"]);
    assert_eq!(clinic.events("template.status_changed").await.len(), 1);
    clinic.cloud.require_token("another");
    assert_eq!(clinic.api.get(&path(&clinic)).await.expect(502)["code"], "channel_error");
}

#[tokio::test]
async fn values_are_checked_before_anything_is_sent() {
    let clinic = Clinic::open().await;
    add_reminder_template(&clinic).await;
    clinic.cloud.add_template(json!({"name": "foto", "components": [{"type": "HEADER", "format": "IMAGE"}, {"type": "BODY", "text": "Mirá"}]}));
    for (template, field, cause) in [
        (reminder(json!(["Ana", "martes"])), "template.parameters", "was given 2"),
        (reminder(json!({"1": "a", "2": "b", "x": "c"})), "template.parameters", "has none for 3"),
        (reminder(json!(["a".repeat(1020), "b", "c"])), "template.parameters", "1024"),
        (merged(any_reminder(), json!({"language": "en"})), "template.language", "has: es"),
        (merged(any_reminder(), json!({"name": "record"})), "template.name", "none of the number's"),
        (json!({"name": "foto", "language": "es"}), "template.components", "one image"),
    ] {
        assert_invalid(clinic.writes_first(json!({"contact": ANA, "template": template})).await, field, cause);
    }
    assert!(clinic.cloud.attempts().is_empty());
}

#[tokio::test]
async fn a_design_that_meta_would_refuse_does_not_reach_it() {
    let clinic = Clinic::open().await;
    clinic.set_number(json!({"account_id": ACCOUNT_ID})).await;
    for (fields, field, cause) in [
        (json!({"name": "Mi Plantilla"}), "name", "lower-case"),
        (json!({"body": "{{1}}, hola"}), "body", "open or close"),
        (json!({"body": "Hola {{1}}."}), "body", "open or close"),
        (json!({"body": "Hola {{2}} y chau"}), "body", "no gap"),
        (json!({"examples": []}), "examples", "one example"),
        (json!({"buttons": ["Sí", "Sí"]}), "buttons", "different labels"),
        (json!({"footer": "x".repeat(61)}), "footer", "60"),
        (json!({"category": "spam"}), "category", "utility"),
        (json!({"body": null}), "body", "one body"),
    ] {
        let design =
            merged(json!({"name": "hola", "language": "es", "body": "Hola {{1}}, pasá", "examples": ["Ana"]}), fields);
        assert_invalid(clinic.api.post(&path(&clinic), design).await, field, cause);
    }
    assert!(clinic.cloud.calls().is_empty());
}

#[tokio::test]
async fn staff_send_an_approved_template_once_the_window_has_closed() {
    let clinic = Clinic::open().await;
    add_reminder_template(&clinic).await;
    clinic.cloud.add_template(json!({"name": "nuevo", "status": "PENDING", "components": []}));
    let (ana, (_, desk)) = (clinic.ana(), issue_key(&clinic, "inbox").await);
    ana.sends(
        json!({"type": "text", "text": {"body": "Hola"}, "timestamp": (clinic.server.now() - 2 * DAY).to_string()}),
    )
    .await;
    let thread = ana.thread_path().await;

    assert_invalid(desk.post(&format!("{thread}/messages"), json!({"text": "Hola"})).await, "text", "template");
    assert_eq!(column(&desk.list(&format!("{thread}/templates")).await, "name"), ["recordatorio"]);
    let entry = desk.create(&format!("{thread}/messages"), json!({"template": any_reminder()})).await;

    assert_eq!([&entry["source"], &entry["text"]], ["HUMAN_API", "Hola Ana, te esperamos el martes a las 10:00."]);
    assert_eq!(ana.receives(1).await, ["recordatorio"]);
}
