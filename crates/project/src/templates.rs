//! A template as a project or a reminder writes it, beside the one that Meta has.

use recado_api::templates::Template;
use serde_json::{Value, json};

use crate::json;

pub const APPROVED: &str = "approved";
pub const PENDING: &str = "pending";
/// Those that have words, in the order that they are read.
const PARTS: [&str; 3] = ["header", "body", "footer"];

/// Its name, and its language as Meta spells it.
pub fn key(written: &Value) -> (&str, String) {
    let code = written["language"].as_str().or(written["language"]["code"].as_str()).unwrap_or_default().trim();
    let language = match code.split_once(['_', '-']) {
        Some((language, region)) => format!("{}_{}", language.to_lowercase(), region.to_uppercase()),
        None => code.to_lowercase(),
    };
    (written["name"].as_str().unwrap_or_default(), language)
}

pub fn find<'a>(at_meta: &'a [Template], written: &Value) -> Option<&'a Template> {
    let (name, language) = key(written);
    at_meta.iter().find(|template| template.name == name && template.language == language)
}

pub fn standing(template: &Template) -> String {
    let reason = template.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    format!("{}{reason}", template.status)
}

/// In its words and its buttons' labels. Meta writes an authentication template's words itself.
pub fn says_the_same(written: &Value, template: &Template) -> bool {
    let components = items(&written["components"]);
    let words =
        PARTS.map(|kind| written[kind].as_str().or(part(components, kind)["text"].as_str()).unwrap_or_default());
    let labels = items(&part(components, "buttons")["buttons"]).iter().map(|button| &button["text"]);
    let labels = labels.chain(items(&written["buttons"])).filter_map(Value::as_str).map(str::trim);
    template.category == "authentication"
        || words.iter().flat_map(|words| words.split_whitespace()).eq(template.text.split_whitespace())
            && labels.eq(template.buttons.iter().map(|label| label.trim()))
}

/// As `recado.yaml` declares it: in the short form, if that loses nothing.
pub fn as_declared(template: &Template) -> Value {
    let Template { name, language, category, components, .. } = template;
    let mut fields = json!({"name": name, "language": language, "category": category});
    let buttons = items(&part(components, "buttons")["buttons"]);
    let is_plain =
        |one: &Value| is(one, "buttons") || PARTS.iter().any(|kind| is(one, kind)) && one["text"].is_string();
    let is_short = template.takes_only_parameters && category != "authentication";
    if is_short && components.iter().all(is_plain) && buttons.iter().all(|button| is(button, "quick_reply")) {
        PARTS.iter().for_each(|kind| fields[kind] = part(components, kind)["text"].clone());
        let example = &part(components, "body")["example"];
        let named = |variable: &String| {
            let found = items(&example["body_text_named_params"]).iter().find(|one| one["param_name"] == *variable);
            found.map(|one| &one["example"])
        };
        let examples: Vec<_> =
            template.variables.iter().filter_map(named).chain(items(&example["body_text"][0])).collect();
        fields["examples"] = json!((!examples.is_empty()).then_some(examples));
        fields["buttons"] = json!((!buttons.is_empty()).then_some(&template.buttons));
    } else {
        fields["components"] = json!(components);
    }
    json::only(
        &fields,
        &["name", "language", "category", "header", "body", "examples", "footer", "buttons", "components"],
    )
}

fn part<'a>(components: &'a [Value], kind: &str) -> &'a Value {
    components.iter().find(|one| is(one, kind)).unwrap_or(&Value::Null)
}

fn is(part: &Value, kind: &str) -> bool {
    part["type"].as_str().is_some_and(|own| own.eq_ignore_ascii_case(kind))
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
