//! The main job: a customer's message gets a tool-backed answer.

use recado_tests::*;

use crate::script::*;

#[tokio::test]
async fn a_signed_message_is_answered_through_a_tool_that_needs_a_binding_secret() {
    let clinic = Clinic::open().await;
    clinic.model.will([books(), says(BOOKED)]);
    let ana = clinic.ana();

    assert_eq!(ana.asks("Quiero el martes a las 10").await, [BOOKED]);

    let bookings = clinic.erp.requests_to("POST /bookings");
    assert_eq!(bookings.len(), 1);
    assert_eq!(bookings[0].bearer(), Some(ERP_KEY));
    assert_eq!(bookings[0].header("token"), Some(clinic.tool_token.as_str()));
    assert_eq!(bookings[0].json(), json!({"start": TUESDAY, "thread": ana.thread().await["id"]}));
    let prompt = clinic.model.last_prompt();
    assert!(prompt.system.contains(SYSTEM_PROMPT) && prompt.mentions("Quiero el martes a las 10"));
    assert!(prompt.last_result().contains("B-4417"));
    assert!(!prompt.body.to_string().contains(ERP_KEY));
    assert!(!clinic.server.log().contains(ERP_KEY));
}

#[tokio::test]
async fn the_transcript_and_the_run_tell_what_happened() {
    let clinic = Clinic::open().await;
    clinic.model.will([books(), says(BOOKED)]);
    let ana = clinic.ana();
    ana.asks("Quiero el martes a las 10").await;

    let (thread, transcript, runs) = (ana.thread().await, ana.transcript().await, ana.runs().await);
    assert!(thread["id"].text().starts_with("thr_"));
    assert_eq!(thread["contact"]["name"], "Ana Prueba");
    assert_eq!(thread["needs_attention"], false);
    assert_eq!(column(&transcript, "text"), ["Quiero el martes a las 10", BOOKED]);
    assert_eq!(column(&transcript, "source"), ["CUSTOMER", "AUTO_AGENT_PLATFORM"]);
    assert_eq!(transcript[1]["status"], "sent");
    let [run] = &runs[..] else { panic!("expected one run: {runs:?}") };
    assert_eq!(transcript[1]["run_id"], run["id"]);
    assert!(run["system_prompt"].text().contains(SYSTEM_PROMPT));
    assert_eq!(run["model_calls"].items().len(), 2);
    assert_eq!(column(run["tool_calls"].items(), "tool"), ["book_visit"]);
    assert!(run["tool_calls"][0]["arguments"].to_string().contains(TUESDAY));
    assert!(run["tool_calls"][0]["result"].to_string().contains("B-4417"));
    assert_eq!((&run["tokens"]["input"], &run["tokens"]["output"]), (&json!(200), &json!(40)));
    assert_usd(run["cost_usd"].number(), 0.000_036);
    assert_usd(thread["cost_usd"].number(), 0.000_036);
    assert!(!run.to_string().contains(ERP_KEY));
    let newest_first = clinic.api.list(&format!("{}/transcript?order=desc&limit=1", ana.thread_path().await)).await;
    assert_eq!(column(&newest_first, "source"), ["AUTO_AGENT_PLATFORM", "CUSTOMER"]);
}

#[tokio::test]
async fn everything_is_still_there_after_a_restart() {
    let clinic = Clinic::with().server(Server::private().await).open().await;
    clinic.model.will([says("¿Qué día?"), books(), says(BOOKED)]);
    let ana = clinic.ana();
    ana.asks("Quiero un turno").await;

    clinic.server.restart().await;

    assert_eq!(ana.asks("El martes a las 10").await, [BOOKED]);
    assert!(clinic.model.last_prompt().mentions("Quiero un turno"));
    assert_eq!(column(&ana.transcript().await, "text"), ["Quiero un turno", "¿Qué día?", "El martes a las 10", BOOKED]);
}

#[tokio::test]
async fn reglas_reach_the_model_and_params_do_not() {
    let setup = Clinic::with().binding(json!({"reglas": {"horario": "lunes a viernes"}}));
    let clinic = greeting(setup.params(json!({"branch": "sucursal-norte"}))).await;
    clinic.ana().asks("Hola").await;

    let prompt = clinic.model.last_prompt();
    assert!(prompt.system.contains("lunes a viernes"));
    assert!(!prompt.mentions("sucursal-norte"));
}

