//! A menu as reply buttons, as a list, or as numbered text when neither can hold it.

use std::collections::HashSet;

use recado_types::conversation::MenuOption;
use serde_json::{Value, json};

use crate::CHOICE_PREFIX;
use crate::text::length::{clip, units};

const MAX_BUTTONS: usize = 3;
const MAX_ROWS: usize = 10;
const MAX_BODY: usize = 1024;
const MAX_BUTTON_ID: usize = 256;
const MAX_BUTTON_TITLE: usize = 20;
const MAX_ROW_ID: usize = 200;
const MAX_ROW_TITLE: usize = 24;
const MAX_ROW_DESCRIPTION: usize = 72;
/// Opens a list whose button was given no label, in no language.
const DEFAULT_BUTTON: &str = "☰";

/// None when the body or the ids do not fit: unlike titles, they cannot be shortened without changing their meaning.
pub fn interactive(body: &str, button: &str, options: &[MenuOption]) -> Option<Value> {
    if body.trim().is_empty() || units(body) > MAX_BODY {
        return None;
    }
    // A model's choices often differ only at their ends, which a list's rows can show.
    let needs_room =
        |option: &MenuOption| option.id.starts_with(CHOICE_PREFIX) && units(&option.label) > MAX_BUTTON_TITLE;
    let (kind, action) = match options.len() {
        1..=MAX_BUTTONS if ids_fit(options, MAX_BUTTON_ID) && !options.iter().any(needs_room) => {
            ("button", buttons(options))
        }
        1..=MAX_ROWS if ids_fit(options, MAX_ROW_ID) => ("list", list(button, options)),
        _ => return None,
    };
    Some(json!({ "type": kind, "body": { "text": body }, "action": action }))
}

pub fn numbered(body: &str, options: &[MenuOption]) -> String {
    let lines: Vec<_> = options.iter().zip(1_usize..).map(|(option, n)| format!("{n}. {}", label(option))).collect();
    format!("{}\n\n{}", body.trim(), lines.join("\n")).trim().to_owned()
}

fn buttons(options: &[MenuOption]) -> Value {
    let replies = options.iter().zip(unique_titles(options, MAX_BUTTON_TITLE));
    let buttons =
        replies.map(|(option, title)| json!({ "type": "reply", "reply": { "id": option.id, "title": title } }));
    json!({ "buttons": buttons.collect::<Value>() })
}

fn list(button: &str, options: &[MenuOption]) -> Value {
    let rows = options.iter().zip(unique_titles(options, MAX_ROW_TITLE)).map(|(option, title)| {
        let mut row = json!({ "id": option.id, "title": title });
        let label = label(option);
        if units(&label) > MAX_ROW_TITLE {
            row["description"] = clip(&label, MAX_ROW_DESCRIPTION).into();
        }
        row
    });
    let button = clip(&one_line(button, DEFAULT_BUTTON), MAX_BUTTON_TITLE);
    json!({ "button": button, "sections": [{ "title": button, "rows": rows.collect::<Value>() }] })
}

fn ids_fit(options: &[MenuOption], limit: usize) -> bool {
    let mut seen = HashSet::new();
    options
        .iter()
        .all(|MenuOption { id, .. }| !id.is_empty() && id.trim() == id && units(id) <= limit && seen.insert(id))
}

/// Labels that differ only past the limit would be cut to one title, which Meta refuses.
fn unique_titles(options: &[MenuOption], limit: usize) -> Vec<String> {
    let mut titles = Vec::new();
    for label in options.iter().map(label) {
        let mut title = clip(&label, limit);
        let mut copy = 1;
        while titles.contains(&title) {
            copy += 1;
            let suffix = format!(" {copy}");
            title = clip(&label, limit - suffix.len()) + &suffix;
        }
        titles.push(title);
    }
    titles
}

fn label(MenuOption { id, label }: &MenuOption) -> String {
    one_line(label, id)
}

fn one_line(text: &str, if_blank: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    if words.is_empty() { if_blank.to_owned() } else { words.join(" ") }
}
