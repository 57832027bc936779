//! What an agent answers from. The list of bases and their form are in `resources`.

mod base;
mod document;
mod editor;
mod gaps;
mod search;

use askama::Template;
use recado_api::gaps::ListGaps;
use recado_api::knowledge::Passage;

use self::editor::Source;
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::Html;
use crate::{Result, resources};

const BASES: &str = "/portal/knowledge";

pub async fn page(v: &Visit, path: &[&str]) -> Result {
    match (v.posted, &path[1..]) {
        (false, ["gaps"]) => gaps::list(v).await,
        (_, ["gaps", id]) => gaps::review(v, id).await,
        (true, ["gaps", id, "dismiss"]) => gaps::dismiss(v, id).await,
        (false, ["documents", id]) => document::find(v, id).await,
        (false, [base]) if *base != "new" => base::show(v, base).await,
        (_, [base, "search"]) => search::show(v, base).await,
        (_, [base, "new-text"]) => editor::add(v, base, Source::Text).await,
        (_, [base, "new-answer"]) => editor::add(v, base, Source::Pair).await,
        (_, [base, "new-url"]) => editor::add(v, base, Source::Site).await,
        (false, [base, "documents", id]) => document::show(v, base, id).await,
        (_, [base, "documents", id, "edit"]) => editor::edit(v, base, id, None).await,
        (_, [base, "documents", id, "text"]) => editor::edit(v, base, id, Some(Source::Text)).await,
        (true, [base, "documents", id, "refresh"]) => document::refresh(v, base, id).await,
        (true, [base, "documents", id, "delete"]) => document::delete(v, base, id).await,
        _ => resources::page(v, path).await,
    }
}

pub fn base_address(id: &str) -> String {
    format!("{BASES}/{id}")
}

pub fn document_address(base: &str, id: &str) -> String {
    format!("{BASES}/{base}/documents/{id}")
}

/// Leads between the bases and the gaps.
pub async fn tabs(v: &Visit) -> Result<Html> {
    #[derive(Template)]
    #[template(path = "knowledge/tabs.html")]
    struct Tabs {
        l: Lang,
        at_gaps: bool,
        gaps: usize,
        has_more: bool,
    }
    let gaps = v.api.get::<ListGaps>(&[], &[]).await?;
    let at_gaps = v.path.trim_end_matches('/').ends_with("/gaps");
    Html::of(&Tabs { l: v.l, at_gaps, gaps: gaps.data.len(), has_more: gaps.next_cursor.is_some() })
}

#[derive(Template)]
#[template(path = "knowledge/passages.html")]
pub struct Passages<'a> {
    pub l: Lang,
    pub passages: &'a [Passage],
    /// What stands before and after a document's id in its address. `None` for a reader who may not open one.
    pub address: Option<(String, String)>,
    /// Scores compare only within one search.
    pub with_scores: bool,
}

impl askama::filters::HtmlSafe for Passages<'_> {}

impl<'a> Passages<'a> {
    pub fn of_run(v: &Visit, run: &'a recado_api::runs::Run) -> Self {
        let address = v.is_builder().then(|| (format!("{BASES}/documents/"), format!("?binding={}", run.binding_id)));
        Self { l: v.l, passages: &run.passages, address, with_scores: false }
    }
}
