use super::*;

const MONDAY_NIGHT: &str = "2027-03-08T02:00:00Z";

/// It pages at once while closed, tells the desk while open, and calls the doctor after ten minutes.
async fn on_call_at(time: &str) -> Option<Clinic> {
    let clinic = greeting(Clinic::with().server(Server::at(time).await?).params(office_hours())).await;
    add_pager(&clinic, "pager", json!({"reasons": ["urgency"], "when": "closed"})).await;
    add_pager(&clinic, "desk", json!({"when": "open"})).await;
    add_pager(&clinic, "doctor", json!({"reasons": ["urgency"], "after_minutes": 10})).await;
    Some(clinic)
}

#[tokio::test]
async fn an_emergency_at_night_is_paged_and_escalates_once_across_a_kill() {
    let Some(clinic) = on_call_at(MONDAY_NIGHT).await else { return };
    let ana = clinic.ana();

    assert_eq!(ana.asks(EMERGENCY).await, [notice("urgency")]);
    ana.writes("¡No respira, ayuda, es una emergencia!").await;

    let told = alerts_are(&ana, &["delivered", "scheduled"]).await;
    assert_eq!((told[0]["name"].text(), &told[0]["to"]), ("pager", &json!({"tool": "pager"})));
    let link = format!("{}/portal/inbox/{}", clinic.server.url(), ana.thread().await["id"].text());
    let page = json!({"reason": "urgency", "contact": "Ana Prueba +5491155550100", "text": EMERGENCY, "link": link});
    assert_eq!(pages(&clinic, "pager"), std::slice::from_ref(&page));
    assert!(pages(&clinic, "doctor").is_empty());

    clinic.server.advance(11 * 60).await;
    alerts_are(&ana, &["delivered", "delivered"]).await;
    clinic.server.advance(HOUR).await;
    clinic.server.tick().await;
    ana.idle().await;

    assert_eq!(pages(&clinic, "doctor"), [page]);
    assert_eq!([pages(&clinic, "pager").len(), pages(&clinic, "desk").len()], [1, 0]);
    assert_eq!(ana.events("alert.delivered").await.len(), 2);
}

#[tokio::test]
async fn one_tick_is_enough_for_an_alert_that_a_crash_left_unsent() {
    let launch = Launch::default().variable("timer_mode", "external").without_tick();
    let clinic = Clinic::with().server(launch.start().await).open().await;
    add_pager(&clinic, "pager", json!({"reasons": ["urgency"]})).await;
    let gate = Gate::new();
    clinic.erp.once("POST /pager", Answer::ok(json!({})).after(&gate));
    clinic.ana().writes(EMERGENCY).await;
    clinic.server.tick().await;
    gate.reached().await;

    if on_spin() {
        return skip("Spin has no --clock-offset");
    }
    clinic.server.advance(30).await;
    clinic.server.tick().await;

    alerts_are(&clinic.ana(), &["delivered"]).await;
    let keys = Vec::from_iter(
        clinic.erp.requests_to("POST /pager").iter().map(|page| page.header("idempotency-key").unwrap().to_owned()),
    );
    assert!(keys.len() == 2 && keys[0] == keys[1], "{keys:?}");
}

#[tokio::test]
async fn nothing_escalates_once_somebody_has_acted_but_merely_reading_is_not_acting() {
    let Some(clinic) = on_call_at(MONDAY_NIGHT).await else { return };
    let customers = crowd(&clinic, 6);
    for customer in &customers {
        customer.asks(EMERGENCY).await;
        alerts_are(customer, &["delivered", "scheduled"]).await;
    }

    staff_reply(&customers[0], "Ya lo llamamos").await;
    customers[1].hears_from_staff("Ya lo llamamos").await;
    clinic.api.patch(&customers[2].thread_path().await, json!({"needs_attention": false})).await.expect(200);
    reactivate(&customers[3]).await;
    mute(&customers[4]).await;
    clinic.api.patch(&customers[5].thread_path().await, json!({"read": true})).await.expect(200);
    clinic.server.advance(11 * 60).await;

    alerts_are(&customers[5], &["delivered", "delivered"]).await;
    for customer in &customers[..5] {
        alerts_are(customer, &["delivered", "cancelled"]).await;
    }
    assert_eq!(column(&pages(&clinic, "doctor"), "contact"), ["Ana Prueba +34600000005"]);
}

