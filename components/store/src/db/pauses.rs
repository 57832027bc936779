//! Keeping every write away from a tenant that is being moved.
//!
//! Asking at each commit would cost every turn several statements. So an instance remembers for a moment which tenants
//! are moving, and a move begins by waiting that long.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use recado_types::common::StoreError;

use super::OPERATOR;
use crate::params;
use crate::sql::{Result, Row, Tx};

/// It takes no new message, turn or send, and what is under way may end.
pub const DRAINING: &str = "draining";
/// It runs again by itself if the export is abandoned.
pub const EXPORTING: &str = "exporting";
/// Another server may be running it, so only the operator resumes it.
pub const EXPORTED: &str = "exported";
pub const IMPORTING: &str = "importing";

const REMEMBERED_FOR: Duration = Duration::from_secs(3);

thread_local!(static MOVING: RefCell<Option<(Instant, Vec<String>)>> = RefCell::default());

pub fn moving_tenants(tx: &Tx) -> Result<Vec<String>> {
    tx.all("SELECT id FROM tenants WHERE move_stage IS NOT NULL", params![], Row::only)
}

/// Returns once every instance heeds a stage that was committed before the call.
pub async fn until_heeded() {
    spin_sdk::time::sleep(REMEMBERED_FOR).await;
}

/// Runs `work` unless the tenant is paused. The inner error is that refusal, for which nothing need be rolled back.
pub fn unless_paused<T>(
    tx: &Tx,
    tenant: &str,
    is_new_work: bool,
    work: impl FnOnce(&Tx) -> Result<T>,
) -> Result<Result<T>> {
    if tenant != OPERATOR && may_be_moving(tx, tenant)? {
        let stage = tx.value::<Option<String>>("SELECT move_stage FROM tenants WHERE id = ?1", params![tenant])?;
        if stage.flatten().is_some_and(|stage| is_new_work || stage != DRAINING) {
            let message = "This tenant is paused for a move between servers. Its operator can resume it.";
            return Ok(Err(StoreError::conflict("paused", message)));
        }
    }
    work(tx).map(Ok)
}

pub fn is_exported(tx: &Tx, tenant: &str) -> Result<bool> {
    tx.any("SELECT 1 FROM tenants WHERE id = ?1 AND move_stage = ?2", params![tenant, EXPORTED])
}

fn may_be_moving(tx: &Tx, tenant: &str) -> Result<bool> {
    MOVING.with_borrow_mut(|remembered| {
        let (_, tenants) = match remembered.take().filter(|(since, _)| since.elapsed() < REMEMBERED_FOR) {
            Some(fresh) => remembered.insert(fresh),
            None => remembered.insert((Instant::now(), moving_tenants(tx)?)),
        };
        Ok(tenants.iter().any(|moving| moving == tenant))
    })
}
