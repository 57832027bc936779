//! What each of a font's codes says, and how wide it is.

use std::collections::BTreeMap;

use lopdf::{Dictionary, Document, Object, Stream, dictionary};

use super::unicode_map::UnicodeMap;
use super::{refusal, standard_widths};
use crate::Refusal;

const MAX_MAP_BYTES: usize = 2 << 20;

pub struct Font {
    map: UnicodeMap,
    /// What a simple font's encoding says, for the codes that its map lacks.
    texts: BTreeMap<u16, String>,
    codes_are_unicode: bool,
    pub map_bytes: usize,
    /// The last code and the width of each range, by its first code.
    widths: BTreeMap<u16, (u16, f32)>,
    default_width: Option<f32>,
    /// From the units of its widths to its size.
    scale: f32,
    name: String,
    is_symbols: bool,
    pub code_bytes: usize,
    pub bold: bool,
    pub italic: bool,
}

pub fn get<'a>(document: &'a Document, dictionary: &'a Dictionary, key: &[u8]) -> Option<&'a Object> {
    dictionary.get_deref(key, document).ok()
}

pub fn number(document: &Document, object: &Object) -> Option<f32> {
    document.dereference(object).ok()?.1.as_float().ok().filter(|number| number.is_finite())
}

pub fn array<'a>(document: &'a Document, dictionary: &'a Dictionary, key: &[u8]) -> &'a [Object] {
    get(document, dictionary, key).and_then(|object| object.as_array().ok()).map_or(&[], Vec::as_slice)
}

impl Font {
    pub fn new(document: &Document, font: &Dictionary) -> Result<Self, Refusal> {
        let descendant = array(document, font, b"DescendantFonts").first();
        let descendant = descendant.and_then(|object| document.dereference(object).ok()?.1.as_dict().ok());
        let metrics = descendant.unwrap_or(font);
        let descriptor = get(document, metrics, b"FontDescriptor").and_then(|object| object.as_dict().ok());
        let described = |key: &[u8]| descriptor.and_then(|descriptor| get(document, descriptor, key));
        let described_number = |key: &[u8]| described(key).and_then(|object| number(document, object));
        let name = get(document, font, b"BaseFont").or(described(b"FontName")).and_then(|name| name.as_name().ok());
        let name = String::from_utf8_lossy(name.unwrap_or_default()).to_lowercase();

        let map = get(document, font, b"ToUnicode").and_then(|map| map.as_stream().ok());
        let map = match map.map(|map| map.get_plain_content_with_limit(MAX_MAP_BYTES).map_err(refusal)) {
            Some(Err(refusal @ Refusal::TooLarge(_))) => return Err(refusal),
            map => map.and_then(Result::ok).unwrap_or_default(),
        };
        let encoding = get(document, font, b"Encoding");
        let own_encoding = encoding.and_then(|encoding| encoding.as_dict().ok());
        let base = own_encoding.map_or(encoding, |encoding| get(document, encoding, b"BaseEncoding"));
        let base = base.and_then(|base| base.as_name().ok());
        let mut texts = BTreeMap::new();
        if descendant.is_none() {
            texts = base_encoding(document, base.unwrap_or(b"StandardEncoding"));
            if let Some(program) = described(b"FontFile")
                .and_then(|program| program.as_stream().ok())
                .filter(|_| base.is_none() && map.is_empty())
            {
                texts.extend(built_in(document, program));
            }
            texts.extend(own_encoding.into_iter().flat_map(|encoding| differences(document, encoding)));
        }
        Ok(Font {
            map: UnicodeMap::parse(&map),
            texts,
            map_bytes: map.len(),
            codes_are_unicode: base
                .map(String::from_utf8_lossy)
                .is_some_and(|name| name.contains("UCS2") || name.contains("UTF16")),
            widths: if descendant.is_some() {
                composite_widths(document, metrics)
            } else {
                simple_widths(document, font)
            },
            default_width: descendant
                .map(|font| get(document, font, b"DW").and_then(|width| number(document, width)).unwrap_or(1000.0)),
            scale: array(document, font, b"FontMatrix")
                .first()
                .and_then(|scale| number(document, scale))
                .unwrap_or(0.001),
            code_bytes: if descendant.is_some() { 2 } else { 1 },
            bold: ["bold", "black", "heavy", "demi", "cmbx"].iter().any(|word| name.contains(word))
                || described_number(b"FontWeight").is_some_and(|weight| weight >= 600.0),
            italic: name.contains("italic") || name.contains("oblique"),
            is_symbols: name.contains("dingbats") || name.contains("wingdings"),
            name,
        })
    }

