//! Rows of scheduled messages, and what tenants do with them.

use recado_channels::Kind;
use recado_conversation::commands::{AddScheduled, DropScheduled, Unschedule};
use recado_conversation::{Thread, schedule};
use recado_types::common::{Page, StoreError, Timestamp};
use recado_types::conversation::Contact;
use recado_types::scheduling::{DropReason, Scheduled, ScheduledContent, ScheduledStatus};

use super::contacts::on_contact;
use super::execute::on_existing;
use super::load::Channel;
use super::threads::Place;
use crate::db::{self, Batch, Filter, Json, Name, Result, Row, Tx};
use crate::exports::schedule::{Guest, Order, Released, ScheduledFilter, ScheduledPage, ThreadScheduled};
use crate::timers::{HASTEN, RELEASE};
use crate::{Store, configuration, params, record};

/// A new one never brings the number's timer sooner than this, which keeps its pace.
const SOONEST: Timestamp = 200;

const SAVE: &str =
    "INSERT INTO scheduled_messages (id, tenant_id, thread_id, number_id, binding_id, kind, own_key, content,
        status, reason, message_id, send_at, expires_at, created_at)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14) ON CONFLICT (id)
    DO UPDATE SET content = ?8, status = ?9, reason = ?10, message_id = ?11, send_at = ?12, expires_at = ?13";
const DELETE: &str = "DELETE FROM scheduled_messages WHERE id = ?1 AND status = 'scheduled'";
const SELECT: &str = "SELECT s.*, t.state FROM scheduled_messages s JOIN threads t ON t.id = s.thread_id";

fn read(row: &mut Row) -> Result<Scheduled> {
    Ok(record!(
        row,
        Scheduled {
            id,
            binding_id,
            kind: row.name("kind")?,
            key: row.get("own_key")?,
            content: row.json("content")?,
            status: row.name("status")?,
            reason: row.optional_name("reason")?,
            message_id,
            send_at,
            expires_at,
            created_at,
        }
    ))
}

/// What a thread's `Schedule` holds.
pub fn open_on(tx: &Tx, thread_id: &str) -> Result<Vec<Scheduled>> {
    let sql = "SELECT * FROM scheduled_messages WHERE thread_id = ?1
        AND (status = 'scheduled' OR (status = 'sent' OR reason = 'opted_out') AND kind = 'reminder' AND expires_at > ?2) ORDER BY id";
    tx.all(sql, params![thread_id, tx.now], read)
}

/// Adds a commit's changes to its batch.
pub fn note(
    tx: &Tx,
    batch: &mut Batch,
    [tenant, thread_id, number_id]: [&str; 3],
    saved: &[Scheduled],
    deleted: &[String],
) {
    for message in saved {
        let Scheduled { id, binding_id, kind, key, content, status, reason, message_id, .. } = message;
        let mut values = params![id, tenant, thread_id, number_id, binding_id, Name(*kind), key, Json(content)];
        values.extend(params![
            Name(*status),
            reason.map(Name),
            message_id,
            message.send_at,
            message.expires_at,
            message.created_at
        ]);
        batch.add(SAVE, values);
    }
    deleted.iter().for_each(|id| batch.add(DELETE, params![id]));
    let waiting = saved.iter().filter(|message| message.status == ScheduledStatus::Scheduled);
    if let Some(first) = waiting.map(|message| message.send_at).min() {
        batch.add(HASTEN, params![number_id, RELEASE, tenant, first.max(tx.now + SOONEST), tx.now]);
    }
}

/// Drops the one that has this key.
pub fn replace(tx: &Tx, tenant: &str, binding_id: &str, key: Option<&str>) -> Result<()> {
    let Some(key) = key else { return Ok(()) };
    let sql =
        "SELECT id, thread_id FROM scheduled_messages WHERE own_key = ?1 AND binding_id = ?2 AND status = 'scheduled'";
    let found = tx.first(sql, params![key, binding_id], |row| Ok([row.get::<String>("id")?, row.get("thread_id")?]))?;
    let Some([id, thread_id]) = found else { return Ok(()) };
    on_existing(tx, tenant, &thread_id, &DropScheduled { id: &id, reason: DropReason::Replaced })
}

fn show(tx: &Tx, number_id: &str, (thread_id, contact, scheduled): (String, Contact, Scheduled)) -> ThreadScheduled {
    let text = schedule::text_of(&scheduled.content.draft, Kind::WhatsApp, &configuration::catalogue(tx, number_id));
    ThreadScheduled { thread_id, contact, scheduled, text }
}

