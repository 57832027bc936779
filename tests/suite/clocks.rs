//! A clock that is set back, or that was far ahead for a moment.

use recado_tests::*;

use crate::money::{limited, spending};
use crate::script::*;

async fn on_monday(setup: Setup) -> Option<Clinic> {
    Some(greeting(setup.server(Server::at(MONDAY_NOON).await?)).await)
}

async fn assert_answered_an_hour_earlier(clinic: &Clinic) {
    let ana = clinic.ana();
    clinic.server.advance(-HOUR).await;

    // On a slow machine a holding notice comes first.
    assert_eq!(ana.replies_once_idle().await.last().unwrap(), GREETING);
    assert_eq!(ana.asks("¿Y ahora?").await, [GREETING]);
}

#[tokio::test]
async fn a_clock_set_back_strands_no_turn_that_was_due() {
    let Some(clinic) = on_monday(Clinic::with().params(json!({"debounceMs": 2000}))).await else { return };
    clinic.ana().writes("Hola").await;

    assert_answered_an_hour_earlier(&clinic).await;
}

#[tokio::test]
async fn a_clock_set_back_strands_no_turn_whose_worker_was_lost() {
    let Some(clinic) = on_monday(Clinic::with()).await else { return };
    let gate = Gate::new();
    clinic.model.will([says("Nunca llega").after(&gate)]);
    clinic.ana().writes("Hola").await;
    gate.reached().await;

    assert_answered_an_hour_earlier(&clinic).await;
}

#[tokio::test]
async fn a_clock_set_back_strands_no_turn_that_waits_out_an_outage() {
    let Some(clinic) = on_monday(Clinic::with()).await else { return };
    clinic.model.will([fails(503).header("retry-after", "8")]);
    clinic.ana().writes("Hola").await;
    let failure_is_noted =
        async || clinic.ana().runs().await.iter().any(|run| run["model_calls"][0]["error"].is_string());
    until("the failed call", failure_is_noted).await;

    assert_answered_an_hour_earlier(&clinic).await;
}

#[tokio::test]
async fn a_clock_set_back_strands_no_send_that_waits_to_be_retried() {
    let Some(clinic) = on_monday(Clinic::with()).await else { return };
    clinic.cloud.will([131016, 131056].map(Fate::Refused));
    clinic.ana().writes("Hola").await;
    until("the second refusal", async || json!(clinic.ana().transcript().await).to_string().contains("131056: ")).await;

    assert_answered_an_hour_earlier(&clinic).await;
}

#[tokio::test]
async fn a_clock_set_back_strands_no_reply_behind_a_send_that_was_cut_off() {
    let Some(clinic) = on_monday(Clinic::with()).await else { return };
    let gate = Gate::new();
    clinic.cloud.will([Fate::Held(gate.clone())]);
    clinic.ana().writes("Hola").await;
    gate.reached().await;

    assert_answered_an_hour_earlier(&clinic).await;
    assert_eq!(clinic.cloud.attempts().len(), 2);
}

#[tokio::test]
async fn a_clock_set_back_strands_no_event_delivery() {
    let Some(clinic) = on_monday(Clinic::with()).await else { return };
    let (desk, _) = crate::events::subscribe(&clinic, &["thread.muted"]).await;
    desk.once("POST /events", Answer::status(500));
    clinic.ana().writes("No puedo respirar").await;
    desk.receives(1).await;

    clinic.server.advance(-HOUR).await;

    let deliveries = desk.receives(2).await;
    assert_eq!(deliveries[0].body, deliveries[1].body);
}

#[tokio::test]
async fn a_clock_set_back_does_not_silence_a_new_emergency_on_a_reactivated_thread() {
    let Some(clinic) = on_monday(Clinic::with()).await else { return };
    let customers = crowd(&clinic, 2);
    for customer in &customers {
        customer.asks("No puedo respirar").await;
    }
    reactivate(&customers[0]).await;
    clinic.server.advance(-HOUR).await;
    reactivate(&customers[1]).await;

    for customer in &customers {
        assert_eq!(customer.asks("No puedo respirar").await, [notice("urgency")]);
        assert_muted(customer, "handoff", Some("urgency"), true).await;
    }
}

/// Each call costs $20.
async fn spending_on_monday(limits: Value) -> Option<Clinic> {
    let setup = limited(merged(json!({"thread_usd": 1000}), limits));
    Some(spending(setup.server(Server::at(MONDAY_NOON).await?), 20.0).await)
}

async fn one_turn_a_year_ahead(clinic: &Clinic) {
    clinic.server.advance(400 * DAY).await;
    assert_eq!(clinic.customer("+34 600 000 001").asks("Hola").await, [GREETING]);
    clinic.server.advance(-400 * DAY).await;
}

#[tokio::test]
async fn one_turn_with_the_clock_ahead_does_not_stop_a_budget_from_resetting() {
    for (limit, reason, days) in [("day_usd", "cost_tenant_day", 1), ("month_usd", "cost_tenant_month", 25)] {
        let Some(clinic) = spending_on_monday(merged(json!({"day_usd": 1000}), json!({limit: 50}))).await else {
            return;
        };
        one_turn_a_year_ahead(&clinic).await;
        for _ in 0..3 {
            clinic.ana().asks("Hola").await;
        }
        assert_muted(&clinic.ana(), reason, None, true).await;

        clinic.server.advance(days * DAY).await;

        assert_eq!(clinic.ana().asks("Hola").await, [GREETING], "{limit}");
    }
}

#[tokio::test]
async fn one_turn_with_the_clock_ahead_does_not_forget_what_was_spent() {
    for (limit, reason, days) in [("day_usd", "cost_tenant_day", 0), ("month_usd", "cost_tenant_month", 1)] {
        let Some(clinic) = spending_on_monday(merged(json!({"day_usd": 1000}), json!({limit: 50}))).await else {
            return;
        };
        for _ in 0..2 {
            assert_eq!(clinic.ana().asks("Hola").await, [GREETING]);
        }

        one_turn_a_year_ahead(&clinic).await;
        clinic.server.advance(days * DAY).await;

        assert_eq!(clinic.ana().asks("Hola").await, [notice("cost_limit")], "{limit}");
        assert_muted(&clinic.ana(), reason, None, true).await;
    }
}
