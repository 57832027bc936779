//! Bindings. The copy has no number, so one that served a number waits for whichever it gets.

use std::collections::BTreeSet;

use anyhow::Result;
use recado_api::bindings::{Binding, CreateBinding, Scope};
use recado_api::new_clients::{NextAction, NextStep};
use recado_config::params;
use recado_project::json::only;
use serde_json::json;

use super::Copy;
use super::tools::Tools;

/// Tools may read these too, but they point at nothing of the original's.
const GENERAL_PARAMS: [&str; 3] = ["timezone", "language", "hours"];

impl Copy<'_> {
    pub(super) async fn bindings(&mut self, bindings: &[Binding], tools: &Tools) -> Result<()> {
        let active = |scope| bindings.iter().find(|binding| binding.active && binding.scope == scope);
        let for_numbers = active(Scope::Tenant).or(active(Scope::PhoneNumber)).map(|binding| &binding.id);
        for old in bindings {
            let mut body = only(&json!(old), &["name", "params", "reglas"]);
            let channel = old.channel_id.as_ref().and_then(|id| self.ids.get(id));
            (body["scope"], body["channel_id"]) =
                (json!(channel.map_or(Scope::Tenant, |_| Scope::Channel)), json!(channel));
            body["active"] = (old.active && (channel.is_some() || for_numbers == Some(&old.id))).into();
            body["agent_version_id"] = json!(self.ids.get(&old.agent_version_id));
            body["knowledge_base_ids"] =
                json!(Vec::from_iter(old.knowledge_base_ids.iter().filter_map(|id| self.ids.get(id))));
            // What a tool reads says whose calendar or shop it acts on, even on a server that both clients use.
            // And a value that is not Recado's own may be anything, a credential too.
            let mut left_out = BTreeSet::new();
            if let Some(params) = body["params"].as_object_mut() {
                params.retain(|name, _| {
                    let is_own = tools.params.contains(name) || !params::KEYS.contains(&name.as_str());
                    let is_kept = !is_own || GENERAL_PARAMS.contains(&name.as_str());
                    left_out.extend((!is_kept).then(|| name.clone()));
                    is_kept
                });
            }
            let new = self.write::<CreateBinding>(&[], &body, ("binding", &old.name)).await?;
            if !left_out.is_empty() {
                let items = Vec::from_iter(left_out);
                self.leave(NextStep { items, ..NextStep::about(NextAction::SetParams, &new.id, &new.name) });
            }
            if old.active && !new.active {
                self.leave(NextStep::about(NextAction::ActivateBinding, &new.id, &new.name));
            }
            self.ids.insert(old.id.clone(), new.id);
        }
        Ok(())
    }
}
