//! A project's folder: `recado.yaml`, the prompts and assets it names, `tools/` and `knowledge/`.

mod assets;
pub mod dotenv;
pub mod environment;
mod format;
pub mod knowledge;
pub mod tools;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::environment::Variables;
pub use self::format::{Agent, Alert, Asset, Binding, Knowledge};
use crate::files::Files;
use crate::yaml::{self, Place, Text};

pub const MANIFEST: &str = "recado.yaml";
/// What the API shows in place of a secret.
pub const MASK: &str = "********";

pub fn is_mask(text: &str) -> bool {
    text == MASK
}

/// One declared resource.
#[derive(Clone)]
pub struct Item<T = Value> {
    pub name: String,
    pub fields: T,
    pub place: Place,
}

pub struct Project {
    pub files: Rc<dyn Files>,
    pub folder: PathBuf,
    pub variables: Variables,
    /// In each, `prompt` is the text and no longer the file's name.
    pub agents: Vec<Item<Agent>>,
    pub tools: Vec<Item>,
    pub tenants: Vec<Tenant>,
    /// Of what may be misread in its files. `files` has heard of them.
    pub warnings: Vec<String>,
}

/// What one tenant gets besides the project's agents and tools.
#[derive(Clone, Default)]
pub struct Tenant {
    /// Absent when the project lists no tenants, and so serves whichever key it is given.
    pub key: Option<Item<String>>,
    pub providers: Vec<Item>,
    pub connections: Vec<Item>,
    pub numbers: Vec<Item>,
    pub channels: Vec<Item>,
    pub bindings: Vec<Item<Binding>>,
    pub alerts: Vec<Item<Alert>>,
    /// Their files are read only by `apply`, so that a bad one cannot stop a rollback.
    pub knowledge: Vec<Item<Knowledge>>,
    /// Absent if the project has no such list, and so leaves assets to the portal.
    pub assets: Option<Vec<Item<Asset>>>,
    /// The variables that its part of the manifest names, with the part that is shared.
    named: BTreeSet<String>,
}

impl Project {
    /// `path` is the manifest's. The `given` variables win over those of the project's `.env`.
    pub fn read(files: Rc<dyn Files>, path: &Path, given: impl IntoIterator<Item = (String, String)>) -> Result<Self> {
        let folder = path.parent().unwrap_or(path);
        let (from_file, mut warnings) = dotenv::read(&*files, folder)?;
        let variables = Variables::new(from_file.into_iter().chain(given));
        warnings.iter().for_each(|doubt| files.warn(doubt));
        let (root, place) = yaml::read(&*files, path, &variables)?;
        let manifest: format::Manifest = place.decode(&root)?;

        let mut agents = items(&root, &place, "agents", |agent: &Agent| &agent.name)?;
        if agents.is_empty() {
            return Err(place.field("agents").error("must list at least one agent"));
        }
        for agent in &mut agents {
            let place = agent.place.field("prompt");
            let text = yaml::read_text(&*files, &folder.join(agent.fields.prompt.replace('\\', "/")));
            agent.fields.prompt = text.map_err(|error| place.error(format!("{error:#}")))?.trim().to_owned();
            if agent.fields.prompt.is_empty() {
                return Err(place.error("the file is empty"));
            }
        }

        let shared = Tenant::default().with(&root, &place)?;
        let mut tenants = Vec::new();
        for (at, own) in
            items(&root, &place, "tenants", |tenant: &format::Tenant| &tenant.name)?.into_iter().enumerate()
        {
            let tenant = shared.clone().with(&root["tenants"][at], &own.place)?;
            let key = Item { name: own.name, fields: own.fields.key, place: own.place.field("key") };
            tenants.push(Tenant { key: Some(key), ..tenant });
        }
        if manifest.tenants.is_none_or(|listed| listed.is_empty()) {
            tenants.push(shared);
        }
        let tools = tools::read(&*files, folder, &variables)?;
        warnings.extend([&place].into_iter().chain(tools.iter().map(|tool| &tool.place)).flat_map(Place::doubts));
        let project = Self { files, folder: folder.to_owned(), variables, agents, tools, tenants, warnings };
        for binding in project.tenants.iter().flat_map(|tenant| &tenant.bindings) {
            project.agent_of(binding)?;
        }
        Ok(project)
    }

