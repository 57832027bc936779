//! Forms whose fields are named by their paths in an API body, so that the API's errors find their places.

mod changes;
mod field;

use askama::Template;
use recado_api::FieldProblem;
use serde_json::{Map, Value, json};

pub use self::field::{Field, Kind};
use crate::api::{Problem, etag};
use crate::building::Refusal;
use crate::input::Input;
use crate::lang::Lang;
use crate::{Result, words};

#[derive(Template)]
#[template(path = "form.html")]
pub struct Form {
    l: Lang,
    pub action: String,
    fields: Vec<Field>,
    /// Each a label and the `do` that it posts. The first is the main one.
    buttons: Vec<(&'static str, &'static str)>,
    /// That of the record it was filled from. Empty if it makes a new one.
    etag: String,
    /// Each field's fingerprint when it was filled, with spaces between them.
    drawn: String,
    /// The fields that were changed elsewhere, if that is why it was refused.
    changed_elsewhere: Option<Vec<&'static str>>,
    refused: bool,
    refusal: Option<Refusal>,
    /// Those that belong to no field.
    errors: Vec<String>,
}

impl Form {
    pub fn new(l: Lang, action: &str, fields: Vec<Field>) -> Self {
        let buttons = vec![(l.t("Save", "Guardar"), "")];
        let (etag, drawn, errors) = Default::default();
        Self {
            l,
            action: action.into(),
            fields,
            buttons,
            etag,
            drawn,
            changed_elsewhere: None,
            refused: false,
            refusal: None,
            errors,
        }
    }

    pub fn buttons(self, buttons: &[(&'static str, &'static str)]) -> Self {
        Self { buttons: buttons.to_vec(), ..self }
    }

    /// Fills the fields from a record, or from a draft, which has no tag.
    pub fn show(&mut self, record: Value) {
        let etag = etag(&record);
        fill(&mut self.fields, record);
        if !etag.is_empty() {
            (self.etag, self.drawn) = (etag, changes::fingerprints(&self.fields));
        }
    }

    /// Keeps what was typed, and makes the body. If `replacing`, an emptied top-level field is sent as null.
    pub fn read(&mut self, input: &Input, replacing: bool) -> Result<Value> {
        self.fields.iter_mut().for_each(|field| field.read(input));
        (self.etag, self.drawn) = (input.get("etag").into(), input.get("drawn").into());
        let mut fields: Vec<_> = self.fields.iter().collect();
        fields.sort_by_key(|field| field.depth());
        let (mut body, mut errors) = (Map::new(), Vec::new());
        for field in fields {
            let shown = field.when.is_none_or(|(path, values)| values.split(' ').any(|value| value == input.get(path)));
            if replacing && let Some(top) = field.path.split('.').next() {
                body.entry(top).or_insert(Value::Null);
            }
            match field.typed() {
                _ if !shown => {}
                Ok(Value::Null) => {}
                Ok(value) => put(&mut body, field.path, value),
                Err(error) => {
                    let message = format!("{}: {error}", self.l.t("This is not valid JSON", "No es JSON válido"));
                    errors.push(FieldProblem { field: field.path.into(), message });
                }
            }
        }
        if errors.is_empty() { Ok(body.into()) } else { Err(Problem::invalid(errors)) }
    }

    /// Puts each error beside its nearest field, and gives the status to answer with.
    pub fn refuse(&mut self, problem: Problem) -> Result<u16> {
        let problem = problem.in_place()?;
        self.refused = true;
        self.refusal =
            (problem.errors.is_empty() || !problem.records.is_empty()).then(|| Refusal::of(&self.l, &problem));
        let Problem { status, code, errors, .. } = problem;
        for FieldProblem { field: path, message } in errors {
            let message = self.with_names(if code.is_empty() { message } else { words::fault(self.l, &message) });
            let holds = |field: &&mut Field| {
                field.when.is_none() && path.strip_prefix(field.path).is_some_and(|rest| rest.starts_with(['.', '[']))
                    || field.path == path
            };
            match self.fields.iter_mut().filter(holds).max_by_key(|field| field.path.len()) {
                Some(field) if field.path == path => field.errors.push(message),
                Some(field) => field.errors.push(format!("{}: {message}", field.part(&path))),
                None if path.is_empty() => self.errors.push(message),
                None => self.errors.push(format!("{path}: {message}")),
            }
        }
        Ok(status)
    }

    /// Puts, for the id of a record that the form offers, its name.
    fn with_names(&self, message: String) -> String {
        let records = self.fields.iter().filter(|field| field.path.ends_with("_id") || field.path.ends_with("_ids"));
        records.flat_map(|field| &field.options).fold(message, |message, (id, name)| message.replace(id, name))
    }
}

fn fill(fields: &mut [Field], mut record: Value) {
    let mut fields: Vec<_> = fields.iter_mut().collect();
    fields.sort_by_key(|field| std::cmp::Reverse(field.depth()));
    fields.into_iter().for_each(|field| field.show(take(&mut record, field.path)));
}

pub fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// Removes the value at a path, and any object that this empties.
fn take(from: &mut Value, path: &str) -> Option<Value> {
    let object = from.as_object_mut()?;
    let Some((first, rest)) = path.split_once('.') else { return object.shift_remove(path) };
    let inner = object.get_mut(first)?;
    let taken = take(inner, rest)?;
    if inner.as_object().is_some_and(Map::is_empty) {
        object.shift_remove(first);
    }
    Some(taken)
}

/// Something typed that is not an object stays as it is, for the API to refuse.
pub fn put(object: &mut Map<String, Value>, path: &str, value: Value) {
    let Some((first, rest)) = path.split_once('.') else {
        object.insert(path.into(), value);
        return;
    };
    let inner = object.entry(first).or_insert(Value::Null);
    if inner.is_null() {
        *inner = json!({});
    }
    if let Some(inner) = inner.as_object_mut() {
        put(inner, rest, value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn form() -> Form {
        let fields = vec![
            Kind::Text.field("contact", ""),
            Kind::Number.field("params.debounceMs", ""),
            Kind::Json.field("params", ""),
            Kind::Checks.field("tools", "").among(&["book"]),
        ];
        Form::new(Lang::En, "", fields)
    }

    #[test]
    fn saving_an_untouched_form_changes_nothing() {
        let stored = r#"{"contact":null,"params":{"id":12345678901234567890123,"debounceMs":0},"tools":["book@3"]}"#;
        let stored: Value = serde_json::from_str(stored).unwrap();
        let mut shown = form();
        shown.show(stored.clone());
        let pairs = shown.fields.iter().flat_map(|field| field.values.iter().map(|value| (field.path, value)));
        let posted = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
        assert!(shown.render().unwrap().contains(r#"value="book@3" checked"#));
        assert_eq!(form().read(&Input::parse(posted.as_bytes()), true).unwrap(), stored);
    }

    #[test]
    fn an_error_goes_to_its_nearest_field_and_none_is_lost() {
        let errors = ["params.debounceMs", "params.notices.x", "tools[1]", "contacts"];
        let mut form = form();
        let errors = errors.map(|field| FieldProblem { field: field.into(), message: "bad".into() });
        form.refuse(Problem::invalid(errors.into())).unwrap();
        let placed: Vec<_> = form.fields.iter().map(|field| field.errors.concat()).collect();
        assert_eq!(placed, ["", "bad", "params.notices.x: bad", "tools[1]: bad"]);
        assert_eq!(form.errors, ["contacts: bad"]);
    }
}
