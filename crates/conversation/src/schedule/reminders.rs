//! Reminders follow receipts, in the commit that stores each: a booking plans them, and a move or a cancellation ends them.

use recado_channels::Unasked;
use recado_config::params::Params;
use recado_guardrails::bookings;
use recado_types::common::{Action, StoreError, Timestamp};
use recado_types::history::Receipt;
use recado_types::scheduling::{
    Booking, Draft, DropReason, Reminder, Scheduled, ScheduledContent, ScheduledKind, ScheduledStatus,
};

use super::{timing, values};
use crate::State;
use crate::calendar::HOUR;
use crate::outbox::BOOKING_CHANGED;

/// For this long after a tap, a change that names no booking is of the tapped one.
const TAP_LASTS: Timestamp = HOUR;

pub(super) fn booking_of(message: &Scheduled) -> Option<&Booking> {
    Some(&message.content.reminder.as_ref()?.booking)
}

/// An endpoint may confirm one booking twice.
fn is_repeated(one: &Receipt, other: &Receipt, params: &Params) -> bool {
    let start = |receipt| values::booking(receipt, None, &params.zone()).map(|booking| booking.starts_at);
    start(one) == start(other) && bookings::is_same(one, other)
}

impl State {
    pub(crate) fn follow_bookings(&mut self) {
        let is_news = self.thread.tally.receipts > 0 && self.thread.rules().unasked == Unasked::Sent;
        let Some(after) = self.commit.knowledge.as_ref().filter(|_| is_news).map(|after| after.receipts.clone()) else {
            return;
        };
        if !self.thread.is_reminded && after.iter().all(|receipt| receipt.starts_at.is_none()) {
            return;
        }
        self.loaded_schedule();
        let before = self.loaded_history().knowledge.receipts.clone();
        let params = self.assignment.as_ref().map(|assignment| Params::read(&assignment.params)).unwrap_or_default();
        let new = Vec::from_iter(after.iter().filter(|new| !before.iter().any(|old| old.is_of_same_write(new))));
        for write in new.chunk_by(|one, next| one.is_of_same_write(next)) {
            self.follow_write(write, &before, &params);
        }
    }

    /// `None` once a booking that has had a reminder is moved, cancelled or past.
    pub(crate) fn start_of(&mut self, receipt: &Receipt) -> Option<Timestamp> {
        let now = self.now;
        let standing = self.loaded_schedule().messages.iter().filter(|message| message.expires_at > now);
        standing
            .filter_map(booking_of)
            .find(|booking| booking.receipt.is_of_same_write(receipt))
            .map(|own| own.starts_at)
    }

    /// For a reminder that staff send again.
    pub(crate) fn last_moment_to_remind_of(&mut self, receipt: &Receipt) -> Result<Timestamp, StoreError> {
        let gone = || StoreError::conflict("outdated", "This reminder's booking has changed, or its time has passed.");
        let (starts_at, params) = (self.start_of(receipt).ok_or_else(gone)?, self.assign());
        match params.quiet_hours().next(self.now, &params.zone()).map_or(starts_at, |night| night.start) {
            night if night <= self.now => Err(StoreError::conflict("quiet_hours", "No reminder goes in quiet hours.")),
            night => Ok(starts_at.min(night)),
        }
    }

    /// `write` has a receipt for each action that it confirms.
    fn follow_write(&mut self, write: &[&Receipt], earlier: &[Receipt], params: &Params) {
        use Action::*;
        let of = |actions: &[Action]| write.iter().copied().find(|receipt| actions.contains(&receipt.action));
        let is_timed = |receipt: &&Receipt| values::booking(receipt, None, &params.zone()).is_some();
        let cancelled = of(&[Cancelled, Deleted]);
        let moved = of(&[Rescheduled]).or(of(&[Updated]).filter(is_timed));
        let reason = if moved.is_some() { DropReason::BookingMoved } else { DropReason::BookingCancelled };
        let former = moved.or(cancelled).and_then(|change| self.end_reminders(change, earlier, reason, params));
        let made = of(&[Booked]).or(moved).or(of(&[Registered, Paid]).filter(|_| cancelled.is_none()));
        // A move whose tool does not say when leaves its booking with no reminder, and that must show.
        if let Some(receipt) = made.filter(|receipt| receipt.starts_at.is_some() || former.is_some()) {
            self.plan_reminders(receipt, former.as_ref(), params);
        }
    }

