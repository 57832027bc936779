//! Keeps a thread's receipts true as later actions undo earlier ones.

use jiff::tz::TimeZone;
use recado_types::common::Action;
use recado_types::history::Receipt;

use crate::evidence::{Facts, Fit, Side};

const KEPT: usize = 20;

/// Appends a receipt, drops those that it voids, and keeps the newest 20.
pub fn add(receipts: &mut Vec<Receipt>, new: Receipt) {
    let facts = |receipt, side| Facts::of_receipt(receipt, side, &TimeZone::UTC);
    let known: Vec<_> = receipts.iter().map(|old| facts(old, Side::Current)).collect();
    // A booking of this same turn is the replacement for what is cancelled, and its confirmation is still to be sent.
    let standing: Vec<_> = receipts
        .iter()
        .zip(&known)
        .map(|(old, facts)| Standing { action: Some(old.action), facts, may_be_meant: old.run_id != new.run_id })
        .collect();
    let change = Change { action: new.action, named: &facts(&new, Side::Current), former: &facts(&new, Side::Former) };
    let mut voided = change.voids(&standing).into_iter();
    receipts.retain(|_| voided.next() != Some(true));
    receipts.push(new);
    receipts.drain(..receipts.len().saturating_sub(KEPT));
}

/// Something that was done, or is shown to be so.
pub(crate) struct Change<'a> {
    pub action: Action,
    pub named: &'a Facts,
    /// What a reschedule gave up.
    pub former: &'a Facts,
}

/// Something that stood before a change.
pub(crate) struct Standing<'a> {
    pub action: Option<Action>,
    pub facts: &'a Facts,
    /// Whether a cancellation that names nothing may be of this.
    pub may_be_meant: bool,
}

impl Change<'_> {
    /// For each of those, whether this voids it.
    pub fn voids(&self, standing: &[Standing]) -> Vec<bool> {
        use Action::*;
        let undone = if self.action == Rescheduled { self.former } else { self.named };
        let booking = |old: &Standing| {
            matches!(self.action, Cancelled | Rescheduled) && matches!(old.action, Some(Booked | Rescheduled))
        };
        let opposite = |old: &Standing| {
            matches!(
                (self.action, old.action),
                (Cancelled | Deleted, Some(Registered))
                    | (Deleted, Some(Booked | Rescheduled))
                    | (Refunded, Some(Paid))
                    | (Booked, Some(Cancelled))
            )
        };
        let fit = |old: &Standing| old.facts.fit(&undone.days, &undone.times);
        let by_reference = |old: &Standing| (booking(old) || opposite(old)) && self.named.shares_identifier(old.facts);
        let by_moment = |old: &Standing| {
            (booking(old) || opposite(old) && old.action == Some(Cancelled))
                && undone.is_dated()
                && fit(old) == Fit::Contains
                && !self.named.names_another(old.facts)
        };
        // A receipt kept in error lets a false "it is booked" through; one dropped in error only costs a lookup.
        let by_doubt = |old: &Standing| {
            booking(old)
                && old.may_be_meant
                && !self.named.is_of_another_line(old.facts)
                && !self.named.names_another(old.facts)
                && fit(old) != Fit::Contradicts
        };
        let tests: [&dyn Fn(&Standing) -> bool; 3] = [&by_reference, &by_moment, &by_doubt];
        let mut outcomes = tests.into_iter().map(|voids| standing.iter().map(voids).collect::<Vec<_>>());
        outcomes.find(|voided| voided.contains(&true)).unwrap_or_default()
    }
}
