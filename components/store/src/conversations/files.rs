//! Copies of the files that came with messages. A channel keeps its own for only a few days.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use recado_conversation::StoredEntry;
use recado_conversation::calendar::{DAY, MINUTE};
use recado_types::common::{StoreError, Timestamp};
use recado_types::conversation::EntryKind;

use crate::configuration::ACCESS_COLUMNS;
use crate::db::{self, Batch, Name, Result, Tx, Value};
use crate::exports::files::{Copy, File, Guest};
use crate::timers::{self, COPY_FILE, Standing};
use crate::{Store, configuration, params};

const TENANT_BYTES: i64 = 256 << 20;
/// The turn that may need the file has the memory for downloads first.
const COPY_AFTER: Timestamp = 5 * MINUTE;
const RETRY_AFTER: Timestamp = 30 * MINUTE;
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

/// With its thread's id, and when it came.
fn open(tx: &Tx, tenant: &str, id: &str) -> Result<Option<(File, String, Timestamp)>> {
    let sql = format!(
        "SELECT e.thread_id, e.created_at, e.media_id, e.attachment, f.mime, f.size, {ACCESS_COLUMNS}
        FROM entries e JOIN threads t ON t.id = e.thread_id LEFT JOIN phone_numbers p ON p.id = t.channel_id
        LEFT JOIN files f ON f.id = e.id AND f.is_whole = 1
        WHERE e.id = ?1 AND e.tenant_id || '' = ?2 AND e.attachment IS NOT NULL AND e.kind <> ?3"
    );
    tx.first(&sql, params![id, tenant, Name(EntryKind::Revoked)], |row| {
        let copy = row.get::<Option<_>>("mime")?.zip(row.get("size")?).map(|(mime, size)| Copy { mime, size });
        let (attachment, media_id, access) =
            (row.json("attachment")?, row.get("media_id")?, configuration::read_access(tx, tenant, row)?);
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
        let make_room = |tx: &Tx| {
            let used = "SELECT CAST(COALESCE(SUM(size), 0) AS BIGINT) FROM files WHERE tenant_id = ?1";
            let is_full = tx.value::<i64>(used, params![tenant])?.unwrap_or(0) + i64::from(size) > TENANT_BYTES;
            if is_full && drop_oldest_file(tx, &tenant)? {
                return Ok(false);
            }
            open(tx, &tenant, &id)?.ok_or_else(missing)?;
            let sql =
                "INSERT INTO files (id, tenant_id, mime, size, is_whole, created_at) VALUES (?1, ?2, ?3, ?4, 0, ?5)
                ON CONFLICT DO NOTHING";
            tx.run(sql, params![id, tenant, mime, size, tx.now]).map(|()| true)
        };
        db::in_slices(&tenant, Duration::MAX, make_room).await.map(drop)
    }

    async fn write_part(tenant: String, id: String, place: u32, bytes: Vec<u8>, is_last: bool) -> Result<()> {
        db::write(&tenant, |tx| {
            if !tx.any("SELECT 1 FROM files WHERE id = ?1 AND tenant_id || '' = ?2", params![id, tenant])? {
                return Err(missing());
            }
            let sql = "INSERT INTO file_parts (id, place, content) VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
            tx.run(sql, params![id, place, BASE64_STANDARD.encode(bytes)])?;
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
