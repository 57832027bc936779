//! What becomes of a send. Only a message that certainly did not go out is tried again.

use recado_types::common::Timestamp;
use recado_types::conversation::{DeliveryStatus, Refusal, Remedy};

use crate::calendar::{DAY, MINUTE, SECOND};

/// After this long with nothing recorded, the sender is taken for dead.
pub const IN_FLIGHT_MS: Timestamp = 15 * SECOND;
/// How long an `unknown` send waits for the channel's receipt before a person is asked.
pub const RECONCILE_MS: Timestamp = 30 * SECOND;
/// A person is told of a send that has to wait longer than this.
pub const DELAYED_MS: Timestamp = 3 * MINUTE;
/// How long a number that only a person can mend is left alone. No pause is longer.
pub const HOLD_MS: Timestamp = 5 * MINUTE;
/// Turns wait this much longer than a held number's sends, which show meanwhile whether it is mended.
pub const TRIAL_MS: Timestamp = 30 * SECOND;
const FEW_TIMES: u32 = 4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum AfterRefusal {
    Retry {
        at: Timestamp,
    },
    /// Retry, and hold the number's other sends until then too.
    PauseNumber {
        until: Timestamp,
    },
    /// As `PauseNumber`, but only a person can mend it.
    HoldNumber {
        until: Timestamp,
    },
    Respell,
    Fail,
}

/// `attempts` includes the one just refused.
pub fn after_refusal(now: Timestamp, queued_at: Timestamp, attempts: u32, remedy: Remedy) -> AfterRefusal {
    let backoff = |base: Timestamp| now + (base.pow(attempts.saturating_sub(1).min(6)) * SECOND).min(64 * SECOND);
    match remedy {
        _ if now - queued_at > DAY => AfterRefusal::Fail,
        Remedy::Retry => AfterRefusal::Retry { at: backoff(2) },
        Remedy::RetryFewTimes if attempts < FEW_TIMES => AfterRefusal::Retry { at: backoff(2) },
        Remedy::SlowContact => AfterRefusal::Retry { at: backoff(4) },
        Remedy::SlowNumber => AfterRefusal::PauseNumber { until: backoff(2) },
        Remedy::HoldNumber | Remedy::Unpaid => AfterRefusal::HoldNumber { until: now + HOLD_MS },
        Remedy::OtherSpelling if attempts == 1 => AfterRefusal::Respell,
        Remedy::RetryFewTimes | Remedy::OtherSpelling | Remedy::Fail => AfterRefusal::Fail,
    }
}

pub fn describe(refusal: &Refusal) -> String {
    refusal.code.map_or_else(|| refusal.detail.clone(), |code| format!("{code}: {}", refusal.detail))
}

/// Statuses repeat, cross and skip, so only the furthest counts. Proof of delivery outranks a failure.
pub fn furthest(known: DeliveryStatus, reported: DeliveryStatus) -> DeliveryStatus {
    let rank = |status| match status {
        DeliveryStatus::Queued => 0,
        DeliveryStatus::Sending => 1,
        DeliveryStatus::Unknown => 2,
        DeliveryStatus::Sent => 3,
        DeliveryStatus::Failed => 4,
        DeliveryStatus::Delivered => 5,
        DeliveryStatus::Read => 6,
    };
    if rank(reported) > rank(known) { reported } else { known }
}
