//! PDFs. A page is only glyphs at positions, so its phrases, columns, rows and headings are found from geometry.

mod columns;
mod content;
mod font;
mod limits;
mod lines;
mod matrix;
mod phrases;
mod rows;
mod standard_widths;
mod unicode_map;
mod write;

use lopdf::{DecompressError, Document, Error, LoadOptions, Object, ObjectId};

use crate::markdown::Markdown;
use crate::{Limit, MAX_PAGES, Refusal};

const DAMAGED: Refusal = Refusal::Damaged("PDF");
/// For the streams that hold objects and their index. An object takes many times its size once it is parsed.
const MAX_INDEX_STREAM_BYTES: usize = 2 << 20;
/// Beside a picture, less text than this is a page number or a scanner's stamp.
const MIN_GLYPHS_BESIDE_PICTURE: usize = 40;

/// With its pages.
fn open(bytes: &[u8]) -> Result<(Document, Vec<ObjectId>), Refusal> {
    let options = LoadOptions {
        filter: Some(keep_what_is_read),
        ..LoadOptions::with_max_decompressed_size(MAX_INDEX_STREAM_BYTES)
    };
    let document = Document::load_mem_with_options(bytes, options).map_err(refusal)?;
    let pages: Vec<ObjectId> = document.page_iter().take(MAX_PAGES + 1).collect();
    if pages.len() > MAX_PAGES {
        return Err(Refusal::TooLarge(Limit::Pages));
    } else if pages.is_empty() {
        return Err(if document.is_encrypted() { Refusal::Locked } else { DAMAGED });
    }
    Ok((document, pages))
}

pub fn count_pages(bytes: &[u8]) -> Result<usize, Refusal> {
    open(bytes).map(|(_, pages)| pages.len())
}

pub fn read(bytes: &[u8], out: &mut Markdown) -> Result<(), Refusal> {
    let (document, pages) = open(bytes)?;
    limits::check_pages(&document, &pages)?;

    let mut interpreter = content::Interpreter::new(&document);
    let mut writer = write::Writer::default();
    let (mut scans, mut garbled, mut incomplete, mut recognised) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (number, id) in (1..).zip(pages.iter().copied()) {
        let page = interpreter.page(id)?;
        let count = page.glyphs.iter().filter(|glyph| !glyph.character.is_whitespace()).count();
        let unknown = page.glyphs.iter().filter(|glyph| glyph.character == char::REPLACEMENT_CHARACTER).count();
        if page.is_pictured(count) {
            scans.push(number);
        } else if unknown * 5 > count {
            garbled.push(number);
        } else {
            incomplete.extend((unknown > 0 || page.is_cut_short).then_some(number));
            recognised.extend((page.invisible_glyphs * 2 > count).then_some(number));
            for phrases in phrases::by_direction(&page.glyphs) {
                writer.page(number, phrases, out)?;
            }
        }
    }
    // What reads a scan also reads a page whose fonts do not name their letters.
    if out.len() == 0 && scans.len() + garbled.len() > 0 {
        return Err(Refusal::Scan { pages: pages.len() });
    } else if out.len() == 0 && !incomplete.is_empty() {
        return Err(DAMAGED);
    }
    warn("Scans or pictures were not read", &scans, out);
    warn("Text in a font that does not name its letters was not read", &garbled, out);
    warn("Some of the text could not be read", &incomplete, out);
    warn("The text was recognised by a scanner, so check its figures", &recognised, out);
    Ok(())
}

impl content::Page {
    fn is_pictured(&self, glyphs: usize) -> bool {
        let has_price =
            || crate::figures::has_price(&self.glyphs.iter().map(|glyph| glyph.character).collect::<String>());
        glyphs == 0 && (self.picture_share > 0.0 || self.curves > 100)
            || glyphs < MIN_GLYPHS_BESIDE_PICTURE && self.picture_share > 0.5 && !has_price()
    }
}

fn warn(what: &str, pages: &[usize], out: &mut Markdown) {
    let runs = pages.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, _, .., last] => format!("{first} to {last}"),
        _ => run.iter().map(usize::to_string).collect::<Vec<_>>().join(", "),
    });
    if !pages.is_empty() {
        let noun = if pages.len() == 1 { "page" } else { "pages" };
        out.warn(format!("{what}: {noun} {}.", runs.collect::<Vec<_>>().join(", ")));
    }
}

fn refusal(error: Error) -> Refusal {
    match error {
        Error::InvalidPassword | Error::Decryption(_) | Error::UnsupportedSecurityHandler(_) => Refusal::Locked,
        Error::Decompress(DecompressError::MemoryLimitExceeded { .. }) => Refusal::TooLarge(Limit::Complexity),
        _ => DAMAGED,
    }
}

/// Pictures and the tags for screen readers are most of a PDF's memory.
fn keep_what_is_read(id: ObjectId, object: &mut Object) -> Option<(ObjectId, Object)> {
    match object {
        Object::Dictionary(tag) if tag.has_type(b"StructElem") || tag.has(b"S") && tag.has(b"P") && tag.has(b"K") => {
            return None;
        }
        Object::Array(items) if items.len() > 1 << 17 => return None,
        Object::Stream(stream)
            if stream.dict.get(b"Subtype").and_then(Object::as_name).is_ok_and(|name| name == b"Image") =>
        {
            stream.content = Vec::new();
        }
        _ => {}
    }
    Some((id, object.clone()))
}
