//! Reports of usage, and spending outside turns.

use std::collections::BTreeMap;

use recado_conversation::budget::{Ledger, Reservation};
use recado_conversation::{Assigned, Tally};
use recado_types::common::{NanoUsd, StoreError, Timestamp, Tokens};
use recado_types::incoming::StatusReport;

use super::commit::first_sight;
use super::ledger::{self, COUNTERS};
use crate::db::{self, Filter, Result, Row, Tx};
use crate::exports::usage::{
    Advance, Allowance, Budget, Charges, Grouping, Guest, Totals, UsageQuery, UsageReport, UsageRow,
};
use crate::{Store, charges, record};

const GROUPS: [(Grouping, &str); 5] = [
    (Grouping::TENANT, "tenant_id"),
    (Grouping::DAY, "day"),
    (Grouping::AGENT, "agent_id"),
    (Grouping::VERSION, "version_id"),
    (Grouping::BINDING, "binding_id"),
];

const CHARGES: &str = "category, CAST(SUM(billable) AS BIGINT) AS billable, CAST(SUM(unpriced) AS BIGINT) AS unpriced,
    CAST(SUM(cost) AS BIGINT) AS cost";

fn totals(row: &mut Row) -> Result<Totals> {
    Ok(record!(
        row,
        Totals {
            conversations,
            turns,
            replies,
            receipts,
            handoffs,
            blocked_replies,
            failed_runs,
            input_tokens,
            cached_input_tokens,
            output_tokens,
            cost,
            charges: Vec::new(),
        }
    ))
}

fn charge(tx: &Tx, tenant: &str, ledger: Ledger, tally: &Tally, at: Timestamp) -> Result<()> {
    tx.run(ledger::SAVE, ledger::values(tenant, ledger))?;
    tx.run(&ledger::ADD_USAGE, ledger::usage(tenant, &Assigned::default(), tally, at))
}

fn report(tx: &Tx, tenant: Option<&str>, query: &UsageQuery) -> Result<UsageReport> {
    let filter = Filter::new("day >= ?", &query.first_day)
        .and("day <= ?", Some(&query.last_day))
        .and("tenant_id = ?", tenant)
        .and("agent_id = ?", query.agent_id.as_ref())
        .and("version_id = ?", query.version_id.as_ref())
        .and("binding_id = ?", query.binding_id.as_ref());
    let sums = COUNTERS.map(|name| format!("CAST(COALESCE(SUM({name}), 0) AS BIGINT) AS {name}")).join(", ");
    let from = format!("{sums} FROM daily_usage WHERE {}", filter.sql);
    let all = tx.first(&format!("SELECT {from}"), filter.values.clone(), totals)?;
    let mut all = all.ok_or_else(|| StoreError::Unavailable("a sum gave no row".into()))?;
    let charged =
        format!("SELECT {CHARGES} FROM channel_usage WHERE {} AND billable > 0 GROUP BY category", filter.sql);
    all.charges = tx.all(&charged, filter.values.clone(), read_charges)?;

    let grouped = |(group, _): &(Grouping, &str)| query.group_by.contains(*group);
    let keys =
        GROUPS
            .map(|group| {
                if grouped(&group) {
                    format!("NULLIF({0}, '') AS {0}", group.1)
                } else {
                    format!("NULL AS {}", group.1)
                }
            })
            .join(", ");
    let groups = GROUPS
        .into_iter()
        .filter(grouped)
        .map(|(_, column)| format!("daily_usage.{column}"))
        .collect::<Vec<_>>()
        .join(", ");
    let grouping = if groups.is_empty() { groups } else { format!("GROUP BY {groups} ORDER BY {groups}") };
    let sql = format!("SELECT {keys}, {from} {grouping} LIMIT {} OFFSET {}", query.limit + 1, query.offset);
    let mut rows = tx.all(&sql, filter.values.clone(), |row| {
        Ok(record!(row, UsageRow { tenant_id, day, agent_id, version_id, binding_id, totals: totals(row)? }))
    })?;
    let more = rows.len() > query.limit as usize;
    rows.truncate(query.limit as usize);
    if !all.charges.is_empty() {
        add_charges(tx, &filter, query, &mut rows)?;
    }
    Ok(UsageReport { rows, more, totals: all })
}

