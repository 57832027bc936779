//! WhatsApp numbers.

use anyhow::Result;
use recado_api::phone_numbers::{CreatePhoneNumber, ListPhoneNumbers, PhoneNumber, UpdatePhoneNumber};
use serde_json::{Value, json};

use super::Pass;
use super::settings::{Known, same_contact};
use crate::project::{Item, MASK};

pub const CREDENTIALS: [&str; 3] = ["access_token", "app_secret", "verify_token"];

impl Pass<'_> {
    pub(super) async fn numbers(&mut self, declared: &[Item]) -> Result<Known<PhoneNumber>> {
        let stored = self.account.client.call::<ListPhoneNumbers>().all().await?;
        let mut known = Known { stored, unmade: Vec::new() };
        let by_id = |number: &PhoneNumber| (json!(number)["config"]["phone_number_id"].clone(), number.number.clone());
        let (mut holders, mut seen): (Vec<_>, Vec<String>) = (known.stored.iter().map(by_id).collect(), Vec::new());
        for mut item in declared.iter().cloned() {
            item.name = item.place.field("number").expand(&item.name)?;
            if let Some(earlier) = seen.iter().find(|earlier| same_contact(earlier, &item.name)) {
                return Err(item.place.field("number").error(format!("is {earlier} again")));
            }
            let place = item.place.field("config.phone_number_id");
            let id = super::expand(&item.fields["config"]["phone_number_id"], &place)?;
            holders.retain(|(_, number)| !same_contact(number, &item.name));
            if let Some((_, holder)) = holders.iter().find(|(taken, _)| *taken == id) {
                return Err(place.error(format!("is that of {holder}")));
            }
            holders.push((id, item.name.clone()));
            seen.push(item.name.clone());
            let old = known.stored.iter().find(|number| same_contact(&number.number, &item.name)).cloned();
            let is_new = old.is_none();
            item.fields["config"] = config(&item, is_new)?;
            let saved = self
                .upsert::<CreatePhoneNumber, UpdatePhoneNumber>("number", &item, &["number", "config"], old)
                .await?;
            self.templates(&item, saved.as_ref()).await?;
            match saved {
                Some(saved) if is_new => {
                    self.notes.push(format!("Give Meta this callback URL for {}: {}", item.name, saved.webhook_url));
                    let connect = format!("Or let `recado numbers connect {}` do it.", item.name.replace(' ', ""));
                    self.notes.extend(saved.config.account_id.is_some().then_some(connect));
                    known.stored.push(saved);
                }
                Some(_) => {}
                None => known.unmade.push(item.name.clone()),
            }
        }
        Ok(known)
    }
}

/// As the server would show it. A credential that is left out stays as it is: after a signup, nobody has them.
fn config(item: &Item, is_new: bool) -> Result<Value> {
    let mut config = item.fields["config"].clone();
    for name in CREDENTIALS.into_iter().filter(|name| item.fields["config"][name].is_null()) {
        if is_new {
            return Err(item
                .place
                .field("config")
                .error(format!("needs `{name}`, since the server lacks this number")));
        }
        config[name] = MASK.into();
    }
    let rates = config["rates"].as_object().into_iter().flatten();
    config["rates"] = rates.map(|(category, rate)| (category.to_ascii_lowercase(), rate.clone())).collect();
    let fields = config.as_object().cloned().into_iter().flatten();
    Ok(fields.filter(|(_, value)| !crate::json::is_blank(value)).collect())
}