    /// The variables that applying it to this tenant may read, in order of name.
    pub fn variables_for(&self, tenant: &Tenant) -> BTreeSet<String> {
        let of_tools = self.tools.iter().flat_map(|tool| environment::named_in(tool.fields.clone()));
        of_tools.chain(tenant.named.iter().cloned()).collect()
    }

    pub fn agent_of(&self, binding: &Item<Binding>) -> Result<&Item<Agent>> {
        let found = match (&binding.fields.agent, self.agents.as_slice()) {
            (None, [only]) => Some(only),
            (None, _) => None,
            (Some(Text(name)), agents) => agents.iter().find(|agent| agent.name == name.trim()),
        };
        found.ok_or_else(|| binding.place.field("agent").error(format!("must be one of: {}", names(&self.agents))))
    }
}

impl Tenant {
    /// Adds what is declared here. An entry with a name that is already taken replaces that one.
    fn with(mut self, value: &Value, place: &Place) -> Result<Self> {
        let providers = items(value, place, "providers", |provider: &format::Provider| &provider.name)?;
        let connections = items(value, place, "connections", |connection: &format::Connection| &connection.name)?;
        let numbers = items(value, place, "numbers", |number: &format::Number| &number.number)?;
        let channels = items(value, place, "channels", |channel: &format::Channel| &channel.name)?;
        overlay(&mut self.providers, providers.into_iter().map(untyped));
        overlay(&mut self.connections, connections.into_iter().map(untyped));
        overlay(&mut self.numbers, numbers.into_iter().map(untyped));
        overlay(&mut self.channels, channels.into_iter().map(untyped));
        overlay(&mut self.bindings, items(value, place, "bindings", |binding: &Binding| &binding.name)?);
        overlay(&mut self.alerts, items(value, place, "alerts", |alert: &Alert| &alert.name)?);
        overlay(&mut self.knowledge, items(value, place, "knowledge", |base: &Knowledge| &base.name)?);
        if value.get("assets").is_some() {
            overlay(self.assets.get_or_insert_default(), items(value, place, "assets", |asset: &Asset| &asset.name)?);
        }
        let sections =
            value.as_object().into_iter().flatten().filter(|(name, _)| !["tenants", "key"].contains(&name.as_str()));
        self.named.extend(sections.flat_map(|(_, section)| environment::named_in(section.clone())));
        Ok(self)
    }
}

pub fn manifest_in(files: &dyn Files, folder: &Path) -> Option<PathBuf> {
    [MANIFEST, "recado.yml"].map(|name| folder.join(name)).into_iter().find(|path| files.is_file(path))
}

pub fn names<T>(items: &[Item<T>]) -> String {
    items.iter().map(|item| item.name.as_str()).collect::<Vec<_>>().join(", ")
}

fn items<T: DeserializeOwned>(owner: &Value, place: &Place, list: &str, name: fn(&T) -> &Text) -> Result<Vec<Item<T>>> {
    let listed: Option<Vec<Value>> = place.field(list).decode(&owner[list])?;
    let read = listed.iter().flatten().enumerate().map(|(at, value)| {
        let place = place.item(list, at);
        let fields = place.decode(value)?;
        let name = name(&fields).0.trim().to_owned();
        // Records are matched by name, so another value would silently make a second one.
        if list != "numbers" && place.variables.expand(&name).as_ref() != Ok(&name) {
            return Err(place.field("name").error("cannot come from the environment"));
        }
        Ok(Item { name, fields, place })
    });
    unique(read.collect::<Result<_>>()?)
}

fn unique<T>(items: Vec<Item<T>>) -> Result<Vec<Item<T>>> {
    let mut seen = HashSet::new();
    match items.iter().find(|item| !seen.insert(&item.name)) {
        Some(repeat) => Err(repeat.place.error(format!("`{}` is declared twice", repeat.name))),
        None => Ok(items),
    }
}

fn untyped(Item { name, fields, place }: Item<impl Serialize>) -> Item {
    Item { name, fields: json!(fields), place }
}

fn overlay<T>(items: &mut Vec<Item<T>>, own: impl IntoIterator<Item = Item<T>>) {
    for item in own {
        items.retain(|shared| shared.name != item.name);
        items.push(item);
    }
}
