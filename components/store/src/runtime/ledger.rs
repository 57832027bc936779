//! A tenant's limits and what it has spent against them.

use recado_lifecycle::budget::Ledger;
use recado_types::common::StoreError;
use recado_types::plan::Limits;

use crate::db::{Result, Tx};
use crate::params;

pub struct Account {
    pub limits: Limits,
    pub ledger: Ledger,
    loaded: Ledger,
}

impl Account {
    pub fn load(tx: &Tx, tenant: &str) -> Result<Self> {
        let sql = "SELECT t.thread_limit, t.day_limit, t.month_limit, t.concurrent_turns,
                COALESCE(l.as_of, 0), COALESCE(l.day_spent, 0), COALESCE(l.month_spent, 0), COALESCE(l.reserved, 0)
            FROM tenants t LEFT JOIN ledgers l ON l.tenant_id = t.id WHERE t.id = ?1";
        let account = tx.first(sql, params![tenant], |row| {
            let limits =
                Limits { thread: row.take()?, day: row.take()?, month: row.take()?, concurrent_turns: row.take()? };
            let ledger =
                Ledger { as_of: row.take()?, day: row.take()?, month: row.take()?, reserved: row.take()? }.at(tx.now);
            Ok(Self { limits, ledger, loaded: ledger })
        })?;
        account.ok_or_else(|| StoreError::not_found("tenant"))
    }

    pub fn save(&self, tx: &Tx, tenant: &str) -> Result<()> {
        if self.ledger == self.loaded {
            return Ok(());
        }
        tx.run(
            "INSERT INTO ledgers (tenant_id, as_of, day_spent, month_spent, reserved) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT (tenant_id) DO UPDATE SET as_of = ?2, day_spent = ?3, month_spent = ?4, reserved = ?5",
            params![tenant, self.ledger.as_of, self.ledger.day, self.ledger.month, self.ledger.reserved],
        )
    }
}
