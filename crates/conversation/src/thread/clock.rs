//! A thread whose times were written while the clock was ahead.

use recado_types::common::Timestamp;
use recado_types::conversation::MutedReason;

use super::{LEASE_MS, Thread};
use crate::calendar::{DAY, next_day, next_month};
use crate::timers::CLOCK_SKEW;

impl Thread {
    /// What is recorded as having happened cannot lie ahead.
    pub(crate) fn forget_the_future(&mut self, now: Timestamp) {
        let horizon = now + CLOCK_SKEW;
        let hand_back = self.mute.as_mut().filter(|mute| mute.reason == MutedReason::Handoff);
        if let Some((mute, human_at)) = hand_back.zip(self.human_at.filter(|at| *at > horizon)) {
            mute.until = mute.until.map(|until| until - (human_at - now));
        }
        let optional = [&mut self.customer_at, &mut self.human_at, &mut self.reactivated_at, &mut self.burst_since];
        for at in optional.into_iter().flatten().chain([&mut self.active_at]).filter(|at| **at > horizon) {
            *at = now;
        }
        self.consent_at.take_if(|at| *at > horizon);
        self.warned_at.take_if(|at| *at > horizon);
        self.paged_at.take_if(|at| *at > horizon);
        if let Some(mute) = &mut self.mute {
            let latest = match mute.reason {
                MutedReason::CostTenantDay => next_day(horizon),
                MutedReason::CostTenantMonth => next_month(horizon),
                MutedReason::Handoff => Timestamp::MAX,
                _ => horizon + DAY,
            };
            mute.until = mute.until.map(|until| until.min(latest));
        }
    }

    /// Brings forward what it waits for.
    pub(crate) fn hasten(&mut self, now: Timestamp) {
        self.due_at = self.due_at.map(|at| at.min(now));
        self.pace = None;
        if let Some(lease) = &mut self.lease {
            lease.until = lease.until.min(now + LEASE_MS);
        }
    }
}