#[tokio::test]
async fn by_day_the_desk_is_told_of_each_reason_and_a_rehearsal_tells_nobody() {
    let Some(clinic) = on_call_at("2027-03-08T10:00:00Z").await else { return };
    let ana = clinic.ana();
    let rehearsal = json!({"contact": "x", "text": EMERGENCY, "live_tools": false});
    let rehearsed = clinic.api.post(&format!("{}/chat", clinic.binding_path()), rehearsal).await.ok();

    hand_off(&clinic, &ana).await;
    alerts_are(&ana, &["delivered"]).await;
    ana.asks("¿Hay alguien?").await;
    ana.asks("¿Hola?").await;

    alerts_are(&ana, &["delivered", "delivered"]).await;
    assert_eq!(column(&pages(&clinic, "desk"), "reason"), ["handoff", "waiting"]);
    assert_eq!(pages(&clinic, "desk")[0]["text"], "Quiero hablar con una persona");
    assert_eq!(
        clinic.api.get(&format!("/v1/agent-threads/{}", rehearsed["thread_id"].text())).await.ok()["alerts"],
        json!([])
    );
}

#[tokio::test]
async fn a_failed_alert_is_flagged_reported_by_another_and_tried_again() {
    let clinic = Clinic::open().await;
    let pager = add_pager(&clinic, "pager", json!({})).await;
    add_pager(&clinic, "backup", json!({"reasons": ["alert_failed"]})).await;
    let (ana, path) = (clinic.ana(), format!("/v1/alerts/{}", pager["id"].text()));
    clinic.erp.on("POST /pager", Answer::json(400, json!({"error": format!("bad key {ERP_KEY}")})));

    ana.asks(EMERGENCY).await;

    let alerts = alerts_are(&ana, &["retrying", "delivered"]).await;
    assert_eq!(reasons(&ana).await, json!(["urgency", "alert_failed"]));
    let error = clinic.api.get(&path).await.ok()["last_error"].take();
    assert!(error.text().contains("400") && !error.text().contains(ERP_KEY) && alerts[0]["error"] == error, "{error}");
    assert_eq!(clinic.api.get("/v1/agent-threads/counts").await.ok()["failing_alerts"], 1);
    assert_eq!(column(&pages(&clinic, "backup"), "text"), [EMERGENCY]);

    clinic.erp.on("POST /pager", Answer::ok(json!({})));
    alerts_are(&ana, &["delivered", "delivered"]).await;
    assert_eq!(reasons(&ana).await, json!(["urgency"]));
    assert_eq!(clinic.api.get(&path).await.ok()["last_error"], Value::Null);
    assert_eq!(ana.events("alert.failed").await.len(), 1);
}

#[tokio::test]
async fn a_template_goes_to_staff_and_its_failure_shows_even_when_it_comes_later() {
    let clinic = Clinic::open().await;
    let to = json!({"whatsapp": "+34 611 111 111", "template": {"name": "staff_alert", "language": "es"}});
    clinic.api.create("/v1/alerts", json!({"name": "Doctor", "reasons": ["urgency"], "to": to})).await;
    let (ana, doctor) = (clinic.ana(), clinic.customer("+34 611 111 111"));

    ana.asks(&format!("Hola\n\n{EMERGENCY}")).await;

    alerts_are(&ana, &["delivered"]).await;
    let sent = doctor.received().remove(0);
    let values = column(sent.body["template"]["components"][0]["parameters"].items(), "text");
    assert_eq!(values[..3], ["Posible urgencia", "Ana Prueba +5491155550100", &format!("Hola {EMERGENCY}")]);
    assert_eq!(clinic.threads().await.len(), 1);

    clinic.report_failure(&sent, 131026).await;
    assert!(alerts_are(&ana, &["failed"]).await[0]["error"].text().contains("131026"));
    assert!(is_flagged(&ana, "alert_failed").await);
}

