//! Keeps a thread's receipts true as later actions undo earlier ones.

use jiff::tz::TimeZone;
use recado_types::common::Action;
use recado_types::history::Receipt;

use crate::evidence::{Facts, Fit, Side};

const KEPT: usize = 20;

type Voids<'a> = &'a dyn Fn(&Receipt, &Facts) -> bool;

/// Appends a receipt, drops those that it voids, and keeps the newest 20.
pub fn add(receipts: &mut Vec<Receipt>, new: Receipt) {
    let mut voided = voided_by(&new, receipts).into_iter();
    receipts.retain(|_| voided.next() != Some(true));
    receipts.push(new);
    receipts.drain(..receipts.len().saturating_sub(KEPT));
}

/// For each receipt, whether the new one voids it.
fn voided_by(new: &Receipt, receipts: &[Receipt]) -> Vec<bool> {
    let facts = |receipt, side| Facts::of_receipt(receipt, side, &TimeZone::UTC);
    let named = facts(new, Side::Current);
    let undone = facts(new, if new.action == Action::Rescheduled { Side::Former } else { Side::Current });
    let known: Vec<_> = receipts.iter().map(|old| (old, facts(old, Side::Current))).collect();

    let booking = |old: &Receipt| {
        matches!(new.action, Action::Cancelled | Action::Rescheduled)
            && matches!(old.action, Action::Booked | Action::Rescheduled)
    };
    let opposite = |old: &Receipt| {
        matches!(
            (new.action, old.action),
            (Action::Cancelled, Action::Registered)
                | (Action::Refunded, Action::Paid)
                | (Action::Booked, Action::Cancelled)
        )
    };
    let fit = |facts: &Facts| facts.fit(&undone.days, &undone.times);
    let by_reference = |old: &Receipt, facts: &Facts| (booking(old) || opposite(old)) && named.shares_identifier(facts);
    let by_moment = |old: &Receipt, facts: &Facts| {
        (booking(old) || opposite(old) && old.action == Action::Cancelled)
            && undone.is_dated()
            && fit(facts) == Fit::Contains
    };
    // A receipt kept in error lets a false "it is booked" through; one dropped in error only costs a lookup.
    // A booking of this same turn is the replacement, though, and its confirmation is still to be sent.
    let by_doubt = |old: &Receipt, facts: &Facts| {
        let another = facts.identifiers.iter().any(|id| named.identifiers.iter().any(|other| same_series(id, other)));
        booking(old) && old.run_id != new.run_id && !another && fit(facts) != Fit::Contradicts
    };
    let tests: [Voids; 3] = [&by_reference, &by_moment, &by_doubt];
    let outcomes =
        tests.into_iter().map(|voids| known.iter().map(|(old, facts)| voids(old, facts)).collect::<Vec<_>>());
    outcomes.into_iter().find(|voided| voided.contains(&true)).unwrap_or_default()
}

/// Identifiers of one shape that differ name two things. Those of different shapes may be two names for one.
fn same_series(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.starts_with(char::is_numeric) == b.starts_with(char::is_numeric)
}
