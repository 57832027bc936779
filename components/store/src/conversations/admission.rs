//! The rate limits on strangers' messages. They are counted in the database, so that they hold across replicas.

use recado_channels::Strangers;
use recado_channels::settings::{FROM_ALL, FROM_EACH};
use recado_conversation::calendar::DAY;
use recado_conversation::rate::Allowance;
use recado_types::incoming::Arrival;

use super::load::Channel;
use crate::db::{Result, Tx};
use crate::{configuration, ids, params};

/// The allowances as they will be once the message is let in.
pub struct Admitted(Vec<(String, Allowance)>);

/// The inner error is the milliseconds until there is room.
pub fn admit(tx: &Tx, tenant: &str, channel: Channel, arrival: &Arrival) -> Result<std::result::Result<Admitted, u32>> {
    let config = configuration::settings_of(tx, tenant, channel.id)?;
    let seen = "SELECT 1 FROM seen_messages WHERE channel_id = ?1 AND fingerprint = ?2";
    let is_repeated = tx.any(seen, params![channel.id, arrival.channel_message_id.as_deref().map(ids::fingerprint)])?;
    let Some(Strangers { from_each, from_all }) = channel.kind.rules().strangers.filter(|_| !is_repeated) else {
        return Ok(Ok(Admitted(Vec::new())));
    };
    // Emergencies have allowances of their own, so that other messages cannot keep one out.
    let class = if arrival.screening.urgency.is_some() { "urgent" } else { "usual" };
    let whose = [
        (
            format!("{class} {}", arrival.contact.user_id.as_deref().unwrap_or_default()),
            FROM_EACH.number(&config).unwrap_or(from_each),
        ),
        (class.to_owned(), FROM_ALL.number(&config).unwrap_or(from_all)),
    ];
    let (mut spent, mut room_at) = (Vec::new(), tx.now);
    for (name, per_minute) in whose {
        let (fingerprint, sql) =
            (ids::fingerprint(&name), "SELECT full_at FROM allowances WHERE channel_id = ?1 AND fingerprint = ?2");
        let mut allowance = Allowance(tx.value(sql, params![channel.id, fingerprint])?.unwrap_or(0));
        room_at = room_at.max(allowance.spend(tx.now, per_minute));
        spent.push((fingerprint, allowance));
    }
    Ok(if room_at > tx.now { Err((room_at - tx.now) as u32) } else { Ok(Admitted(spent)) })
}

impl Admitted {
    pub fn save(self, tx: &Tx, channel_id: &str) -> Result<()> {
        let sql = "INSERT INTO allowances (channel_id, fingerprint, full_at) VALUES (?1, ?2, ?3)
            ON CONFLICT (channel_id, fingerprint) DO UPDATE SET full_at = ?3";
        self.0
            .into_iter()
            .try_for_each(|(fingerprint, allowance)| tx.run(sql, params![channel_id, fingerprint, allowance.0]))
    }
}

/// Whether there were any to forget.
pub fn forget_allowances(tx: &Tx) -> Result<bool> {
    let sql = "DELETE FROM allowances WHERE (channel_id, fingerprint) IN
        (SELECT channel_id, fingerprint FROM allowances WHERE full_at < ?1 LIMIT 200) RETURNING 1";
    tx.any(sql, params![(tx.now - DAY) * 1000])
}
