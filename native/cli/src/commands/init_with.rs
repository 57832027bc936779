//! `recado init --with`: a project around ready connections.

use std::path::Path;

use anyhow::{Context, Result};
use recado_ready::{Input, NAMES, Ready};
use serde_json::{Map, Value, json};

use super::init::{append_missing, ignore_secrets, write_project};
use crate::project::{MANIFEST, dotenv};
use crate::yaml;

const PROMPT: &str = "prompts/reception.md";
const SCENARIO: (&str, &str) = ("scenarios/emergency.yaml", include_str!("../../starter/scenarios/emergency.yaml"));

pub fn run(folder: &Path, names: &[String], as_json: bool) -> Result<()> {
    let mut chosen: Vec<Ready> = Vec::new();
    for name in names {
        let unknown = || format!("there is no ready connection named `{name}`. They are: {}", NAMES.join(", "));
        let ready = Ready::named(name).with_context(unknown)?;
        chosen.extend(chosen.iter().all(|earlier| earlier.name != ready.name).then_some(ready));
    }
    let mut files =
        vec![(MANIFEST.to_owned(), yaml::to_text(&manifest(&chosen))), (PROMPT.to_owned(), prompt(&chosen))];
    for ready in &chosen {
        let tools = ready.slugs().into_iter().zip(&ready.tools);
        files.extend(tools.map(|(slug, tool)| (format!("tools/{slug}.yaml"), yaml::to_text(tool))));
    }
    files.push((SCENARIO.0.to_owned(), SCENARIO.1.to_owned()));
    write_project(folder, &files, as_json)?;
    ignore_secrets(folder)?;
    let variables = folder.join(dotenv::FILE);
    append_missing(
        &variables,
        chosen.iter().flat_map(|ready| &ready.inputs).map(|input| (input.variable, line(input))),
    )?;
    if !as_json {
        say!("\nNext: fill in {}, and set `params` in {}. Then:", variables.display(), folder.join(MANIFEST).display());
        say!("  recado apply {} && recado chat --contact +12025550100", folder.display());
    }
    Ok(())
}

fn manifest(chosen: &[Ready]) -> Value {
    let slugs: Vec<_> = chosen.iter().flat_map(Ready::slugs).collect();
    let params: Map<_, _> = chosen.iter().flat_map(|ready| ready.params.clone()).collect();
    let connection = |ready: &Ready| -> Value {
        let fields = ready.connection.as_object().cloned().into_iter().flatten();
        [("name".to_owned(), ready.name.into())].into_iter().chain(fields).collect()
    };
    json!({
        "agents": [{"name": "reception", "provider": "openai", "model": "gpt-5.4-mini", "prompt": PROMPT, "tools": slugs}],
        "connections": chosen.iter().map(connection).collect::<Vec<_>>(),
        "bindings": [{"name": "front-desk", "params": params}],
    })
}

fn prompt(chosen: &[Ready]) -> String {
    let mut paragraphs: Vec<&str> = Vec::new();
    for paragraph in chosen.iter().flat_map(|ready| &ready.prompt) {
        paragraphs.extend((!paragraphs.contains(&paragraph.as_str())).then_some(paragraph.as_str()));
    }
    paragraphs.join("\n\n") + "\n"
}

fn line(input: &Input) -> String {
    let example = if input.example.is_empty() { String::new() } else { format!(", such as {}", input.example) };
    format!("# {}{example}\n{}={}", input.label.en, input.variable, input.default)
}
