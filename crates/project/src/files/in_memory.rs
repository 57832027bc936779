//! A folder that was uploaded. No path leads out of it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::{Error, ErrorKind, Result};
use std::path::{Component, Path, PathBuf};

use super::{Entry, Files};
use crate::yaml;

const LONGEST_PATH: usize = 500;

/// By the path from the folder, which is itself the empty path.
#[derive(Default)]
pub struct InMemory(BTreeMap<PathBuf, Vec<u8>>);

impl InMemory {
    pub fn add(&mut self, path: &str, content: Vec<u8>) -> std::result::Result<(), String> {
        if path.len() > LONGEST_PATH {
            return Err(format!("may have at most {LONGEST_PATH} bytes"));
        }
        let path = within(Path::new(&path.replace('\\', "/"))).ok().filter(|path| path.file_name().is_some());
        let path = path.ok_or("must be that of a file inside the project's folder")?;
        if self.entry(&path).is_ok() || path.ancestors().any(|above| self.0.contains_key(above)) {
            return Err("clashes with that of an earlier file".to_owned());
        }
        self.0.insert(path, content);
        Ok(())
    }

    fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.0.range(folder.to_owned()..).map_while(move |(path, _)| path.strip_prefix(folder).ok())
    }
}

/// With its accents joined, as those in a project's text are.
fn within(path: &Path) -> Result<PathBuf> {
    let mut found = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => found.push(yaml::tidy(&name.to_string_lossy())),
            Component::CurDir => {}
            Component::ParentDir if found.pop() => {}
            _ => return Err(Error::new(ErrorKind::NotFound, "it is outside the project's folder")),
        }
    }
    Ok(found)
}

fn absent() -> Error {
    Error::new(ErrorKind::NotFound, "it is not among the project's files")
}

impl Files for InMemory {
    fn entry(&self, path: &Path) -> Result<Entry> {
        let path = within(path)?;
        match self.0.get(&path) {
            Some(content) => Ok(Entry::File { size: content.len() as u64 }),
            None => self.below(&path).next().map(|_| Entry::Folder).ok_or_else(absent),
        }
    }

    fn is_link(&self, _: &Path) -> bool {
        false
    }

    fn real(&self, path: &Path) -> Result<PathBuf> {
        self.entry(path)?;
        Ok(Path::new("/").join(within(path)?))
    }

    fn names_in(&self, folder: &Path) -> Result<Vec<OsString>> {
        let folder = within(folder)?;
        let names: BTreeSet<_> = self.below(&folder).filter_map(|path| path.iter().next()).collect();
        Ok(names.into_iter().map(Into::into).collect())
    }

    fn read(&self, path: &Path, most: u64) -> Result<Vec<u8>> {
        let content = self.0.get(&within(path)?).ok_or_else(absent)?;
        Ok(content.iter().take(most.try_into().unwrap_or(usize::MAX)).copied().collect())
    }
}
