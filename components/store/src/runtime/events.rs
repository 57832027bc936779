//! The event log, and the queue of its deliveries.

use recado_lifecycle::calendar::{HOUR, MINUTE, SECOND};
use recado_types::common::{Page, StoreError, Timestamp};

use super::stored::Stored;
use crate::db::{self, Filter, Lane, Result, Row, Tx};
use crate::exports::events::{Event, EventDelivery, EventFilter, EventPage, Guest};
use crate::{Store, configuration, ids, params};

const COLUMNS: &str = "e.id, e.type, e.thread_id, e.properties, e.created_at";
/// The wait after each failed attempt. After the last, the delivery is dropped.
const RETRIES: [Timestamp; 10] = [
    2 * SECOND,
    5 * SECOND,
    30 * SECOND,
    2 * MINUTE,
    10 * MINUTE,
    30 * MINUTE,
    2 * HOUR,
    5 * HOUR,
    10 * HOUR,
    10 * HOUR,
];
const IN_FLIGHT_MS: Timestamp = 15 * SECOND;

/// Commits with the caller's transaction, as do its deliveries. A test or replay has none: its handoffs page nobody.
pub fn emit(tx: &Tx, tenant: &str, thread: Option<&Stored>, kind: &str, properties: impl ToString) -> Result<()> {
    let (id, thread_id) = (ids::new("evt"), thread.map(|thread| thread.id.as_str()));
    let rehearsal = thread.and_then(|thread| thread.state.rehearsal.as_ref());
    let endpoints: Option<u32> = tx.value(
        "INSERT INTO events (id, tenant_id, thread_id, type, properties, created_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
         RETURNING (SELECT COUNT(*) FROM webhook_endpoints WHERE tenant_id = ?2)",
        params![id, tenant, thread_id, kind, properties.to_string(), tx.now],
    )?;
    if endpoints == Some(0) || rehearsal.is_some_and(|rehearsal| !rehearsal.live_tools) {
        return Ok(());
    }
    // Deliveries go oldest first, and a handoff must not queue behind a flood of messages.
    let due_at = if kind.starts_with("message.") { tx.now } else { tx.now - HOUR };
    tx.run(
        "INSERT INTO event_deliveries (event_id, endpoint_id, attempts, wake_at) SELECT ?1, id, 0, ?2 FROM webhook_endpoints
         WHERE tenant_id = ?3 AND (event_types = '[]' OR event_types LIKE ?4)",
        params![id, due_at, tenant, format!("%\"{kind}\"%")],
    )
}

fn read(row: &mut Row) -> Result<Event> {
    Ok(Event {
        id: row.take()?,
        kind: row.take()?,
        thread_id: row.take()?,
        properties: row.take()?,
        created_at: row.take()?,
    })
}

fn list(tx: &Tx, tenant: &str, wanted: &EventFilter, page: &Page) -> Result<EventPage> {
    let position_of = |id: &String| {
        let position =
            tx.value::<i64>("SELECT position FROM events WHERE id = ?1 AND tenant_id = ?2", params![id, tenant])?;
        position.ok_or_else(|| StoreError::not_found("event"))
    };
    let (beyond, order) = if wanted.newest_first { ("e.position < ?", "DESC") } else { ("e.position > ?", "ASC") };
    let filter = match &wanted.thread_id {
        Some(id) if Stored::find(tx, tenant, id)?.is_none() => {
            return Ok(EventPage { events: Vec::new(), next_cursor: None });
        }
        Some(id) => Filter::new("e.thread_id = ?", id),
        None => Filter::new("e.tenant_id = ?", tenant),
    };
    let filter = filter
        .and("e.type = ?", wanted.kind.as_ref())
        .and("e.position > ?", wanted.after.as_ref().map(position_of).transpose()?)
        .and(beyond, db::cursor::<i64>(page)?);
    let sql = format!(
        "SELECT {COLUMNS}, e.position FROM events e WHERE {} ORDER BY e.position {order} LIMIT {}",
        filter.sql,
        page.limit + 1
    );
    let rows = tx.all(&sql, filter.values, |row| Ok((read(row)?, row.take::<i64>()?)))?;
    let (rows, next_cursor) = db::cut_page(rows, page, |(_, position)| position.to_string());
    Ok(EventPage { events: rows.into_iter().map(|(event, _)| event).collect(), next_cursor })
}

