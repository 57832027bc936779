//! The file of an asset.

use std::path::Path;

use anyhow::Result;
use recado_api::assets::LARGEST_ASSET;

use super::{Asset, Item, knowledge};
use crate::yaml;

impl Item<Asset> {
    /// What the customer sees.
    pub fn filename(&self) -> String {
        let typed = self.fields.filename.as_ref().unwrap_or(&self.fields.file);
        yaml::tidy(typed.0.trim().rsplit(['/', '\\']).next().unwrap_or_default())
    }

    /// It gets a public address, so it must be the project's own.
    pub fn read(&self, project: &Path) -> Result<Vec<u8>> {
        let path = project.join(self.fields.file.0.trim().replace('\\', "/"));
        let refuse = |cause: &str| self.place.field("file").error(format!("{} {cause}", path.display()));
        let real = knowledge::within(&knowledge::root(project)?, &path).map_err(refuse)?;
        let unreadable = |error: std::io::Error| refuse(&format!("cannot be read: {error}"));
        match real.metadata().map_err(unreadable)? {
            found if !found.is_file() => Err(refuse("is not a plain file")),
            found if found.len() == 0 => Err(refuse("is empty")),
            found if found.len() > LARGEST_ASSET as u64 => Err(refuse(&format!("is over {} MiB", LARGEST_ASSET >> 20))),
            _ => std::fs::read(real).map_err(unreadable),
        }
    }
}
