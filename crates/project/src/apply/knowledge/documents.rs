//! A base's documents.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use recado_api::UNMADE_ID;
use recado_api::documents::{CreateDocument, DeleteDocument, DocumentStatus, KnowledgeDocument, ListDocuments};
use recado_api::knowledge::KnowledgeBase;

use super::plan::{self, Pairing};
use super::{ownership, sending};
use crate::apply::{Action, Pass};
use crate::project::knowledge::Listing;
use crate::project::{Item, Knowledge};
use crate::text;

const MOST_TITLES_SHOWN: usize = 3;

impl Pass<'_> {
    /// A base that `is_frozen` serves customers, and this pass is to change nothing for them.
    pub(super) async fn documents(
        &mut self,
        base: &Item<Knowledge>,
        id: &str,
        Listing { files, left_out, .. }: Listing,
        foreign: &[&KnowledgeBase],
        is_frozen: bool,
    ) -> Result<()> {
        let (client, prefix, wanted) = (&self.account.client, plan::prefix(base), plan::wanted(base, files)?);
        let mut stored =
            if id == UNMADE_ID { Vec::new() } else { client.call::<ListDocuments>().at([id]).all().await? };
        let pairings = plan::pair(client, wanted, &mut stored, prefix.as_deref()).await?;
        let (due, settled): (Vec<_>, Vec<_>) =
            pairings.into_iter().partition(|pairing| pairing.old.is_none() || !pairing.diff.is_empty());
        ownership::check(client, base, &due, foreign).await?;
        if is_frozen {
            let names = due.iter().map(|pairing| self.account.label(&pairing.wanted.name));
            self.warnings
                .extend(names.map(|name| format!("{name} is not sent until `recado apply`, as its base is live")));
            return Ok(());
        }

        let failures = self.failures.len();
        // An earlier run may have been cut off while it waited for these.
        let begun = settled.into_iter().filter_map(|pairing| Some((pairing.wanted.name, pairing.old?)));
        let mut awaited: Vec<_> = begun.filter(|(_, old)| old.status == DocumentStatus::Processing).collect();
        let total = due.len();
        let progress = (self.writes && total > 0).then(|| self.host.progress(total, "Sending"));
        for (at, Pairing { wanted, old, diff }) in due.into_iter().enumerate() {
            if let Some(progress) = &progress {
                progress.tell(at, &format!("Sending {} ({} of {total})", self.account.label(&wanted.name), at + 1));
                match sending::send(client, id, &wanted, old.as_ref()).await? {
                    Ok(sent) => awaited.push((wanted.name.clone(), sent)),
                    Err(cause) => {
                        self.fail(&wanted.name, &cause);
                        continue;
                    }
                }
            } else if wanted.file.is_none() {
                self.write::<CreateDocument>(&[id], &wanted.body(None), &wanted.place).await?;
            }
            self.record(if old.is_some() { Action::Update } else { Action::Create }, "document", &wanted.name, diff);
        }
        drop(progress);

        if self.writes {
            let began = Instant::now();
            for (name, document) in sending::wait(client, self.host, id, awaited, self.patience).await? {
                self.report(&name, &document);
            }
            self.patience = self.patience.map(|patience| patience.saturating_sub(began.elapsed()));
        }
        // A file that is empty or out of reach for now has not left the project.
        let is_left_out = |name: &String| left_out.iter().any(|left| Path::new(name).starts_with(left));
        stored.retain(|document| !document.filename.as_ref().is_some_and(is_left_out));
        let (removed, others): (Vec<_>, Vec<_>) =
            stored.into_iter().partition(|it| plan::is_from(prefix.as_deref(), it));
        self.note_others(base, &others);
        // A file that failed may be the one that was to take a removed one's place.
        self.removed(&removed, self.prunes && self.failures.len() == failures).await
    }

    fn report(&mut self, name: &str, document: &KnowledgeDocument) {
        let earlier = if document.in_use { " The agent goes on with its earlier text." } else { "" };
        let error = document.error.as_deref().unwrap_or_default();
        match document.status {
            DocumentStatus::Ready => {
                let name = self.account.label(name);
                self.warnings.extend(document.warnings.iter().map(|warning| format!("{name}: {warning}")));
            }
            DocumentStatus::Failed => self.fail(name, &format!("{error}{earlier}")),
            DocumentStatus::Processing if self.patience.is_some() => {
                self.warnings.push(format!("{} is still being read", self.account.label(name)));
            }
            DocumentStatus::Processing => {
                self.fail(name, format!("It is not ready yet, and the server goes on trying. {error}").trim_end());
            }
        }
    }

    fn fail(&mut self, name: &str, cause: &str) {
        self.failures.push(format!("{}: {cause}", self.account.label(name)));
    }

    async fn removed(&mut self, documents: &[KnowledgeDocument], deletes: bool) -> Result<()> {
        for KnowledgeDocument { id, knowledge_base_id, filename, in_use, .. } in documents {
            let name = filename.as_deref().unwrap_or_default();
            if !deletes {
                let state = if *in_use { "the agent still answers from it" } else { "still on the server" };
                let name = self.account.label(name);
                self.warnings.push(format!("{name} is not in the project, and {state}. --prune deletes it."));
                continue;
            }
            if self.writes {
                self.account.client.call::<DeleteDocument>().at([knowledge_base_id, id]).send().await?;
            }
            self.record(Action::Delete, "document", name, Vec::new());
        }
        Ok(())
    }

    /// A URL or an answer that left the project cannot be told from one that was added in the portal.
    fn note_others(&mut self, base: &Item<Knowledge>, others: &[KnowledgeDocument]) {
        if !others.is_empty() {
            let titles = Vec::from_iter(others.iter().take(MOST_TITLES_SHOWN).map(|it| it.title.as_str())).join("; ");
            let more = if others.len() > MOST_TITLES_SHOWN { "; …" } else { "" };
            let (name, count) = (self.account.label(&base.name), text::count(others.len(), "document"));
            self.notes.push(format!("{name} keeps {count} that the project does not have: {titles}{more}"));
        }
    }
}
