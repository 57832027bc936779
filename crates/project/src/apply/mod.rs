//! Making a tenant match a project. Each step compares a declaration with what the server holds, so running it again finishes an
//! interrupted run. Nothing is deleted, but for the documents and assets that `--prune` asks for.

pub mod agents;
mod alerts;
mod assets;
mod bindings;
mod channels;
mod host;
pub mod knowledge;
pub mod numbers;
mod resource;
mod settings;
mod spelling;
mod targets;
mod templates;
mod tools;

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use recado_api::channels::Channel;
use recado_api::versions::Version;
use serde::Serialize;

pub use self::host::{Account, Host, Progress, Secrets};
use self::knowledge::Listed;
pub use self::resource::{expand, replacing};
pub use self::settings::same_contact;
use self::targets::Lines;
use crate::project::{Project, Tenant};

/// Who gets a new version.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Nobody,
    Share(u8),
    Everyone,
}

#[derive(Serialize)]
pub struct Change {
    pub tenant: Option<String>,
    pub action: Action,
    pub kind: &'static str,
    pub name: String,
    pub diff: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Create,
    Update,
    Delete,
}

/// One walk over a project for one tenant.
pub struct Pass<'a> {
    project: &'a Project,
    account: &'a Account,
    host: &'a dyn Host,
    reach: Reach,
    writes: bool,
    pub takes_over: bool,
    pub prunes: bool,
    /// How much longer to wait for documents to be read. With a limit, one that is not ready by then is no failure.
    pub patience: Option<Duration>,
    /// The names that an agent may give as its provider.
    providers: Vec<String>,
    pub changes: Vec<Change>,
    pub warnings: Vec<String>,
    /// The documents that could not be read, each with the reason. They stop nothing else.
    pub failures: Vec<String>,
    /// Nor does it stop anything that Meta refused a template, or gave none.
    pub refusals: Vec<String>,
    /// What the server shows only once, or what the user must pass on.
    pub notes: Vec<String>,
    /// As the server made them, so with a voice channel's key.
    pub new_channels: Vec<Channel>,
    /// By agent's name. In a pass that does not write, a version that is yet to be made is absent.
    pub versions: HashMap<String, Version>,
    /// By binding's name.
    pub listed: HashMap<String, Listed>,
}

impl<'a> Pass<'a> {
    pub fn new(project: &'a Project, account: &'a Account, host: &'a dyn Host, reach: Reach, writes: bool) -> Self {
        let (takes_over, providers, changes, warnings, notes, versions) = Default::default();
        let (prunes, patience, failures, refusals, new_channels, listed) = Default::default();
        Self {
            project,
            account,
            host,
            reach,
            writes,
            takes_over,
            prunes,
            patience,
            providers,
            changes,
            warnings,
            failures,
            refusals,
            notes,
            new_channels,
            versions,
            listed,
        }
    }

    pub async fn converge(&mut self, tenant: &Tenant) -> Result<()> {
        let walk = async {
            let live = crate::records::bindings(&self.account.client).await?;
            self.providers(&tenant.providers).await?;
            let connections = self.connections(&tenant.connections).await?;
            let tools = self.tools(&connections, &live).await?;
            self.agents(&tools, &live).await?;
            self.knowledge(tenant, &live).await?;
            if let Some(assets) = &tenant.assets {
                self.assets(assets).await?;
            }
            if self.reach != Reach::Nobody {
                let numbers = self.numbers(&tenant.numbers).await?;
                let channels = self.channels(&tenant.channels).await?;
                self.bindings(&tenant.bindings, &Lines { numbers, channels }, live).await?;
                self.alerts(tenant).await?;
            }
            Ok(())
        };
        walk.await.map_err(|error| self.account.blame(error))
    }

    fn record(&mut self, action: Action, kind: &'static str, name: &str, diff: Vec<String>) {
        self.changes.push(Change { tenant: self.account.name.clone(), action, kind, name: name.to_owned(), diff });
    }
}
