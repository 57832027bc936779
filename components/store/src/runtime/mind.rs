//! What the agent remembers of a thread: the history, and what outlives it.

use recado_lifecycle::history::{keep_last_questions, messages_of};
use recado_types::common::Timestamp;
use recado_types::conversation::Source;
use recado_types::history::Message;
use recado_types::run::Knowledge;
use serde_json::{Map, Value};

use super::entries;
use super::stored::Stored;
use crate::db::{Json, Name, Result, Tx};
use crate::params;

pub struct Mind {
    pub knowledge: Knowledge,
    pub history: Vec<Message>,
}

impl Mind {
    pub fn load(tx: &Tx, thread_id: &str) -> Result<Self> {
        let sql = "SELECT knowledge, history FROM thread_minds WHERE thread_id = ?1";
        let mind =
            tx.first(sql, params![thread_id], |row| Ok(Self { knowledge: row.json()?, history: row.json()? }))?;
        Ok(mind.unwrap_or_else(|| Self { knowledge: Knowledge::default(), history: Vec::new() }))
    }

    pub fn save(&self, tx: &Tx, thread_id: &str) -> Result<()> {
        update(tx, thread_id, Some(&self.knowledge), Some(&self.history))
    }

    pub fn join(&mut self, newer: Self) {
        let memory = |knowledge: &Knowledge| serde_json::from_str::<Map<_, _>>(&knowledge.memory).unwrap_or_default();
        let joined = memory(&self.knowledge).into_iter().chain(memory(&newer.knowledge));
        self.knowledge.memory = Value::Object(joined.collect()).to_string();
        self.knowledge.receipts.extend(newer.knowledge.receipts);
        self.knowledge.writes.extend(newer.knowledge.writes);
        self.history.extend(newer.history);
    }
}

/// Replaces the parts that are given.
pub fn update(tx: &Tx, thread_id: &str, knowledge: Option<&Knowledge>, history: Option<&[Message]>) -> Result<()> {
    if knowledge.is_none() && history.is_none() {
        return Ok(());
    }
    tx.run(
        "INSERT INTO thread_minds AS m (thread_id, knowledge, history) VALUES (?1, COALESCE(?2, ?4), COALESCE(?3, '[]'))
         ON CONFLICT (thread_id) DO UPDATE SET knowledge = COALESCE(?2, m.knowledge), history = COALESCE(?3, m.history)",
        params![thread_id, knowledge.map(Json), history.map(Json), Json(Knowledge::default())],
    )
}

/// The history as the next turn would see it.
pub fn with_unread(tx: &Tx, thread_id: &str, after_seq: u64, through_seq: u64) -> Result<Mind> {
    let mut mind = Mind::load(tx, thread_id)?;
    mind.history.extend(entries::unread(tx, thread_id, after_seq, through_seq)?.iter().flat_map(messages_of));
    Ok(mind)
}

/// Retention has taken a thread's oldest entries, so what was made of them goes too.
pub fn expire(tx: &Tx, thread: &Stored, cutoff: Timestamp) -> Result<()> {
    let sql = "SELECT COUNT(*) FROM entries WHERE thread_id = ?1 AND seq <= ?2 AND source = ?3 AND for_model = 1";
    let kept: Option<u32> = tx.value(sql, params![thread.id, thread.state.heard_seq, Name(Source::Customer)])?;
    let mut mind = Mind::load(tx, &thread.id)?;
    keep_last_questions(&mut mind.history, kept.unwrap_or(0) as usize);
    mind.knowledge.receipts.retain(|receipt| receipt.at >= cutoff);
    mind.knowledge.writes.retain(|write| write.at >= cutoff);
    mind.knowledge.open_question.take_if(|question| question.at < cutoff);
    mind.save(tx, &thread.id)
}
