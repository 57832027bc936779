use futures::future::join_all;

use super::*;

const AWAITING: &str = "Pedí la aprobación del reembolso.";
const REFUNDED: &str = "Listo, ya te reembolsé los $349.";

fn refunds(amount: Value) -> Reply {
    calls("refund", json!({"order": "P-7", "amount": amount}))
}

async fn shop(setup: Setup, behavior: Value) -> Clinic {
    let clinic = setup.open().await;
    clinic.erp.serve("POST /refunds", |request| match request.bearer() {
        Some(ERP_KEY) => Answer::json(201, json!({"id": "R-88", "amount": request.json()["amount"]})),
        _ => Answer::status(401),
    });
    let declaration = json!({
        "input": {"properties": {
            "order": {"type": "string", "description": "Its id"}, "amount": {"type": ["number", "string"], "description": "In pesos"},
        }},
        "request": {
            "method": "POST", "url": format!("{}/refunds", clinic.erp.url), "headers": {"Authorization": "Bearer {{secrets.erp_key}}"},
            "body": {"order": "{{args.order}}", "amount": "{{args.amount}}", "phone": "{{context.contact.phone}}"},
        },
        "behavior": merged(json!({"confirms": ["refunded"], "approval": {"argument": "amount", "over": 100}}), behavior),
    });
    clinic.add_tool("refund", declaration).await;
    clinic.publish(json!({"tools": ["refund"]})).await;
    clinic
}

/// Returns the approval's path.
async fn request(clinic: &Clinic, customer: &Customer<'_>) -> String {
    clinic.model.will([refunds(json!(349)), says(AWAITING)]);
    assert_eq!(customer.asks("Devolveme el pedido P-7").await, [AWAITING]);
    format!("/v1/approvals/{}", customer.thread().await["approvals"][0]["id"].text())
}

async fn decide(api: &Api, approval: &str, how: &str) -> Response {
    api.post(&format!("{approval}/{how}"), json!({})).await
}

fn made(clinic: &Clinic) -> Vec<Request> {
    clinic.erp.requests_to("POST /refunds")
}

#[tokio::test]
async fn an_approval_decided_by_many_at_once_makes_one_call_and_the_agent_says_so() {
    let clinic = shop(Clinic::with(), json!({})).await;
    add_pager(&clinic, "desk", json!({"reasons": ["approval"]})).await;
    let (ana, (key_id, desk)) = (clinic.ana(), issue_key(&clinic, "inbox").await);
    let approval = request(&clinic, &ana).await;

    assert!(made(&clinic).is_empty() && clinic.model.last_prompt().last_result().contains("pending"));
    assert_eq!(reasons(&ana).await, json!(["approval"]));
    assert_active(&ana).await;
    let pending = desk.list("/v1/approvals?status=pending").await.remove(0);
    assert_eq!(pending["arguments"], json!({"amount": 349, "order": "P-7"}));
    assert_eq!(seconds(&pending["expires_at"]) - seconds(&pending["created_at"]), 72 * HOUR);
    alerts_are(&ana, &["delivered"]).await;
    assert_eq!(pages(&clinic, "desk")[0]["text"], r#"refund {"amount":349,"order":"P-7"}"#);
    assert_eq!(desk.get(&format!("{approval}/approve")).await.status, 405);

    clinic.model.will([says(REFUNDED)]);
    let answers = join_all([(); 8].map(|()| decide(&desk, &approval, "approve"))).await;

    let codes =
        Vec::from_iter(answers.iter().filter(|answer| answer.status != 200).map(|answer| answer.json["code"].text()));
    assert_eq!(codes, ["already_decided"; 7]);
    assert_eq!(ana.receives(2).await, [AWAITING, REFUNDED]);
    assert_eq!(
        Vec::from_iter(made(&clinic).iter().map(Request::json)),
        [json!({"order": "P-7", "amount": 349, "phone": ana.phone})]
    );
    assert!(clinic.model.last_prompt().mentions("R-88"));
    let (decided, thread) = (desk.get(&approval).await.ok(), ana.thread().await);
    assert_eq!([&decided["status"], &decided["outcome"], &decided["result"]["id"]], ["approved", "succeeded", "R-88"]);
    assert_eq!(decided["decided_by_user_id"], key_id);
    assert_eq!((&thread["needs_attention"], thread["receipts"][0]["action"].text()), (&json!(false), "refunded"));
    decide(&desk, &approval, "reject").await.expect(409);
}

#[tokio::test]
async fn until_it_is_approved_an_equal_call_asks_nobody_again_and_done_is_not_said() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = shop(Clinic::with().server(server), json!({})).await;
    let ana = clinic.ana();
    let approval = request(&clinic, &ana).await;
    // Past the day for which an ordinary write is held.
    clinic.server.advance(2 * DAY).await;

    clinic.model.will([refunds(json!(349.0)), says(REFUNDED), says("Sigue pendiente.")]);
    assert_eq!(ana.asks("¿Y mi reembolso?").await, ["Sigue pendiente."]);
    assert_eq!(clinic.api.list("/v1/approvals").await.len(), 1);

    clinic.model.will([refunds(json!(349)), says(REFUNDED)]);
    decide(&clinic.api, &approval, "approve").await.ok();
    assert_eq!(ana.receives(3).await[2], REFUNDED);
    assert_eq!((made(&clinic).len(), clinic.api.list("/v1/approvals").await.len()), (1, 1));
}

