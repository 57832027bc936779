use super::*;

#[tokio::test]
async fn a_payment_or_registration_error_holds_the_number_and_its_turns_and_alerts_staff() {
    for (code, comes_later) in [(131042, true), (133010, false), (131045, false)] {
        let clinic = greeting(Clinic::with()).await;
        crate::desk::add_pager(&clinic, "pager", json!({})).await;
        let [first, second, urgent] = &crowd(&clinic, 3)[..] else { unreachable!() };
        clinic.cloud.will((!comes_later).then_some(Fate::Refused(code)));
        first.writes("Hola").await;
        if comes_later {
            first.idle().await;
            clinic.report_failure(&first.received()[0], code).await;
        }
        until("the alert", async || !clinic.erp.requests_to("POST /pager").is_empty()).await;

        second.writes("Quiero un turno").await;
        urgent.writes("No puedo respirar").await;
        until("the second to be flagged", async || is_flagged(second, "unanswered").await).await;

        assert!(is_flagged(urgent, "urgency").await);
        assert_eq!(clinic.model.call_count(), 1, "{code}");
        assert!(
            clinic.api.get(&clinic.number_path()).await.expect(200)["held"]["error"].text().contains(&code.to_string())
        );
        assert!(clinic.set_number(json!({})).await["held"].is_null());
        assert_eq!(second.replies_once_idle().await, [GREETING]);
        assert_eq!(first.replies_once_idle().await.len(), 1 + usize::from(comes_later));
        assert!(!is_flagged(second, "unanswered").await);
    }
}

#[tokio::test]
async fn turns_stay_held_while_the_retried_send_fails_and_resume_once_it_goes() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = greeting(Clinic::with().server(server)).await;
    let [first, second] = &crowd(&clinic, 2)[..] else { unreachable!() };
    clinic.cloud.will(vec![Fate::Refused(131042); 2]);
    first.writes("Hola").await;
    until("the hold", async || is_flagged(first, "send_failed").await).await;
    second.writes("Hola").await;
    until("the second to wait", async || is_flagged(second, "unanswered").await).await;
    let retry_at = async || seconds(&clinic.api.get(&clinic.number_path()).await.expect(200)["held"]["retry_at"]);

    let held_until = retry_at().await;
    clinic.server.advance(held_until - clinic.server.now()).await;
    until("the hold to be renewed", async || retry_at().await > held_until).await;
    clinic.server.advance(120).await;
    clinic.server.tick().await;
    assert_eq!(clinic.model.call_count(), 1);
    clinic.server.advance(300).await;

    assert_eq!([first.replies_once_idle().await, second.replies_once_idle().await], [[GREETING]; 2]);
}

#[tokio::test]
async fn an_unpaid_template_does_not_hold_the_free_replies() {
    let clinic = greeting(Clinic::with()).await;
    clinic.cloud.will([Fate::Refused(131042)]);
    clinic.writes_first(json!({"contact": ANA, "template": any_reminder()})).await.expect(201);
    clinic.ana().idle().await;

    assert!(is_flagged(&clinic.ana(), "send_failed").await);
    assert_eq!(clinic.ana().asks("Hola").await, [GREETING]);
}
