use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use recado_types::Named;
use recado_types::common::{IfMatch, Page, StoreError};
use recado_types::library::DocumentSource;

use super::bases::BASES;
use super::{editions, gaps};
use crate::configuration::{Table, edit};
use crate::db::{self, Json, Result, Row, Tx};
use crate::exports::documents::{Content, Document, DocumentDraft, DocumentPage, DocumentStatus, Guest};
use crate::timers::{self, INDEX};
use crate::{Store, ids, params, record};

const MOST_DOCUMENTS: usize = 10_000;

recado_types::named! {
    DocumentStatus { Processing = "processing", Ready = "ready", Failed = "failed" }
}

const DOCUMENTS: Table<Document> = Table {
    kind: "document",
    name: "documents",
    select: "SELECT r.*, l.id AS live_id, l.size AS live_size, COALESCE(l.passages, 0) AS passages, l.unembedded,
            COALESCE(b.percent, 0) AS percent
        FROM documents r LEFT JOIN editions l ON l.document_id = r.id AND l.stage = 'live'
        LEFT JOIN editions b ON b.document_id = r.id AND b.stage = 'building'",
    read: |row| {
        let mut warnings: Vec<String> = row.json("warnings")?;
        warnings.extend(row.get::<Option<String>>("unembedded")?);
        Ok(record!(
            row,
            Document {
                id,
                base_id,
                title,
                source: row.json("source")?,
                sha256,
                status: row.name("status")?,
                percent,
                error,
                warnings: warnings,
                text: content(row, "live")?,
                passages,
                read_at,
                created_at,
                updated_at,
            }
        ))
    },
    id: |document| &document.id,
};

pub fn content(row: &mut Row, prefix: &str) -> Result<Option<Content>> {
    let found = Option::zip(row.get(&format!("{prefix}_id"))?, row.get(&format!("{prefix}_size"))?);
    Ok(found.map(|(edition, size)| Content { edition, size }))
}

/// Has the documents that `condition` selects read and indexed anew.
pub fn make_due(tx: &Tx, condition: &str, id: &str) -> Result<()> {
    let building = format!("stage = 'building' AND document_id IN (SELECT id FROM documents WHERE {condition})");
    editions::void(tx, &building, params![id])?;
    tx.run(
        &format!(
            "INSERT INTO timers (subject, kind, tenant_id, due_at, set_at) SELECT id, ?2, tenant_id, ?3, ?3 FROM documents
             WHERE {condition} ON CONFLICT (subject, kind) DO UPDATE SET due_at = ?3, set_at = ?3"
        ),
        params![id, INDEX, tx.now],
    )?;
    tx.run(
        &format!("UPDATE documents SET status = 'processing', error = NULL, attempts = 0 WHERE {condition}"),
        params![id],
    )
}

fn get(tx: &Tx, tenant: &str, base_id: &str, id: &str) -> Result<Document> {
    Some(DOCUMENTS.get(tx, tenant, id)?)
        .filter(|document| document.base_id == base_id)
        .ok_or_else(|| DOCUMENTS.missing())
}

fn save(tx: &Tx, tenant: &str, base_id: &str, id: &str, draft: DocumentDraft) -> Result<Document> {
    let DocumentDraft { title, source, upload } = draft;
    let is_fetched = matches!(source, DocumentSource::Site(_));
    if is_fetched || upload.is_some() {
        editions::void(tx, "document_id = ?1 AND stage = 'upload'", params![id])?;
    }
    let attach = "UPDATE editions SET stage = 'upload', document_id = ?3 WHERE id = ?1 AND tenant_id = ?2 AND stage = 'receiving' RETURNING 1";
    if let Some(upload) = &upload
        && !tx.any(attach, params![upload.edition, tenant, id])?
    {
        return Err(editions::superseded());
    }
    // It outlasts a correction of the text, so that the file that was misread is not sent again as new.
    let sha256 = upload.and_then(|upload| upload.sha256);
    tx.run(
        "INSERT INTO documents AS d (id, tenant_id, base_id, title, source, sha256, status, created_at, updated_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, 'processing', ?7, ?7)
         ON CONFLICT (id) DO UPDATE SET title = ?4, source = ?5, updated_at = ?7,
             sha256 = CASE WHEN ?8 = 0 THEN COALESCE(excluded.sha256, d.sha256) END",
        params![id, tenant, base_id, title, Json(source), sha256, tx.now, is_fetched],
    )?;
    make_due(tx, "id = ?1", id)?;
    DOCUMENTS.get(tx, tenant, id)
}

impl Guest for Store {
    async fn begin_upload(tenant: String, base_id: String, size: u32) -> Result<u64> {
        edit(&tenant, |tx| {
            BASES.require(tx, &tenant, &base_id)?;
            editions::require_room(tx, &tenant, size.into(), 0, "")?;
            editions::begin(tx, &base_id, None, size)
        })
        .await
    }

    async fn read_part(tenant: String, edition: u64, place: u32) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT p.content FROM edition_parts p JOIN editions e ON e.id = p.edition
            WHERE p.edition = ?1 AND p.place = ?2 AND e.tenant_id || '' = ?3";
        let content = db::read(|tx| tx.value::<String>(sql, params![edition, place, tenant])).await?;
        let bytes = content.map(|content| BASE64_STANDARD.decode(content)).transpose();
        bytes.map_err(|error| StoreError::Unavailable(format!("a document's part: {error}")))
    }

    async fn create(tenant: String, base_id: String, draft: DocumentDraft, gap_id: Option<String>) -> Result<Document> {
        edit(&tenant, |tx| {
            BASES.require(tx, &tenant, &base_id)?;
            DOCUMENTS.require_room(tx, &tenant, MOST_DOCUMENTS)?;
            gap_id.iter().try_for_each(|gap_id| gaps::accept(tx, &tenant, gap_id, &base_id))?;
            save(tx, &tenant, &base_id, &ids::new("doc"), draft)
        })
        .await
    }

    async fn get(tenant: String, base_id: String, id: String) -> Result<Document> {
        db::read(|tx| get(tx, &tenant, &base_id, &id)).await
    }

    async fn list(tenant: String, base_id: String, status: Option<DocumentStatus>, page: Page) -> Result<DocumentPage> {
        let filters =
            [("r.base_id", Some(base_id.clone())), ("r.status", status.map(|status| status.name().to_owned()))];
        let list =
            |tx: &Tx| BASES.require(tx, &tenant, &base_id).and_then(|()| DOCUMENTS.page(tx, &tenant, &filters, &page));
        db::read(list).await.map(|(items, next_cursor)| DocumentPage { items, next_cursor })
    }

    async fn update(
        tenant: String,
        base_id: String,
        id: String,
        based_on: DocumentSource,
        draft: DocumentDraft,
        if_match: IfMatch,
    ) -> Result<Document> {
        DOCUMENTS
            .edit(&tenant, &id, &if_match, |tx| {
                if get(tx, &tenant, &base_id, &id)?.source != based_on {
                    return Err(StoreError::conflict("stale", "The document was edited meanwhile. Look at it again."));
                }
                save(tx, &tenant, &base_id, &id, draft)
            })
            .await
    }

    async fn delete(tenant: String, base_id: String, id: String) -> Result<()> {
        edit(&tenant, |tx| {
            get(tx, &tenant, &base_id, &id)?;
            editions::void(tx, "document_id = ?1", params![id])?;
            timers::set(tx, &tenant, INDEX, &id, None)?;
            DOCUMENTS.delete(tx, &tenant, &id)
        })
        .await?;
        editions::sweep(&tenant).await;
        Ok(())
    }
}
