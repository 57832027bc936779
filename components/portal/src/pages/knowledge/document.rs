//! A document, with the text that was read from it.

use askama::Template;
use recado_api::bindings::GetBinding;
use recado_api::documents::{DeleteDocument, DocumentStatus, GetDocument, KnowledgeDocument, RefreshDocument};
use recado_api::knowledge::{GetKnowledgeBase, ListKnowledgeBases};

use super::editor::Source;
use super::{base_address, document_address};
use crate::api::Problem;
use crate::lang::Lang;
use crate::pages::upload::DropZone;
use crate::session::Visit;
use crate::view::{Button, Page, redirect};
use crate::{Result, words};

/// Of a text. A browser labours over more.
const SHOWN_BYTES: u32 = 256 << 10;

#[derive(Template)]
#[template(path = "knowledge/document.html")]
struct Reading<'a> {
    l: Lang,
    document: &'a KnowledgeDocument,
    address: &'a str,
    drop_zone: Option<DropZone>,
}

pub async fn load(v: &Visit, base: &str, id: &str) -> Result<KnowledgeDocument> {
    v.api.get::<GetDocument>(&[base, id], &[("max_text_bytes", &SHOWN_BYTES.to_string())]).await
}

pub fn is_cut(document: &KnowledgeDocument) -> bool {
    document.text.as_ref().map_or(0, String::len) < document.text_bytes as usize
}

/// Saving part of a text would lose the rest, and saving the earlier one would undo what is being read.
pub fn can_edit_text(document: &KnowledgeDocument) -> bool {
    !is_cut(document) && document.status != DocumentStatus::Processing
}

pub async fn show(v: &Visit, base: &str, id: &str) -> Result {
    let (l, base) = (v.l, v.api.get::<GetKnowledgeBase>(&[base], &[]).await?);
    let document = load(v, &base.id, id).await?;
    let (address, source) = (document_address(&base.id, &document.id), Source::of(&document));
    let mut page = Page::new(v, &document.title)
        .under(&base.name, &base_address(&base.id))
        .action(Button::delete(l, format!("{address}/delete")))?;
    if source == Source::Site || document.status == DocumentStatus::Failed || !document.warnings.is_empty() {
        page = page.action(Button::post(l.t("Read again", "Volver a leer"), format!("{address}/refresh")))?;
    }
    let drop_zone = matches!(source, Source::File | Source::Text).then(|| DropZone::replacing(l, &address));
    page.action(Button::link(l.t("Edit", "Editar"), format!("{address}/edit")))?
        .with(&Reading { l, document: &document, address: &address, drop_zone })?
        .respond()
}

impl Reading<'_> {
    /// A text or an answer is corrected under Edit.
    fn can_be_corrected(&self) -> bool {
        matches!(Source::of(self.document), Source::File | Source::Site) && can_edit_text(self.document)
    }

    fn text_size(&self) -> String {
        words::size(self.l, self.document.text_bytes.into())
    }

    fn shown_size(&self) -> String {
        words::size(self.l, SHOWN_BYTES.into())
    }
}

/// A run's passage does not name its base. It is nearly always one that the run's binding still lists.
pub async fn find(v: &Visit, id: &str) -> Result {
    let mut bases = v.api.all::<ListKnowledgeBases, _>(&[], &[]).await?;
    if let Ok(binding) = v.api.get::<GetBinding>(&[v.query.get("binding")], &[]).await {
        bases.sort_by_key(|base| !binding.knowledge_base_ids.contains(&base.id));
    }
    for base in bases {
        match v.api.get::<GetDocument>(&[&base.id, id], &[("max_text_bytes", "1")]).await {
            Err(problem) if problem.status == 404 => {}
            found => return Ok(redirect(&document_address(&base.id, &found?.id))),
        }
    }
    Err(Problem::new(404, v.l.t("That document has been deleted.", "Ese documento fue eliminado.")))
}

pub async fn refresh(v: &Visit, base: &str, id: &str) -> Result {
    v.api.get::<RefreshDocument>(&[base, id], &[]).await?;
    Ok(redirect(&document_address(base, id)))
}

pub async fn delete(v: &Visit, base: &str, id: &str) -> Result {
    v.api.get::<DeleteDocument>(&[base, id], &[]).await?;
    Ok(redirect(&base_address(base)))
}
