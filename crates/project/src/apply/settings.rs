//! Providers and connections.

use std::collections::BTreeSet;

use anyhow::Result;
use recado_api::connections::{Connection, CreateConnection, ListConnections, UpdateConnection};
use recado_api::llm_providers::{CreateProvider, ListProviders, OPERATORS_PROVIDERS, UpdateProvider, vendor_url};
use serde_json::{Value, json};

use super::Pass;
use crate::json;
use crate::project::Item;
use crate::yaml::Place;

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
        let own = declared.iter().map(|item| &item.name).chain(stored.iter().map(|provider| &provider.name));
        let names: BTreeSet<_> = own.map(String::as_str).chain(OPERATORS_PROVIDERS).collect();
        self.providers = names.into_iter().map(str::to_owned).collect();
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

    pub(super) fn require_provider(&self, name: &Value, place: &Place) -> Result<()> {
        match name.as_str().is_some_and(|name| !self.providers.iter().any(|known| known == name)) {
            true => Err(place.error(format!("must be one of: {}", self.providers.join(", ")))),
            false => Ok(()),
        }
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
}
