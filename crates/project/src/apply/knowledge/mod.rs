//! Knowledge bases, and which of them each binding lists.

mod documents;
mod ownership;
mod plan;
mod sending;

use anyhow::{Result, ensure};
use recado_api::UNMADE_ID;
use recado_api::bindings::Binding;
use recado_api::knowledge::{CreateKnowledgeBase, KnowledgeBase, ListKnowledgeBases, UpdateKnowledgeBase};
use serde_json::{Value, json};

use super::resource::{diff, expand};
use super::{Pass, Reach};
use crate::project::knowledge::{self as folders, FOLDER, File, Listing};
use crate::project::{self, Agent, Item, Knowledge, Tenant};
use crate::yaml::Text;

pub const BASE_FIELDS: [&str; 4] = ["name", "client", "embedding", "pdf_model"];
/// The server's limit, which its dry run does not check.
const MOST_LISTED: usize = 10;

/// The bases that a binding is to list.
#[derive(Default)]
pub struct Listed {
    pub ids: Vec<String>,
    /// From those that it lists now.
    pub diff: Vec<String>,
}

/// One on the server, or one that is yet to be made.
struct Base {
    id: String,
    name: String,
    client: Value,
}

impl Pass<'_> {
    pub(super) async fn knowledge(&mut self, tenant: &Tenant, live: &[Binding]) -> Result<()> {
        let stored = self.account.client.call::<ListKnowledgeBases>().all().await?;
        let known =
            |base: &KnowledgeBase| Base { id: base.id.clone(), name: base.name.clone(), client: json!(base.client) };
        let mut bases: Vec<_> = stored.iter().map(known).collect();
        let implied = self.implied_base(tenant, &stored)?;
        let (mut unlisted, mut shared) = (Vec::new(), None);
        for item in tenant.knowledge.iter().chain(&implied) {
            let old = stored.iter().find(|base| base.name == item.name);
            let listing = self.files_of(item, implied.is_some())?;
            shared = (implied.is_some() && !listing.files.is_empty()).then_some(item.name.as_str());
            let is_live =
                old.is_some_and(|old| live.iter().any(|binding| binding.knowledge_base_ids.contains(&old.id)));
            let base = self.base(item, old).await?;
            let is_declared = |other: &KnowledgeBase| tenant.knowledge.iter().any(|item| item.name == other.name);
            let foreign =
                stored.iter().filter(|it| it.client.is_some() && json!(it.client) != base.client && !is_declared(it));
            self.documents(item, &base.id, listing, &Vec::from_iter(foreign), is_live && self.reach == Reach::Nobody)
                .await?;
            unlisted.extend((!is_live && (implied.is_none() || shared.is_some())).then_some(item));
            bases.retain(|other| other.name != base.name);
            bases.push(base);
        }
        for binding in &tenant.bindings {
            let old = live.iter().find(|old| old.name == binding.name).map_or(&[][..], |old| &old.knowledge_base_ids);
            let old: Vec<_> = old.iter().filter_map(|id| bases.iter().find(|base| base.id == *id)).collect();
            let new = self.bases_of(binding, &old, shared, &bases)?;
            unlisted.retain(|item| new.iter().all(|base| base.name != item.name));
            let names = |list: &[&Base]| json!({"knowledge": Value::from_iter(list.iter().map(|base| &*base.name))});
            let ids = new.iter().map(|base| base.id.clone()).collect();
            self.listed.insert(binding.name.clone(), Listed { ids, diff: diff(&names(&old), &names(&new)) });
        }
        for item in unlisted {
            let name = self.account.label(&item.name);
            self.warnings.push(format!("no binding lists {name} under `knowledge`, so no agent answers from it"));
        }
        Ok(())
    }

    /// The base of a project that declares none. It is named after a binding, since no two projects can share one.
    fn implied_base(&mut self, tenant: &Tenant, stored: &[KnowledgeBase]) -> Result<Option<Item<Knowledge>>> {
        let project = self.project;
        let (undeclared, declares_some) =
            (self.undeclared_files()?, project.tenants.iter().any(|tenant| !tenant.knowledge.is_empty()));
        let Some(first) = tenant.bindings.first().filter(|_| !declares_some) else {
            let cause = if declares_some { "is in no base's `folder`" } else { "has no binding to use it" };
            let files = undeclared.iter().map(|file| format!("{} {cause}, and is left out", file.path.display()));
            self.warnings.extend(files);
            return Ok(None);
        };
        let clients = project.agents.iter().map(client_of).collect::<Result<Vec<_>>>()?;
        let has_several_clients = clients.iter().any(|client| *client != clients[0]);
        if has_several_clients || project.tenants.len() > 1 {
            ensure!(
                undeclared.is_empty(),
                "the project serves several {}, so say who may read the files in {}. Under `knowledge` in recado.yaml, \
                 give each base a `name` and a `folder`, and list it under its bindings' `knowledge`.",
                if has_several_clients { "clients" } else { "tenants" },
                project.folder.join(FOLDER).display(),
            );
            return Ok(None);
        }
        let name_after = |binding: &Item<project::Binding>| format!("{} knowledge", binding.name);
        // So that adding or reordering bindings makes no second base.
        let old = tenant.bindings.iter().find_map(|own| stored.iter().find(|base| base.name == name_after(own)));
        let name = old.map_or_else(|| name_after(first), |old| old.name.clone());
        let fields = Knowledge {
            name: Text(name.clone()),
            client: project.agents.first().and_then(|agent| agent.fields.client.clone()),
            // The project says nothing of these, so what was chosen in the portal stays.
            embedding: old.and_then(|old| old.embedding.clone()),
            pdf_model: old.and_then(|old| old.pdf_model.clone()),
            folder: Some(Text(FOLDER.to_owned())),
            ..Knowledge::default()
        };
        // With no files left, the base is still looked at for the documents that they made.
        let is_used = !undeclared.is_empty() || old.is_some_and(|old| json!(old.client) == clients[0]);
        Ok(is_used.then(|| Item { name, fields, place: first.place.field("knowledge") }))
    }

    /// Those of every tenant, so that a folder within another's stays its own base's.
    fn declared_folders(&self) -> Vec<String> {
        let bases = self.project.tenants.iter().flat_map(|tenant| &tenant.knowledge);
        bases.filter_map(|base| folders::folder_name(&base.fields.folder.as_ref()?.0)).collect()
    }

    fn undeclared_files(&mut self) -> Result<Vec<File>> {
        let declared = self.declared_folders();
        if declared.iter().any(|folder| folder == FOLDER) {
            return Ok(Vec::new());
        }
        let listing = folders::list(self.project, FOLDER, &declared)?;
        self.warnings.extend(listing.warnings);
        Ok(listing.files)
    }

    fn files_of(&mut self, item: &Item<Knowledge>, is_implied: bool) -> Result<Listing> {
        let (Some(Text(typed)), place) = (&item.fields.folder, item.place.field("folder")) else {
            return Ok(Listing::default());
        };
        let folder = folders::folder_name(typed).ok_or_else(|| place.error("must be a folder inside the project's"))?;
        let mut listing = folders::list(self.project, &folder, &self.declared_folders())?;
        if !is_implied {
            if !self.project.files.is_folder(&self.project.folder.join(&folder)) {
                return Err(place.error(format!("there is no folder {folder}")));
            }
            self.warnings.append(&mut listing.warnings);
        }
        Ok(listing)
    }

    async fn base(&mut self, item: &Item<Knowledge>, old: Option<&KnowledgeBase>) -> Result<Base> {
        let Knowledge { client, embedding, pdf_model, .. } = &item.fields;
        let fields = json!({"name": item.name, "client": client, "embedding": embedding, "pdf_model": pdf_model});
        let wanted = expand(&fields, &item.place)?;
        for model in ["embedding", "pdf_model"] {
            self.require_provider(&wanted[model]["provider"], &item.place.field(model).field("provider"))?;
        }
        if let Some(owner) = old.and_then(|old| old.client.as_deref()).filter(|owner| wanted["client"] != *owner) {
            return Err(item.place.error(format!(
                "the knowledge base {} on the server belongs to the client {owner}. Rename that one, or change its \
                 client in the portal.",
                item.name
            )));
        }
        let declared = Item { name: item.name.clone(), fields, place: item.place.clone() };
        let saved =
            self.upsert::<CreateKnowledgeBase, UpdateKnowledgeBase>("knowledge", &declared, &BASE_FIELDS, old.cloned());
        let id = saved.await?.map_or(UNMADE_ID.to_owned(), |saved| saved.id);
        Ok(Base { id, name: item.name.clone(), client: wanted["client"].clone() })
    }

    /// A binding that names none keeps those that it has, and gets the `shared` one.
    fn bases_of<'b>(
        &self,
        binding: &Item<project::Binding>,
        old: &[&'b Base],
        shared: Option<&str>,
        bases: &'b [Base],
    ) -> Result<Vec<&'b Base>> {
        let (place, client) = (binding.place.field("knowledge"), client_of(self.project.agent_of(binding)?)?);
        let names: Vec<_> = match &binding.fields.knowledge {
            Some(names) => names.iter().map(|name| name.0.trim()).collect(),
            None => old.iter().map(|base| base.name.as_str()).chain(shared).collect(),
        };
        let mut listed: Vec<&Base> = Vec::new();
        for name in names {
            let base = bases.iter().find(|base| base.name == name);
            let base =
                base.ok_or_else(|| place.error(format!("`{name}` is neither under `knowledge` nor on the server")))?;
            if !base.client.is_null() && base.client != client {
                return Err(
                    place.error(format!("`{name}` belongs to the client {}, and this agent does not", base.client))
                );
            }
            listed.extend(listed.iter().all(|earlier| earlier.name != name).then_some(base));
        }
        ensure!(listed.len() <= MOST_LISTED, place.error(format!("may list at most {MOST_LISTED} bases")));
        Ok(listed)
    }
}

fn client_of(agent: &Item<Agent>) -> Result<Value> {
    expand(&json!(agent.fields.client), &agent.place.field("client"))
}
