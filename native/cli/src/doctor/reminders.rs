//! Reminders that are set up and would never go out.

use anyhow::Result;
use recado_api::bindings::Binding;
use recado_api::phone_numbers::PhoneNumber;
use recado_api::templates::ListTemplates;
use recado_api::tools::Tool;
use recado_api::versions::Version;
use recado_client::Error;
use serde_json::{Value, json};

use super::{Examination, Status, answers};
use crate::templates::{self, APPROVED, PENDING};

/// In each of a tool's three formats.
const STARTS_AT: [&str; 3] = ["/declaration/behavior/starts_at", "/behavior/starts_at", "/recipe/behavior/starts_at"];
const SUBMIT: &str =
    "Declare it under the number's `templates` and run `recado apply`, or correct its name and language.";

impl Examination<'_> {
    pub(super) async fn reminders(
        &mut self,
        binding: &Binding,
        versions: &[Version],
        numbers: &[PhoneNumber],
    ) -> Result<()> {
        let reminders = binding.params.0["reminders"].as_array().into_iter().flatten();
        let mut wanted: Vec<_> = reminders.map(|reminder| &reminder["template"]).filter(|it| it.is_object()).collect();
        if wanted.is_empty() {
            return Ok(());
        }
        wanted.sort_by_key(|template| templates::key(template));
        wanted.dedup_by_key(|template| templates::key(template));
        let (check, before) = (format!("reminders of {}", binding.name), self.findings.len());
        for version in versions {
            if !self.tools(&version.tools).await?.iter().any(gives_a_time) {
                let detail = format!("no tool of v{} declares starts_at, so no booking gets one", version.version);
                let remedy = "Give the tool that books a `behavior.starts_at`: the argument or result with the time.";
                self.add(&check, Status::Warning, detail, remedy);
            }
        }
        for number in numbers.iter().filter(|number| binding.active && answers(binding, number)) {
            self.reminder_templates(&check, number, &wanted).await?;
        }
        if self.findings.len() == before {
            self.add(&check, Status::Ok, "nothing stands in their way", "");
        }
        Ok(())
    }

    async fn reminder_templates(&mut self, check: &str, number: &PhoneNumber, wanted: &[&Value]) -> Result<()> {
        let unchecked = |cause: &str| format!("the templates of {} could not be checked: {cause}", number.number);
        if number.config.account_id.is_none() {
            self.add(check, Status::Warning, unchecked("it has no account"), "Set the number's config.account_id.");
            return Ok(());
        }
        let at_meta = match self.client.call::<ListTemplates>().at([&number.id]).all().await {
            Err(Error::Refused(problem)) if problem.status == 502 => {
                let remedy = "Check config.account_id, and that the token has whatsapp_business_management.";
                self.add(check, Status::Warning, unchecked(&problem.detail), remedy);
                return Ok(());
            }
            listed => listed?,
        };
        for template in wanted {
            let (state, remedy) = match templates::find(&at_meta, template) {
                Some(found) if found.status == APPROVED => continue,
                Some(found) if found.status == PENDING => (templates::standing(found), "Wait for Meta's review."),
                Some(found) => {
                    (templates::standing(found), "Mend it in WhatsApp Manager, or submit one with a new name.")
                }
                None => ("missing".to_owned(), SUBMIT),
            };
            let (name, language) = templates::key(template);
            let detail = format!("the template {name} ({language}) of {} is {state}", number.number);
            self.add(check, Status::Warning, detail, remedy);
        }
        Ok(())
    }
}

fn gives_a_time(tool: &Tool) -> bool {
    let written = json!(tool.written);
    STARTS_AT.iter().any(|at| written.pointer(at).is_some_and(|path| !path.is_null()))
}
