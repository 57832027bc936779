//! YAML 1.2, which OpenAPI names: `NO` is Norway, and `0800` keeps its zero.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy, Spanned};

use super::Node;
use crate::names::shorten;

/// A document that is sent as an object has the same limit.
const MAX_DEPTH: usize = 64;
const NO_BREAK_SPACE: char = '\u{a0}';
const CURLY_QUOTES: [&[char]; 2] = [&['“', '”', '„'], &['‘', '’']];

pub fn parse(text: &str, marks: &[&str]) -> Result<Node, String> {
    let text = &with_plain_spaces(text);
    // Aliases may repeat parts of the text, but only in proportion to it.
    let nodes = text.len() + 100_000;
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_nodes: nodes,
            max_events: 2 * nodes,
            max_total_scalar_bytes: 8 * nodes,
            max_depth: MAX_DEPTH,
            enforce_alias_anchor_ratio: false,
        },
        duplicate_keys: DuplicateKeyPolicy::PassThrough,
        strict_booleans: true,
        null_as_string: true,
        leading_zero_numbers_as_strings: true,
        allow_numeric_underscores: false,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        with_snippet: false,
    };
    let documents: Vec<Spanned<Parsed>> = serde_saphyr::from_str_multiple_with_options(text, options)
        .map_err(|error| format!("is not valid YAML: {}", shorten(&error.to_string(), 300)))?;
    let documents: Vec<_> = documents.into_iter().map(|document| node(document, text)).collect();
    if documents.iter().filter(|document| marks.iter().any(|mark| document.get(mark).is_some())).count() > 1 {
        return Err("holds several YAML documents: import one at a time".into());
    }
    // What a stray `---` has cut off still belongs to the document.
    let joined = documents.into_iter().reduce(|first, next| match (first, next) {
        (Node::Map(mut first), Node::Map(next)) => {
            first.extend(next);
            Node::Map(first)
        }
        (first @ Node::Map(_), Node::Null | Node::Text(_)) => first,
        (_, next) => next,
    });
    Ok(joined.unwrap_or_default())
}

/// Text from a web page has no-break spaces where YAML's structure needs plain ones.
fn with_plain_spaces(text: &str) -> String {
    let mut is_structure = true;
    let plain = |c: char| {
        let c = if is_structure && c == NO_BREAK_SPACE { ' ' } else { c };
        is_structure = matches!(c, '\n' | '\r' | ':' | ',' | '[' | '{') || (is_structure && matches!(c, ' ' | '-'));
        c
    };
    text.chars().map(plain).collect()
}

fn node(parsed: Spanned<Parsed>, text: &str) -> Node {
    let span = parsed.defined.span();
    let range =
        span.byte_offset().zip(span.byte_len()).map(|(start, length)| start as usize..(start + length) as usize);
    let spelling = range.and_then(|range| text.get(range)).unwrap_or_default();
    match parsed.value {
        Parsed::Null => Node::Null,
        Parsed::Text(own) if own == spelling => Node::Text(without_curly_quotes(own.trim_end()).into()),
        Parsed::Text(own) => Node::Text(own),
        Parsed::Literal(value) if spelling.is_empty() || *value.to_string() == *spelling => (*value).into(),
        Parsed::Literal(value) => Node::Spelled(Box::new((*value, spelling.into()))),
        Parsed::List(items) => Node::List(items.into_iter().map(|item| node(item, text)).collect()),
        Parsed::Map(entries) => Node::Map(
            entries.into_iter().map(|(key, value)| (without_curly_quotes(&key).into(), node(value, text))).collect(),
        ),
    }
}

/// To YAML they are letters like any other.
fn without_curly_quotes(text: &str) -> &str {
    let inside =
        |quotes: &[char]| text.strip_prefix(quotes)?.strip_suffix(quotes).filter(|rest| !rest.contains(quotes));
    CURLY_QUOTES.into_iter().find_map(inside).unwrap_or(text)
}

/// Each value knows its place in the text, since only there is `1.10` more than `1.1`.
enum Parsed {
    Null,
    Literal(Box<Value>),
    Text(String),
    List(Vec<Spanned<Parsed>>),
    Map(Vec<(String, Spanned<Parsed>)>),
}

impl Parsed {
    fn literal<E>(value: impl Into<Value>) -> Result<Self, E> {
        Ok(Self::Literal(Box::new(value.into())))
    }
}

impl<'de> Deserialize<'de> for Parsed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Parsed;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value that JSON can hold")
    }

    fn visit_unit<E>(self) -> Result<Parsed, E> {
        Ok(Parsed::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Parsed, E> {
        Parsed::literal(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<Parsed, E> {
        Parsed::literal(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<Parsed, E> {
        Parsed::literal(value)
    }

    fn visit_i128<E>(self, value: i128) -> Result<Parsed, E> {
        Parsed::literal(serde_json::Number::from_i128(value))
    }

    fn visit_u128<E>(self, value: u128) -> Result<Parsed, E> {
        Parsed::literal(serde_json::Number::from_u128(value))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Parsed, E> {
        Parsed::literal(value)
    }

    fn visit_str<E>(self, text: &str) -> Result<Parsed, E> {
        Ok(Parsed::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Parsed, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Parsed::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Parsed, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Parsed::Map)
    }
}
