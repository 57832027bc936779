//! Values that the document fixes, so that the model is not asked for them.

use recado_tools::draft::is_credential;
use serde_json::{Map, Value};

use crate::document::{fields, items};
use crate::names::{in_words, shorten};

const MAX_DESCRIPTION_CHARS: usize = 600;
const MAX_VALUE_BYTES: usize = 200;
/// What follows one of these is the value, if it looks like one.
const CUES: [&str; 9] = [
    "must be set to ",
    "should be set to ",
    "must always be ",
    "must equal ",
    "set this to ",
    "set it to ",
    "set to ",
    "always ",
    "must be ",
];
/// A header with one of these words in its name holds a record's version, and not the API's.
const RECORD_WORDS: [&str; 12] =
    ["if", "match", "expected", "current", "resource", "entity", "object", "record", "row", "document", "item", "lock"];
/// A header with one of these words in its name differs by call or by customer, whatever default it has.
const VARYING_WORDS: [&str; 12] = [
    "timestamp",
    "date",
    "time",
    "nonce",
    "correlation",
    "request",
    "trace",
    "idempotency",
    "customer",
    "user",
    "phone",
    "email",
];

/// A parameter, with its schema as it was copied.
pub struct Candidate<'a> {
    pub name: &'a str,
    pub place: &'a str,
    pub required: bool,
    pub schema: &'a Map<String, Value>,
    /// As the document has them: the parameter, then its schema.
    pub written: [&'a Value; 2],
}

pub struct Constant {
    pub text: String,
    /// Where it was found, unless it is the only value allowed.
    pub taken_from: Option<&'static str>,
}

impl Candidate<'_> {
    pub fn constant(&self) -> Option<Constant> {
        // Leaving out an optional filter or flag means something. Leaving out a version means some other API.
        if !self.required && !self.is_api_version() {
            return None;
        }
        let of_items = self.schema.get("items").and_then(Value::as_object);
        let (text, taken_from) = match allowed(of_items.unwrap_or(self.schema)).as_slice() {
            [] => self.suggested()?,
            [only] => (text_of(only)?, None),
            several if self.is_media_type() => {
                (several.iter().filter_map(|one| text_of(one)).find(|one| one.contains("json"))?, None)
            }
            _ if self.is_api_version() => (text_of(self.schema.get("default")?)?, Some("default")),
            _ => return None,
        };
        self.can_hold(&text).then_some(Constant { text, taken_from })
    }

    /// Whether the model should not have to fill it, even if no constant was found or can be written.
    pub fn should_be_fixed(&self) -> bool {
        self.required && (self.is_api_version() || allowed(self.schema).len() == 1)
    }

    fn is_api_version(&self) -> bool {
        let name = self.name.to_ascii_lowercase();
        name.replace(['-', '_', '.'], "").ends_with("apiversion")
            || (self.place == "header" && name.ends_with("version") && !self.has_word(&RECORD_WORDS))
    }

    fn has_word(&self, words: &[&str]) -> bool {
        in_words(self.name).split(' ').any(|word| words.iter().any(|one| one.eq_ignore_ascii_case(word)))
    }

    fn is_media_type(&self) -> bool {
        self.place == "header" && ["accept", "content-type"].iter().any(|name| name.eq_ignore_ascii_case(self.name))
    }

    fn suggested(&self) -> Option<(String, Option<&'static str>)> {
        let is_protocol = self.is_api_version() || self.is_media_type();
        let description = self.schema.get("description").and_then(Value::as_str).unwrap_or_default();
        let description = &shorten(description, MAX_DESCRIPTION_CHARS);
        let may_be_told = is_protocol || (self.place == "header" && !self.has_word(&VARYING_WORDS));
        let told = may_be_told.then(|| demanded(description, is_protocol)).flatten();
        let default = self.schema.get("default").filter(|_| may_be_told).and_then(text_of);
        // Any other example is someone else's id or date, and an optional version is right without one.
        let may_guess = is_protocol && self.required;
        let example = self.written.into_iter().flat_map(examples).find_map(text_of).filter(|_| may_guess);
        let mentioned = (may_guess && self.is_api_version()).then(|| lone_version(description)).flatten();
        // Postman exports `<string>` where it knows no value.
        let is_value = |text: &String| !text.is_empty() && !text.contains(['<', '{']);
        let found = [(told, "description"), (default, "default"), (example, "example"), (mentioned, "description")];
        found.into_iter().find_map(|(text, source)| Some((text.filter(is_value)?, Some(source))))
    }

    fn can_hold(&self, text: &str) -> bool {
        is_plain_text(text)
            && match self.place {
                "path" => !matches!(text, "" | "." | ".."),
                // One that looks like a credential would become a secret of its tool, and an import stores none.
                "header" => text == text.trim() && !is_credential(self.name, text),
                _ => true,
            }
    }
}

