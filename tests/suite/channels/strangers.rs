//! What strangers cannot use up.

use futures::future::join;

use super::*;
use crate::desk::{EMERGENCY, add_pager};
use crate::money::{limited, spending};

#[tokio::test]
async fn the_web_and_calls_together_spend_a_fifth_unless_a_channel_says_otherwise() {
    for (limit, reason) in [("day_usd", "cost_tenant_day"), ("month_usd", "cost_tenant_month")] {
        let clinic = spending(limited(json!({limit: 1})), 0.08).await;
        let (site, line) = (clinic.add_channel("web", json!({})).await, clinic.add_channel("voice", json!({})).await);
        assert_eq!(site.guest().await.asks("Hola").await.words, [GREETING]);
        assert_eq!(said(line.guest().await.asks("Hola").await), only(GREETING, Then::Listen));

        let late = site.guest().await;
        assert_eq!(late.asks("Hola").await.words, [notice("cost_limit")]);
        assert_eq!(late.thread().await["muted_reason"], reason);
        assert_eq!(said(line.guest().await.asks("Hola").await), only(&notice("transfer"), to_the_desk()));
        assert_eq!(clinic.ana().asks("Hola").await, [GREETING]);

        site.set(json!({"budget_percent": 50})).await.expect(200);
        assert_eq!(late.asks("¿Y ahora?").await.words, [GREETING]);
    }
}

#[tokio::test]
async fn strangers_leave_slots_for_the_other_customers() {
    let (clinic, gate) = (greeting(limited(json!({"concurrent_turns": 2}))).await, Gate::new());
    let site = clinic.add_channel("web", json!({})).await;
    let visitors = [site.guest().await, site.guest().await];
    clinic.model.will([says(GREETING).after(&gate)]);
    visitors[0].writes("Hola").await;
    gate.reached().await;
    visitors[1].writes("Hola").await;

    assert_eq!(clinic.ana().asks("Hola").await, [GREETING]);
    assert_eq!(clinic.model.call_count(), 2);

    gate.open();
    visitors[1].idle().await;
    assert_eq!(visitors[1].replies().await, [GREETING]);
}

#[tokio::test]
async fn a_customer_who_waits_for_a_slot_does_not_wait_behind_strangers() {
    let (clinic, gates) = (greeting(limited(json!({"concurrent_turns": 2}))).await, [Gate::new(), Gate::new()]);
    let site = clinic.add_channel("web", json!({})).await;
    clinic.model.will(gates.each_ref().map(|gate| says(GREETING).after(gate)));
    for _ in 0..12 {
        site.guest().await.writes("Hola").await;
    }
    gates[0].reached().await;
    let (ana, bruno) = (clinic.ana(), clinic.customer("34600000002"));
    let waits = async {
        gates[1].reached().await;
        let queued = format!("timers WHERE tenant_id = '{}' AND kind LIKE '%slot'", clinic.tenant_id);
        let has_queued =
            async |count| until("a queue", async || clinic.server.database().count(&queued) == count).await;
        has_queued(11).await;
        join(bruno.asks("Hola"), async { (has_queued(12).await, gates[1].open()) }).await.0
    };

    assert_eq!(join(ana.asks("Hola"), waits).await.1, [GREETING]);
    gates[0].open();
}

#[tokio::test]
async fn visitors_who_met_the_limit_yesterday_do_not_use_up_todays_share() {
    let Some(server) = Server::at("2027-03-08T23:00:00Z").await else { return };
    let clinic = spending(limited(json!({"day_usd": 1})).server(server), 0.08).await;
    let site = clinic.add_channel("web", json!({})).await;
    let visitors = [site.guest().await, site.guest().await, site.guest().await];
    for visitor in &visitors {
        visitor.asks("Hola").await;
    }

    let calls = clinic.model.call_count();
    clinic.server.advance(3700).await;

    let [.., late] = &visitors;
    until("the mute to end", async || late.thread().await["muted_reason"].is_null()).await;
    late.idle().await;
    assert_eq!((clinic.model.call_count(), &late.thread().await["needs_attention"]), (calls, &json!(true)));
    assert_eq!(late.asks("¿Y hoy?").await.words, [GREETING]);
}

