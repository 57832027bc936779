//! Sends whose worker ran out of time.

use recado_conversation::commands::NextToSend;
use recado_conversation::{Commit, Stage, State, StoredEntry, Thread, apply};
use recado_types::conversation::{DeliveryStatus, Entry, EntryKind, Source};
use recado_types::plan::{ChannelAccess, Limits};
use recado_types::sending::{Attempt, NextSend, SendOutcome};

const NOW: i64 = 1_800_000_000_000;

fn next(send: StoredEntry, last: Option<(&Attempt, &SendOutcome)>, now: i64) -> (Commit, NextSend) {
    let limits = Limits { thread: 1, day: 1, month: 1, concurrent_turns: 1 };
    let mut state = State::new("thr".into(), Thread::default(), limits, str::to_owned);
    let [kind, api_base_url, external_id, access_token] = ["whatsapp", "", "", ""].map(String::from);
    (state.entries, state.access) = (
        vec![send],
        Some(ChannelAccess {
            kind,
            api_base_url,
            external_id,
            access_token,
            account_id: None,
            messaging_account_id: None,
        }),
    );
    apply(state, &NextToSend { last }, now).expect("it needs no history")
}

#[test]
fn a_send_that_was_not_attempted_keeps_its_attempt_and_its_spelling() {
    for respelled in [false, true] {
        let entry = Entry {
            id: "msg".into(),
            seq: 1,
            source: Source::Agent,
            kind: EntryKind::Template,
            text: "Hola".into(),
            aside: None,
            channel_message_id: None,
            media_id: None,
            attachment: None,
            retry_id: None,
            author: None,
            choice: None,
            rich: None,
            booking: None,
            consent: None,
            status: Some(DeliveryStatus::Sending),
            error: None,
            run_id: None,
            written_at: NOW,
            created_at: NOW,
        };
        let stage = Some((Stage::InFlight, NOW + 15_000));
        let send = StoredEntry { entry, for_model: false, expires_at: None, stage, attempts: 1, changed: false };
        let attempt = Attempt { thread_id: "thr".into(), entry_id: "msg".into(), number: 1 };

        let (mut commit, waiting) = next(send, Some((&attempt, &SendOutcome::NotAttempted(respelled))), NOW);

        let NextSend::NotBefore(at) = waiting else { panic!("it is not waiting") };
        let (_, NextSend::Send(again)) = next(commit.entries.remove(0), None, at) else { panic!("it is not sent") };
        assert_eq!((again.attempt.number, again.respelled), (1, respelled));
    }
}
