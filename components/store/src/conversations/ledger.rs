//! A tenant's limits, what it has spent against them, and its daily totals.

use std::sync::LazyLock;

use recado_conversation::budget::Ledger;
use recado_conversation::{Assigned, HelpTally, Tally, calendar};
use recado_types::common::{StoreError, Timestamp, Tokens};
use recado_types::plan::Limits;

use crate::db::{Result, Row, ToSql, Tx, Value};
use crate::{params, record};

pub const COLUMNS: &str = "n.thread_limit AS thread, n.day_limit AS day, n.month_limit AS month, n.concurrent_turns,
    COALESCE(l.as_of, 0) AS as_of, COALESCE(l.day_spent, 0) AS day_spent, COALESCE(l.month_spent, 0) AS month_spent,
    COALESCE(l.reserved, 0) AS reserved";
pub const FROM: &str = "tenants n LEFT JOIN ledgers l ON l.tenant_id = n.id";

pub const SAVE: &str = "INSERT INTO ledgers (tenant_id, as_of, day_spent, month_spent, reserved)
    SELECT ?1, ?2, ?3, ?4, ?5 WHERE ?1 IS NOT NULL ON CONFLICT (tenant_id) DO UPDATE
    SET as_of = excluded.as_of, day_spent = excluded.day_spent, month_spent = excluded.month_spent, reserved = excluded.reserved";

pub fn read(tx: &Tx, tenant: &str, row: &mut Row) -> Result<(Limits, Ledger)> {
    let limits = record!(row, Limits { thread, day, month, concurrent_turns });
    let ledger = record!(
        row,
        Ledger { as_of, day: row.get("day_spent")?, month: row.get("month_spent")?, reserved, strangers: None }
    );
    Ok((limits, if ledger.is_ahead_of(tx.now) { recount(tx, tenant, ledger)? } else { ledger.at(tx.now) }))
}

/// What was spent while the clock was ahead is dated ahead. It counts toward this month.
fn recount(tx: &Tx, tenant: &str, ledger: Ledger) -> Result<Ledger> {
    let today = calendar::date(tx.now);
    let sql = "SELECT CAST(COALESCE(SUM(CASE WHEN day = ?2 THEN cost END), 0) AS BIGINT) AS day,
        CAST(COALESCE(SUM(cost), 0) AS BIGINT) AS month FROM daily_usage WHERE tenant_id = ?1 AND day >= ?3";
    let counted = tx.first(sql, params![tenant, today.to_string(), today.first_of_month().to_string()], |row| {
        Ok(record!(row, Ledger { as_of: tx.now, day, month, reserved: ledger.reserved, strangers: None }))
    })?;
    Ok(counted.unwrap_or(ledger))
}

pub fn load(tx: &Tx, tenant: &str) -> Result<(Limits, Ledger)> {
    tx.first(&format!("SELECT {COLUMNS} FROM {FROM} WHERE n.id = ?1"), params![tenant], |row| read(tx, tenant, row))?
        .ok_or_else(|| StoreError::not_found("tenant"))
}

/// For `SAVE`.
pub fn values(tenant: &str, ledger: Ledger) -> Vec<Value> {
    params![tenant, ledger.as_of, ledger.day, ledger.month, ledger.reserved]
}

pub const COUNTERS: [&str; 16] = [
    "needed_person",
    "customer_conversations",
    "bookings",
    "staff_answers",
    "staff_wait_ms",
    "conversations",
    "turns",
    "replies",
    "receipts",
    "handoffs",
    "blocked_replies",
    "failed_runs",
    "input_tokens",
    "cached_input_tokens",
    "output_tokens",
    "cost",
];

/// Each has its column.
pub const TURN_TIME_BOUNDS_MS: [u32; 7] = [500, 1000, 2500, 5000, 10_000, 30_000, 60_000];

/// Those of the usage report, then those that only metrics read.
pub fn counted_columns() -> impl Iterator<Item = String> {
    let named = COUNTERS.into_iter().chain(["failed_tools", "failed_sends", "turn_ms"]).map(String::from);
    named.chain(TURN_TIME_BOUNDS_MS.map(|bound| format!("turns_to_{bound}")))
}

pub static ADD_USAGE: LazyLock<String> = LazyLock::new(|| {
    let list =
        |part: fn((usize, String)) -> String| counted_columns().enumerate().map(part).collect::<Vec<_>>().join(", ");
    format!(
        "INSERT INTO daily_usage (tenant_id, day, agent_id, version_id, binding_id, {}) 
         SELECT ?1, ?2, ?3, ?4, ?5, {} WHERE ?1 IS NOT NULL
         ON CONFLICT (tenant_id, day, agent_id, version_id, binding_id) DO UPDATE SET {}",
        list(|(_, name)| name),
        list(|(place, _)| format!("?{}", place + 6)),
        list(|(_, name)| format!("{name} = daily_usage.{name} + excluded.{name}")),
    )
});

/// For `ADD_USAGE`.
pub fn usage(tenant: &str, assigned: &Assigned, tally: &Tally, at: Timestamp) -> Vec<Value> {
    usage_row(tenant, assigned, tally, &HelpTally::default(), at)
}

/// For `ADD_USAGE`.
pub fn help(tenant: &str, assigned: &Assigned, help: &HelpTally) -> Vec<Value> {
    usage_row(tenant, help.began_with.as_ref().unwrap_or(assigned), &Tally::default(), help, help.began_at)
}

fn usage_row(tenant: &str, assigned: &Assigned, tally: &Tally, help: &HelpTally, at: Timestamp) -> Vec<Value> {
    let tokens = tally.tokens.unwrap_or(Tokens::NONE);
    let mut values = params![
        tenant,
        calendar::date(at).to_string(),
        assigned.agent_id,
        assigned.version_id,
        assigned.binding_id,
        help.needed_person,
        tally.customer_conversations,
        tally.bookings,
        help.wait_ms.is_some(),
        help.wait_ms.unwrap_or(0),
        tally.conversations,
        tally.turns,
        tally.replies,
        tally.receipts,
        tally.handoffs,
        tally.blocked_replies,
        tally.failed_runs,
        tokens.input,
        tokens.cached_input,
        tokens.output,
        tally.cost,
        tally.failed_tools,
        tally.failed_sends,
        tally.turn_ms.unwrap_or(0),
    ];
    let bucket = tally.turn_ms.and_then(|ms| TURN_TIME_BOUNDS_MS.into_iter().find(|bound| ms <= *bound));
    values.extend(TURN_TIME_BOUNDS_MS.map(|bound| (bucket == Some(bound)).to_sql()));
    values
}
