//! LiveKit and Pipecat, as `examples/voice` sets them up.

use std::sync::{Arc, Mutex};

use super::*;

struct Call {
    client: Process,
    log: Arc<Mutex<Vec<String>>>,
}

impl Call {
    /// `None` skips the test.
    fn start(platform: &str, channel: &Value, utterances: &[&str], ending: &str) -> Option<Self> {
        let script = json!({
            "base_url": channel["base_url"], "api_key": channel["api_key"], "call_id": "room-7", "caller": CALLER,
            "utterances": utterances, "ending": ending,
        });
        let mut python = python()?;
        // No proxy, key or trace collector of the developer's may reach the client.
        python.env_clear().env("ORT_DISABLE_TELEMETRY", "1").env("LOGURU_LEVEL", "WARNING");
        python.env("PYTHONPATH", repo_root().join("examples/voice"));
        python.arg(repo_root().join(format!("tests/suite/peers/{platform}_call.py"))).arg(script.to_string());
        let log = Arc::default();
        Some(Self { client: Process::spawn(python, Arc::clone(&log)), log })
    }

    /// What the client has reported so far, with the agent's sentences joined.
    fn events(&self) -> Vec<String> {
        let mut events: Vec<String> = Vec::new();
        for event in self.log.lock().unwrap().iter().filter_map(|line| line.strip_prefix("> ")) {
            match (events.last_mut().filter(|last| last.starts_with("agent:")), event.strip_prefix("agent:")) {
                (Some(speech), Some(more)) => speech.push_str(more),
                // On a busy machine, any answer may begin by asking the caller to wait.
                (None, Some(words)) if words.trim() == notice("filler") => {}
                _ => events.push(event.trim_end_matches([':', ' ']).into()),
            }
        }
        events
    }

    async fn reaches(&mut self, event: &str) {
        until(event, async || {
            let status = self.client.exit_status();
            assert!(status.is_none_or(|status| status.success()), "the client failed; run scripts/python-env");
            self.events().iter().any(|reported| reported == event)
        })
        .await;
    }

    /// Checks all that follows the greeting.
    async fn went(mut self, events: &[String]) {
        self.reaches("done").await;
        assert_eq!(self.events(), [&[format!("agent: {GREETING}")], events, &["done".into()]].concat());
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the client's output:\n{}", self.log.lock().unwrap().join("\n"));
        }
    }
}

async fn books_and_hangs_up(platform: &str) {
    let (clinic, channel) = clinic_with_line("voice", json!({})).await;
    let booking = will_book(&clinic);
    will_hang_up(&clinic);
    let Some(mut call) = Call::start(platform, &channel, &[BOOK, "Nada más, gracias"], "hang-up") else { return };

    call.reaches(&format!("agent: {FILLER}")).await;
    booking.open();
    call.went(&[
        format!("caller: {BOOK}"),
        format!("agent: {FILLER} {BOOKED}"),
        "caller: Nada más, gracias".into(),
        format!("agent: {GOODBYE}"),
        "hung up".into(),
    ])
    .await;
    assert_eq!(clinic.erp.requests_to("POST /bookings").len(), 1);
    let contacts: Vec<_> = clinic.threads().await.iter().map(|thread| thread["contact"].clone()).collect();
    let [contact] = &contacts[..] else { panic!("one call made these threads: {contacts:?}") };
    assert_eq!([&contact["id"], &contact["claimed_phone"]], [&format!("call_room-7_{}", &CALLER[1..]), &CALLER[1..]]);
}

async fn transfers(platform: &str, ending: &str, afterwards: &[String]) {
    let (clinic, channel) = clinic_with_line("voice", json!({})).await;
    will_hand_off(&clinic);
    let Some(call) = Call::start(platform, &channel, &[ASK_FOR_STAFF], ending) else { return };
    let transfer = [
        format!("caller: {ASK_FOR_STAFF}"),
        format!("agent: {}", notice("transfer")),
        format!("transfer: {FRONT_DESK}"),
    ];
    call.went(&[&transfer, afterwards].concat()).await;
}

#[tokio::test]
async fn livekit_speaks_the_filler_during_a_booking_and_hangs_up() {
    books_and_hangs_up("livekit").await;
}

#[tokio::test]
async fn pipecat_speaks_the_filler_during_a_booking_and_hangs_up() {
    books_and_hangs_up("pipecat").await;
}

#[tokio::test]
async fn livekit_transfers_after_the_notice() {
    transfers("livekit", "transfer", &[]).await;
}

#[tokio::test]
async fn pipecat_transfers_after_the_notice() {
    transfers("pipecat", "transfer", &[]).await;
}

#[tokio::test]
async fn livekit_promises_a_call_back_when_the_transfer_fails() {
    transfers("livekit", "failed transfer", &[format!("agent: {}", notice("call_back"))]).await;
}

#[tokio::test]
async fn pipecat_promises_a_call_back_when_the_transfer_fails() {
    transfers("pipecat", "failed transfer", &[format!("agent: {}", notice("call_back"))]).await;
}
