//! Forms whose fields are named by their paths in an API body, so that the API's errors find their places.

use askama::Template;
use recado_api::FieldProblem;
use serde_json::{Map, Value, json};

use crate::api::Problem;
use crate::input::Input;
use crate::lang::Lang;
use crate::{Result, view, words};

#[derive(Clone, Copy, PartialEq, Default)]
pub enum Kind {
    #[default]
    Text,
    Secret,
    Number,
    /// A number whose mark may be a comma.
    Decimal,
    /// A text, or any other JSON value in its place.
    Loose,
    /// Texts, one on each line.
    Lines,
    /// Texts with commas between them.
    List,
    Prose,
    /// Prose that can be loaded from a file.
    File,
    /// Holds what the fields below its path do not.
    Json,
    Select,
    Switch,
    Checks,
}

#[derive(Default)]
pub struct Field {
    pub path: &'static str,
    label: &'static str,
    kind: Kind,
    hint: &'static str,
    example: &'static str,
    required: bool,
    /// Starts a section with this title.
    section: &'static str,
    /// Values with their labels.
    options: Vec<(String, String)>,
    /// The order of the ticked values matters, so they are shown, and posted back, in it.
    ordered: bool,
    /// Shown only while that field has one of these space-separated values.
    when: Option<(&'static str, &'static str)>,
    values: Vec<String>,
    errors: Vec<String>,
}

impl Kind {
    pub fn field(self, path: &'static str, label: &'static str) -> Field {
        Field { path, label, kind: self, ..Field::default() }
    }
}

impl Field {
    pub fn hint(self, hint: &'static str) -> Self {
        Self { hint, ..self }
    }

    pub fn example(self, example: &'static str) -> Self {
        Self { example, ..self }
    }

    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub fn ordered(self) -> Self {
        Self { ordered: true, ..self }
    }

    pub fn section(self, section: &'static str) -> Self {
        Self { section, ..self }
    }

    pub fn when(self, path: &'static str, values: &'static str) -> Self {
        Self { when: Some((path, values)), ..self }
    }

    pub fn options(mut self, options: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        self.options.extend(options.into_iter().map(|(value, label)| (value.into(), label.into())));
        self
    }

    pub fn among(self, values: &[&str]) -> Self {
        self.options(values.iter().map(|value| (*value, *value)))
    }

    fn value(&self) -> &str {
        self.values.first().map_or("", String::as_str)
    }

    fn has(&self, value: &str) -> bool {
        self.values.iter().any(|chosen| chosen == value)
    }

    /// A value that is no option, such as a pinned tool, becomes one, so that saving does not drop it.
    fn set(&mut self, values: Vec<String>) {
        if matches!(self.kind, Kind::Select | Kind::Checks) {
            let known: std::collections::BTreeSet<_> = self.options.iter().map(|option| option.0.clone()).collect();
            let others = values.iter().filter(|value| !value.is_empty() && !known.contains(*value));
            self.options.extend(others.map(|value| (value.clone(), value.clone())));
        }
        if self.ordered {
            self.options.sort_by_key(|option| values.iter().position(|value| *value == option.0).unwrap_or(usize::MAX));
        }
        self.values = values;
    }

    /// Null if it was left empty.
    fn typed(&self) -> serde_json::Result<Value> {
        let text = self.value().trim();
        Ok(match self.kind {
            Kind::Checks => json!(self.values),
            Kind::Switch => json!(text == "true"),
            _ if text.is_empty() && !self.required => Value::Null,
            Kind::Json => serde_json::from_str(text)?,
            Kind::Number => text.parse().map_or_else(|_| json!(text), Value::Number),
            Kind::Decimal => text.replace(',', ".").parse().map_or_else(|_| json!(text), Value::Number),
            Kind::Loose => serde_json::from_str(text).unwrap_or_else(|_| json!(text)),
            Kind::Lines => text.lines().map(str::trim).filter(|line| !line.is_empty()).collect(),
            Kind::List => text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect(),
            Kind::Prose | Kind::File => json!(self.value()),
            Kind::Text | Kind::Secret | Kind::Select => json!(text),
        })
    }

