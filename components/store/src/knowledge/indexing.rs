//! A document's timer is its worker's lease, and its `building` edition is the worker's token.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use recado_conversation::calendar::{HOUR, SECOND};
use recado_conversation::timers::CLOCK_SKEW;
use recado_types::common::{StoreError, Timestamp};
use recado_types::library::DocumentSource;
use serde_json::json;

use super::{bases, documents, editions};
use crate::configuration::model_choice;
use crate::db::{self, Json, Result, Row, Tx, Value, bind_all};
use crate::events;
use crate::exports::indexing::{Batch, Failure, Guest, IndexJob, Indexed, KeptVector, Summary};
use crate::timers::{self, INDEX, Standing};
use crate::{Store, params, record};

const LEASE: Timestamp = 15 * SECOND;
const OF_TENANT: &str = "edition = ?1 AND EXISTS (SELECT 1 FROM editions WHERE id = ?1 AND tenant_id || '' = ?2)";
const AT_ONCE: u32 = 2;
const MOST_ATTEMPTS: u32 = 4;
const CUT_OFF: &str =
    "Reading it was cut off several times. Try again, and if that fails too, save it in another format.";
/// SQLite's time to prepare a statement grows with the square of its parameters.
const ROWS_AT_ONCE: usize = 100;
/// About what a row's keys take.
const ROW_BYTES: u64 = 64;

fn next_due(tx: &Tx, tenant: &str) -> Result<Option<String>> {
    let sql =
        "SELECT subject FROM timers WHERE tenant_id = ?1 AND kind = 'index' AND (due_at <= ?2 OR set_at > ?3) AND ?4 >
            (SELECT COUNT(*) FROM editions WHERE tenant_id = ?1 AND stage = 'building' AND touched_at BETWEEN ?5 AND ?3)
        ORDER BY due_at, subject LIMIT 1";
    tx.value(sql, params![tenant, tx.now, tx.now + CLOCK_SKEW, AT_ONCE, tx.now - LEASE + 1])
}

fn claim(tx: &Tx, tenant: &str, id: &str) -> Result<Option<IndexJob>> {
    let count = "UPDATE documents SET attempts = attempts + 1 WHERE tenant_id = ?1 AND id = ?2 RETURNING attempts";
    let Some(attempts) = tx.value::<u32>(count, params![tenant, id])? else {
        return timers::set(tx, tenant, INDEX, id, None).map(|()| None);
    };
    if attempts > MOST_ATTEMPTS {
        return end(tx, tenant, id, Some(Failure { cause: CUT_OFF.into(), is_transient: true })).map(|()| None);
    }
    editions::void(tx, "document_id = ?1 AND stage = 'building'", params![id])?;
    timers::set(tx, tenant, INDEX, id, Some(tx.now + LEASE))?;
    let sql = "SELECT d.id, d.base_id, d.title, d.source, k.embedding_provider, k.embedding_model, k.pdf_provider, k.pdf_model,
            u.id AS upload_id, u.size AS upload_size, l.id AS live_id, l.size AS live_size, l.digest
        FROM documents d JOIN knowledge_bases k ON k.id = d.base_id
        LEFT JOIN editions u ON u.document_id = d.id AND u.stage = 'upload'
        LEFT JOIN editions l ON l.document_id = d.id AND l.stage = 'live' WHERE d.id = ?1";
    tx.first(sql, params![id], |row| {
        let choice = |row: &mut Row, prefix| {
            bases::model_name(row, prefix)?
                .map(|name| model_choice(tx, tenant, &name.provider, &name.model))
                .transpose()
        };
        Ok(record!(
            row,
            IndexJob {
                id,
                edition: editions::begin(tx, &row.get::<String>("base_id")?, Some(id), 0)?,
                title,
                source: row.json("source")?,
                upload: documents::content(row, "upload")?,
                text: documents::content(row, "live")?,
                digest,
                embedding: choice(row, "embedding")?,
                pdf_model: choice(row, "pdf")?,
            }
        ))
    })
}

/// Runs `sql` with a few of the rows at a time in place of its `ROWS`.
fn with_rows(tx: &Tx, sql: &str, rows: impl Iterator<Item = Vec<Value>>) -> Result<()> {
    let mut rows = rows.peekable();
    while rows.peek().is_some() {
        let (mut params, mut tuples) = (Vec::new(), Vec::new());
        rows.by_ref().take(ROWS_AT_ONCE).for_each(|row| tuples.push(bind_all(&mut params, row)));
        tx.run(&sql.replace("ROWS", &format!("VALUES ({})", tuples.join("), ("))), params)?;
    }
    Ok(())
}

