//! A client from a project. All that it can read is in the request.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use anyhow::ensure;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use recado_api::new_clients::*;
use recado_client::Client;
use recado_project::apply::{Account, Pass, Reach};
use recado_project::files::InMemory;
use recado_project::project::{MANIFEST, Project, Tenant, manifest_in};
use recado_web::{Problem, Result};

use super::chain::fault;
use super::steps::Outcome;

/// For documents to be read, which leaves time to answer where a request may take 30 s.
const PATIENCE: Duration = Duration::from_secs(15);

pub struct Upload {
    project: Project,
    tenant: Tenant,
}

pub fn outline(files: Vec<ProjectFile>) -> Result<ProjectOutline> {
    let project = read(files, BTreeMap::new(), "files", "files")?;
    let variable = |name: String| ProjectVariable { is_set: project.variables.get(&name).is_some(), name };
    let tenants = project.tenants.iter().map(|tenant| TenantOutline {
        name: name_of(tenant).map(Into::into),
        variables: project.variables_for(tenant).into_iter().map(variable).collect(),
    });
    let agents = project.agents.iter().map(|agent| agent.name.clone()).collect();
    Ok(ProjectOutline { agents, tenants: tenants.collect(), warnings: project.warnings.clone() })
}

impl Upload {
    pub fn read(given: NewClientProject, slug: &str) -> Result<Self> {
        let project = read(given.files, given.variables.unwrap_or_default(), "project", "project.files")?;
        let tenant = match (given.tenant.as_deref(), project.tenants.as_slice()) {
            (None, [only]) => Some(only),
            (wanted, all) => all.iter().find(|tenant| name_of(tenant) == wanted.or(Some(slug))),
        };
        let tenant = tenant.cloned().ok_or_else(|| {
            let listed = Vec::from_iter(project.tenants.iter().filter_map(name_of)).join(", ");
            Problem::invalid("project.tenant", format_args!("must be one of those that the project lists: [{listed}]"))
        })?;
        Ok(Self { project, tenant })
    }

    pub async fn apply(self, client: Client) -> anyhow::Result<Outcome> {
        let (Self { project, tenant }, account) = (&self, Account { name: None, client });
        // What is sent to Meta cannot be taken back, so every fault is looked for first.
        Pass::new(project, &account, &(), Reach::Everyone, false).converge(tenant).await?;
        let mut pass = Pass::new(project, &account, &(), Reach::Everyone, true);
        pass.patience = Some(PATIENCE);
        pass.converge(tenant).await?;
        let failures = [pass.failures, pass.refusals].concat();
        ensure!(failures.is_empty(), failures.join("\n"));
        let warnings = [project.warnings.clone(), pass.warnings].concat();
        Ok(Outcome { steps: Vec::new(), channels: pass.new_channels, warnings })
    }
}

fn name_of(tenant: &Tenant) -> Option<&str> {
    tenant.key.as_ref().map(|key| key.name.as_str())
}

/// A fault in a file is blamed on `field`, and one in the list of them on `list`.
fn read(files: Vec<ProjectFile>, variables: BTreeMap<String, String>, field: &str, list: &str) -> Result<Project> {
    if files.len() > MOST_PROJECT_FILES {
        return Err(Problem::invalid(list, format_args!("must be at most {MOST_PROJECT_FILES}")));
    }
    let (mut folder, mut size) = (InMemory::default(), 0);
    for (at, ProjectFile { path, mut content_base64 }) in files.into_iter().enumerate() {
        let refuse = |field: &str, cause: String| Problem::invalid(format!("{list}[{at}].{field}"), cause);
        content_base64.retain(|c| !c.is_ascii_whitespace());
        let content = BASE64_STANDARD.decode(content_base64);
        let content = content.map_err(|error| refuse("content_base64", format!("is not base64: {error}")))?;
        size += content.len();
        if size > LARGEST_PROJECT {
            return Err(Problem::invalid(list, format_args!("must come to at most {} MiB", LARGEST_PROJECT >> 20)));
        }
        folder.add(&path, content).map_err(|cause| refuse("path", cause))?;
    }
    let manifest = manifest_in(&folder, Path::new(""));
    let manifest =
        manifest.ok_or_else(|| Problem::invalid(list, format_args!("must have {MANIFEST}, in no folder")))?;
    Project::read(Rc::new(folder), &manifest, variables).map_err(fault(field))
}
