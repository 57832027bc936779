//! The schema, which applies itself on first use.

mod copies;

use recado_types::common::StoreError;
use recado_types::database::FORMAT;

use crate::params;
use crate::sql::{Result, Tx};

/// Each entry takes the database from one format version to the next. A released entry never changes.
const MIGRATIONS: [&[&str]; FORMAT as usize] = [
    &[include_str!("1_configuration.sql"), include_str!("1_conversations.sql"), include_str!("1_sandbox.sql")],
    &[
        include_str!("2_conversations.sql"),
        include_str!("2_desk.sql"),
        include_str!("2_knowledge.sql"),
        include_str!("2_whatsapp.sql"),
        include_str!("2_channels.sql"),
        include_str!("2_people.sql"),
        include_str!("2_endpoints.sql"),
        include_str!("2_moving.sql"),
    ],
];

pub fn is_ready(tx: &Tx) -> Result<bool> {
    Ok(stored_version(tx)? == FORMAT && copies::is_known(tx)?)
}

pub fn make_ready(tx: &Tx) -> Result<()> {
    tx.define("CREATE TABLE IF NOT EXISTS deployment (format_version BIGINT NOT NULL, probed_at BIGINT)")?;
    tx.run("INSERT INTO deployment (format_version) SELECT 0 WHERE NOT EXISTS (SELECT 1 FROM deployment)", params![])?;
    let stored = stored_version(tx)?;
    let missing = MIGRATIONS.get(stored as usize..).ok_or_else(|| {
        StoreError::Unavailable(format!("the database has format {stored}, newer than this release's {FORMAT}"))
    })?;
    let statements = missing.iter().copied().flatten().flat_map(|file| file.split(";\n"));
    for statement in statements.filter(|statement| !statement.trim().is_empty()) {
        tx.define(statement)?;
    }
    tx.run("UPDATE deployment SET format_version = ?1", params![FORMAT])?;
    copies::adopt(tx)
}

fn stored_version(tx: &Tx) -> Result<u32> {
    Ok(tx.value("SELECT format_version FROM deployment", params![])?.unwrap_or(0))
}
