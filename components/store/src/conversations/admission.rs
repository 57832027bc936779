//! The rate limits on strangers' messages. They are counted in the database, so that they hold across replicas.

use std::collections::BTreeMap;

use recado_channels::Strangers;
use recado_channels::settings::{FROM_ALL, FROM_EACH};
use recado_conversation::Wants;
use recado_conversation::calendar::{DAY, MINUTE};
use recado_conversation::rate::Allowance;
use recado_types::common::{StoreError, Timestamp};
use recado_types::incoming::Arrival;

use super::load::{Channel, Find, load};
use crate::db::{Result, Tx, bind_all};
use crate::{configuration, ids, params};

/// A channel takes so many minutes' worth in a day, which bounds what a flood stores.
const MINUTES_A_DAY: u32 = 100;

/// The allowances as they will be once the message is let in.
pub struct Admitted([(String, i64); 3]);

pub enum Verdict {
    Admitted(Admitted),
    Repeated,
    /// There is room in so many milliseconds.
    Wait(u32),
}

pub fn admit(tx: &Tx, tenant: &str, channel: Channel, arrival: &Arrival) -> Result<Verdict> {
    let seen = "SELECT 1 FROM seen_messages WHERE channel_id = ?1 AND fingerprint = ?2";
    if tx.any(seen, params![channel.id, arrival.channel_message_id.as_deref().map(ids::fingerprint)])? {
        return Ok(Verdict::Repeated);
    }
    let Strangers { from_each, from_all } =
        channel.kind.rules().strangers.ok_or_else(|| StoreError::not_found("channel"))?;
    let config = configuration::settings_of(tx, tenant, channel.id)?;
    let (from_each, from_all) =
        (FROM_EACH.number(&config).unwrap_or(from_each), FROM_ALL.number(&config).unwrap_or(from_all));
    let judge = |class: &str| {
        let sender = arrival.contact.user_id.as_deref().unwrap_or_default();
        let limits = [
            (format!("{class} {sender}"), from_each, MINUTE),
            (class.to_owned(), from_all, MINUTE),
            (format!("daily {class}"), from_all * MINUTES_A_DAY, DAY),
        ];
        spend(tx, channel.id, limits)
    };
    // The tenant's own phrases count too. They take a load, which only a refusal is worth.
    let is_urgent = || {
        let wants = Wants { assignment: true, contact: Some(&arrival.contact), ..Wants::default() };
        let loaded = load(tx, tenant, Find::Contact(channel, &arrival.contact), &wants)?.pop();
        Result::Ok(loaded.is_some_and(|loaded| loaded.state.urgency(&arrival.screening).is_some()))
    };
    // Emergencies have allowances of their own, so that other messages cannot keep one out.
    match judge("usual")? {
        Verdict::Wait(_) if is_urgent()? => judge("urgent"),
        verdict => Ok(verdict),
    }
}

/// Each limit is whose it is, and how many it lets in over what period.
fn spend(tx: &Tx, channel_id: &str, limits: [(String, u32, Timestamp); 3]) -> Result<Verdict> {
    let limits = limits.map(|(name, most, period)| (ids::fingerprint(&name), most, period));
    let mut params = params![channel_id];
    let names = bind_all(&mut params, limits.iter().map(|(fingerprint, ..)| fingerprint));
    let sql = format!("SELECT fingerprint, full_at FROM allowances WHERE channel_id = ?1 AND fingerprint IN ({names})");
    let stored = tx.all(&sql, params, |row| Ok((row.get::<String>("fingerprint")?, Allowance(row.get("full_at")?))))?;
    let (stored, mut room_at) = (BTreeMap::from_iter(stored), tx.now);
    let spent = limits.map(|(fingerprint, most, period)| {
        let mut allowance = stored.get(&fingerprint).copied().unwrap_or_default();
        room_at = room_at.max(allowance.spend_over(tx.now, most, period));
        (fingerprint, allowance.0)
    });
    Ok(if room_at > tx.now { Verdict::Wait((room_at - tx.now) as u32) } else { Verdict::Admitted(Admitted(spent)) })
}

impl Admitted {
    pub fn save(self, tx: &Tx, channel_id: &str) -> Result<()> {
        let sql =
            "INSERT INTO allowances (channel_id, fingerprint, full_at) VALUES (?1, ?2, ?3), (?1, ?4, ?5), (?1, ?6, ?7)
            ON CONFLICT (channel_id, fingerprint) DO UPDATE SET full_at = excluded.full_at";
        let Self([each, all, daily]) = self;
        tx.run(sql, params![channel_id, each.0, each.1, all.0, all.1, daily.0, daily.1])
    }
}

/// Whether there were any to forget.
pub fn forget_allowances(tx: &Tx) -> Result<bool> {
    let sql = "DELETE FROM allowances WHERE (channel_id, fingerprint) IN
        (SELECT channel_id, fingerprint FROM allowances WHERE full_at < ?1 LIMIT 200) RETURNING 1";
    tx.any(sql, params![(tx.now - DAY) * 1000])
}
