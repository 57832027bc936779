use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use recado_guardrails::reply::Said;
use recado_guardrails::{claims, language, parting, phrases, receipts, urgency};
use recado_types::common::Action;

use crate::replies::{lookup, receipt, verdict, verdict_under};

/// Words that reach the rules and the date reader, mixed with any characters at all.
fn text() -> impl Strategy<Value = String> {
    let pieces = "quedó reservado|cancelé|no|a las|menos cuarto|y media|halb|h|pm|martes|de marzo|el|mañana|código|#|¿|?|.|\n|,|\
        0|12|23|127|99:99|31/2|9999-12-31T23:59:59Z|2026-02-30|9999999999999|ß|İ|\u{301}|'|✅|$|€|%|CHF|mil|1.250,50|99999999999|0,001|días|meses|total";
    let pieces = prop::sample::select(pieces.split('|').map(str::to_owned).collect::<Vec<_>>());
    let piece = prop_oneof![5 => pieces, 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec((piece, prop::sample::select(vec![" ", " ", ""])), 0..160)
        .prop_map(|pieces| pieces.into_iter().map(|(piece, space)| piece + space).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_text_hides_an_emergency_that_follows_it(text in text()) {
        language::detect(&text);
        prop_assert!(phrases::same(&text, &text));
        let message = format!("{text}. Mi papá no puede respirar");
        prop_assert!(urgency::screen(&message).is_some());
    }

    #[test]
    fn phrases_match_together_as_they_do_alone(text in "[ab ]{0,12}", list in prop::collection::vec("[ab ]{0,5}", 0..8)) {
        let spaced = |text: &str| format!(" {} ", text.split_whitespace().collect::<Vec<_>>().join(" "));
        let expected = list.iter().any(|phrase| !phrase.trim().is_empty() && spaced(&text).contains(&spaced(phrase)));
        prop_assert_eq!(phrases::contains(&text, &list), expected);
    }

    #[test]
    fn evidence_only_ever_clears_claims(text in text(), value in text(), at in any::<i64>()) {
        let claimed = claims::detect(&text);
        prop_assert_eq!(&verdict(&text, &[], &[]).kinds(), &claimed);

        let document = serde_json::json!({ "start": value, "id": value, "bookings": [{ "status": value }] }).to_string();
        let mut list = Vec::new();
        for action in [Action::Booked, Action::Cancelled, Action::Rescheduled] {
            receipts::add(&mut list, recado_types::history::Receipt { at, ..receipt(action, &document, &value) });
        }
        let lookups = [lookup(&value, &value, &document), Said::Business(&value), Said::Customer(&value), Said::Agent(&value)];
        prop_assert!(verdict(&text, &list, &lookups).kinds().iter().all(|action| claimed.contains(action)));
    }

    #[test]
    fn a_reply_that_repeats_the_instructions_has_a_source_for_every_figure(text in text()) {
        let verdict = verdict_under(&text, &text, &[], &[]);
        prop_assert_eq!(&verdict.figures, &[]);
        prop_assert!(parting::sendable(&text, &verdict).len() <= text.len());
    }
}

#[test]
fn an_emergency_is_found_anywhere_in_the_longest_text() {
    let chatter = "Hola, quería consultar si mañana tienen lugar en la terraza. ".repeat(500);
    assert_eq!(urgency::screen(&chatter), None);
    for (before, after) in [(0, 2), (1, 1), (2, 0)] {
        let text = format!("{}Mi papá no puede respirar. {}", chatter.repeat(before), chatter.repeat(after));
        assert_eq!(urgency::screen(&text), Some(urgency::Category::Respiratory));
    }
}

#[test]
fn a_long_row_of_numbers_is_read_to_its_end() {
    let row = format!("{}y pago $1 250 000", "100 ".repeat(5000));
    assert_eq!(verdict_under(&row, "Son $1.250.000.", &[], &[]).figures, []);
}
