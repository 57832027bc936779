//! The cost breaker. A call is allowed only if its worst case fits beside everyone else's worst case.

use recado_types::common::{NanoUsd, Timestamp};
use recado_types::conversation::MutedReason;
use recado_types::plan::Limits;

use crate::calendar::{next_day, next_month};
use crate::timers::CLOCK_SKEW;

/// A tenant's spending in the current UTC day and month.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Ledger {
    pub as_of: Timestamp,
    pub day: NanoUsd,
    pub month: NanoUsd,
    pub reserved: NanoUsd,
    /// Loaded only for a stranger's thread, whose spending counts in both.
    pub strangers: Option<Share>,
}

/// What strangers have spent on all of a tenant's channels, and how much of its limits this one lets them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Share {
    pub percent: u32,
    pub day: NanoUsd,
    pub month: NanoUsd,
    pub reserved: NanoUsd,
}

impl Share {
    pub const USUAL_PERCENT: u32 = 20;

    pub fn of(self, limits: &Limits) -> Limits {
        let part = |limit: NanoUsd| (i128::from(limit) * i128::from(self.percent) / 100) as NanoUsd;
        let concurrent_turns = (limits.concurrent_turns.saturating_mul(self.percent) / 100).max(1);
        Limits { day: part(limits.day), month: part(limits.month), concurrent_turns, thread: limits.thread }
    }

    pub fn with_sums_of(self, Ledger { day, month, reserved, .. }: Ledger) -> Self {
        Self { day, month, reserved, ..self }
    }

    fn ledger(self, as_of: Timestamp) -> Ledger {
        Ledger { as_of, day: self.day, month: self.month, reserved: self.reserved, strangers: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reservation {
    Granted,
    /// It would fit if calls in flight cost less than their worst case.
    Wait,
    Over(MutedReason),
}

impl Ledger {
    /// Whether the sums are of a day that has not come, because the clock was ahead. They must be counted anew.
    pub fn is_ahead_of(self, now: Timestamp) -> bool {
        self.as_of >= next_day(now + CLOCK_SKEW)
    }

    /// Starts new sums for the periods that have ended. A replica whose clock lags reopens nothing.
    pub fn at(self, now: Timestamp) -> Self {
        Self {
            as_of: now.max(self.as_of),
            day: if now >= next_day(self.as_of) { 0 } else { self.day },
            month: if now >= next_month(self.as_of) { 0 } else { self.month },
            reserved: self.reserved,
            strangers: self.strangers.map(|share| share.with_sums_of(share.ledger(self.as_of).at(now))),
        }
    }

    pub fn settle(&mut self, reserved: NanoUsd, cost: NanoUsd) {
        self.reserved = self.reserved.saturating_sub(reserved).max(0);
        self.day = self.day.saturating_add(cost);
        self.month = self.month.saturating_add(cost);
        if let Some(share) = &mut self.strangers {
            let mut own = share.ledger(self.as_of);
            own.settle(reserved, cost);
            *share = share.with_sums_of(own);
        }
    }

    /// Takes back a charge from the periods that it was made in.
    pub fn refund(&mut self, amount: NanoUsd, charged_at: Timestamp) {
        if self.as_of < next_day(charged_at) {
            self.day = self.day.saturating_sub(amount).max(0);
        }
        if self.as_of < next_month(charged_at) {
            self.month = self.month.saturating_sub(amount).max(0);
        }
    }

    /// `conversation` is what the thread's conversation has cost, if the call belongs to one.
    pub fn reserve(&mut self, limits: &Limits, conversation: Option<NanoUsd>, amount: NanoUsd) -> Reservation {
        let of_share = self.strangers.map(|share| share.ledger(self.as_of).judge(&share.of(limits), None, amount));
        let reservation = match (self.judge(limits, conversation, amount), of_share) {
            (over @ Reservation::Over(_), _) => over,
            (_, Some(refusal)) if refusal != Reservation::Granted => refusal,
            (own, _) => own,
        };
        if reservation == Reservation::Granted {
            self.reserved = self.reserved.saturating_add(amount);
            self.strangers.iter_mut().for_each(|share| share.reserved = share.reserved.saturating_add(amount));
        }
        reservation
    }

    fn judge(&self, limits: &Limits, conversation: Option<NanoUsd>, amount: NanoUsd) -> Reservation {
        let exceeds = |spent: NanoUsd, limit: NanoUsd| spent.saturating_add(amount) > limit;
        if exceeds(self.month, limits.month) {
            Reservation::Over(MutedReason::CostTenantMonth)
        } else if exceeds(self.day, limits.day) {
            Reservation::Over(MutedReason::CostTenantDay)
        } else if conversation.is_some_and(|spent| exceeds(spent, limits.thread)) {
            Reservation::Over(MutedReason::CostThread)
        } else if exceeds(self.month.saturating_add(self.reserved), limits.month)
            || exceeds(self.day.saturating_add(self.reserved), limits.day)
        {
            Reservation::Wait
        } else {
            Reservation::Granted
        }
    }
}

/// The tenant limit that a mute waits on.
pub fn limit_behind(reason: MutedReason, limits: &Limits) -> Option<NanoUsd> {
    match reason {
        MutedReason::CostTenantDay => Some(limits.day),
        MutedReason::CostTenantMonth => Some(limits.month),
        _ => None,
    }
}
