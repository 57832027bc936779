//! The zip file around a Word or Excel document, and the limit on what is unpacked from it.

use std::io::{Cursor, Read};

use zip::ZipArchive;
use zip::result::ZipError;

use super::xml::{self, Node};
use crate::{Limit, MAX_UNPACKED_BYTES, Refusal};

pub const DAMAGED: Refusal = Refusal::Damaged("Office file");
/// Of parts, sheets, styles and the like. Excel's own limit on styles is lower.
const MAX_ENTRIES: usize = 100_000;

pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    unpacked: u64,
}

pub struct Relation {
    pub id: String,
    /// The last word of its type, such as `styles`.
    pub kind: String,
    pub part: String,
}

pub fn check_entries(count: usize) -> Result<(), Refusal> {
    if count > MAX_ENTRIES { Err(Refusal::TooLarge(Limit::Complexity)) } else { Ok(()) }
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Refusal> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| DAMAGED)?;
        check_entries(archive.len())?;
        Ok(Package { archive, unpacked: 0 })
    }

    pub fn has(&self, part: &str) -> bool {
        self.archive.index_for_name(part).is_some()
    }

    pub fn walk(&mut self, part: &str, visit: &mut dyn FnMut(Node) -> Result<(), Refusal>) -> Result<(), Refusal> {
        let file = self.archive.by_name(part).map_err(|error| match error {
            ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => Refusal::Locked,
            _ => DAMAGED,
        })?;
        // No more is read than the part declares, so a false size gains nothing.
        let size = file.size();
        self.unpacked = self.unpacked.saturating_add(size);
        if self.unpacked > MAX_UNPACKED_BYTES as u64 {
            return Err(Refusal::TooLarge(Limit::UnpackedBytes));
        }
        xml::walk(&mut file.take(size + 1), visit)
    }

    /// What a part refers to. The empty name stands for the package.
    pub fn relations(&mut self, part: &str) -> Result<Vec<Relation>, Refusal> {
        let (folder, name) = part.split_at(part.rfind('/').map_or(0, |at| at + 1));
        let (list, mut relations) = (format!("{folder}_rels/{name}.rels"), Vec::new());
        if self.has(&list) {
            self.walk(&list, &mut |node| {
                if let Node::Start("Relationship", tag) = node {
                    let text = |name| tag.get(name).unwrap_or_default().into_owned();
                    let target = text("Target");
                    let part = target.strip_prefix('/').map_or_else(|| format!("{folder}{target}"), str::to_owned);
                    let kind = text("Type").rsplit('/').next().unwrap_or_default().to_owned();
                    relations.push(Relation { id: text("Id"), kind, part });
                }
                check_entries(relations.len())
            })?;
        }
        Ok(relations)
    }
}