fn read_shown(tx: &Tx, row: &mut Row) -> Result<ThreadScheduled> {
    let found = (row.get("thread_id")?, row.json::<Thread>("state")?.contact(), read(row)?);
    Ok(show(tx, &row.get::<String>("number_id")?, found))
}

fn get(tx: &Tx, tenant: &str, id: &str) -> Result<ThreadScheduled> {
    tx.first(&format!("{SELECT} WHERE s.id = ?1 AND s.tenant_id || '' = ?2"), params![id, tenant], |row| {
        read_shown(tx, row)
    })?
    .ok_or_else(|| StoreError::not_found("scheduled message"))
}

fn add(tx: &Tx, tenant: &str, order: &Order) -> Result<ThreadScheduled> {
    let Order { binding_id, contact, send_at, expires_at, .. } = order;
    let (number_id, key) = (&configuration::number_to_write_from(tx, tenant, binding_id)?, order.key.as_deref());
    replace(tx, tenant, binding_id, key)?;
    let content = &ScheduledContent { draft: order.draft.clone(), context: order.context.clone(), reminder: None };
    let catalogue = &configuration::catalogue(tx, number_id);
    let command =
        AddScheduled { contact, binding_id, key, content, send_at: *send_at, expires_at: *expires_at, catalogue };
    let added = on_contact(tx, tenant, Channel { kind: Kind::WhatsApp, id: number_id }, contact, &command)??;
    Ok(show(tx, number_id, added))
}

fn list(tx: &Tx, tenant: &str, wanted: ScheduledFilter, page: &Page) -> Result<ScheduledPage> {
    // The `|| ''` keeps the planner off the index that would walk all of the tenant's.
    let is_narrow = wanted.thread_id.is_some() || wanted.contact.is_some() || wanted.key.is_some();
    let of_contact = "s.thread_id IN (SELECT thread_id FROM thread_aliases WHERE tenant_id = ?1 AND alias = ?)";
    let mut filter = Filter::new(if is_narrow { "s.tenant_id || '' = ?" } else { "s.tenant_id = ?" }, tenant)
        .and("s.status = ?", Some(Name(wanted.status)))
        .and("s.kind = ?", wanted.kind.map(Name))
        .and("s.thread_id = ?", wanted.thread_id)
        .and("s.binding_id = ?", wanted.binding_id)
        .and("s.own_key = ?", wanted.key)
        .and(of_contact, wanted.contact.as_deref().map(Kind::Chat.rules().contact_key));
    let is_ahead = wanted.status == ScheduledStatus::Scheduled;
    let (beyond, order) = if is_ahead { ("(s.send_at, s.id) >", "ASC") } else { ("(s.send_at, s.id) <", "DESC") };
    if let Some(Place { active_at: send_at, id }) = db::cursor(page)? {
        filter = filter.and_pair(beyond, send_at, id);
    }
    let sql =
        format!("{SELECT} WHERE {} ORDER BY s.send_at {order}, s.id {order} LIMIT {}", filter.sql, page.limit + 1);
    let found = tx.all(&sql, filter.values, |row| read_shown(tx, row))?;
    let (items, next_cursor) =
        db::cut_page(found, page, |last| format!("{}.{}", last.scheduled.send_at, last.scheduled.id));
    Ok(ScheduledPage { items, next_cursor })
}

impl Guest for Store {
    async fn add(tenant: String, order: Order) -> Result<ThreadScheduled> {
        db::write_in_group(tenant, move |tx, tenant| add(tx, tenant, &order)).await
    }

    async fn get(tenant: String, id: String) -> Result<ThreadScheduled> {
        db::read(|tx| get(tx, &tenant, &id)).await
    }

    async fn list(tenant: String, filter: ScheduledFilter, page: Page) -> Result<ScheduledPage> {
        db::read(|tx| list(tx, &tenant, filter, &page)).await
    }

    async fn delete(tenant: String, id: String) -> Result<()> {
        db::write(&tenant, |tx| match get(tx, &tenant, &id)? {
            found if found.scheduled.status == ScheduledStatus::Scheduled => {
                on_existing(tx, &tenant, &found.thread_id, &Unschedule { id: &id })
            }
            found if found.scheduled.status == ScheduledStatus::Sent => {
                Err(StoreError::conflict("already_sent", "This message has been sent already."))
            }
            _ => tx.run("DELETE FROM scheduled_messages WHERE id = ?1", params![id]),
        })
        .await
    }

    async fn release_due(tenant: String, number_id: String, has_read_templates: bool) -> Result<Released> {
        db::write_in_group(tenant, move |tx, tenant| super::release::due(tx, tenant, &number_id, has_read_templates))
            .await
    }
}
