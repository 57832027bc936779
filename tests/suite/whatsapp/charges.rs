use super::*;

async fn report(clinic: &Clinic, sent: &Sent, status: &str, kind: &str, category: &str) {
    let pricing = json!({"billable": kind == "regular", "pricing_model": "PMP", "type": kind, "category": category});
    clinic.report_with(sent, json!({"status": status, "pricing": pricing})).await;
}

#[tokio::test]
async fn a_message_is_counted_once_on_delivery_and_priced_by_its_category() {
    let clinic = greeting(Clinic::with()).await;
    clinic.set_number(json!({"rates": {"utility": 0.0068}})).await;
    let ana = clinic.ana();
    for _ in 0..6 {
        ana.asks("Hola").await;
    }
    let [free, from_an_ad, past_the_free, utility, marketing, undelivered] = &ana.received()[..] else {
        unreachable!()
    };

    report(&clinic, free, "delivered", "free_customer_service", "service").await;
    report(&clinic, from_an_ad, "delivered", "free_entry_point", "service").await;
    report(&clinic, past_the_free, "read", "regular", "service").await;
    for status in ["sent", "delivered", "read", "delivered"] {
        report(&clinic, utility, status, "regular", "utility").await;
    }
    report(&clinic, marketing, "delivered", "regular", "marketing").await;
    report(&clinic, undelivered, "sent", "regular", "marketing").await;
    report(
        &clinic,
        &Sent { id: "wamid.another".into(), body: json!({}), ..free.clone() },
        "delivered",
        "regular",
        "utility",
    )
    .await;

    let usage = clinic.api.get("/v1/usage").await.expect(200);
    for row in [&usage["totals"], &usage["data"][0]] {
        assert_eq!(row["billable_messages"], json!({"marketing": 1, "service": 1, "utility": 1}));
        assert_eq!((row["unpriced_messages"].number(), row["channel_cost_usd"].number()), (1.0, 0.0136));
    }
    let free_messages =
        json!([{"phone_number_id": clinic.number_id, "number": "+15550783881", "used": 2, "limit": 1000}]);
    assert_eq!((&usage["free_messages"], &usage["data"][0]["binding_id"]), (&free_messages, &json!(clinic.binding_id)));

    // A first rate prices what had none. A new one leaves the past alone.
    clinic.set_number(json!({"rates": {"utility": 0.5, "marketing": 0.0625}})).await;
    let all = clinic
        .server
        .admin()
        .list(&format!("/v1/admin/usage?binding_id={}&group_by=tenant,day", clinic.binding_id))
        .await;
    assert_eq!((all[0]["unpriced_messages"].number(), all[0]["channel_cost_usd"].number()), (0.0, 0.0761));
    let typo = clinic.api.patch(&clinic.number_path(), json!({"config": {"rates": {"utilty": 0.1}}})).await;
    assert_invalid(typo, "config.rates", "utility");
}

#[tokio::test]
async fn an_announcement_is_sent_only_while_its_tool_is_slow() {
    let (clinic, gate) = (Clinic::open().await, Gate::new());
    clinic.set_behavior("find_slots", json!({"announce": "Un momento.", "timeout_ms": 30_000})).await;
    clinic
        .model
        .thinks(|prompt| if prompt.ends_with_result() { says(GREETING) } else { calls("find_slots", json!({})) });
    let ana = clinic.ana();

    let replies = ana.asks("Hola").await;
    let took = ana.runs().await[0]["tool_calls"][0]["duration_ms"].number();
    assert!(replies == [GREETING] || took >= 2000.0, "{replies:?} after {took} ms");

    clinic.erp.once("GET /slots", Answer::ok(json!({"slots": []})).after(&gate));
    ana.writes("¿Y mañana?").await;
    assert_eq!(ana.receives(replies.len() + 1).await.last().unwrap(), "Un momento.");
    gate.open();
    assert_eq!(ana.replies_once_idle().await[replies.len()..], ["Un momento.", GREETING]);
}
