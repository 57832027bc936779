//! A rate limit that needs one stored number: a minute's worth may come at once, and the rest are evenly spaced.

use recado_types::common::Timestamp;
use serde::{Deserialize, Serialize};

use crate::calendar::MINUTE;

const MICROS: i64 = 1000;

/// The moment, in microseconds, from which the whole allowance is free again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Allowance(pub i64);

impl Allowance {
    /// Takes the next place, and returns when it comes, which is `now` if there is room.
    pub fn spend(&mut self, now: Timestamp, per_minute: u32) -> Timestamp {
        self.spend_over(now, per_minute, MINUTE)
    }

    /// The same, with `most` for another period.
    pub fn spend_over(&mut self, now: Timestamp, most: u32, period: Timestamp) -> Timestamp {
        let (now, period) = (now.saturating_mul(MICROS), period * MICROS);
        // No debt is longer than the period, unless the clock was set back.
        self.0 = self.0.clamp(now, now + period) + period / i64::from(most.max(1));
        ((self.0 - period).max(now) + MICROS - 1) / MICROS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOON: Timestamp = 1_804_507_200_000;

    #[test]
    fn a_minutes_worth_comes_at_once_and_the_rest_at_the_rate() {
        for per_minute in [1, 2, 7, 60, 7000, 60_000] {
            let (mut allowance, mut now) = (Allowance::default(), NOON);
            for _ in 0..per_minute {
                assert_eq!(allowance.spend(now, per_minute), NOON);
            }
            for _ in 0..per_minute {
                now = allowance.spend(now, per_minute);
                assert!(now > NOON);
            }
            assert!((now - NOON - MINUTE).abs() <= 10, "{per_minute} took {} ms", now - NOON);
        }
    }

    #[test]
    fn a_days_worth_spent_evenly_at_a_minutes_rate_runs_out() {
        let mut allowance = Allowance::default();
        let has_room =
            |minute: &i64| allowance.spend_over(NOON + minute * MINUTE, 100, 1440 * MINUTE) == NOON + minute * MINUTE;
        assert_eq!((0..1440).take_while(has_room).count(), 107);
    }

    #[test]
    fn idling_saves_up_no_more_than_a_minutes_worth() {
        let mut allowance = Allowance(NOON * MICROS);
        let later = NOON + 100 * MINUTE;
        assert_eq!([0; 3].map(|_| allowance.spend(later, 2) - later), [0, 0, 30_000]);
    }

    #[test]
    fn a_clock_set_back_costs_one_interval() {
        let mut allowance = Allowance((NOON + 100 * MINUTE) * MICROS);
        assert_eq!(allowance.spend(NOON, 6), NOON + 10_000);
    }
}
