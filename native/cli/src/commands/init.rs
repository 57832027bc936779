//! `recado init`.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::json;

use crate::disk::{self, Disk};
use crate::project::{MANIFEST, dotenv};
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
    /// Start from a ready connection: caldav, calcom, easyappointments or woocommerce; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    with: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let folder = &options.dir;
    if !options.with.is_empty() {
        return super::init_with::run(folder, &options.with, options.json);
    }
    write_project(folder, &FILES, options.json)?;
    ignore_secrets(folder)?;
    if !options.json {
        say!("\nNext: recado apply {0} && recado test {0}", folder.display());
    }
    Ok(())
}

pub fn ignore_secrets(folder: &Path) -> Result<()> {
    append_missing(&folder.join(".gitignore"), [(dotenv::FILE, dotenv::FILE.to_owned())])
}

/// Adds each text unless the file has a line for its name.
pub fn append_missing<'a>(path: &Path, entries: impl IntoIterator<Item = (&'a str, String)>) -> Result<()> {
    let old = if path.exists() { yaml::read_as_typed(&Disk, path)? } else { String::new() };
    let has = |name| {
        old.lines().any(|line| line.trim_start_matches("export ").split('=').next().map(str::trim) == Some(name))
    };
    let added: String = entries.into_iter().filter(|(name, _)| !has(*name)).map(|(_, text)| text + "\n").collect();
    let start = if old.is_empty() || old.ends_with('\n') || added.is_empty() { "" } else { "\n" };
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if path.ends_with(dotenv::FILE) { 0o600 } else { 0o666 });
    let written = options.create(true).append(true).open(path).and_then(|mut file| write!(file, "{start}{added}"));
    written.with_context(|| format!("{} cannot be written", path.display()))
}

/// Writes nothing if any of the files exists.
pub fn write_project(folder: &Path, files: &[(impl AsRef<Path>, impl AsRef<[u8]>)], as_json: bool) -> Result<()> {
    let paths: Vec<_> = files.iter().map(|(name, _)| folder.join(name)).collect();
    if let Some(taken) = [folder.join(MANIFEST)].iter().chain(&paths).find(|path| path.exists()) {
        bail!("{} already exists, so nothing was written. Choose another folder.", taken.display());
    }
    for (path, (_, content)) in paths.iter().zip(files) {
        disk::write_new(path, content)?;
        if !as_json {
            say!("Wrote {}", path.display());
        }
    }
    let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    if as_json { output::json(&json!({"files": paths})) } else { Ok(()) }
}
