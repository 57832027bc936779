//! Uploading documents, and waiting for the server to read them.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use recado_api::documents::{
    CreateDocument, DocumentFields, DocumentFilter, DocumentStatus, KnowledgeDocument, ListDocuments, UpdateDocument,
};
use recado_client::{Client, Error};

use super::plan::Wanted;
use crate::apply::Host;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// Longer than the server lets any one step take.
const STALLED_AFTER: Duration = Duration::from_secs(600);

/// Each with its name in the project.
type Awaited = Vec<(String, KnowledgeDocument)>;

/// The inner error is why the server refused this one document, which need not stop the others.
pub async fn send(
    client: &Client,
    base_id: &str,
    wanted: &Wanted,
    old: Option<&KnowledgeDocument>,
) -> Result<Result<KnowledgeDocument, String>> {
    let mut body: DocumentFields = wanted.place.decode(&wanted.body(old))?;
    if let Some(file) = &wanted.file {
        body.content_base64 = Some(BASE64_STANDARD.encode(file.source.read()?));
    }
    let sent = match old {
        Some(old) => client.call::<UpdateDocument>().at([base_id, &old.id]).body(&body).send().await,
        None => client.call::<CreateDocument>().at([base_id]).body(&body).send().await,
    };
    match sent {
        Err(Error::Refused(problem)) if matches!(problem.status, 409 | 413 | 422) => Ok(Err(problem.detail)),
        sent => Ok(Ok(sent?)),
    }
}

/// Gives the documents as they end up. They are still `processing` only if the server has long made no headway,
/// or `patience` has run out.
pub async fn wait(
    client: &Client,
    host: &dyn Host,
    base_id: &str,
    mut awaited: Awaited,
    patience: Option<Duration>,
) -> Result<Awaited> {
    if awaited.iter().all(|(_, document)| document.status != DocumentStatus::Processing) {
        return Ok(awaited);
    }
    let list = async |status| {
        let listed = client.call::<ListDocuments>().at([base_id]).query(&DocumentFilter { status }).all().await?;
        anyhow::Ok(HashMap::<_, _>::from_iter(listed.into_iter().map(|document| (document.id.clone(), document))))
    };
    let (total, progress) = (awaited.len(), host.progress(awaited.len(), "Indexing"));
    let (began, mut pause, mut moved_at, mut told) = (Instant::now(), FIRST_PAUSE, Instant::now(), String::new());
    while moved_at.elapsed() < STALLED_AFTER && patience.is_none_or(|patience| began.elapsed() < patience) {
        let processing = list(Some(DocumentStatus::Processing)).await?;
        let left: Vec<_> = awaited.iter().filter_map(|(name, sent)| Some((name, processing.get(&sent.id)?))).collect();
        let Some((name, furthest)) = left.iter().rev().max_by_key(|(_, document)| document.percent) else { break };
        let (done, percent) = (total - left.len(), furthest.percent.unwrap_or(0));
        let setback = furthest.error.as_ref().map(|error| format!(". To be tried again: {error}")).unwrap_or_default();
        let doing = format!("Indexing {name}, {percent}% ({done} of {total} done){setback}");
        if doing != told {
            progress.tell(done, &doing);
            (told, moved_at) = (doing, Instant::now());
        }
        client.pause(pause).await;
        pause = (pause * 3 / 2).min(LONGEST_PAUSE);
    }
    let mut all = list(None).await?;
    awaited.retain_mut(|(_, document)| all.remove(&document.id).map(|latest| *document = latest).is_some());
    Ok(awaited)
}