    fn depth(&self) -> usize {
        self.path.matches('.').count()
    }
}

#[derive(Template)]
#[template(path = "form.html")]
pub struct Form {
    l: Lang,
    pub action: String,
    fields: Vec<Field>,
    /// Each a label and the `do` that it posts. The first is the main one.
    buttons: Vec<(&'static str, &'static str)>,
    refused: bool,
    /// Those that belong to no field.
    errors: Vec<String>,
}

impl Form {
    pub fn new(l: Lang, action: &str, fields: Vec<Field>) -> Self {
        let buttons = vec![(l.t("Save", "Guardar"), "")];
        Self { l, action: action.into(), fields, buttons, refused: false, errors: Vec::new() }
    }

    pub fn buttons(self, buttons: &[(&'static str, &'static str)]) -> Self {
        Self { buttons: buttons.to_vec(), ..self }
    }

    /// Fills the fields from a resource.
    pub fn show(&mut self, mut resource: Value) {
        let mut fields: Vec<_> = self.fields.iter_mut().collect();
        fields.sort_by_key(|field| std::cmp::Reverse(field.depth()));
        for field in fields {
            field.set(match (field.kind, take(&mut resource, field.path)) {
                (_, None | Some(Value::Null)) => Vec::new(),
                (Kind::Json, Some(Value::Object(rest))) if rest.is_empty() => Vec::new(),
                (Kind::Json, Some(value)) => vec![view::pretty(&value)],
                (Kind::Loose, Some(value)) => vec![loosely(&value)],
                (Kind::Lines, Some(Value::Array(items))) => vec![items.iter().map(text).collect::<Vec<_>>().join("\n")],
                (Kind::List, Some(Value::Array(items))) => vec![items.iter().map(text).collect::<Vec<_>>().join(", ")],
                (_, Some(Value::Array(items))) => items.iter().map(text).collect(),
                (_, Some(value)) => vec![text(&value)],
            });
        }
    }

    /// Keeps what was typed, and makes the body. If `replacing`, an emptied top-level field is sent as null.
    pub fn read(&mut self, input: &Input, replacing: bool) -> Result<Value> {
        self.fields.iter_mut().for_each(|field| field.set(input.all(field.path)));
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
        if problem.errors.is_empty() {
            self.errors.push(words::problem(&self.l, &problem).into());
        }
        let Problem { status, errors, .. } = problem;
        for FieldProblem { field: path, message } in errors {
            let holds = |field: &&mut Field| {
                field.when.is_none() && path.strip_prefix(field.path).is_some_and(|rest| rest.starts_with(['.', '[']))
                    || field.path == path
            };
            match self.fields.iter_mut().filter(holds).max_by_key(|field| field.path.len()) {
                Some(field) if field.path == path => field.errors.push(message),
                Some(field) => field.errors.push(format!("{path}: {message}")),
                None if path.is_empty() => self.errors.push(message),
                None => self.errors.push(format!("{path}: {message}")),
            }
        }
        Ok(status)
    }
}

pub fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// A text goes without its quotes, unless it would then be read back as something else.
fn loosely(value: &Value) -> String {
    let is_plain = |text: &&str| {
        !text.is_empty()
            && text.trim() == *text
            && !text.contains(['\n', '\r'])
            && serde_json::from_str::<Value>(text).is_err()
    };
    value.as_str().filter(is_plain).map_or_else(|| value.to_string(), str::to_owned)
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
    fn a_loose_field_gives_back_whatever_it_showed() {
        for value in
            [json!("21:00-08:00"), json!(false), json!("false"), json!("a\nb"), json!(""), json!({"es": "Hola"})]
        {
            let field = Field { values: vec![loosely(&value)], ..Kind::Loose.field("", "") };
            assert_eq!(field.typed().unwrap(), value);
        }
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
