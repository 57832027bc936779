//! The file of an asset.

use anyhow::Result;
use recado_api::assets::LARGEST_ASSET;

use super::{Asset, Item, Project, knowledge};
use crate::files::Entry;
use crate::yaml;

impl Item<Asset> {
    /// What the customer sees.
    pub fn filename(&self) -> String {
        let typed = self.fields.filename.as_ref().unwrap_or(&self.fields.file);
        yaml::tidy(typed.0.trim().rsplit(['/', '\\']).next().unwrap_or_default())
    }

    /// It gets a public address, so it must be the project's own.
    pub fn read(&self, project: &Project) -> Result<Vec<u8>> {
        let files = &*project.files;
        let path = project.folder.join(self.fields.file.0.trim().replace('\\', "/"));
        let refuse = |cause: &str| self.place.field("file").error(format!("{} {cause}", path.display()));
        knowledge::within(files, &knowledge::root(project)?, &path).map_err(refuse)?;
        let unreadable = |error: std::io::Error| refuse(&format!("cannot be read: {error}"));
        match files.entry(&path).map_err(unreadable)? {
            Entry::File { size: 0 } => Err(refuse("is empty")),
            Entry::File { size } if size > LARGEST_ASSET as u64 => {
                Err(refuse(&format!("is over {} MiB", LARGEST_ASSET >> 20)))
            }
            Entry::File { .. } => files.read(&path, LARGEST_ASSET as u64).map_err(unreadable),
            _ => Err(refuse("is not a plain file")),
        }
    }
}
