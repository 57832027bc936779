//! Which fields a type has, and which one a mistyped name was meant to be.

use recado_types::common::FieldError;
use serde::de::{self, DeserializeOwned, Visitor};

const MOST_REPORTED: usize = 10;
/// Starts each piece of advice.
pub const UNKNOWN: &str = "unknown field";

/// The names that serde would read, if `T` is a plain struct.
pub fn field_names<T: DeserializeOwned>() -> Option<&'static [&'static str]> {
    let mut names = None;
    let _ = T::deserialize(Probe(&mut names));
    names
}

pub fn unknown(given: &mut dyn Iterator<Item = &str>, known: &[&str]) -> Vec<FieldError> {
    let strangers = given.filter(|name| !known.contains(name)).take(MOST_REPORTED);
    strangers.map(|name| FieldError::new(name, advice(name, known))).collect()
}

pub fn advice(name: &str, known: &[&str]) -> String {
    match nearest(name, known) {
        Some(near) => format!("{UNKNOWN}; did you mean `{near}`?"),
        None if known.is_empty() => format!("{UNKNOWN}; none is taken here"),
        None => format!("{UNKNOWN}; the fields are {}", known.join(", ")),
    }
}

fn nearest<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let fold = |name: &str| name.chars().take(64).filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    let name = fold(name);
    let likeness = |candidate: &str| {
        let candidate = fold(candidate);
        // `prompt` for `system_prompt` is far by edits, and plain to a reader.
        let is_part = name.len() >= 3 && (candidate.contains(&name) || name.contains(&candidate));
        strsim::normalized_damerau_levenshtein(&name, &candidate).max(if is_part { 0.6 } else { 0.0 })
    };
    let scored = known.iter().rev().map(|candidate| (likeness(candidate), *candidate));
    scored.filter(|(score, _)| *score >= 0.6).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

struct Probe<'a>(&'a mut Option<&'static [&'static str]>);

impl<'de> de::Deserializer<'de> for Probe<'_> {
    type Error = de::value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom("only probing"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        *self.0 = Some(fields);
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
