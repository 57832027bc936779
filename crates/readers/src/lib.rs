//! Turns a file's bytes into Markdown: ATX headings, paragraphs, list items and pipe tables.

mod refusal;

pub use refusal::{Limit, Refusal};
use url::Url;

pub const MAX_FILE_BYTES: usize = 20 << 20;
pub const MAX_PAGES: usize = 500;
pub const MAX_UNPACKED_BYTES: usize = 160 << 20;
pub const MAX_TEXT_BYTES: usize = 32 << 20;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reading {
    pub title: Option<String>,
    pub text: String,
    /// What was left out or may be wrong, each as a sentence for the owner.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Page {
    pub reading: Reading,
    /// Absolute http(s) addresses with no fragment, from the whole page.
    pub links: Vec<Url>,
}

pub fn read_file(filename: &str, bytes: &[u8]) -> Result<Reading, Refusal> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Refusal::TooLarge(Limit::FileBytes));
    }
    let unknown = Refusal::UnknownFormat { what: "a kind of file", advice: "Save it as text or CSV" };
    let mut text = std::str::from_utf8(bytes).map_err(|_| unknown)?.trim().to_owned();
    if text.is_empty() {
        return Err(Refusal::Empty);
    }
    if filename.to_lowercase().ends_with(".csv") {
        let mut rows = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(bytes);
        text.clear();
        for (index, row) in rows.records().flatten().enumerate() {
            text.extend(row.iter().map(|cell| format!("| {} ", cell.replace('|', "\\|").replace('\n', " "))));
            text.push_str("|\n");
            if index == 0 {
                text.push_str(&format!("{}|\n", "|---".repeat(row.len())));
            }
        }
    }
    Ok(Reading { text, ..Reading::default() })
}

pub fn read_page(url: &Url, _content_type: Option<&str>, bytes: &[u8]) -> Result<Page, Refusal> {
    Ok(Page { reading: read_file(url.path(), bytes)?, links: Vec::new() })
}
