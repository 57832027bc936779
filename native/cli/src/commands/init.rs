//! `recado init`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::json;

use crate::project::MANIFEST;
use crate::{output, yaml};

macro_rules! starter {
    ($($file:literal),+) => {
        [$(($file, include_str!(concat!("../../starter/", $file)))),+]
    };
}

const FILES: [(&str, &str); 6] = starter![
    "recado.yaml",
    "prompts/reception.md",
    "tools/find_invoices.yaml",
    "scenarios/booking.yaml",
    "scenarios/slot-taken.yaml",
    "scenarios/emergency.yaml"
];

#[derive(clap::Args)]
pub struct Options {
    /// The folder to write in
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options) -> Result<()> {
    write_project(&options.dir, &FILES, options.json)?;
    if !options.json {
        say!("\nNext: recado apply {0} && recado test {0}", options.dir.display());
    }
    Ok(())
}

/// Writes nothing if any of the files exists.
pub fn write_project(folder: &Path, files: &[(impl AsRef<Path>, impl AsRef<str>)], as_json: bool) -> Result<()> {
    let paths: Vec<_> = files.iter().map(|(name, _)| folder.join(name)).collect();
    if let Some(taken) = [folder.join(MANIFEST)].iter().chain(&paths).find(|path| path.exists()) {
        bail!("{} already exists, so nothing was written. Choose another folder.", taken.display());
    }
    for (path, (_, text)) in paths.iter().zip(files) {
        yaml::write_new(path, text.as_ref())?;
        if !as_json {
            say!("Wrote {}", path.display());
        }
    }
    let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    if as_json { output::json(&json!({"files": paths})) } else { Ok(()) }
}
