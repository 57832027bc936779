//! A document as it was written. Unlike a JSON value, it keeps a key that comes twice.

use serde_json::Value;

#[derive(Debug, Default, PartialEq)]
pub enum Node {
    #[default]
    Null,
    Bool(bool),
    Number(serde_json::Number),
    Text(String),
    /// A number or boolean that JSON would spell otherwise, as YAML's `+34600`, and how it was spelled.
    Spelled(Box<(Value, String)>),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl Node {
    /// A scalar as its author typed it.
    pub fn spelling(&self) -> Option<&str> {
        match self {
            Self::Bool(value) => Some(if *value { "true" } else { "false" }),
            Self::Number(number) => Some(number.as_str()),
            Self::Text(text) => Some(text),
            Self::Spelled(spelled) => Some(&spelled.1),
            Self::Null | Self::List(_) | Self::Map(_) => None,
        }
    }

    /// The value of a key, in any letter case.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Map(entries) = self else { return None };
        entries.iter().rev().find(|(own, _)| own.trim().eq_ignore_ascii_case(key)).map(|(_, value)| value)
    }
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(value) => Self::Bool(value),
            Value::Number(number) => Self::Number(number),
            Value::String(text) => Self::Text(text),
            Value::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Value::Object(fields) => Self::Map(fields.into_iter().map(|(key, field)| (key, field.into())).collect()),
        }
    }
}

impl From<Node> for Value {
    fn from(node: Node) -> Self {
        match node {
            Node::Null => Self::Null,
            Node::Bool(value) => value.into(),
            Node::Number(number) => number.into(),
            Node::Text(text) => text.into(),
            Node::Spelled(spelled) => spelled.0,
            Node::List(items) => items.into_iter().collect(),
            Node::Map(entries) => entries.into_iter().collect(),
        }
    }
}
