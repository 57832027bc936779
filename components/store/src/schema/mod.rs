//! The schema, which applies itself on first use.

use recado_types::common::StoreError;

use crate::db::{Result, Tx};
use crate::params;

/// Each entry takes the database from one format version to the next. A released entry never changes.
const MIGRATIONS: &[&[&str]] = &[
    &[include_str!("1_configuration.sql"), include_str!("1_runtime.sql"), include_str!("1_sandbox.sql")],
    &[include_str!("2_runtime.sql")],
];

pub fn is_current(tx: &Tx) -> Result<bool> {
    Ok(stored_version(tx)? == MIGRATIONS.len())
}

pub fn migrate(tx: &Tx) -> Result<()> {
    tx.define("CREATE TABLE IF NOT EXISTS deployment (format_version BIGINT NOT NULL, probed_at BIGINT)")?;
    tx.run("INSERT INTO deployment (format_version) SELECT 0 WHERE NOT EXISTS (SELECT 1 FROM deployment)", params![])?;
    let (stored, known) = (stored_version(tx)?, MIGRATIONS.len());
    let missing = MIGRATIONS.get(stored..).ok_or_else(|| {
        StoreError::Unavailable(format!("the database has format {stored}, newer than this release's {known}"))
    })?;
    let statements = missing.iter().copied().flatten().flat_map(|file| file.split(";\n"));
    for statement in statements.filter(|statement| !statement.trim().is_empty()) {
        tx.define(statement)?;
    }
    tx.run("UPDATE deployment SET format_version = ?1", params![known as u64])
}

fn stored_version(tx: &Tx) -> Result<usize> {
    Ok(tx.value::<u32>("SELECT format_version FROM deployment", params![])?.unwrap_or(0) as usize)
}