    /// The text of a code, and its width as a share of the font's size.
    pub fn glyph(&self, bytes: &[u8]) -> (String, f32) {
        let code = bytes.iter().fold(0, |code, &byte| code << 8 | u16::from(byte));
        let as_unicode = || char::from_u32(code.into()).filter(|_| self.codes_are_unicode).map(String::from);
        let text = self.map.get(code).or_else(|| self.texts.get(&code).cloned()).or_else(as_unicode);
        let mut text = text.filter(|text| !text.is_empty()).unwrap_or_else(|| char::REPLACEMENT_CHARACTER.into());
        if self.is_symbols {
            text = " ".to_owned();
        }
        let listed =
            self.widths.range(..=code).next_back().filter(|(_, (last, _))| code <= *last).map(|(_, (_, width))| *width);
        let standard = || standard_widths::width(&self.name, self.bold, text.chars().next().unwrap_or(' '));
        let width = listed.or(self.default_width).unwrap_or_else(standard) * self.scale;
        (text, width)
    }
}

fn simple_widths(document: &Document, font: &Dictionary) -> BTreeMap<u16, (u16, f32)> {
    let first = get(document, font, b"FirstChar").and_then(|first| number(document, first)).unwrap_or(0.0) as u16;
    let widths = (first..256).zip(array(document, font, b"Widths"));
    widths.filter_map(|(code, width)| Some((code, (code, number(document, width)?)))).collect()
}

fn composite_widths(document: &Document, font: &Dictionary) -> BTreeMap<u16, (u16, f32)> {
    let mut widths = BTreeMap::new();
    let mut items = array(document, font, b"W").iter().filter_map(|item| Some(document.dereference(item).ok()?.1));
    while let (Some(first), Some(next)) = (items.next().and_then(|first| number(document, first)), items.next()) {
        if let Ok(listed) = next.as_array() {
            let listed = (first as u16..=u16::MAX).zip(listed);
            widths.extend(listed.filter_map(|(code, width)| Some((code, (code, number(document, width)?)))));
        } else if let (Some(last), Some(width)) =
            (number(document, next), items.next().and_then(|width| number(document, width)))
        {
            widths.insert(first as u16, (last as u16, width));
        }
    }
    widths
}

fn base_encoding(document: &Document, name: &[u8]) -> BTreeMap<u16, String> {
    let font = dictionary! { "Type" => "Font", "Encoding" => Object::Name(name.to_vec()) };
    let Ok(encoding) = font.get_font_encoding(document) else { return BTreeMap::new() };
    (0..=255).filter_map(|code| Some((code.into(), encoding.bytes_to_string(&[code]).ok()?))).collect()
}

/// The library drops a whole encoding for one glyph name that it does not know, so it is asked a name at a time.
fn differences(document: &Document, encoding: &Dictionary) -> BTreeMap<u16, String> {
    let mut texts = BTreeMap::new();
    let mut code = 0_u16;
    for item in array(document, encoding, b"Differences").iter().take(512) {
        if let Ok(name) = item.as_name() {
            // As in `one.oldstyle` and `f_i`.
            let name = String::from_utf8_lossy(name);
            let parts = name.split('.').next().unwrap_or_default().split('_').take(4);
            texts.insert(
                code,
                parts.map(|part| text_of_name(document, part)).collect::<Option<String>>().unwrap_or_default(),
            );
            code = code.saturating_add(1);
        } else {
            code = number(document, item).unwrap_or(0.0) as u16;
        }
    }
    texts
}

/// A Type 1 font lists its own encoding, in lines such as `dup 12 /fi put`.
fn built_in(document: &Document, program: &Stream) -> BTreeMap<u16, String> {
    let program = program.get_plain_content_with_limit(MAX_MAP_BYTES).unwrap_or_default();
    let entry = |entry: &str| {
        let (code, rest) = entry.split_once('/')?;
        Some((code.trim().parse().ok()?, text_of_name(document, rest.split(' ').next()?)?))
    };
    String::from_utf8_lossy(&program[..program.len().min(16 << 10)]).split("dup ").filter_map(entry).collect()
}

fn text_of_name(document: &Document, name: &str) -> Option<String> {
    if let Some(character) = name.strip_prefix("uni").and_then(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?))
    {
        return Some(character.into());
    }
    let font =
        dictionary! { "Type" => "Font", "Encoding" => dictionary! { "Differences" => vec![1.into(), name.into()] } };
    font.get_font_encoding(document).ok()?.bytes_to_string(&[1]).ok().filter(|text| !text.is_empty())
}
