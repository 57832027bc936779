//! Sums of the daily usage, with the names of what they are grouped by.

use std::collections::BTreeMap;

use recado_types::common::StoreError;

use super::ledger::COUNTERS;
use crate::db::{Filter, Result, Row, Tx};
use crate::exports::usage::{Charges, Grouping, Totals, UsageQuery, UsageReport, UsageRow};
use crate::{params, record};

/// Each with its column in a report, and its value on either table of usage, as `u`.
const GROUPS: [(Grouping, &str, &str); 6] = [
    (Grouping::TENANT, "tenant_id", "u.tenant_id"),
    (Grouping::MONTH, "month", "SUBSTR(u.day, 1, 7)"),
    (Grouping::DAY, "day", "u.day"),
    (Grouping::AGENT, "agent_id", "u.agent_id"),
    (Grouping::VERSION, "version_id", "u.version_id"),
    (Grouping::BINDING, "binding_id", "u.binding_id"),
];

/// The markup is in ten-thousandths. It is multiplied in two parts, so that it cannot overflow.
const MARGIN: &str =
    "CAST(COALESCE(SUM(cost / 10000 * markup + cost % 10000 * markup / 10000), 0) AS BIGINT) AS margin";
const TENANT: &str = "JOIN tenants t ON t.id = u.tenant_id AND t.is_whole = 1";

/// What a row is grouped by, in the order of `GROUPS`.
type Key = [Option<String>; 6];

pub fn report(tx: &Tx, query: &UsageQuery) -> Result<UsageReport> {
    let filter = Filter::new("u.day >= ?", &query.first_day)
        .and("u.day <= ?", Some(&query.last_day))
        .and("u.tenant_id = ?", query.tenant.as_ref())
        .and("u.agent_id = ?", query.agent_id.as_ref())
        .and("u.version_id = ?", query.version_id.as_ref())
        .and("u.binding_id = ?", query.binding_id.as_ref());
    let (wanted, values) = (&filter.sql, || filter.values.clone());
    let used = format!("{}, {MARGIN} FROM daily_usage u {TENANT} WHERE {wanted}", sums(&COUNTERS));
    let charged = format!(
        "category, {}, {MARGIN} FROM channel_usage u {TENANT} WHERE {wanted} AND billable > 0",
        sums(&["billable", "unpriced", "cost"])
    );
    let all = tx.first(&format!("SELECT {used}"), values(), read_totals)?;
    let mut all = all.ok_or_else(|| StoreError::Unavailable("a sum gave no row".into()))?;
    all.charges = tx.all(&format!("SELECT {charged} GROUP BY category"), values(), read_charges)?;

    let is_grouped = |group: Grouping| query.group_by.contains(group);
    let key = |(group, name, value)| format!("NULLIF({}, '') AS {name}", if is_grouped(group) { value } else { "''" });
    let keys = GROUPS.map(key).join(", ");
    let groups = Vec::from_iter(GROUPS.iter().filter(|group| is_grouped(group.0)).map(|group| group.2)).join(", ");
    let paged = format!("GROUP BY {groups} ORDER BY {groups} LIMIT {} OFFSET {}", query.limit + 1, query.offset);
    let sql = format!("SELECT {keys}, {used} {paged}");
    let mut rows = tx.all(&sql, values(), |row| Ok((read_key(row)?, read_totals(row)?)))?;
    let more = rows.len() > query.limit as usize;
    rows.truncate(query.limit as usize);

    let mut charges = BTreeMap::<Key, Vec<Charges>>::new();
    if !all.charges.is_empty() {
        // Each group that has charges has a row of `daily_usage` too.
        let page = format!("SELECT {groups} FROM daily_usage u {TENANT} WHERE {wanted} {paged}");
        let sql = format!("SELECT {keys}, {charged} AND ({groups}) IN ({page}) GROUP BY {groups}, category");
        for (key, found) in tx.all(&sql, values(), |row| Ok((read_key(row)?, read_charges(row)?)))? {
            charges.entry(key).or_default().push(found);
        }
    }
    let mut names = Names { tx, known: BTreeMap::new() };
    let named = |(key, totals): (Key, Totals)| {
        let charges = charges.remove(&key).unwrap_or_default();
        names.row(key, Totals { charges, ..totals })
    };
    Ok(UsageReport { rows: rows.into_iter().map(named).collect::<Result<_>>()?, more, totals: all })
}

fn sums(columns: &[&str]) -> String {
    Vec::from_iter(columns.iter().map(|name| format!("CAST(COALESCE(SUM({name}), 0) AS BIGINT) AS {name}"))).join(", ")
}

fn read_key(row: &mut Row) -> Result<Key> {
    let mut key = Key::default();
    for (part, (_, name, _)) in key.iter_mut().zip(GROUPS) {
        *part = row.get(name)?;
    }
    Ok(key)
}

fn read_totals(row: &mut Row) -> Result<Totals> {
    Ok(record!(
        row,
        Totals {
            conversations,
            customer_conversations,
            bookings,
            needed_person,
            staff_answers,
            staff_wait_ms,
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
            margin,
            charges: Vec::new(),
        }
    ))
}

fn read_charges(row: &mut Row) -> Result<Charges> {
    Ok(record!(row, Charges { category, billable, unpriced, cost, margin }))
}

struct Names<'a> {
    tx: &'a Tx<'a>,
    /// By column and id.
    known: BTreeMap<(&'static str, String), Option<String>>,
}

impl Names<'_> {
    fn row(&mut self, key: Key, totals: Totals) -> Result<UsageRow> {
        let [tenant_id, month, day, agent_id, version_id, binding_id] = key;
        let number = |text: Option<String>| text?.parse().ok();
        Ok(UsageRow {
            tenant_name: self.find("tenants", "name", &tenant_id)?,
            markup: number(self.find("tenants", "markup", &tenant_id)?),
            agent_name: self.find("agents", "name", &agent_id)?,
            version: number(self.find("agent_versions", "number", &version_id)?),
            binding_name: self.find("agent_bindings", "name", &binding_id)?,
            tenant_id,
            month,
            day,
            agent_id,
            version_id,
            binding_id,
            totals,
        })
    }

    fn find(&mut self, table: &str, column: &'static str, id: &Option<String>) -> Result<Option<String>> {
        let Some(key) = id.clone().map(|id| (column, id)) else { return Ok(None) };
        if let Some(name) = self.known.get(&key) {
            return Ok(name.clone());
        }
        let sql = format!(
            "SELECT CAST({column} AS TEXT) FROM {table} WHERE id = ?1 UNION ALL SELECT name FROM former_names WHERE id = ?1"
        );
        Ok(self.known.entry(key).or_insert(self.tx.value(&sql, params![id])?).clone())
    }
}
