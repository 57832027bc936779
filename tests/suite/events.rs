//! Events, listed and delivered as Standard Webhooks.

use recado_tests::*;
use standardwebhooks::Webhook;

use crate::script::*;

pub async fn subscribe(clinic: &Clinic, event_types: &[&str]) -> (Endpoint, Webhook) {
    let receiver = Endpoint::start();
    receiver.on("POST /events", Answer::status(204));
    let endpoint = json!({"url": format!("{}/events", receiver.url), "event_types": event_types});
    let endpoint = clinic.api.create("/v1/webhook-endpoints", endpoint).await;
    (receiver, Webhook::new(endpoint["secret"].text()).unwrap())
}

#[tokio::test]
async fn a_turn_leaves_its_events_in_order() {
    let clinic = greeting(Clinic::with()).await;
    clinic.customer("+34 600 000 001").asks("Hola").await;
    let ana = clinic.ana();
    ana.asks("Hola").await;
    mute(&ana).await;
    let thread_id = ana.thread().await["id"].take();

    let path = format!("/v1/agent-events?limit=2&thread_id={}", thread_id.text());
    let mut events = clinic.api.list(&path).await;

    assert_eq!(column(&events, "type"), ["message.received", "message.sent", "thread.muted"]);
    assert!(events.iter().all(|event| event["thread_id"] == thread_id && seconds(&event["created_at"]) > 0));
    assert_eq!(events[2]["properties"]["muted_reason"], "manual");
    events.reverse();
    assert_eq!(clinic.api.list(&format!("{path}&order=desc")).await, events);
    assert!(Clinic::open().await.api.list("/v1/agent-events").await.is_empty());
}

#[tokio::test]
async fn each_event_names_its_cause_and_its_ids() {
    let clinic = Clinic::with().params(json!({"catchAllAction": "reply"})).open().await;
    let ana = clinic.ana();
    clinic.erp.once("POST /bookings", Answer::status(409));
    clinic.model.will([books(), says(BOOKED), says(BOOKED)]);
    ana.asks("El martes a las 10").await;
    clinic.report_failure(&ana.received()[0], 131026).await;
    ana.asks("No puedo respirar").await;
    let (transcript, run) = (ana.transcript().await, ana.runs().await.remove(0));
    let ids = json!({"run_id": run["id"], "binding_id": clinic.binding_id, "agent_version_id": clinic.version_id});
    let sent = json!({"message_id": transcript[1]["id"], "source": "AUTO_AGENT_PLATFORM", "run_id": run["id"]});
    let refusal = transcript[1]["error"].text().trim_start_matches("131026: ");
    let error = &run["tool_calls"][0]["error"];

    for (kind, shared, own) in [
        (
            "message.received",
            json!({}),
            json!({"message_id": transcript[0]["id"], "source": "CUSTOMER", "kind": "text"}),
        ),
        (
            "tool.failed",
            ids.clone(),
            json!({"tool": "book_visit", "outcome": "failed", "http_status": 409, "error": error}),
        ),
        ("reply.blocked", ids.clone(), json!({"claims": ["booked"], "figures": []})),
        ("run.failed", ids, json!({"cause": "reply_blocked", "catch_all_action": "reply"})),
        ("thread.needs_attention", json!({}), json!({"reason": "turn_failed"})),
        ("message.sent", sent.clone(), json!({})),
        ("message.failed", sent, json!({"code": 131026, "error": refusal, "will_retry": false})),
        (
            "thread.muted",
            json!({"binding_id": clinic.binding_id}),
            json!({"muted_reason": "handoff", "muted_cause": "urgency", "category": "respiratory"}),
        ),
    ] {
        assert_eq!(ana.events(kind).await[0], merged(shared, own), "{kind}");
    }
    let all = clinic.api.list("/v1/agent-events").await;
    assert_eq!(clinic.api.list(&format!("/v1/agent-events?after={}", all[2]["id"].text())).await, all[3..]);
}

/// The `reason` and `category` of each `thread.needs_attention`, after one more message that must add none.
async fn alerts(customer: &Customer<'_>) -> Value {
    assert_eq!(customer.asks("¿Hola?").await, NOTHING);
    let events = customer.events("thread.needs_attention").await;
    events.iter().map(|event| json!([event["reason"], event["category"]])).collect()
}

#[tokio::test]
async fn an_emergency_or_a_handoff_asks_for_attention_once() {
    let clinic = Clinic::open().await;
    let escalates = |arguments: Value| Some(calls("escalate_to_human", arguments));
    let cases = [
        ("No puedo respirar", None, json!(["urgency", "respiratory"])),
        ("Me siento raro", escalates(json!({"urgent": true})), json!(["urgency", "model"])),
        ("Quiero hablar con una persona", escalates(json!({})), json!(["handoff", null])),
        ("Hola", Some(fails(400)), json!(["handoff", null])),
    ];
    for (customer, (text, reply, alert)) in crowd(&clinic, cases.len()).iter().zip(cases) {
        clinic.model.will(reply);
        customer.asks(text).await;

        assert_eq!(customer.thread().await["attention_reason"], alert[0], "{text}");
        assert_eq!(alerts(customer).await, json!([alert, ["waiting", null]]), "{text}");
    }
}

