//! Providers, connections and numbers.

use anyhow::Result;
use recado_api::connections::{Connection, CreateConnection, ListConnections, UpdateConnection};
use recado_api::llm_providers::{CreateProvider, ListProviders, UpdateProvider, vendor_url};
use recado_api::phone_numbers::{CreatePhoneNumber, ListPhoneNumbers, PhoneNumber, UpdatePhoneNumber};
use serde_json::json;

use super::Pass;
use crate::json;
use crate::project::{Item, environment};

/// Stands for the id of what a pass that does not write would have created.
pub const UNMADE_ID: &str = "00000000-0000-7000-8000-000000000000";

/// Those on the server, and the names of those that are yet to be created.
pub struct Known<T> {
    pub stored: Vec<T>,
    pub unmade: Vec<String>,
}

/// Equal but for punctuation.
pub fn same_contact(left: &str, right: &str) -> bool {
    let bare = |typed: &str| typed.replace(|c: char| !c.is_alphanumeric(), "");
    bare(left) == bare(right)
}

impl Pass<'_> {
    pub(super) async fn providers(&mut self, declared: &[Item]) -> Result<()> {
        let stored = self.account.client.call::<ListProviders>().all().await?;
        for mut item in declared.iter().cloned() {
            let old = stored.iter().find(|provider| provider.name == item.name).cloned();
            if item.fields["base_url"].is_null() {
                item.fields["base_url"] = vendor_url(item.place.decode(&item.fields["kind"])?).into();
            }
            let fields = ["name", "kind", "base_url", "api_key", "prices"];
            self.upsert::<CreateProvider, UpdateProvider>("provider", &item, &fields, old).await?;
        }
        Ok(())
    }

    pub(super) async fn connections(&mut self, declared: &[Item]) -> Result<Known<Connection>> {
        let stored = self.account.client.call::<ListConnections>().all().await?;
        let mut known = Known { stored, unmade: Vec::new() };
        for mut item in declared.iter().cloned() {
            if json::is_blank(&item.fields["auth"]) {
                item.fields["auth"] = json!({"type": "none"});
            }
            let old = known.stored.iter().find(|connection| connection.name == item.name).cloned();
            let fields = ["name", "base_url", "auth", "headers"];
            match self.upsert::<CreateConnection, UpdateConnection>("connection", &item, &fields, old).await? {
                Some(saved) => known.stored.push(saved),
                None => known.unmade.push(item.name),
            }
        }
        Ok(known)
    }

    pub(super) async fn numbers(&mut self, declared: &[Item]) -> Result<Known<PhoneNumber>> {
        let stored = self.account.client.call::<ListPhoneNumbers>().all().await?;
        let mut known = Known { stored, unmade: Vec::new() };
        for mut item in declared.iter().cloned() {
            item.name = environment::expand_at(&item.name, &item.place.field("number"))?;
            let old = known.stored.iter().find(|number| same_contact(&number.number, &item.name)).cloned();
            let is_new = old.is_none();
            match self
                .upsert::<CreatePhoneNumber, UpdatePhoneNumber>("number", &item, &["number", "config"], old)
                .await?
            {
                Some(saved) if is_new => {
                    self.notes.push(format!("Give Meta this callback URL for {}: {}", item.name, saved.webhook_url));
                    known.stored.push(saved);
                }
                Some(_) => {}
                None => known.unmade.push(item.name.clone()),
            }
        }
        Ok(known)
    }
}
