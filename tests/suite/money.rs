//! What turns cost, the cost breaker, and usage.

use futures::future::join_all;
use recado_tests::mocks::model::Usage;
use recado_tests::*;

use crate::script::*;

pub fn output_cap(prompt: &Prompt) -> u32 {
    prompt.body["max_tokens"].as_u64().or(prompt.body["max_completion_tokens"].as_u64()).unwrap() as u32
}

/// A clinic whose model writes all that it is allowed to, priced so that each call costs about so much.
pub async fn spending(setup: Setup, usd_per_call: f64) -> Clinic {
    let clinic = setup.prices(json!({"input": 0, "output": 0})).open().await;
    clinic.model.thinks(|prompt| says(GREETING).using(Usage { output: output_cap(prompt), ..Usage::default() }));
    clinic.chat("probe", "Hola").await;
    let output = (usd_per_call * 1e6 / f64::from(output_cap(&clinic.model.last_prompt()))).floor();
    let prices = json!({"prices": {MODEL: {"input": 0, "output": output}}});
    clinic.api.patch(&format!("/v1/llm-providers/{}", clinic.provider_id), prices).await.expect(200);
    clinic
}

pub fn limited(limits: Value) -> Setup {
    Clinic::with().tenant(json!({"limits": limits}))
}

fn total(rows: &[Value], pointer: &str) -> f64 {
    rows.iter().map(|row| row.pointer(pointer).unwrap_or_else(|| panic!("no {pointer} in {row}")).number()).sum()
}

pub async fn spent(clinic: &Clinic) -> f64 {
    total(&clinic.api.list("/v1/usage").await, "/cost_usd")
}

/// Each call costs two fifths of the limit, so the third must not be made.
async fn assert_third_call_mutes(clinic: &Clinic, reason: &str) {
    let ana = clinic.ana();
    for _ in 0..4 {
        ana.asks("Hola").await;
    }
    assert_eq!(ana.replies(), [GREETING.into(), GREETING.into(), notice("cost_limit")]);
    assert_muted(&ana, reason, None, true).await;
}

#[tokio::test]
async fn cached_and_reasoning_tokens_are_priced_as_such() {
    let prices = json!({"input": 2, "cached_input": 0.2, "cache_write": 2.5, "output": 8});
    let clinic = Clinic::with().prices(prices).open().await;
    let cached = Usage { input: 10_000, cached_input: 9000, cache_write: 0, output: 0, reasoning: 0 };
    for (usage, usd) in [
        (cached, 0.0038),
        (Usage { cache_write: 400, ..cached }, 0.004),
        (Usage { output: 500, reasoning: 300, ..cached }, 0.0078),
    ] {
        clinic.model.will([says(GREETING).using(usage)]);
        assert_usd(clinic.chat("ana", "Hola").await["run"]["cost_usd"].number(), usd);
    }
}

#[tokio::test]
async fn a_model_with_no_known_price_is_not_free() {
    let clinic = greeting(Clinic::with().provider(json!({"prices": {}}))).await;

    let run = clinic.chat("ana", "Hola").await["run"].take();

    assert!(run["cost_usd"].number() > 0.001);
    assert!(run["warnings"][0].text().contains("no known price"));
}

#[tokio::test]
async fn a_call_that_times_out_or_reports_no_usage_is_charged_its_worst_case_and_a_refused_one_nothing() {
    let settings = json!({"model_settings": {"max_output_tokens": 1000, "timeout_ms": 4000}});
    let setup = Clinic::with().agent(settings).prices(json!({"input": 0, "output": 100}));
    let clinic = setup.params(json!({"modelRetrySeconds": 0})).open().await;
    let choice = json!({"message": {"role": "assistant", "content": GREETING}, "finish_reason": "stop"});
    let unmetered = Reply::raw(Answer::ok(json!({"choices": [choice]})));
    let cases = [(Reply::raw(Answer::never()), 0.1), (unmetered, 0.1), (fails(503), 0.0)];

    for (customer, (reply, usd)) in crowd(&clinic, 3).iter().zip(cases) {
        clinic.model.will([reply]);
        customer.asks("Hola").await;
        assert_usd(customer.thread().await["cost_usd"].number(), usd);
    }
    assert_usd(clinic.api.get("/v1/usage").await.ok()["budget"]["month_spent_usd"].number(), 0.2);
}

#[tokio::test]
async fn a_conversation_stops_short_of_one_dollar_until_it_is_reactivated() {
    let clinic = spending(Clinic::with(), 0.4).await;
    assert_third_call_mutes(&clinic, "cost_thread").await;
    assert_eq!(clinic.customer("+34 600 000 001").asks("Hola").await, [GREETING]);

    reactivate(&clinic.ana()).await;
    assert_eq!(clinic.ana().asks("Hola").await, [GREETING]);
}

