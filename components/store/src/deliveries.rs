//! Reading the event log, and each endpoint's queue of deliveries.

use recado_conversation::calendar::{HOUR, MINUTE, SECOND};
use recado_types::common::{Page, StoreError, Timestamp};

use crate::db::{self, Filter, Result, Row, Tx, bind_all};
use crate::exports::events::{Deliveries, Event, EventFilter, EventPage, Guest};
use crate::timers::{self, DELIVER, Standing};
use crate::{Store, configuration, params, record};

const COLUMNS: &str = "e.id, e.type AS kind, e.thread_id, e.properties, e.test, e.actor, e.created_at";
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
const AT_ONCE: u32 = 32;
const UNREADABLE_RETRY: Timestamp = MINUTE;

fn read(row: &mut Row) -> Result<Event> {
    Ok(record!(row, Event { id, kind, thread_id, properties, test, actor: row.optional_json("actor")?, created_at }))
}

fn list(tx: &Tx, tenant: &str, wanted: &EventFilter, page: &Page) -> Result<EventPage> {
    let position_of = |id: &String| {
        let position =
            tx.value::<i64>("SELECT position FROM events WHERE id = ?1 AND tenant_id = ?2", params![id, tenant])?;
        position.ok_or_else(|| StoreError::not_found("event"))
    };
    let (beyond, order) = if wanted.newest_first { ("e.position < ?", "DESC") } else { ("e.position > ?", "ASC") };
    let filter = match &wanted.thread_id {
        Some(id) if !tx.any("SELECT 1 FROM threads WHERE id = ?1 AND tenant_id = ?2", params![id, tenant])? => {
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
    let rows = tx.all(&sql, filter.values, |row| Ok((read(row)?, row.get::<i64>("position")?)))?;
    let (rows, next_cursor) = db::cut_page(rows, page, |(_, position)| position.to_string());
    Ok(EventPage { events: rows.into_iter().map(|(event, _)| event).collect(), next_cursor })
}

/// The inner error must not undo the transaction, which puts the endpoint off.
fn claim(tx: &Tx, tenant: &str, endpoint_id: &str) -> Result<Result<Option<Deliveries>>> {
    match timers::standing(tx, DELIVER, endpoint_id)? {
        Standing::NotDue => return Ok(Ok(None)),
        Standing::Due => {}
        Standing::FromTheFuture => tx.run(
            "UPDATE event_deliveries SET wake_at = ?2 WHERE endpoint_id = ?1 AND wake_at > ?2",
            params![endpoint_id, tx.now],
        )?,
    }
    let put_off = |wait| timers::set(tx, tenant, DELIVER, endpoint_id, Some(tx.now + wait));
    let (url, secret) = match configuration::open_endpoint(tx, tenant, endpoint_id)? {
        Some((url, Ok(secret))) => (url, secret),
        Some((_, Err(error))) => return put_off(UNREADABLE_RETRY).map(|()| Err(error)),
        None => return schedule(tx, tenant, endpoint_id).map(|()| Ok(None)),
    };
    let ids: Vec<String> = tx.all(
        "UPDATE event_deliveries SET attempts = attempts + 1, wake_at = ?3 WHERE endpoint_id || '' = ?1 AND event_id IN
            (SELECT event_id FROM event_deliveries WHERE endpoint_id = ?1 AND wake_at <= ?2 ORDER BY wake_at, event_id LIMIT ?4)
         RETURNING event_id",
        params![endpoint_id, tx.now, tx.now + IN_FLIGHT_MS, AT_ONCE],
        Row::only,
    )?;
    if ids.is_empty() {
        return schedule(tx, tenant, endpoint_id).map(|()| Ok(None));
    }
    put_off(IN_FLIGHT_MS)?;
    let mut params = Vec::new();
    let ids = bind_all(&mut params, ids);
    let events =
        tx.all(&format!("SELECT {COLUMNS} FROM events e WHERE e.id IN ({ids}) ORDER BY position"), params, read)?;
    Ok(Ok(Some(Deliveries { url, secret, events })))
}

fn schedule(tx: &Tx, tenant: &str, endpoint_id: &str) -> Result<()> {
    let next = tx.value("SELECT MIN(wake_at) FROM event_deliveries WHERE endpoint_id = ?1", params![endpoint_id])?;
    timers::set(tx, tenant, DELIVER, endpoint_id, next.flatten())
}

fn record(tx: &Tx, endpoint_id: &str, event_id: &str, accepted: bool) -> Result<()> {
    const THIS: &str = "WHERE event_id = ?1 AND endpoint_id = ?2";
    let attempts =
        || tx.value::<u32>(&format!("SELECT attempts FROM event_deliveries {THIS}"), params![event_id, endpoint_id]);
    let failed = if accepted { None } else { attempts()? };
    match failed.and_then(|attempts| RETRIES.get(attempts.saturating_sub(1) as usize)) {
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

    async fn claim_deliveries(tenant: String, endpoint_id: String) -> Result<Option<Deliveries>> {
        db::write_in_group(tenant, move |tx, tenant| claim(tx, tenant, &endpoint_id)).await?
    }

    async fn record_deliveries(tenant: String, endpoint_id: String, outcomes: Vec<(String, bool)>) -> Result<()> {
        db::report_in_group(tenant, move |tx, tenant| {
            outcomes.iter().try_for_each(|(event_id, accepted)| record(tx, &endpoint_id, event_id, *accepted))?;
            schedule(tx, tenant, &endpoint_id)
        })
        .await
    }
}
