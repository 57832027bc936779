//! Knowledge bases. The server keeps no file, so each is written as the text that was read from it.

use anyhow::Result;
use recado_api::documents::{DEFAULT_REFRESH_HOURS, GetDocument, KnowledgeDocument, LARGEST_FILE, ListDocuments};
use recado_api::knowledge::KnowledgeBase;
use recado_client::Client;
use serde_json::{Value, json};

use super::{Export, safe_stem, unused};
use crate::project::knowledge::FOLDER;
use crate::{json, output};

impl Export {
    /// The base as `recado.yaml` declares it.
    pub(super) async fn knowledge(&mut self, client: &Client, base: &KnowledgeBase) -> Result<Value> {
        let is_taken = |folder: &str| self.files.iter().any(|(path, _)| path.starts_with(&format!("{folder}/")));
        let folder = unused(&format!("{FOLDER}/{}", safe_stem(&base.name)), "-", is_taken);
        let mut documents = client.call::<ListDocuments>().at([&base.id]).all().await?;
        documents.sort_by(|left, right| left.id.cmp(&right.id));
        let (mut fields, mut urls, mut answers) = (json!(base), Vec::new(), Vec::new());
        let progress = output::progress(documents.len(), "Reading");
        for document in progress.wrap_iter(documents.iter()) {
            if document.url.is_some() {
                urls.push(site(document));
            } else if let Some(question) = &document.question {
                let title = (document.title != *question).then_some(&document.title);
                let pair = json!({"question": question, "answer": document.answer, "title": title});
                answers.push(json::only(&pair, &["question", "answer", "title"]));
            } else if let Some(text) = client.call::<GetDocument>().at([&base.id, &document.id]).send().await?.text {
                let (title, is_too_large) = (&document.title, text.len() >= LARGEST_FILE);
                let path = self.add(&folder, title.strip_suffix(".md").unwrap_or(title), "md", text + "\n");
                if is_too_large {
                    progress.suspend(|| output::warn(format!("{path} is too large to apply, so split it first")));
                }
                fields["folder"] = folder.as_str().into();
                if let Some(name) = path.rsplit('/').next().filter(|name| name != title) {
                    fields["titles"][name] = title.as_str().into();
                }
            } else {
                let warning = format!("{} of {} has not been read, and is left out", document.title, base.name);
                progress.suspend(|| output::warn(warning));
            }
        }
        fields["urls"] = json!((!urls.is_empty()).then_some(urls));
        fields["answers"] = json!((!answers.is_empty()).then_some(answers));
        Ok(fields)
    }
}

/// Without what has its default.
fn site(document: &KnowledgeDocument) -> Value {
    let fields = json!({
        "url": document.url,
        "title": (document.url.as_ref() != Some(&document.title)).then_some(&document.title),
        "max_pages": document.max_pages.filter(|pages| *pages != 1),
        "refresh_hours": document.refresh_hours.filter(|hours| *hours != DEFAULT_REFRESH_HOURS),
    });
    json::only(&fields, &["url", "title", "max_pages", "refresh_hours"])
}
