//! Which stored document each declared one is, and what must be sent for it.

use anyhow::Result;
use recado_api::documents::{DEFAULT_REFRESH_HOURS, DocumentStatus, GetDocument, KnowledgeDocument};
use recado_client::Client;
use serde_json::{Value, json};

use crate::apply::resource::{compare, expand};
use crate::project::knowledge::{File, folder_name};
use crate::project::{Item, Knowledge};
use crate::records;
use crate::yaml::{self, Place};

/// A document as the project has it.
pub struct Wanted {
    pub name: String,
    pub place: Place,
    /// In the API's terms, without a file's content, and with a `title` only if the project gives one.
    fields: Value,
    pub file: Option<Hashed>,
    /// With the environment's values. A file's title is by default its path within the base's folder.
    body: Value,
}

pub struct Hashed {
    pub source: File,
    sha256: String,
}

/// From the surest sign that two are the same document to the weakest.
#[derive(Clone, Copy)]
enum Likeness {
    SamePath,
    Unchanged,
    SameName,
    Moved,
}

pub struct Pairing {
    pub wanted: Wanted,
    pub old: Option<KnowledgeDocument>,
    /// Empty if the old one is as it is wanted.
    pub diff: Vec<String>,
}

/// How the names of the files that `apply` sent from the base's folder start. An upload in the portal has no folder.
pub fn prefix(base: &Item<Knowledge>) -> Option<String> {
    Some(format!("{}/", folder_name(&base.fields.folder.as_ref()?.0)?))
}

pub fn is_from(prefix: Option<&str>, document: &KnowledgeDocument) -> bool {
    prefix.zip(document.filename.as_ref()).is_some_and(|(prefix, name)| name.starts_with(prefix))
}

pub fn wanted(base: &Item<Knowledge>, files: Vec<File>) -> Result<Vec<Wanted>> {
    let (Knowledge { titles, urls, answers, .. }, mut all) = (&base.fields, Vec::new());
    let prefix = prefix(base).unwrap_or_default();
    for source in files {
        let within = source.name.strip_prefix(&prefix).unwrap_or(&source.name).to_owned();
        let (title, place) = (titles.as_ref().and_then(|titles| titles.get(&within)), base.place.field("titles"));
        let fields = json!({"filename": source.name, "title": title});
        let title = title.map_or(Ok(within), |title| place.expand(title.0.trim()))?;
        let sha256 = records::sha256(&source.read()?);
        let body = json!({"filename": source.name, "title": title});
        all.push(Wanted { name: source.name.clone(), place, fields, body, file: Some(Hashed { source, sha256 }) });
    }
    let sites = urls.iter().flatten().enumerate().map(|(at, site)| {
        let fields = json!({
            "url": site.url.trim(), "title": site.title, "max_pages": site.max_pages.unwrap_or(1),
            "refresh_hours": site.refresh_hours.unwrap_or(DEFAULT_REFRESH_HOURS),
        });
        (site.url.trim().to_owned(), fields, base.place.item("urls", at))
    });
    let pairs = answers.iter().flatten().enumerate().map(|(at, pair)| {
        let question = Vec::from_iter(pair.question.0.split_whitespace()).join(" ");
        let fields = json!({"question": question, "answer": pair.answer.0.trim(), "title": pair.title});
        (question, fields, base.place.item("answers", at))
    });
    for (name, fields, place) in sites.chain(pairs) {
        all.push(Wanted { name, body: expand(&fields, &place)?, fields, place, file: None });
    }
    Ok(all)
}

