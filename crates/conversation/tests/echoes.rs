//! Greetings and people's first replies that no rule was tuned to.

use std::collections::BTreeMap;

use recado_config::params::Params;
use recado_conversation::calendar::{HOUR, SECOND};
use recado_conversation::{Incoming, Thread};
use recado_types::conversation::EntryKind;

const NOW: i64 = 1_800_000_000_000;
const REPLY_TAKES: i64 = 5 * SECOND;

fn mute_after(text: &str, delay: i64) -> &'static str {
    let (mut thread, params, at) = (Thread::default(), Params::default(), NOW + delay);
    let hello =
        Incoming { kind: EntryKind::Text, text: "…", written_at: NOW, language: None, urgency: None, debounce: true };
    thread.receive(NOW, &hello, &params);
    if delay >= REPLY_TAKES {
        thread.answered_seq = thread.append(NOW + REPLY_TAKES, "…");
    }
    if !thread.is_automatic_echo(text, at) {
        thread.receive_echo(at, text, at, &params);
    }
    thread.mute.map_or("none", |mute| if mute.until < Some(at + HOUR) { "brief" } else { "day" })
}

#[test]
fn every_held_out_echo_of_a_person_mutes() {
    let mut tally = BTreeMap::<_, u32>::new();
    for line in include_str!("../../guardrails/held-out/echoes.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let mute = mute_after(case["text"].as_str().unwrap(), case["seconds"].as_i64().unwrap() * SECOND);
        assert!(case["label"] == "automatic" || mute != "none", "{case}");
        *tally.entry((case["label"].to_string(), mute)).or_default() += 1;
    }
    println!("{tally:?}");
}