/// What it adds to an edition's content, and to its index.
fn sizes(batch: &Batch) -> (u64, u64) {
    let rows = |sizes: &mut dyn Iterator<Item = usize>| (0, sizes.map(|size| size as u64 + ROW_BYTES).sum());
    match batch {
        Batch::Nothing => (0, 0),
        Batch::Part((_, bytes)) => (bytes.len() as u64, 0),
        Batch::Passages(all) => rows(&mut all.iter().map(|one| one.text.len())),
        Batch::Postings(all) => rows(&mut all.iter().map(|one| one.packed.len())),
        Batch::Vectors(all) => rows(&mut all.iter().map(|one| one.vector.len())),
    }
}

fn put_in_use(tx: &Tx, tenant: &str, id: &str, edition: u64, Indexed { summary, warnings }: Indexed) -> Result<()> {
    if let Some(Summary { digest, passages, terms, embedded_by, unembedded }) = summary {
        let sizes = "SELECT size, index_size FROM editions WHERE id = ?1";
        let sizes = tx.first(sizes, params![edition], |row| Ok((row.get("size")?, row.get("index_size")?)))?;
        sizes.map_or(Ok(()), |(size, index_size)| editions::require_room(tx, tenant, size, index_size, id))?;
        editions::void(tx, "document_id = ?1 AND stage = 'live'", params![id])?;
        tx.run(
            "UPDATE editions SET stage = 'live', digest = ?2, passages = ?3, terms = ?4, embedded_by = ?5, unembedded = ?6 WHERE id = ?1",
            params![edition, digest, passages, terms, embedded_by, unembedded],
        )?;
    }
    editions::void(tx, "document_id = ?1 AND stage = 'upload'", params![id])?;
    let note = |warnings| {
        tx.run("UPDATE documents SET warnings = ?2, read_at = ?3 WHERE id = ?1", params![id, Json(warnings), tx.now])
    };
    warnings.map_or(Ok(()), note)
}

/// Sets the document's status, and when it is next due.
fn end(tx: &Tx, tenant: &str, id: &str, failure: Option<Failure>) -> Result<()> {
    editions::void(tx, "document_id = ?1 AND stage = 'building'", params![id])?;
    let sql = "SELECT base_id, source, attempts, error FROM documents WHERE id = ?1";
    let read = |row: &mut Row| Ok((row.get("base_id")?, row.json("source")?, row.get("attempts")?, row.get("error")?));
    let (base_id, source, attempts, earlier): (String, _, u32, Option<String>) =
        tx.first(sql, params![id], read)?.ok_or_else(editions::superseded)?;
    let is_transient = failure.as_ref().is_some_and(|failure| failure.is_transient);
    if is_transient && attempts + 1 < MOST_ATTEMPTS {
        return timers::set(tx, tenant, INDEX, id, Some(tx.now + Timestamp::from(attempts) * SECOND));
    }
    let hours = if let DocumentSource::Site(site) = source { site.refresh_hours } else { 0 };
    let due_at = (hours > 0).then(|| tx.now + if is_transient { 1 } else { Timestamp::from(hours) } * HOUR);
    timers::set(tx, tenant, INDEX, id, due_at)?;
    let error = failure.map(|failure| failure.cause);
    if error.is_some() && earlier.is_none() {
        let properties = json!({ "document_id": id, "knowledge_base_id": base_id, "error": error });
        events::emit(tx, tenant, None, None, "document.failed", properties)?;
    }
    let status = if error.is_some() { "failed" } else { "ready" };
    tx.run("UPDATE documents SET status = ?2, error = ?3, attempts = 0 WHERE id = ?1", params![id, status, error])
}

impl Guest for Store {
    async fn claim(tenant: String, id: Option<String>) -> Result<Option<IndexJob>> {
        db::write(&tenant, |tx| {
            let due = match id {
                Some(id) => (timers::standing(tx, INDEX, &id)? != Standing::NotDue).then_some(id),
                None => next_due(tx, &tenant)?,
            };
            due.map_or(Ok(None), |id| claim(tx, &tenant, &id))
        })
        .await
    }

