//! The share of a tenant's money and slots that web chats and calls have between them.

use recado_channels::Kind;
use recado_channels::settings::{BUDGET_PERCENT, Config};
use recado_conversation::State;
use recado_conversation::budget::{Ledger, Share};
use recado_conversation::timers::STRANGERS_SLOT;

use super::load::Loaded;
use crate::db::{Json, Result, Tx, Value, bind_all};
use crate::{params, record};

pub const SAVE: &str =
    "INSERT INTO stranger_ledgers (tenant_id, as_of, day_spent, month_spent, reserved) VALUES (?1, ?2, ?3, ?4, ?5)
    ON CONFLICT (tenant_id) DO UPDATE SET as_of = ?2, day_spent = ?3, month_spent = ?4, reserved = ?5";

/// For `SAVE`.
pub fn values(tenant: &str, ledger: Ledger) -> Option<Vec<Value>> {
    ledger.strangers.map(|share| params![tenant, ledger.as_of, share.day, share.month, share.reserved])
}

/// The state as a command needs it. One who only reads the thread, as each poll does, needs no share.
pub fn with_share(tx: &Tx, tenant: &str, Loaded { mut state, channel_id, .. }: Loaded) -> Result<State> {
    if state.thread.rules().strangers.is_none() {
        return Ok(state);
    }
    let mut params = params![tenant, channel_id, tx.now, STRANGERS_SLOT, state.id];
    let kinds =
        bind_all(&mut params, Kind::ALL.iter().filter(|kind| kind.rules().strangers.is_some()).map(|kind| kind.name()));
    let sql = format!(
        "SELECT COALESCE(l.as_of, 0) AS as_of, COALESCE(l.day_spent, 0) AS day, COALESCE(l.month_spent, 0) AS month,
            COALESCE(l.reserved, 0) AS reserved, (SELECT config FROM channels WHERE id = ?2) AS config,
            (SELECT subject FROM timers WHERE tenant_id = ?1 AND kind = ?4 AND subject <> ?5 ORDER BY due_at LIMIT 1) AS next_queued,
            (SELECT COUNT(*) FROM threads WHERE tenant_id = ?1 AND leased_until > ?3 AND channel || '' IN ({kinds})) AS slots
        FROM tenants n LEFT JOIN stranger_ledgers l ON l.tenant_id = n.id WHERE n.id = ?1"
    );
    tx.first(&sql, params, |row| {
        let own = record!(row, Ledger { as_of, day, month, reserved, strangers: None }).at(tx.now);
        let config = row.get::<Option<Json<Config>>>("config")?;
        state.channel_is_deleted = config.is_none();
        let percent = config.and_then(|Json(config)| BUDGET_PERCENT.number(&config)).unwrap_or(Share::USUAL_PERCENT);
        // The whole is counted anew when the clock has been ahead, and a part cannot be more than that.
        let (day, month) = (own.day.min(state.ledger.day), own.month.min(state.ledger.month));
        state.ledger.strangers = Some(Share { percent, day, month, reserved: own.reserved });
        state.strangers_slots_in_use = row.get("slots")?;
        // A stranger gets a stranger's slot only if nobody else waits.
        state.next_queued = state.next_queued.take().or(row.get("next_queued")?);
        Ok(())
    })?;
    Ok(state)
}
