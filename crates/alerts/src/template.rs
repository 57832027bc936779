//! An alert as a WhatsApp template.

use recado_channels::Kind;
use recado_types::common::{FieldError, Language};
use recado_types::conversation::{Attention, Contact, Utterance};
use recado_types::{ALERT_ARGUMENTS, Named, one_line};
use serde_json::{Value, json};

use crate::Message;

const USUAL_VALUES: [&str; 4] = ["{{title}}", "{{contact}}", "{{text}}", "{{link}}"];
/// Meta refuses an empty value.
const NO_VALUE: &str = "-";

/// `template` is a name, or an object as for writing first. With no values of its own it gets the usual four.
pub fn fill(template: &Value, message: &Message) -> Result<Utterance, Vec<FieldError>> {
    let mut template = if template.is_string() { json!({ "name": template }) } else { template.clone() };
    if let Some(fields) = template.as_object_mut() {
        fields.entry("language").or_insert(default_language(message.language).into());
        if !fields.contains_key("components") {
            fields.entry("parameters").or_insert(json!(USUAL_VALUES));
        }
    }
    let values = message.values().map(|value| Some(one_line(&value)).filter(|line| !line.is_empty()));
    substitute(&mut template, &values).map_err(|name| {
        vec![FieldError::new(
            "template",
            format!("has {{{{{name}}}}}, which is none of: {}", ALERT_ARGUMENTS.join(", ")),
        )]
    })?;
    Kind::WhatsApp.channel().template(&template)
}

pub fn check(template: &Value) -> Vec<FieldError> {
    let (reason, contact, language) = (Attention::Urgency, &Contact::UNKNOWN, Language::Es);
    let sample = Message { reason, contact, text: "", public_url: "", thread_id: None, is_test: true, language };
    fill(template, &sample).err().unwrap_or_default()
}

/// Meta has no plain `pt`.
fn default_language(language: Language) -> &'static str {
    if language == Language::Pt { "pt_BR" } else { language.name() }
}

/// In one pass, so that a customer's own braces stay text. The error is an unknown name.
fn substitute(template: &mut Value, values: &[Option<String>; 5]) -> Result<(), String> {
    match template {
        Value::Array(items) => items.iter_mut().try_for_each(|item| substitute(item, values)),
        Value::Object(fields) => fields.values_mut().try_for_each(|field| substitute(field, values)),
        Value::String(text) => {
            let (mut filled, mut rest) = (String::new(), text.as_str());
            while let Some((before, (name, after))) =
                rest.split_once("{{").and_then(|(before, inner)| Some((before, inner.split_once("}}")?)))
            {
                let place = ALERT_ARGUMENTS.iter().position(|known| *known == name.trim()).ok_or(name)?;
                filled.extend([before, values[place].as_deref().unwrap_or(NO_VALUE)]);
                rest = after;
            }
            *text = filled + rest;
            Ok(())
        }
        _ => Ok(()),
    }
}
