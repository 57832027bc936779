use super::*;

/// Two days before the clocks go forward in Madrid, which is on Sunday 28 March.
const FRIDAY: &str = "2027-03-26T09:00:00Z";

/// The ERP numbers its bookings, and a move gives a new number. All of them have one `branch_id`.
async fn reminding(server: std::sync::Arc<Server>, before_minutes: &[u32]) -> Clinic {
    let values = json!(["{{receipt.patient | paciente}}", "{{receipt.weekday}} {{receipt.date}}", "{{receipt.time}}"]);
    let rules = Vec::from_iter(
        before_minutes.iter().map(|minutes| json!({"before_minutes": minutes, "template": reminder(values.clone())})),
    );
    let clinic = Clinic::with().server(server).params(json!({"timezone": ZONE, "reminders": rules})).open().await;
    add_reminder_template(&clinic).await;
    let mut last = 100;
    clinic.erp.serve("*", move |request| {
        last += 1;
        let id = if request.path == "/cancel" { request.json()["id"].clone() } else { json!(format!("B-{last}")) };
        Answer::ok(json!({"id": id, "branch_id": 7, "start": request.json()["start"]}))
    });
    for (slug, action, fields) in
        [("book", "booked", "start patient"), ("move", "rescheduled", "id start"), ("cancel", "cancelled", "id")]
    {
        let properties: Value = fields.split(' ').map(|name| (name, json!({"type": "string"}))).collect();
        let behavior = json!({"confirms": [action], "starts_at": (slug != "cancel").then_some("start")});
        let request = json!({"method": "POST", "url": format!("{}/{slug}", clinic.erp.url), "body": "{{args}}"});
        clinic
            .add_tool(slug, json!({"input": {"properties": properties}, "request": request, "behavior": behavior}))
            .await;
    }
    clinic.publish(json!({"tools": ["book", "move", "cancel"]})).await;
    clinic
}

async fn on_friday(before_minutes: &[u32]) -> Option<Clinic> {
    Some(reminding(Server::at(FRIDAY).await?, before_minutes).await)
}

async fn does(clinic: &Clinic, slug: &str, arguments: Value) {
    clinic.model.will([calls(slug, arguments), says("Muy bien.")]);
    assert_eq!(clinic.ana().asks("Sí, por favor").await, ["Muy bien."]);
}

async fn send_times(clinic: &Clinic) -> Vec<String> {
    scheduled(clinic, "scheduled").await.iter().map(|message| message["send_at"].text()[..16].to_owned()).collect()
}

async fn reasons(clinic: &Clinic) -> Vec<String> {
    clinic
        .events("scheduled.dropped")
        .await
        .iter()
        .map(|event| event["properties"]["reason"].text().to_owned())
        .collect()
}

fn tap(sent: &Sent, button: usize, label: &str) -> Value {
    let payload = &sent.body["template"]["components"][1 + button]["parameters"][0]["payload"];
    json!({"type": "button", "button": {"text": label, "payload": payload.text()}})
}

#[tokio::test]
async fn book_move_cancel_sends_exactly_the_right_reminder_across_kills_and_a_change_of_the_clocks() {
    let Some(clinic) = on_friday(&[1440]).await else { return };
    let ana = clinic.ana();

    does(&clinic, "book", json!({"start": "2027-03-27 17:00", "patient": "Lucía"})).await;
    does(&clinic, "book", json!({"start": "2027-03-29 10:00", "patient": "Tomás"})).await;
    assert_eq!(send_times(&clinic).await, ["2027-03-26T16:00", "2027-03-28T08:00"]);
    clinic.server.restart().await;
    does(&clinic, "move", json!({"id": "B-101", "start": "2027-03-28 12:00"})).await;
    does(&clinic, "cancel", json!({"id": "B-102"})).await;

    // Noon in summer time, less 24 hours, is 11:00 in winter time.
    let [waiting] = scheduled(&clinic, "scheduled").await.try_into().unwrap();
    assert_eq!([&waiting["starts_at"], &waiting["send_at"]], ["2027-03-28T10:00:00.000Z", "2027-03-27T10:00:00.000Z"]);
    assert_eq!(reasons(&clinic).await, ["booking_moved", "booking_cancelled"]);
    go_to(&clinic, "2027-03-27T09:55:00Z").await;
    assert_eq!(templates_to(&ana), NOTHING);
    for time in ["2027-03-27T10:00:00Z", "2027-03-27T10:01:00Z", "2027-03-29T07:00:00Z"] {
        go_to(&clinic, time).await;
        assert_eq!(templates_to(&ana), ["Lucía|domingo 28/03/2027|12:00"], "{time}");
    }
    let [entry] = ana.entries("BUSINESS_API").await.try_into().unwrap();
    assert_eq!(entry["text"], "Hola Lucía, te esperamos el domingo 28/03/2027 a las 12:00.");
    assert_eq!(scheduled(&clinic, "sent").await[0]["message_id"], entry["id"]);
}

