//! What the operator should know of a tenant at a glance.

use recado_conversation::calendar::{self, MINUTE};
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

fn condition(tx: &Tx, tenant: &str) -> Result<Condition> {
    let sql = "SELECT (SELECT COUNT(*) FROM agent_bindings WHERE tenant_id = ?1 AND active = 1) AS active_bindings,
            (SELECT COUNT(*) FROM channels WHERE tenant_id = ?1 AND hold_error IS NOT NULL)
                + (SELECT COUNT(*) FROM phone_numbers n JOIN number_pauses p ON p.number_id = n.id
                    WHERE n.tenant_id = ?1 AND p.hold_error IS NOT NULL) AS held_channels,
            (SELECT COUNT(*) FROM webhook_endpoints WHERE tenant_id = ?1 AND last_error IS NOT NULL) AS failing_endpoints,
            (SELECT COUNT(*) FROM documents WHERE tenant_id = ?1 AND status = 'failed') AS failed_documents,
            (SELECT MIN(due_at) FROM timers WHERE due_at <= ?3 AND tenant_id || '' = ?1 AND kind IN (?4, ?5, ?6, ?7)) AS overdue_since,
            CAST(COALESCE(SUM(failed_runs), 0) AS BIGINT) AS failed_runs,
            CAST(COALESCE(SUM(failed_tools), 0) AS BIGINT) AS failed_tools,
            CAST(COALESCE(SUM(failed_sends), 0) AS BIGINT) AS failed_sends
        FROM daily_usage WHERE tenant_id = ?1 AND day = ?2";
    let values = params![tenant, calendar::date(tx.now).to_string(), tx.now - MINUTE, TURN, SLOT, SEND, ALERT];
    let found = tx.first(sql, values, |row| {
        Ok(record!(
            row,
            Condition {
                waiting: waiting(tx, tenant)?,
                active_bindings,
                held_channels,
                failing_endpoints,
                failed_documents,
                failed_runs,
                failed_tools,
                failed_sends,
                overdue_since,
            }
        ))
    })?;
    found.ok_or_else(|| StoreError::Unavailable("a sum gave no row".into()))
}

impl Guest for Store {
    async fn get_condition(tenant: String) -> Result<Condition> {
        db::read(|tx| condition(tx, &tenant)).await
    }
}
