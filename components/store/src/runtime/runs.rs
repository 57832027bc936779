//! A run's row: its saved progress while it is open, and its trace afterwards.

use recado_types::history::Message;
use recado_types::run::{Progress, RunStatus};

use super::stored::Stored;
use crate::db::{Json, Name, Result, Row, Tx};
use crate::exports::threads::Run;
use crate::params;

pub const COLUMNS: &str = "progress, id, thread_id, binding_id, version_id, version, status, started_at, finished_at";

pub fn read(row: &mut Row) -> Result<Run> {
    let Progress { messages, trace, .. } = row.json()?;
    let written = |message| if let Message::Customer(customer) = message { Some(customer.text) } else { None };
    Ok(Run {
        id: row.take()?,
        thread_id: row.take()?,
        binding_id: row.take()?,
        version_id: row.take()?,
        version: row.take()?,
        status: row.name()?,
        input: messages.into_iter().filter_map(written).collect(),
        trace,
        started_at: row.take()?,
        finished_at: row.take()?,
    })
}

pub fn save(tx: &Tx, thread: &Stored, id: &str, status: RunStatus, progress: &Progress) -> Result<()> {
    let assigned = thread.state.assigned.clone().unwrap_or_default();
    let finished_at = (status != RunStatus::Running).then_some(tx.now);
    tx.run(
        "INSERT INTO runs (id, tenant_id, thread_id, binding_id, version_id, version, status, started_at, finished_at, progress)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
         ON CONFLICT (id) DO UPDATE SET version_id = ?5, version = ?6, status = ?7, finished_at = ?9, progress = ?10",
        params![
            id,
            thread.tenant,
            thread.id,
            assigned.binding_id,
            assigned.version_id,
            assigned.version,
            Name(status),
            tx.now,
            finished_at,
            Json(progress),
        ],
    )
}

pub fn progress(tx: &Tx, id: &str) -> Result<Option<Progress>> {
    tx.first("SELECT progress FROM runs WHERE id = ?1", params![id], Row::json)
}

pub fn close(tx: &Tx, id: &str, status: RunStatus) -> Result<()> {
    tx.run("UPDATE runs SET status = ?2, finished_at = ?3 WHERE id = ?1", params![id, Name(status), tx.now])
}