fn read_charges(row: &mut Row) -> Result<Charges> {
    Ok(record!(row, Charges { category, billable, unpriced, cost }))
}

/// Each group that has charges has a row of `daily_usage` too, so those of one page are found by joining it.
fn add_charges(tx: &Tx, filter: &Filter, query: &UsageQuery, rows: &mut [UsageRow]) -> Result<()> {
    let grouped = GROUPS.map(|(group, column)| query.group_by.contains(group).then_some(column));
    let (keys, wanted) = (Vec::from_iter(grouped.into_iter().flatten()).join(", "), &filter.sql);
    let (limit, offset) = (query.limit, query.offset);
    let page = format!(
        "SELECT {keys} FROM daily_usage WHERE {wanted} GROUP BY {keys} ORDER BY {keys} LIMIT {limit} OFFSET {offset}"
    );
    let sql = format!(
        "SELECT {keys}, {CHARGES} FROM channel_usage WHERE {wanted} AND billable > 0 AND ({keys}) IN ({page}) GROUP BY {keys}, category"
    );
    let mut by_group = BTreeMap::<_, Vec<_>>::new();
    tx.all(&sql, filter.values.clone(), |row| {
        let key = grouped.iter().map(|column| column.map_or(Ok(String::new()), |column| row.get(column)));
        by_group.entry(key.collect::<Result<Vec<_>>>()?).or_default().push(read_charges(row)?);
        Ok(())
    })?;
    for row in rows {
        let key = [&row.tenant_id, &row.day, &row.agent_id, &row.version_id, &row.binding_id];
        row.totals.charges = by_group.remove(&key.map(|part| part.clone().unwrap_or_default())[..]).unwrap_or_default();
    }
    Ok(())
}

/// Statuses repeat, and `delivered` and `read` may both have the price.
pub fn note_delivery(tx: &Tx, tenant: &str, number_id: &str, assigned: &Assigned, report: &StatusReport) -> Result<()> {
    let Some(pricing) = report.pricing.as_ref().filter(|pricing| pricing.is_charged || pricing.uses_allowance) else {
        return Ok(());
    };
    if !first_sight(tx, number_id, &format!("priced {}", report.channel_message_id))? {
        return Ok(());
    } else if pricing.is_charged {
        tx.run(&ledger::ADD_USAGE, ledger::usage(tenant, assigned, &Tally::default(), tx.now))?;
    }
    charges::add(tx, tenant, number_id, assigned, pricing)
}

impl Guest for Store {
    async fn tenant_usage(tenant: String, query: UsageQuery) -> Result<UsageReport> {
        db::read(|tx| report(tx, Some(&tenant), &query)).await
    }

    async fn all_usage(query: UsageQuery) -> Result<UsageReport> {
        db::read(|tx| report(tx, None, &query)).await
    }

    async fn list_allowances(tenant: String) -> Result<Vec<Allowance>> {
        db::read(|tx| charges::allowances(tx, &tenant)).await
    }

    async fn get_budget(tenant: String) -> Result<Budget> {
        let (limits, ledger) = db::read(|tx| ledger::load(tx, &tenant)).await?;
        Ok(Budget { limits, spent_today: ledger.day, spent_this_month: ledger.month })
    }

    async fn charge_advance(tenant: String, amount: NanoUsd) -> Result<Advance> {
        db::write(&tenant, |tx| {
            let (limits, mut ledger) = ledger::load(tx, &tenant)?;
            if ledger.reserve(&limits, None, amount) != Reservation::Granted {
                return Err(StoreError::conflict(
                    "budget_exhausted",
                    "This model call could pass the tenant's cost limit.",
                ));
            }
            ledger.settle(amount, amount);
            charge(tx, &tenant, ledger, &Tally { cost: amount, ..Tally::default() }, tx.now)?;
            Ok(Advance { amount, at: tx.now })
        })
        .await
    }

    async fn settle_advance(tenant: String, advance: Advance, cost: NanoUsd, tokens: Tokens) -> Result<()> {
        db::write(&tenant, |tx| {
            let ((_, mut ledger), excess) = (ledger::load(tx, &tenant)?, advance.amount.saturating_sub(cost));
            ledger.refund(excess, advance.at);
            charge(tx, &tenant, ledger, &Tally { cost: -excess, tokens: Some(tokens), ..Tally::default() }, advance.at)
        })
        .await
    }
}
