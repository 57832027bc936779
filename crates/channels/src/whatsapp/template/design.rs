//! A new template, checked against Meta's rules first: Meta allows only 100 tries an hour, and explains little.

use recado_types::common::FieldError;
use serde_json::{Value, json};

use super::rendering::variables;
use super::{is, is_name, language_code};
use crate::meta::json::{items, text};
use crate::text::length::units;

const CATEGORIES: [&str; 3] = ["utility", "marketing", "authentication"];
const LONGEST: [(&str, usize); 3] = [("header", 60), ("body", 1024), ("footer", 60)];
const MOST_COMPONENTS: usize = 8;
const MOST_BUTTONS: usize = 10;
const MOST_LINKS: usize = 2;
const LONGEST_LABEL: usize = 25;
const LONGEST_URL: usize = 2000;

/// Takes Meta's object, or one with `header`, `body`, `examples`, `footer` and `buttons` in place of its `components`.
pub fn check(written: &Value) -> Result<Value, Vec<FieldError>> {
    let mut errors = Vec::new();
    let mut refuse = |field: &str, message: &str| errors.push(FieldError::new(field, message));
    if !is_name(written["name"].as_str().unwrap_or_default()) {
        refuse("name", "must be 1 to 512 lower-case letters, digits and underscores");
    }
    let language = text(&written["language"]).and_then(language_code);
    if language.is_none() {
        refuse("language", "must be a language code, such as `es` or `pt_BR`");
    }
    let category = text(&written["category"]).unwrap_or(CATEGORIES[0]).to_ascii_lowercase();
    if !CATEGORIES.contains(&category.as_str()) {
        refuse("category", "must be utility, marketing or authentication");
    }
    let is_shorthand = written["components"].is_null();
    let parts = ["header", "body", "examples", "footer", "buttons"];
    if let Some(part) = parts.into_iter().find(|part| !is_shorthand && !written[part].is_null()) {
        refuse(part, "cannot be given together with components");
    }
    let components = if is_shorthand { expand(written) } else { items(&written["components"]).to_vec() };
    if components.len() > MOST_COMPONENTS || components.iter().filter(|part| is(&part["type"], "body")).count() != 1 {
        refuse(
            if is_shorthand { "body" } else { "components" },
            "must give one body, and at most one of each other part",
        );
        return Err(errors);
    }
    let texts = components.iter().filter_map(|part| part["text"].as_str()).filter(|text| text.len() <= 4096);
    let is_named = texts.flat_map(variables).any(|name| name.parse::<u32>().is_err());
    let format = if is_named { "named" } else { "positional" };
    let has_variables = components.iter().any(|part| part["text"].as_str().is_some_and(|text| text.contains("{{")));
    if has_variables && !written["parameter_format"].is_null() && !is(&written["parameter_format"], format) {
        refuse("parameter_format", &format!("must be {format}, as the variables are"));
    }
    for (place, part) in components.iter().enumerate() {
        let kind = text(&part["type"]).unwrap_or_default().to_ascii_lowercase();
        if let Err((about, fault)) = check_part(&kind, part, is_named, &category) {
            let field = if is_shorthand { about.unwrap_or(&kind).to_owned() } else { format!("components[{place}]") };
            refuse(&field, &fault);
        }
    }
    let mut design = json!({
        "name": written["name"], "language": language, "category": category.to_ascii_uppercase(), "components": components,
    });
    if is_named {
        design["parameter_format"] = "NAMED".into();
    }
    if errors.is_empty() { Ok(design) } else { Err(errors) }
}

fn expand(written: &Value) -> Vec<Value> {
    let header =
        text(&written["header"]).map(|text| json!({ "type": "HEADER", "format": "TEXT", "text": text.trim() }));
    let body = text(&written["body"]).map(|text| {
        let mut body = json!({ "type": "BODY", "text": text.trim().replace("\r\n", "\n") });
        let (names, examples) = (variables(crate::text::length::prefix(text, 4096)), items(&written["examples"]));
        if names.iter().any(|name| name.parse::<u32>().is_err()) && names.len() == examples.len() {
            let named = names.iter().zip(examples).map(|(name, value)| json!({ "param_name": name, "example": value }));
            body["example"] = json!({ "body_text_named_params": named.collect::<Value>() });
        } else if !examples.is_empty() {
            body["example"] = json!({ "body_text": [examples] });
        }
        body
    });
    let footer = text(&written["footer"]).map(|text| json!({ "type": "FOOTER", "text": text.trim() }));
    let replies = items(&written["buttons"]).iter().map(|label| json!({ "type": "QUICK_REPLY", "text": label }));
    let buttons = (replies.len() > 0).then(|| json!({ "type": "BUTTONS", "buttons": replies.collect::<Value>() }));
    [header, body, footer, buttons].into_iter().flatten().collect()
}