    async fn write(tenant: String, edition: u64, batch: Batch, percent: Option<u8>) -> Result<()> {
        db::write(&tenant, |tx| {
            let touch = "UPDATE editions SET touched_at = ?3, percent = COALESCE(NULLIF(?4, 0), percent),
                    size = size + CASE WHEN stage = 'building' THEN ?5 ELSE 0 END, index_size = index_size + ?6
                WHERE id = ?1 AND tenant_id || '' = ?2 AND stage IN ('receiving', 'building') RETURNING base_number, document_id";
            let (size, index_size) = sizes(&batch);
            let read = |row: &mut Row| Ok((row.get::<u64>("base_number")?, row.get::<Option<String>>("document_id")?));
            let touched = tx.first(touch, params![edition, tenant, tx.now, percent.unwrap_or(0), size, index_size], read)?;
            let (base_number, document_id) = touched.ok_or_else(editions::superseded)?;
            document_id.iter().try_for_each(|id| timers::set(tx, &tenant, INDEX, id, Some(tx.now + LEASE)))?;
            match batch {
                Batch::Nothing => Ok(()),
                Batch::Part((place, bytes)) => {
                    let row = params![edition, place, BASE64_STANDARD.encode(bytes)];
                    with_rows(tx, "INSERT INTO edition_parts (edition, place, content) ROWS", [row].into_iter())
                }
                Batch::Passages(all) => {
                    let rows = all.into_iter().map(|one| params![edition, one.place, one.text, one.lead, one.vector]);
                    with_rows(tx, "INSERT INTO passages (edition, place, text, lead_bytes, vector) ROWS", rows)
                }
                Batch::Postings(all) => {
                    let rows = all.into_iter().map(|one| params![edition, one.term, base_number, one.passages, one.packed]);
                    with_rows(tx, "INSERT INTO postings (edition, term, base_number, passages, packed) ROWS", rows)
                }
                Batch::Vectors(all) => {
                    let sql = format!(
                        "UPDATE passages SET vector_digest = v.column2, vector = v.column3 FROM (ROWS) v
                         WHERE edition = {edition} AND place = v.column1 AND place BETWEEN {} AND {}",
                        all.first().map_or(0, |first| first.place),
                        all.last().map_or(0, |last| last.place),
                    );
                    with_rows(tx, &sql, all.into_iter().map(|one| params![one.place, one.digest, one.vector]))
                }
            }
        })
        .await
    }

    async fn read_passages(tenant: String, edition: u64, first: u32, count: u32) -> Result<Vec<String>> {
        let sql = format!("SELECT text FROM passages WHERE {OF_TENANT} AND place >= ?3 AND place < ?4 ORDER BY place");
        db::read(|tx| tx.all(&sql, params![edition, tenant, first, first + count], Row::only)).await
    }

    async fn find_vectors(tenant: String, edition: u64, digests: Vec<String>) -> Result<Vec<KeptVector>> {
        let mut params = params![edition, tenant];
        let sql = format!(
            "SELECT place, vector_digest AS digest, vector FROM passages WHERE edition = ?1 AND place IN
             (SELECT MIN(place) FROM passages WHERE {OF_TENANT} AND vector_digest IN ({}) GROUP BY vector_digest)",
            bind_all(&mut params, digests)
        );
        db::read(|tx| tx.all(&sql, params, |row| Ok(record!(row, KeptVector { place, digest, vector })))).await
    }

    async fn finish(
        tenant: String,
        id: String,
        edition: u64,
        outcome: std::result::Result<Indexed, Failure>,
    ) -> Result<()> {
        let has_waste = db::write(&tenant, |tx| {
            let own = "SELECT 1 FROM editions WHERE id = ?1 AND tenant_id || '' = ?2 AND document_id = ?3 AND stage = 'building'";
            if !tx.any(own, params![edition, tenant, id])? {
                return Err(editions::superseded());
            }
            let failure = match outcome.map(|indexed| put_in_use(tx, &tenant, &id, edition, indexed)) {
                Ok(Err(StoreError::Conflict(full))) => Some(Failure { cause: full.message, is_transient: false }),
                Ok(done) => done.map(|()| None)?,
                Err(failure) => Some(failure),
            };
            end(tx, &tenant, &id, failure)?;
            tx.any("SELECT 1 FROM editions WHERE document_id = ?1 AND stage = 'void'", params![id])
        });
        if has_waste.await? {
            editions::sweep(&tenant).await;
        }
        Ok(())
    }
}
