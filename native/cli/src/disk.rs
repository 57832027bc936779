//! A project's files and variables, as this machine has them.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};
use recado_project::files::{Entry, Files};

use crate::output;
use crate::project::{MANIFEST, Project, manifest_in};

pub struct Disk;

/// From its folder, or from any file in it.
pub fn read_project(given: &Path) -> Result<Project> {
    let within = |folder: &Path| manifest_in(&Disk, folder);
    let found = if given.is_file() { std::path::absolute(given)?.ancestors().find_map(within) } else { within(given) };
    let path = found
        .with_context(|| format!("there is no {MANIFEST} at {}. `recado init` starts a project.", given.display()))?;
    let variables =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    Project::read(Rc::new(Disk), &path, variables)
}

/// Never replaces a file.
pub fn write_new(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let write = || {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        std::io::Write::write_all(&mut std::fs::File::create_new(path)?, content.as_ref())
    };
    write().with_context(|| format!("{} cannot be written", path.display()))
}

impl Files for Disk {
    fn entry(&self, path: &Path) -> io::Result<Entry> {
        Ok(match path.metadata()? {
            found if found.is_file() => Entry::File { size: found.len() },
            found if found.is_dir() => Entry::Folder,
            _ => Entry::Other,
        })
    }

    fn is_link(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    fn real(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn names_in(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        folder.read_dir()?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn warn(&self, doubt: &str) {
        output::warn(doubt);
    }
}
