//! Choosing the server, the tenants, the bindings and the version that a command works on.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use recado_api::bindings::Binding;
use recado_api::versions::{FindVersion, GetVersion, ListVersions, Version};
use recado_client::Client;

pub use crate::apply::Account;
use crate::disk;
use crate::project::environment::Variables;
use crate::project::{Project, Tenant};
pub use crate::records::bindings;

pub const DEFAULT_URL: &str = "http://127.0.0.1:3000";

#[derive(clap::Args)]
#[command(next_help_heading = "Server and output")]
pub struct Remote {
    /// The server's address [default: http://127.0.0.1:3000]
    #[arg(long, global = true, env = "RECADO_URL")]
    url: Option<String>,
    /// The tenant's API key
    #[arg(long, global = true, env = "RECADO_API_KEY", hide_env_values = true)]
    pub key: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

/// For commands that can work on all of a project's tenants.
#[derive(clap::Args)]
pub struct Fleet {
    /// Work on the tenants that this project lists
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Only this one of them; may be repeated
    #[arg(long = "tenant", value_name = "NAME", requires = "project")]
    tenants: Vec<String>,
}

/// For commands that work on one binding, or on many.
#[derive(clap::Args)]
pub struct Selection {
    /// A binding's name or id, if there are several
    #[arg(long)]
    binding: Option<String>,
    /// Every active binding
    #[arg(long, conflicts_with = "binding")]
    pub all: bool,
    #[command(flatten)]
    fleet: Fleet,
    #[command(flatten)]
    pub remote: Remote,
}

fn given(option: &Option<String>) -> Option<String> {
    option.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
}

impl Remote {
    pub fn client(&self) -> Result<Client> {
        Ok(self.account(&Tenant::default(), &Variables::default())?.client)
    }

    pub fn accounts<'a>(&self, project: &'a Project, wanted: &[String]) -> Result<Vec<(Account, &'a Tenant)>> {
        let listed: Vec<_> =
            project.tenants.iter().filter_map(|tenant| Some(tenant.key.as_ref()?.name.clone())).collect();
        if let Some(unknown) = wanted.iter().find(|name| !listed.contains(name)) {
            bail!("the project has no tenant `{unknown}`. It lists: [{}]", listed.join(", "));
        }
        let is_wanted = |tenant: &&Tenant| wanted.is_empty() || tenant.key.iter().any(|key| wanted.contains(&key.name));
        project
            .tenants
            .iter()
            .filter(is_wanted)
            .map(|tenant| Ok((self.account(tenant, &project.variables)?, tenant)))
            .collect()
    }

    /// A project may have the address and the key in its `.env`.
    fn account(&self, tenant: &Tenant, variables: &Variables) -> Result<Account> {
        let setting = |option, name| given(option).or_else(|| variables.get(name).map(str::to_owned));
        let key = match &tenant.key {
            Some(key) => key.place.expand(&key.fields)?,
            None => setting(&self.key, "RECADO_API_KEY").unwrap_or_default(),
        };
        ensure!(!key.is_empty(), "no API key: set RECADO_API_KEY or pass --key. `recado tenants create` issues one.");
        let name = tenant.key.as_ref().map(|key| key.name.clone());
        let url = setting(&self.url, "RECADO_URL").unwrap_or_else(|| DEFAULT_URL.to_owned());
        Ok(Account { name, client: Client::new(&url, &key)? })
    }
}

impl Fleet {
    pub fn accounts(&self, remote: &Remote) -> Result<Vec<Account>> {
        let Some(folder) = &self.project else {
            return Ok(vec![remote.account(&Tenant::default(), &Variables::default())?]);
        };
        Ok(remote
            .accounts(&disk::read_project(folder)?, &self.tenants)?
            .into_iter()
            .map(|(account, _)| account)
            .collect())
    }
}

impl Selection {
    pub fn accounts(&self) -> Result<Vec<Account>> {
        self.fleet.accounts(&self.remote)
    }

    pub async fn bindings(&self, account: &Account) -> Result<Vec<Binding>> {
        if !self.all {
            return Ok(vec![binding(&account.client, self.binding.as_deref()).await?]);
        }
        let mut all = bindings(&account.client).await?;
        all.retain(|binding| binding.active);
        ensure!(!all.is_empty(), "the tenant has no active binding. Name an inactive one with --binding.");
        Ok(all)
    }
}

/// The binding with this name or id. With neither, the only one, the only active one, or the only active one on no channel.
pub async fn binding(client: &Client, wanted: Option<&str>) -> Result<Binding> {
    let mut all = bindings(client).await?;
    ensure!(!all.is_empty(), "the tenant has no binding. `recado apply` makes those that a project declares.");
    let names = all.iter().map(|binding| binding.name.as_str()).collect::<Vec<_>>().join(", ");
    match wanted {
        Some(wanted) => all.retain(|binding| binding.name == wanted || binding.id == wanted),
        None if all.len() > 1 => all.retain(|binding| binding.active),
        None => {}
    }
    // Adding a channel must not break a command that never had to name its binding.
    let (on_channels, others): (Vec<_>, Vec<_>) = all.iter().partition(|binding| binding.channel_id.is_some());
    if let ([_, ..], [only]) = (on_channels.as_slice(), others.as_slice()) {
        let left_out = on_channels.iter().map(|binding| binding.name.as_str()).collect::<Vec<_>>().join(", ");
        crate::output::warn(format!("this is only for {}. For a channel's, pass --binding: {left_out}", only.name));
        return Ok((*only).clone());
    }
    match <[_; 1]>::try_from(all) {
        Ok([binding]) => Ok(binding),
        Err(_) => bail!("--binding must be one of: {names}"),
    }
}

/// A version by its id, or by its number within the binding's agent. Numbers differ between tenants, hence `latest`.
pub async fn version(client: &Client, binding: &Binding, wanted: &str) -> Result<Version> {
    if wanted.eq_ignore_ascii_case("latest") {
        let versions = client.call::<ListVersions>().at([&binding.agent_id]).all().await?;
        return versions.into_iter().max_by_key(|version| version.version).context("the agent has no version");
    }
    let found = match wanted.trim_start_matches(['v', 'V']).parse::<u32>() {
        Ok(number) => client.call::<GetVersion>().at([&binding.agent_id, &number.to_string()]).send().await,
        Err(_) => client.call::<FindVersion>().at([wanted]).send().await,
    };
    found.with_context(|| format!("version {wanted}"))
}
