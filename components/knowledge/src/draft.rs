//! What a request asks a document to be.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use recado_api::documents::{DEFAULT_REFRESH_HOURS, DocumentFields, LARGEST_FILE, MOST_PAGES};
use recado_knowledge::cutting::tidy;
use recado_store_client::documents::Document;
use recado_types::library::{DocumentSource, Pair, Site};
use recado_types::one_line;
use recado_web::{Checks, Problem, Result};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);
const ONE_SOURCE: &str = "A document takes one of: text, url, question with answer, or filename with content_base64.";
const TITLE_CHARS: usize = 200;
const QUESTION_CHARS: usize = 1000;
const ANSWER_CHARS: usize = 16_000;
/// A year.
const MOST_HOURS: u32 = 8760;

pub struct Draft {
    pub title: String,
    pub source: DocumentSource,
    /// Absent for a site, and for an edit that keeps the content.
    pub content: Option<Vec<u8>>,
}

impl Draft {
    pub async fn of(mut fields: DocumentFields, old: Option<&Document>) -> Result<Self> {
        let (title, mut checks) = (fields.title.take().map(|title| title.trim().to_owned()), Checks::default());
        checks.name("title", &title);
        let (source, content) = source(fields, old.map(|old| &old.source), &mut checks).await?;
        let is_own = |old: &&Document| default_title(&old.source).as_ref() != Some(&old.title);
        let kept = old.filter(is_own).map(|old| old.title.clone());
        let title = title.or(kept).or_else(|| default_title(&source)).or(old.map(|old| old.title.clone()));
        if title.is_none() {
            checks.refuse("title", "is required with text");
        }
        checks.finish()?;
        Ok(Self { title: title.unwrap_or_default(), source, content })
    }
}

async fn source(
    fields: DocumentFields,
    old: Option<&DocumentSource>,
    checks: &mut Checks,
) -> Result<(DocumentSource, Option<Vec<u8>>)> {
    let DocumentFields { text, question, answer, filename, content_base64, url, max_pages, refresh_hours, .. } = fields;
    let is_pair = question.is_some() || answer.is_some();
    let is_file = filename.is_some() || content_base64.is_some();
    let is_site = url.is_some() || max_pages.is_some() || refresh_hours.is_some();
    Ok(match (text, is_pair, is_file, is_site) {
        (Some(text), false, false, false) => {
            if tidy(&text).is_empty() {
                checks.refuse("text", "must not be empty");
            }
            (DocumentSource::Text, Some(within_limit("text", text.into_bytes())?))
        }
        (None, true, false, false) => {
            let kept = if let Some(DocumentSource::Pair(pair)) = old { Some(pair) } else { None };
            let question = question.as_deref().map(one_line).or(kept.map(|pair| pair.question.clone()));
            let answer = answer.as_deref().map(tidy).or(kept.map(|pair| pair.answer.clone()));
            let pair =
                Pair { question: required(checks, "question", question), answer: required(checks, "answer", answer) };
            checks.length("question", &pair.question, QUESTION_CHARS);
            checks.length("answer", &pair.answer, ANSWER_CHARS);
            let text = format!("## {}\n\n{}", pair.question, pair.answer);
            (DocumentSource::Pair(pair), Some(text.into_bytes()))
        }
        (None, false, true, false) => {
            let kept = if let Some(DocumentSource::File(name)) = old { Some(name.clone()) } else { None };
            let name = required(checks, "filename", filename.or(kept));
            checks.length("filename", &name, TITLE_CHARS);
            (DocumentSource::File(name), Some(decode(required(checks, "content_base64", content_base64))?))
        }
        (None, false, false, true) => {
            let kept = if let Some(DocumentSource::Site(site)) = old { Some(site) } else { None };
            checks.url("url", url.as_deref()).await?;
            checks.range("max_pages", max_pages, 1..=MOST_PAGES);
            checks.range("refresh_hours", refresh_hours, 0..=MOST_HOURS);
            let site = Site {
                url: required(
                    checks,
                    "url",
                    url.map(|url| url.trim().to_owned()).or(kept.map(|site| site.url.clone())),
                ),
                max_pages: max_pages.or(kept.map(|site| site.max_pages)).unwrap_or(1),
                refresh_hours: refresh_hours.or(kept.map(|site| site.refresh_hours)).unwrap_or(DEFAULT_REFRESH_HOURS),
            };
            (DocumentSource::Site(site), None)
        }
        (None, false, false, false) => (old.cloned().ok_or_else(|| Problem::invalid("text", ONE_SOURCE))?, None),
        (Some(_), ..) => return Err(Problem::invalid("text", ONE_SOURCE)),
        _ => return Err(Problem::invalid(if is_site { "url" } else { "filename" }, ONE_SOURCE)),
    })
}

fn required(checks: &mut Checks, field: &str, value: Option<String>) -> String {
    let value = value.unwrap_or_default();
    if value.trim().is_empty() {
        checks.refuse(field, "is required, and must not be empty");
    }
    value
}

/// The `base64` command breaks its output into lines.
fn decode(encoded: String) -> Result<Vec<u8>> {
    let mut encoded = encoded.into_bytes();
    encoded.retain(|byte| !byte.is_ascii_whitespace());
    let bytes = BASE64
        .decode(encoded)
        .map_err(|error| Problem::invalid("content_base64", format_args!("is not base64: {error}")))?;
    within_limit("content_base64", bytes)
}

fn within_limit(field: &str, bytes: Vec<u8>) -> Result<Vec<u8>> {
    if bytes.len() > LARGEST_FILE {
        return Err(Problem::invalid(
            field,
            format_args!("is over the limit of {} MiB. Split it into smaller documents.", LARGEST_FILE >> 20),
        ));
    }
    Ok(bytes)
}

/// A URL's query may hold a token, and the model sees titles.
fn default_title(source: &DocumentSource) -> Option<String> {
    let name = match source {
        DocumentSource::Text => return None,
        DocumentSource::Pair(pair) => &pair.question,
        DocumentSource::File(name) => name,
        DocumentSource::Site(site) => site.url.split(['?', '#']).next()?,
    };
    Some(one_line(name).chars().take(TITLE_CHARS).collect())
}
