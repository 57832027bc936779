//! Threads as a tenant reads and steers them.

use std::time::Duration;

use recado_channels::Kind;
use recado_conversation::commands::{OnceSeen, Signed, StaffAction};
use recado_conversation::history::messages_of;
use recado_conversation::{History, Settlement, Wants};
use recado_guardrails::writes;
use recado_types::common::{Page, Person, StoreError, Timestamp};
use recado_types::conversation::{Attention, Question, Source};

use super::execute::on_existing;
use super::load::{Find, Loaded, load, load_with_history};
use super::{alert_log, entries, erasure, opt_outs, runs, search, teamwork};
use crate::db::{self, Filter, Name, Result, Tx};
use crate::exports::threads::{Actor, Counts, EntryPage, Guest, Run, RunPage, Thread, ThreadFilter, ThreadPage};
use crate::{Store, params, record};

fn show(tx: &Tx, tenant: &str, id: &str) -> Result<Thread> {
    let loaded = load_with_history(tx, tenant, id)?;
    let Loaded { mut state, channel_id, created_at } = loaded.ok_or_else(|| StoreError::not_found("thread"))?;
    state.thread.lapse(tx.now);
    let History { mut messages, knowledge } = state.history.take().unwrap_or_default();
    messages.extend(state.unread(state.thread.heard_seq, state.thread.last_seq).iter().flat_map(messages_of));
    let (is_sending, thread) = (state.is_sending(), state.thread);
    let (assignee, note_count) = teamwork::standing(tx, id)?;
    Ok(Thread {
        assignee,
        note_count,
        alerts: if thread.was_flagged { alert_log::newest(tx, &state.id)? } else { Vec::new() },
        opt_out: opt_outs::standing(tx, tenant, &opt_outs::keys_of(&thread, None))?,
        id: state.id,
        approvals: state.approvals,
        awaits_answer: thread.awaits_answer(),
        channel: thread.channel.name().to_owned(),
        unsettled_writes: writes::unsettled(&knowledge, thread.is_writing()).cloned().collect(),
        phone_number_id: (thread.channel == Kind::WhatsApp).then(|| channel_id.clone()),
        channel_id: (!thread.rules().settings.is_empty()).then_some(channel_id),
        contact: thread.contact(),
        window_expires_at: thread.window_expires_at(),
        busy: thread.has_work() || is_sending,
        binding_id: thread.assigned.as_ref().map(|assigned| assigned.binding_id.clone()),
        version_id: thread.assigned.map(|assigned| assigned.version_id),
        messages,
        knowledge,
        mute: thread.mute,
        attention: thread.attention_reasons,
        questions: thread.questions,
        revision: thread.revision,
        unread_count: thread.unread_count,
        urgent_at: thread.urgent_at,
        route: thread.conversation.route,
        preview: thread.preview,
        cost: thread.cost,
        active_at: thread.active_at,
        created_at,
    })
}

/// Its id, if it is the tenant's.
pub fn require(tx: &Tx, tenant: &str, id: &str) -> Result<String> {
    tx.value("SELECT id FROM threads WHERE id = ?1 AND tenant_id = ?2", params![id, tenant])?
        .ok_or_else(|| StoreError::not_found("thread"))
}

/// On `threads t`, with the tenant as its first value. A search's own conditions are not in it.
pub fn filter_of(tenant: &str, wanted: &ThreadFilter) -> Filter {
    let has_reason = match wanted.attention {
        // It is always the gravest, and that column has an index.
        Some(Attention::Urgency) => "t.attention = ?",
        _ => r#"t.attention IS NOT NULL AND t.attention_reasons LIKE '%"' || ? || '"%'"#,
    };
    match &wanted.contact {
        // The `|| ''` keeps the planner off the indexes that would walk all of the tenant's threads.
        Some(typed) => Filter::new("t.tenant_id || '' = ?", tenant).and(
            "t.id IN (SELECT thread_id FROM thread_aliases WHERE tenant_id = ?1 AND alias = ?)",
            Some((Kind::Chat.rules().contact_key)(typed)),
        ),
        None => Filter::new("t.tenant_id = ?", tenant),
    }
    .and("t.binding_id = ?", wanted.binding_id.as_ref())
    .and("t.channel_id = ?", wanted.channel_id.as_ref())
    .and("t.assignee_id = ?", wanted.assignee_id.as_ref())
    .either(wanted.muted, "t.muted_reason IS NOT NULL", "t.muted_reason IS NULL")
    .either(wanted.needs_attention, "t.attention IS NOT NULL", "t.attention IS NULL")
    .and(has_reason, wanted.attention.map(Name))
    .either(wanted.chat, "t.channel = 'chat'", "t.channel <> 'chat'")
}

