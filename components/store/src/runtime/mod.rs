//! What happens when customers write. The rules are in `recado-lifecycle`: this loads, asks and writes.

mod arrivals;
mod backlog;
mod claims;
mod contacts;
mod entries;
pub mod events;
mod inbox;
mod ledger;
mod mind;
mod outbox;
mod runs;
mod stored;
mod threads;
mod turns;
mod usage;

use crate::db::{Result, Tx};
use crate::params;

pub use outbox::{IN_FLIGHT, number_changed};
pub use usage::{TURN_TIME_BOUNDS_MS, counted_columns};

/// Unmutes the threads whose limit was raised, and has the next tick apply a new retention.
pub fn limits_changed(tx: &Tx, tenant: &str) -> Result<()> {
    let limits = ledger::Account::load(tx, tenant)?.limits;
    let sql =
        "SELECT id FROM threads WHERE tenant_id = ?1 AND muted_reason IN ('cost_tenant_day', 'cost_tenant_month')";
    for id in tx.all(sql, params![tenant], |row| row.take::<String>())? {
        let mut thread = stored::Stored::get(tx, tenant, &id)?;
        thread.state.limits_changed(tx.now, &limits);
        thread.save(tx)?;
    }
    backlog::schedule_housekeeping(tx, tx.now)
}
