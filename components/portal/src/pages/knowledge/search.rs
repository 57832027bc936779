//! Trying a search. It is a post, since a base with embeddings pays for each.

use askama::Template;
use recado_api::knowledge::{GetKnowledgeBase, KnowledgeBase, SearchKnowledge, SearchResults};
use serde_json::json;

use super::{Passages, base_address, document_address};
use crate::api::Problem;
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::Page;
use crate::{Result, words};

#[derive(Template)]
#[template(path = "knowledge/search.html")]
struct Search<'a> {
    v: &'a Visit,
    l: Lang,
    base: &'a KnowledgeBase,
    found: Option<SearchResults>,
    refusal: Option<Problem>,
}

pub async fn show(v: &Visit, id: &str) -> Result {
    let (l, base) = (v.l, v.api.get::<GetKnowledgeBase>(&[id], &[]).await?);
    let mut search = Search { v, l, base: &base, found: None, refusal: None };
    let mut page =
        Page::new(v, l.t("Try a search", "Probar una búsqueda")).under(&base.name, &base_address(&base.id)).intro(l.t(
            "The passages as the agent gets them, the best first.",
            "Los pasajes tal como los recibe el agente, desde el mejor.",
        ));
    if v.posted {
        match v.api.send::<SearchKnowledge>(&[id], &json!({"query": v.form.get("query")})).await {
            Ok(found) => search.found = Some(found),
            Err(problem) => (page.status, search.refusal) = (problem.status, Some(problem.in_place()?)),
        }
    }
    page.with(&search)?.respond()
}

impl Search<'_> {
    fn passages<'a>(&self, found: &'a SearchResults) -> Passages<'a> {
        let address = Some((document_address(&self.base.id, ""), String::new()));
        Passages { l: self.l, passages: &found.data, address, with_scores: true }
    }
}