/// Each with its tenant.
fn due(tx: &Tx) -> Result<Vec<(String, EventDelivery)>> {
    let sql = format!(
        "SELECT {COLUMNS}, w.tenant_id, w.id, w.url, w.sealed_secret
         FROM (SELECT event_id, endpoint_id, ROW_NUMBER() OVER (PARTITION BY endpoint_id ORDER BY wake_at, event_id) AS place
               FROM event_deliveries WHERE wake_at <= ?1) d
         JOIN events e ON e.id = d.event_id JOIN webhook_endpoints w ON w.id = d.endpoint_id
         WHERE d.place <= 32 ORDER BY d.place LIMIT 256"
    );
    tx.all(&sql, params![tx.now], |row| {
        let (event, tenant, endpoint_id, url): (_, String, String, _) =
            (read(row)?, row.take()?, row.take()?, row.take()?);
        let secret = configuration::endpoint_secret(tx, &tenant, &row.take::<String>()?)?;
        Ok((tenant, EventDelivery { endpoint_id, url, secret, event }))
    })
}

/// Leaves out those that another worker has taken meanwhile.
fn claim(tx: &Tx, due: &[EventDelivery]) -> Result<Vec<EventDelivery>> {
    let sql = "UPDATE event_deliveries SET attempts = attempts + 1, wake_at = ?4
        WHERE event_id = ?1 AND endpoint_id = ?2 AND wake_at <= ?3 RETURNING 1";
    let mut claimed = Vec::new();
    for delivery in due {
        if tx.any(sql, params![delivery.event.id, delivery.endpoint_id, tx.now, tx.now + IN_FLIGHT_MS])? {
            claimed.push(delivery.clone());
        }
    }
    Ok(claimed)
}

fn record(tx: &Tx, endpoint_id: &str, event_id: &str, accepted: bool) -> Result<()> {
    const THIS: &str = "WHERE event_id = ?1 AND endpoint_id = ?2";
    let attempts =
        tx.value::<u32>(&format!("SELECT attempts FROM event_deliveries {THIS}"), params![event_id, endpoint_id])?;
    match attempts.filter(|_| !accepted).and_then(|attempts| RETRIES.get(attempts.saturating_sub(1) as usize)) {
        Some(wait) => tx.run(
            &format!("UPDATE event_deliveries SET wake_at = ?3 {THIS}"),
            params![event_id, endpoint_id, tx.now + wait],
        ),
        None => tx.run(&format!("DELETE FROM event_deliveries {THIS}"), params![event_id, endpoint_id]),
    }
}

impl Guest for Store {
    async fn list_events(tenant: String, filter: EventFilter, page: Page) -> Result<EventPage> {
        db::read(|tx| list(tx, &tenant, &filter, &page)).await
    }

    async fn get_event(tenant: String, id: String) -> Result<Event> {
        let sql = format!("SELECT {COLUMNS} FROM events e WHERE e.id = ?1 AND e.tenant_id = ?2");
        db::read(|tx| tx.first(&sql, params![id, tenant], read)).await?.ok_or_else(|| StoreError::not_found("event"))
    }

    async fn claim_deliveries() -> Result<Vec<EventDelivery>> {
        let mut claimed = Vec::new();
        for (tenant, due) in db::by_tenant(db::read(due).await?) {
            claimed.extend(db::write_in_group(Lane::General, tenant, move |tx, _| claim(tx, &due)).await?);
        }
        Ok(claimed)
    }

    async fn record_delivery(endpoint_id: String, event_id: String, accepted: bool) -> Result<()> {
        // It touches one row of the queue, which nothing of its tenant's depends on.
        db::write(db::OPERATOR, |tx| record(tx, &endpoint_id, &event_id, accepted)).await
    }
}