/// Takes each document that is paired out of `stored`.
pub async fn pair(
    client: &Client,
    wanted: Vec<Wanted>,
    stored: &mut Vec<KnowledgeDocument>,
    prefix: Option<&str>,
) -> Result<Vec<Pairing>> {
    let mut pairings: Vec<_> =
        wanted.into_iter().map(|wanted| Pairing { wanted, old: None, diff: Vec::new() }).collect();
    for likeness in [Likeness::SamePath, Likeness::Unchanged, Likeness::SameName, Likeness::Moved] {
        for Pairing { wanted, old, diff } in pairings.iter_mut().filter(|pairing| pairing.old.is_none()) {
            for (at, document) in stored.iter().enumerate() {
                let is_like = match (likeness, &wanted.file) {
                    (Likeness::SamePath, Some(file)) => document.filename.as_ref() == Some(&file.source.name),
                    (Likeness::Unchanged, Some(file)) if file.was_corrected_in(document) => true,
                    (Likeness::Unchanged | Likeness::SameName, _) => wanted.is_named_as(document),
                    (Likeness::Moved, Some(file)) => is_from(prefix, document) && file.was_sent_as(document),
                    _ => false,
                };
                if !is_like {
                    continue;
                }
                let mut changes = wanted.diff(client, document).await?;
                match likeness {
                    Likeness::Unchanged if !changes.is_empty() => continue,
                    Likeness::Moved => {
                        changes.push(format!("- was {}", document.filename.as_deref().unwrap_or_default()))
                    }
                    _ => {}
                }
                if changes.is_empty() && document.status == DocumentStatus::Failed {
                    changes.push("+ tried again, since it had failed".to_owned());
                }
                (*old, *diff) = (Some(stored.remove(at)), changes);
                break;
            }
        }
    }
    Ok(pairings)
}

impl Wanted {
    /// Without a file's content. A title that was edited in the portal stays, unless the project gives one.
    pub fn body(&self, old: Option<&KnowledgeDocument>) -> Value {
        let mut body = self.body.clone();
        if old.is_some_and(|old| body["filename"] == json!(old.filename)) && self.fields["title"].is_null() {
            body["title"] = Value::Null;
        }
        body
    }

    fn is_named_as(&self, document: &KnowledgeDocument) -> bool {
        let is = |field: &str, text: &str| self.body[field].as_str().is_some_and(|own| own == yaml::tidy(text));
        match (&document.url, &document.question) {
            (Some(url), _) => is("url", url),
            (_, Some(question)) => is("question", question),
            _ => self.file.is_some() && is("title", &document.title),
        }
    }

    async fn diff(&self, client: &Client, old: &KnowledgeDocument) -> Result<Vec<String>> {
        let record = json!(old);
        let given = self.fields.as_object().into_iter().flatten();
        let given: Vec<_> = given.filter(|(field, value)| !value.is_null() && *field != "filename").collect();
        let as_read =
            |field: &str| record[field].as_str().map_or(record[field].clone(), |text| yaml::tidy(text).into());
        let stored: Value = given.iter().map(|(field, _)| (*field, as_read(field))).collect();
        let declared: Value = given.into_iter().map(|(field, value)| (field, value.clone())).collect();
        let mut diff = compare(&declared, &stored, &self.place)?.diff;
        if let Some(file) = &self.file
            && !file.was_sent_as(old)
            && !file.is_text_of(client, old).await?
        {
            diff.push(format!("+ new content for {}", old.title));
        }
        Ok(diff)
    }
}

impl Hashed {
    pub fn was_sent_as(&self, document: &KnowledgeDocument) -> bool {
        document.sha256.as_ref() == Some(&self.sha256)
    }

    fn was_corrected_in(&self, document: &KnowledgeDocument) -> bool {
        document.filename.is_none() && self.was_sent_as(document)
    }

    /// An export has a document's text in place of its file.
    async fn is_text_of(&self, client: &Client, document: &KnowledgeDocument) -> Result<bool> {
        // The text in use may be about to give way to that of another file.
        if !self.source.name.ends_with(".md") || document.status != DocumentStatus::Ready {
            return Ok(false);
        }
        let text = String::from_utf8_lossy(&self.source.read()?).replace("\r\n", "\n");
        if text.trim().len() != document.text_bytes as usize {
            return Ok(false);
        }
        let stored = client.call::<GetDocument>().at([&document.knowledge_base_id, &document.id]).send().await?;
        Ok(stored.text.as_deref() == Some(text.trim()))
    }
}
