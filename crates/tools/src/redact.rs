//! Keeps secrets out of whatever an endpoint echoes.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};
use recado_config::mask::{MASK, SHORTEST_MASKED_ANYWHERE};
use serde_json::Value;

/// As deep as a URL, quoted in JSON, quoted in a page.
const ESCAPE_LAYERS: usize = 3;
const LONGEST_ENTITY: usize = 10;

pub struct Redactor {
    /// `None` if it could not be built, and then nothing is let through.
    spellings: Option<AhoCorasick>,
}

impl Redactor {
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a str>) -> Self {
        let secrets = secrets.into_iter().flat_map(|secret| {
            // `Bearer abc` may come back as just `abc`.
            let after_scheme = secret.trim().split_once(' ').filter(|(scheme, _)| is_auth_scheme(scheme));
            [Some(secret.trim()), after_scheme.map(|(_, credential)| credential.trim())]
        });
        let secrets: BTreeSet<_> = secrets.flatten().filter(|secret| !secret.is_empty()).collect();
        let spellings = secrets.into_iter().flat_map(spellings);
        // The cheapest kind to build: it is built for each call and searches little.
        Self { spellings: AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(spellings).ok() }
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let Some(spellings) = &self.spellings else { return MASK.into() };
        let mut found: Vec<Range<usize>> = Vec::new();
        let mut layer = Some(Layer { bytes: fold(text.as_bytes()), origins: None });
        for depth in 0..=ESCAPE_LAYERS {
            let Some(current) = layer else { break };
            for hit in spellings.find_overlapping_iter(&current.bytes) {
                if hit.len() < SHORTEST_MASKED_ANYWHERE && !is_word(&current.bytes, hit.range()) {
                    continue;
                }
                let hit = current.origin(hit.start())..current.origin(hit.end());
                match found.last_mut() {
                    Some(last) if hit.start < last.end && last.start < hit.end => {
                        *last = last.start.min(hit.start)..last.end.max(hit.end);
                    }
                    _ => found.push(hit),
                }
            }
            layer = if depth < ESCAPE_LAYERS { current.unescaped() } else { None };
        }
        if found.is_empty() {
            return text.into();
        }
        found.sort_by_key(|hit| hit.start);
        let (mut redacted, mut done) = (String::new(), 0);
        for hit in found {
            if hit.start >= done {
                redacted.push_str(text.get(done..hit.start).unwrap_or_default());
                redacted.push_str(MASK);
            }
            done = done.max(hit.end);
        }
        (redacted + text.get(done..).unwrap_or_default()).into()
    }

    /// Strings, keys and numbers alike. A short number is more likely an id or a count than an echo, and stays.
    pub fn value(&self, value: Value) -> Value {
        let redacted = |text: &str| match self.text(text) {
            Cow::Owned(redacted) => Some(redacted),
            Cow::Borrowed(same) => (same != text).then(|| same.to_owned()),
        };
        match value {
            Value::String(text) => redacted(&text).unwrap_or(text).into(),
            Value::Number(number) if number.as_str().len() >= SHORTEST_MASKED_ANYWHERE => {
                redacted(number.as_str()).map_or(Value::Number(number), Value::from)
            }
            Value::Array(items) => items.into_iter().map(|item| self.value(item)).collect(),
            Value::Object(fields) => {
                fields.into_iter().map(|(key, field)| (redacted(&key).unwrap_or(key), self.value(field))).collect()
            }
            other => other,
        }
    }
}

pub(crate) fn is_auth_scheme(word: &str) -> bool {
    ["bearer", "basic", "token", "apikey", "key"].iter().any(|scheme| word.eq_ignore_ascii_case(scheme))
}

