//! For an agent of somebody's own: calls its first tool with what the message holds, and reads the result out.

use serde_json::{Number, Value, json};

use super::wish::Wish;
use super::{Move, Talk, list, read_out, text};

pub fn next(talk: &Talk, tool: &Value) -> Move {
    let Some((_, result)) = talk.results.last() else {
        return Move::Call(text(&tool["name"]).into(), required_fields(&tool["parameters"], &talk.written));
    };
    let found = read_out(result);
    match result["message"].is_string() {
        true => Move::Say(found),
        false => talk.say(format!("Here is what I found. {found}"), format!("Esto es lo que encontré. {found}")),
    }
}

fn required_fields(schema: &Value, written: &str) -> Value {
    let names = list(&schema["required"]).iter().map(text);
    names.map(|name| (name, value(&schema["properties"][name], written))).collect()
}

/// The choice that is named, the first number, an item for each part of a list, or else the last word.
fn value(schema: &Value, written: &str) -> Value {
    let wish = Wish::read(written, None);
    let is_named = |choice: &&Value| wish.says(&Wish::read(text(choice), None).words.join(" "));
    let found = match text(&schema["type"]) {
        "object" => Some(required_fields(schema, written)),
        "array" => Some(parts(written).map(|part| value(&schema["items"], part)).collect()),
        "integer" | "number" => written.split_whitespace().find_map(number).map(Value::Number),
        _ => list(&schema["enum"]).iter().find(is_named).cloned(),
    };
    found.unwrap_or_else(|| json!(wish.words.last()))
}

fn parts(written: &str) -> impl Iterator<Item = &str> {
    written.split(" and ").flat_map(|part| part.split(" y "))
}

fn number(word: &str) -> Option<Number> {
    word.trim_matches(|letter: char| !letter.is_alphanumeric()).parse().ok()
}