#[tokio::test]
async fn a_kill_during_the_booking_turn_or_the_send_neither_loses_nor_repeats_a_reminder() {
    let Some(clinic) = on_friday(&[1440]).await else { return };
    let (ana, thinking, sending) = (clinic.ana(), Gate::new(), Gate::new());
    clinic.model.will([
        calls("book", json!({"start": "2027-03-27 17:00"})),
        says("Nunca").after(&thinking),
        says("Muy bien."),
    ]);
    ana.writes("Sí").await;
    thinking.reached().await;
    clinic.server.advance(60).await;
    assert_eq!(ana.replies_once_idle().await, ["Muy bien."]);
    assert_eq!(send_times(&clinic).await, ["2027-03-26T16:00"]);

    clinic.cloud.will([Fate::Held(sending.clone())]);
    clinic.server.advance(7 * HOUR).await;
    sending.reached().await;
    clinic.server.advance(120).await;
    settle(&clinic).await;

    assert_eq!(templates_to(&ana), ["paciente|sábado 27/03/2027|17:00"]);
}

#[tokio::test]
async fn two_replicas_send_each_reminder_once_though_one_is_killed() {
    if on_spin() {
        return skip("Spin has no --clock-offset");
    }
    let clock_offset = seconds(&json!(FRIDAY)) - jiff::Timestamp::now().as_second();
    let launch =
        Launch { clock_offset, ..Launch::default() }.on(Storage::Postgres(Cluster::shared().create_database()));
    let clinic = reminding(launch.clone().start().await, &[1440]).await;
    clinic.set_number(json!({"messages_per_second": 10})).await;
    clinic.model.thinks(|prompt| match prompt.ends_with_result() {
        true => says("Muy bien."),
        false => calls("book", json!({"start": "2027-03-28 12:00"})),
    });
    let customers = crowd(&clinic, 20);
    futures::future::join_all(customers.iter().map(|customer| customer.asks("Sí"))).await;

    clinic.server.kill();
    let later = 25 * HOUR + 60;
    let other = Launch { clock_offset: clock_offset + later, ..launch }.start();
    let ((), other) = tokio::join!(clinic.server.advance(later), other);
    until("some to be sent", async || clinic.cloud.sent().len() >= customers.len() + 6).await;
    other.kill();
    settle(&clinic).await;

    // One that the kill cut off between its commit and its request is left to staff, as any send is.
    for customer in &customers {
        let [entry] = customer.entries("BUSINESS_API").await.try_into().unwrap();
        let sent = templates_to(customer).len();
        assert!(sent == 1 || sent == 0 && entry["status"] == "unknown", "{sent} of {entry}");
    }
}

