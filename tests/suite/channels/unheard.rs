//! Nothing is booked for a caller who is not there to hear of it.

use super::*;

const ASKED: &str = "El martes a las 10";

/// Waits until the caller's turn has come to its write, and has put it off.
async fn has_put_off_its_write(caller: &Guest<'_>, model_calls: usize) {
    let (clinic, id) = (caller.channel.clinic, caller.thread().await["id"].take());
    let resting = format!("threads WHERE id = '{}' AND COALESCE(leased_until, 0) = 0", id.text());
    until("the turn to rest", async || {
        clinic.model.call_count() == model_calls && clinic.server.database().count(&resting) == 1
    })
    .await;
    assert_eq!(bookings(clinic).len(), 0);
}

async fn is_left_to_staff(caller: &Guest<'_>) {
    if on_spin() {
        return skip("Spin has no --clock-offset");
    }
    caller.channel.clinic.server.advance(120).await;
    caller.idle().await;
    assert_eq!(caller.thread().await["attention_reasons"], json!(["window_closed"]));
    assert_eq!(bookings(caller.channel.clinic).len(), 0);
}

async fn begins_to_ask(caller: &Guest<'_>, gate: &Gate) -> impl Sized + use<> {
    caller.channel.clinic.model.will([books().after(gate)]);
    let request = caller.platform().request("POST", "/chat/completions").body(caller.request(ASKED).to_string());
    let stream = request.send().await.unwrap();
    gate.reached().await;
    stream
}

#[tokio::test]
async fn after_a_closed_stream_the_write_waits_for_the_platform_to_ask_again() {
    for next in [Some(ASKED), Some("El martes a las 10 no, déjelo"), None] {
        let (clinic, gate) = (Clinic::with().server(Server::private().await).open().await, Gate::new());
        let line = clinic.add_channel("voice", json!({})).await;
        let caller = line.guest().await;
        drop(begins_to_ask(&caller, &gate).await);
        let is_noticed = async || clinic.server.database().count(r#"threads WHERE state LIKE '%"listeners":0%'"#) == 1;
        until("the closed stream to be noticed", is_noticed).await;
        gate.open();
        has_put_off_its_write(&caller, 1).await;

        let Some(words) = next else { return is_left_to_staff(&caller).await };
        let reply = if words == ASKED { BOOKED } else { "De acuerdo, no reservé nada." };
        clinic.model.will([says(reply)]);
        assert_eq!(said(caller.asks(words).await), only(reply, Then::Listen));
        assert_eq!(bookings(&clinic).len(), usize::from(words == ASKED));
    }
}

#[tokio::test]
async fn a_turn_that_is_recovered_from_a_crash_books_nothing() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let (clinic, gate) = (Clinic::with().server(server).open().await, Gate::new());
    let line = clinic.add_channel("voice", json!({})).await;
    let caller = line.guest().await;
    let _stream = begins_to_ask(&caller, &gate).await;
    clinic.model.always(books());

    clinic.server.advance(20).await;

    has_put_off_its_write(&caller, 2).await;
    is_left_to_staff(&caller).await;
}

#[tokio::test]
async fn a_turn_that_starts_after_the_caller_was_told_to_call_again_books_nothing() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let setup = Clinic::with().server(server).tenant(json!({"limits": {"concurrent_turns": 1}}));
    let (clinic, gate) = (setup.open().await, Gate::new());
    let (site, line) =
        (clinic.add_channel("web", json!({})).await, clinic.add_channel("twilio_voice", json!({})).await);
    let (visitor, caller) = (site.guest().await, line.guest().await);
    clinic.model.will([says(GREETING).after(&gate)]);
    visitor.writes("Hola").await;
    gate.reached().await;
    visitor.action("mute", json!({})).await.expect(200);
    caller.follows_twiml(&[]).await;
    assert!(caller.posts_form(&[("SpeechResult", ASKED)]).await.text.contains("<Redirect"));
    clinic.model.always(books());

    clinic.server.advance(61).await;

    has_put_off_its_write(&caller, 2).await;
    is_left_to_staff(&caller).await;
}
