use super::*;

#[tokio::test]
async fn the_model_knows_the_hours_and_a_hand_off_says_when_staff_are_back() {
    let Some(server) = Server::at("2027-03-08T10:00:00Z").await else { return };
    let clinic =
        greeting(Clinic::with().server(server).params(merged(office_hours(), json!({"language": "es"})))).await;
    let moments = [
        ("2027-03-08T10:00:00Z", None, "It is open now"),
        ("2027-03-08T12:30:00Z", Some("hoy a las 15:00"), "Monday 2027-03-08 at 15:00"),
        ("2027-03-08T18:00:00Z", Some("mañana a las 09:00"), "Tuesday 2027-03-09 at 09:00"),
        ("2027-03-18T19:00:00Z", Some("el 22/3 (lunes) a las 09:00"), "closed on: Friday 2027-03-19"),
        // The same time of day in UTC, before and after the clocks go forward.
        ("2027-03-26T07:30:00Z", Some("hoy a las 09:00"), "It is closed now"),
        ("2027-03-29T07:30:00Z", None, "Friday 09:00-13:00 and 15:00-19:00; Saturday closed"),
    ];
    for (customer, (time, back, known)) in crowd(&clinic, moments.len()).iter().zip(moments) {
        clinic.server.advance(seconds(&json!(time)) - clinic.server.now() + 1).await;
        let closed = back.map(|back| format!(" Ahora estamos fuera de horario. El equipo vuelve {back}."));
        assert_eq!(hand_off(&clinic, customer).await, [notice("handoff") + &closed.unwrap_or_default()], "{time}");
        assert!(clinic.model.last_prompt().mentions(known), "{time}");
    }
}

#[tokio::test]
async fn the_hours_are_a_source_for_figures_and_follow_a_hand_off_in_the_models_own_words() {
    let clinic =
        Clinic::with().params(merged(office_hours(), json!({"notices": {"closed": "Volvemos {when}."}}))).open().await;
    let at_night = async |reply: &str| {
        clinic.model.will([says(reply)]);
        let message = json!({"contact": "ana", "text": "¿Cuándo abren por la tarde?", "now": "2027-03-08T22:00:00Z"});
        clinic.api.post(&format!("{}/chat", clinic.binding_path()), message).await.ok()["replies"].take()
    };

    assert_eq!(
        at_night("Por la tarde abrimos de 15:00 a 19:00.").await,
        json!(["Por la tarde abrimos de 15:00 a 19:00."])
    );
    assert_eq!(
        at_night("Te paso con una compañera.").await,
        json!(["Te paso con una compañera.", "Volvemos mañana a las 09:00."])
    );
}
