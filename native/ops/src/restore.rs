//! `recado restore`. Everything is checked before anything is moved, and nothing is deleted.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use recado_host::DATABASE_FILE;
use recado_types::database::FORMAT;
use rusqlite::Connection;
use tempfile::NamedTempFile;

use crate::backup::KEYS_TABLE;
use crate::database::{self, Draft};
use crate::secrets;
use crate::state::{self, ADMIN_KEY, ENCRYPTION_KEY, StateDir, read_key};

#[derive(clap::Args)]
pub struct Options {
    /// A backup or a snapshot
    file: PathBuf,
    #[command(flatten)]
    state: StateDir,
    /// Move what the directory holds now to a folder inside it
    #[arg(long)]
    replace: bool,
}

pub fn run(Options { file, state, replace }: &Options) -> Result<()> {
    ensure!(
        state::variable("database_url").is_none(),
        "SPIN_VARIABLE_DATABASE_URL is set, so the server would not read this restore. For Postgres, use pg_restore"
    );
    let source = open_backup(file)?;
    let _lock = state.lock_exclusively()?;
    let destination = state.database();
    let draft = Draft::of(&source, &destination).with_context(|| format!("cannot restore {}", file.display()))?;
    let keys = keys_to_write(&draft.database, state)?;
    draft.database.execute_batch(&format!("PRAGMA secure_delete = ON; DROP TABLE IF EXISTS {KEYS_TABLE}"))?;
    let summary = database::summary(&draft.database)?;

    // A write-ahead log left beside the restored file would be played into it.
    let database_files = ["", "-wal", "-shm", "-journal"].map(|suffix| format!("{DATABASE_FILE}{suffix}"));
    let names = database_files.iter().map(String::as_str).chain(keys.iter().map(|(name, _)| *name));
    let in_the_way: Vec<_> = names.filter(|name| state.path.join(name).exists()).collect();
    if let Some(name) = in_the_way.first() {
        ensure!(*replace, "{} exists already: pass --replace to move it aside", state.path.join(name).display());
        println!("Moved what was there to {}.", move_aside(&state.path, &in_the_way)?.display());
    }
    for (name, key) in keys {
        let mut written = NamedTempFile::new_in(&state.path)?;
        writeln!(written, "{key}")?;
        database::publish(written, &state.path.join(name))?;
    }
    draft.keep()?;

    println!("Restored {} ({summary}).", destination.display());
    println!(
        "Any unfinished work in it may have been done since, so it is not done again: at the next start its threads \
         are flagged as `restored` or `send_unknown`, for a person to check."
    );
    Ok(())
}

fn open_backup(file: &Path) -> Result<Connection> {
    let source = database::open(file)?;
    let unusable = || format!("{} is not a whole Recado backup", file.display());
    let format = database::format(&source).with_context(unusable)?.with_context(unusable)?;
    ensure!(format <= FORMAT, "{} has format {format}, newer than this release's {FORMAT}", file.display());
    Ok(source)
}

/// The backup's keys that the directory needs. Fails unless the server will be able to read the stored secrets.
fn keys_to_write(backup: &Connection, state: &StateDir) -> Result<Vec<(&'static str, String)>> {
    let carried = |name: &'static str| -> Result<Option<(&'static str, String)>> {
        if !backup.table_exists(None, KEYS_TABLE)? || state::variable(name).is_some() {
            return Ok(None);
        }
        let sql = format!("SELECT value FROM {KEYS_TABLE} WHERE name = ?1");
        Ok(backup.query_row(&sql, [name], |row| row.get::<_, Option<String>>(0))?.map(|key| (name, key)))
    };
    let present = state.key(ENCRYPTION_KEY)?;
    let present_fits = present.is_some() && secrets::opens_all(backup, present.as_deref())?;
    let encryption_key = carried(ENCRYPTION_KEY)?.filter(|_| !present_fits);
    ensure!(
        present_fits || secrets::opens_all(backup, encryption_key.as_ref().map(|(_, key)| key.as_str()))?,
        "{}: set SPIN_VARIABLE_ENCRYPTION_KEY to the key that was in use when it was made, or put that key in {}",
        if present.is_some() { "the encryption key does not open this backup" } else { "this backup needs its key" },
        state.path.join(ENCRYPTION_KEY).display(),
    );
    let has_admin_key = read_key(&state.path.join(ADMIN_KEY))?.is_some();
    Ok(encryption_key.into_iter().chain(carried(ADMIN_KEY)?.filter(|_| !has_admin_key)).collect())
}

fn move_aside(dir: &Path, names: &[&str]) -> Result<PathBuf> {
    let folder = dir.join(format!("replaced-{}", state::stamp()));
    state::create_private_dir(&folder)?;
    for name in names {
        fs::rename(dir.join(name), folder.join(name)).with_context(|| format!("cannot move {name}"))?;
    }
    Ok(folder)
}