/// With the shorthand's field, if that is not the part's own.
type Fault = (Option<&'static str>, String);

fn require(holds: bool, fault: impl Into<String>) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err((None, fault.into())) }
}

/// What Recado does not know, such as a carousel, is left to Meta.
fn check_part(kind: &str, part: &Value, is_named: bool, category: &str) -> Result<(), Fault> {
    require(!kind.is_empty(), "needs a type, such as BODY")?;
    if kind == "buttons" {
        return check_buttons(items(&part["buttons"]));
    }
    // Meta writes an authentication template's words itself.
    let has_words = category != "authentication" && (part["format"].is_null() || is(&part["format"], "text"));
    let Some((_, longest)) = LONGEST.into_iter().find(|(known, _)| *known == kind && has_words) else { return Ok(()) };
    let words = text(&part["text"]).unwrap_or_default().trim();
    require((1..=longest).contains(&units(words)), format!("must have 1 to {longest} characters"))?;
    let names = variables(words);
    require(kind != "footer" || names.is_empty(), "cannot have a variable")?;
    require(kind != "header" || names.len() <= 1, "can have only one variable")?;
    let is_well_named = |(name, place): (&&str, u32)| match is_named {
        true => is_name(name) && name.parse::<u32>().is_err(),
        false => *name == place.to_string(),
    };
    require(
        names.iter().zip(1..).all(is_well_named) && !words.contains("{{ ") && !words.contains(" }}"),
        "must have variables numbered from {{1}} with no gap, or all named like {{first_name}}",
    )?;
    let core = words.trim_matches(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '{' | '}'));
    require(
        kind != "body" || !(core.starts_with("{{") || core.ends_with("}}")),
        "cannot open or close with a variable: put words around it",
    )?;
    let example = &part["example"];
    let examples = match (is_named, kind) {
        (true, _) => {
            Vec::from_iter(items(&example[format!("{kind}_text_named_params")]).iter().map(|one| &one["example"]))
        }
        (false, "body") => items(&example["body_text"][0]).iter().collect(),
        (false, _) => items(&example["header_text"]).iter().collect(),
    };
    let fault = format!("must give one example, not blank, for each of the {kind}'s {} variables", names.len());
    require(examples.len() == names.len() && examples.into_iter().all(|example| text(example).is_some()), fault)
        .map_err(|(_, fault)| ((kind == "body").then_some("examples"), fault))
}

fn check_buttons(buttons: &[Value]) -> Result<(), Fault> {
    require((1..=MOST_BUTTONS).contains(&buttons.len()), format!("must have 1 to {MOST_BUTTONS} buttons"))?;
    let labelled = buttons.iter().filter(|button| is(&button["type"], "quick_reply") || !button["text"].is_null());
    let labels = Vec::from_iter(labelled.map(|button| text(&button["text"]).unwrap_or_default()));
    for (place, label) in labels.iter().enumerate() {
        let fits = (1..=LONGEST_LABEL).contains(&units(label)) && !labels[..place].contains(label);
        require(fits, format!("must have different labels of 1 to {LONGEST_LABEL} characters"))?;
    }
    let urls = Vec::from_iter(buttons.iter().filter_map(|button| text(&button["url"])));
    let fits = |url: &&str| url.len() <= LONGEST_URL && url.split_once("}}").is_none_or(|(_, rest)| rest.is_empty());
    require(
        urls.len() <= MOST_LINKS && urls.iter().all(fits),
        format!("can have {MOST_LINKS} URLs of up to {LONGEST_URL} characters, each with one variable at its end"),
    )
}
