//! A turn with no channel.

use recado_tests::*;

use crate::script::*;

#[tokio::test]
async fn chat_runs_a_whole_turn_and_leaves_the_text_as_the_model_wrote_it() {
    let clinic = Clinic::with().params(json!({"debounceMs": 10_000})).open().await;
    let long = format!("**{BOOKED}** {}", "palabra ".repeat(800).trim_end());
    clinic.model.will([books(), says(&long)]);

    let answer = clinic.chat("ana", "Quiero el martes a las 10").await;

    assert_eq!(answer["replies"], json!([long]));
    assert_eq!(answer["muted_reason"], Value::Null);
    assert_eq!(column(answer["run"]["tool_calls"].items(), "tool"), ["book_visit"]);
    assert_eq!(clinic.erp.requests().len(), 1);
    assert!(clinic.cloud.attempts().is_empty() && clinic.cloud.read_receipts().is_empty());
    let transcript = clinic.api.list(&format!("/v1/agent-threads/{}/transcript", answer["thread_id"].text())).await;
    assert_eq!(column(&transcript, "source"), ["CUSTOMER", "AUTO_AGENT_PLATFORM"]);
}

#[tokio::test]
async fn chat_remembers_each_contact_apart_from_the_others_and_from_whatsapp() {
    let clinic = greeting(Clinic::with()).await;
    clinic.ana().asks("Escribo por WhatsApp").await;
    let first = clinic.chat("+5491155550100", "Escribo por chat").await;
    clinic.chat("bruno", "Soy Bruno").await;
    let second = clinic.chat("+5491155550100", "Sigo acá").await;

    assert_eq!(first["thread_id"], second["thread_id"]);
    let prompt = clinic.model.last_prompt();
    assert!(prompt.mentions("Escribo por chat"));
    assert!(!prompt.mentions("Escribo por WhatsApp") && !prompt.mentions("Soy Bruno"));
    assert_eq!(clinic.threads().await.len(), 3);
}

#[tokio::test]
async fn tool_mocks_stand_in_for_the_endpoint() {
    let clinic = Clinic::open().await;
    clinic.model.will([books(), says(BOOKED)]);
    let body = json!({"contact": "ana", "text": "El martes a las 10", "tool_mocks": {"book_visit": {"id": "MOCK-1"}}});

    let answer = clinic.api.post(&format!("{}/chat", clinic.binding_path()), body).await.expect(200);

    assert_eq!(answer["replies"], json!([BOOKED]));
    assert!(clinic.model.last_prompt().last_result().contains("MOCK-1"));
    assert!(clinic.erp.requests().is_empty());
}

#[tokio::test]
async fn chat_has_the_guardrails() {
    let clinic = Clinic::open().await;
    clinic.model.will([says(BOOKED), says("¿Qué día te queda bien?")]);

    assert_eq!(clinic.chat("ana", "Quiero un turno").await["replies"], json!(["¿Qué día te queda bien?"]));
    let urgent = clinic.chat("ana", "No puedo respirar").await;
    assert_eq!((&urgent["replies"], &urgent["muted_reason"]), (&json!([notice("urgency")]), &json!("handoff")));
    let muted = clinic.chat("ana", "¿Hola?").await;
    assert_eq!((&muted["replies"], &muted["muted_reason"]), (&json!([]), &json!("handoff")));
}

#[tokio::test]
async fn a_rollout_gives_each_contact_one_version_for_good() {
    let clinic = Clinic::open().await;
    clinic.model.thinks(|prompt| says(if prompt.system.contains("candidate") { "nueva" } else { "vieja" }));
    let versions = format!("/v1/agents/{}/versions", clinic.agent_id);
    let candidate = clinic.api.create(&versions, json!({"system_prompt": "You are the candidate."})).await;
    let rollout = json!({"rollout": {"agent_version_id": candidate["id"], "percent": 50}});
    clinic.api.patch(&clinic.binding_path(), rollout).await.expect(200);

    let mut seen = std::collections::BTreeSet::new();
    for contact in (0..30).map(|n| format!("contact-{n}")) {
        let first = clinic.chat(&contact, "Hola").await["replies"].take();
        assert_eq!(clinic.chat(&contact, "Otra vez").await["replies"], first);
        seen.insert(first[0].text().to_owned());
    }
    assert_eq!(Vec::from_iter(seen), ["nueva", "vieja"]);
}

#[tokio::test]
async fn a_bad_chat_request_names_its_field_and_stores_nothing() {
    let clinic = Clinic::open().await;
    for (body, field) in [
        (json!({"text": "Hola"}), "contact"),
        (json!({"contact": "ana", "text": 7}), "text"),
        (json!({"contact": "ana", "text": ""}), "text"),
    ] {
        let problem = clinic.api.post(&format!("{}/chat", clinic.binding_path()), body).await.expect(422);
        assert_eq!(problem["errors"][0]["field"], field);
    }
    assert!(clinic.threads().await.is_empty());
}

#[tokio::test]
async fn chat_answers_without_waiting_for_the_turns_in_line_behind_it() {
    let clinic = Clinic::with().tenant(json!({"limits": {"concurrent_turns": 1}})).open().await;
    let (ana, own, next) = (clinic.ana(), Gate::new(), Gate::new());
    clinic.model.will([says("Por chat").after(&own), says(GREETING).after(&next)]);
    let line_forms = async {
        own.reached().await;
        ana.writes("Hola").await;
        until("a backlog", async || clinic.api.get("/v1/backlog").await.ok()["oldest_due_at"].is_string()).await;
        own.open();
    };

    let (answer, ()) = tokio::join!(clinic.chat("bruno", "Hola"), line_forms);

    assert_eq!(answer["replies"], json!(["Por chat"]));
    next.open();
    assert_eq!(ana.replies_once_idle().await, [GREETING]);
}

#[tokio::test]
async fn a_rehearsal_has_its_own_clock_and_recordings_and_can_forbid_endpoints() {
    let clinic = Clinic::open().await;
    clinic.model.will([books(), calls("find_slots", json!({}))]);
    let body = json!({
        "contact": "ana", "contact_name": "Ana Ensayo", "text": "El martes", "now": MONDAY_NOON, "live_tools": false,
        "tool_mocks": {"book_visit": {"id": "MOCK-1"}},
        "tool_recordings": [{"tool": "book_visit", "arguments": {"start": TUESDAY}, "result": {"id": "REC-1"}}],
    });

    let answer = clinic.api.post(&format!("{}/chat", clinic.binding_path()), body).await.expect(200);

    let prompt = clinic.model.last_prompt();
    assert!(prompt.mentions("Monday 8 March 2027") && prompt.mentions("Ana Ensayo"));
    assert!(prompt.last_result().contains("REC-1"));
    assert!(answer["run"]["error"].text().starts_with("no_recording: find_slots"));
    assert!(clinic.erp.requests().is_empty());
}
