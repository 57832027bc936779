//! Mends a model's arguments where a slip has only one sensible reading. The rest is left for the check to refuse.

use recado_json::loose;
use serde_json::{Map, Number, Value};

use crate::arguments::{MAX_BYTES, each};
use crate::template::text_of;
use crate::{Declaration, schema};

/// Under one of these, models put all of a call's arguments.
const WRAPPERS: [&str; 8] =
    ["arguments", "args", "parameters", "params", "input", "properties", "kwargs", "tool_input"];
/// What models write for a value that they do not have.
const WORDS_FOR_NOTHING: [&str; 3] = ["", "null", "None"];
const DEEPEST: usize = 12;
/// Steps through the schema and the arguments. Past it, the rest stays as it was written.
const MOST_WORK: usize = 50_000;

impl Declaration {
    /// `None` if there is nothing to mend.
    pub fn mend_arguments(&self, written: &str) -> Option<String> {
        let fields = (written.len() <= MAX_BYTES).then(|| loose::object(written))??;
        let mut mender = Mender { root: &self.input, work: MOST_WORK };
        let mended = mender.mend(&self.input, self.unwrapped(fields).into(), 0);
        (serde_json::from_str::<Value>(written).ok().as_ref() != Some(&mended)).then(|| mended.to_string())
    }

    fn unwrapped(&self, fields: Map<String, Value>) -> Map<String, Value> {
        let is_declared = |name: &str| schema::property(&self.input, name).is_some();
        let wrapper = fields.iter().find(|(name, _)| WRAPPERS.contains(&name.as_str()));
        let is_alone = fields.keys().all(|name| !is_declared(name)) && schema::properties(&self.input).next().is_some();
        wrapper.filter(|_| is_alone).and_then(|(_, inner)| loose::object(&text_of(inner))).unwrap_or(fields)
    }
}

struct Mender<'a> {
    root: &'a Value,
    work: usize,
}

impl<'a> Mender<'a> {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.work = self.work.saturating_sub(steps);
        (self.work > 0).then_some(())
    }

    /// The schemas of which a value must fit one. `None` if they cannot be told.
    fn alternatives(&mut self, schema: &'a Value, depth: usize) -> Option<Vec<&'a Value>> {
        self.spend(1).filter(|()| depth <= DEEPEST)?;
        if !schema["type"].is_null() || !schema["properties"].is_null() {
            return Some(vec![schema]);
        }
        if let Some(target) = schema["$ref"].as_str() {
            return self.alternatives(schema::referent(self.root, target)?, depth + 1);
        }
        let lone = schema["allOf"].as_array().filter(|all| all.len() == 1);
        let Some(listed) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()).or(lone) else {
            return Some(vec![schema]);
        };
        let each: Option<Vec<_>> = listed.iter().map(|one| self.alternatives(one, depth + 1)).collect();
        Some(each?.concat())
    }

    fn mend(&mut self, schema: &'a Value, value: Value, depth: usize) -> Value {
        let Some(schemas) = self.alternatives(schema, depth) else { return value };
        let fitting: Vec<_> = schemas.iter().copied().filter(|schema| has_type(schema, &value)).collect();
        if let [schema] = fitting[..] {
            return self.mend_inside(schema, value, depth);
        }
        if !fitting.is_empty() || value.is_null() {
            return value;
        }
        let typed = schemas.iter().flat_map(|schema| types(schema).map(move |kind| (*schema, kind)));
        let mut readings = typed.filter_map(|(schema, kind)| Some((schema, read_as(kind, &value)?)));
        match (readings.next(), readings.next()) {
            (Some((schema, reading)), None) => self.mend_inside(schema, reading, depth),
            _ => value,
        }
    }

    fn mend_inside(&mut self, schema: &'a Value, value: Value, depth: usize) -> Value {
        match value {
            Value::Array(items) => items.into_iter().map(|item| self.mend(&schema["items"], item, depth + 1)).collect(),
            Value::Object(fields) => self.mend_fields(schema, fields, depth).into(),
            scalar => self.listed_spelling(schema, &scalar).unwrap_or(scalar),
        }
    }

    fn mend_fields(&mut self, schema: &'a Value, fields: Map<String, Value>, depth: usize) -> Map<String, Value> {
        let declared = &schema["properties"];
        let mut mended = Map::new();
        for (name, value) in &fields {
            let is_free = |meant: &String| !fields.contains_key(meant) && !mended.contains_key(meant);
            let name = self.declared_spelling(schema, name).filter(is_free).unwrap_or_else(|| name.clone());
            let value = self.mend(&declared[&name], value.clone(), depth + 1);
            // A word for "nothing", where it cannot be the text that was meant.
            let says_nothing = value.as_str().is_some_and(|text| WORDS_FOR_NOTHING.contains(&text.trim()));
            let takes_it = || {
                let mut choices = schema::choices(self.root, &declared[&name]).into_iter().peekable();
                let is_choice = choices.peek().is_none() || choices.any(|choice| *choice == value);
                has_type(&declared[&name], &value) && is_choice
            };
            if !says_nothing || schema::is_required(schema, &name) || takes_it() {
                mended.insert(name, value);
            }
        }
        mended
    }

    /// `partySize` for `party_size`.
    fn declared_spelling(&mut self, schema: &Value, name: &str) -> Option<String> {
        let declared = schema["properties"].as_object().filter(|declared| !declared.contains_key(name))?;
        self.spend(declared.len())?;
        let letters = |name: &str| name.replace(['_', '-', ' '], "").to_lowercase();
        let written = letters(name);
        only(declared.keys().filter(|known| letters(known) == written)).cloned()
    }

    /// The choice that differs only in letter case, in the space around it, or in being a number.
    fn listed_spelling(&mut self, schema: &Value, value: &Value) -> Option<Value> {
        let choices = schema["enum"].as_array()?;
        self.spend(choices.len()).filter(|()| !choices.contains(value))?;
        let written = text_of(value).trim().to_lowercase();
        only(choices.iter().filter(|choice| text_of(choice).to_lowercase() == written)).cloned()
    }
}

