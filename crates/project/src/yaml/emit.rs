//! A JSON value as YAML that reads back the same.

use serde_json::Value;

pub fn to_text(value: &Value) -> String {
    lines(value).into_iter().map(|line| line + "\n").collect()
}

fn lines(value: &Value) -> Vec<String> {
    let below = |value, first: &'static str| {
        lines(value)
            .into_iter()
            .enumerate()
            .map(move |(at, line)| format!("{}{line}", if at == 0 { first } else { "  " }))
    };
    match value {
        Value::Array(items) if !items.is_empty() => items.iter().flat_map(|item| below(item, "- ")).collect(),
        Value::Object(fields) if !fields.is_empty() => {
            let field = |(key, field): (&String, _)| match is_block(field) {
                true => [format!("{}:", text(key))].into_iter().chain(below(field, "  ")).collect(),
                false => vec![format!("{}: {}", text(key), lines(field).concat())],
            };
            fields.iter().flat_map(field).collect()
        }
        Value::String(string) => vec![text(string)],
        other => vec![other.to_string()],
    }
}

fn is_block(value: &Value) -> bool {
    value.as_array().is_some_and(|items| !items.is_empty())
        || value.as_object().is_some_and(|fields| !fields.is_empty())
}

/// Unquoted only when that is plainly safe. A JSON string is a YAML string, once what YAML cannot print is escaped.
fn text(text: &str) -> String {
    let is_safe = text.starts_with(|c: char| c.is_alphabetic() || c == '$' || c == '/')
        && text.chars().all(|c| c.is_alphanumeric() || " _-./@:,?!¿¡'()${}".contains(c))
        && !text.contains(": ")
        && !text.ends_with([' ', ':'])
        && super::parse::plain(text).is_string();
    if is_safe {
        return text.to_owned();
    }
    let is_unprintable =
        |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let escaped = |c: char| if is_unprintable(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    Value::from(text).to_string().chars().map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::{Value, json};

    fn text() -> impl Strategy<Value = String> {
        prop_oneof![
            "(?s).{0,12}",
            "[-a-c01 :#,'\"{}$<&*!|>%@~\n]{0,6}",
            "null|true|1e3|0\\.50|\\+34600|<<|---|\\.\\.\\."
        ]
    }

    fn value() -> impl Strategy<Value = Value> {
        let numbers = "-?(0|[1-9][0-9]{0,30})(\\.[0-9]{1,4})?".prop_map(|digits| digits.parse().unwrap());
        let scalar =
            prop_oneof![Just(Value::Null), any::<bool>().prop_map(Value::from), text().prop_map(Value::from), numbers];
        scalar.prop_recursive(4, 32, 4, |inner| {
            let (list, fields) =
                (prop::collection::vec(inner.clone(), 0..4), prop::collection::vec((text(), inner), 0..4));
            prop_oneof![list.prop_map(Value::from), fields.prop_map(Value::from_iter)]
        })
    }

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

        #[test]
        fn what_is_written_reads_back_the_same(key in text(), value in value()) {
            let document = json!({key: value});
            let written = super::to_text(&document);
            prop_assert_eq!(crate::yaml::parse::parse(&written).map(|(read, _)| read), Ok(document), "{}", written);
        }
    }
}