#[tokio::test]
async fn only_a_plain_amount_under_the_threshold_goes_through() {
    let clinic = shop(Clinic::with(), json!({})).await;
    let amounts = [
        (json!(100), false),
        (json!("99.50"), false),
        (json!(100.01), true),
        (json!("1.500"), true),
        (json!(-500), true),
        (Value::Null, true),
    ];
    for (customer, (amount, is_held)) in crowd(&clinic, amounts.len()).iter().zip(amounts) {
        clinic.model.will([refunds(amount.clone()), says("Gracias.")]);
        customer.asks("Devolveme el pedido").await;
        assert_eq!(is_flagged(customer, "approval").await, is_held, "{amount}");
    }
    assert_eq!(made(&clinic).len(), 2);
}

#[tokio::test]
async fn a_crash_during_the_call_repeats_it_only_if_that_is_safe() {
    for (idempotent, calls, outcome) in [(false, 1, "unknown"), (true, 2, "succeeded")] {
        let Some(server) = Server::at(MONDAY_NOON).await else { return };
        let clinic = shop(Clinic::with().server(server), json!({"idempotent": idempotent})).await;
        let (ana, gate) = (clinic.ana(), Gate::new());
        let approval = request(&clinic, &ana).await;
        clinic.erp.once("POST /refunds", Answer::ok(json!({"id": "R-88"})).after(&gate));
        decide(&clinic.api, &approval, "approve").await.ok();
        gate.reached().await;

        let told = if idempotent { REFUNDED } else { "No pude confirmar si el reembolso se hizo." };
        clinic.model.will([says(told)]);
        clinic.server.advance(30).await;
        decide(&clinic.api, &approval, "approve").await.expect(409);

        assert_eq!(ana.receives(2).await[1], told);
        assert_eq!((made(&clinic).len(), clinic.api.get(&approval).await.ok()["outcome"].text()), (calls, outcome));
        assert!(
            made(&clinic)
                .iter()
                .all(|call| call.header("idempotency-key") == made(&clinic)[0].header("idempotency-key"))
        );
        assert_eq!(is_flagged(&ana, "write_unknown").await, !idempotent);
        assert_eq!(ana.thread().await["unsettled_writes"].items().len(), usize::from(!idempotent));
    }
}

#[tokio::test]
async fn a_rejection_or_a_failed_call_reaches_the_customer_and_is_never_called_done() {
    let clinic = shop(Clinic::with(), json!({})).await;
    let (ana, bruno) = (clinic.ana(), clinic.customer("+34 600 000 001"));
    let (rejected, failing) = (request(&clinic, &ana).await, request(&clinic, &bruno).await);

    clinic.model.will([says(REFUNDED), says("No se aprobó: pasaron más de 30 días.")]);
    clinic.api.post(&format!("{rejected}/reject"), json!({"reason": "Pasaron más de 30 días"})).await.ok();
    assert_eq!(ana.receives(2).await[1], "No se aprobó: pasaron más de 30 días.");
    assert!(made(&clinic).is_empty() && ana.thread().await["needs_attention"] == false);

    clinic.erp.once("POST /refunds", Answer::json(409, json!({"error": "The order is closed"})));
    clinic.model.will([says(REFUNDED), says("No se pudo: el pedido está cerrado.")]);
    decide(&clinic.api, &failing, "approve").await.ok();
    assert_eq!(bruno.receives(2).await[1], "No se pudo: el pedido está cerrado.");
    assert_eq!(clinic.api.get(&failing).await.ok()["outcome"], "failed");
    assert_eq!(reasons(&bruno).await, json!(["approval_failed"]));
}

