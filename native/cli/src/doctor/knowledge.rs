//! Documents that the agent was meant to answer from, and cannot.

use anyhow::Result;
use recado_api::bindings::Binding;
use recado_api::documents::{DocumentFilter, DocumentStatus, ListDocuments};
use recado_api::knowledge::ListKnowledgeBases;

use super::{Examination, Status};
use crate::output;

const MEND: &str = "Mend it and run `recado apply`, or replace, retry or delete it in the portal.";

impl Examination<'_> {
    pub(super) async fn knowledge(&mut self, bindings: &[Binding]) -> Result<()> {
        for base in self.client.call::<ListKnowledgeBases>().all().await? {
            let check = format!("knowledge {}", base.name);
            if base.documents.failed == 0 {
                self.add(
                    &check,
                    Status::Ok,
                    format!("{} ready", output::count(base.documents.ready as usize, "document")),
                    "",
                );
                continue;
            }
            let is_live =
                bindings.iter().any(|binding| binding.active && binding.knowledge_base_ids.contains(&base.id));
            let filter = DocumentFilter { status: Some(DocumentStatus::Failed) };
            for document in self.client.call::<ListDocuments>().at([&base.id]).query(&filter).all().await? {
                let status = if is_live && !document.in_use { Status::Failed } else { Status::Warning };
                let earlier = if document.in_use { ", and its earlier text is in use" } else { "" };
                let detail = format!("{} failed{earlier}: {}", document.title, document.error.unwrap_or_default());
                self.add(&check, status, detail, MEND);
            }
        }
        Ok(())
    }
}
