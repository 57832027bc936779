//! The files of a knowledge base's folder.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use recado_api::documents::LARGEST_FILE;

use super::Project;
use crate::files::{Entry, Files};
use crate::yaml;

/// Its files make a base when the project declares none.
pub const FOLDER: &str = "knowledge";
/// The server's limit on a file's name.
const LONGEST_PATH: usize = 200;

pub struct File {
    /// From the project's folder, and the same on every system.
    pub name: String,
    pub path: PathBuf,
    files: Rc<dyn Files>,
}

#[derive(Default)]
pub struct Listing {
    /// In order of name.
    pub files: Vec<File>,
    /// What was left out, and why.
    pub warnings: Vec<String>,
    /// The names of those, which may be folders.
    pub left_out: Vec<String>,
}

/// A folder as [`File::name`] starts. `None` for one that is not below the project's own.
pub fn folder_name(typed: &str) -> Option<String> {
    let typed = typed.trim().replace('\\', "/");
    let parts = Path::new(&typed).components().filter(|part| *part != Component::CurDir);
    let parts = parts.map(|part| if let Component::Normal(name) = part { name.to_str() } else { None });
    Some(parts.collect::<Option<Vec<_>>>()?.join("/")).filter(|name| !name.is_empty())
}

/// The files in `folder` and below it, but for those in the folders of `others`. A folder that is absent has none.
pub fn list(project: &Project, folder: &str, others: &[String]) -> Result<Listing> {
    let (files, root, path) = (&project.files, root(project)?, project.folder.join(folder));
    let mut walk = Walk { files, root, others, above: Vec::new(), listing: Listing::default() };
    if files.is_folder(&path) || files.is_link(&path) {
        walk.visit(path, folder.to_owned())?;
    }
    walk.listing.files.sort_by(|left, right| left.name.cmp(&right.name));
    Ok(walk.listing)
}

/// The real path of a project's folder.
pub(super) fn root(project: &Project) -> Result<PathBuf> {
    Ok(project.files.real(&project.folder.join("."))?)
}

/// The real path, or why it is not the project's to give away.
pub(super) fn within(files: &dyn Files, root: &Path, path: &Path) -> Result<PathBuf, &'static str> {
    let real = files.real(path).map_err(|_| "leads nowhere")?;
    let within = real.strip_prefix(root).map_err(|_| "leads out of the project")?;
    // Such as `.env`.
    let is_hidden = within.iter().any(|part| part.to_string_lossy().starts_with('.'));
    if is_hidden { Err("leads to something hidden") } else { Ok(real) }
}

impl File {
    pub fn read(&self) -> Result<Vec<u8>> {
        let (path, unreadable) = (self.path.display(), || format!("{} cannot be read", self.path.display()));
        let content = self.files.read(&self.path, LARGEST_FILE as u64 + 1).with_context(unreadable)?;
        ensure!(
            content.len() <= LARGEST_FILE,
            "{path} is over {} MiB. Split it into smaller files.",
            LARGEST_FILE >> 20
        );
        ensure!(self.name.chars().count() <= LONGEST_PATH, "{path} has a path of over {LONGEST_PATH} characters");
        Ok(content)
    }
}

struct Walk<'a> {
    files: &'a Rc<dyn Files>,
    root: PathBuf,
    others: &'a [String],
    /// The real paths of the folders that are being read.
    above: Vec<PathBuf>,
    listing: Listing,
}

impl Walk<'_> {
    fn visit(&mut self, path: PathBuf, name: String) -> Result<()> {
        match self.resolve(&path) {
            Err(cause) => {
                self.listing.warnings.push(format!("{} {cause}, and is left out", path.display()));
                self.listing.left_out.push(name);
            }
            Ok(_) if self.files.is_file(&path) => {
                self.listing.files.push(File { name, path, files: self.files.clone() })
            }
            Ok(real) => {
                self.above.push(real);
                for entry in self.files.names_in(&path).with_context(|| format!("{} cannot be read", path.display()))? {
                    let own = yaml::tidy(&entry.to_string_lossy());
                    let name = format!("{name}/{}", own.replace(char::is_control, " ").trim());
                    // A disk may ignore case, and another base's files must stay out all the same.
                    if !is_litter(&own) && self.others.iter().all(|other| other.to_lowercase() != name.to_lowercase()) {
                        self.visit(path.join(entry), name)?;
                    }
                }
                self.above.pop();
            }
        }
        Ok(())
    }

    /// The real path, or why it is not to be read.
    fn resolve(&self, path: &Path) -> Result<PathBuf, &'static str> {
        let real = within(&**self.files, &self.root, path)?;
        match self.files.entry(path) {
            _ if self.above.iter().chain([&self.root]).any(|above| above.starts_with(&real)) => {
                Err("leads to a folder that holds it")
            }
            Ok(Entry::File { size: 0 }) => Err("is empty"),
            Ok(Entry::File { .. } | Entry::Folder) => Ok(real),
            _ => Err("is not a plain file"),
        }
    }
}

/// What editors, browsers and systems leave beside people's files.
fn is_litter(name: &str) -> bool {
    let name = name.to_lowercase();
    name.starts_with(['.', '~'])
        || name.starts_with('#') && name.ends_with('#')
        || ["~", ".tmp", ".swp", ".bak", ".crdownload", ":zone.identifier"].iter().any(|end| name.ends_with(end))
        || ["thumbs.db", "ehthumbs.db", "desktop.ini", "icon\n", "__macosx"].contains(&name.as_str())
}