#[tokio::test]
async fn what_the_customer_writes_meanwhile_stops_a_stale_decision_and_keeps_its_own_promise() {
    let clinic = shop(Clinic::with(), json!({})).await;
    let ana = clinic.ana();
    let approval = request(&clinic, &ana).await;
    let seen = json!({"seen_revision": ana.thread().await["revision"]});
    clinic.model.will([says("Lo consulto con el equipo y te aviso.")]);
    ana.asks("Mejor no. ¿Puedo cambiarlo por otro talle?").await;

    for how in ["approve", "reject"] {
        assert_eq!(clinic.api.post(&format!("{approval}/{how}"), seen.clone()).await.expect(409)["code"], "stale");
    }
    assert!(made(&clinic).is_empty());
    assert_eq!(reasons(&ana).await, json!(["approval", "question"]));
}

#[tokio::test]
async fn an_expiry_reaches_the_customer_and_with_the_window_closed_any_ending_flags_the_thread() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = shop(Clinic::with().server(server), json!({})).await;
    let customers = crowd(&clinic, 4);
    let mut approvals = Vec::new();
    for customer in &customers {
        approvals.push(request(&clinic, customer).await);
    }
    clinic.server.advance(71 * HOUR).await;
    clinic.model.will([says("Sigue pendiente.")]);
    customers[0].asks("¿Novedades?").await;
    decide(&clinic.api, &approvals[1], "reject").await.ok();
    decide(&clinic.api, &approvals[2], "approve").await.ok();
    customers[2].idle().await;

    clinic.model.will([says("No se aprobó a tiempo.")]);
    clinic.server.advance(2 * HOUR).await;

    assert_eq!(customers[0].receives(3).await[2], "No se aprobó a tiempo.");
    for customer in &customers[1..] {
        until("the flag", async || reasons(customer).await == json!(["window_closed"])).await;
        assert_eq!(customer.replies(), [AWAITING]);
    }
    assert_eq!(
        column(&clinic.api.list("/v1/approvals").await, "status"),
        ["expired", "approved", "rejected", "expired"]
    );
    decide(&clinic.api, &approvals[3], "approve").await.expect(409);
    assert_eq!(made(&clinic).len(), 1);
}

#[tokio::test]
async fn on_a_muted_thread_the_call_is_made_and_staff_are_shown_that_nobody_was_told() {
    let clinic = shop(Clinic::with(), json!({})).await;
    let ana = clinic.ana();
    let approval = request(&clinic, &ana).await;
    mute(&ana).await;
    reactivate(&ana).await;
    assert_eq!(reasons(&ana).await, json!(["approval"]));
    mute(&ana).await;

    decide(&clinic.api, &approval, "approve").await.ok();

    ana.idle().await;
    assert_eq!((made(&clinic).len(), reasons(&ana).await), (1, json!(["unanswered"])));
    clinic.model.will([says(REFUNDED)]);
    ana.action("reactivate", json!({"answer_pending": true})).await.ok();
    assert_eq!(ana.receives(2).await[1], REFUNDED);
}

#[tokio::test]
async fn a_rehearsal_leaves_no_approval_and_erasure_leaves_no_trace_of_one() {
    let clinic = shop(Clinic::with(), json!({"approval": true})).await;
    add_pager(&clinic, "desk", json!({})).await;
    clinic.model.will([refunds(json!(1)), says(AWAITING)]);
    let rehearsal = json!({"contact": "x", "text": "Devolveme", "live_tools": false});
    let rehearsed = clinic.api.post(&format!("{}/chat", clinic.binding_path()), rehearsal).await.ok();
    assert_eq!(rehearsed["run"]["tool_calls"][0]["status"], "pending");
    assert!(clinic.api.list("/v1/approvals").await.is_empty());

    let ana = clinic.customer("+34 600 777 123");
    let approval = request(&clinic, &ana).await;
    alerts_are(&ana, &["delivered"]).await;
    let id = ana.thread().await["id"].take();
    clinic.api.delete(&ana.thread_path().await).await.expect(204);

    decide(&clinic.api, &approval, "approve").await.expect(404);
    assert_eq!([tables_with(&clinic, id.text()), tables_with(&clinic, &ana.phone)], [NOTHING; 2]);
}
