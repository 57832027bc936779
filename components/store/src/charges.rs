//! What the channel charges for delivered messages. It names only a category, so the tenant gives the rates.

use recado_channels::whatsapp::FREE_MESSAGES;
use recado_conversation::{Assigned, calendar};
use recado_types::common::NanoUsd;
use recado_types::incoming::Pricing;

use crate::db::{Result, Tx};
use crate::exports::usage::Allowance;
use crate::{params, record};

/// A reply past the free ones costs what a utility template does.
fn rate_of(rates: &[(String, NanoUsd)], category: &str) -> Option<NanoUsd> {
    let own = |category: &str| rates.iter().find(|(known, _)| known == category).map(|(_, rate)| *rate);
    own(category).or_else(|| own("utility").filter(|_| category == "service"))
}

pub fn rates(tx: &Tx, number_id: &str) -> Result<Vec<(String, NanoUsd)>> {
    let sql = "SELECT category, rate FROM number_rates WHERE number_id = ?1";
    tx.all(sql, params![number_id], |row| Ok((row.get("category")?, row.get("rate")?)))
}

/// What had no rate gets its first. What was priced keeps its price.
pub fn set_rates(tx: &Tx, tenant: &str, number_id: &str, rates: &[(String, NanoUsd)]) -> Result<()> {
    tx.run("DELETE FROM number_rates WHERE number_id = ?1", params![number_id])?;
    for (category, rate) in rates {
        tx.run(
            "INSERT INTO number_rates (number_id, category, rate) VALUES (?1, ?2, ?3)",
            params![number_id, category, rate],
        )?;
    }
    for category in rates.iter().map(|(category, _)| category.as_str()).chain(["service"]) {
        let Some(rate) = rate_of(rates, category) else { continue };
        let sql = "UPDATE channel_usage SET cost = cost + unpriced * ?4, unpriced = 0
            WHERE tenant_id = ?1 AND number_id = ?2 AND category = ?3 AND unpriced > 0";
        tx.run(sql, params![tenant, number_id, category, rate])?;
    }
    Ok(())
}

pub fn add(tx: &Tx, tenant: &str, number_id: &str, assigned: &Assigned, pricing: &Pricing) -> Result<()> {
    let Pricing { category, is_charged, uses_allowance } = pricing;
    let rate = if *is_charged { rate_of(&rates(tx, number_id)?, category) } else { Some(0) };
    let day = calendar::date(tx.now).to_string();
    let mut values = params![tenant, day, assigned.agent_id, assigned.version_id, assigned.binding_id, number_id];
    values.extend(params![category, uses_allowance, is_charged, rate.is_none(), rate.unwrap_or(0)]);
    tx.run(
        "INSERT INTO channel_usage (tenant_id, day, agent_id, version_id, binding_id, number_id, category, allowance,
             billable, unpriced, cost) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)
         ON CONFLICT (tenant_id, day, agent_id, version_id, binding_id, number_id, category) DO UPDATE
         SET allowance = channel_usage.allowance + ?8, billable = channel_usage.billable + ?9,
             unpriced = channel_usage.unpriced + ?10, cost = channel_usage.cost + ?11",
        values,
    )
}

pub fn allowances(tx: &Tx, tenant: &str) -> Result<Vec<Allowance>> {
    let sql = "SELECT p.id AS phone_number_id, p.number, COALESCE(u.used, 0) AS used FROM phone_numbers p
        LEFT JOIN (SELECT number_id, CAST(SUM(allowance) AS BIGINT) AS used FROM channel_usage
            WHERE tenant_id = ?1 AND day >= ?2 GROUP BY number_id) u ON u.number_id = p.id
        WHERE p.tenant_id = ?1 ORDER BY p.id";
    tx.all(sql, params![tenant, calendar::date(tx.now).first_of_month().to_string()], |row| {
        Ok(record!(row, Allowance { phone_number_id, number, used, limit: FREE_MESSAGES }))
    })
}