/// The one value of a required property, if a template can hold it.
pub fn of_property(schema: &Map<String, Value>) -> Option<Value> {
    let is_null = |one: &Value| one["type"] == "null" || items(&one["enum"]).contains(&Value::Null);
    let whole = Value::from(schema.clone());
    // In a body, null is a second value.
    let may_be_null = is_null(&whole) || items(&whole["anyOf"]).iter().any(is_null);
    match allowed(schema).as_slice() {
        [only] if !may_be_null && only.as_str().is_none_or(is_plain_text) => Some((*only).clone()),
        _ => None,
    }
}

/// The listed values, less null. Empty if any value will do.
fn allowed(schema: &Map<String, Value>) -> Vec<&Value> {
    let alternatives = schema.get("anyOf").map_or(&[][..], items).iter().filter(|one| one["type"] != "null");
    let lists: Option<Vec<_>> = match schema.get("enum") {
        Some(listed) => Some(vec![listed]),
        None => alternatives.map(|one| one.get("enum")).collect(),
    };
    let mut values: Vec<_> = lists.into_iter().flatten().flat_map(items).filter(|value| !value.is_null()).collect();
    values.dedup();
    values
}

fn examples(written: &Value) -> impl Iterator<Item = &Value> {
    let named = fields(&written["examples"]).next().map(|(_, example)| &example["value"]);
    [&written["example"], &written["x-example"], &written["examples"][0]].into_iter().chain(named)
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => (text.len() <= MAX_VALUE_BYTES).then(|| text.clone()),
        Value::Number(number) => (number.as_str().len() <= MAX_VALUE_BYTES).then(|| number.to_string()),
        Value::Bool(flag) => Some(flag.to_string()),
        _ => None,
    }
}

/// A document must not be able to write a placeholder, such as one of a secret.
fn is_plain_text(text: &str) -> bool {
    !text.contains("{{") && !text.contains(char::is_control)
}

/// The value in "Must be set to 2024-08-13." Anything that may be a format, a bound or one of several is not taken.
fn demanded(description: &str, is_protocol: bool) -> Option<String> {
    let lower = description.to_ascii_lowercase();
    CUES.into_iter().find_map(|cue| {
        let (before, _) = lower.split_once(cue)?;
        let sentence = before.rsplit(['.', '\n']).next().unwrap_or_default();
        let is_conditional = sentence.split_whitespace().any(|word| matches!(word, "if" | "when" | "unless" | "not"));
        let rest = description.get(before.len() + cue.len()..)?.trim_start_matches('*');
        let (value, after, is_quoted) = match rest.chars().next().filter(|c| "`\"'".contains(*c)) {
            Some(quote) => rest[1..].split_once(quote).map(|(value, after)| (value, after, true))?,
            None => {
                let value = rest.split_whitespace().next()?.trim_end_matches(['.', ',', ';', ')', '*']);
                (value, rest.strip_prefix(value)?, false)
            }
        };
        let after = after.trim_start_matches(['*', ' ']);
        let ends_sentence = after.is_empty() || after.starts_with(['.', '\n']);
        let is_one = ends_sentence || (is_protocol && !after.starts_with([',', '/', '|']) && !after.starts_with("or "));
        let looks_right = match is_protocol {
            true => is_version(value) || value.starts_with("application/"),
            false if is_quoted => !value.to_ascii_lowercase().contains("yyyy"),
            false => {
                cue.ends_with(" to ") && !value.chars().all(char::is_lowercase) || matches!(value, "true" | "false")
            }
        };
        (is_one && looks_right && !is_conditional && !value.contains(['<', '{', '['])).then(|| value.to_owned())
    })
}

/// The version that a description names, if it names only one.
fn lone_version(description: &str) -> Option<String> {
    let words = description.split(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c));
    let is_more_than_a_number = |word: &&str| word.contains(['.', '-', 'v']);
    let mut versions =
        words.map(|word| word.trim_matches('.')).filter(|word| is_version(word)).filter(is_more_than_a_number);
    let first = versions.next()?;
    versions.all(|other| other == first).then(|| first.into())
}

fn is_version(word: &str) -> bool {
    word.trim_start_matches(['v', 'V']).starts_with(|c: char| c.is_ascii_digit())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || ".-_".contains(c))
}
