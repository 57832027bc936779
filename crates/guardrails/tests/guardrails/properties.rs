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