#[tokio::test]
async fn the_test_button_sends_at_once_and_says_how_it_went() {
    let clinic = Clinic::open().await;
    let pager = add_pager(&clinic, "pager", json!({"when": "closed", "after_minutes": 30})).await;
    let test =
        async || clinic.api.post(&format!("/v1/alerts/{}/test", pager["id"].text()), json!({})).await.expect(200);

    assert_eq!(test().await, json!({"delivered": true, "error": null}));
    assert_eq!(pages(&clinic, "pager")[0]["link"], format!("{}/portal/inbox", clinic.server.url()));

    clinic.api.post(&format!("{}/secrets", clinic.binding_path()), json!({"secrets": {"erp_key": null}})).await.ok();
    let failed = test().await;
    assert!(failed["delivered"] == false && failed["error"].text().contains("erp_key"), "{failed}");
    assert_eq!(clinic.api.list("/v1/alerts").await[0]["last_error"], failed["error"]);
}

#[tokio::test]
async fn one_bindings_alert_hears_nothing_of_anothers_customers() {
    let clinic = Clinic::open().await;
    let (ana, bruno) = (clinic.ana(), clinic.customer("+34 600 000 001"));
    let own = json!({
        "name": "Bruno's", "agent_version_id": clinic.version_id, "scope": "conversation",
        "phone_number_id": clinic.number_id, "contact": "+34 600 000 001",
    });
    clinic.api.create("/v1/agent-bindings", own).await;
    add_pager(&clinic, "pager", json!({"binding_id": clinic.binding_id})).await;

    bruno.asks(EMERGENCY).await;
    ana.asks(EMERGENCY).await;

    alerts_are(&ana, &["delivered"]).await;
    assert_eq!((bruno.thread().await["alerts"].take(), pages(&clinic, "pager").len()), (json!([]), 1));
}

#[tokio::test]
async fn an_alert_that_could_not_work_is_refused_and_its_tool_cannot_go() {
    let clinic = Clinic::open().await;
    let pager = add_pager(&clinic, "pager", json!({})).await;
    let template = |template| json!({"to": {"whatsapp": "+34 611 111 111", "template": template}});
    for (fields, field) in [
        (json!({"to": {}}), "to"),
        (json!({"to": {"tool": "pager", "push": true}}), "to"),
        (json!({"to": {"tool": "nothing"}}), "to.tool"),
        (json!({"to": {"tool": "book_visit"}}), "to.tool"),
        (json!({"to": {"whatsapp": "+34 611 111 111"}}), "to.template"),
        (json!({"to": {"whatsapp": "0611", "template": "staff_alert"}}), "to.whatsapp"),
        (template(json!("Staff alert")), "to.template.name"),
        (template(json!({"name": "a", "parameters": ["{{phone}}"]})), "to.template"),
        (json!({"reasons": ["emergency"]}), "reasons[0]"),
        (json!({"when": "night"}), "when"),
        (json!({"after_minutes": 10_081}), "after_minutes"),
    ] {
        let problem = clinic
            .api
            .post("/v1/alerts", merged(json!({"name": "New", "to": {"push": true}}), fields))
            .await
            .expect(422);
        assert_eq!(problem["errors"][0]["field"], field, "{problem}");
    }

    let tool = format!("/v1/agent-tools/{}", clinic.api.list("/v1/agent-tools?slug=pager").await[0]["id"].text());
    assert_eq!(clinic.api.delete(&tool).await.expect(409)["code"], "still_referenced");
    assert_eq!(clinic.api.patch(&tool, json!({"slug": "beeper"})).await.expect(409)["code"], "still_referenced");
    let edited = clinic
        .api
        .patch(&format!("/v1/alerts/{}", pager["id"].text()), merged(pager.clone(), json!({"to": {"push": true}})))
        .await;
    assert_eq!(edited.expect(200)["subscribers"], 0);
    clinic.api.delete(&tool).await.expect(204);
}
