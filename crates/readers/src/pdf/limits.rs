//! Refuses drawing instructions that would take too long or too much memory, before any is parsed.

use lopdf::{Document, ObjectId};

use super::refusal;
use crate::{Limit, MAX_UNPACKED_BYTES, Refusal};

pub const TOO_COMPLEX: Refusal = Refusal::TooLarge(Limit::Complexity);
pub const MAX_STREAM_BYTES: usize = 16 << 20;
const MAX_OPERANDS: usize = 200_000;

/// Unpacking is many times quicker than parsing, so it is worth doing twice.
pub fn check_pages(document: &Document, pages: &[ObjectId]) -> Result<(), Refusal> {
    let mut unpacked = 0;
    for &page in pages {
        unpacked += document.get_page_content_with_limit(page, MAX_STREAM_BYTES).map_err(refusal)?.len();
        if unpacked > MAX_UNPACKED_BYTES {
            return Err(Refusal::TooLarge(Limit::UnpackedBytes));
        }
    }
    Ok(())
}

/// The parser holds all the operands of an instruction at once, at a hundred times their size.
pub fn check_operands(content: &[u8]) -> Result<(), Refusal> {
    let (mut operands, mut open_strings, mut previous) = (0, 0_usize, b' ');
    for &byte in content {
        let starts_token = previous.is_ascii_whitespace() || b")]>".contains(&previous);
        match byte {
            _ if previous == b'\\' => {}
            b'(' => (operands, open_strings) = (operands + 1, open_strings + 1),
            b')' => open_strings = open_strings.saturating_sub(1),
            _ if open_strings > 0 || byte.is_ascii_whitespace() => {}
            _ if starts_token && byte.is_ascii_alphabetic() => operands = 0,
            _ => operands += usize::from(starts_token || b"/<[".contains(&byte)),
        }
        if operands > MAX_OPERANDS {
            return Err(TOO_COMPLEX);
        }
        previous = if previous == b'\\' { b'_' } else { byte };
    }
    Ok(())
}
