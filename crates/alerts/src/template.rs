//! An alert as a WhatsApp template.

use recado_channels::Kind;
use recado_json::placeholders;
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
    let value_of = |name: &str| {
        let place = ALERT_ARGUMENTS.iter().position(|known| *known == name)?;
        Some(values[place].as_deref().unwrap_or(NO_VALUE).to_owned())
    };
    placeholders::fill(&mut template, &value_of).map_err(|name| {
        vec![FieldError::new(
            "template",
            format!("has {{{{{name}}}}}, which is none of: {}", ALERT_ARGUMENTS.join(", ")),
        )]
    })?;
    (Kind::WhatsApp.rules().template)(&template, &|_, _| None).map(|filled| filled.utterance)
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
