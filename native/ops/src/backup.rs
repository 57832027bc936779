//! `recado backup`. A backup is a SQLite database, with one more table if it carries the keys.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::database::{self, Draft};
use crate::secrets;
use crate::state::{self, ADMIN_KEY, ENCRYPTION_KEY, StateDir};

pub const KEYS_TABLE: &str = "backup_keys";

#[derive(clap::Args)]
pub struct Options {
    /// The file to make. It must not exist
    file: PathBuf,
    #[command(flatten)]
    state: StateDir,
    /// Include the encryption and admin keys. Whoever has the file can then read every secret
    #[arg(long)]
    with_keys: bool,
}

pub fn run(Options { file, state, with_keys }: &Options) -> Result<()> {
    // A SQLite file left from before the move would pass for a backup.
    ensure!(
        state::variable("database_url").is_none(),
        "SPIN_VARIABLE_DATABASE_URL is set, so the data is in Postgres: back it up with pg_dump"
    );
    ensure!(!file.exists(), "{} exists already", file.display());
    let path = state.database();
    let source = database::open(&path)?;
    let format = database::format(&source).with_context(|| format!("cannot read {}", path.display()))?;
    format.with_context(|| format!("{} holds nothing yet", path.display()))?;
    database::require_current(&source)?;
    let draft = Draft::of(&source, file)?;

    let key = state.key(ENCRYPTION_KEY)?;
    let opens = secrets::opens_all(&draft.database, key.as_deref())?;
    if *with_keys {
        ensure!(opens, "no key here opens the stored secrets: set SPIN_VARIABLE_ENCRYPTION_KEY as the server has it");
        draft.database.execute(&format!("CREATE TABLE {KEYS_TABLE} (name TEXT PRIMARY KEY, value TEXT)"), [])?;
        for (name, value) in [(ENCRYPTION_KEY, &key), (ADMIN_KEY, &state.key(ADMIN_KEY)?)] {
            draft.database.execute(&format!("INSERT INTO {KEYS_TABLE} VALUES (?1, ?2)"), (name, value))?;
        }
    }
    let summary = database::summary(&draft.database)?;
    draft.keep()?;

    println!("Wrote {} ({summary}).", file.display());
    if *with_keys {
        println!("It holds the keys, so guard it as you would every secret in it.");
    } else {
        println!("It holds no keys. Keep the encryption key somewhere else: a restore needs it.");
    }
    if key.is_some() && !opens {
        eprintln!(
            "warning: the encryption key here does not open the stored secrets. Keep the one that the server has."
        );
    }
    Ok(())
}
