use futures::future::LocalBoxFuture;
use http::HeaderMap;
use recado_api::documents::*;
use recado_api::{List, Time};
use recado_store_client::documents::{self as store, Document, DocumentDraft, Upload};
use recado_types::library::DocumentSource;
use recado_web::body::declared_length;
use recado_web::variables::{self, TurnMode};
use recado_web::{Call, PathParams, Problem, Result, Router};
use sha2::{Digest, Sha256};

use crate::draft::Draft;
use crate::job::{self, SMALL};
use crate::parts::{self, Writer};

/// A host that ends work at the response also gives a request little memory and time.
const LARGEST_INLINE_FILE: usize = 2 << 20;

pub fn routes(router: Router) -> Router {
    router.serve(create).vetted(vet).serve(update).vetted(vet).serve(list).serve(get).serve(delete).serve(refresh)
}

fn vet<'a>(headers: &'a HeaderMap, _: &'a PathParams) -> LocalBoxFuture<'a, Result<String>> {
    Box::pin(async {
        if variables::turn_mode().await? == TurnMode::Inline
            && declared_length(headers).is_none_or(|length| length > LARGEST_INLINE_FILE as u64 / 5 * 7)
        {
            let detail = format!(
                "This server takes documents of up to {} MiB, sent with a Content-Length.",
                LARGEST_INLINE_FILE >> 20
            );
            return Err(Problem::new(413, "too_large", detail));
        }
        Ok(String::new())
    })
}

async fn create(call: Call<CreateDocument>) -> Result<KnowledgeDocument> {
    let draft = Draft::of(call.body, None).await?;
    Problem::stop_if(call.query)?;
    add(call.tenant, call.id, draft, None).await
}

pub async fn add(tenant: String, base_id: String, draft: Draft, gap_id: Option<String>) -> Result<KnowledgeDocument> {
    let (draft, is_small) = upload(&tenant, &base_id, draft).await?;
    let document = store::create(tenant.clone(), base_id, draft, gap_id).await?;
    take_up(tenant, document, is_small).await
}

async fn update(call: Call<UpdateDocument>) -> Result<KnowledgeDocument> {
    let old = find(&call.tenant, &call.path).await?;
    let draft = Draft::of(without_echoes(&call.tenant, call.body, &old).await?, Some(&old)).await?;
    Problem::stop_if(call.query)?;
    replace(call.tenant, old, draft, call.if_match).await
}

/// A body may repeat what a GET gave, where a file's name and the text that was read are no edit.
async fn without_echoes(tenant: &str, mut fields: DocumentFields, old: &Document) -> Result<DocumentFields> {
    if let (Some(text), Some(content)) = (&fields.text, old.text)
        && old.source != DocumentSource::Text
        && text.len() == content.size as usize
        && parts::read(tenant, content, usize::MAX).await?.is_some_and(|kept| kept == text.as_bytes())
    {
        fields.text = None;
    }
    fields.filename.take_if(|name| fields.content_base64.is_none() && old.source == DocumentSource::File(name.clone()));
    Ok(fields)
}

async fn refresh(call: Call<RefreshDocument>) -> Result<KnowledgeDocument> {
    let old = find(&call.tenant, &call.path).await?;
    let draft = Draft { title: old.title.clone(), source: old.source.clone(), content: None };
    replace(call.tenant, old, draft, Vec::new()).await
}

async fn replace(tenant: String, old: Document, draft: Draft, if_match: Vec<i64>) -> Result<KnowledgeDocument> {
    let (draft, is_small) = upload(&tenant, &old.base_id, draft).await?;
    let document = store::update(tenant.clone(), old.base_id, old.id, old.source, draft, if_match).await?;
    take_up(tenant, document, is_small).await
}

async fn list(call: Call<ListDocuments>) -> Result<List<KnowledgeDocument>> {
    let status = call.query.status.map(|status| match status {
        DocumentStatus::Processing => store::DocumentStatus::Processing,
        DocumentStatus::Ready => store::DocumentStatus::Ready,
        DocumentStatus::Failed => store::DocumentStatus::Failed,
    });
    let page = store::list(call.tenant, call.id, status, call.page).await?;
    Ok(List::of(page.items, page.next_cursor, show))
}