fn newest(tx: &Tx, tenant: &str, wanted: &ThreadFilter, page: &Page) -> Result<Vec<Place>> {
    let mut filter = filter_of(tenant, wanted);
    if let Some(Place { active_at, id }) = db::cursor(page)? {
        filter = filter.and_pair("(t.active_at, t.id) <", active_at, id);
    }
    let sql = format!(
        "SELECT t.id, t.active_at FROM threads t WHERE {} ORDER BY t.active_at DESC, t.id DESC LIMIT {}",
        filter.sql,
        page.limit + 1
    );
    tx.all(&sql, filter.values, |row| Ok(record!(row, Place { id, active_at })))
}

fn show_page(tx: &Tx, tenant: &str, places: Vec<Place>, page: &Page) -> Result<ThreadPage> {
    let (places, next_cursor) = db::cut_page(places, page, |last| format!("{}.{}", last.active_at, last.id));
    // One that a search found may have been erased since.
    let shown = places
        .iter()
        .map(|place| show(tx, tenant, &place.id))
        .filter(|shown| !matches!(shown, Err(StoreError::NotFound(_))));
    Ok(ThreadPage { threads: shown.collect::<Result<_>>()?, next_cursor })
}

fn count(tx: &Tx, tenant: &str, binding_id: Option<String>, chat: Option<bool>) -> Result<Counts> {
    // The `|| ''` keeps the planner on the index of flagged threads.
    let filter = Filter::new("t.tenant_id = ?", tenant).and("t.binding_id || '' = ?", binding_id).either(
        chat,
        "t.channel || '' = 'chat'",
        "t.channel <> 'chat'",
    );
    let sql = format!(
        "SELECT COUNT(*) AS flagged, COUNT(CASE WHEN t.attention = 'urgency' THEN 1 END) AS emergencies,
            (SELECT COUNT(*) FROM approvals a WHERE a.tenant_id = ?1 AND a.status = 'pending'
                AND EXISTS (SELECT 1 FROM threads t WHERE t.id = a.thread_id AND {0})) AS pending_approvals,
            (SELECT COUNT(*) FROM alerts WHERE tenant_id = ?1 AND last_error IS NOT NULL) AS failing_alerts
         FROM threads t WHERE {0} AND t.attention IS NOT NULL",
        filter.sql
    );
    tx.first(&sql, filter.values, |row| {
        Ok(record!(row, Counts { flagged, emergencies, pending_approvals, failing_alerts }))
    })?
    .ok_or_else(|| StoreError::Unavailable("a count gave no row".into()))
}

/// A cursor into the list of threads.
pub struct Place {
    pub active_at: Timestamp,
    pub id: String,
}

impl std::str::FromStr for Place {
    type Err = ();

    fn from_str(cursor: &str) -> std::result::Result<Self, ()> {
        let (active_at, id) = cursor.split_once('.').ok_or(())?;
        Ok(Self { active_at: active_at.parse().map_err(drop)?, id: id.to_owned() })
    }
}

async fn act(tenant: &str, id: &str, by: &Person, seen: Option<u64>, action: StaffAction<'_>) -> Result<Thread> {
    let action = Signed { by, command: OnceSeen { seen, action } };
    db::write(tenant, |tx| on_existing(tx, tenant, id, &action)?.and_then(|()| show(tx, tenant, id))).await
}

impl Guest for Store {
    async fn list_threads(tenant: String, filter: ThreadFilter, page: Page) -> Result<ThreadPage> {
        if filter.search.is_none() && filter.said_from.is_none() && filter.said_before.is_none() {
            return db::snapshot(|tx| show_page(tx, &tenant, newest(tx, &tenant, &filter, &page)?, &page)).await;
        }
        let places = search::find(&tenant, &filter, &page).await?;
        db::snapshot(|tx| show_page(tx, &tenant, places, &page)).await
    }

    async fn count_threads(tenant: String, binding_id: Option<String>, chat: Option<bool>) -> Result<Counts> {
        db::read(|tx| count(tx, &tenant, binding_id, chat)).await
    }

    async fn get_thread(tenant: String, id: String) -> Result<Thread> {
        db::snapshot(|tx| show(tx, &tenant, &id)).await
    }

    async fn list_transcript(tenant: String, id: String, newest_first: bool, page: Page) -> Result<EntryPage> {
        db::read(|tx| {
            let (beyond, order) = if newest_first { ("seq < ?", "DESC") } else { ("seq > ?", "ASC") };
            let filter =
                Filter::new("thread_id = ?", require(tx, &tenant, &id)?).and(beyond, db::cursor::<i64>(&page)?);
            let (columns, limit) = (entries::COLUMNS, page.limit + 1);
            let sql = format!("SELECT {columns} FROM entries WHERE {} ORDER BY seq {order} LIMIT {limit}", filter.sql);
            let (entries, next_cursor) =
                db::cut_page(tx.all(&sql, filter.values, |row| Ok(entries::read(row)?.entry))?, &page, |last| {
                    last.seq.to_string()
                });
            Ok(EntryPage { entries, next_cursor })
        })
        .await
    }

