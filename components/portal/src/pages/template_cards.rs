//! A number's templates, each with a field for every variable and a preview.

use askama::Template;
use recado_api::templates;
use serde_json::{Value, json};

use crate::api::Problem;
use crate::input::Input;
use crate::lang::Lang;
use crate::session::Visit;
use crate::words;

#[derive(Template)]
#[template(path = "template_cards.html")]
pub struct TemplateCards<'a> {
    v: &'a Visit,
    l: Lang,
    templates: Vec<templates::Template>,
    /// Otherwise the button only has the API check the values.
    sends: bool,
    /// Of the one that was posted: what it would say, or why not.
    outcome: Option<Result<String, Problem>>,
}

/// The API's `template`, from a card's form.
pub fn posted(form: &Input) -> Value {
    json!({"name": form.get("name"), "language": form.get("language"), "parameters": form.all("value")})
}

impl<'a> TemplateCards<'a> {
    pub fn to_send(v: &'a Visit, templates: Vec<templates::Template>, refusal: Option<Problem>) -> Self {
        Self { sends: true, ..Self::to_preview(v, templates, refusal.map(Err)) }
    }

    pub fn to_preview(
        v: &'a Visit,
        templates: Vec<templates::Template>,
        outcome: Option<Result<String, Problem>>,
    ) -> Self {
        Self { v, l: v.l, templates, sends: false, outcome }
    }

    fn was_posted(&self, template: &templates::Template) -> bool {
        self.v.form.get("name") == template.name && self.v.form.get("language") == template.language
    }

    /// Meta may have withdrawn the one that was posted.
    fn stray_refusal(&self) -> Option<&Problem> {
        self.outcome.as_ref()?.as_ref().err().filter(|_| !self.templates.iter().any(|one| self.was_posted(one)))
    }

    /// Each variable, with what was typed for it.
    fn fields<'t>(&self, template: &'t templates::Template) -> Vec<(&'t str, String)> {
        let mut typed = if self.was_posted(template) { self.v.form.all("value") } else { Vec::new() }.into_iter();
        template.variables.iter().map(|name| (name.as_str(), typed.next().unwrap_or_default())).collect()
    }
}

fn label(l: &Lang, variable: &str) -> String {
    match variable.parse::<u32>() {
        Ok(place) => format!("{} {place}", l.t("Value", "Valor")),
        Err(_) => words::identifier(l, variable),
    }
}
