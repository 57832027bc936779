//! Files that agents may send. Agents see one as soon as it is there, so none is staged.

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use recado_api::assets::{Asset, CreateAsset, DeleteAsset, ListAssets, UpdateAsset};
use serde_json::{Value, json};

use super::resource::{Comparison, compare, replacing};
use super::{Action, Pass, Reach};
use crate::project::{self, Item};
use crate::yaml::Text;
use crate::{json, records};

const FIELDS: [&str; 4] = ["description", "client", "filename", "sha256"];

impl Pass<'_> {
    pub(super) async fn assets(&mut self, declared: &[Item<project::Asset>]) -> Result<()> {
        let stored = self.account.client.call::<ListAssets>().all().await?;
        // One tenant may have a project for each of its clients.
        let of_agents = self.project.agents.iter().map(|agent| &agent.fields.client);
        let typed = of_agents.chain(declared.iter().map(|item| &item.fields.client));
        let expand = |Text(client): &Text| self.project.variables.expand(client.trim()).unwrap_or_default();
        let clients: Vec<_> = typed.map(|client| client.as_ref().map(expand)).collect();

        for item in declared {
            let old = stored.iter().find(|asset| asset.name == item.name);
            if let Some(owner) = old.filter(|old| !clients.contains(&old.client)).and_then(|old| old.client.as_ref()) {
                return Err(item.place.field("name").error(format!("is that of an asset of the client {owner}")));
            }
            self.asset(item, old).await?;
        }
        if self.reach == Reach::Nobody {
            return Ok(());
        }
        let is_left = |asset: &&Asset| declared.iter().all(|item| item.name != asset.name);
        for asset in stored.iter().filter(is_left).filter(|asset| clients.contains(&asset.client)) {
            if !self.prunes {
                let name = self.account.label(&asset.name);
                self.warnings.push(format!(
                    "the asset {name} is not in the project, and agents can still send it. --prune deletes it."
                ));
                continue;
            }
            if self.writes {
                self.account.client.call::<DeleteAsset>().at([&asset.id]).send().await?;
            }
            self.record(Action::Delete, "asset", &asset.name, Vec::new());
        }
        Ok(())
    }

    async fn asset(&mut self, item: &Item<project::Asset>, old: Option<&Asset>) -> Result<()> {
        let content = item.read(self.project)?;
        let filename = item.place.field("filename").expand(&item.filename())?;
        let sha256 = records::sha256(&content);
        let declared = json!({
            "description": item.fields.description, "client": item.fields.client,
            "filename": item.filename(), "sha256": sha256,
        });
        let stored = old.map_or(Value::Null, |old| json::only(&json!(old), &FIELDS));
        let Comparison { body, diff, .. } = compare(&json::only(&declared, &FIELDS), &stored, &item.place)?;
        if old.is_some() && diff.is_empty() {
            return Ok(());
        }
        if self.reach == Reach::Nobody {
            let state =
                if old.is_some() { "is used as the server has it" } else { "cannot be sent until it is applied" };
            self.warnings.push(format!("{}: asset {} {state}", item.place, item.name));
            return Ok(());
        }
        let mut body = replacing(&json::only(&stored, &FIELDS[..2]), &json::only(&body, &FIELDS[..2]));
        body["name"] = item.name.as_str().into();
        if old.is_none_or(|old| old.sha256 != sha256 || old.filename != filename) {
            (body["filename"], body["content_base64"]) = (filename.into(), BASE64_STANDARD.encode(content).into());
        }
        match old {
            Some(old) => self.write::<UpdateAsset>(&[&old.id], &body, &item.place).await?,
            None => self.write::<CreateAsset>(&[], &body, &item.place).await?,
        };
        self.record(if old.is_some() { Action::Update } else { Action::Create }, "asset", &item.name, diff);
        Ok(())
    }
}
