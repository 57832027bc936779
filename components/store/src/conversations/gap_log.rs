//! Notes what the knowledge did not answer, with the commit in which the agent met it.

use recado_conversation::{Commit, Thread};
use recado_knowledge::gaps;
use recado_knowledge::privacy::Details;
use recado_types::conversation::Source;

use crate::db::{Name, Result, Row, Tx};
use crate::{ids, params};

/// A new question is compared with so many of its binding's newest.
const COMPARED: u32 = 200;
/// Of a binding. The oldest make room.
const KEPT: u32 = 2000;
const QUESTION_CHARS: usize = 500;

pub struct News {
    /// Each with whether it was put to staff.
    questions: Vec<(String, bool)>,
    answer: Option<String>,
}

impl News {
    pub fn of(tx: &Tx, commit: &Commit) -> Option<Self> {
        let misses = commit.misses.iter().map(|query| (query.clone(), false));
        let questions =
            Vec::from_iter(misses.chain(commit.new_questions(tx.now).map(|question| (question.to_owned(), true))));
        let answer = commit.answer_to_questions();
        (!questions.is_empty() || answer.is_some()).then_some(Self { questions, answer })
    }

    /// For once the commit's own rows are written.
    pub fn note(self, tx: &Tx, tenant: &str, thread_id: &str, thread: &Thread) -> Result<()> {
        let sql =
            "SELECT SUBSTR(text, 1, 1000) FROM entries WHERE thread_id = ?1 AND source = ?2 ORDER BY seq DESC LIMIT 30";
        let written: Vec<String> = tx.all(sql, params![thread_id, Name(Source::Customer)], Row::only)?;
        let written = written.iter().chain(self.questions.iter().map(|(question, _)| question));
        let details = Details::of(&thread.contact(), &Vec::from_iter(written.map(String::as_str)));
        if let Some(answer) = self.answer {
            tx.run(
                "UPDATE gap_questions SET is_open = 0, answer = NULLIF(?2, '') WHERE thread_id = ?1 AND is_open = 1",
                params![thread_id, details.remove_from(answer.trim())],
            )?;
        }
        let Some(assigned) = &thread.assigned else { return Ok(()) };
        for (question, was_put_to_staff) in self.questions {
            let question = String::from_iter(details.remove_from(&question).chars().take(QUESTION_CHARS));
            let sql = format!(
                "SELECT question, gap_id FROM gap_questions WHERE binding_id = ?1 ORDER BY id DESC LIMIT {COMPARED}"
            );
            let earlier =
                tx.all(&sql, params![assigned.binding_id], |row| Ok((row.get("question")?, row.get("gap_id")?)))?;
            let gap_id = gaps::gap_of(&question, &earlier).map_or_else(|| ids::new("gap"), str::to_owned);
            tx.run(
                "INSERT INTO gap_questions (id, gap_id, tenant_id, thread_id, binding_id, question, was_put_to_staff, is_open, created_at)
                 SELECT ?1, ?2, ?3, ?4, id, ?6, ?7, ?7, ?8 FROM agent_bindings WHERE id = ?5",
                params![ids::new("gpq"), gap_id, tenant, thread_id, assigned.binding_id, question, was_put_to_staff, tx.now],
            )?;
            let last_kept =
                format!("SELECT id FROM gap_questions WHERE binding_id = ?1 ORDER BY id DESC LIMIT 1 OFFSET {KEPT}");
            tx.run(
                &format!("DELETE FROM gap_questions WHERE binding_id = ?1 AND id <= ({last_kept})"),
                params![assigned.binding_id],
            )?;
        }
        Ok(())
    }
}
