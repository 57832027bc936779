//! Threads as a tenant reads and steers them.

use recado_guardrails::writes;
use recado_lifecycle::Settlement;
use recado_types::common::{Page, StoreError, Timestamp};
use recado_types::conversation::Attention;

use super::ledger::Account;
use super::mind::{self, Mind};
use super::stored::{COLUMNS, Stored};
use super::{contacts, entries, outbox, runs};
use crate::db::{self, Filter, Name, Result, Tx};
use crate::exports::threads::{Actor, EntryPage, Guest, Run, RunPage, Thread, ThreadFilter, ThreadPage};
use crate::{Store, configuration, params};

fn show(tx: &Tx, stored: Stored) -> Result<Thread> {
    let Stored { id, line_id, mut state, created_at, .. } = stored;
    state.lapse(tx.now);
    let mind = mind::with_unread(tx, &id, state.heard_seq, state.last_seq)?;
    Ok(Thread {
        unsettled_writes: writes::unsettled(&mind.knowledge, state.is_writing()).cloned().collect(),
        phone_number_id: (!state.is_chat()).then_some(line_id),
        contact: state.contact(),
        window_expires_at: state.window_expires_at(),
        busy: state.has_work() || outbox::is_sending(tx, &id)?,
        binding_id: state.assigned.as_ref().map(|assigned| assigned.binding_id.clone()),
        version_id: state.assigned.map(|assigned| assigned.version_id),
        messages: mind.history,
        knowledge: mind.knowledge,
        mute: state.mute,
        attention: state.attention_reasons,
        route: state.conversation.route,
        preview: state.preview,
        cost: state.cost,
        active_at: state.active_at,
        created_at,
        id,
    })
}

fn list(tx: &Tx, tenant: &str, wanted: &ThreadFilter, page: &Page) -> Result<ThreadPage> {
    let has_reason = match wanted.attention {
        // It is always the gravest, and that column has an index.
        Some(Attention::Urgency) => "t.attention = ?",
        _ => r#"t.attention IS NOT NULL AND t.attention_reasons LIKE '%"' || ? || '"%'"#,
    };
    let mut filter = match &wanted.contact {
        // The `|| ''` keeps the planner off the indexes that would walk all of the tenant's threads.
        Some(typed) => Filter::new("t.tenant_id || '' = ?", tenant).and(
            "t.id IN (SELECT thread_id FROM thread_aliases WHERE tenant_id = ?1 AND alias = ?)",
            Some(contacts::key(typed)),
        ),
        None => Filter::new("t.tenant_id = ?", tenant),
    }
    .and("t.binding_id = ?", wanted.binding_id.as_ref())
    .either(wanted.muted, "t.muted_reason IS NOT NULL", "t.muted_reason IS NULL")
    .either(wanted.needs_attention, "t.attention IS NOT NULL", "t.attention IS NULL")
    .and(has_reason, wanted.attention.map(Name))
    .either(wanted.chat, "t.line_id LIKE 'bnd%'", "t.line_id NOT LIKE 'bnd%'");
    if let Some(Place { active_at, id }) = db::cursor(page)? {
        filter = filter.and_pair("(t.active_at, t.id) <", active_at, id);
    }
    let sql = format!(
        "SELECT {COLUMNS} FROM threads t WHERE {} ORDER BY t.active_at DESC, t.id DESC LIMIT {}",
        filter.sql,
        page.limit + 1
    );
    let rows = tx.all(&sql, filter.values, Stored::read)?;
    let (rows, next_cursor) = db::cut_page(rows, page, |last| format!("{}.{}", last.state.active_at, last.id));
    Ok(ThreadPage { threads: rows.into_iter().map(|stored| show(tx, stored)).collect::<Result<_>>()?, next_cursor })
}

/// A cursor into the list of threads.
struct Place {
    active_at: Timestamp,
    id: String,
}

impl std::str::FromStr for Place {
    type Err = ();

    fn from_str(cursor: &str) -> std::result::Result<Self, ()> {
        let (active_at, id) = cursor.split_once('.').ok_or(())?;
        Ok(Self { active_at: active_at.parse().map_err(drop)?, id: id.to_owned() })
    }
}

async fn change(tenant: &str, id: &str, act: impl FnOnce(&mut recado_lifecycle::Thread, Timestamp)) -> Result<Thread> {
    db::write(tenant, |tx| {
        let mut thread = Stored::get(tx, tenant, id)?;
        thread.state.lapse(tx.now);
        act(&mut thread.state, tx.now);
        thread.save(tx)?;
        show(tx, thread)
    })
    .await
}

fn settle(tx: &Tx, mut thread: Stored, settlement: Settlement, key_id: &str) -> Result<Thread> {
    let (state, mut knowledge) = (&mut thread.state, Mind::load(tx, &thread.id)?.knowledge);
    let id = &settlement.write_id;
    let write = knowledge.writes.iter().find(|write| write.id == *id).ok_or_else(|| StoreError::not_found("write"))?;
    let (tool, leaves_receipt, is_writing) = (write.tool.clone(), !write.confirms.is_empty(), state.is_writing());
    if !writes::unsettled(&knowledge, is_writing).any(|write| write.id == *id) {
        return Err(StoreError::conflict("already_settled", "The outcome of this write is already known."));
    }
    writes::settle(&mut knowledge, id, settlement.happened, state.last_seq, tx.now);
    state.tally.receipts += u32::from(settlement.happened && leaves_receipt);
    state.write_settled(settlement, &tool, key_id);
    if writes::unsettled(&knowledge, is_writing).next().is_none() {
        state.all_writes_are_settled();
    }
    mind::update(tx, &thread.id, Some(&knowledge), None)?;
    thread.save(tx)?;
    show(tx, thread)
}

