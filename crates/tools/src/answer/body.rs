//! An answer's bytes, as JSON or readable text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use serde_json::Value;

pub enum Body {
    Empty,
    Json(Value),
    Text(String),
    Binary,
}

impl Body {
    /// Anything that parses is JSON, since many endpoints label it `text/html`.
    pub fn read(content_type: &str, bytes: &[u8]) -> Self {
        let content_type = content_type.to_ascii_lowercase();
        let text = decode_body(&content_type, bytes);
        let is_file =
            ["image/", "audio/", "video/", "application/pdf"].iter().any(|kind| content_type.starts_with(kind));
        match recado_json::parse(text.as_bytes()) {
            Ok(json) => Self::Json(json),
            Err(_) if text.trim().is_empty() => Self::Empty,
            Err(_) if is_file || text.contains('\0') => Self::Binary,
            Err(_) if content_type.contains("html") => Self::Text(page_text(&text)),
            Err(_) => Self::Text(text.trim().to_owned()),
        }
    }

    pub fn into_json(self) -> Option<Value> {
        if let Self::Json(json) = self { Some(json) } else { None }
    }
}

/// In the declared charset, or else UTF-8, or else the Latin-1 that older servers send without saying so.
pub fn decode_body<'a>(content_type: &str, bytes: &'a [u8]) -> Cow<'a, str> {
    let mut parameters = content_type.split(';').filter_map(|parameter| parameter.split_once('='));
    let label = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"));
    let encoding = label.and_then(|(_, label)| Encoding::for_label(label.trim().trim_matches('"').as_bytes()));
    let is_latin = || str::from_utf8(bytes).is_err() && bytes.utf8_chunks().all(|chunk| chunk.valid().is_ascii());
    encoding.unwrap_or_else(|| if is_latin() { WINDOWS_1252 } else { UTF_8 }).decode(bytes).0
}

/// A page's words, so that its markup and scripts do not use up what the model is shown.
fn page_text(html: &str) -> String {
    let lower = html.to_ascii_lowercase();
    let (mut text, mut at) = (String::new(), 0);
    while let Some((before, tag)) = lower.get(at..).and_then(|rest| rest.split_once('<')) {
        text.push_str(html.get(at..at + before.len()).unwrap_or_default());
        at += before.len() + 1;
        if !tag.starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c)) {
            text.push('<');
            continue;
        }
        let unread = [("script", "</script>"), ("style", "</style>"), ("!--", "-->")];
        let end = unread.iter().find(|(start, _)| tag.starts_with(start)).map_or(">", |(_, end)| end);
        at += tag.find(end).map_or(tag.len(), |found| found + end.len());
        text.push(' ');
    }
    text.push_str(html.get(at..).unwrap_or_default());
    html_escape::decode_html_entities(&text).split_whitespace().collect::<Vec<_>>().join(" ")
}
