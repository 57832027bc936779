//! Reading the event log, and each endpoint's queue of deliveries.

use recado_conversation::Thread;
use recado_conversation::calendar::{HOUR, MINUTE, SECOND};
use recado_types::common::{Page, StoreError, Timestamp};

use crate::db::{self, Filter, Result, Row, Tx, bind_all};
use crate::exports::events::{Deliveries, Event, EventFilter, EventPage, Guest};
use crate::timers::{self, DELIVER, Standing};
use crate::{Store, configuration, params, record};

const SELECT: &str =
    "SELECT e.id, e.type AS kind, e.thread_id, e.properties, e.test, e.actor, e.created_at, e.position, t.state
    FROM events e LEFT JOIN threads t ON t.id = e.thread_id";
/// The wait after each failed attempt. After the last, the delivery is given up.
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
const UNREADABLE: &str = "no encryption key opens its secret: give it a new one";
/// The `wake_at` of a delivery that was given up. It stays, so that it can be asked for again.
const NEVER: Timestamp = Timestamp::MAX;
/// The most deliveries that one request counts or queues.
const MOST_HANDLED: u32 = 10_000;

fn read(row: &mut Row) -> Result<Event> {
    let contact = row.optional_json::<Thread>("state")?.map(|thread| thread.contact());
    Ok(record!(
        row,
        Event {
            id,
            kind,
            thread_id,
            contact: contact,
            properties,
            test,
            actor: row.optional_json("actor")?,
            created_at
        }
    ))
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
    let sql = format!("{SELECT} WHERE {} ORDER BY e.position {order} LIMIT {}", filter.sql, page.limit + 1);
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
            "UPDATE event_deliveries SET wake_at = ?2 WHERE endpoint_id = ?1 AND wake_at > ?2 AND wake_at < ?3",
            params![endpoint_id, tx.now, NEVER],
        )?,
    }
    let put_off = |wait| timers::set(tx, tenant, DELIVER, endpoint_id, Some(tx.now + wait));
    let (url, secret) = match configuration::open_endpoint(tx, tenant, endpoint_id)? {
        Some((url, Ok(secret))) => (url, secret),
        Some((_, Err(error))) => {
            note_attempt(tx, tenant, endpoint_id, Some(UNREADABLE))?;
            return put_off(UNREADABLE_RETRY).map(|()| Err(error));
        }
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
    let events = tx.all(&format!("{SELECT} WHERE e.id IN ({ids}) ORDER BY e.position"), params, read)?;
    Ok(Ok(Some(Deliveries { url, secret, events })))
}

fn schedule(tx: &Tx, tenant: &str, endpoint_id: &str) -> Result<()> {
    let next = tx.value("SELECT MIN(wake_at) FROM event_deliveries WHERE endpoint_id = ?1", params![endpoint_id])?;
    timers::set(tx, tenant, DELIVER, endpoint_id, next.flatten().filter(|at| *at != NEVER))
}

fn record(tx: &Tx, endpoint_id: &str, event_id: &str, accepted: bool) -> Result<()> {
    const THIS: &str = "WHERE event_id = ?1 AND endpoint_id = ?2";
    let attempts =
        || tx.value::<u32>(&format!("SELECT attempts FROM event_deliveries {THIS}"), params![event_id, endpoint_id]);
    let failed = if accepted { None } else { attempts()? };
    match failed.map(|attempts| RETRIES.get(attempts.saturating_sub(1) as usize)) {
        Some(wait) => tx.run(
            &format!("UPDATE event_deliveries SET wake_at = ?3 {THIS}"),
            params![event_id, endpoint_id, wait.map_or(NEVER, |wait| tx.now + wait)],
        ),
        None => tx.run(&format!("DELETE FROM event_deliveries {THIS}"), params![event_id, endpoint_id]),
    }
}