#[tokio::test]
async fn a_conversations_budget_is_new_after_the_inactivity_reset() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = spending(Clinic::with().server(server), 0.4).await;
    assert_third_call_mutes(&clinic, "cost_thread").await;

    clinic.server.advance(3 * DAY + HOUR).await;
    assert_eq!(clinic.ana().asks("Hola").await, [GREETING]);
}

#[tokio::test]
async fn a_tenant_stops_short_of_50_dollars_until_the_utc_day_ends() {
    let Some(server) = Server::at("2027-03-08T22:00:00Z").await else { return };
    let clinic = spending(limited(json!({"thread_usd": 1000})).server(server), 20.0).await;
    assert_third_call_mutes(&clinic, "cost_tenant_day").await;

    clinic.server.advance(HOUR).await;
    assert_eq!(clinic.ana().asks("Hola").await, NOTHING);
    let before = clinic.ana().received().len();
    clinic.server.advance(HOUR).await;
    // What waited gets a turn of its own, which a new message would race with.
    assert_eq!(clinic.ana().receives(before + 1).await[before..], [GREETING]);
    assert_eq!(clinic.ana().asks("Hola").await, [GREETING]);
    assert_eq!(clinic.ana().events("thread.auto_unmuted").await.len(), 1);
}

#[tokio::test]
async fn a_tenant_stops_short_of_500_dollars_until_the_utc_month_ends() {
    let Some(server) = Server::at("2027-03-30T12:00:00Z").await else { return };
    let clinic = spending(limited(json!({"thread_usd": 1000, "day_usd": 1000})).server(server), 200.0).await;
    assert_third_call_mutes(&clinic, "cost_tenant_month").await;

    clinic.server.advance(DAY).await;
    assert_eq!(clinic.ana().asks("Hola").await, NOTHING);
    clinic.server.advance(DAY).await;
    assert_eq!(clinic.ana().asks("Hola").await, [GREETING]);
}

#[tokio::test]
async fn raising_a_tenants_limit_ends_its_mutes() {
    for (limit, reason) in [("day_usd", "cost_tenant_day"), ("month_usd", "cost_tenant_month")] {
        let clinic = spending(limited(json!({limit: 0.25})), 0.1).await;
        assert_third_call_mutes(&clinic, reason).await;

        clinic.set_tenant(json!({"limits": {limit: 5}})).await;

        assert_eq!(clinic.ana().asks("Hola").await.last().unwrap(), GREETING);
        assert_active(&clinic.ana()).await;
    }
}

#[tokio::test]
async fn a_hundred_turns_at_once_never_take_a_nearly_spent_budget_past_its_limit() {
    let clinic = spending(limited(json!({"day_usd": 1.05, "concurrent_turns": 100})), 0.1).await;
    for _ in 0..7 {
        clinic.ana().asks("Hola").await;
    }
    let gate = Gate::new();
    let held = gate.clone();
    clinic.model.thinks(move |prompt| {
        says(GREETING).using(Usage { output: output_cap(prompt), ..Usage::default() }).after(&held)
    });
    let customers = crowd(&clinic, 100);

    join_all(customers.iter().map(|customer| customer.writes("Hola"))).await;
    gate.reached_by(3).await;
    gate.open();
    // They are served in any order, so what must not stall is the crowd, not one customer's place in it.
    let served = || customers.iter().filter(|customer| !customer.replies().is_empty()).count();
    for tens in 1..=10 {
        until("ten more customers to hear back", async || served() >= 10 * tens).await;
    }

    let mut answered = 0;
    for customer in &customers {
        if customer.replies_once_idle().await == [GREETING] {
            answered += 1;
        } else {
            assert_eq!(customer.replies(), [notice("cost_limit")]);
            assert_muted(customer, "cost_tenant_day", None, true).await;
        }
    }
    assert_eq!((answered, gate.arrivals()), (3, 3));
    assert!((0.9..=1.05).contains(&spent(&clinic).await));
    assert_eq!(greeting(Clinic::with()).await.ana().asks("Hola").await, [GREETING]);
}

#[tokio::test]
async fn money_that_is_only_reserved_delays_a_turn_and_never_mutes() {
    let clinic = spending(limited(json!({"day_usd": 0.25})), 0.1).await;
    let gate = Gate::new();
    clinic.model.always(says(GREETING).using(Usage { output: 1, ..Usage::default() }).after(&gate));
    let customers = crowd(&clinic, 6);

    join_all(customers.iter().map(|customer| customer.writes("Hola"))).await;
    gate.reached_by(2).await;
    gate.open();

    for customer in &customers {
        assert_eq!(customer.replies_once_idle().await, [GREETING]);
    }
}

