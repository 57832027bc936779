//! `recado migrate`: moves a SQLite deployment to Postgres.
//!
//! The components make the target's schema, and rows are copied by what the two databases say of their own tables.
//! So nothing here changes when the schema does.

mod copy;
mod target;

use std::path::Path;

use crate::Bundle;
use anyhow::{Context, Result, ensure};
use recado_ops::StateDir;
use rusqlite::{Connection, OpenFlags};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    state_dir: StateDir,
    /// An empty Postgres database. The variable keeps its password out of the list of processes
    #[arg(long, value_name = "URL", env = "SPIN_VARIABLE_DATABASE_URL", hide_env_values = true)]
    database_url: String,
}

pub fn run(options: Options, bundle: &'static Bundle) -> Result<()> {
    let (path, url) = (options.state_dir.database(), options.database_url.trim());
    ensure!(path.is_file(), "--state-dir: there is no database at {}", path.display());
    let _alone = options.state_dir.lock_exclusively()?;
    let source = open_alone(&path)?;

    let counts = tokio::runtime::Runtime::new()?.block_on(async {
        let mut client = target::connect(url).await?;
        target::require_empty(&client).await?;
        target::create_schema(url, bundle).await?;
        copy::everything(&source, &mut client).await
    })?;

    let marked = recado_ops::mark_as_moved(&source).and_then(|()| Ok(source.execute_batch("COMMIT")?));
    marked
        .with_context(|| format!("the data is in Postgres, but {} could not be marked: remove it", path.display()))?;

    for (table, rows) in &counts {
        println!("{rows:>10}  {table}");
    }
    println!(
        "Copied {} rows. Start every replica with this SPIN_VARIABLE_DATABASE_URL and the same keys as before.",
        counts.iter().map(|(_, rows)| rows).sum::<i64>()
    );
    Ok(())
}

/// Fails if anything else has it open, such as a Spin that `recado up` did not start, and then keeps all others out.
fn open_alone(path: &Path) -> Result<Connection> {
    let source = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    source
        .execute_batch("PRAGMA busy_timeout = 0; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        .with_context(|| format!("cannot lock {}: if it is in use, stop the server first", path.display()))?;
    Ok(source)
}