fn only<T>(mut found: impl Iterator<Item = T>) -> Option<T> {
    found.next().filter(|_| found.next().is_none())
}

fn types(schema: &Value) -> impl Iterator<Item = &str> {
    each(&schema["type"]).iter().filter_map(Value::as_str)
}

fn has_type(schema: &Value, value: &Value) -> bool {
    let is_of = |kind| match value {
        Value::Null => kind == "null",
        Value::Bool(_) => kind == "boolean",
        Value::Number(number) => kind == "number" || (kind == "integer" && is_whole(number)),
        Value::String(_) => kind == "string",
        Value::Array(_) => kind == "array",
        Value::Object(_) => kind == "object",
    };
    types(schema).next().is_none() || types(schema).any(is_of)
}

fn is_whole(number: &Number) -> bool {
    !number.as_str().contains(['.', 'e', 'E'])
}

fn read_as(kind: &str, value: &Value) -> Option<Value> {
    match (kind, value) {
        ("array" | "object", Value::String(text)) if text.trim_start().starts_with(['[', '{', '"']) => {
            match loose::value(text)? {
                inner @ Value::Array(_) if kind == "array" => Some(inner),
                inner @ Value::Object(_) if kind == "object" => Some(inner),
                inner => read_as(kind, &inner),
            }
        }
        // Several things in one text, or one with a comma in it: there is no telling.
        ("array", Value::String(text))
            if text.contains([',', ';', '\n']) || WORDS_FOR_NOTHING.contains(&text.trim()) =>
        {
            None
        }
        ("array", one) => Some(vec![one.clone()].into()),
        ("object", Value::Array(items)) => only(items.iter()).filter(|item| item.is_object()).cloned(),
        (_, Value::Array(items)) => {
            let item = only(items.iter()).filter(|item| !item.is_array())?;
            if has_type(&serde_json::json!({ "type": kind }), item) { Some(item.clone()) } else { read_as(kind, item) }
        }
        ("string", Value::Number(number)) => Some(number.as_str().into()),
        ("boolean", Value::String(text)) => text.trim().to_lowercase().parse::<bool>().ok().map(Value::from),
        ("integer" | "number", Value::String(_) | Value::Number(_)) => {
            let text = text_of(value);
            let (whole, fraction) = text.trim().split_once('.').unwrap_or((text.trim(), ""));
            // In much of the world, 1.500 is fifteen hundred.
            let may_be_thousands = value.is_string() && fraction.len() == 3 && whole != "0";
            let digits =
                if kind == "integer" && fraction.bytes().all(|digit| digit == b'0') { whole } else { text.trim() };
            let number = serde_json::from_str::<Number>(digits).ok().filter(|_| !may_be_thousands)?;
            (kind == "number" || is_whole(&number)).then(|| number.into())
        }
        _ => None,
    }
}
