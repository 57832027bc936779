//! Keeps a client's files out of the base of the folder around them, once the client's own base has left the project.

use anyhow::Result;
use recado_api::documents::{KnowledgeDocument, ListDocuments};
use recado_api::knowledge::KnowledgeBase;
use recado_client::Client;

use super::plan::{self, Hashed, Pairing};
use crate::project::{Item, Knowledge};

/// `foreign` bases belong to other clients, and the project does not declare them.
pub async fn check(client: &Client, base: &Item<Knowledge>, due: &[Pairing], foreign: &[&KnowledgeBase]) -> Result<()> {
    let prefix = plan::prefix(base).unwrap_or_default();
    let new = due.iter().filter(|pairing| pairing.old.is_none()).filter_map(|pairing| pairing.wanted.file.as_ref());
    let nested: Vec<_> = new.filter_map(|file| Some((file, subfolder(&prefix, file)?))).collect();
    if nested.is_empty() {
        return Ok(());
    }
    for KnowledgeBase { id, name, client: owner, .. } in foreign {
        let documents = client.call::<ListDocuments>().at([id]).all().await?;
        if let Some((file, _)) = nested.iter().find(|(file, folder)| was_filled_from(&documents, folder, file)) {
            return Err(base.place.error(format!(
                "{} is in the base {name} of the client {}, and would now go to {} too. Declare that base again or \
                 take its folder away. To share the files, name their folder as a base's `folder`.",
                file.source.name,
                owner.as_deref().unwrap_or_default(),
                base.name,
            )));
        }
    }
    Ok(())
}

/// The first folder below the base's own, as the names of its files start.
fn subfolder(prefix: &str, file: &Hashed) -> Option<String> {
    let (folder, _) = file.source.name.strip_prefix(prefix)?.split_once('/')?;
    Some(format!("{prefix}{folder}/"))
}

/// Projects made from one template have files in common, so one that is alike proves nothing by itself.
fn was_filled_from(documents: &[KnowledgeDocument], folder: &str, file: &Hashed) -> bool {
    let mut applied = documents.iter().filter_map(|document| document.filename.as_ref()).filter(|it| it.contains('/'));
    applied.all(|name| name.starts_with(folder))
        && documents.iter().any(|document| plan::is_from(Some(folder), document) && file.was_sent_as(document))
}
