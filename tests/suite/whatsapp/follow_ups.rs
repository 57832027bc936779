use super::*;

const NUDGE: &str = "¿Seguimos con tu turno?";

async fn following(params: Value) -> Option<Clinic> {
    let usual = json!({"timezone": "UTC", "followUp": {"after_minutes": 60, "text": NUDGE}});
    Some(greeting(Clinic::with().server(Server::at(MONDAY_NOON).await?).params(merged(usual, params))).await)
}

#[tokio::test]
async fn only_an_unanswered_question_is_followed_up_and_only_once_in_a_conversation() {
    let Some(clinic) = following(json!({})).await else { return };
    let [silent, answers, told, muted, stops] = &crowd(&clinic, 5)[..] else { unreachable!() };
    for customer in [silent, answers, muted, stops] {
        customer.asks("Hola").await;
    }
    clinic.model.will([says("De nada."), says("Abrimos los lunes.")]);
    answers.asks("Nada, gracias").await;
    told.asks("¿Cuándo abren?").await;
    mute(muted).await;
    stops.asks("STOP").await;
    assert_eq!(column(&scheduled(&clinic, "scheduled").await, "text"), [NUDGE]);

    go_to(&clinic, "2027-03-08T13:05:00Z").await;
    silent.asks("Un momento").await;
    go_to(&clinic, "2027-03-08T14:10:00Z").await;

    assert_eq!(silent.replies(), [GREETING, NUDGE, GREETING]);
    assert_eq!(clinic.cloud.sent().iter().filter(|sent| sent.text == NUDGE).count(), 1);
    assert!(clinic.model.last_prompt().mentions(NUDGE));
}

#[tokio::test]
async fn a_follow_up_is_dropped_out_of_hours_and_at_night() {
    let Some(clinic) = following(json!({"hours": {"weekly": {"mon": ["09:00-12:30", "20:00-24:00"]}}})).await else {
        return;
    };
    clinic.ana().asks("Hola").await;
    go_to(&clinic, "2027-03-08T13:05:00Z").await;
    go_to(&clinic, "2027-03-08T20:30:00Z").await;
    clinic.ana().asks("Hola").await;
    go_to(&clinic, "2027-03-08T21:35:00Z").await;

    assert_eq!(column(&scheduled(&clinic, "dropped").await, "reason"), ["quiet_hours", "closed"]);
    assert_eq!(clinic.ana().replies(), [GREETING; 2]);
}
