//! Copying and checking a SQLite database.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use recado_types::database::{COPIED, MOVED, MOVED_REFUSAL};
use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OpenFlags, OptionalExtension};
use tempfile::NamedTempFile;

const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// Never creates the file.
pub fn open(path: &Path) -> Result<Connection> {
    ensure!(path.is_file(), "there is no database at {}", path.display());
    // An absolute path cannot be taken for a `file:` URI.
    let connection = Connection::open_with_flags(std::path::absolute(path)?, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    Ok(connection)
}

/// `None` for a database that Recado has not set up.
pub fn format(database: &Connection) -> Result<Option<u32>> {
    if !database.table_exists(None, "deployment")? {
        return Ok(None);
    }
    Ok(database.query_row("SELECT format_version FROM deployment", [], |row| row.get(0)).optional()?)
}

/// Fails on the file that `recado migrate` left behind.
pub fn require_current(database: &Connection) -> Result<()> {
    let mark: u32 = database.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(mark != MOVED, MOVED_REFUSAL);
    Ok(())
}

/// Postgres has no `user_version`, and knows a restored database by an origin that is not its own.
pub fn carry_restored_mark(database: &Connection) -> Result<()> {
    let sql = "UPDATE deployment SET origin = 'restored' WHERE (SELECT user_version FROM pragma_user_version) = ?1";
    Ok(database.execute(sql, [COPIED]).map(drop)?)
}

pub fn mark_as_moved(database: &Connection) -> Result<()> {
    Ok(database.pragma_update(None, "user_version", MOVED)?)
}

pub fn count(database: &Connection, rows: &str) -> Result<i64> {
    Ok(database.query_row(&format!("SELECT COUNT(*) FROM {rows}"), [], |row| row.get(0))?)
}

pub fn summary(database: &Connection) -> Result<String> {
    let [tenants, threads, messages] = ["tenants", "threads", "entries"].map(|table| count(database, table));
    Ok(format!("tenants: {}, threads: {}, messages: {}", tenants?, threads?, messages?))
}

/// A checked copy, which has mode 0600 and is removed unless it is kept.
pub struct Draft<'a> {
    pub database: Connection,
    file: NamedTempFile,
    destination: &'a Path,
}

impl<'a> Draft<'a> {
    /// Copies the database as it was at one moment. Its writers do not wait.
    pub fn of(source: &Connection, destination: &'a Path) -> Result<Self> {
        let file = tempfile::Builder::new().prefix(".partial-").tempfile_in(folder_of(destination));
        let file = file.with_context(|| format!("cannot write in {}", folder_of(destination).display()))?;
        let mut database = open(file.path())?;
        // A backup made in several steps starts again after each write, and so may never end.
        let step = Backup::new(source, &mut database)?.step(-1).context("cannot copy the database")?;
        ensure!(step == StepResult::Done, "the database stayed locked for {} s", BUSY_TIMEOUT.as_secs());
        // With no write-ahead log, the copy is one file that can be read from a read-only disk.
        database.pragma_update(None, "journal_mode", "DELETE")?;
        let verdict: String = database.pragma_query_value(None, "quick_check", |row| row.get(0))?;
        ensure!(verdict == "ok", "the database is damaged: {}", verdict.lines().take(2).collect::<Vec<_>>().join(" "));
        // Whoever serves the copy must not do again what the original went on to do.
        database.pragma_update(None, "user_version", COPIED)?;
        Ok(Self { database, file, destination })
    }

    /// The file appears whole and on disk, and never replaces another.
    pub fn keep(self) -> Result<()> {
        self.database.close().map_err(|(_, error)| error)?;
        publish(self.file, self.destination)
    }
}

pub fn publish(file: NamedTempFile, destination: &Path) -> Result<()> {
    file.as_file().sync_all()?;
    file.persist_noclobber(destination).with_context(|| format!("cannot write {}", destination.display()))?;
    Ok(File::open(folder_of(destination))?.sync_all()?)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
