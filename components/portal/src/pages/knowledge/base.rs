//! A knowledge base: who uses it, what it holds, and the ways to add to it.

use askama::Template;
use recado_api::MAX_PAGE_SIZE;
use recado_api::bindings::{Binding, ListBindings};
use recado_api::documents::{DocumentStatus, KnowledgeDocument, ListDocuments};
use recado_api::knowledge::{GetKnowledgeBase, KnowledgeBase};

use super::{BASES, base_address};
use crate::api::link;
use crate::building::warnings;
use crate::lang::Lang;
use crate::pages::upload::DropZone;
use crate::session::Visit;
use crate::view::{Button, Page};
use crate::{Result, words};

#[derive(Template)]
#[template(path = "knowledge/base.html")]
struct Contents<'a> {
    v: &'a Visit,
    l: Lang,
    base: &'a KnowledgeBase,
    address: &'a str,
    users: Vec<Binding>,
    drop_zone: DropZone,
    documents: Vec<KnowledgeDocument>,
    is_filtered: bool,
    next_page: Option<String>,
}

pub async fn show(v: &Visit, id: &str) -> Result {
    let (l, status, limit) = (v.l, v.query.get("status"), MAX_PAGE_SIZE.to_string());
    let base = v.api.get::<GetKnowledgeBase>(&[id], &[]).await?;
    let query = [("status", status), ("limit", &limit), ("cursor", v.query.get("cursor"))];
    let found = v.api.get::<ListDocuments>(&[id], &query).await?;
    let mut users = v.api.all::<ListBindings, _>(&[], &[]).await?;
    users.retain(|binding| binding.knowledge_base_ids.contains(&base.id));
    let address = base_address(&base.id);
    let contents = Contents {
        v,
        l,
        base: &base,
        address: &address,
        users,
        drop_zone: DropZone::adding(l, &address),
        documents: found.data,
        is_filtered: !status.is_empty(),
        next_page: found.next_cursor.map(|cursor| link(&address, &[("status", status), ("cursor", &cursor)])),
    };
    let mut page = Page::new(v, &base.name);
    page.parts.extend(warnings::notice(l, &base.warnings)?);
    page.under(l.t("Knowledge", "Conocimiento"), BASES)
        .intro(settings(l, &base))
        .action(Button::link(l.t("Edit", "Editar"), format!("{address}/edit")))?
        .action(Button::link(l.t("Try a search", "Probar una búsqueda"), format!("{address}/search")).primary())?
        .with(&contents)?
        .respond()
}

fn settings(l: Lang, base: &KnowledgeBase) -> String {
    let named = [
        (l.t("Client", "Cliente"), base.client.as_ref()),
        (l.t("Search by meaning", "Búsqueda por significado"), base.embedding.as_ref().map(|name| &name.model)),
        (l.t("Scans", "Escaneos"), base.pdf_model.as_ref().map(|name| &name.model)),
    ];
    let given = named.into_iter().filter_map(|(label, value)| Some(format!("{label}: {}", value?)));
    given.collect::<Vec<_>>().join(" · ")
}

impl Contents<'_> {
    fn text_size(&self) -> String {
        words::size(self.l, self.base.text_bytes)
    }

    /// The counts and the list are read at different moments.
    fn is_changing(&self) -> bool {
        self.base.documents.processing > 0 || self.documents.iter().any(|one| one.status == DocumentStatus::Processing)
    }
}
