//! Takes up overdue work: on the tick, and on ordinary traffic for hosts that have no timer.

use std::sync::atomic::{AtomicI64, Ordering};

use futures::future::{join_all, join4};
use recado_store_client::backlog::{self, Overdue};
use recado_types::common::Timestamp;
use recado_web::now;

use crate::Runtime;

/// Work that came due only just now has a live worker on its way. Taking it from a busy one only adds to the load.
pub const GRACE_MS: u32 = 1000;
const HEAL_EVERY_MS: Timestamp = 1000;

impl Runtime {
    pub async fn take_up(self, overdue: Overdue, by_tick: bool) {
        let turns = join_all(overdue.turns.iter().map(|due| self.work(&due.tenant, &due.thread_id, 0)));
        let sends = join_all(overdue.sends.iter().map(|due| self.flush_now(&due.tenant, &due.thread_id)));
        let deliveries = async {
            if overdue.has_deliveries {
                self.log_dropped("events", "", self.deliver_events().await);
            }
        };
        let housekeeping = async {
            if overdue.needs_housekeeping {
                self.log_dropped("housekeeping", "", backlog::keep_house(by_tick).await);
            }
        };
        join4(turns, sends, deliveries, housekeeping).await;
    }

    /// Does what a tick would, at most once a second in each instance.
    pub async fn heal(self) {
        static LAST: AtomicI64 = AtomicI64::new(0);
        if (now() - LAST.load(Ordering::Relaxed)).abs() < HEAL_EVERY_MS {
            return;
        }
        LAST.store(now(), Ordering::Relaxed);
        match backlog::find_overdue(GRACE_MS, false).await {
            Ok(overdue) => self.take_up(overdue, false).await,
            Err(error) => self.log_dropped("backlog", "", Err(error)),
        }
    }
}