#[tokio::test]
async fn a_tap_on_cancel_cancels_that_booking_for_a_mother_with_two() {
    let Some(clinic) = on_friday(&[5760, 120]).await else { return };
    let ana = clinic.ana();
    for patient in ["Lucía", "Tomás"] {
        does(&clinic, "book", json!({"start": "2027-04-06 11:00", "patient": patient})).await;
    }
    go_to(&clinic, "2027-04-02T09:00:00Z").await;
    let of_tomas = ana.received().into_iter().find(|sent| sent.body.to_string().contains("Tomás")).unwrap();
    // The history is reset before she answers, and her tap quotes nothing.
    go_to(&clinic, "2027-04-05T12:00:00Z").await;

    clinic.model.will([
        calls("cancel", json!({"id": "B-101"})),
        calls("cancel", json!({"id": "B-102"})),
        says("Listo, quedó cancelado."),
    ]);
    ana.sends(tap(&of_tomas, 1, "Cancelar")).await;
    assert_eq!(ana.replies_once_idle().await.last().unwrap(), "Listo, quedó cancelado.");

    let prompt = clinic.model.last_prompt();
    let tapped = prompt.messages.iter().map(Said::text).find(|text| text.ends_with("Cancelar")).unwrap();
    assert!(tapped.contains("B-102") && !tapped.contains("B-101") && !tapped.contains("recado:"), "{tapped}");
    assert!(prompt.results()[0].contains("another of this customer's bookings"));
    assert_eq!(
        Vec::from_iter(clinic.erp.requests_to("POST /cancel").iter().map(Request::json)),
        [json!({"id": "B-102"})]
    );
    assert!(ana.thread().await["opt_out"].is_null());
    go_to(&clinic, "2027-04-06T07:00:00Z").await;
    assert_eq!(templates_to(&ana)[2..], ["Lucía|martes 06/04/2027|11:00"]);
}

#[tokio::test]
async fn a_cancellation_that_names_no_booking_is_of_the_tapped_one_or_else_ends_all_that_it_may_be_of() {
    let Some(clinic) = on_friday(&[2880, 120]).await else { return };
    let ana = clinic.ana();
    for start in ["2027-03-28 17:00", "2027-04-06 11:00", "2027-04-07 11:00"] {
        does(&clinic, "book", json!({"start": start})).await;
    }
    go_to(&clinic, "2027-03-26T15:00:00Z").await;
    let quoting =
        json!({"type": "button", "button": {"text": "Cancelar"}, "context": {"id": ana.received().last().unwrap().id}});

    clinic.model.will([calls("cancel", json!({})), says("Muy bien.")]);
    ana.sends(quoting).await;
    ana.idle().await;
    assert_eq!((reasons(&clinic).await, send_times(&clinic).await.len()), (vec!["booking_cancelled".into()], 4));

    does(&clinic, "cancel", json!({"id": "the-other"})).await;
    assert_eq!(reasons(&clinic).await[1..], ["booking_unclear"; 4]);
}

#[tokio::test]
async fn a_cancellation_of_a_booking_made_elsewhere_leaves_the_reminder() {
    let Some(clinic) = on_friday(&[1440]).await else { return };
    does(&clinic, "book", json!({"start": "2027-04-06 11:00"})).await;
    does(&clinic, "cancel", json!({"id": "B-55"})).await;
    assert_eq!(send_times(&clinic).await, ["2027-04-05T09:00"]);
}

#[tokio::test]
async fn no_reminder_goes_in_quiet_hours_or_after_its_moment() {
    let Some(clinic) = on_friday(&[120]).await else { return };
    // Due at 06:30, at 19:00, at 10:00, and already past.
    for start in ["2027-03-27 08:30", "2027-03-30 21:00", "2027-03-31 12:00", "2027-03-26 11:00"] {
        does(&clinic, "book", json!({"start": start})).await;
    }
    assert_eq!(send_times(&clinic).await, ["2027-03-26T19:30", "2027-03-30T17:00", "2027-03-31T08:00"]);

    // The server is down from before each until that time.
    go_to(&clinic, "2027-03-26T22:00:00Z").await;
    assert_eq!((templates_to(&clinic.ana()).len(), &*send_times(&clinic).await[0]), (0, "2027-03-27T07:00"));
    go_to(&clinic, "2027-03-27T07:00:00Z").await;
    go_to(&clinic, "2027-03-31T10:00:00Z").await;

    assert_eq!(templates_to(&clinic.ana()), ["paciente|sábado 27/03/2027|08:30"]);
    assert_eq!(reasons(&clinic).await, ["too_late"; 2]);
}