async fn get(call: Call<GetDocument>) -> Result<KnowledgeDocument> {
    let most = call.query.max_text_bytes.map_or(usize::MAX, |most| most as usize);
    loop {
        if let Some(document) = with_text(&call.tenant, find(&call.tenant, &call.path).await?, most).await? {
            return Ok(document);
        }
    }
}

async fn delete(call: Call<DeleteDocument>) -> Result<()> {
    Ok(store::delete(call.tenant, call.id, call.path.get("document_id").to_owned()).await?)
}

async fn find(tenant: &str, path: &PathParams) -> Result<Document> {
    Ok(store::get(tenant.to_owned(), path.get("id").to_owned(), path.get("document_id").to_owned()).await?)
}

/// Also says whether it is a small text, which is indexed before the answer.
async fn upload(tenant: &str, base_id: &str, Draft { title, source, content }: Draft) -> Result<(DocumentDraft, bool)> {
    let Some(bytes) = content else { return Ok((DocumentDraft { title, source, upload: None }, false)) };
    let edition = store::begin_upload(tenant.to_owned(), base_id.to_owned(), bytes.len() as u32).await?;
    Writer { tenant, edition }.write_content(&bytes).await?;
    let is_file = matches!(source, DocumentSource::File(_));
    let upload = Upload { edition, sha256: is_file.then(|| hex::encode(Sha256::digest(&bytes))) };
    Ok((DocumentDraft { title, source, upload: Some(upload) }, bytes.len() <= SMALL && !is_file))
}

/// The document is saved and due, so whatever fails from here on only leaves it to its timer.
async fn take_up(tenant: String, saved: Document, is_small: bool) -> Result<KnowledgeDocument> {
    _ = job::start(tenant.clone(), is_small.then(|| saved.id.clone())).await;
    let document = store::get(tenant.clone(), saved.base_id.clone(), saved.id.clone()).await.unwrap_or(saved);
    let shown = if is_small && document.status == store::DocumentStatus::Ready {
        with_text(&tenant, document.clone(), SMALL).await.ok().flatten()
    } else {
        None
    };
    Ok(shown.unwrap_or_else(|| show(document)))
}

/// `None` if its text was replaced meanwhile.
async fn with_text(tenant: &str, document: Document, most: usize) -> Result<Option<KnowledgeDocument>> {
    let Some(content) = document.text else { return Ok(Some(show(document))) };
    let text = |bytes: Vec<u8>| bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()).to_owned();
    Ok(parts::read(tenant, content, most)
        .await?
        .map(|bytes| KnowledgeDocument { text: Some(text(bytes)), ..show(document) }))
}

fn show(document: Document) -> KnowledgeDocument {
    let status = match document.status {
        store::DocumentStatus::Processing => DocumentStatus::Processing,
        store::DocumentStatus::Ready => DocumentStatus::Ready,
        store::DocumentStatus::Failed => DocumentStatus::Failed,
    };
    let (pair, filename, site) = match document.source {
        DocumentSource::Text => (None, None, None),
        DocumentSource::Pair(pair) => (Some(pair), None, None),
        DocumentSource::File(name) => (None, Some(name), None),
        DocumentSource::Site(site) => (None, None, Some(site)),
    };
    let (question, answer) = pair.map(|pair| (pair.question, pair.answer)).unzip();
    KnowledgeDocument {
        id: document.id,
        knowledge_base_id: document.base_id,
        title: document.title,
        status,
        percent: (status == DocumentStatus::Processing).then_some(document.percent),
        error: document.error,
        warnings: document.warnings,
        in_use: document.text.is_some(),
        text: None,
        text_bytes: document.text.map_or(0, |text| text.size),
        passages: document.passages,
        question,
        answer,
        filename,
        sha256: document.sha256,
        max_pages: site.as_ref().map(|site| site.max_pages),
        refresh_hours: site.as_ref().map(|site| site.refresh_hours),
        url: site.map(|site| site.url),
        read_at: document.read_at.map(Time),
        created_at: Time(document.created_at),
        updated_at: Time(document.updated_at),
    }
}
