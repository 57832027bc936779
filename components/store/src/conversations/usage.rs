//! A tenant's budget, and spending outside turns.

use recado_conversation::budget::{Ledger, Reservation};
use recado_conversation::{Assigned, Tally};
use recado_types::common::{NanoUsd, StoreError, Timestamp, Tokens};
use recado_types::incoming::StatusReport;

use super::commit::first_sight;
use super::ledger;
use crate::db::{self, Result, Tx};
use crate::exports::usage::{Advance, Allowance, Budget, Guest, UsageQuery, UsageReport};
use crate::{Store, charges};

fn charge(tx: &Tx, tenant: &str, ledger: Ledger, tally: &Tally, at: Timestamp) -> Result<()> {
    tx.run(ledger::SAVE, ledger::values(tenant, ledger))?;
    tx.run(&ledger::ADD_USAGE, ledger::usage(tenant, &Assigned::default(), tally, at))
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
    async fn get_usage(query: UsageQuery) -> Result<UsageReport> {
        db::snapshot(|tx| super::reports::report(tx, &query)).await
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
