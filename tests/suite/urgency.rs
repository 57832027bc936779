//! The urgency screen, end to end.

use recado_tests::*;

use crate::script::*;

#[tokio::test]
async fn an_emergency_mutes_with_the_acknowledgement_and_before_any_model_call() {
    let clinic = Clinic::with().params(json!({"debounceMs": 10_000})).open().await;
    let ana = clinic.ana();

    ana.writes("Hola").await;
    ana.writes("No puedo respirar").await;

    assert_muted(&ana, "handoff", Some("urgency"), true).await;
    assert_eq!(ana.replies_once_idle().await, [notice("urgency")]);
    assert_eq!(ana.events("thread.muted").await.len(), 1);
    assert_eq!(ana.asks("¿Hola?").await, NOTHING);
    assert_eq!(ana.entries("CUSTOMER").await.len(), 3);
}

#[tokio::test]
async fn ordinary_words_that_look_urgent_are_answered() {
    let clinic = greeting(Clinic::with()).await;
    for text in ["sos un bot?", "no es urgente"] {
        assert_eq!(clinic.ana().asks(text).await, [GREETING], "{text}");
    }
}

#[tokio::test]
async fn the_notice_sends_people_to_emergency_services_in_their_language() {
    let clinic = Clinic::with().params(json!({"notices": {}})).open().await;
    let cases = [
        ("Mi papá tiene un dolor fuerte en el pecho", "emergencia"),
        ("Meu pai não consegue respirar", "emergência"),
        ("My father has chest pain and can't breathe", "emergency"),
        ("Mein Vater bekommt keine Luft mehr", "notruf"),
    ];
    for (customer, (text, word)) in crowd(&clinic, 4).iter().zip(cases) {
        let replies = customer.asks(text).await;
        assert!(replies.len() == 1 && replies[0].to_lowercase().contains(word), "{text}: {replies:?}");
    }
}

#[tokio::test]
async fn a_notice_is_in_the_customers_language_and_else_in_the_tenants() {
    let notices = json!({"urgency": {"es": "Llamá al 107.", "de": "Rufen Sie 144 an."}});
    let clinic = Clinic::with().params(json!({"language": "de", "notices": notices})).open().await;
    let customers = crowd(&clinic, 3);

    assert_eq!(customers[0].asks("No puedo respirar").await, ["Llamá al 107."]);
    assert_eq!(customers[1].asks("🆘").await, ["Rufen Sie 144 an."]);
    assert!(customers[2].asks("I can't breathe").await[0].starts_with("If this is an emergency"));
}

#[tokio::test]
async fn a_contact_who_has_written_no_words_gets_the_language_of_their_country_or_of_the_time_zone() {
    let clinic = Clinic::with().params(json!({"timezone": "Europe/Zurich", "notices": {}})).open().await;
    let voice_note = json!({"type": "audio", "audio": {"id": "1", "mime_type": "audio/ogg", "voice": true}});
    for (phone, word) in [
        ("+41 79 555 01 00", "Sprachnachricht"),
        ("+55 31 98555-0100", "áudio"),
        ("+33 6 55 50 01 00", "Sprachnachricht"),
    ] {
        let customer = clinic.customer(phone);
        customer.sends(voice_note.clone()).await;
        assert!(customer.replies_once_idle().await[0].contains(word), "{phone}");
    }
}

#[tokio::test]
async fn the_notice_does_not_say_that_staff_were_alerted() {
    let clinic = Clinic::with().params(json!({"notices": {}})).open().await;

    assert_eq!(
        clinic.ana().asks("no puedo respirar").await,
        [
            "Si es una emergencia, llame ahora a los servicios de emergencia (911, 112 o el número local). No espere una respuesta por aquí."
        ]
    );
}

#[tokio::test]
async fn a_tenants_phrases_add_to_the_screen() {
    let guardrails = json!({"guardrails_config": {"urgencyPhrases": ["se me cayó el implante"]}});
    let clinic = Clinic::with().version(guardrails).open().await;
    for (customer, text) in crowd(&clinic, 2).iter().zip(["Hola, SE ME CAYO EL IMPLANTE", "No puedo respirar"]) {
        assert_eq!(customer.asks(text).await, [notice("urgency")], "{text}");
    }
}

