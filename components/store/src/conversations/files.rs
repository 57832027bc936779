//! Copies of the files that came with messages. A channel keeps its own for only a few days.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use recado_channels::{Delivery, Kind};
use recado_conversation::StoredEntry;
use recado_conversation::calendar::{DAY, MINUTE};
use recado_types::common::{StoreError, Timestamp};
use recado_types::conversation::EntryKind;
use recado_types::database::FILE_PART;

use crate::configuration::ACCESS_COLUMNS;
use crate::db::{self, Batch, Name, Result, Tx, Value};
use crate::exports::files::{Copy, File, Guest};
use crate::exports::visits::Upload;
use crate::timers::{self, COPY_FILE, Standing};
use crate::{Store, configuration, params, record};

const TENANT_BYTES: i64 = 256 << 20;
/// Besides those. Anyone can send them, so they make room only among themselves.
const STRANGERS_BYTES: i64 = TENANT_BYTES / 5;
/// More tiny ones would make it slow to make room.
const STRANGERS_FILES: u32 = 500;
/// The turn that may need the file has the memory for downloads first.
const COPY_AFTER: Timestamp = 5 * MINUTE;
const RETRY_AFTER: Timestamp = 30 * MINUTE;
const SAVE_PART: &str = "INSERT INTO file_parts (id, place, content) VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
const DROP: &str = "DELETE FROM files WHERE id = ?1";

/// Has the `new` entries' files copied, and drops those of messages that were taken back.
pub fn note(tx: &Tx, batch: &mut Batch, tenant: &str, new: &[String], entries: &[StoredEntry]) {
    for id in new {
        let (write, params) = timers::write(tx, tenant, COPY_FILE, id, Some(tx.now + COPY_AFTER));
        batch.add(write, params);
    }
    let revoked = entries.iter().map(|stored| &stored.entry).filter(|entry| entry.kind == EntryKind::Revoked);
    revoked.filter(|entry| entry.attachment.is_some()).for_each(|entry| batch.add(DROP, params![entry.id]));
}

/// One file is a whole step's work. `entries` is a condition on `e`. False if there was none.
pub fn drop_one_of(tx: &Tx, entries: &str, params: Vec<Value>) -> Result<bool> {
    let one = format!(
        "SELECT e.id FROM entries e WHERE {entries} AND EXISTS (SELECT 1 FROM files f WHERE f.id = e.id) LIMIT 1"
    );
    tx.any(&format!("DELETE FROM files WHERE id = ({one}) RETURNING 1"), params)
}

pub fn drop_oldest_file(tx: &Tx, tenant: &str) -> Result<bool> {
    let oldest = "SELECT id FROM files WHERE tenant_id = ?1 ORDER BY created_at LIMIT 1";
    tx.any(&format!("DELETE FROM files WHERE id = ({oldest}) RETURNING 1"), params![tenant])
}

/// Drops one file if so many more bytes would not fit, and says whether it did.
fn make_room(tx: &Tx, tenant: &str, is_strangers: bool, size: i64) -> Result<bool> {
    let own = "FROM files WHERE tenant_id = ?1 AND is_strangers = ?2";
    let used = tx
        .value::<i64>(&format!("SELECT CAST(COALESCE(SUM(size), 0) AS BIGINT) {own}"), params![tenant, is_strangers])?;
    let drop = format!("DELETE FROM files WHERE id = (SELECT id {own} ORDER BY created_at LIMIT 1) RETURNING 1");
    let is_full = used.unwrap_or(0) + size > if is_strangers { STRANGERS_BYTES } else { TENANT_BYTES };
    Ok(is_full && tx.any(&drop, params![tenant, is_strangers])?)
}

/// In the commit of its message, since there is nowhere to fetch it from later.
pub fn keep_upload(tx: &Tx, tenant: &str, id: &str, Upload { mime, bytes }: &Upload) -> Result<()> {
    let size = bytes.len() as i64;
    let most =
        "SELECT id FROM files WHERE tenant_id = ?1 AND is_strangers = 1 ORDER BY created_at DESC LIMIT 1 OFFSET ?2";
    tx.run(&format!("DELETE FROM files WHERE id = ({most})"), params![tenant, STRANGERS_FILES])?;
    while make_room(tx, tenant, true, size)? {}
    let sql = "INSERT INTO files (id, tenant_id, mime, size, is_whole, is_strangers, created_at) VALUES (?1, ?2, ?3, ?4, 1, 1, ?5)";
    tx.run(sql, params![id, tenant, mime, size, tx.now])?;
    for (part, place) in bytes.chunks(FILE_PART).zip(0u32..) {
        tx.run(SAVE_PART, params![id, place, BASE64_STANDARD.encode(part)])?;
    }
    timers::set(tx, tenant, COPY_FILE, id, None)
}