#[tokio::test]
async fn the_prompt_only_grows_within_a_turn_and_starts_alike_in_the_next() {
    let clinic = greeting(Clinic::with()).await;
    clinic.model.will([calls("find_slots", json!({})), books(), says(BOOKED)]);
    clinic.ana().asks("Quiero el martes a las 10").await;
    clinic.ana().asks("Gracias").await;

    let prompts = clinic.model.prompts();
    assert!(prompts[1].messages.starts_with(&prompts[0].messages));
    assert!(prompts[2].messages.starts_with(&prompts[1].messages));
    assert_eq!((&prompts[3].system, &prompts[3].body["tools"]), (&prompts[0].system, &prompts[0].body["tools"]));
}

#[tokio::test]
async fn the_narrowest_active_binding_answers() {
    let clinic = greeting(Clinic::with()).await;
    let bind = async |name: &str, target: Value| {
        let binding = json!({
            "name": name, "agent_version_id": clinic.version_id, "reglas": {"desk": name}, "params": {"debounceMs": 0},
        });
        clinic.api.create("/v1/agent-bindings", merged(binding, target)).await
    };
    let desk_of = async |customer: Customer<'_>| {
        assert_eq!(customer.asks("Hola").await, [GREETING]);
        ["whole-tenant", "only-ana"].into_iter().find(|desk| clinic.model.last_prompt().system.contains(desk))
    };
    bind("whole-tenant", json!({"scope": "tenant"})).await;
    let ana = json!({"scope": "conversation", "phone_number_id": clinic.number_id, "contact": "+54 9 11 5555-0100"});
    bind("only-ana", ana).await;

    assert_eq!(desk_of(clinic.ana()).await, Some("only-ana"));
    assert_eq!(desk_of(clinic.customer("+34 600 000 001")).await, None);
    clinic.api.patch(&clinic.binding_path(), json!({"active": false})).await.expect(200);
    assert_eq!(desk_of(clinic.customer("+34 600 000 001")).await, Some("whole-tenant"));
}

#[tokio::test]
async fn a_message_to_a_number_with_no_binding_is_kept_and_flagged() {
    let clinic = Clinic::with().binding(json!({"active": false})).open().await;
    let ana = clinic.ana();

    assert_eq!(ana.asks("Hola").await, NOTHING);
    assert_eq!(column(&ana.transcript().await, "text"), ["Hola"]);
    assert_eq!(ana.thread().await["needs_attention"], true);
}

#[tokio::test]
async fn a_new_version_answers_from_the_next_turn() {
    let clinic = greeting(Clinic::with()).await;
    clinic.ana().asks("Hola").await;
    clinic.publish(json!({"system_prompt": "You are the night porter."})).await;
    clinic.ana().asks("¿Sigue ahí?").await;

    let prompt = clinic.model.last_prompt();
    assert!(prompt.system.contains("night porter") && !prompt.system.contains(SYSTEM_PROMPT));
    assert_eq!(prompt.tools, ["escalate_to_human", "ask_staff", "stop_messages", "offer_choices", "request_location"]);
    assert_eq!(clinic.events("binding.version_changed").await.len(), 1);
}