#[tokio::test]
async fn a_reminder_that_meta_keeps_refusing_does_not_leave_at_night() {
    let Some(clinic) = on_friday(&[1440]).await else { return };
    let ana = clinic.ana();
    does(&clinic, "book", json!({"start": "2027-03-27 20:50"})).await;
    clinic.cloud.will([vec![Fate::Refused(131016); 3], vec![Fate::Refused(131057); 47]].concat());
    clinic.server.advance(seconds(&json!("2027-03-26T19:51:00Z")) - clinic.server.now()).await;
    // Moving the clock kills the server, which must be between attempts. The fourth is followed by a long pause.
    until("four attempts", async || clinic.cloud.attempts().len() > 4).await;
    let error = async || ana.entries("BUSINESS_API").await[0]["error"].to_string();
    until("the fourth refusal to be stored", async || error().await.contains("131057")).await;

    go_to(&clinic, "2027-03-26T20:00:00Z").await;

    let [entry] = ana.entries("BUSINESS_API").await.try_into().unwrap();
    assert!(entry["status"] == "failed" && entry["error"].text().contains("time passed"), "{entry}");
    assert!(templates_to(&ana).is_empty() && is_flagged(&ana, "send_failed").await);
}

#[tokio::test]
async fn reminders_follow_approvals_and_settled_writes_and_never_a_failure_or_a_chat() {
    let Some(clinic) = on_friday(&[1440]).await else { return };
    let ana = clinic.ana();
    clinic.erp.once("POST /book", Answer::status(409));
    does(&clinic, "book", json!({"start": "2027-04-05 11:00"})).await;
    clinic.erp.once("POST /book", Answer::status(502));
    does(&clinic, "book", json!({"start": "2027-04-06 11:00"})).await;
    clinic.erp.on("POST /book", Answer::ok(json!({"id": "B-9", "start": "2027-04-07T12:30:00+02:00"})));
    clinic.model.will([calls("book", json!({"start": "2027-04-08 11:00"})), says("Muy bien.")]);
    clinic.chat(ANA, "Sí").await;
    assert_eq!(send_times(&clinic).await, NOTHING);

    let thread = clinic.api.list("/v1/agent-threads?chat=false").await.remove(0);
    let settle = format!(
        "/v1/agent-threads/{}/writes/{}/settle",
        thread["id"].text(),
        thread["unsettled_writes"][0]["id"].text()
    );
    clinic.api.post(&settle, json!({"happened": true})).await.ok();
    clinic
        .api
        .delete(&format!("/v1/agent-threads/{}", clinic.api.list("/v1/agent-threads?chat=true").await[0]["id"].text()))
        .await
        .ok();
    clinic.set_behavior("book", json!({"approval": true})).await;
    does(&clinic, "book", json!({"start": "2027-04-07 11:00"})).await;
    assert_eq!(send_times(&clinic).await, ["2027-04-05T09:00"]);
    clinic.model.will([says("Muy bien.")]);
    clinic
        .api
        .post(&format!("/v1/approvals/{}/approve", ana.thread().await["approvals"][0]["id"].text()), json!({}))
        .await
        .ok();
    ana.idle().await;

    // The endpoint gave another time than was asked for.
    assert_eq!(send_times(&clinic).await, ["2027-04-05T09:00", "2027-04-06T10:30"]);
}

#[tokio::test]
async fn a_reminder_outlasts_retention_and_takes_the_bindings_template_as_it_is_by_then() {
    let Some(clinic) = on_friday(&[1440]).await else { return };
    clinic.set_tenant(json!({"retention_days": 2})).await;
    does(&clinic, "book", json!({"start": "2027-04-20 11:00"})).await;
    let values = json!(["{{contact.name}}", "{{receipt.start}}", "{{receipt.result.id}}"]);
    clinic.set_params(json!({"reminders": [{"before_minutes": 1440, "template": reminder(values)}]})).await;

    go_to(&clinic, "2027-04-10T09:00:00Z").await;
    until("retention", async || clinic.ana().transcript().await.is_empty()).await;
    go_to(&clinic, "2027-04-19T09:00:00Z").await;

    assert_eq!(templates_to(&clinic.ana()), ["Ana Prueba|2027-04-20 11:00|B-101"]);
}

