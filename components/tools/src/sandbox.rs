//! The built-in tools, shown like a tenant's own.

use recado_api::tools::{Tool, ToolFilter, ToolSource};
use recado_api::{List, Time};
use recado_sandbox::TOOLS;
use recado_tools::draft::Format;
use recado_types::common::Page;
use recado_web::http::header::ALLOW;
use recado_web::{Problem, Result};

/// They come with the program, so they have no time of their own.
const NO_TIME: Time = Time(0);

pub fn get(tool: &recado_sandbox::Tool, revision: Option<u32>) -> Result<Tool> {
    Some(show(tool))
        .filter(|tool| revision.is_none_or(|wanted| wanted == tool.revision))
        .ok_or_else(|| Problem::not_found("revision"))
}

pub fn page(filter: &ToolFilter, page: &Page) -> Result<List<Tool>> {
    let after = |cursor: &String| TOOLS.iter().position(|tool| tool.slug == cursor).map(|index| index + 1);
    let seen = page.cursor.as_ref().map_or(Some(0), after);
    let seen = seen.ok_or_else(|| Problem::invalid("cursor", "is not a next_cursor of this list"))?;
    let is_wanted = |slug| filter.client.is_none() && filter.slug.as_ref().is_none_or(|wanted| wanted == slug);
    let mut wanted = TOOLS.iter().skip(seen).filter(|tool| is_wanted(tool.slug));
    let data: Vec<_> = wanted.by_ref().take(page.limit as usize).map(show).collect();
    let next_cursor = wanted.next().and(data.last()).map(|tool| tool.id.clone());
    Ok(List { data, next_cursor })
}

pub fn refuse_change(id: &str) -> Result<()> {
    let detail = "A sandbox tool is read-only. Create a copy with another name, and your own endpoint's url.";
    match recado_sandbox::find(id) {
        Some(_) => Err(Problem::new(405, "read_only", detail).with_header(ALLOW, "GET")),
        None => Ok(()),
    }
}

fn show(tool: &recado_sandbox::Tool) -> Tool {
    Tool {
        id: tool.slug.into(),
        slug: tool.slug.into(),
        name: Some(tool.slug.into()),
        description: tool.description.into(),
        client: None,
        written: tool.flat(),
        format: Format::Flat.name().into(),
        source: ToolSource::Sandbox,
        revision: 1,
        confirms: tool.confirms.into_iter().collect(),
        sync_status: None,
        created_at: NO_TIME,
        updated_at: NO_TIME,
        warnings: Vec::new(),
    }
}
