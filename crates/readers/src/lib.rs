//! Turns a file's bytes into Markdown: ATX headings, paragraphs, list items and pipe tables.

mod delimited;
mod figures;
mod flow;
mod format;
mod html;
mod markdown;
mod office;
mod pdf;
mod plain;
mod refusal;
mod table;
mod workbook;

use encoding_rs::Encoding;
use format::Format;
use markdown::Markdown;
pub use refusal::{Limit, Refusal};
use url::Url;

pub const MAX_FILE_BYTES: usize = 20 << 20;
pub const MAX_PAGES: usize = 500;
/// Of the parts that are read, so pictures do not count.
pub const MAX_UNPACKED_BYTES: usize = 160 << 20;
pub const MAX_TEXT_BYTES: usize = 32 << 20;
/// Filled cells in one sheet or CSV file.
pub const MAX_CELLS: usize = 3_000_000;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reading {
    pub title: Option<String>,
    pub text: String,
    /// What was left out or may be wrong, each as a sentence for the owner.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Page {
    /// Its text is empty when the page has only links.
    pub reading: Reading,
    /// Absolute http(s) addresses with no fragment, from the whole page.
    pub links: Vec<Url>,
}

/// Tells the format by the content first, and then by the name's extension.
pub fn read_file(filename: &str, bytes: &[u8]) -> Result<Reading, Refusal> {
    read(&format::extension(filename), None, None, bytes).map(|page| page.reading)
}

pub fn count_pdf_pages(bytes: &[u8]) -> Result<usize, Refusal> {
    pdf::count_pages(bytes)
}

/// Reads what a URL answered: a web page, or any format of [`read_file`].
pub fn read_page(url: &Url, content_type: Option<&str>, bytes: &[u8]) -> Result<Page, Refusal> {
    let extension = match content_type.and_then(format::extension_of_media_type) {
        Some(extension) => extension.to_owned(),
        None => format::extension(url.path()),
    };
    read(&extension, content_type.and_then(|header| plain::charset(header.as_bytes())), Some(url), bytes)
}

fn read(extension: &str, charset: Option<&'static Encoding>, url: Option<&Url>, bytes: &[u8]) -> Result<Page, Refusal> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Refusal::TooLarge(Limit::FileBytes));
    }
    let mut out = Markdown::default();
    let mut links = Vec::new();
    match format::of_content(extension, bytes)? {
        Format::Pdf => pdf::read(bytes, &mut out)?,
        Format::Zip => office::read_zip(extension, bytes, &mut out)?,
        Format::Compound => office::read_compound(bytes, &mut out)?,
        Format::Text => {
            let text = plain::decode(bytes, charset.or_else(|| html::declared_charset(bytes)), &mut out)?;
            match format::of_text(extension, &text)? {
                format::Text::Html => links = html::read(&text, url, &mut out)?,
                format::Text::Delimited => delimited::read(&text, &mut out)?,
                format::Text::Prose => plain::read(&text, &mut out)?,
            }
        }
    }
    let reading = out.finish();
    // A page of nothing but links still leads a crawl on.
    if reading.text.is_empty() && links.is_empty() {
        return Err(Refusal::Empty);
    }
    Ok(Page { reading, links })
}
