//! The admin and encryption keys: given by the operator, or made on the first run and kept in the state directory.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use recado_host::DATABASE_FILE;

use crate::Variables;

/// Adds both keys to `variables`, unless they are there, and returns the admin key.
pub fn provide(state_dir: &Path, variables: &mut Variables) -> Result<String> {
    let path = state_dir.join("encryption_key");
    // A new key would start cleanly and then fail on every stored secret.
    ensure!(
        variables.contains_key("encryption_key") || path.exists() || !state_dir.join(DATABASE_FILE).exists(),
        "{} has a database but not its key: set SPIN_VARIABLE_ENCRYPTION_KEY, or restore {}",
        state_dir.display(),
        path.display(),
    );
    ensure!(
        variables.contains_key("encryption_key")
            || path.exists()
            || variables.get("database_url").is_none_or(|url| url.trim().is_empty()),
        "every replica on a Postgres database needs the same key, so none is made: set SPIN_VARIABLE_ENCRYPTION_KEY",
    );
    provide_one("encryption_key", state_dir, variables)?;
    provide_one("admin_key", state_dir, variables)
}

fn provide_one(name: &str, state_dir: &Path, variables: &mut Variables) -> Result<String> {
    if let Some(given) = variables.get(name) {
        ensure!(!given.trim().is_empty(), "SPIN_VARIABLE_{} is set but empty", name.to_uppercase());
        return Ok(given.clone());
    }
    let path = state_dir.join(name);
    if !path.exists() {
        generate(state_dir, &path).with_context(|| format!("cannot write {}", path.display()))?;
        eprintln!("wrote a new key to {}", path.display());
    }
    let key = recado_ops::read_key(&path)?.with_context(|| format!("{} is missing", path.display()))?;
    variables.insert(name.into(), key.clone());
    Ok(key)
}

/// The file appears whole, with mode 0600, and never replaces one that another start has just made.
fn generate(dir: &Path, path: &Path) -> Result<()> {
    let mut key = [0; 32];
    getrandom::fill(&mut key).map_err(|error| anyhow!("no randomness: {error}"))?;
    let mut file = tempfile::NamedTempFile::new_in(dir)?;
    writeln!(file, "{}", hex::encode(key))?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => Err(failed.error.into()),
        _ => Ok(std::fs::File::open(dir)?.sync_all()?),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn start(dir: &Path, given: &[(&str, &str)]) -> Result<Variables> {
        let mut variables = given.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        provide(dir, &mut variables).map(|_| variables)
    }

    #[test]
    fn keys_are_made_once_and_readable_by_their_owner_alone() {
        let dir = tempfile::tempdir().unwrap();
        let first = start(dir.path(), &[]).unwrap();
        assert_eq!(start(dir.path(), &[]).unwrap(), first);
        assert_ne!(first["admin_key"], first["encryption_key"]);
        for (name, key) in &first {
            assert_eq!(key.len(), 64);
            assert_eq!(fs::metadata(dir.path().join(name)).unwrap().permissions().mode() & 0o777, 0o600);
        }
    }

    #[test]
    fn a_given_key_wins_and_is_not_written_down() {
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join("admin_key"), "\u{feff}saved\r\n").unwrap();
        assert_eq!(start(dir.path(), &[("encryption_key", "mine")]).unwrap()["admin_key"], "saved");
        let variables = start(dir.path(), &[("admin_key", "given"), ("encryption_key", "mine")]).unwrap();
        assert_eq!(variables["admin_key"], "given");
        assert!(!dir.path().join("encryption_key").exists());
        assert!(start(dir.path(), &[("admin_key", " ")]).unwrap_err().to_string().contains("ADMIN_KEY"));
    }

    #[test]
    fn a_replica_makes_no_encryption_key_of_its_own() {
        let (dir, postgres) = (tempfile::tempdir().unwrap(), [("database_url", "postgres://db/recado")]);
        assert!(start(dir.path(), &postgres).unwrap_err().to_string().contains("SPIN_VARIABLE_ENCRYPTION_KEY"));
        let before_the_move = start(dir.path(), &[("database_url", "")]).unwrap();
        assert_eq!(start(dir.path(), &postgres).unwrap()["encryption_key"], before_the_move["encryption_key"]);
    }

    #[test]
    fn a_database_whose_key_is_missing_gets_no_new_one() {
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join(DATABASE_FILE), "").unwrap();
        assert!(start(dir.path(), &[]).unwrap_err().to_string().contains("SPIN_VARIABLE_ENCRYPTION_KEY"));
        assert!(!dir.path().join("encryption_key").exists());
    }
}
