//! A state directory: its database, its keys, and who is using it.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use recado_host::{DATABASE_FILE, VARIABLE_PREFIX};

pub const ENCRYPTION_KEY: &str = "encryption_key";
pub const ADMIN_KEY: &str = "admin_key";

#[derive(clap::Args)]
pub struct StateDir {
    /// Where the database and the generated keys are kept
    #[arg(long = "state-dir", value_name = "DIR", env = "RECADO_STATE_DIR", default_value = ".recado")]
    pub path: PathBuf,
}

impl StateDir {
    pub fn database(&self) -> PathBuf {
        self.path.join(DATABASE_FILE)
    }

    /// The key that a server started here, in this environment, would use.
    pub fn key(&self, name: &str) -> Result<Option<String>> {
        variable(name).map_or_else(|| read_key(&self.path.join(name)), |given| Ok(Some(given)))
    }

    /// Keeps out a restore or a move for as long as the file is held.
    pub fn lock_for_serving(&self) -> Result<File> {
        self.lock(File::try_lock_shared, "is being restored or moved")
    }

    pub fn lock_exclusively(&self) -> Result<File> {
        self.lock(File::try_lock, "is in use: stop the server first")
    }

    fn lock(&self, take: fn(&File) -> Result<(), TryLockError>, when_taken: &str) -> Result<File> {
        let shown = self.path.display();
        create_private_dir(&self.path)?;
        let dir = File::open(&self.path).with_context(|| format!("cannot open {shown}"))?;
        match take(&dir) {
            Ok(()) => Ok(dir),
            Err(TryLockError::WouldBlock) => bail!("{shown} {when_taken}"),
            Err(TryLockError::Error(error)) => Err(error).with_context(|| format!("cannot lock {shown}")),
        }
    }
}

/// A server's variable, unless it is unset or blank.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var(format!("{VARIABLE_PREFIX}{}", name.to_uppercase())).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// `None` if there is no such file.
pub fn read_key(path: &Path) -> Result<Option<String>> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        text => text.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let key = text.trim_start_matches('\u{feff}').trim();
    ensure!(!key.is_empty(), "{} is empty", path.display());
    Ok(Some(key.to_owned()))
}

pub fn create_private_dir(dir: &Path) -> Result<()> {
    let created = fs::DirBuilder::new().recursive(true).mode(0o700).create(dir);
    created.with_context(|| format!("cannot create {}", dir.display()))
}

/// The present moment, for a file's name.
pub fn stamp() -> String {
    jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ").to_string()
}
