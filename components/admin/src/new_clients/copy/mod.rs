//! A client as a copy of another. The copy can reach nobody of the original's: not its systems, staff or customers.
//!
//! The API never shows a secret, so none can be copied. But an address may need none, so every address stays behind too.

mod agents;
mod bindings;
mod knowledge;
mod requests;
mod settings;
mod telltales;
mod tools;

use std::collections::HashMap;

use anyhow::{Context, Result};
use recado_api::Operation;
use recado_api::bindings::Scope;
use recado_api::new_clients::{NextAction, NextStep};
use recado_api::tenants::Tenant;
use recado_client::Client;
use recado_project::records;
use serde_json::Value;

use super::steps::Outcome;

struct Copy<'a> {
    from: &'a Client,
    to: &'a Client,
    /// The id of each record's copy, by the original's.
    ids: HashMap<String, String>,
    outcome: Outcome,
}

pub async fn run(original: &Tenant, from: &Client, to: &Client) -> Result<Outcome> {
    let mut copy = Copy { from, to, ids: HashMap::new(), outcome: Outcome::default() };
    let mut bindings = records::bindings(from).await?;
    // Each of these is about one customer.
    bindings.retain(|binding| binding.scope != Scope::Conversation);

    let providers = copy.providers().await?;
    let connections = copy.connections().await?;
    let agents = agents::in_service(from, &bindings).await?;
    let tools = copy.tools(&agents, &bindings, &connections).await?;
    copy.agents(&agents, &tools).await?;
    copy.knowledge(&providers).await?;
    copy.assets().await?;
    copy.channels().await?;
    copy.bindings(&bindings, &tools).await?;
    copy.alerts().await?;
    copy.webhook_endpoints().await?;
    if !agents.is_empty() {
        copy.leave(NextStep { name: Some(original.name.clone()), ..NextStep::new(NextAction::ReviewWording) });
    }
    Ok(copy.outcome)
}

impl Copy<'_> {
    /// `what` names the record in a refusal.
    async fn write<Op: Operation>(&self, ids: &[&str], body: &Value, what: (&str, &str)) -> Result<Op::Reply> {
        let written = self.to.call::<Op>().at(ids).json(body).send().await;
        written.with_context(|| format!("the {} {} cannot be copied", what.0, what.1))
    }

    fn leave(&mut self, step: NextStep) {
        self.outcome.steps.push(step);
    }
}

/// With its port, if the address has one.
fn host_of(url: &str) -> &str {
    let (_, rest) = url.split_once("://").unwrap_or_default();
    rest.split(['/', '?', '#']).next().unwrap_or_default()
}