pub fn erase(tx: &Tx, mut thread: Stored) -> Result<()> {
    if thread.state.holds_reservation() {
        let mut account = Account::load(tx, &thread.tenant)?;
        thread.state.bury_worker(&mut account.ledger);
        account.save(tx, &thread.tenant)?;
        thread.save(tx)?;
    }
    configuration::forget_thread(tx, &thread.tenant, &thread.id)?;
    crate::sandbox::forget_thread(tx, &thread.tenant, &thread.id)?;
    tx.run("DELETE FROM events WHERE thread_id = ?1", params![thread.id])?;
    tx.run("DELETE FROM threads WHERE id = ?1", params![thread.id])
}

impl Guest for Store {
    async fn list_threads(tenant: String, filter: ThreadFilter, page: Page) -> Result<ThreadPage> {
        db::read(|tx| list(tx, &tenant, &filter, &page)).await
    }

    async fn get_thread(tenant: String, id: String) -> Result<Thread> {
        db::snapshot(|tx| show(tx, Stored::get(tx, &tenant, &id)?)).await
    }

    async fn list_transcript(tenant: String, id: String, newest_first: bool, page: Page) -> Result<EntryPage> {
        db::read(|tx| {
            let (beyond, order) = if newest_first { ("seq < ?", "DESC") } else { ("seq > ?", "ASC") };
            let filter =
                Filter::new("thread_id = ?", Stored::get(tx, &tenant, &id)?.id).and(beyond, db::cursor::<i64>(&page)?);
            let (columns, limit) = (entries::COLUMNS, page.limit + 1);
            let sql = format!("SELECT {columns} FROM entries WHERE {} ORDER BY seq {order} LIMIT {limit}", filter.sql);
            let (entries, next_cursor) =
                db::cut_page(tx.all(&sql, filter.values, entries::read)?, &page, |last| last.seq.to_string());
            Ok(EntryPage { entries, next_cursor })
        })
        .await
    }

    async fn list_runs(tenant: String, id: String, page: Page) -> Result<RunPage> {
        db::read(|tx| {
            if page.cursor.as_ref().is_some_and(|cursor| !cursor.starts_with("run_")) {
                return Err(StoreError::invalid("cursor", "is not a next_cursor of this list"));
            }
            let filter =
                Filter::new("thread_id = ?", Stored::get(tx, &tenant, &id)?.id).and("id < ?", page.cursor.as_ref());
            let sql = format!(
                "SELECT {} FROM runs WHERE {} ORDER BY id DESC LIMIT {}",
                runs::COLUMNS,
                filter.sql,
                page.limit + 1
            );
            let (runs, next_cursor) =
                db::cut_page(tx.all(&sql, filter.values, runs::read)?, &page, |last| last.id.clone());
            Ok(RunPage { runs, next_cursor })
        })
        .await
    }

    async fn get_run(tenant: String, id: String, run_id: String) -> Result<Run> {
        let sql = format!("SELECT {} FROM runs WHERE id = ?1 AND thread_id = ?2 AND tenant_id = ?3", runs::COLUMNS);
        db::read(|tx| tx.first(&sql, params![run_id, id, tenant], runs::read))
            .await?
            .ok_or_else(|| StoreError::not_found("run"))
    }

    async fn reactivate_thread(tenant: String, id: String, actor: Actor, answer_pending: bool) -> Result<Thread> {
        change(&tenant, &id, |thread, now| {
            thread.reactivate(now, &actor.key_id, actor.reason.as_deref(), answer_pending)
        })
        .await
    }

    async fn mute_thread(tenant: String, id: String, actor: Actor) -> Result<Thread> {
        change(&tenant, &id, |thread, now| thread.mute_by_hand(now, &actor.key_id, actor.reason.as_deref())).await
    }

    async fn reset_messages(tenant: String, id: String, actor: Actor) -> Result<Thread> {
        change(&tenant, &id, |thread, _| thread.reset_by_hand(&actor.key_id, actor.reason.as_deref())).await
    }

    async fn clear_attention(tenant: String, id: String) -> Result<Thread> {
        change(&tenant, &id, |thread, _| thread.attention_reasons.clear()).await
    }

    async fn settle_write(
        tenant: String,
        id: String,
        write_id: String,
        happened: bool,
        key_id: String,
    ) -> Result<Thread> {
        db::write(&tenant, |tx| settle(tx, Stored::get(tx, &tenant, &id)?, Settlement { write_id, happened }, &key_id))
            .await
    }

    async fn erase_thread(tenant: String, id: String) -> Result<()> {
        db::write(&tenant, |tx| erase(tx, Stored::get(tx, &tenant, &id)?)).await?;
        db::scrub().await
    }
}
