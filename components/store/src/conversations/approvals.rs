//! Rows of approvals.

use recado_conversation::Thread;
use recado_conversation::commands::{Signed, StaffAction};
use recado_types::common::{Page, StoreError};
use recado_types::run::Approval;

use super::execute::on_existing;
use crate::db::{self, Filter, Json, Name, Result, Row, Tx, Value};
use crate::exports::approvals::{ApprovalFilter, ApprovalPage, Guest, ThreadApproval};
use crate::exports::threads::Actor;
use crate::{Store, configuration, params, record};

pub const SAVE: &str = "INSERT INTO approvals (id, tenant_id, thread_id, status, is_open, created_at, record)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (id) DO UPDATE SET status = ?4, is_open = ?5, record = ?7";
const SELECT: &str = "SELECT a.thread_id, a.record, t.state FROM approvals a JOIN threads t ON t.id = a.thread_id";

/// For `SAVE`.
pub fn values(tenant: &str, thread: &Thread, thread_id: &str, approval: &Approval) -> Vec<Value> {
    let is_open = thread.approvals.iter().any(|open| open.id == approval.id);
    params![approval.id, tenant, thread_id, Name(approval.status), is_open, approval.created_at, Json(approval)]
}

pub fn open_on(tx: &Tx, thread_id: &str) -> Result<Vec<Approval>> {
    let sql = "SELECT record FROM approvals WHERE thread_id = ?1 AND is_open = 1 ORDER BY id";
    tx.all(sql, params![thread_id], |row| row.json("record"))
}

fn read(row: &mut Row) -> Result<ThreadApproval> {
    let (contact, approval) = (row.json::<Thread>("state")?.contact(), row.json("record")?);
    Ok(record!(row, ThreadApproval { thread_id, contact: contact, approval: approval }))
}

fn get(tx: &Tx, tenant: &str, id: &str) -> Result<ThreadApproval> {
    tx.first(&format!("{SELECT} WHERE a.id = ?1 AND a.tenant_id = ?2"), params![id, tenant], read)?
        .ok_or_else(|| StoreError::not_found("approval"))
}

impl Guest for Store {
    async fn list_approvals(tenant: String, wanted: ApprovalFilter, page: Page) -> Result<ApprovalPage> {
        let filter = Filter::new("a.tenant_id = ?", &tenant)
            .and("a.status = ?", wanted.status.map(Name))
            .and("a.thread_id = ?", wanted.thread_id)
            .and("a.id < ?", Some(configuration::id_cursor(&page)?).filter(|id| !id.is_empty()));
        let sql = format!("{SELECT} WHERE {} ORDER BY a.id DESC LIMIT {}", filter.sql, page.limit + 1);
        let rows = db::read(|tx| tx.all(&sql, filter.values, read)).await?;
        let (items, next_cursor) = db::cut_page(rows, &page, |last| last.approval.id.clone());
        Ok(ApprovalPage { items, next_cursor })
    }

    async fn get_approval(tenant: String, id: String) -> Result<ThreadApproval> {
        db::read(|tx| get(tx, &tenant, &id)).await
    }

    async fn decide(tenant: String, id: String, approves: bool, actor: Actor) -> Result<ThreadApproval> {
        let decide = StaffAction::Decide {
            actor_id: &actor.by.id,
            approval_id: &id,
            approves,
            reason: actor.reason.as_deref(),
            seen: actor.seen,
        };
        db::write(&tenant, |tx| {
            on_existing(tx, &tenant, &get(tx, &tenant, &id)?.thread_id, &Signed { by: &actor.by, command: decide })??;
            get(tx, &tenant, &id)
        })
        .await
    }
}