#[tokio::test]
async fn the_tick_leaves_alone_a_turn_that_still_waits_for_money_or_a_slot() {
    let server = Server::private().await;
    for limits in [json!({"day_usd": 0.25}), json!({"concurrent_turns": 2})] {
        let clinic = spending(limited(limits).server(server.clone()), 0.1).await;
        let gate = Gate::new();
        clinic.model.always(says(GREETING).using(Usage { output: 1, ..Usage::default() }).after(&gate));
        let customers = crowd(&clinic, 3);
        join_all(customers.iter().map(|customer| customer.writes("Hola"))).await;
        gate.reached_by(2).await;

        // Work counts as overdue only after a second.
        tokio::time::sleep(std::time::Duration::from_secs(2)).await;
        let taken_up = async || server.admin().post("/v1/admin/tick", json!({})).await.expect(200)["turns"].number();
        until("a tick that takes up no turn", async || taken_up().await == 0.0).await;
        assert_eq!(gate.arrivals(), 2);

        gate.open();
        for customer in &customers {
            assert_eq!(customer.replies_once_idle().await, [GREETING]);
        }
    }
}

#[tokio::test]
async fn a_call_cut_off_by_a_crash_is_charged_and_its_reservation_ends() {
    let clinic = spending(limited(json!({"day_usd": 0.25})).server(Server::private().await), 0.1).await;
    let gate = Gate::new();
    clinic.model.will([says("Nunca llega").after(&gate)]);
    clinic.ana().writes("Hola").await;
    gate.reached().await;

    clinic.server.restart().await;

    assert_eq!(clinic.ana().replies_once_idle().await, [GREETING]);
    assert!((0.18..=0.2).contains(&spent(&clinic).await));
    assert_eq!(clinic.ana().asks("Hola").await, [notice("cost_limit")]);
}

#[tokio::test]
async fn usage_adds_up_and_outlives_an_erasure() {
    let clinic = greeting(Clinic::with()).await;
    let (ana, bruno) = (clinic.ana(), clinic.customer("+34 600 000 001"));
    clinic.model.will([books(), says(BOOKED)]);
    ana.asks("El martes a las 10").await;
    ana.asks("Gracias").await;
    bruno.asks("Hola").await;
    bruno.asks("No puedo respirar").await;
    clinic.api.delete(&ana.thread_path().await).await.expect(204);

    let rows = clinic.api.list("/v1/usage").await;
    let mut operators = clinic.server.admin().list("/v1/admin/usage").await;
    operators.retain(|row| row["tenant_id"] == clinic.tenant_id);

    for rows in [&rows, &operators] {
        let counts = ["/conversations", "/receipts", "/handoffs", "/tokens/input", "/tokens/output"];
        assert_eq!(counts.map(|count| total(rows, count)), [2.0, 1.0, 1.0, 400.0, 80.0]);
        assert_usd(total(rows, "/cost_usd"), 0.000_072);
    }
    let owners = ["agent_id", "agent_version_id", "binding_id"].map(|owner| rows[0][owner].text());
    assert_eq!(owners, [&clinic.agent_id, &clinic.version_id, &clinic.binding_id]);
    assert!(rows[0]["day"].text().parse::<jiff::civil::Date>().is_ok());
    assert!(Clinic::open().await.api.list("/v1/usage").await.is_empty());
}

#[tokio::test]
async fn usage_is_grouped_and_filtered_as_asked() {
    let clinic = greeting(Clinic::with()).await;
    clinic.ana().asks("Hola").await;
    let second = clinic.publish(json!({})).await;
    for _ in 0..2 {
        clinic.ana().asks("Hola").await;
    }
    let replies = async |query: &str| {
        let rows = clinic.api.list(&format!("/v1/usage?limit=1&{query}")).await;
        rows.iter().map(|row| row["replies"].number()).collect::<Vec<_>>()
    };

    assert_eq!(replies("group_by=version").await, [1.0, 2.0]);
    assert_eq!(replies("group_by=agent").await, [3.0]);
    assert_eq!(replies(&format!("group_by=binding&agent_version_id={}", second["id"].text())).await, [2.0]);
    assert!(replies("to=2020-01-01").await.is_empty());
    for (query, field) in [("group_by=colour", "group_by"), ("from=ayer", "from")] {
        assert_eq!(clinic.api.get(&format!("/v1/usage?{query}")).await.expect(422)["errors"][0]["field"], field);
    }
}
