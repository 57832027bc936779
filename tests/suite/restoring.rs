//! What every way of restoring a backup must do with the work that was unfinished in it.

use recado_tests::*;

use crate::script::*;

/// Backs up a clinic that has work at every stage, lets that work finish, and then restores and restarts it.
pub async fn assert_nothing_is_done_twice(clinic: &Clinic, back_up: impl AsyncFnOnce(), restore: impl AsyncFnOnce()) {
    let customers = crowd(clinic, 4);
    let [idle, in_send, in_turn, in_line] = &customers[..] else { unreachable!() };
    let (sending, thinking) = (Gate::new(), Gate::new());
    clinic.set_tenant(json!({"limits": {"concurrent_turns": 1}})).await;
    idle.asks("Hola").await;
    // Of this reply's two parts, the first is in flight and the second is queued.
    clinic.model.will([says(&"palabra ".repeat(700))]);
    clinic.cloud.will([Fate::Held(sending.clone())]);
    in_send.writes("Contame todo").await;
    sending.reached().await;
    let held = thinking.clone();
    clinic.model.thinks(move |prompt| if prompt.ends_with_result() { says(BOOKED) } else { books().after(&held) });
    in_turn.writes("El martes a las 10").await;
    thinking.reached().await;
    in_line.writes("El martes a las 10").await;

    back_up().await;
    sending.open();
    thinking.open();
    for customer in &customers {
        customer.idle().await;
    }
    let done = || (clinic.erp.requests().len(), clinic.cloud.attempts().len(), clinic.model.call_count());
    let before = done();
    assert_eq!(before.0, 2, "a backup must not stop the work of the server that it copies");
    restore().await;

    for customer in &customers {
        customer.idle().await;
    }
    assert_eq!(done(), before, "bookings, sends and model calls");
    assert!(is_flagged(in_turn, "restored").await && is_flagged(in_line, "restored").await);
    assert_eq!(column(&in_send.entries("AUTO_AGENT_PLATFORM").await, "status"), ["unknown", "unknown"]);
    until("the send's flag", async || is_flagged(in_send, "send_unknown").await).await;
    assert_eq!(idle.thread().await["needs_attention"], false);
    clinic.model.always(says(GREETING));
    for customer in &customers {
        assert_eq!(customer.asks("¿Hola?").await, [GREETING]);
    }

    // The next start is an ordinary one, and finishes what it finds.
    clinic.set_params(json!({"debounceMs": 2000})).await;
    idle.writes("Otra cosa").await;
    clinic.server.restart().await;
    assert_eq!(idle.replies_once_idle().await, [GREETING; 3]);
    assert_eq!(idle.thread().await["needs_attention"], false);
}