#[tokio::test]
async fn a_removed_rule_sends_no_more_and_one_whose_time_changed_keeps_what_it_planned() {
    let Some(clinic) = on_friday(&[2880, 120]).await else { return };
    let keep = async |minutes: u32| {
        let template = reminder(json!(["x", "{{receipt.date}}", "{{receipt.time}}"]));
        clinic.set_params(json!({"reminders": [{"before_minutes": minutes, "template": template}]})).await;
    };
    // The first is too soon for the earlier reminder.
    for start in ["2027-03-27 17:00", "2027-04-06 11:00", "2027-04-13 11:00"] {
        does(&clinic, "book", json!({"start": start})).await;
    }

    keep(2880).await;
    go_to(&clinic, "2027-03-27T14:00:00Z").await;
    // After an outage, the reminder that is switched off does not take the other's place.
    go_to(&clinic, "2027-04-06T07:00:00Z").await;
    assert_eq!(templates_to(&clinic.ana()), ["x|06/04/2027|11:00"]);
    assert_eq!(reasons(&clinic).await, ["switched_off"; 2]);

    keep(1440).await;
    go_to(&clinic, "2027-04-11T09:00:00Z").await;
    go_to(&clinic, "2027-04-13T07:00:00Z").await;
    assert_eq!(templates_to(&clinic.ana())[1..], ["paciente|martes 13/04/2027|11:00"]);
}

#[tokio::test]
async fn a_reminder_that_cannot_be_made_or_sent_shows_why() {
    let Some(clinic) = on_friday(&[1440]).await else { return };
    does(&clinic, "book", json!({"start": "el martes"})).await;
    does(&clinic, "book", json!({"start": "2027-03-27 17:00"})).await;
    clinic
        .set_params(json!({"reminders": [{"before_minutes": 60, "template": reminder(json!(["{{receipt.doctor}}"]))}]}))
        .await;
    does(&clinic, "book", json!({"start": "2027-04-06 11:00"})).await;
    assert_eq!(reasons(&clinic).await, ["no_start_time", "missing_value"]);

    clinic.cloud.set_template_status("recordatorio", "PAUSED");
    go_to(&clinic, "2027-03-26T16:00:00Z").await;

    assert!(clinic.ana().entries("BUSINESS_API").await[0]["error"].text().contains("is paused"));
    assert!(is_flagged(&clinic.ana(), "send_failed").await);
}

#[tokio::test]
async fn the_sandboxs_agenda_has_reminders_with_no_more_set_up() {
    let Some(clinic) = on_friday(&[1440]).await else { return };
    clinic
        .publish(json!({"tools": ["sandbox.agenda.book", "sandbox.agenda.reschedule", "sandbox.agenda.cancel"]}))
        .await;
    does(&clinic, "sandbox.agenda.book", json!({"start": "2027-03-30 10:00"})).await;
    does(&clinic, "sandbox.agenda.book", json!({"start": "2027-03-31 10:00"})).await;
    does(&clinic, "sandbox.agenda.reschedule", json!({"reference": "A-1001", "start": "2027-04-01 16:00"})).await;
    assert_eq!(send_times(&clinic).await, ["2027-03-30T08:00", "2027-03-31T14:00"]);
    does(&clinic, "sandbox.agenda.cancel", json!({"reference": "A-1001"})).await;
    assert_eq!(send_times(&clinic).await, ["2027-03-30T08:00"]);
}