/// `error` is none if the endpoint accepted all that it was sent.
pub fn note_attempt(tx: &Tx, tenant: &str, endpoint_id: &str, error: Option<&str>) -> Result<()> {
    let time = if error.is_some() { "last_failed_at" } else { "last_delivered_at" };
    let sql = format!("UPDATE webhook_endpoints SET last_error = ?3, {time} = ?4 WHERE tenant_id = ?1 AND id = ?2");
    tx.run(&sql, params![tenant, endpoint_id, error, tx.now])
}

/// How many deliveries wait for a try, and how many were given up.
pub fn backlog(tx: &Tx, endpoint_id: &str) -> Result<(u32, u32)> {
    let count = |comparison: &str| {
        let rows = format!("SELECT 1 FROM event_deliveries WHERE endpoint_id = ?1 AND wake_at {comparison} ?2");
        let sql = format!("SELECT COUNT(*) FROM ({rows} LIMIT {MOST_HANDLED}) d");
        tx.value(&sql, params![endpoint_id, NEVER]).map(Option::unwrap_or_default)
    };
    Ok((count("<")?, count("=")?))
}

/// With all their tries, and from those that were given up on. Gives how many.
pub fn queue_again(tx: &Tx, tenant: &str, endpoint_id: &str, event_id: Option<&str>) -> Result<u32> {
    let queued = match event_id {
        Some(id) if !tx.any("SELECT 1 FROM events WHERE id = ?1 AND tenant_id = ?2", params![id, tenant])? => {
            return Err(StoreError::not_found("event"));
        }
        Some(id) => tx.all(
            "INSERT INTO event_deliveries (event_id, endpoint_id, attempts, wake_at) VALUES (?3, ?1, 0, ?2)
             ON CONFLICT (event_id, endpoint_id) DO UPDATE SET attempts = 0, wake_at = ?2 RETURNING 1",
            params![endpoint_id, tx.now, id],
            |_| Ok(()),
        )?,
        None => tx.all(
            "UPDATE event_deliveries SET attempts = 0, wake_at = ?2 WHERE endpoint_id || '' = ?1 AND event_id IN
                (SELECT event_id FROM event_deliveries WHERE endpoint_id = ?1 AND attempts > 0 ORDER BY wake_at DESC LIMIT ?3)
             RETURNING 1",
            params![endpoint_id, tx.now, MOST_HANDLED],
            |_| Ok(()),
        )?,
    };
    schedule(tx, tenant, endpoint_id).map(|()| queued.len() as u32)
}

impl Guest for Store {
    async fn list_events(tenant: String, filter: EventFilter, page: Page) -> Result<EventPage> {
        db::read(|tx| list(tx, &tenant, &filter, &page)).await
    }

    async fn get_event(tenant: String, id: String) -> Result<Event> {
        let sql = format!("{SELECT} WHERE e.id = ?1 AND e.tenant_id = ?2");
        db::read(|tx| tx.first(&sql, params![id, tenant], read)).await?.ok_or_else(|| StoreError::not_found("event"))
    }

    async fn claim_deliveries(tenant: String, endpoint_id: String) -> Result<Option<Deliveries>> {
        db::write_in_group(tenant, move |tx, tenant| claim(tx, tenant, &endpoint_id)).await?
    }

    async fn record_deliveries(
        tenant: String,
        endpoint_id: String,
        outcomes: Vec<(String, Option<String>)>,
    ) -> Result<()> {
        db::report_in_group(tenant, move |tx, tenant| {
            outcomes.iter().try_for_each(|(event_id, error)| record(tx, &endpoint_id, event_id, error.is_none()))?;
            let error = outcomes.iter().find_map(|(_, error)| error.as_deref());
            if error.is_some() && outcomes.iter().any(|(_, error)| error.is_none()) {
                note_attempt(tx, tenant, &endpoint_id, None)?;
            }
            note_attempt(tx, tenant, &endpoint_id, error)?;
            schedule(tx, tenant, &endpoint_id)
        })
        .await
    }
}
