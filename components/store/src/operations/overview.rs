//! What the operator should know of a tenant at a glance.

use recado_conversation::calendar::{DAY, MINUTE};
use recado_conversation::timers::{SEND, SLOT, TURN};
use recado_types::common::StoreError;

use crate::db::{self, Result, Tx};
use crate::exports::overview::{Condition, Guest, WaitingThread};
use crate::timers::ALERT;
use crate::{Store, params, record};

const MOST_WAITING: usize = 5;

fn waiting(tx: &Tx, tenant: &str) -> Result<Vec<WaitingThread>> {
    let mut found = Vec::new();
    for gravity in ["attention = 'urgency'", "attention IS NOT NULL AND attention <> 'urgency'"] {
        let sql = format!(
            "SELECT id, attention, active_at FROM threads WHERE tenant_id = ?1 AND {gravity} AND channel <> 'chat'
             ORDER BY active_at LIMIT {}",
            MOST_WAITING - found.len()
        );
        found.extend(tx.all(&sql, params![tenant], |row| {
            Ok(record!(row, WaitingThread { id, attention: row.name("attention")?, active_at }))
        })?);
    }
    Ok(found)
}

/// Among the newest thousand. A test that is meant to fail is no sign of ill health.
fn count_today(tx: &Tx, tenant: &str, event_type: &str) -> Result<u32> {
    let sql = "SELECT COUNT(*) FROM (SELECT test, created_at FROM events WHERE tenant_id = ?1 AND type = ?2
        ORDER BY position DESC LIMIT 1000) newest WHERE test = 0 AND created_at >= ?3";
    Ok(tx.value(sql, params![tenant, event_type, tx.now - tx.now % DAY])?.unwrap_or(0))
}

fn condition(tx: &Tx, tenant: &str) -> Result<Condition> {
    let sql = "SELECT (SELECT COUNT(*) FROM agent_bindings WHERE tenant_id = ?1 AND active = 1) AS active_bindings,
            (SELECT COUNT(*) FROM channels WHERE tenant_id = ?1 AND hold_error IS NOT NULL)
                + (SELECT COUNT(*) FROM phone_numbers n JOIN number_pauses p ON p.number_id = n.id
                    WHERE n.tenant_id = ?1 AND p.hold_error IS NOT NULL) AS held_channels,
            (SELECT COUNT(*) FROM webhook_endpoints WHERE tenant_id = ?1 AND last_error IS NOT NULL) AS failing_endpoints,
            (SELECT COUNT(*) FROM documents WHERE tenant_id = ?1 AND status = 'failed') AS failed_documents,
            (SELECT MIN(due_at) FROM timers WHERE due_at <= ?2 AND tenant_id || '' = ?1 AND kind IN (?3, ?4, ?5, ?6)) AS overdue_since";
    let values = params![tenant, tx.now - MINUTE, TURN, SLOT, SEND, ALERT];
    let found = tx.first(sql, values, |row| {
        Ok(record!(
            row,
            Condition {
                waiting: waiting(tx, tenant)?,
                active_bindings,
                held_channels,
                failing_endpoints,
                failed_documents,
                failed_runs: count_today(tx, tenant, "run.failed")?,
                failed_tools: count_today(tx, tenant, "tool.failed")?,
                failed_sends: count_today(tx, tenant, "message.failed")?,
                overdue_since,
            }
        ))
    })?;
    found.ok_or_else(|| StoreError::Unavailable("a count gave no row".into()))
}

impl Guest for Store {
    async fn get_condition(tenant: String) -> Result<Condition> {
        db::read(|tx| condition(tx, &tenant)).await
    }
}