#[tokio::test]
async fn a_caption_is_screened() {
    let clinic = Clinic::open().await;
    let image = json!({"id": "1", "mime_type": "image/jpeg", "caption": "No para de sangrar, es una emergencia"});
    clinic.ana().sends(json!({"type": "image", "image": image})).await;

    assert_eq!(clinic.ana().replies_once_idle().await, [notice("urgency")]);
}

#[tokio::test]
async fn an_emergency_in_mid_turn_stops_that_turns_write_and_reply() {
    let clinic = greeting(Clinic::with()).await;
    let (ana, gate) = (clinic.ana(), Gate::new());
    clinic.model.will([books().after(&gate)]);
    ana.writes("El martes a las 10").await;
    gate.reached().await;

    ana.writes("No puedo respirar").await;
    assert_eq!(ana.receives(1).await, [notice("urgency")]);
    gate.open();

    reactivate(&ana).await;
    ana.asks("Ya estoy bien").await;
    assert_eq!(ana.replies(), [notice("urgency"), GREETING.into()]);
    assert!(clinic.erp.requests().is_empty());
}

#[tokio::test]
async fn an_emergency_is_seen_on_a_thread_muted_for_another_reason() {
    let clinic = greeting(Clinic::with()).await;
    let (with_staff, silenced) = (clinic.ana(), clinic.customer("+34 600 000 001"));
    with_staff.hears_from_staff("Hola, soy Marta").await;
    with_staff.asks("Hola Marta").await;
    silenced.asks("Hola").await;
    mute(&silenced).await;

    assert_eq!(with_staff.asks("No puedo respirar").await, [notice("urgency")]);
    assert_muted(&with_staff, "handoff", Some("urgency"), true).await;
    silenced.asks("No puedo respirar").await;
    assert_muted(&silenced, "manual", None, true).await;
}

#[tokio::test]
async fn an_emergency_after_an_ordinary_handoff_still_gets_its_notice_once() {
    let clinic = Clinic::open().await;
    clinic.model.will([calls("escalate_to_human", json!({"reason": "asked for a person"}))]);
    let ana = clinic.ana();
    ana.asks("Quiero hablar con una persona").await;

    assert_eq!(ana.asks("No puedo respirar").await, [notice("urgency")]);
    assert_eq!(ana.asks("Es una emergencia").await, NOTHING);
    assert_muted(&ana, "handoff", Some("urgency"), true).await;
}

#[tokio::test]
async fn an_emergency_split_over_a_burst_is_handed_off_before_any_model_call() {
    let guardrails = json!({"guardrails_config": {"urgencyPhrases": ["se soltó el implante"]}});
    let clinic = Clinic::with().version(guardrails).params(json!({"debounceMs": 4000})).open().await;
    for (customer, burst) in crowd(&clinic, 2).iter().zip([["no puedo", "respirar"], ["se soltó", "el implante"]]) {
        customer.writes(burst[0]).await;

        assert_eq!(customer.asks(burst[1]).await, [notice("urgency")], "{burst:?}");
        assert_muted(customer, "handoff", Some("urgency"), true).await;
    }
}

#[tokio::test]
async fn an_emergency_completed_in_mid_turn_stops_that_turns_reply() {
    let clinic = Clinic::open().await;
    let (ana, gate) = (clinic.ana(), Gate::new());
    clinic.model.will([says("¿Qué no podés?").after(&gate)]);
    ana.writes("no puedo").await;
    gate.reached().await;

    ana.writes("respirar").await;
    gate.open();

    assert_eq!(ana.replies_once_idle().await, [notice("urgency")]);
    assert_eq!(column(&ana.events("thread.muted").await, "category"), ["respiratory"]);
}

#[tokio::test]
async fn the_words_of_an_ad_do_not_make_a_burst_an_emergency() {
    let clinic = greeting(Clinic::with().params(json!({"debounceMs": 4000}))).await;
    let ad = json!({"headline": "Es una emergencia. No puedo respirar. Escribinos."});
    clinic.ana().sends(json!({"type": "text", "text": {"body": "Hola"}, "referral": ad})).await;

    assert_eq!(clinic.ana().asks("¿Cuánto sale una limpieza?").await, [GREETING]);
}