#[tokio::test]
async fn mistakes_in_the_settings_are_named_and_a_tenants_own_values_are_kept() {
    let clinic = greeting(Clinic::with()).await;
    let set = async |params: Value| clinic.api.patch(&clinic.binding_path(), json!({"params": params})).await;
    let with = |template: Value| json!({"timezone": ZONE, "reminders": [{"before_minutes": 60, "template": template}]});
    assert_invalid(set(merged(with(any_reminder()), json!({"timezone": null}))).await, "params.timezone", "required");
    assert_invalid(set(with(reminder(json!(["{{name}}"])))).await, "params.reminders[0].template", "{{name}}");
    assert_invalid(set(with(json!({"name": "a"}))).await, "params.reminders[0].template.language", "language");
    assert_invalid(
        set(merged(with(any_reminder()), json!({"quietHours": "late"}))).await,
        "params.quietHours",
        "21:00-08:00",
    );
    assert_invalid(
        set(json!({"followUp": {"after_minutes": 2000, "text": "¿Hola?"}})).await,
        "params.followUp.after_minutes",
        "1380",
    );
    let request = json!({"method": "POST", "url": clinic.erp.url});
    let declaration = json!({"request": request, "response": {"pick": ["id"]}, "behavior": {"confirms": ["booked"], "starts_at": "when"}});
    let tool = clinic
        .api
        .post("/v1/agent-tools", json!({"slug": "book", "description": "Books.", "declaration": declaration}))
        .await;
    assert!(tool.status == 422 && tool.text.contains("behavior.starts_at"), "{tool:?}");

    let own =
        json!({"reminders": "by email", "followUp": 3, "quietHours": "siesta", "debounceMs": 0, "capConversacion": 1});
    assert_eq!(set(own).await.ok()["warnings"].items().len(), 3);
    clinic.ana().asks("Hola").await;
    clinic.ana().asks("Hola").await;
    assert_eq!(clinic.ana().thread().await["muted_reason"], "conversation_cap", "the other params were not read");
}

#[tokio::test]
async fn start_brings_back_the_reminders_of_the_bookings_that_still_stand() {
    let Some(clinic) = on_friday(&[1440]).await else { return };
    for start in ["2027-04-06 11:00", "2027-04-07 11:00"] {
        does(&clinic, "book", json!({"start": start})).await;
    }
    clinic.ana().asks("STOP").await;
    does(&clinic, "book", json!({"start": "2027-04-08 11:00"})).await;
    does(&clinic, "cancel", json!({"id": "B-102"})).await;
    assert_eq!(send_times(&clinic).await, NOTHING);

    clinic.ana().asks("START").await;

    assert_eq!(send_times(&clinic).await, ["2027-04-05T09:00", "2027-04-07T09:00"]);
}

#[tokio::test]
async fn a_reminder_that_fails_late_is_not_sent_again_after_a_stop_or_a_cancellation() {
    for stops in [true, false] {
        let Some(clinic) = on_friday(&[1440]).await else { return };
        let ana = clinic.ana();
        does(&clinic, "book", json!({"start": "2027-03-27 17:00"})).await;
        go_to(&clinic, "2027-03-26T16:00:00Z").await;
        let sent = ana.received().pop().unwrap();
        match stops {
            true => _ = ana.asks("STOP").await,
            false => does(&clinic, "cancel", json!({"id": "B-101"})).await,
        }

        clinic.report_failure(&sent, 131000).await;
        go_to(&clinic, "2027-03-26T16:10:00Z").await;

        let [entry] = ana.entries("BUSINESS_API").await.try_into().unwrap();
        assert!(entry["error"].text().starts_with("withdrawn") && templates_to(&ana).len() == 1, "{entry}");
        let again = ana.action(&format!("messages/{}/retry", entry["id"].text()), json!({})).await.expect(409);
        assert_eq!(again["code"], if stops { "opted_out" } else { "outdated" });
    }
}

#[tokio::test]
async fn staff_send_a_failed_reminder_again_only_by_day_and_before_its_booking() {
    let Some(clinic) = on_friday(&[1440]).await else { return };
    let ana = clinic.ana();
    does(&clinic, "book", json!({"start": "2027-03-27 17:00"})).await;
    clinic.cloud.will([Fate::Refused(131026), Fate::Refused(131026)]);
    go_to(&clinic, "2027-03-26T16:00:00Z").await;

    for (time, status) in [("26T23", 409), ("27T09", 201), ("27T16", 409)] {
        go_to(&clinic, &format!("2027-03-{time}:00:00Z")).await;
        let failed = ana.entries("BUSINESS_API").await.pop().unwrap();
        ana.action(&format!("messages/{}/retry", failed["id"].text()), json!({})).await.expect(status);
        ana.idle().await;
    }
}