    async fn list_runs(tenant: String, id: String, page: Page) -> Result<RunPage> {
        db::read(|tx| {
            if page.cursor.as_ref().is_some_and(|cursor| !cursor.starts_with("run_")) {
                return Err(StoreError::invalid("cursor", "is not a next_cursor of this list"));
            }
            let filter = Filter::new("thread_id = ?", require(tx, &tenant, &id)?).and("id < ?", page.cursor.as_ref());
            let sql = format!("{} WHERE {} ORDER BY id DESC LIMIT {}", runs::SELECT, filter.sql, page.limit + 1);
            let (runs, next_cursor) =
                db::cut_page(tx.all(&sql, filter.values, runs::read)?, &page, |last| last.id.clone());
            Ok(RunPage { runs, next_cursor })
        })
        .await
    }

    async fn list_gap_questions(tenant: String, id: String) -> Result<Vec<Question>> {
        let sql = "SELECT question AS text, created_at AS at FROM gap_questions WHERE thread_id = ?1 AND tenant_id = ?2 ORDER BY id";
        db::read(|tx| tx.all(sql, params![id, tenant], |row| Ok(record!(row, Question { text, at })))).await
    }

    async fn get_run(tenant: String, id: String, run_id: String) -> Result<Run> {
        let sql = format!("{} WHERE id = ?1 AND thread_id = ?2 AND tenant_id = ?3", runs::SELECT);
        db::read(|tx| tx.first(&sql, params![run_id, id, tenant], runs::read))
            .await?
            .ok_or_else(|| StoreError::not_found("run"))
    }

    async fn reactivate_thread(tenant: String, id: String, actor: Actor, answer_pending: bool) -> Result<Thread> {
        let (actor_id, reason) = (&actor.by.id, actor.reason.as_deref());
        act(&tenant, &id, &actor.by, actor.seen, StaffAction::Reactivate { actor_id, reason, answer_pending }).await
    }

    async fn mute_thread(tenant: String, id: String, actor: Actor) -> Result<Thread> {
        act(
            &tenant,
            &id,
            &actor.by,
            actor.seen,
            StaffAction::Mute { actor_id: &actor.by.id, reason: actor.reason.as_deref() },
        )
        .await
    }

    async fn reset_messages(tenant: String, id: String, actor: Actor) -> Result<Thread> {
        act(
            &tenant,
            &id,
            &actor.by,
            actor.seen,
            StaffAction::Reset { actor_id: &actor.by.id, reason: actor.reason.as_deref() },
        )
        .await
    }

    async fn assign_thread(tenant: String, id: String, actor: Actor, user_id: Option<String>) -> Result<Thread> {
        db::write(&tenant, |tx| {
            teamwork::assign(tx, &tenant, &require(tx, &tenant, &id)?, &actor, user_id.as_deref())?;
            show(tx, &tenant, &id)
        })
        .await
    }

    async fn mark_read(tenant: String, id: String, actor: Actor) -> Result<Thread> {
        act(&tenant, &id, &actor.by, None, StaffAction::MarkRead { seen: actor.seen }).await
    }

    async fn answer_questions(
        tenant: String,
        id: String,
        actor: Actor,
        source: Source,
        text: String,
    ) -> Result<Thread> {
        act(&tenant, &id, &actor.by, actor.seen, StaffAction::Answer { actor_id: &actor.by.id, source, text: &text })
            .await
    }

    async fn clear_attention(tenant: String, id: String, actor: Actor, except: Vec<Attention>) -> Result<Thread> {
        act(
            &tenant,
            &id,
            &actor.by,
            actor.seen,
            StaffAction::ClearAttention { actor_id: &actor.by.id, except: &except },
        )
        .await
    }

    async fn settle_write(tenant: String, id: String, write_id: String, happened: bool, by: Person) -> Result<Thread> {
        act(
            &tenant,
            &id,
            &by,
            None,
            StaffAction::SettleWrite { actor_id: &by.id, settlement: Settlement { write_id, happened } },
        )
        .await
    }

    async fn erase_thread(tenant: String, id: String, seen: Option<u64>) -> Result<()> {
        let loaded = db::read(|tx| load(tx, &tenant, Find::Id(&id), &Wants::default())).await?.pop();
        let thread = loaded.ok_or_else(|| StoreError::not_found("thread"))?.state.thread;
        thread.require_seen(seen)?;
        db::in_slices(&tenant, Duration::MAX, |tx| erasure::erase_thread(tx, &tenant, &id)).await?;
        db::scrub().await
    }
}
