//! Daily totals, and spending outside turns.

use std::sync::LazyLock;

use recado_lifecycle::budget::Reservation;
use recado_lifecycle::{Assigned, Tally, calendar};
use recado_types::common::{NanoUsd, StoreError, Timestamp, Tokens};

use super::ledger::Account;
use crate::db::{self, Filter, Result, Row, ToSql, Tx};
use crate::exports::usage::{Advance, Budget, Grouping, Guest, Totals, UsageQuery, UsageReport, UsageRow};
use crate::{Store, params};

const COUNTERS: [&str; 11] = [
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

const GROUPS: [(Grouping, &str); 5] = [
    (Grouping::TENANT, "tenant_id"),
    (Grouping::DAY, "day"),
    (Grouping::AGENT, "agent_id"),
    (Grouping::VERSION, "version_id"),
    (Grouping::BINDING, "binding_id"),
];

/// Each has its column.
pub const TURN_TIME_BOUNDS_MS: [u32; 7] = [500, 1000, 2500, 5000, 10_000, 30_000, 60_000];

/// Those of the usage report, then those that only metrics read.
pub fn counted_columns() -> impl Iterator<Item = String> {
    let named = COUNTERS.into_iter().chain(["failed_tools", "failed_sends", "turn_ms"]).map(String::from);
    named.chain(TURN_TIME_BOUNDS_MS.map(|bound| format!("turns_to_{bound}")))
}

static ADD: LazyLock<String> = LazyLock::new(|| {
    let list =
        |part: fn((usize, String)) -> String| counted_columns().enumerate().map(part).collect::<Vec<_>>().join(", ");
    format!(
        "INSERT INTO daily_usage AS u (tenant_id, day, agent_id, version_id, binding_id, {}) VALUES (?1, ?2, ?3, ?4, ?5, {})
         ON CONFLICT (tenant_id, day, agent_id, version_id, binding_id) DO UPDATE SET {}",
        list(|(_, name)| name),
        list(|(place, _)| format!("?{}", place + 6)),
        list(|(_, name)| format!("{name} = u.{name} + excluded.{name}")),
    )
});

pub fn add(tx: &Tx, tenant: &str, assigned: Option<&Assigned>, tally: &Tally, at: Timestamp) -> Result<()> {
    let (assigned, tokens) = (assigned.cloned().unwrap_or_default(), tally.tokens.unwrap_or(Tokens::NONE));
    let mut values = params![
        tenant,
        calendar::date(at).to_string(),
        assigned.agent_id,
        assigned.version_id,
        assigned.binding_id,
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
    tx.run(&ADD, values)
}

fn totals(row: &mut Row) -> Result<Totals> {
    Ok(Totals {
        conversations: row.take()?,
        turns: row.take()?,
        replies: row.take()?,
        receipts: row.take()?,
        handoffs: row.take()?,
        blocked_replies: row.take()?,
        failed_runs: row.take()?,
        input_tokens: row.take()?,
        cached_input_tokens: row.take()?,
        output_tokens: row.take()?,
        cost: row.take()?,
    })
}

fn report(tx: &Tx, tenant: Option<&str>, query: &UsageQuery) -> Result<UsageReport> {
    let filter = Filter::new("day >= ?", &query.first_day)
        .and("day <= ?", Some(&query.last_day))
        .and("tenant_id = ?", tenant)
        .and("agent_id = ?", query.agent_id.as_ref())
        .and("version_id = ?", query.version_id.as_ref())
        .and("binding_id = ?", query.binding_id.as_ref());
    let sums = COUNTERS.map(|name| format!("CAST(COALESCE(SUM({name}), 0) AS BIGINT)")).join(", ");
    let from = format!("{sums} FROM daily_usage WHERE {}", filter.sql);
    let all = tx.first(&format!("SELECT {from}"), filter.values.clone(), totals)?;

    let grouped = |(group, _): &(Grouping, &str)| query.group_by.contains(*group);
    let keys =
        GROUPS.map(|group| if grouped(&group) { format!("NULLIF({}, '')", group.1) } else { "NULL".into() }).join(", ");
    let groups = GROUPS.into_iter().filter(grouped).map(|(_, column)| column).collect::<Vec<_>>().join(", ");
    let grouping = if groups.is_empty() { groups } else { format!("GROUP BY {groups} ORDER BY {groups}") };
    let sql = format!("SELECT {keys}, {from} {grouping} LIMIT {} OFFSET {}", query.limit + 1, query.offset);
    let mut rows = tx.all(&sql, filter.values, |row| {
        let (tenant_id, day, agent_id) = (row.take()?, row.take()?, row.take()?);
        Ok(UsageRow {
            tenant_id,
            day,
            agent_id,
            version_id: row.take()?,
            binding_id: row.take()?,
            totals: totals(row)?,
        })
    })?;
    let more = rows.len() > query.limit as usize;
    rows.truncate(query.limit as usize);
    Ok(UsageReport { rows, more, totals: all.ok_or_else(|| StoreError::Unavailable("a sum gave no row".into()))? })
}

impl Guest for Store {
    async fn tenant_usage(tenant: String, query: UsageQuery) -> Result<UsageReport> {
        db::read(|tx| report(tx, Some(&tenant), &query)).await
    }

    async fn all_usage(query: UsageQuery) -> Result<UsageReport> {
        db::read(|tx| report(tx, None, &query)).await
    }

    async fn get_budget(tenant: String) -> Result<Budget> {
        let Account { limits, ledger, .. } = db::read(|tx| Account::load(tx, &tenant)).await?;
        Ok(Budget { limits, spent_today: ledger.day, spent_this_month: ledger.month })
    }

    async fn charge_advance(tenant: String, amount: NanoUsd) -> Result<Advance> {
        db::write(&tenant, |tx| {
            let mut account = Account::load(tx, &tenant)?;
            if account.ledger.reserve(&account.limits, None, amount) != Reservation::Granted {
                return Err(StoreError::conflict(
                    "budget_exhausted",
                    "This model call could pass the tenant's cost limit.",
                ));
            }
            account.ledger.settle(amount, amount);
            account.save(tx, &tenant)?;
            add(tx, &tenant, None, &Tally { cost: amount, ..Tally::default() }, tx.now)?;
            Ok(Advance { amount, at: tx.now })
        })
        .await
    }

    async fn settle_advance(tenant: String, advance: Advance, cost: NanoUsd, tokens: Tokens) -> Result<()> {
        db::write(&tenant, |tx| {
            let (mut account, excess) = (Account::load(tx, &tenant)?, advance.amount.saturating_sub(cost));
            account.ledger.refund(excess, advance.at);
            account.save(tx, &tenant)?;
            add(tx, &tenant, None, &Tally { cost: -excess, tokens: Some(tokens), ..Tally::default() }, advance.at)
        })
        .await
    }
}
