//! Puts values into text and JSON templates.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::Inputs;
use super::style::{self, Pairs, Style};
use crate::path;
use crate::template::{self, Piece, Reference, text_of};

pub struct Values<'a> {
    pub inputs: &'a Inputs<'a>,
    pub schema: &'a Value,
    pub styles: &'a BTreeMap<String, Style>,
    /// The secrets that have been filled in.
    pub secrets_used: RefCell<Vec<String>>,
}

impl Values<'_> {
    /// `None` for an argument that was left out. Any other missing value is an error.
    pub fn get(&self, reference: Reference) -> Result<Option<Value>, String> {
        let at = |root: &Value, path: &str| path::field(root, path).cloned();
        let value = match reference {
            Reference::Argument("") => return Ok(Some(self.declared_arguments())),
            Reference::Argument(path) => {
                let value = at(self.inputs.arguments, path);
                return Ok(match self.styles.get(path) {
                    Some(style) => value.map(|value| style.join(value)),
                    None => value,
                });
            }
            Reference::Secret(name) => {
                let value = self.inputs.secrets.iter().find(|secret| secret.name == name).map(|secret| &secret.value);
                self.secrets_used.borrow_mut().extend(value.cloned());
                value.map(|value| value.as_str().into())
            }
            Reference::Context(path) => at(self.inputs.context, path),
        };
        // An empty identity could match every record.
        let value = value.filter(|value| !value.is_null() && value != "");
        value.map(Some).ok_or_else(|| format!("{reference} has no value"))
    }

    /// A customer must not be able to talk the model into adding a field of its own.
    fn declared_arguments(&self) -> Value {
        let is_declared =
            |name: &str| self.schema.get("properties").is_some_and(|declared| declared.get(name).is_some());
        let given = self.inputs.arguments.as_object().into_iter().flatten();
        given.filter(|(name, _)| is_declared(name)).map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    /// `None` if there are placeholders and none has a value.
    pub fn text(&self, pieces: &[Piece], escape: impl Fn(&str) -> String) -> Result<Option<String>, String> {
        let (mut text, mut any_absent, mut any_present) = (String::new(), false, false);
        for piece in pieces {
            match piece {
                Piece::Text(literal) => text.push_str(literal),
                Piece::Placeholder(reference) => match self.get(*reference)?.filter(|value| !value.is_null()) {
                    Some(value) => {
                        any_present = true;
                        text.push_str(&escape(&text_of(&value)));
                    }
                    None => any_absent = true,
                },
            }
        }
        Ok((any_present || !any_absent).then_some(text))
    }

    pub fn json(&self, template: &Value) -> Result<Option<Value>, String> {
        match template {
            Value::String(text) => match template::parse(text)?.as_slice() {
                [Piece::Placeholder(reference)] => self.get(*reference),
                pieces => Ok(self.text(pieces, str::to_owned)?.map(Value::from)),
            },
            Value::Array(items) => {
                items.iter().filter_map(|item| self.json(item).transpose()).collect::<Result<_, _>>().map(Some)
            }
            Value::Object(fields) => Ok(Some(self.object(fields)?.into())),
            literal => Ok(Some(literal.clone())),
        }
    }

    /// The fields of a query or form.
    pub fn pairs(&self, fields: &Map<String, Value>) -> Result<Pairs, String> {
        let mut pairs = Pairs::new();
        for (name, template) in fields {
            let style = template::lone_argument(template).and_then(|path| self.styles.get(path)).copied();
            pairs.extend(self.json(template)?.into_iter().flat_map(|value| style::pairs(name, value, style)));
        }
        Ok(pairs)
    }

    /// A form's body: its fields, or one argument that holds them all.
    pub fn form(&self, body: &Value) -> Result<Option<Pairs>, String> {
        if let Value::Object(fields) = body {
            return self.pairs(fields).map(Some);
        }
        let style = template::lone_argument(body).and_then(|path| self.styles.get(path)).copied();
        let pairs = |(name, value): (String, Value)| style::pairs(&name, value, style);
        match self.json(body)? {
            Some(Value::Object(fields)) => Ok(Some(fields.into_iter().flat_map(pairs).collect())),
            Some(_) => Err("the body of a form must be an object".into()),
            None => Ok(None),
        }
    }

    pub fn object<'t>(
        &self,
        fields: impl IntoIterator<Item = (&'t String, &'t Value)>,
    ) -> Result<Map<String, Value>, String> {
        let filled = fields.into_iter().filter_map(|(key, field)| {
            self.json(field).transpose().map(|filled| filled.map(|value| (key.clone(), value)))
        });
        filled.collect()
    }
}
