//! SIGTERM, with a turn under way.

use std::time::Duration;

use super::*;

/// The clinic has booked, and its model is about to say so when the server is told to stop.
async fn stopped_in_mid_turn(grace_seconds: &str, gate: &Gate) -> Clinic {
    let mut launch = Launch::default();
    launch.environment.insert("RECADO_GRACE".into(), grace_seconds.into());
    let clinic = Clinic::with().server(launch.start().await).open().await;
    clinic.model.will([books(), says(BOOKED).after(gate)]);
    clinic.ana().writes("El martes a las 10").await;
    gate.reached().await;
    clinic.server.terminate();
    until("the stop to begin", async || !logged(&clinic.server, "server.stopping").is_empty()).await;
    clinic
}

async fn assert_resumes(clinic: &Clinic) {
    assert_eq!(clinic.server.exit_code().await, Some(0));
    assert_eq!(clinic.ana().replies(), NOTHING);
    clinic.model.will([says(BOOKED)]);

    clinic.server.restart().await;

    assert_eq!(clinic.ana().replies_once_idle().await, [BOOKED]);
    assert_eq!(clinic.erp.requests().len(), 1);
    assert_eq!(logged(&clinic.server, "server.cut_off").len(), 1);
    assert_eq!(logged(&clinic.server, "instance.trapped"), [""; 0]);
}

#[tokio::test]
async fn a_turn_under_way_ends_and_its_send_is_recorded_before_the_server_exits() {
    let (thinking, sending) = (Gate::new(), Gate::new());
    let clinic = stopped_in_mid_turn("600", &thinking).await;
    clinic.cloud.will([Fate::Held(sending.clone())]);

    for gate in [thinking, sending] {
        gate.reached().await;
        // Long enough for a server that does not wait to be gone.
        tokio::time::sleep(Duration::from_millis(1500)).await;
        gate.open();
    }

    assert_eq!(clinic.server.exit_code().await, Some(0));
    assert_eq!(clinic.ana().replies(), [BOOKED]);
    clinic.server.restart().await;
    assert_eq!(clinic.ana().thread().await["busy"], false);
    assert_eq!(clinic.ana().transcript().await[1]["status"], "sent");
    assert_eq!(logged(&clinic.server, "server.cut_off"), [""; 0]);
}

#[tokio::test]
async fn a_turn_that_outlasts_the_grace_period_resumes_without_repeating_its_write() {
    let gate = Gate::new();
    assert_resumes(&stopped_in_mid_turn("1", &gate).await).await;
}

#[tokio::test]
async fn a_second_signal_ends_the_wait() {
    let gate = Gate::new();
    let clinic = stopped_in_mid_turn("600", &gate).await;
    clinic.server.terminate();
    assert_resumes(&clinic).await;
}
