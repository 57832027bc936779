//! Where a project's files come from.

mod in_memory;

use std::ffi::OsString;
use std::io::Result;
use std::path::{Path, PathBuf};

pub use self::in_memory::InMemory;

#[derive(Clone, Copy, PartialEq)]
pub enum Entry {
    File { size: u64 },
    Folder,
    Other,
}

pub trait Files {
    /// What the path leads to, past any links.
    fn entry(&self, path: &Path) -> Result<Entry>;

    fn is_link(&self, path: &Path) -> bool;

    /// The absolute path, with no link or `..` in it.
    fn real(&self, path: &Path) -> Result<PathBuf>;

    fn names_in(&self, folder: &Path) -> Result<Vec<OsString>>;

    /// At most `most` bytes.
    fn read(&self, path: &Path, most: u64) -> Result<Vec<u8>>;

    /// Hears at once of what may be misread, since that may explain an error that follows.
    fn warn(&self, _doubt: &str) {}

    fn is_file(&self, path: &Path) -> bool {
        matches!(self.entry(path), Ok(Entry::File { .. }))
    }

    fn is_folder(&self, path: &Path) -> bool {
        matches!(self.entry(path), Ok(Entry::Folder))
    }
}
