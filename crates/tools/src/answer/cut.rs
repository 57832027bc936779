//! Makes a result small enough for the model, leaving valid JSON.

use serde_json::{Value, json};

use super::verdict::{ONLY_REQUESTED, as_fields};
use super::{MAX_SHOWN_BYTES, Status};

const NOTE: &str = "The result was too long, so its lists and texts were cut short. There is more than is shown here.";
/// For the note and the fields beside it.
const WRAPPER_BYTES: usize = 512;
/// How much text and how many fields are kept for each item that a list keeps.
const CHARS_PER_ITEM: usize = 100;
const FIELDS_PER_ITEM: usize = 20;
/// They say what happened, so they outlast other fields.
const KEPT_FIELDS: [&str; 6] = ["success", "outcome", "message", "error", "instruction", MORE];
const MORE: &str = "more_results";
const MOST_LISTS_NAMED: usize = 8;

/// Says which lists were cut, or the model would take five slots for all that there are.
pub fn limit_lists(mut shown: Value, limit: usize) -> Value {
    let mut cut = Vec::new();
    cut_lists(&mut shown, "the result", limit, &mut cut);
    if cut.is_empty() {
        return shown;
    }
    let mut fields = as_fields(shown);
    fields.insert(MORE.into(), format!("Only the first {limit} items of a list are shown: {}.", cut.join("; ")).into());
    fields.into()
}

fn cut_lists(value: &mut Value, name: &str, limit: usize, cut: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            if items.len() > limit && cut.len() < MOST_LISTS_NAMED {
                cut.push(format!("{name} has {}", items.len()));
            }
            items.truncate(limit);
            items.iter_mut().for_each(|item| cut_lists(item, name, limit, cut));
        }
        Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| cut_lists(field, name, limit, cut)),
        _ => {}
    }
}

pub fn fit(shown: Value, status: Status) -> String {
    let whole = shown.to_string();
    if whole.len() <= MAX_SHOWN_BYTES {
        return whole;
    }
    // Escaping text that is already JSON at most doubles it.
    let excerpt = || whole.get(..whole.floor_char_boundary((MAX_SHOWN_BYTES - WRAPPER_BYTES) / 2)).into();
    let result = shrink(shown, MAX_SHOWN_BYTES - WRAPPER_BYTES).unwrap_or_else(excerpt);
    match status {
        Status::Unknown => json!({ "outcome": "unknown", "truncated": true, "note": NOTE, "result": result }),
        Status::Pending => json!({
            "outcome": "pending", "instruction": ONLY_REQUESTED, "truncated": true, "note": NOTE, "result": result,
        }),
        _ => json!({ "success": status == Status::Succeeded, "truncated": true, "note": NOTE, "result": result }),
    }
    .to_string()
}

/// The value with as much left in each list, text and object as fits. `None` if not even one item of each does.
pub fn shrink(value: Value, max_bytes: usize) -> Option<Value> {
    let fits = |value: &Value| value.to_string().len() <= max_bytes;
    if fits(&value) {
        return Some(value);
    }
    let (mut fitting, mut too_many, mut best) = (0, max_bytes, None);
    while fitting + 1 < too_many {
        // Doubling from below keeps each trial near the size that fits, whatever the value's own size.
        let items = (fitting * 2 + 1).min(fitting.midpoint(too_many));
        match Some(pruned(&value, items)).filter(fits) {
            Some(trial) => (fitting, best) = (items, Some(trial)),
            None => too_many = items,
        }
    }
    best
}

fn pruned(value: &Value, items: usize) -> Value {
    match value {
        Value::Array(list) => list.iter().take(items).map(|item| pruned(item, items)).collect(),
        Value::Object(fields) => {
            let kept = fields.iter().enumerate();
            let kept = kept
                .filter(|(index, (key, _))| *index < items * FIELDS_PER_ITEM || KEPT_FIELDS.contains(&key.as_str()));
            kept.map(|(_, (key, field))| (key.clone(), pruned(field, items))).collect()
        }
        Value::String(text) => match text.char_indices().nth(items * CHARS_PER_ITEM) {
            Some((end, _)) => format!("{}…", text.get(..end).unwrap_or_default()).into(),
            None => value.clone(),
        },
        other => other.clone(),
    }
}
