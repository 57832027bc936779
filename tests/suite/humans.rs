//! When people take over, and when they hand back.

use recado_tests::*;

use crate::script::*;

const ASKS_FOR_A_PERSON: &str = "Quiero hablar con una persona";

async fn handed_off(setup: Setup) -> Clinic {
    let clinic = greeting(setup).await;
    clinic.model.will([calls("escalate_to_human", json!({"reason": "asked for a person"}))]);
    assert_eq!(clinic.ana().asks(ASKS_FOR_A_PERSON).await, [notice("handoff")]);
    assert_muted(&clinic.ana(), "handoff", Some("requested"), true).await;
    clinic
}

#[tokio::test]
async fn a_message_from_any_human_source_silences_the_agent() {
    let clinic = greeting(Clinic::with()).await;
    for (customer, source) in crowd(&clinic, 3).iter().zip(["HUMAN_COEXISTENCE", "HUMAN_PORTAL", "HUMAN_API"]) {
        customer.asks("Hola").await;
        if source == "HUMAN_COEXISTENCE" {
            customer.hears_from_staff("Soy Marta").await;
        } else {
            customer.action("messages", json!({"text": "Soy Marta", "source": source})).await.ok();
            assert_eq!(customer.replies_once_idle().await, [GREETING, "Soy Marta"]);
        }

        assert_muted(customer, "human_detected", None, false).await;
        assert_eq!(customer.asks("Gracias Marta").await, NOTHING, "{source}");
        assert_muted(customer, "human_detected", None, true).await;
        assert_eq!(column(&customer.entries(source).await, "text"), ["Soy Marta"]);

        reactivate(customer).await;
        assert_eq!(customer.asks("Otra consulta").await, [GREETING], "{source}");
        assert!(
            clinic.model.last_prompt().mentions("Soy Marta") && clinic.model.last_prompt().mentions("Gracias Marta")
        );
    }
}

#[tokio::test]
async fn a_human_reply_cannot_pose_as_the_agent_or_the_customer() {
    let clinic = greeting(Clinic::with()).await;
    clinic.ana().asks("Hola").await;
    for source in ["CUSTOMER", "AUTO_AGENT_PLATFORM"] {
        let problem = clinic.ana().action("messages", json!({"text": "Hola", "source": source})).await.expect(422);
        assert_eq!(problem["errors"][0]["field"], "source");
    }
}

#[tokio::test]
async fn a_reply_from_the_phone_during_a_turn_stops_that_turns_reply() {
    let clinic = greeting(Clinic::with()).await;
    let (ana, gate) = (clinic.ana(), Gate::new());
    clinic.model.will([says("Respuesta del agente").after(&gate)]);
    ana.writes("Hola").await;
    gate.reached().await;

    ana.hears_from_staff("Hola Ana, soy Marta").await;
    gate.open();

    until("the call to be charged", async || ana.thread().await["cost_usd"].number() > 0.0).await;
    assert_eq!(ana.replies_once_idle().await, NOTHING);
    reactivate(&ana).await;
    ana.asks("Otra cosa").await;
    assert_eq!(ana.replies(), [GREETING]);
}

#[tokio::test]
async fn an_echo_of_the_agents_own_message_is_not_a_human() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    ana.asks("Hola").await;
    let echo = json!({
        "from": "15550783881", "to": ana.phone, "id": ana.received()[0].id,
        "timestamp": clinic.server.now().to_string(), "type": "text", "text": {"body": GREETING},
    });

    clinic.webhook(envelope("smb_message_echoes", json!({"message_echoes": [echo]}))).await.expect(200);

    assert_eq!(ana.asks("¿Sigue ahí?").await, [GREETING]);
}

#[tokio::test]
async fn the_agent_returns_24_hours_after_the_last_human_message() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = greeting(Clinic::with().server(server)).await;
    let ana = clinic.ana();
    ana.hears_from_staff("Soy Marta").await;
    clinic.server.advance(10 * HOUR).await;
    ana.hears_from_staff("¿Seguís ahí?").await;

    clinic.server.advance(23 * HOUR).await;
    assert_eq!(ana.asks("Sí").await, NOTHING);
    clinic.server.advance(2 * HOUR).await;
    assert_eq!(ana.receives(1).await, [GREETING]);
    assert_eq!(ana.asks("Hola de nuevo").await, [GREETING]);

    assert_active(&ana).await;
    assert_eq!(ana.events("thread.auto_unmuted").await.len(), 1);
}

#[tokio::test]
async fn with_no_handback_handoff_and_manual_mutes_are_not_replaced_and_never_end_by_themselves() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = handed_off(Clinic::with().server(server).params(json!({"handbackHours": 0}))).await;
    let (ana, bruno) = (clinic.ana(), clinic.customer("+34 600 000 001"));
    bruno.asks("Hola").await;
    mute(&bruno).await;
    ana.hears_from_staff("Soy Marta").await;
    bruno.hears_from_staff("Soy Marta").await;

    clinic.server.advance(40 * DAY).await;

    for (customer, reason) in [(&ana, "handoff"), (&bruno, "manual")] {
        assert_eq!(customer.asks("Hola").await, NOTHING);
        assert_eq!(customer.thread().await["muted_reason"], reason);
    }
}

