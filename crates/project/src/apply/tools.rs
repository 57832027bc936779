//! Tools. Versions made here pin their tools' revisions, so an edited tool is tested, rolled out and rolled back with
//! its version.

use std::collections::HashMap;

use anyhow::Result;
use recado_api::UNMADE_ID;
use recado_api::bindings::Binding;
use recado_api::connections::Connection;
use recado_api::tools::{CheckTool, CreateTool, ListTools, Tool, ToolFilter, ToolSource, UpdateTool};
use recado_api::versions::FindVersion;
use serde_json::{Value, json};

use super::resource::{Comparison, compare, expand, problems, replacing, require_secrets_if_moved};
use super::settings::Known;
use super::{Action, Pass, Reach};
use crate::project::{Item, tools};

pub struct Listable {
    /// The latest. A built-in tool has none.
    pub revision: Option<u32>,
    /// Null if it serves every agent.
    pub client: Value,
}

impl Pass<'_> {
    /// Returns all the tools that a version may list, by slug.
    pub(super) async fn tools(
        &mut self,
        connections: &Known<Connection>,
        bindings: &[Binding],
    ) -> Result<HashMap<String, Listable>> {
        let stored = self.account.client.call::<ListTools>().all().await?;
        let stored: HashMap<_, _> = stored.into_iter().map(|tool| (tool.slug.clone(), tool)).collect();
        let sandbox = ToolFilter { source: Some(ToolSource::Sandbox), ..ToolFilter::default() };
        let sandbox = self.account.client.call::<ListTools>().query(&sandbox).all().await?;
        let listable = |tool: &Tool, revision| Listable { revision, client: json!(tool)["client"].clone() };
        let own = stored.values().map(|tool| (tool.slug.clone(), listable(tool, Some(tool.revision))));
        let mut revisions: HashMap<_, _> =
            own.chain(sandbox.iter().map(|tool| (tool.slug.clone(), listable(tool, None)))).collect();
        for item in &self.project.tools {
            if let Some(number) = self.tool(item, stored.get(&item.name), connections, bindings).await? {
                let client = expand(&item.fields["client"], &item.place)?;
                revisions.insert(item.name.clone(), Listable { revision: Some(number), client });
            }
        }
        Ok(revisions)
    }

    /// Returns the new revision, if one was needed.
    async fn tool(
        &mut self,
        item: &Item,
        old: Option<&Tool>,
        connections: &Known<Connection>,
        bindings: &[Binding],
    ) -> Result<Option<u32>> {
        let mut stored = old.map_or(Value::Null, |old| tools::as_file(old, &connections.stored));
        let Comparison { mut body, mut diff, secrets } = compare(&item.fields, &stored, &item.place)?;
        link(item, &mut body, connections)?;
        if let Some(record) = old.map(|old| json!(old)) {
            // With no fingerprint they are taken to be the same, or each fresh checkout would make a version.
            diff.extend(
                self.unconfirmed(&record, &secrets).filter(|_| self.host.has_sent(&record, &secrets).is_some()),
            );
            if diff.is_empty() {
                return if self.writes { self.host.note_sent(&record, &secrets).map(|()| None) } else { Ok(None) };
            }
            // An alert calls its tool's latest revision, so no edit of that can be staged.
            if self.reach == Reach::Nobody && self.is_called_by_alert(&item.name).await? {
                let (place, slug) = (&item.place, &item.name);
                self.warnings
                    .push(format!("{place}: tool {slug} is used as the server has it, since an alert calls it"));
                return Ok(None);
            }
            self.require_pinned(item, bindings).await?;
            require_secrets_if_moved(&stored, &body, &item.place)?;
            link(item, &mut stored, connections)?;
        }
        if !self.writes {
            let check = self.account.client.call::<CheckTool>().body(&item.place.decode(&body)?).send().await?;
            if !check.valid {
                return Err(problems(&item.place, &check.problems));
            }
        }
        let saved = match old {
            _ if !self.writes => None,
            Some(old) => self.write::<UpdateTool>(&[&old.id], &replacing(&stored, &body), &item.place).await?,
            None => self.write::<CreateTool>(&[], &body, &item.place).await?,
        };
        self.record(if old.is_some() { Action::Update } else { Action::Create }, "tool", &item.name, diff);
        let Some(saved) = saved else { return Ok(Some(old.map_or(1, |old| old.revision.saturating_add(1)))) };
        let secrets = compare(&item.fields, &tools::as_file(&saved, &connections.stored), &item.place)?.secrets;
        self.host.note_sent(&json!(saved), &secrets)?;
        Ok(Some(saved.revision))
    }

    /// A version made elsewhere may follow the tool's latest revision, and would pass an edit on to every customer.
    async fn require_pinned(&self, tool: &Item, bindings: &[Binding]) -> Result<()> {
        for binding in bindings.iter().filter(|binding| binding.active && self.reach != Reach::Everyone) {
            let rolled_out = binding.rollout.iter().map(|rollout| &rollout.agent_version_id);
            for id in rolled_out.chain([&binding.agent_version_id]) {
                if self.account.client.call::<FindVersion>().at([id]).send().await?.tools.contains(&tool.name) {
                    return Err(tool.place.error(format!(
                        "this edit would go live at once, because the version bound to {} does not pin {}. \
                         Run `recado apply` without the edit first: it makes a version that does.",
                        binding.name, tool.name
                    )));
                }
            }
        }
        Ok(())
    }
}

fn link(item: &Item, tool: &mut Value, connections: &Known<Connection>) -> Result<()> {
    let mut unknown = None;
    tools::link(tool, &mut |name| match connections.stored.iter().find(|connection| connection.name == name) {
        Some(connection) => connection.id.clone(),
        None => {
            unknown =
                unknown.take().or((!connections.unmade.iter().any(|unmade| unmade == name)).then(|| name.to_owned()));
            UNMADE_ID.to_owned()
        }
    });
    unknown.map_or(Ok(()), |name| Err(item.place.error(format!("no connection is named `{name}`"))))
}
