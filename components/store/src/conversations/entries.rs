//! Rows of the transcript.

use recado_conversation::StoredEntry;
use recado_types::conversation::Entry;

use crate::db::{Json, Name, Result, Row, Value};
use crate::{params, record};

pub const COLUMNS: &str =
    "id, seq, source, kind, text, aside, channel_message_id, media_id, choice, status, error, run_id,
    written_at, created_at, for_model, rich, stage, wake_at, attempts, attachment, retry_id, booking, consent, expires_at, author";

pub const SAVE: &str = "INSERT INTO entries (id, seq, source, kind, text, aside, channel_message_id, media_id, choice, status,
        error, run_id, written_at, created_at, for_model, rich, stage, wake_at, attempts, attachment, retry_id,
        booking, consent, expires_at, tenant_id, thread_id, author)
    SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20, ?21, ?22, ?23,
        ?24, ?25, ?26, ?27
    WHERE ?1 IS NOT NULL
    ON CONFLICT (id) DO UPDATE SET seq = excluded.seq, kind = excluded.kind, text = excluded.text, aside = excluded.aside,
        channel_message_id = excluded.channel_message_id, media_id = excluded.media_id, choice = excluded.choice,
        status = excluded.status, error = excluded.error, written_at = excluded.written_at, for_model = excluded.for_model,
        stage = excluded.stage, wake_at = excluded.wake_at, attempts = excluded.attempts, attachment = excluded.attachment,
        retry_id = excluded.retry_id, consent = excluded.consent";

pub fn read(row: &mut Row) -> Result<StoredEntry> {
    let entry = record!(
        row,
        Entry {
            id,
            seq,
            source: row.name("source")?,
            author: row.optional_json("author")?,
            kind: row.name("kind")?,
            text,
            aside,
            channel_message_id,
            media_id,
            attachment: row.optional_json("attachment")?,
            choice,
            rich: row.optional_json("rich")?,
            booking: row.optional_json("booking")?,
            consent: row.optional_json("consent")?,
            status: row.optional_name("status")?,
            error,
            run_id,
            retry_id,
            written_at,
            created_at,
        }
    );
    let stage = row.optional_name("stage")?.zip(row.get("wake_at")?);
    Ok(record!(row, StoredEntry { entry: entry, for_model, expires_at, stage: stage, attempts, changed: false }))
}

/// For `SAVE`.
pub fn values(tenant: &str, thread_id: &str, stored: &StoredEntry) -> Vec<Value> {
    let (entry, (stage, wake_at)) = (&stored.entry, stored.stage.unzip());
    params![
        entry.id,
        entry.seq,
        Name(entry.source),
        Name(entry.kind),
        entry.text,
        entry.aside,
        entry.channel_message_id,
        entry.media_id,
        entry.choice,
        entry.status.map(Name),
        entry.error,
        entry.run_id,
        entry.written_at,
        entry.created_at,
        stored.for_model,
        entry.rich.as_ref().map(Json),
        stage.map(Name),
        wake_at,
        stored.attempts,
        entry.attachment.as_ref().map(Json),
        entry.retry_id,
        entry.booking.as_ref().map(Json),
        entry.consent.map(Json),
        stored.expires_at,
        tenant,
        thread_id,
        entry.author.as_ref().map(Json),
    ]
}
