//! Tells what a file is. Names lie often: exports called `.xls` are commonly HTML or CSV.

use crate::{Refusal, delimited};

pub enum Format {
    Pdf,
    Zip,
    /// The container of Office 97 files, and of newer ones that have a password.
    Compound,
    Text,
}

pub enum Text {
    Html,
    Delimited,
    Prose,
}

pub const SAVE_AS_DOCUMENT: &str = "Save it as PDF or Word (.docx), and upload that";
pub const SAVE_AS_WORKBOOK: &str = "Save it as Excel (.xlsx) or CSV, and upload that";
pub const ARCHIVE: Refusal = unknown("a zip or other archive", "Unpack it, and upload the files one by one");
pub const SLIDES: Refusal = unknown("a slide presentation", "Save it as PDF, and upload that");
pub const UNKNOWN: Refusal =
    unknown("a file of an unknown kind", "Save it as PDF, Word (.docx), Excel (.xlsx), CSV or UTF-8 text");
const EMAIL: Refusal = unknown("a web archive or an email", SAVE_AS_DOCUMENT);
const IMAGE: Refusal = unknown("an image", "Upload the original as PDF, Word (.docx) or Excel, or paste its text");

pub const fn unknown(what: &'static str, advice: &'static str) -> Refusal {
    Refusal::UnknownFormat { what, advice }
}

pub fn extension(name: &str) -> String {
    name.trim().rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default()
}

/// Only the types of text matter, since the content tells the rest.
pub fn extension_of_media_type(content_type: &str) -> Option<&'static str> {
    match content_type.split(';').next()?.trim().to_ascii_lowercase().as_str() {
        "text/html" | "application/xhtml+xml" => Some("html"),
        "text/csv" | "application/csv" | "text/tab-separated-values" | "application/vnd.ms-excel" => Some("csv"),
        "text/markdown" => Some("md"),
        "text/css" | "text/javascript" | "application/javascript" => Some("js"),
        _ => None,
    }
}

pub fn of_content(extension: &str, bytes: &[u8]) -> Result<Format, Refusal> {
    let starts = |marks: &[&[u8]]| marks.iter().any(|mark| bytes.starts_with(mark));
    let has_at = |at: usize, marks: &[&[u8]]| marks.iter().any(|mark| bytes.get(at..at + mark.len()) == Some(mark));
    let mut start = bytes[..bytes.len().min(1024)].windows(5);
    if starts(&[b"PK\x03\x04", b"PK\x05\x06"]) {
        Ok(Format::Zip)
    } else if starts(&[b"\xD0\xCF\x11\xE0"]) {
        Ok(Format::Compound)
    } else if starts(&[b"%PDF-"]) || extension == "pdf" && start.any(|window| window == b"%PDF-") {
        Ok(Format::Pdf)
    } else if starts(&[b"\x89PNG", b"\xFF\xD8\xFF", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"])
        || has_at(8, &[b"WEBP"])
        || has_at(4, &[b"ftyphei", b"ftypmif1", b"ftypavif"])
    {
        Err(IMAGE)
    } else if starts(&[b"Rar!\x1A", b"7z\xBC\xAF", b"\x1F\x8B"]) {
        Err(ARCHIVE)
    } else if starts(&[b"{\\rtf"]) {
        Err(unknown("a Rich Text (.rtf) document", SAVE_AS_DOCUMENT))
    } else {
        refusal_by_name(extension).map_or(Ok(Format::Text), Err)
    }
}

pub fn refusal_by_name(extension: &str) -> Option<Refusal> {
    Some(match extension {
        "pages" => unknown("an Apple Pages document", SAVE_AS_DOCUMENT),
        "numbers" => unknown("an Apple Numbers spreadsheet", SAVE_AS_WORKBOOK),
        "key" | "ppt" | "pptx" | "odp" => SLIDES,
        "gdoc" | "gsheet" => unknown("a shortcut to Google Drive", "Download the document as Word or Excel instead"),
        "png" | "jpg" | "jpeg" | "gif" | "bmp" | "webp" | "heic" | "tif" | "tiff" | "svg" => IMAGE,
        "mht" | "mhtml" | "eml" => EMAIL,
        "js" | "css" => unknown("a web page's script or style sheet", "Give the page itself instead"),
        _ => return None,
    })
}

pub fn of_text(extension: &str, text: &str) -> Result<Text, Refusal> {
    let text = text.trim_start();
    let start = text[..text.floor_char_boundary(2048)].to_ascii_lowercase();
    let has_tag = |tags: &[&str]| start.starts_with('<') && tags.iter().any(|tag| start.contains(tag));
    if has_tag(&["<workbook"]) && !has_tag(&["<html"]) {
        return Err(unknown("an Excel 2003 XML spreadsheet", SAVE_AS_WORKBOOK));
    }
    if start.starts_with("mime-version:") {
        return Err(EMAIL);
    }
    match extension {
        _ if has_tag(&["<!doctype html", "<html", "<body"]) => Ok(Text::Html),
        "html" | "htm" | "xhtml" => Ok(Text::Html),
        "md" | "markdown" => Ok(Text::Prose),
        _ if has_tag(&["<table", "<div", "<meta", "<style", "<p>", "<h1"]) => Ok(Text::Html),
        "csv" | "tsv" | "tab" | "xls" | "xlsx" => Ok(Text::Delimited),
        "pdf" if !text.is_empty() => Err(Refusal::Damaged("PDF")),
        "docx" if !text.is_empty() => Err(Refusal::Damaged("Word document")),
        _ if delimited::is_tab_separated(text) => Ok(Text::Delimited),
        _ => Ok(Text::Prose),
    }
}