#[tokio::test]
async fn a_file_that_is_sent_again_is_not_stored_again() {
    let clinic = greeting(Clinic::with()).await;
    let site = clinic.add_channel("web", json!({})).await;
    let (ana, own) = (site.guest().await, format!("files WHERE tenant_id = '{}'", clinic.tenant_id));
    let upload = async || ana.page.send("POST", "/files?filename=a.pdf&id=1", "%PDF-1.4").await.expect(202);
    upload().await;
    ana.idle().await;
    assert_eq!(clinic.server.database().rows(&format!("DELETE FROM {own} RETURNING id")).len(), 1);

    upload().await;
    assert_eq!(clinic.server.database().count(&own), 0);
}

#[tokio::test]
async fn a_visitor_and_a_channel_are_limited_by_default_and_an_emergency_still_gets_in() {
    let own_phrase = json!({"guardrails_config": {"urgencyPhrases": ["se soltó el implante"]}});
    let clinic = greeting(Clinic::with().version(own_phrase)).await;
    let site = clinic.add_channel("web", json!({})).await;
    let flood = async |visitor: &Guest<'_>| {
        for sent in 0..200 {
            let response = visitor.page.post("/messages", json!({"text": "Hola"})).await;
            if response.status != 202 {
                assert!(response.status == 429 && response.headers.contains_key("retry-after"), "{response:?}");
                return sent;
            }
        }
        panic!("nothing was refused");
    };
    let ana = site.guest().await;
    let sent = flood(&ana).await;
    assert!(sent >= 20);
    assert_eq!(ana.list("transcript").await.iter().filter(|entry| entry["source"] == "CUSTOMER").count(), sent);

    for emergency in [EMERGENCY, "Se soltó el implante"] {
        let narrow = clinic.add_channel("web", json!({"messages_per_minute": 1})).await;
        narrow.guest().await.writes("Hola").await;
        let bruno = narrow.guest().await;
        bruno.page.post("/messages", json!({"text": "Hola"})).await.expect(429);
        assert_eq!(bruno.asks(emergency).await.words, [notice("urgency")]);
    }
}

#[tokio::test]
async fn a_caller_over_the_limit_is_told_so_and_put_through() {
    let clinic = greeting(Clinic::with()).await;
    for kind in CALLS {
        let line = clinic.add_channel(kind, json!({"visitor_messages_per_minute": 1})).await;
        let caller = line.guest().await;
        caller.asks("Hola").await;
        assert_eq!(said(caller.asks("Otra cosa").await), only(&notice("busy"), to_the_desk()));
    }
}

#[tokio::test]
async fn strangers_alerts_are_spaced_out_after_ten_and_hold_back_no_other() {
    let clinic = Clinic::open().await;
    clinic.model.always(hands_off());
    add_pager(&clinic, "pager", json!({})).await;
    let site = clinic.add_channel("web", json!({})).await;
    let mut alerts = Vec::new();
    for words in ["Una persona"; 13].into_iter().chain([EMERGENCY]) {
        let visitor = site.guest().await;
        visitor.asks(words).await;
        let thread = visitor.thread().await;
        assert_eq!(thread["needs_attention"], true);
        alerts.push(thread["alerts"].items().to_vec());
    }
    clinic.ana().asks("Una persona").await;

    clinic.erp.receives(12).await;
    assert_eq!(Vec::from_iter(alerts.iter().map(Vec::len)), [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 1]);
    assert_eq!(seconds(&alerts[10][0]["due_at"]) - seconds(&alerts[9][0]["due_at"]), 300);
    let reasons = Vec::from_iter(clinic.erp.requests().iter().map(Request::json));
    assert_eq!(
        (reasons.len(), column(&reasons, "reason").iter().filter(|reason| **reason == "urgency").count()),
        (12, 1)
    );
}
