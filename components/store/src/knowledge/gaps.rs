//! Gaps as a tenant reviews them. A gap is only the questions that share its id, so it goes with the last of them.

use recado_types::common::{Page, StoreError};

use crate::configuration::{edit, id_cursor};
use crate::db::{self, Filter, Result, Row, Tx};
use crate::exports::gaps::{Gap, GapPage, GapQuestion, Guest};
use crate::{Store, params, record};

const QUESTIONS_SHOWN: u32 = 10;
const COLUMNS: &str = "question, was_put_to_staff, answer, thread_id, created_at";

fn missing() -> StoreError {
    StoreError::not_found("gap")
}

fn find(tx: &Tx, filter: Filter, limit: u32) -> Result<Vec<Gap>> {
    let own = "gap_questions WHERE tenant_id = g.tenant_id AND gap_id = g.gap_id";
    let newest = tx.nested(COLUMNS, &format!("(SELECT * FROM {own} ORDER BY id DESC LIMIT {QUESTIONS_SHOWN}) q"));
    let sql = format!(
        "SELECT g.*, b.knowledge_base_ids, m.question, m.answer, {newest} AS questions
         FROM (SELECT tenant_id, gap_id, MIN(binding_id) AS binding_id, COUNT(*) AS count, MIN(created_at) AS first_at,
                 MAX(created_at) AS last_at, COALESCE(MAX(CASE WHEN answer IS NOT NULL THEN id END), MIN(id)) AS main_id
             FROM gap_questions WHERE {} GROUP BY tenant_id, gap_id ORDER BY gap_id DESC LIMIT {limit}) g
         JOIN agent_bindings b ON b.id = g.binding_id JOIN gap_questions m ON m.id = g.main_id ORDER BY g.gap_id DESC",
        filter.sql
    );
    tx.all(&sql, filter.values, |row| {
        let read = |row: &mut Row| {
            Ok(record!(
                row,
                GapQuestion {
                    text: row.get("question")?,
                    was_put_to_staff,
                    answer,
                    thread_id,
                    at: row.get("created_at")?
                }
            ))
        };
        let mut questions = row.nested("questions", COLUMNS, read)?;
        questions.sort_by_key(|question| std::cmp::Reverse(question.at));
        let (id, base_id) = (row.get("gap_id")?, row.json::<Vec<String>>("knowledge_base_ids")?.into_iter().next());
        Ok(record!(
            row,
            Gap {
                id: id,
                binding_id,
                base_id: base_id,
                question,
                answer,
                count,
                questions: questions,
                first_at,
                last_at
            }
        ))
    })
}

/// Gives its binding.
fn delete(tx: &Tx, tenant: &str, id: &str) -> Result<String> {
    let sql = "DELETE FROM gap_questions WHERE tenant_id = ?1 AND gap_id = ?2 RETURNING binding_id";
    tx.value(sql, params![tenant, id])?.ok_or_else(missing)
}

/// One client's customers must not end up in another's documents.
pub fn accept(tx: &Tx, tenant: &str, id: &str, base_id: &str) -> Result<()> {
    let sql = "SELECT 1 FROM knowledge_bases k, agent_bindings b JOIN agent_versions v ON v.id = b.version_id
        JOIN agents a ON a.id = v.agent_id WHERE k.id = ?1 AND b.id = ?2 AND k.client IS NOT NULL AND k.client IS DISTINCT FROM a.client";
    if tx.any(sql, params![base_id, delete(tx, tenant, id)?])? {
        return Err(StoreError::invalid("knowledge_base_id", "belongs to another client than the gap's agent"));
    }
    Ok(())
}

impl Guest for Store {
    async fn list(tenant: String, binding_id: Option<String>, page: Page) -> Result<GapPage> {
        let after = Some(id_cursor(&page)?).filter(|id| !id.is_empty());
        let filter = Filter::new("tenant_id = ?", tenant).and("binding_id = ?", binding_id).and("gap_id < ?", after);
        let gaps = db::read(|tx| find(tx, filter, page.limit + 1)).await?;
        let (items, next_cursor) = db::cut_page(gaps, &page, |gap| gap.id.clone());
        Ok(GapPage { items, next_cursor })
    }

    async fn get(tenant: String, id: String) -> Result<Gap> {
        db::read(|tx| find(tx, Filter::new("tenant_id = ?", tenant).and("gap_id = ?", Some(id)), 1))
            .await?
            .pop()
            .ok_or_else(missing)
    }

    async fn dismiss(tenant: String, id: String) -> Result<()> {
        edit(&tenant, |tx| delete(tx, &tenant, &id).map(drop)).await
    }
}
