//! What staff keep about a thread for each other: who has it, and their notes.

use recado_conversation::commands::{OnceSeen, Signed, StaffAction};
use recado_types::common::{Page, Person, StoreError};

use super::execute::on_existing;
use super::threads::require;
use crate::configuration::{Table, edit};
use crate::db::{self, Json, Result, Tx};
use crate::exports::notes::{Guest, Note, NotePage};
use crate::exports::threads::Actor;
use crate::{Store, ids, params, record};

const MOST_NOTES: u32 = 500;

const NOTES: Table<Note> = Table {
    kind: "note",
    name: "notes",
    select: "SELECT id, author, text, created_at FROM notes r",
    read: |row| Ok(record!(row, Note { id, author: row.json("author")?, text, created_at })),
    id: |note| &note.id,
};

/// The thread's assignee, and how many notes it has.
pub fn standing(tx: &Tx, thread_id: &str) -> Result<(Option<Person>, u32)> {
    let sql = "SELECT u.id, u.name, (SELECT COUNT(*) FROM notes WHERE thread_id = t.id) AS notes
        FROM threads t LEFT JOIN users u ON u.id = t.assignee_id WHERE t.id = ?1";
    let found = tx.first(sql, params![thread_id], |row| {
        let (id, name): (Option<String>, _) = (row.get("id")?, row.get("name")?);
        Ok((id.map(|id| Person { id, name }), row.get("notes")?))
    })?;
    Ok(found.unwrap_or_default())
}

pub fn assign(tx: &Tx, tenant: &str, thread_id: &str, actor: &Actor, user_id: Option<&str>) -> Result<()> {
    let find = |id| {
        let sql = "SELECT id, name FROM users WHERE tenant_id = ?1 AND id = ?2";
        let user = tx.first(sql, params![tenant, id], |row| Ok(record!(row, Person { id, name })))?;
        user.ok_or_else(|| StoreError::not_found("user"))
    };
    let assignee = user_id.map(find).transpose()?;
    if standing(tx, thread_id)?.0 == assignee {
        return Ok(());
    }
    let command = OnceSeen { seen: actor.seen, action: StaffAction::Assign { assignee: assignee.as_ref() } };
    on_existing(tx, tenant, thread_id, &Signed { by: &actor.by, command })??;
    tx.run("UPDATE threads SET assignee_id = ?2 WHERE id = ?1", params![thread_id, user_id])
}

impl Guest for Store {
    async fn add(tenant: String, thread_id: String, author: Person, text: String) -> Result<Note> {
        edit(&tenant, |tx| {
            if standing(tx, &require(tx, &tenant, &thread_id)?)?.1 >= MOST_NOTES {
                return Err(StoreError::conflict("full", format!("A thread can have {MOST_NOTES} notes. Delete one first.")));
            }
            let note = Note { id: ids::new("not"), author, text, created_at: tx.now };
            tx.run(
                "INSERT INTO notes (id, tenant_id, thread_id, author, text, created_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
                params![note.id, tenant, thread_id, Json(&note.author), note.text, tx.now],
            )?;
            Ok(note)
        })
        .await
    }

    async fn list(tenant: String, thread_id: String, page: Page) -> Result<NotePage> {
        db::read(|tx| {
            let own = [("r.thread_id", Some(require(tx, &tenant, &thread_id)?))];
            let (items, next_cursor) = NOTES.page(tx, &tenant, &own, &page)?;
            Ok(NotePage { items, next_cursor })
        })
        .await
    }

    async fn delete(tenant: String, thread_id: String, id: String, author_id: Option<String>) -> Result<()> {
        edit(&tenant, |tx| {
            let sql = "DELETE FROM notes WHERE thread_id = ?1 AND id = ?2 RETURNING author";
            let author = tx.value::<Json<Person>>(sql, params![require(tx, &tenant, &thread_id)?, id])?;
            let Json(author) = author.ok_or_else(|| NOTES.missing())?;
            if author_id.is_some_and(|own| own != author.id) {
                return Err(StoreError::conflict("not_author", "The desk can delete only its own notes."));
            }
            Ok(())
        })
        .await
    }
}