#[tokio::test]
async fn the_same_write_twice_in_one_response_is_made_once() {
    let clinic = Clinic::open().await;
    let response = calls("book_visit", r#"{"start":"2027-03-09 10:00","reason":"control"}"#)
        .and_calls("book_visit", r#"{"reason": "control", "start": "2027-03-09 10:00"}"#)
        .and_calls("book_visit", json!({"start": "2027-03-09 16:30"}));
    clinic.model.will([response, says(BOOKED)]);

    assert_eq!(clinic.ana().asks("Dos turnos el martes").await, [BOOKED]);
    let bookings: Vec<Value> = clinic.erp.requests().iter().map(Request::json).collect();
    assert_eq!(column(&bookings, "start"), [TUESDAY, "2027-03-09 16:30"]);
    assert_eq!(clinic.model.last_prompt().results().len(), 3);
}

#[tokio::test]
async fn reads_in_one_response_run_together() {
    let clinic = Clinic::open().await;
    let gate = Gate::new();
    clinic.erp.on("*", Answer::ok(json!({"open": true})).after(&gate));
    for slug in ["hours", "prices"] {
        clinic.add_tool(slug, json!({"request": {"method": "GET", "url": format!("{}/{slug}", clinic.erp.url)}})).await;
    }
    clinic.publish(json!({"tools": ["hours", "prices"]})).await;
    clinic.model.will([calls("hours", json!({})).and_calls("prices", json!({})), says(GREETING)]);

    clinic.ana().writes("Hola").await;
    gate.reached_by(2).await;
    gate.open();

    assert_eq!(clinic.ana().replies_once_idle().await, [GREETING]);
    assert!(clinic.model.last_prompt().results().iter().all(|result| result.contains("open")));
}

#[tokio::test]
async fn a_tool_that_the_model_made_up_is_an_error_it_can_recover_from() {
    let clinic = Clinic::open().await;
    clinic.model.will([calls("delete.everything now", "{not json"), says(GREETING)]);

    assert_eq!(clinic.ana().asks("Hola").await, [GREETING]);
    assert!(clinic.erp.requests().is_empty());
}

#[tokio::test]
async fn a_long_history_is_trimmed_by_whole_turns() {
    let clinic = Clinic::with().params(json!({"capConversacion": 200})).open().await;
    clinic.erp.on("GET /slots", Answer::ok(json!({"notes": "agenda ".repeat(1000)})));
    clinic.model.thinks(|prompt| match prompt.ends_with_result() {
        true => says("Hay lugar el martes."),
        false => calls("find_slots", json!({})).and_calls("find_slots", json!({})),
    });

    // The mock refuses any request with an orphaned call or result.
    for turn in 0..100 {
        let answer = clinic.chat("ana", &format!("Pregunta número {turn}.")).await;
        assert_eq!(answer["replies"], json!(["Hay lugar el martes."]));
        let prompt = clinic.model.last_prompt();
        if !prompt.mentions("Pregunta número 0.") {
            assert!(matches!(prompt.messages[0], Said::User(_)));
            assert!(prompt.mentions(&format!("Pregunta número {}.", turn - 1)));
            return;
        }
    }
    panic!("the history was never trimmed");
}

#[tokio::test]
async fn the_model_is_told_the_local_time_afresh_on_every_turn() {
    let Some(server) = Server::at("2027-03-10T02:30:00Z").await else { return };
    let clinic = greeting(Clinic::with().server(server).params(json!({"timezone": "America/Mexico_City"}))).await;

    clinic.ana().asks("¿Hay lugar mañana?").await;
    let told = clinic.model.last_prompt().news();
    for part in ["Tuesday", "9 March 2027", "20:3", "America/Mexico_City"] {
        assert!(told.contains(part), "{part} is not in: {told}");
    }

    clinic.server.advance(12 * HOUR).await;
    clinic.ana().asks("¿Y hoy?").await;
    let prompt = clinic.model.last_prompt();
    assert!(prompt.news().contains("Wednesday") && prompt.news().contains("08:3"));
    assert!(!prompt.mentions("20:3"));
}

#[tokio::test]
async fn a_booking_is_made_again_in_a_turn_only_after_it_was_undone() {
    for (confirms, bookings) in [("registered", 1), ("cancelled", 2)] {
        let clinic = Clinic::open().await;
        clinic.erp.on("POST /other", Answer::ok(json!({})));
        let request = json!({"method": "POST", "url": format!("{}/other", clinic.erp.url)});
        clinic.add_tool("other", json!({"request": request, "behavior": {"confirms": [confirms]}})).await;
        clinic.publish(json!({"tools": ["book_visit", "other"]})).await;
        clinic.model.will([books(), calls("other", json!({})), books(), says(BOOKED)]);

        assert_eq!(clinic.ana().asks("El martes a las 10").await, [BOOKED]);

        let made = ["POST /bookings", "POST /other"].map(|route| clinic.erp.requests_to(route).len());
        assert_eq!(made, [bookings, 1], "{confirms}");
        assert!(clinic.model.last_prompt().last_result().contains("B-4417"));
    }
}