#[tokio::test]
async fn a_limit_asks_for_attention_once() {
    let capped = greeting(Clinic::with().params(json!({"capConversacion": 1}))).await;
    let spent = crate::money::spending(Clinic::with(), 0.6).await;
    for clinic in [capped, spent] {
        for _ in 0..2 {
            clinic.ana().asks("Hola").await;
        }
        assert_eq!(alerts(&clinic.ana()).await, json!([["limit_reached", null], ["waiting", null]]));
    }
}

#[tokio::test]
async fn a_mute_by_staff_asks_for_no_attention_and_an_emergency_after_any_mute_asks_once() {
    let clinic = greeting(Clinic::with()).await;
    let customers = crowd(&clinic, 3);
    for customer in &customers {
        customer.asks("Hola").await;
    }
    mute(&customers[0]).await;
    customers[1].hears_from_staff("Soy Marta").await;
    clinic.model.will([calls("escalate_to_human", json!({}))]);
    customers[2].asks("Quiero hablar con una persona").await;

    let (emergency, handoff) = (json!(["urgency", "respiratory"]), json!(["handoff", null]));
    let waiting = json!(["waiting", null]);
    let expected = [json!([waiting, emergency]), json!([waiting, emergency]), json!([handoff, waiting, emergency])];
    assert_eq!(clinic.events("thread.needs_attention").await.len(), 1);
    for (customer, expected) in customers.iter().zip(expected) {
        customer.asks("No puedo respirar").await;
        assert_eq!(alerts(customer).await, expected);
    }
}

#[tokio::test]
async fn the_events_of_a_chat_and_no_others_are_marked_as_tests() {
    let clinic = Clinic::open().await;
    let (desk, _) = subscribe(&clinic, &["thread.muted", "thread.reactivated"]).await;
    clinic.publish(json!({})).await;
    clinic.ana().asks("No puedo respirar").await;
    let chat = clinic.chat("+5491155550100", "No puedo respirar").await["thread_id"].take();
    clinic.api.post(&format!("/v1/agent-threads/{}/reactivate", chat.text()), json!({"reason": "test"})).await.ok();

    let delivered = desk.receives(3).await.into_iter().map(|delivery| delivery.json()["data"].take());

    for event in clinic.api.list("/v1/agent-events").await.into_iter().chain(delivered) {
        assert_eq!(event["test"], event["thread_id"] == chat, "{event}");
    }
}

#[tokio::test]
async fn a_handoff_reaches_the_front_desk_signed_as_a_standard_webhook() {
    let (clinic, other) = (Clinic::open().await, Clinic::open().await);
    let (desk, verifier) = subscribe(&clinic, &["thread.muted"]).await;
    let (others_desk, others_verifier) = subscribe(&other, &["thread.muted"]).await;

    clinic.ana().asks("No puedo respirar").await;

    let delivery = desk.receives(1).await.remove(0);
    verifier.verify(&delivery.body, &delivery.headers).unwrap();
    assert!(others_verifier.verify(&delivery.body, &delivery.headers).is_err());
    let (body, event) = (delivery.json(), clinic.events("thread.muted").await.remove(0));
    assert_eq!(delivery.header("webhook-id"), event["id"].as_str());
    assert_eq!(body["type"], "thread.muted");
    assert_eq!(body["data"], event);
    assert_eq!(
        (&event["properties"]["muted_reason"], &event["properties"]["muted_cause"]),
        (&json!("handoff"), &json!("urgency"))
    );
    clinic.server.tick().await;
    assert_eq!((desk.requests().len(), others_desk.requests().len()), (1, 0));
}

#[tokio::test]
async fn a_failed_delivery_is_retried_under_the_same_id_across_a_restart() {
    let clinic = Clinic::with().server(Server::private().await).open().await;
    let (desk, verifier) = subscribe(&clinic, &["thread.muted"]).await;
    desk.once("POST /events", Answer::status(500));
    clinic.ana().asks("No puedo respirar").await;
    desk.receives(1).await;

    clinic.server.restart().await;

    let deliveries = desk.receives(2).await;
    verifier.verify(&deliveries[1].body, &deliveries[1].headers).unwrap();
    assert_eq!(deliveries[0].header("webhook-id"), deliveries[1].header("webhook-id"));
    assert_eq!(deliveries[0].body, deliveries[1].body);
}

#[tokio::test]
async fn a_receiver_that_hangs_holds_up_neither_replies_nor_other_receivers() {
    let clinic = greeting(Clinic::with()).await;
    let (stuck, _) = subscribe(&clinic, &["message.received"]).await;
    let (healthy, _) = subscribe(&clinic, &["message.received"]).await;
    stuck.on("POST /events", Answer::never());

    for _ in 0..10 {
        assert_eq!(clinic.ana().asks("Hola").await, [GREETING]);
    }
    assert_eq!(healthy.receives(10).await.len(), 10);
}
