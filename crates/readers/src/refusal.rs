//! Why a file was not read, in words for the person who uploaded it.

use crate::{MAX_FILE_BYTES, MAX_PAGES, MAX_TEXT_BYTES, MAX_UNPACKED_BYTES};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("This PDF holds only pictures of text, as a scan does. Upload the original document, or paste its text.")]
    Scan { pages: usize },
    #[error("This file is locked with a password. Save a copy without the password, and upload that.")]
    Locked,
    #[error("This is {what}, which cannot be read. {advice}.")]
    UnknownFormat { what: &'static str, advice: &'static str },
    #[error("This file {0}. Split it into smaller files, or remove what is not needed.")]
    TooLarge(Limit),
    #[error("This {0} is damaged and cannot be read. Open it, save a new copy, and upload that.")]
    Damaged(&'static str),
    #[error("This file has no text in it. Check that it is the right one. Text inside pictures is not read.")]
    Empty,
    /// The cause and the fix, as whole sentences.
    #[error("{0}")]
    Ambiguous(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("is larger than {} MB", MAX_FILE_BYTES >> 20)]
    FileBytes,
    #[error("has more than {MAX_PAGES} pages")]
    Pages,
    #[error("unpacks to more than {} MB", MAX_UNPACKED_BYTES >> 20)]
    UnpackedBytes,
    #[error("holds more than {} MB of text", MAX_TEXT_BYTES >> 20)]
    TextBytes,
    #[error("has too many cells")]
    Cells,
    #[error("has too many parts, or parts nested too deeply")]
    Complexity,
}
