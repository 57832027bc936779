//! Bytes to text, and text or Markdown files.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::markdown::Markdown;
use crate::{Refusal, format};

/// The encoding that follows `charset=`, in a header or a tag.
pub fn charset(bytes: &[u8]) -> Option<&'static Encoding> {
    let at = bytes.windows(8).position(|window| window.eq_ignore_ascii_case(b"charset="))?;
    let mut labels = bytes[at + 8..].split(|byte| b"\"'; />".contains(byte));
    Encoding::for_label_no_replacement(labels.find(|label| !label.is_empty())?)
}

pub fn decode<'a>(
    bytes: &'a [u8],
    declared: Option<&'static Encoding>,
    out: &mut Markdown,
) -> Result<Cow<'a, str>, Refusal> {
    let expected = declared.unwrap_or_else(|| guess(bytes));
    let (text, used, had_errors) = expected.decode(bytes);
    if text.bytes().take(8192).any(|byte| byte < 8) {
        return Err(format::UNKNOWN);
    }
    if had_errors || declared.is_none() && used == expected && used != UTF_8 {
        let name = used.name();
        out.warn(format!("The text was read as {name}. If accents or signs look wrong, save the file as UTF-8."));
    }
    Ok(text)
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    // The detector is slow, and a sample from the first accent on is enough for it.
    let sample = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(64)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample[..sample.len().min(1 << 16)], sample.len() <= 1 << 16);
    // A Western domain settles short files, where ñ could as well be ń, for Windows-1252.
    detector.guess(Some(b"es"), Utf8Detection::Allow)
}

/// The author's text is kept as it is, but for other spellings of headings and tables, bold marks and images.
pub fn read(text: &str, out: &mut Markdown) -> Result<(), Refusal> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut lines = text.lines().peekable();
    let (mut after_blank, mut in_table) = (true, false);
    while let Some(line) = lines.next() {
        let line = without_marks(line.trim_end());
        let next = lines.peek().map_or("", |next| next.trim());
        let is_underlined = |mark| after_blank && next.len() > 2 && next.chars().all(|each| each == mark);
        let is_rule = next.contains('|') && next.contains('-') && next.chars().all(|each| "|-: ".contains(each));
        in_table &= line.contains('|');
        if in_table {
            out.row(cells(&line).iter().map(String::as_str))?;
        } else if is_rule && line.contains('|') {
            out.header(&cells(&line))?;
            lines.next();
            in_table = true;
        } else if !line.is_empty() && (is_underlined('=') || is_underlined('-')) {
            out.heading(if is_underlined('=') { 1 } else { 2 }, &line)?;
            lines.next();
        } else if let Some(title) = line.strip_prefix("# ") {
            out.heading(1, title)?;
        } else if !line.is_empty() {
            out.verbatim(&line, after_blank)?;
        }
        after_blank = line.is_empty();
    }
    Ok(())
}

fn cells(line: &str) -> Vec<String> {
    let line = line.trim().replace("\\|", "\0");
    let line = line.strip_prefix('|').unwrap_or(&line);
    line.strip_suffix('|').unwrap_or(line).splitn(1024, '|').map(|cell| cell.replace('\0', "|")).collect()
}

fn without_marks(mut line: &str) -> String {
    let mut kept = String::new();
    while let Some((before, image)) = line.split_once("![")
        && let Some((_, address)) = image.split_once("](")
        && let Some((_, after)) = address.split_once(')')
    {
        kept.push_str(before);
        line = after;
    }
    kept.push_str(line);
    // Stars that are not in pairs around words mark a footnote or rate a hotel.
    let parts = || kept.split("**");
    let is_bold = |part: &str| !part.is_empty() && part.trim() == part;
    if parts().count() % 2 == 1 && parts().skip(1).step_by(2).all(is_bold) { parts().collect() } else { kept }
}
