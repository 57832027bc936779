//! A number's templates. Meta keeps them, so they are only ever submitted: none is edited or deleted.

use anyhow::Result;
use recado_api::UNMADE_ID;
use recado_api::phone_numbers::PhoneNumber;
use recado_api::templates::{CreateTemplate, ListTemplates, Template};
use recado_client::Error;
use serde_json::Value;

use super::{Action, Pass, expand};
use crate::project::Item;
use crate::templates::{self, APPROVED, PENDING};

impl Pass<'_> {
    /// `saved` is absent for a number that is yet to be made.
    pub(super) async fn templates(&mut self, number: &Item, saved: Option<&PhoneNumber>) -> Result<()> {
        let declared = declared(number)?;
        if declared.is_empty() {
            return Ok(());
        }
        let account = expand(&number.fields["config"]["account_id"], &number.place.field("config.account_id"))?;
        let Some(account) = account.as_str().map(str::trim) else {
            return Err(number.place.field("templates").error("need `config.account_id`, since its account has them"));
        };
        let saved = saved.filter(|saved| saved.config.account_id.as_deref() == Some(account));
        let listed = match saved {
            Some(saved) => self.account.client.call::<ListTemplates>().at([&saved.id]).all().await,
            None => Ok(Vec::new()),
        };
        let at_meta = match listed {
            Err(Error::Refused(problem)) if problem.status == 502 => {
                let place = number.place.field("templates");
                let fault = place.error(format!("could not be read from Meta: {}", problem.detail)).to_string();
                // The same run may bring the token that works.
                if self.writes { &mut self.refusals } else { &mut self.warnings }.push(fault);
                return Ok(());
            }
            listed => listed?,
        };

        for item in &declared {
            let name = format!("{} of {}", item.name, number.name);
            if let Some(found) = templates::find(&at_meta, &item.fields) {
                self.report_template(item, &name, found);
                continue;
            }
            let id = saved.map_or(UNMADE_ID, |saved| &saved.id);
            match self.write::<CreateTemplate>(&[id], &item.fields, &item.place).await {
                Ok(submitted) => {
                    self.record(Action::Create, "template", &name, Vec::new());
                    submitted.iter().for_each(|submitted| self.report_template(item, &name, submitted));
                }
                Err(refusal) if self.writes => self.refusals.push(format!("{refusal:#}")),
                Err(fault) => return Err(fault),
            }
        }
        Ok(())
    }

    fn report_template(&mut self, item: &Item, name: &str, found: &Template) {
        let (name, standing) = (self.account.label(name), templates::standing(found));
        match found.status.as_str() {
            APPROVED | PENDING => self.notes.push(format!("The template {name} is {standing}, as {}.", found.category)),
            _ => self.warnings.push(format!("{}: the template {name} is {standing}", item.place)),
        }
        if !templates::says_the_same(&item.fields, found) {
            let metas = [found.text.clone()].into_iter().chain(found.buttons.iter().map(|label| format!("[{label}]")));
            self.warnings.push(format!(
                "{}: the template {name} cannot be edited here, and Meta has other words: {:?}. Give it a new name, or edit \
                 it in WhatsApp Manager.",
                item.place,
                metas.collect::<Vec<_>>().join(" "),
            ));
        }
    }
}

/// Each with the environment's values, and named with its language.
fn declared(number: &Item) -> Result<Vec<Item>> {
    let mut items: Vec<Item> = Vec::new();
    for (at, fields) in number.fields["templates"].as_array().into_iter().flatten().enumerate() {
        let place = number.place.item("templates", at);
        let fields: Value = expand(fields, &place)?;
        let (name, language) = templates::key(&fields);
        let name = format!("{name} ({language})");
        if items.iter().any(|earlier| earlier.name == name) {
            return Err(place.error(format!("`{name}` is declared twice")));
        }
        items.push(Item { name, fields, place });
    }
    Ok(items)
}
