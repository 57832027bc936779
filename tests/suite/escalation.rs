//! The model calls a person, and is the second net for emergencies.

use recado_tests::*;

use crate::script::*;

const ADVICE: &str = "Andá YA a una guardia o llamá al 107.";
const UNWELL: &str = "Me siento raro desde la anestesia";

#[tokio::test]
async fn advice_written_beside_the_call_is_sent() {
    let clinic = Clinic::open().await;
    clinic.model.will([says(ADVICE).and_calls("escalate_to_human", json!({"reason": "síntomas"}))]);

    assert_eq!(clinic.ana().asks(UNWELL).await, [ADVICE.to_owned(), notice("handoff")]);

    assert_muted(&clinic.ana(), "handoff", Some("requested"), true).await;
    assert!(history(&clinic.ana()).await.iter().any(|message| message["content"] == ADVICE));
}

#[tokio::test]
async fn an_urgent_call_does_what_the_screen_does_and_its_figures_need_no_source() {
    let clinic = Clinic::open().await;
    let (ana, advice) = (clinic.ana(), "Si en 20 minutos sigue así, llamá al 4555-0199.");
    clinic.cloud.will([Fate::Refused(131016)]);
    clinic.model.will([calls("escalate_to_human", json!({"message": advice, "urgent": true}))]);

    assert_eq!(ana.asks(UNWELL).await, [advice.to_owned(), notice("urgency")]);

    assert_muted(&ana, "handoff", Some("urgency"), true).await;
    assert_eq!(ana.thread().await["attention_reason"], "urgency");
    assert_eq!(ana.events("thread.muted").await[0]["category"], "model");
    assert_eq!(ana.runs().await[0]["warnings"], json!([]));
}

#[tokio::test]
async fn a_false_claim_is_cut_from_the_message_and_the_advice_stays() {
    let clinic = Clinic::open().await;
    let message = format!("Ya cancelé tu turno. {ADVICE}");
    clinic.model.will([calls("escalate_to_human", json!({"message": message, "urgent": true}))]);

    assert_eq!(clinic.ana().asks(UNWELL).await, [ADVICE.to_owned(), notice("urgency")]);
    assert_eq!(clinic.ana().events("reply.blocked").await[0]["claims"], json!(["cancelled"]));
}

#[tokio::test]
async fn advice_survives_in_the_sentence_of_a_false_claim() {
    let clinic = Clinic::open().await;
    let cases = [
        ("Cancelé tu turno, andá YA a la guardia o llamá al 107.", "andá YA a la guardia o llamá al 107."),
        ("Go to the ER now and I've cancelled your visit.", "Go to the ER now."),
        ("Te esperamos hoy a las 13:00, vení ya.", "Te esperamos hoy a las 13:00, vení ya."),
        ("Go to the emergency room now. We have alerted our staff.", "Go to the emergency room now."),
    ];
    for (customer, (message, sent)) in crowd(&clinic, cases.len()).iter().zip(cases) {
        clinic.model.will([calls("escalate_to_human", json!({"message": message, "urgent": true}))]);
        assert_eq!(customer.asks(UNWELL).await, [sent.to_owned(), notice("urgency")]);
    }
}

#[tokio::test]
async fn advice_beside_an_earlier_call_is_sent_and_a_second_call_can_make_it_urgent() {
    let clinic = Clinic::open().await;
    let twice = calls("escalate_to_human", json!({})).and_calls("escalate_to_human", json!({"urgent": true}));
    clinic.model.will([
        says(ADVICE).and_calls("find_slots", json!({})),
        says("Miro la agenda.").and_calls("find_slots", json!({})),
        twice,
    ]);

    assert_eq!(clinic.ana().asks(UNWELL).await, [ADVICE.to_owned(), notice("urgency")]);
}

#[tokio::test]
async fn a_message_that_tells_of_the_hand_off_needs_no_notice_and_is_sent_once() {
    let (clinic, message) = (Clinic::open().await, "Te paso con una compañera.");
    clinic.model.will([says(message).and_calls("escalate_to_human", json!({"message": message}))]);

    assert_eq!(clinic.ana().asks("Quiero hablar con alguien").await, [message]);
}

#[tokio::test]
async fn a_matter_said_to_be_passed_on_mutes_nothing_and_is_flagged_if_no_tool_passed_it() {
    let (clinic, passed) = (Clinic::open().await, "I've passed this to a colleague for approval. Anything else?");
    clinic.model.will([says(passed)]);

    assert_eq!(clinic.ana().asks("I want a refund").await, [passed]);

    assert_active(&clinic.ana()).await;
    assert_eq!(clinic.ana().thread().await["attention_reasons"], json!(["handoff"]));
}