#[tokio::test]
async fn a_tap_gets_past_the_menu_is_no_stop_and_can_cancel_a_booking_that_has_moved() {
    let Some(clinic) = on_friday(&[14_400]).await else { return };
    let ana = clinic.ana();
    does(&clinic, "book", json!({"start": "2027-04-06 11:00"})).await;
    go_to(&clinic, "2027-03-27T09:00:00Z").await;
    let sent = ana.received().pop().unwrap();
    does(&clinic, "move", json!({"id": "B-101", "start": "2027-04-26 11:00"})).await;
    let routes = json!({"routes": [{"name": "turnos", "label": "Turnos", "prompt": "Turnos."}]});
    clinic.publish(json!({"tools": ["book", "move", "cancel"], "routing": routes})).await;
    clinic.set_params(json!({"wizardEnabled": true})).await;
    go_to(&clinic, "2027-04-05T12:00:00Z").await;

    clinic.model.will([calls("cancel", json!({"id": "B-102"})), says("Muy bien.")]);
    ana.sends(tap(&sent, 1, "Dar de baja")).await;
    ana.idle().await;

    assert_eq!(reasons(&clinic).await, ["booking_cancelled"]);
    assert!(ana.thread().await["opt_out"].is_null());
}

#[tokio::test]
async fn a_stop_that_may_mean_cancelling_the_booking_is_heeded_and_reaches_the_model_too() {
    let Some(clinic) = on_friday(&[1440]).await else { return };
    let ana = clinic.ana();
    assert_eq!(ana.asks("Quiero darme de baja").await, [notice("opted_out")], "she has no booking yet");
    ana.asks("START").await;
    does(&clinic, "book", json!({"start": "2027-03-27 17:00"})).await;
    go_to(&clinic, "2027-03-26T16:00:00Z").await;

    for words in ["Quiero darme de baja", "Ich möchte mich abmelden", "Please take me off"] {
        clinic.model.will([says("¿También el turno?")]);
        assert!(ana.asks(words).await.concat().contains("¿También el turno?"), "{words}");
        assert_eq!(ana.thread().await["opt_out"]["scope"], "all", "{words}");
        let told = clinic.model.last_prompt().messages.last().unwrap().text().to_owned();
        assert!(told.contains("may have meant to cancel"), "{told}");
        ana.asks("START").await;
    }
    for words in ["BAJA", "No me escriban más", "Quiero darme de baja de las promociones"] {
        assert_eq!(ana.asks(words).await, [notice("opted_out")], "{words}");
        ana.asks("START").await;
    }

    let routes = json!({"routes": [{"name": "turnos", "label": "Turnos", "prompt": "Turnos."}]});
    clinic.publish(json!({"tools": ["book", "move", "cancel"], "routing": routes})).await;
    clinic.set_params(json!({"wizardEnabled": true})).await;
    ana.action("reset-messages", json!({"reason": "test"})).await.ok();
    clinic.model.will([says("¿También el turno?")]);
    assert!(ana.asks("Quiero darme de baja").await.concat().contains("¿También el turno?"), "it gets past the menu");
}

#[tokio::test]
async fn a_booking_confirmed_twice_has_one_reminder_and_a_move_keeps_only_what_it_leaves_alone() {
    let Some(clinic) = on_friday(&[1440]).await else { return };
    let template = reminder(json!(["{{receipt.pediatra}}", "{{receipt.start}}", "{{receipt.id}}"]));
    clinic.set_params(json!({"reminders": [{"before_minutes": 1440, "template": template}]})).await;
    clinic.api.list(&format!("{}/templates", clinic.number_path())).await;
    let booked = json!({"id": "B-7", "pediatra": "Ruiz", "start": "2027-04-06 11:00"});
    for (path, answer) in [("book", booked.clone()), ("book", booked), ("move", json!({"ok": true}))] {
        clinic.erp.once(&format!("POST /{path}"), Answer::ok(answer));
    }

    does(&clinic, "book", json!({"start": "2027-04-06 11:00"})).await;
    does(&clinic, "book", json!({"start": "2027-04-06 11:00", "patient": "Lucía"})).await;
    assert_eq!(send_times(&clinic).await.len(), 1);
    does(&clinic, "move", json!({"id": "B-7", "start": "2027-04-07 12:00"})).await;

    let [waiting] = scheduled(&clinic, "scheduled").await.try_into().unwrap();
    assert_eq!(waiting["text"], "Hola Ruiz, te esperamos el 2027-04-07 12:00 a las B-7.");
}