    /// Returns the booking, if it is clear which one it was.
    fn end_reminders(
        &mut self,
        change: &Receipt,
        earlier: &[Receipt],
        reason: DropReason,
        params: &Params,
    ) -> Option<Booking> {
        let messages = self.loaded_schedule().messages.clone();
        let mut known: Vec<&Receipt> = Vec::new();
        let with_reminders = messages.iter().filter_map(booking_of).map(|booking| &booking.receipt);
        let others = earlier.iter().filter(|old| matches!(old.action, Action::Booked | Action::Rescheduled));
        for receipt in with_reminders.chain(others) {
            let is_it = |other: &&Receipt| other.is_of_same_write(receipt) || is_repeated(other, receipt, params);
            known.extend((!known.iter().any(is_it)).then_some(receipt));
        }
        let mut meant = Vec::from_iter(bookings::meant(change, &known, &params.zone()).into_iter().map(|at| known[at]));
        let tapped = self.thread.tapped.take().filter(|(_, at)| self.now - at < TAP_LASTS);
        let is_tapped = |receipt: &&Receipt| tapped.as_ref().is_some_and(|(own, _)| own.is_of_same_write(receipt));
        if meant.iter().any(is_tapped) {
            meant.retain(is_tapped);
        }
        let is_meant = |receipt: &Receipt| meant.iter().any(|other| other.is_of_same_write(receipt));
        // A reminder of a booking that is gone would be false, so in doubt each of them loses its own.
        let reason = if meant.len() > 1 { DropReason::BookingUnclear } else { reason };
        for message in messages.iter().filter(|message| booking_of(message).is_some_and(|own| is_meant(&own.receipt))) {
            match message.status {
                ScheduledStatus::Scheduled => self.drop_scheduled(message.clone(), reason),
                _ => self.save_scheduled(Scheduled { expires_at: self.now, ..message.clone() }),
            }
        }
        self.withdraw(BOOKING_CHANGED, |send| send.entry.booking.as_ref().is_some_and(is_meant));
        let [former] = meant[..] else { return None };
        let stored = messages.iter().filter_map(booking_of).find(|booking| is_meant(&booking.receipt)).cloned();
        stored.or_else(|| values::booking(former, None, &params.zone()))
    }

    fn plan_reminders(&mut self, receipt: &Receipt, former: Option<&Booking>, params: &Params) {
        let (now, zone, mut rules) = (self.now, params.zone(), params.reminders());
        // Of two that quiet hours put at one time, the later one goes.
        rules.sort_by_key(|rule| rule.before_minutes);
        let Some(booking) = values::booking(receipt, former, &zone) else {
            if let Some(rule) = rules.first() {
                let content = ScheduledContent {
                    draft: Draft::Template(rule.template.to_string()),
                    context: None,
                    reminder: None,
                };
                self.drop_scheduled(
                    self.new_scheduled(ScheduledKind::Reminder, content, [now; 2]),
                    DropReason::NoStartTime,
                );
            }
            return;
        };
        let standing = self.loaded_schedule().messages.iter().filter(|old| old.expires_at > now);
        if standing.filter_map(booking_of).any(|old| is_repeated(&old.receipt, receipt, params)) {
            return;
        }
        let mut times = Vec::new();
        for rule in rules {
            let send_at = timing::send_at(now, booking.starts_at, rule.before_minutes, params.quiet_hours(), &zone);
            let Some(send_at) = send_at.filter(|at| !times.contains(at)) else { continue };
            times.push(send_at);
            let filled = values::fill(&rule.template, &booking, &self.thread.contact(), &zone);
            let content = ScheduledContent {
                draft: Draft::Template(filled.as_ref().unwrap_or(&rule.template).to_string()),
                context: Some(values::describe(&booking, &zone)),
                reminder: Some(Reminder { booking: booking.clone(), before_minutes: rule.before_minutes }),
            };
            let message = self.new_scheduled(ScheduledKind::Reminder, content, [send_at, booking.starts_at]);
            self.thread.is_reminded = true;
            match filled {
                _ if !self.may_write_first(false) => self.drop_scheduled(message, DropReason::OptedOut),
                Err(_) => self.drop_scheduled(message, DropReason::MissingValue),
                Ok(_) => self.save_scheduled(message),
            }
        }
    }
}
