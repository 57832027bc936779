//! Rows of the transcript.

use recado_lifecycle::calendar::SECOND;
use recado_lifecycle::history::MOST_UNREAD;
use recado_types::common::Timestamp;
use recado_types::conversation::{DeliveryStatus, Entry, EntryKind, RichContent, Source, Utterance};

use super::outbox::WAITING;
use super::stored::Stored;
use crate::db::{Json, Name, Result, Row, Tx};
use crate::{ids, params};

pub const COLUMNS: &str =
    "id, seq, source, kind, text, aside, channel_id, media_id, choice, status, error, run_id, written_at, created_at";

pub fn read(row: &mut Row) -> Result<Entry> {
    Ok(Entry {
        id: row.take()?,
        seq: row.take()?,
        source: row.name()?,
        kind: row.name()?,
        text: row.take()?,
        aside: row.take()?,
        channel_id: row.take()?,
        media_id: row.take()?,
        choice: row.take()?,
        status: row.optional_name()?,
        error: row.take()?,
        run_id: row.take()?,
        written_at: row.take()?,
        created_at: row.take()?,
    })
}

pub struct NewEntry<'a> {
    pub seq: u64,
    pub source: Source,
    pub kind: EntryKind,
    pub text: &'a str,
    pub aside: Option<&'a str>,
    pub channel_id: Option<&'a str>,
    pub media_id: Option<&'a str>,
    pub choice: Option<&'a str>,
    pub for_model: bool,
    pub run_id: Option<&'a str>,
    pub rich: Option<&'a RichContent>,
    /// `queued` puts it in the outbox.
    pub status: Option<DeliveryStatus>,
    pub written_at: Timestamp,
}

impl<'a> NewEntry<'a> {
    pub fn new(tx: &Tx, seq: u64, source: Source, kind: EntryKind, text: &'a str) -> Self {
        Self {
            seq,
            source,
            kind,
            text,
            aside: None,
            channel_id: None,
            media_id: None,
            choice: None,
            for_model: true,
            run_id: None,
            rich: None,
            status: None,
            written_at: tx.now,
        }
    }

    pub fn outgoing(tx: &Tx, thread: &Stored, seq: u64, source: Source, utterance: &'a Utterance) -> Self {
        Self {
            for_model: utterance.for_model,
            rich: utterance.rich.as_ref(),
            status: Some(if thread.state.is_chat() { DeliveryStatus::Sent } else { DeliveryStatus::Queued }),
            ..Self::new(tx, seq, source, utterance.kind, &utterance.text)
        }
    }
}

/// Returns the entry's id.
pub fn insert(tx: &Tx, thread: &Stored, entry: NewEntry) -> Result<String> {
    let (id, queued) = (ids::new("msg"), entry.status == Some(DeliveryStatus::Queued));
    tx.run(
        "INSERT INTO entries (id, tenant_id, thread_id, seq, source, kind, text, aside, channel_id, media_id, choice,
            for_model, run_id, rich, status, stage, wake_at, attempts, written_at, created_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, 0, ?18, ?19)",
        params![
            id,
            thread.tenant,
            thread.id,
            entry.seq,
            Name(entry.source),
            Name(entry.kind),
            entry.text,
            entry.aside,
            entry.channel_id,
            entry.media_id,
            entry.choice,
            entry.for_model,
            entry.run_id,
            entry.rich.map(Json),
            entry.status.map(Name),
            queued.then_some(WAITING),
            queued.then_some(tx.now),
            entry.written_at,
            tx.now,
        ],
    )?;
    Ok(id)
}

pub fn by_channel_id(tx: &Tx, thread_id: &str, channel_id: &str) -> Result<Option<Entry>> {
    // The `|| ''` keeps the planner on the channel id's index, since a thread can be long.
    let sql = format!("SELECT {COLUMNS} FROM entries WHERE channel_id = ?1 AND thread_id || '' = ?2");
    tx.first(&sql, params![channel_id, thread_id], read)
}

/// What the model has yet to see, in the order it was written. Webhooks arrive in any order.
pub fn unread(tx: &Tx, thread_id: &str, after_seq: u64, through_seq: u64) -> Result<Vec<Entry>> {
    if after_seq >= through_seq {
        return Ok(Vec::new());
    }
    let sql = format!(
        "SELECT {COLUMNS} FROM entries WHERE thread_id = ?1 AND seq > ?2 AND seq <= ?3 AND for_model = 1
         ORDER BY seq DESC LIMIT {MOST_UNREAD}"
    );
    let mut entries = tx.all(&sql, params![thread_id, after_seq, through_seq], read)?;
    entries.reverse();
    // Only a run of the customer's own messages shares one clock.
    for burst in entries.chunk_by_mut(|left, right| left.source == Source::Customer && right.source == Source::Customer)
    {
        burst.sort_by_key(|entry| entry.written_at / SECOND);
    }
    Ok(entries)
}
