use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use recado_guardrails::consent::{Request, Wish, read};

const CASES: &str = include_str!("../data/consent.txt");

#[test]
fn each_labelled_message_is_read_as_labelled() {
    let (mut expected, mut errors) = (None, Vec::new());
    for line in CASES.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line {
            "[stop]" => expected = Some(Request { wish: Wish::Stop, is_all: true }),
            "[stop and more]" => expected = Some(Request { wish: Wish::Stop, is_all: false }),
            "[start]" => expected = Some(Request { wish: Wish::Start, is_all: true }),
            "[start and more]" => expected = Some(Request { wish: Wish::Start, is_all: false }),
            "[neither]" => expected = None,
            _ if read(line) == expected => {}
            _ => errors.push(format!("{line:?}: {:?}, not {expected:?}", read(line))),
        }
    }
    assert!(errors.is_empty(), "{}", errors.join("\n"));
}

#[test]
fn no_held_out_message_is_wrongly_taken_for_a_request() {
    let mut tally = BTreeMap::<_, u32>::new();
    for line in include_str!("../../held-out/consent.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let [text, label] = ["text", "label"].map(|field| case[field].as_str().unwrap().to_owned());
        let found = read(&text).map(|request| format!("{:?}", request.wish).to_lowercase());
        assert!(found.as_ref().is_none_or(|found| *found == label), "{text}");
        *tally.entry((label, found)).or_default() += 1;
    }
    println!("{tally:?}");
}

#[test]
fn a_request_is_found_at_the_end_of_the_longest_text() {
    for chatter in
        ["Hola, quería consultar si tienen lugar. ", "no me por favor ", "hör auf, ", "stop ", "too many texts "]
    {
        let text = format!("{}. No me escriban más", chatter.repeat(2000));
        assert_eq!(read(&text).map(|request| request.wish), Some(Wish::Stop), "{chatter}");
    }
}

/// Words of the labelled messages, mixed with any characters at all.
fn odd_text() -> impl Strategy<Value = String> {
    let words = prop::sample::select(CASES.split_whitespace().collect::<Vec<_>>()).prop_map(str::to_owned);
    let piece = prop_oneof![4 => words, 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec((piece, prop::sample::select(vec![" ", " ", ", ", ""])), 0..80)
        .prop_map(|pieces| pieces.into_iter().map(|(piece, space)| piece + space).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn odd_text_never_panics(text in odd_text()) {
        read(&text);
    }
}
