//! Keeping each thread's row of words up to date. That is put off until housekeeping or a search, so that a turn pays
//! only for marking it.

use recado_channels::Kind;
use recado_conversation::{Thread, search};
use recado_types::common::Timestamp;
use recado_types::conversation::EntryKind;

use crate::db::{Result, Row, Tx};
use crate::params;

const ENTRIES_AT_ONCE: usize = 30;

pub const MARK: &str =
    "INSERT INTO thread_words (thread_id, tenant_id, is_stale, seq) SELECT ?1, ?2, 1, ?3 WHERE ?1 IS NOT NULL
    ON CONFLICT (thread_id) DO UPDATE
    SET is_stale = 1, seq = CASE WHEN excluded.seq < thread_words.seq THEN excluded.seq ELSE thread_words.seq END
    WHERE thread_words.is_stale = 0 OR excluded.seq < thread_words.seq";

/// For when entries go or move.
pub fn forget(tx: &Tx, thread_id: &str) -> Result<()> {
    tx.run(
        "UPDATE thread_words SET is_stale = 1, seq = 0, first_at = NULL, words = '' WHERE thread_id = ?1",
        params![thread_id],
    )
}

pub fn with_stale_words(tx: &Tx) -> Result<Vec<String>> {
    let sql =
        "SELECT id FROM tenants n WHERE EXISTS (SELECT 1 FROM thread_words WHERE tenant_id = n.id AND is_stale = 1)";
    tx.all(sql, params![], Row::only)
}

pub fn has_stale_words(tx: &Tx, tenant: &str) -> Result<bool> {
    tx.any("SELECT 1 FROM thread_words WHERE tenant_id = ?1 AND is_stale = 1 LIMIT 1", params![tenant])
}

/// Does a step of one thread. True once there is nothing left.
pub fn refresh_words(tx: &Tx, tenant: &str) -> Result<bool> {
    const COLUMNS: &str = "seq, written_at, kind, text";
    let entries = format!(
        "(SELECT {COLUMNS} FROM entries WHERE thread_id = w.thread_id AND seq > w.seq ORDER BY seq LIMIT {ENTRIES_AT_ONCE}) e"
    );
    let sql = format!(
        "SELECT w.thread_id, w.seq, w.first_at, w.words, t.channel, t.state, {} AS entries
         FROM (SELECT * FROM thread_words WHERE tenant_id = ?1 AND is_stale = 1 LIMIT 1) w JOIN threads t ON t.id = w.thread_id",
        tx.nested(COLUMNS, &entries)
    );
    let refreshed = tx.first(&sql, params![tenant], |row| {
        let entries = row.nested("entries", COLUMNS, |row| {
            // Every thread has the same notices.
            let text = if row.name::<EntryKind>("kind")? == EntryKind::Notice { String::new() } else { row.get("text")? };
            Ok((row.get::<u64>("seq")?, row.get::<Timestamp>("written_at")?, text))
        })?;
        let (thread, channel): (Thread, String) = (row.json("state")?, row.get("channel")?);
        let seq = entries.iter().map(|(seq, ..)| *seq).fold(row.get("seq")?, u64::max);
        let first_at = entries.iter().map(|(_, at, _)| *at).chain(row.get::<Option<_>>("first_at")?).min();
        let (is_stale, contact) = (entries.len() == ENTRIES_AT_ONCE, thread.contact());
        let numbers = search::numbers_of(Kind::named(&channel), &contact);
        let names = search::add_words("", &Vec::from_iter(contact.name.into_iter().chain(contact.user_id)));
        let texts = Vec::from_iter(entries.into_iter().map(|(.., text)| text));
        let words = search::add_words(&row.get::<String>("words")?, &texts);
        tx.run(
            "UPDATE thread_words SET is_stale = ?2, seq = ?3, first_at = ?4, active_at = ?5, numbers = ?6, names = ?7, words = ?8
             WHERE thread_id = ?1",
            params![row.get::<String>("thread_id")?, is_stale, seq, first_at, thread.active_at, numbers, names, words],
        )
    })?;
    Ok(refreshed.is_none())
}
