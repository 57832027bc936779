//! The copy that is taken before a migration.
//!
//! The store migrates, but it cannot take the copy: Spin lets no component attach a file, which rules out
//! `VACUUM INTO`. So `recado up` does, before it starts either host.

use std::path::PathBuf;

use anyhow::{Context, Result};
use recado_types::database::FORMAT;

use crate::database::{self, Draft};
use crate::state::{self, StateDir};

/// Copies a database that this release would migrate, and says where to. Fails on one that must not be served.
pub fn snapshot_before_migration(state: &StateDir) -> Result<Option<PathBuf>> {
    let path = state.database();
    if !path.exists() {
        return Ok(None);
    }
    let source = database::open(&path)?;
    let format = database::format(&source).with_context(|| format!("cannot read {}", path.display()))?;
    database::require_current(&source)?;
    let Some(format) = format.filter(|format| *format < FORMAT) else { return Ok(None) };
    let folder = state.path.join("snapshots");
    let snapshot = folder.join(format!("format-{format}-{}.db", state::stamp()));
    let taken = state::create_private_dir(&folder).and_then(|()| Draft::of(&source, &snapshot)?.keep());
    taken.context("the database needs a migration, which does not start without a snapshot")?;
    Ok(Some(snapshot))
}