fn spellings(secret: &str) -> Vec<Vec<u8>> {
    let plain = Layer { bytes: fold(secret.as_bytes()), origins: None };
    // A secret that itself looks escaped is unescaped along with the text around it.
    let layers = std::iter::successors(Some(plain), Layer::unescaped).take(ESCAPE_LAYERS + 1);
    let mut spellings: Vec<_> = layers.map(|layer| layer.bytes).collect();
    // As a host name carries it.
    spellings.push(fold(secret.to_lowercase().as_bytes()));
    for shift in 0..3_usize {
        // Only the characters that depend on the secret alone, wherever it starts in the encoded bytes.
        let shifted = [vec![0; shift].as_slice(), secret.as_bytes()].concat();
        let own = (shift * 8).div_ceil(6)..shifted.len() * 8 / 6;
        for encoded in [BASE64_STANDARD_NO_PAD.encode(&shifted), BASE64_URL_SAFE_NO_PAD.encode(&shifted)] {
            spellings.extend(encoded.as_bytes().get(own.clone()).map(fold));
        }
    }
    spellings.retain(|spelling| spelling.len() >= SHORTEST_MASKED_ANYWHERE || *spelling == fold(secret.as_bytes()));
    spellings.dedup();
    spellings
}

/// Whether a match stands alone, and is not part of a word, a date, a time or an amount.
fn is_word(bytes: &[u8], hit: Range<usize>) -> bool {
    /// Two characters.
    const REACH: usize = 8;
    let part = |range: Range<usize>| String::from_utf8_lossy(bytes.get(range).unwrap_or_default());
    let is_number = part(hit.clone()).bytes().all(|byte| byte.is_ascii_digit());
    let goes_on = |neighbours: &mut dyn Iterator<Item = char>| match neighbours.next() {
        Some(':' | '-' | '.' | ',') => is_number && neighbours.next().is_some_and(|next| next.is_ascii_digit()),
        next => next.is_some_and(char::is_alphanumeric),
    };
    !goes_on(&mut part(hit.start.saturating_sub(REACH)..hit.start).chars().rev())
        && !goes_on(&mut part(hit.end..bytes.len().min(hit.end + REACH)).chars())
}

/// Forms write a space as `+`.
fn fold(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect()
}

/// The text with some layers of escaping undone. Encoders differ in what they escape, so undoing beats guessing.
struct Layer {
    bytes: Vec<u8>,
    /// Where in the text each byte, and the end, came from. `None` for the text itself.
    origins: Option<Vec<usize>>,
}

impl Layer {
    fn origin(&self, index: usize) -> usize {
        self.origins.as_ref().and_then(|origins| origins.get(index).copied()).unwrap_or(index)
    }

    /// `None` if nothing is escaped.
    fn unescaped(&self) -> Option<Self> {
        self.bytes.iter().find(|byte| b"%\\&".contains(byte))?;
        let (mut bytes, mut origins, mut at) = (Vec::new(), Vec::new(), 0);
        while let Some(rest @ [first, ..]) = self.bytes.get(at..) {
            let escape = unescape(rest);
            match &escape {
                Some((_, plain)) => bytes.extend(fold(plain)),
                None => bytes.push(*first),
            }
            origins.resize(bytes.len(), self.origin(at));
            at += escape.map_or(1, |(length, _)| length);
        }
        origins.push(self.origin(at));
        (bytes != self.bytes).then_some(Self { bytes, origins: Some(origins) })
    }
}

/// The length and meaning of the URL, JSON or HTML escape that the bytes start with.
fn unescape(bytes: &[u8]) -> Option<(usize, Vec<u8>)> {
    match bytes {
        [b'%', high, low, ..] => {
            let digit = |byte: &u8| char::from(*byte).to_digit(16);
            Some((3, vec![u8::try_from(digit(high)? * 16 + digit(low)?).ok()?]))
        }
        [b'\\', kind, ..] => (if *kind == b'u' { [6, 12] } else { [2, 2] }).into_iter().find_map(|length| {
            let plain: String = serde_json::from_slice(&[b"\"", bytes.get(..length)?, b"\""].concat()).ok()?;
            Some((length, plain.into_bytes()))
        }),
        [b'&', ..] => {
            let length = bytes.iter().take(LONGEST_ENTITY).position(|&byte| byte == b';')? + 1;
            let entity =
                std::str::from_utf8(bytes.get(..length)?).ok().filter(|entity| entity.rfind('&') == Some(0))?;
            let plain = html_escape::decode_html_entities(entity);
            (plain != entity).then(|| (length, plain.as_bytes().to_vec()))
        }
        _ => None,
    }
}
