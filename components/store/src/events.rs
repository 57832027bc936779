//! Adding to the event log, which commits with the change that it records.

use recado_conversation::Event;
use recado_conversation::calendar::HOUR;
use recado_types::common::Person;

use crate::db::{Json, Result, Tx, Value};
use crate::timers::DELIVER;
use crate::{ids, params};

pub const INSERT: &str = "INSERT INTO events (id, tenant_id, thread_id, type, properties, test, created_at, actor)
    SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8 WHERE ?1 IS NOT NULL";
pub const QUEUE: &str = "INSERT INTO event_deliveries (event_id, endpoint_id, attempts, wake_at)
    SELECT ?3, id, 0, ?4 FROM webhook_endpoints WHERE tenant_id = ?1 AND (event_types = '[]' OR event_types LIKE ?2)";
pub const WAKE: &str = "INSERT INTO timers (subject, kind, tenant_id, due_at, set_at)
    SELECT id, ?3, ?1, ?4, ?4 FROM webhook_endpoints WHERE tenant_id = ?1 AND (event_types = '[]' OR event_types LIKE ?2)
    ON CONFLICT (subject, kind) DO UPDATE SET due_at = excluded.due_at WHERE timers.due_at > excluded.due_at";

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Live,
    /// A chat.
    Test,
    /// A scenario test or a replay, whose hand-offs must page nobody.
    Rehearsal,
}

/// For one that no command of a thread has caused.
pub fn emit(
    tx: &Tx,
    tenant: &str,
    thread_id: Option<&str>,
    actor: Option<Person>,
    kind: &str,
    properties: serde_json::Value,
) -> Result<()> {
    let event = Event { kind: kind.into(), properties: properties.to_string(), actor };
    writes(tx, tenant, thread_id, Origin::Live, event).into_iter().try_for_each(|(write, params)| tx.run(write, params))
}

/// The statements that record an event and queue its deliveries.
pub fn writes(
    tx: &Tx,
    tenant: &str,
    thread_id: Option<&str>,
    origin: Origin,
    Event { kind, properties, actor }: Event,
) -> Vec<(&'static str, Vec<Value>)> {
    let (id, subscribed) = (ids::new("evt"), format!("%\"{kind}\"%"));
    let mut writes = vec![(
        INSERT,
        params![id, tenant, thread_id, kind, properties, origin != Origin::Live, tx.now, actor.map(Json)],
    )];
    if origin != Origin::Rehearsal {
        // Deliveries go oldest first, and a handoff must not queue behind a flood of messages.
        let due_at = if kind.starts_with("message.") { tx.now } else { tx.now - HOUR };
        writes.push((QUEUE, params![tenant, subscribed, id, due_at]));
        writes.push((WAKE, params![tenant, subscribed, DELIVER, tx.now]));
    }
    writes
}
