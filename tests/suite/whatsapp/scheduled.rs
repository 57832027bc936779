use super::*;

async fn schedule(clinic: &Clinic, seconds: i64, fields: Value) -> Response {
    let message = json!({"contact": ANA, "template": any_reminder(), "send_at": time_in(clinic, seconds)});
    clinic.writes_first(merged(message, fields)).await
}

#[tokio::test]
async fn a_message_goes_at_its_time_even_at_night_and_its_key_replaces_the_earlier_one() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = greeting(Clinic::with().server(server).params(json!({"timezone": ZONE}))).await;
    add_reminder_template(&clinic).await;
    let (ana, bruno) = (clinic.ana(), clinic.customer("+34 600 000 001"));

    let first = schedule(&clinic, HOUR, json!({"key": "visit-7", "contact": "+34 600 000 001"})).await.expect(201);
    let second = schedule(&clinic, 11 * HOUR, json!({"key": "visit-7", "context": {"visit": "V-7"}})).await.expect(201);
    let deleted = schedule(&clinic, 2 * HOUR, json!({})).await.expect(201);
    let path = |message: &Value| format!("/v1/scheduled-messages/{}", message["id"].text());
    clinic.api.delete(&path(&deleted)).await.expect(204);

    assert_eq!(second["text"], "Hola Ana, te esperamos el martes a las 10:00.");
    assert_eq!(clinic.api.list("/v1/scheduled-messages?contact=%2B541155550100").await, std::slice::from_ref(&second));
    assert_eq!(clinic.api.get(&path(&first)).await.expect(200)["reason"], "replaced");
    clinic.api.get(&path(&deleted)).await.expect(404);
    go_to(&clinic, second["send_at"].text()).await;
    assert_eq!((templates_to(&ana), templates_to(&bruno)), (vec!["Ana|martes|10:00".to_owned()], vec![]));
    assert_eq!(clinic.api.delete(&path(&second)).await.expect(409)["code"], "already_sent");
    ana.asks("¿Qué turno?").await;
    assert!(
        clinic.model.last_prompt().mentions("V-7") && clinic.model.last_prompt().mentions("te esperamos el martes")
    );
}

#[tokio::test]
async fn the_window_and_the_expiry_are_judged_when_its_time_comes() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = greeting(Clinic::with().server(server)).await;
    let ana = clinic.ana();
    ana.asks("Hola").await;
    schedule(&clinic, HOUR, json!({"template": null, "text": "Ya abrimos."})).await.expect(201);
    schedule(&clinic, HOUR, json!({"expires_at": time_in(&clinic, HOUR + 60)})).await.expect(201);
    schedule(&clinic, 30 * HOUR, json!({"template": null, "text": "Tarde."})).await.expect(201);

    go_to(&clinic, "2027-03-08T14:00:00Z").await;
    go_to(&clinic, "2027-03-09T19:00:00Z").await;

    assert_eq!(ana.replies(), [GREETING, "Ya abrimos."]);
    assert_eq!(column(&scheduled(&clinic, "dropped").await, "reason"), ["too_late"]);
    assert!(is_flagged(&ana, "send_failed").await);
}

#[tokio::test]
async fn mistakes_are_refused_when_it_is_scheduled() {
    let clinic = Clinic::open().await;
    add_reminder_template(&clinic).await;
    assert_invalid(schedule(&clinic, -HOUR, json!({})).await, "send_at", "in the past");
    assert_invalid(schedule(&clinic, 800 * DAY, json!({})).await, "send_at", "two years");
    assert_invalid(schedule(&clinic, HOUR, json!({"send_at": "tomorrow"})).await, "send_at", "RFC 3339");
    assert_invalid(schedule(&clinic, HOUR, json!({"expires_at": time_in(&clinic, 60)})).await, "expires_at", "after");
    assert_invalid(
        schedule(&clinic, HOUR, json!({"template": reminder(json!(["Ana"]))})).await,
        "template.parameters",
        "{{3}}",
    );
    assert_invalid(schedule(&clinic, HOUR, json!({"template": null, "text": "a ".repeat(3000)})).await, "text", "4096");
    assert!(clinic.threads().await.is_empty());

    for _ in 0..100 {
        schedule(&clinic, DAY, json!({})).await.expect(201);
    }
    assert_eq!(schedule(&clinic, DAY, json!({})).await.expect(409)["code"], "full");
    assert_eq!(clinic.api.list("/v1/scheduled-messages?limit=7").await.len(), 100);
}

#[tokio::test]
async fn erasing_a_contact_takes_what_was_scheduled_and_a_number_is_not_deleted_under_it() {
    let clinic = Clinic::with().server(Server::private().await).open().await;
    schedule(&clinic, DAY, json!({"context": "Endodoncia"})).await.expect(201);
    clinic.api.patch(&clinic.binding_path(), json!({"scope": "tenant", "phone_number_id": null})).await.expect(200);
    assert!(clinic.api.delete(&clinic.number_path()).await.expect(409)["detail"].text().contains("scheduled"));

    clinic.api.delete(&clinic.ana().thread_path().await).await.expect(204);

    assert_eq!(tables_with(&clinic, "Endodoncia"), NOTHING);
    clinic.api.delete(&clinic.number_path()).await.expect(204);
}

/// The store's own times show the pace, however slow the machine is.
#[tokio::test]
async fn a_backlog_leaves_at_half_of_the_numbers_limit() {
    let clinic = Clinic::open().await;
    clinic.set_number(json!({"messages_per_second": 20})).await;
    let customers = crowd(&clinic, 24);
    for customer in &customers {
        schedule(&clinic, 0, json!({"contact": format!("+{}", customer.phone)})).await.expect(201);
    }
    settle(&clinic).await;

    let mut times = Vec::new();
    for customer in &customers {
        assert_eq!(templates_to(customer).len(), 1);
        times.push(
            customer.transcript().await[0]["recorded_at"].text().parse::<jiff::Timestamp>().unwrap().as_millisecond(),
        );
    }
    times.sort_unstable();
    assert!(times.windows(13).all(|thirteen| thirteen[12] - thirteen[0] >= 1000), "{times:?}");
}

#[tokio::test]
async fn deleting_a_binding_drops_its_messages_and_a_numbers_id_can_change() {
    let clinic = Clinic::open().await;
    clinic
        .writes_first(json!({"contact": ANA, "template": any_reminder(), "send_at": time_in(&clinic, DAY)}))
        .await
        .expect(201);

    clinic.api.delete(&clinic.binding_path()).await.expect(204);

    assert_eq!(column(&scheduled(&clinic, "dropped").await, "reason"), ["switched_off"]);
    for config in [json!({"phone_number_id": "4401"}), json!({"phone_number_id": "4402", "app_secret": APP_SECRET})] {
        assert_eq!(clinic.set_number(config.clone()).await["config"]["phone_number_id"], config["phone_number_id"]);
    }
}
