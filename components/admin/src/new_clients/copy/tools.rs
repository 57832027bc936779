//! Tools, each with its latest revision and those that a copied version pins.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use recado_api::bindings::Binding;
use recado_api::connections::Connection;
use recado_api::new_clients::NextStep;
use recado_api::tools::{CreateTool, GetTool, ListTools, ToolRevision, UpdateTool};
use recado_project::apply::replacing;
use recado_project::project::tools::{as_file, link};
use serde_json::Value;

use super::Copy;
use super::agents::InService;
use super::requests::{Detacher, params_read_by};

#[derive(Default)]
pub struct Tools {
    /// What each `slug@revision` of the original's is in the copy.
    pins: HashMap<String, String>,
    /// Those that the original's tools read.
    pub params: BTreeSet<String>,
}

impl Tools {
    pub fn repinned(&self, listed: &str) -> String {
        self.pins.get(listed).map_or(listed, String::as_str).to_owned()
    }
}

impl Copy<'_> {
    pub(super) async fn tools(
        &mut self,
        agents: &[InService],
        bindings: &[Binding],
        connections: &[Connection],
    ) -> Result<Tools> {
        let listed = agents.iter().flat_map(|agent| &agent.versions).flat_map(|version| &version.tools);
        let pins = listed.filter_map(|listed| listed.split_once('@'));
        let pins: BTreeSet<(_, u32)> = pins.filter_map(|(slug, pin)| Some((slug, pin.parse().ok()?))).collect();
        let (mut tools, mut originals) = (Tools::default(), Vec::new());
        for latest in self.from.call::<ListTools>().all().await? {
            let mut revisions = Vec::new();
            for (_, pinned) in pins.iter().filter(|(slug, pinned)| *slug == latest.slug && *pinned < latest.revision) {
                let query = ToolRevision { revision: Some(*pinned) };
                let tool = self.from.call::<GetTool>().at([&latest.id]).query(&query).send().await?;
                revisions.push((*pinned, as_file(&tool, connections)));
            }
            revisions.push((latest.revision, as_file(&latest, connections)));
            let params = revisions.iter_mut().flat_map(|(_, fields)| params_read_by(fields));
            tools.params.extend(params);
            originals.push((latest.slug, revisions));
        }

        // What is taken out must not get its value from a param that happens to have its name.
        let held = bindings.iter().filter_map(|binding| binding.params.0.as_object()).flat_map(|params| params.keys());
        let mut detacher = Detacher::avoiding(held.chain(&tools.params).cloned().collect(), connections);
        for (slug, revisions) in originals {
            let mut earlier: Option<(String, Value)> = None;
            for (revision, mut body) in revisions {
                detacher.detach(&slug, &mut body);
                link(&mut body, &mut |name| {
                    let old = connections.iter().find(|connection| connection.name == name);
                    old.and_then(|old| self.ids.get(&old.id)).cloned().unwrap_or_default()
                });
                let new = match &earlier {
                    None => self.write::<CreateTool>(&[], &body, ("tool", &slug)).await?,
                    Some((id, old)) => self.write::<UpdateTool>(&[id], &replacing(old, &body), ("tool", &slug)).await?,
                };
                tools.pins.insert(format!("{slug}@{revision}"), format!("{slug}@{}", new.revision));
                earlier = Some((new.id, body));
            }
        }
        for taken in detacher.taken {
            let (name, was, items) = (Some(taken.param), Some(taken.was), Vec::from_iter(taken.tools));
            self.leave(NextStep { name, was, items, ..NextStep::new(taken.action) });
        }
        Ok(tools)
    }
}
