//! A tenant's template message, as far as it can be checked without knowing the template.

use recado_types::common::FieldError;
use serde_json::{Value, json};

use super::{is_name, language_code};
use crate::meta::json::{items, text};

const FIELDS: [&str; 5] = ["name", "language", "components", "parameters", "namespace"];
const MAX_ERRORS: usize = 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Values {
    /// Meta's template object.
    pub document: Value,
    /// The name and values. They stand for the text where that is not known.
    pub summary: String,
}

/// Takes Meta's object, in which `language` may be a bare code and `parameters` may list or name the body's values.
pub fn check(template: &Value) -> Result<Values, Vec<FieldError>> {
    let Some(fields) = template.as_object() else {
        return Err(vec![FieldError::new("template", "must be an object with `name` and `language`")]);
    };
    let mut checker = Checker::default();
    for unknown in fields.keys().filter(|field| !FIELDS.contains(&field.as_str())) {
        checker.refuse(unknown, "is unknown: a template has `name`, `language`, and `parameters` or `components`");
    }
    let name = checker.name(&template["name"]);
    let mut document = json!({ "name": name, "language": { "code": checker.language(&template["language"]) } });
    if let Some(namespace) = text(&template["namespace"]) {
        document["namespace"] = namespace.into();
    }
    let mut components = checker.components(&template["components"]);
    if let Some(body) = checker.shorthand(&template["parameters"]) {
        if components.iter().any(|component| component["type"] == "body") {
            checker.refuse("parameters", "cannot be given together with a `body` component");
        }
        components.push(body);
    }
    if !components.is_empty() {
        document["components"] = components.into();
    }
    if !checker.errors.is_empty() {
        return Err(checker.errors);
    }
    let summary = format!("[template: {name}] {}", checker.values.join(" | ")).trim_end().to_owned();
    Ok(Values { document, summary })
}

#[derive(Default)]
struct Checker {
    errors: Vec<FieldError>,
    /// What the customer will read, in order.
    values: Vec<String>,
}

impl Checker {
    fn refuse(&mut self, field: &str, message: &str) {
        if self.errors.len() < MAX_ERRORS {
            self.errors.push(FieldError::new(format!("template.{field}"), message));
        }
    }

    fn name<'a>(&mut self, name: &'a Value) -> &'a str {
        let name = name.as_str().unwrap_or_default();
        if !is_name(name) {
            self.refuse("name", "must be the approved template's name: lower-case letters, digits and underscores");
        }
        name
    }

    fn language(&mut self, language: &Value) -> String {
        let code = language.as_str().or(language["code"].as_str()).unwrap_or_default().trim();
        language_code(code).unwrap_or_else(|| {
            self.refuse("language", "must be the approved template's language code, such as `es` or `pt_BR`");
            String::new()
        })
    }

    fn list<'a>(&mut self, field: &str, list: &'a Value) -> &'a [Value] {
        if !list.is_null() && !list.is_array() {
            self.refuse(field, "must be a list");
        }
        items(list)
    }

    fn shorthand(&mut self, parameters: &Value) -> Option<Value> {
        let named = |(name, value)| json!({ "type": "text", "parameter_name": name, "text": value });
        let listed = parameters.as_object().map(|values| values.iter().map(named).collect());
        let parameters = self.parameters("parameters", listed.as_ref().unwrap_or(parameters), true);
        (!parameters.is_empty()).then(|| json!({ "type": "body", "parameters": parameters }))
    }

    fn components(&mut self, components: &Value) -> Vec<Value> {
        let components = self.list("components", components).iter().enumerate();
        components.filter_map(|(index, component)| self.component(&format!("components[{index}]"), component)).collect()
    }

    fn component(&mut self, field: &str, component: &Value) -> Option<Value> {
        let Some(kind) = component["type"].as_str().map(str::to_ascii_lowercase) else {
            self.refuse(&format!("{field}.type"), "is required, such as `header`, `body` or `button`");
            return None;
        };
        let mut checked = component.as_object()?.clone();
        if !component["parameters"].is_null() {
            let parameters =
                self.parameters(&format!("{field}.parameters"), &component["parameters"], kind != "button");
            checked.insert("parameters".to_owned(), parameters.into());
        }
        checked.insert("type".to_owned(), kind.into());
        Some(checked.into())
    }

    fn parameters(&mut self, field: &str, parameters: &Value, shown: bool) -> Vec<Value> {
        let parameters = self.list(field, parameters).iter().enumerate();
        parameters.map(|(index, parameter)| self.parameter(&format!("{field}[{index}]"), parameter, shown)).collect()
    }

    fn parameter(&mut self, field: &str, parameter: &Value, shown: bool) -> Value {
        let (checked, value) = match parameter["type"].as_str() {
            Some("text") => {
                let value = self.value(&format!("{field}.text"), &parameter["text"]);
                let mut checked = parameter.clone();
                checked["text"] = value.into();
                (checked, value.to_owned())
            }
            Some(kind) => {
                let fallback = text(&parameter[kind]["fallback_value"]);
                (parameter.clone(), fallback.map_or_else(|| format!("[{kind}]"), str::to_owned))
            }
            None if parameter.is_object() => {
                self.refuse(&format!("{field}.type"), "is required, such as `text`");
                return Value::Null;
            }
            None => {
                let value = self.value(field, parameter);
                (json!({ "type": "text", "text": value }), value.to_owned())
            }
        };
        if shown {
            let named = text(&parameter["parameter_name"]).map(|name| format!("{name}: {value}"));
            self.values.push(named.unwrap_or(value));
        }
        checked
    }

    fn value<'a>(&mut self, field: &str, value: &'a Value) -> &'a str {
        let value = text(value).unwrap_or_default();
        if value.is_empty() {
            self.refuse(field, "must be text that is not empty");
        } else if value.contains(char::is_control) || value.contains("     ") {
            self.refuse(field, "cannot hold a line break, a tab, a control character or five spaces in a row");
        }
        value
    }
}
