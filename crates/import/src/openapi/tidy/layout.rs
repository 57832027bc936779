//! Puts what was written in a plainer or an older layout where OpenAPI 3 has it.

use super::grammar::{Part, is_same_word};
use super::scalars::{self, format_named, type_named};
use crate::text::Node;

pub type Entries = Vec<(String, Node)>;

/// The fields of a part. Gives back what cannot be one.
pub fn fields(part: Part, node: Node) -> Result<Entries, Node> {
    let only = |key: &str, node| Ok(vec![(key.to_owned(), node)]);
    let entries = match (part, node) {
        (_, Node::Map(entries)) => Ok(entries),
        (Part::Server, url @ Node::Text(_)) => only("url", url),
        (Part::Variable, value) if value.spelling().is_some() => only("default", value),
        (_, Node::Text(text)) if text.starts_with("#/") => only("$ref", Node::Text(text)),
        (Part::Schema, Node::Text(text)) if type_named(&text).is_some() => only("type", Node::Text(text)),
        (Part::Media, Node::Null) => Ok(Vec::new()),
        // PHP writes an empty object so.
        (_, Node::List(items)) if items.is_empty() => Ok(Vec::new()),
        // A dash too many.
        (_, Node::List(mut items)) if matches!(items.as_slice(), [Node::Map(_)]) => fields(part, items.remove(0)),
        (_, other) => Err(other),
    }?;
    Ok(match part {
        Part::Parameter | Part::Media => with_schema(part, entries),
        Part::Body => with_content(entries),
        Part::Schema => with_format(entries),
        _ => entries,
    })
}

/// The items of a list, which may have been written as its one item, or by name.
pub fn items(part: Part, node: Node) -> Vec<Node> {
    let is_named = |entries: &Entries| entries.iter().all(|(_, item)| item.get("in").or(item.get("$ref")).is_some());
    match node {
        Node::List(items) => items.into_iter().filter(|item| *item != Node::Null).collect(),
        Node::Map(entries) if part == Part::Parameter && is_named(&entries) => entries.into_iter().map(named).collect(),
        one => vec![one],
    }
}

/// Parts by their names, which may have been written as a list. Gives back what is neither.
pub fn by_name(node: Node) -> Result<Entries, Node> {
    let is_entry = |item: &Node| matches!(item, Node::Map(one) if matches!(one.as_slice(), [(_, Node::Map(_))]));
    match node {
        Node::Map(entries) => Ok(entries),
        Node::List(items) if items.iter().all(is_entry) => Ok(items.into_iter().flat_map(by_name).flatten().collect()),
        other => Err(other),
    }
}

/// `pets/:id` and `/pets/<id>` are `/pets/{id}`.
pub fn path(written: &str) -> String {
    let is_name = |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    let segment = |segment: &str| {
        let between = |open, close| segment.strip_prefix(open)?.strip_suffix(close).map(str::trim);
        let typed = between('<', '>').and_then(|inside| inside.rsplit(':').next());
        let name = segment.strip_prefix(':').or(typed).or(between('{', '}')).filter(is_name);
        name.map_or(segment.to_owned(), |name| format!("{{{name}}}"))
    };
    let segments = written.strip_prefix('/').unwrap_or(written).split('/');
    format!("/{}", segments.map(segment).collect::<Vec<_>>().join("/"))
}

fn named((name, mut item): (String, Node)) -> Node {
    let lacks_name = item.get("name").or(item.get("$ref")).is_none();
    if let Node::Map(entries) = &mut item {
        entries.extend(lacks_name.then(|| ("name".into(), Node::Text(name))));
    }
    item
}

/// Swagger 2.0 has a parameter's `type` and the like beside its name, and people write them so in any version.
fn with_schema(part: Part, entries: Entries) -> Entries {
    let is_of_schema = |key: &str| part.field(key).is_none() && Part::Schema.field(key).is_some();
    // Beside `in: body`, a `type` may as well be that of one of the body's fields.
    let is_body = entries.iter().any(|(key, place)| {
        is_same_word(key, "in") && scalars::name(place).is_some_and(|place| is_same_word(place, "body"))
    });
    let (mut lifted, mut own): (Entries, Entries) = entries.into_iter().partition(|(key, _)| is_of_schema(key));
    let at = own.iter().position(|(key, _)| part.field(key).is_some_and(|(name, _)| name == "schema"));
    if lifted.is_empty() || is_body {
        return own;
    }
    let schema = at.map(|at| own.remove(at).1).filter(|schema| *schema != Node::Null);
    match schema.map(|schema| fields(Part::Schema, schema)) {
        Some(Ok(schema)) => lifted.extend(schema),
        Some(Err(unfit)) => own.push(("schema".into(), unfit)),
        None => {}
    }
    own.push(("schema".into(), Node::Map(lifted)));
    own
}

fn with_content(entries: Entries) -> Entries {
    let (media, mut own): (Entries, Entries) = entries.into_iter().partition(|(key, _)| key.contains('/'));
    if !media.is_empty() {
        own.retain(|(_, value)| *value != Node::Null);
        own.push(("content".into(), Node::Map(media)));
    }
    own
}

/// `type: date` names a format.
fn with_format(mut entries: Entries) -> Entries {
    let find = |name: &str| entries.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
    let format = find("type").and_then(scalars::name).and_then(format_named).filter(|_| find("format").is_none());
    entries.extend(format.map(|format| ("format".into(), Node::Text(format.into()))));
    entries
}