/// With its thread's id, and when it came.
fn open(tx: &Tx, tenant: &str, id: &str) -> Result<Option<(File, String, Timestamp)>> {
    let sql = format!(
        "SELECT e.thread_id, e.created_at, e.media_id, e.attachment, f.mime, f.size, t.channel, t.channel_id, {ACCESS_COLUMNS}
        FROM entries e JOIN threads t ON t.id = e.thread_id LEFT JOIN phone_numbers p ON p.id = t.channel_id
        LEFT JOIN files f ON f.id = e.id AND f.is_whole = 1
        WHERE e.id = ?1 AND e.tenant_id || '' = ?2 AND e.attachment IS NOT NULL AND e.kind <> ?3"
    );
    tx.first(&sql, params![id, tenant, Name(EntryKind::Revoked)], |row| {
        let copy = row.get::<Option<_>>("mime")?.zip(row.get("size")?).map(|(mime, size)| Copy { mime, size });
        let access = match Kind::named(&row.get::<String>("channel")?) {
            Kind::WhatsApp => configuration::read_access(tx, tenant, row)?,
            kind if kind.rules().delivery != Delivery::Sent => None,
            kind => configuration::access_of(tx, tenant, kind, &row.get::<String>("channel_id")?)?
                .map(|(access, ..)| access),
        };
        let (attachment, media_id) = (row.json("attachment")?, row.get("media_id")?);
        Ok((File { attachment, media_id, copy, access }, row.get("thread_id")?, row.get("created_at")?))
    })
}

fn missing() -> StoreError {
    StoreError::not_found("file")
}

impl Guest for Store {
    async fn open_file(tenant: String, thread_id: String, id: String) -> Result<File> {
        let found = db::read(|tx| open(tx, &tenant, &id)).await?;
        found.filter(|(_, own_thread, _)| *own_thread == thread_id).map(|(file, ..)| file).ok_or_else(missing)
    }

    async fn find_upload(tenant: String, thread_id: String, media_id: String) -> Result<Option<(String, Copy)>> {
        let sql = "SELECT f.id, f.mime, f.size FROM entries e JOIN files f ON f.id = e.id
            WHERE e.channel_message_id = ?1 AND e.thread_id || '' = ?2 AND f.tenant_id || '' = ?3";
        db::read(|tx| {
            tx.first(sql, params![media_id, thread_id, tenant], |row| {
                Ok((row.get("id")?, record!(row, Copy { mime, size })))
            })
        })
        .await
    }

    async fn claim_file(tenant: String, id: String) -> Result<Option<File>> {
        db::write(&tenant, |tx| {
            if timers::standing(tx, COPY_FILE, &id)? == Standing::NotDue {
                return Ok(None);
            }
            let found = open(tx, &tenant, &id)?.filter(|(file, ..)| file.copy.is_none());
            let may_retry = found.as_ref().is_some_and(|(.., came_at)| tx.now < came_at + DAY);
            timers::set(tx, &tenant, COPY_FILE, &id, may_retry.then_some(tx.now + RETRY_AFTER))?;
            Ok(found.map(|(file, ..)| file))
        })
        .await
    }

    async fn begin_copy(tenant: String, id: String, Copy { mime, size }: Copy) -> Result<()> {
        let begin = |tx: &Tx| {
            if make_room(tx, &tenant, false, size.into())? {
                return Ok(false);
            }
            open(tx, &tenant, &id)?.ok_or_else(missing)?;
            let sql =
                "INSERT INTO files (id, tenant_id, mime, size, is_whole, created_at) VALUES (?1, ?2, ?3, ?4, 0, ?5)
                ON CONFLICT DO NOTHING";
            tx.run(sql, params![id, tenant, mime, size, tx.now]).map(|()| true)
        };
        db::in_slices(&tenant, Duration::MAX, begin).await.map(drop)
    }

    async fn write_part(tenant: String, id: String, place: u32, bytes: Vec<u8>, is_last: bool) -> Result<()> {
        db::write(&tenant, |tx| {
            if !tx.any("SELECT 1 FROM files WHERE id = ?1 AND tenant_id || '' = ?2", params![id, tenant])? {
                return Err(missing());
            }
            tx.run(SAVE_PART, params![id, place, BASE64_STANDARD.encode(bytes)])?;
            if is_last {
                let sql = "UPDATE files SET is_whole = 1 WHERE id = ?1 AND (SELECT COUNT(*) FROM file_parts WHERE id = ?1) = ?2";
                tx.run(sql, params![id, place + 1])?;
                timers::set(tx, &tenant, COPY_FILE, &id, None)?;
            }
            Ok(())
        })
        .await
    }

    async fn read_part(tenant: String, id: String, place: u32) -> Result<Vec<u8>> {
        let sql = "SELECT p.content FROM file_parts p JOIN files f ON f.id = p.id
            WHERE p.id = ?1 AND p.place = ?2 AND f.tenant_id || '' = ?3";
        let content = db::read(|tx| tx.value::<String>(sql, params![id, place, tenant])).await?.ok_or_else(missing)?;
        BASE64_STANDARD.decode(content).map_err(|error| StoreError::Unavailable(format!("a file's part: {error}")))
    }
}
