//! `{{placeholders}}` in texts that a tenant wrote.

use serde_json::Value;

/// The names in a text, in order.
pub fn names(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    _ = fill_text(text, &mut |name| Some(String::new()).inspect(|_| names.push(name)));
    names
}

/// In one pass, so that a value's own braces stay text. The error is a name that has no value.
pub fn fill_text<'a>(text: &'a str, value_of: &mut impl FnMut(&'a str) -> Option<String>) -> Result<String, String> {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, (name, after))) =
        rest.split_once("{{").and_then(|(before, inner)| Some((before, inner.split_once("}}")?)))
    {
        filled.extend([before, &value_of(name.trim()).ok_or(name)?]);
        rest = after;
    }
    Ok(filled + rest)
}

/// As `fill_text`, for every text in a document.
pub fn fill(document: &mut Value, value_of: &dyn Fn(&str) -> Option<String>) -> Result<(), String> {
    match document {
        Value::Array(items) => items.iter_mut().try_for_each(|item| fill(item, value_of)),
        Value::Object(fields) => fields.values_mut().try_for_each(|field| fill(field, value_of)),
        Value::String(text) => fill_text(text, &mut |name| value_of(name)).map(|filled| *text = filled),
        _ => Ok(()),
    }
}
