//! JSON, with the comments and trailing commas that editors allow.

use jsonc_parser::{ast, parse_to_ast};

use super::Node;

const MAX_DEPTH: usize = 128;

pub fn parse(text: &str) -> Result<Node, String> {
    let parsed = parse_to_ast(text, &Default::default(), &Default::default()).map_err(|error| {
        let is_curly = text.get(error.range().start..).is_some_and(|rest| rest.starts_with(['“', '”', '„', '‘', '’']));
        format!("is not valid JSON: {error}{}", if is_curly { ": use straight quotes, not curly ones" } else { "" })
    })?;
    parsed.value.map_or(Ok(Node::Null), |value| node(value, MAX_DEPTH))
}

fn node(value: ast::Value, room: usize) -> Result<Node, String> {
    let room = room.checked_sub(1).ok_or_else(|| format!("is nested more than {MAX_DEPTH} levels deep"))?;
    Ok(match value {
        ast::Value::NullKeyword(_) => Node::Null,
        ast::Value::BooleanLit(literal) => Node::Bool(literal.value),
        ast::Value::NumberLit(literal) => literal.value.parse().map_or(Node::Text(literal.value.into()), Node::Number),
        ast::Value::StringLit(literal) => Node::Text(literal.value.into()),
        ast::Value::Array(array) => {
            Node::List(array.elements.into_iter().map(|item| node(item, room)).collect::<Result<_, _>>()?)
        }
        ast::Value::Object(object) => {
            let entry = |field: ast::ObjectProp| Ok((field.name.into_string(), node(field.value, room)?));
            Node::Map(object.properties.into_iter().map(entry).collect::<Result<_, String>>()?)
        }
    })
}