#[tokio::test]
async fn back_from_a_handoff_the_model_sees_that_it_was_dealt_with() {
    let clinic = handed_off(Clinic::with()).await;
    let ana = clinic.ana();
    ana.hears_from_staff("Ya lo resolví").await;
    let before = history(&ana).await;

    reactivate(&ana).await;

    assert!(history(&ana).await.starts_with(&before));
    assert_eq!(ana.asks("¿abren el sábado?").await, [GREETING]);
    let shown: Vec<String> = clinic.model.last_prompt().messages.iter().map(|said| said.text().into()).collect();
    let at = |text| shown.join("\n").find(text).unwrap_or_else(|| panic!("{text} is not in {shown:?}"));
    assert!([ASKS_FOR_A_PERSON, "Ya lo resolví", "dealt with", "¿abren el sábado?"].map(at).is_sorted());
}

#[tokio::test]
async fn reactivating_emits_one_event_however_many_ask_at_once() {
    let clinic = handed_off(Clinic::with()).await;
    let (ana, (key_id, desk)) = (clinic.ana(), issue_key(&clinic, "inbox").await);
    let path = format!("{}/reactivate", ana.thread_path().await);

    for answer in futures::future::join_all([(); 5].map(|()| desk.post(&path, json!({"reason": "resuelto"})))).await {
        assert_eq!(answer.expect(200)["muted_reason"], Value::Null);
    }

    let event = json!({"previous_muted_reason": "handoff", "reactivated_by_user_id": key_id, "reason": "resuelto"});
    assert_eq!(ana.events("thread.reactivated").await, [event]);
    assert_eq!(ana.thread().await["needs_attention"], false);
}

#[tokio::test]
async fn messages_kept_while_muted_are_answered_only_on_request() {
    let clinic = greeting(Clinic::with()).await;
    for (customer, answer_pending) in crowd(&clinic, 2).iter().zip([false, true]) {
        customer.asks("Hola").await;
        mute(customer).await;
        assert_muted(customer, "manual", None, false).await;
        assert_eq!(customer.asks("¿Abren el sábado?").await, NOTHING);

        customer.action("reactivate", json!({"reason": "listo", "answer_pending": answer_pending})).await.ok();

        assert_eq!(customer.replies_once_idle().await.len(), 1 + usize::from(answer_pending));
        assert_eq!(clinic.model.last_prompt().mentions("¿Abren el sábado?"), answer_pending);
    }
}

#[tokio::test]
async fn a_handoff_in_words_only_is_made_true() {
    let clinic = Clinic::open().await;
    clinic.model.will([says("Te paso con una compañera.")]);

    assert_eq!(clinic.ana().asks(ASKS_FOR_A_PERSON).await, ["Te paso con una compañera."]);
    assert_muted(&clinic.ana(), "handoff", Some("requested"), true).await;
}

#[tokio::test]
async fn the_inbox_finds_threads_that_need_a_person_and_clears_the_flag() {
    let clinic = handed_off(Clinic::with()).await;
    let ana = clinic.ana();
    clinic.customer("+34 600 000 001").asks("Hola").await;
    let (_, desk) = issue_key(&clinic, "inbox").await;
    let thread = ana.thread().await;
    assert!(thread["attention_reason"].is_string());

    for filter in ["muted=true", "needs_attention=true", "contact=%2B54%2011%205555-0100"] {
        let found = desk.list(&format!("/v1/agent-threads?{filter}")).await;
        assert_eq!(column(&found, "id"), [thread["id"].text()], "{filter}");
    }
    assert_eq!(desk.list(&format!("/v1/agent-threads?limit=1&binding_id={}", clinic.binding_id)).await.len(), 2);
    desk.patch(&ana.thread_path().await, json!({"needs_attention": false})).await.expect(200);
    assert_muted(&ana, "handoff", Some("requested"), false).await;
}

#[tokio::test]
async fn an_inbox_key_reaches_threads_and_nothing_else() {
    let clinic = handed_off(Clinic::with()).await;
    let (_, desk) = issue_key(&clinic, "inbox").await;
    let thread = clinic.ana().thread_path().await;

    desk.get(&format!("{thread}/transcript")).await.expect(200);
    desk.post(&format!("{thread}/messages"), json!({"text": "Soy Marta"})).await.ok();
    for path in ["/v1/agents", "/v1/agent-bindings", "/v1/llm-providers", "/v1/usage"] {
        desk.get(path).await.expect(403);
    }
    desk.post(&format!("{}/chat", clinic.binding_path()), json!({"contact": "x", "text": "Hola"})).await.expect(403);
}
