//! Looks inside the two containers that office files come in.

mod docx;
mod docx_styles;
pub mod package;
pub mod xml;

use std::io::{Cursor, Read};

use package::Package;

use crate::format::{self, SAVE_AS_DOCUMENT, SAVE_AS_WORKBOOK, unknown};
use crate::markdown::Markdown;
use crate::{MAX_FILE_BYTES, Refusal, workbook};

pub fn read_zip(extension: &str, bytes: &[u8], out: &mut Markdown) -> Result<(), Refusal> {
    let mut package = Package::open(bytes)?;
    let main = package.relations("")?.into_iter().find(|relation| relation.kind == "officeDocument");
    match main.map(|relation| relation.part) {
        Some(part) if part.ends_with(".bin") => Err(unknown("a binary Excel (.xlsb) workbook", SAVE_AS_WORKBOOK)),
        Some(part) if part.starts_with("word/") => docx::read(&mut package, &part, out),
        Some(part) if part.starts_with("ppt/") => Err(format::SLIDES),
        Some(part) if part.contains("workbook") => workbook::xlsx::read(&mut package, &part, out),
        _ if package.has("content.xml") && package.has("mimetype") => match extension {
            "odt" => Err(unknown("an OpenDocument (.odt) text", SAVE_AS_DOCUMENT)),
            "odp" => Err(format::SLIDES),
            _ => Err(unknown("an OpenDocument (.ods) spreadsheet", SAVE_AS_WORKBOOK)),
        },
        _ => Err(format::refusal_by_name(extension).unwrap_or(format::ARCHIVE)),
    }
}

pub fn read_compound(bytes: &[u8], out: &mut Markdown) -> Result<(), Refusal> {
    let damaged = |_| package::DAMAGED;
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).map_err(damaged)?;
    if file.exists("EncryptedPackage") {
        Err(Refusal::Locked)
    } else if file.exists("WordDocument") {
        Err(unknown("an old Word (.doc) document", SAVE_AS_DOCUMENT))
    } else if file.exists("PowerPoint Document") {
        Err(format::SLIDES)
    } else if file.exists("Workbook") {
        let mut stream = Vec::new();
        file.open_stream("Workbook")
            .map_err(damaged)?
            .take(MAX_FILE_BYTES as u64)
            .read_to_end(&mut stream)
            .map_err(damaged)?;
        workbook::xls::read(&stream, out)
    } else if file.exists("Book") {
        Err(workbook::xls::TOO_OLD)
    } else {
        Err(format::UNKNOWN)
    }
}
