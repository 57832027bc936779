//! Knowledge bases and assets.

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use recado_api::assets::{CreateAsset, ListAssets};
use recado_api::documents::{CreateDocument, GetDocument, KnowledgeDocument, ListDocuments};
use recado_api::knowledge::{CreateKnowledgeBase, ListKnowledgeBases};
use recado_api::new_clients::{NextAction, NextStep};
use recado_project::json::only;
use recado_project::records;
use serde_json::json;

use super::{Copy, host_of};

impl Copy<'_> {
    /// `keyless` providers cannot read or index anything yet.
    pub(super) async fn knowledge(&mut self, keyless: &[String]) -> Result<()> {
        for old in self.from.call::<ListKnowledgeBases>().all().await? {
            let (mut body, mut items) = (only(&json!(old), &["name", "client"]), Vec::new());
            for (field, model) in [("embedding", &old.embedding), ("pdf_model", &old.pdf_model)] {
                match model {
                    Some(model) if keyless.contains(&model.provider) => items.push(field.to_owned()),
                    model => body[field] = json!(model),
                }
            }
            let new = self.write::<CreateKnowledgeBase>(&[], &body, ("knowledge base", &old.name)).await?;
            let mut documents = self.from.call::<ListDocuments>().at([&old.id]).all().await?;
            documents.sort_by(|left, right| left.id.cmp(&right.id));
            for document in documents {
                self.document(&new.id, document).await?;
            }
            if !items.is_empty() {
                self.leave(NextStep { items, ..NextStep::about(NextAction::ChooseModels, &new.id, &new.name) });
            }
            self.ids.insert(old.id, new.id);
        }
        Ok(())
    }

    /// A file or a site comes as the text that was read, so the copy never fetches the original's pages.
    async fn document(&mut self, base_id: &str, old: KnowledgeDocument) -> Result<()> {
        // A site's title is by default its address, which may be a private link.
        let title = if old.url.is_some() && old.title.contains("://") { host_of(&old.title) } else { &old.title };
        let body = if old.question.is_some() {
            only(&json!(old), &["title", "question", "answer"])
        } else if let Some(text) =
            self.from.call::<GetDocument>().at([&old.knowledge_base_id, &old.id]).send().await?.text
        {
            json!({"title": title, "text": text})
        } else {
            self.outcome.warnings.push(format!("the document {title} has not been read, and is left out"));
            return Ok(());
        };
        self.write::<CreateDocument>(&[base_id], &body, ("document", title)).await.map(drop)
    }

    pub(super) async fn assets(&mut self) -> Result<()> {
        for old in self.from.call::<ListAssets>().all().await? {
            let mut body = only(&json!(old), &["name", "description", "client", "filename"]);
            body["content_base64"] = BASE64_STANDARD.encode(records::file_of(self.from, &old).await?).into();
            self.write::<CreateAsset>(&[], &body, ("asset", &old.name)).await?;
        }
        Ok(())
    }
}
