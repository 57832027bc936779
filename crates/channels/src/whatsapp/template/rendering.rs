//! What a known template takes, and what it says with given values.

use recado_json::placeholders;
use recado_types::common::FieldError;
use recado_types::sending::Template;
use serde_json::Value;

use super::{button, is};
use crate::meta::json::{items, text};
use crate::text::length;

const LONGEST_BODY: usize = 1024;

/// A template's components, as Meta lists them.
pub struct Outline(Vec<Value>);

/// Each once. Numbered ones come in the order of their numbers, which is how their values are sent.
pub(super) fn variables(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for name in placeholders::names(text) {
        names.extend((!names.contains(&name)).then_some(name));
    }
    names.sort_by_key(|name| name.parse::<u32>().ok());
    names
}

impl Outline {
    pub fn of(template: &Template) -> Self {
        Self(serde_json::from_str(&template.components).unwrap_or_default())
    }

    fn part(&self, kind: &str) -> Option<&Value> {
        self.0.iter().find(|part| is(&part["type"], kind))
    }

    fn words(&self, kind: &str) -> &str {
        self.part(kind).and_then(|part| part["text"].as_str()).unwrap_or_default()
    }

    fn all_buttons(&self) -> impl Iterator<Item = (usize, &Value)> {
        self.part("buttons").into_iter().flat_map(|part| items(&part["buttons"])).enumerate()
    }

    pub(super) fn quick_replies(&self) -> impl Iterator<Item = usize> {
        self.all_buttons().filter(|(_, button)| is(&button["type"], "quick_reply")).map(|(index, _)| index)
    }

    fn links_with_a_variable(&self) -> impl Iterator<Item = usize> {
        let varies = |button: &Value| button["url"].as_str().is_some_and(|url| url.contains("{{"));
        self.all_buttons().filter(move |(_, button)| varies(button)).map(|(index, _)| index)
    }

    /// Such as `image`.
    fn header_media(&self) -> Option<String> {
        text(&self.part("header")?["format"]).map(str::to_ascii_lowercase).filter(|format| format != "text")
    }

    pub fn text(&self) -> String {
        paragraphs(["header", "body", "footer"].map(|kind| self.words(kind)))
    }

    pub fn variables(&self) -> Vec<String> {
        variables(self.words("body")).into_iter().map(str::to_owned).collect()
    }

    pub fn buttons(&self) -> Vec<String> {
        self.all_buttons().filter_map(|(_, button)| text(&button["text"])).map(str::to_owned).collect()
    }

    pub fn takes_only_parameters(&self) -> bool {
        self.header_media().is_none()
            && variables(self.words("header")).is_empty()
            && self.links_with_a_variable().next().is_none()
    }

    pub fn into_components(self) -> Vec<Value> {
        self.0
    }

    /// Checks a message's values. Those that are only listed get their variables' names.
    pub(super) fn render(&self, document: &mut Value) -> Result<String, Vec<FieldError>> {
        let refuse = |field: &str, message: String| vec![FieldError::new(format!("template.{field}"), message)];
        let components = document.get_mut("components").and_then(Value::as_array_mut).map_or(&mut [][..], |all| all);
        if let Some(index) = self.links_with_a_variable().find(|index| button(components, *index).is_none()) {
            return Err(refuse("components", format!("needs a `button` with index {index}, for the end of its URL")));
        }
        let header = match self.header_media() {
            Some(format) if values_of(components, "header").first().is_some_and(|given| given["type"] == *format) => {
                format!("[{format}]")
            }
            Some(format) => return Err(refuse("components", format!("needs a `header` with one {format}"))),
            None => fill(self.words("header"), values_of(components, "header"))
                .map_err(|fault| refuse("components", format!("has a header that {fault}")))?,
        };
        let body = fill(self.words("body"), values_of(components, "body"))
            .map_err(|fault| refuse("parameters", format!("do not fit the body, which {fault}")))?;
        if length::units(&body) > LONGEST_BODY {
            return Err(refuse("parameters", format!("make the body longer than {LONGEST_BODY} characters")));
        }
        Ok(paragraphs([&header, &body, self.words("footer")]))
    }
}

fn values_of<'a>(components: &'a mut [Value], kind: &str) -> &'a mut [Value] {
    let part = components.iter_mut().find(|part| part["type"] == kind);
    part.and_then(|part| part.get_mut("parameters")?.as_array_mut()).map_or(&mut [], |values| values)
}

fn fill(words: &str, values: &mut [Value]) -> Result<String, String> {
    let names = variables(words);
    let takes = || {
        let listed = Vec::from_iter(names.iter().map(|name| format!("{{{{{name}}}}}"))).join(", ");
        if names.is_empty() { "takes no values".to_owned() } else { format!("takes a value for each of {listed}") }
    };
    if names.len() != values.len() {
        return Err(format!("{}, and was given {}", takes(), values.len()));
    }
    for (name, value) in names.iter().zip(values.iter_mut()).filter(|(_, value)| value["parameter_name"].is_null()) {
        value["parameter_name"] = (*name).into();
    }
    let filled = placeholders::fill_text(words, &mut |name| {
        let value = values.iter().find(|value| text(&value["parameter_name"]) == Some(name))?;
        text(&value["text"]).or(text(&value[value["type"].as_str()?]["fallback_value"])).map(str::to_owned)
    });
    // Meta takes numbered values only by their order.
    let number = |value: &Value| text(&value["parameter_name"])?.parse::<u32>().ok();
    values.sort_by_key(number);
    for value in values.iter_mut().filter(|value| number(value).is_some()).filter_map(Value::as_object_mut) {
        value.shift_remove("parameter_name");
    }
    filled.map_err(|name| format!("{}, and has none for {name}", takes()))
}

fn paragraphs(parts: [&str; 3]) -> String {
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n\n")
}
