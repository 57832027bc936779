//! Writing what a command changed. It is one statement, unless it has several rows for one table.

use std::sync::LazyLock;

use recado_channels::Kind;
use recado_conversation::timers::{SLOT, STRANGERS_SLOT, TURN};
use recado_conversation::{Commit, Tally, Thread};
use recado_types::run::Knowledge;

use super::{alert_log, approvals, entries, files, gap_log, ledger, opt_outs, runs, scheduled, strangers, words};
use crate::db::{Batch, Json, Name, Result, Script, Tx, Value};
use crate::events::{self, Origin};
use crate::{ids, params, timers};

const SAVE_THREAD: &str = "INSERT INTO threads (id, state, heard_seq, leased_until, binding_id, muted_reason, attention,
        attention_reasons, active_at, tenant_id, channel, channel_id, created_at)
    SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13 WHERE ?1 IS NOT NULL
    ON CONFLICT (id) DO UPDATE SET state = excluded.state, heard_seq = excluded.heard_seq, leased_until = excluded.leased_until,
        binding_id = excluded.binding_id, muted_reason = excluded.muted_reason, attention = excluded.attention,
        attention_reasons = excluded.attention_reasons, active_at = excluded.active_at";
/// Most commits leave alone the columns that lists are indexed by, and so touch fewer pages.
const SAVE_STATE: &str = "UPDATE threads SET state = ?2, heard_seq = ?3, leased_until = ?4 WHERE id = ?1";
const SAVE_HISTORY: &str = "INSERT INTO thread_histories (thread_id, knowledge, messages)
    SELECT ?1, COALESCE(?2, ?4), COALESCE(?3, '[]') WHERE ?1 IS NOT NULL ON CONFLICT (thread_id) DO UPDATE
    SET knowledge = COALESCE(?2, thread_histories.knowledge), messages = COALESCE(?3, thread_histories.messages)";
const ADD_ALIAS: &str = "INSERT INTO thread_aliases (tenant_id, alias, channel_id, thread_id)
    SELECT ?1, ?2, ?3, ?4 WHERE ?1 IS NOT NULL ON CONFLICT DO NOTHING";
const DROP_ALIAS: &str = "DELETE FROM thread_aliases WHERE thread_id = ?1 AND alias = ?2";
/// Only a hash is kept of what was seen, since ids can spell a phone.
const SEE: &str = "INSERT INTO seen_messages (channel_id, fingerprint, seen_at)
    SELECT ?1, ?2, ?3 WHERE ?1 IS NOT NULL ON CONFLICT DO NOTHING";
const PAUSE_NUMBER: &str =
    "INSERT INTO number_pauses (number_id, paused_until, hold_error) SELECT id, ?2, ?3 FROM phone_numbers WHERE id = ?1
    ON CONFLICT (number_id) DO UPDATE SET paused_until = ?2, hold_error = ?3";
const PAUSE_CHANNEL: &str = "UPDATE channels SET paused_until = ?2, hold_error = ?3 WHERE id = ?1";
const DEQUEUE: &str = "UPDATE timers SET kind = ?3 WHERE subject = ?1 AND kind IN (?2, ?4)";

/// The writes of an ordinary turn. A thread comes before what refers to it, and an event before its deliveries.
static WRITES: LazyLock<[&str; 16]> = LazyLock::new(|| {
    [
        SAVE_THREAD,
        SAVE_STATE,
        SAVE_HISTORY,
        ADD_ALIAS,
        SEE,
        entries::SAVE,
        words::MARK,
        runs::SAVE_PROMPT,
        runs::SAVE,
        events::INSERT,
        events::QUEUE,
        events::WAKE,
        ledger::SAVE,
        &ledger::ADD_USAGE,
        timers::SET,
        timers::CLEAR,
    ]
});
static SCRIPT: LazyLock<Script> = LazyLock::new(|| Script { name: "thread_commits", writes: &*WRITES });

pub fn commit(tx: &Tx, tenant: &str, channel_id: &str, commit: Commit) -> Result<()> {
    let (mut batch, id, thread) = (Batch::new(&SCRIPT), commit.thread_id.as_str(), &commit.thread);
    let gap_news = gap_log::News::of(tx, &commit);
    commit.reworded_after().into_iter().for_each(|seq| batch.add(words::MARK, params![id, tenant, seq]));
    let has_lost_a_reason = commit
        .before
        .iter()
        .flat_map(|before| &before.attention_reasons)
        .any(|reason| !thread.attention_reasons.contains(reason));
    if commit.thread_changed {
        let mut values = params![id, Json(thread), thread.heard_seq, thread.lease.as_ref().map(|lease| lease.until)];
        if commit.before.is_some_and(|before| is_listed_alike(&before, thread)) {
            batch.add(SAVE_STATE, values);
        } else {
            values.extend(listed(thread).into_iter().chain(params![tenant, thread.channel.name(), channel_id, tx.now]));
            batch.add(SAVE_THREAD, values);
        }
    }
    if commit.knowledge.is_some() || commit.messages.is_some() {
        let (knowledge, messages) = (commit.knowledge.map(Json), commit.messages.map(Json));
        batch.add(SAVE_HISTORY, params![id, knowledge, messages, Json(Knowledge::default())]);
    }
    commit.new_aliases.iter().for_each(|alias| batch.add(ADD_ALIAS, params![tenant, alias, channel_id, id]));
    commit.dropped_aliases.iter().for_each(|alias| batch.add(DROP_ALIAS, params![id, alias]));
    commit.seen.iter().for_each(|what| batch.add(SEE, params![channel_id, ids::fingerprint(what), tx.now]));
    commit.entries.iter().for_each(|entry| batch.add(entries::SAVE, entries::values(tenant, id, entry)));
    commit
        .approvals
        .iter()
        .for_each(|approval| batch.add(approvals::SAVE, approvals::values(tenant, thread, id, approval)));
    scheduled::note(tx, &mut batch, [tenant, id, channel_id], &commit.scheduled, &commit.unscheduled);
    files::note(tx, &mut batch, tenant, &commit.files, &commit.entries);

    let assigned = thread.assigned.clone().unwrap_or_default();
    commit.runs.into_iter().for_each(|run| runs::save(tx, &mut batch, tenant, id, &assigned, run));
    let origin = match &thread.rehearsal {
        None => Origin::Live,
        Some(rehearsal) if rehearsal.live_tools => Origin::Test,
        Some(_) => Origin::Rehearsal,
    };
    for event in commit.events {
        let writes = events::writes(tx, tenant, Some(id), origin, event);
        writes.into_iter().for_each(|(write, params)| batch.add(write, params));
    }
    commit.ledger.into_iter().for_each(|ledger| batch.add(ledger::SAVE, ledger::values(tenant, ledger)));
    commit
        .ledger
        .and_then(|ledger| strangers::values(tenant, ledger))
        .into_iter()
        .for_each(|share| batch.add(strangers::SAVE, share));
    if commit.tally != Tally::default() {
        batch.add(&ledger::ADD_USAGE, ledger::usage(tenant, &assigned, &commit.tally, tx.now));
    }
    commit.tally.help.iter().for_each(|help| batch.add(&ledger::ADD_USAGE, ledger::help(tenant, &assigned, help)));
    for (kind, due_at) in commit.timers {
        let (write, params) = timers::write(tx, tenant, kind, id, due_at);
        batch.add(write, params);
    }
    let pause = if thread.channel == Kind::WhatsApp { PAUSE_NUMBER } else { PAUSE_CHANNEL };
    commit.pause_channel_until.iter().for_each(|until| batch.add(pause, params![channel_id, until, commit.hold_error]));
    commit.dequeued.iter().for_each(|other| batch.add(DEQUEUE, params![other, SLOT, TURN, STRANGERS_SLOT]));
    batch.run(tx)?;
    commit.consent.map_or(Ok(()), |change| opt_outs::heed(tx, tenant, id, thread, change))?;
    if thread.was_flagged && commit.acted.is_some() || has_lost_a_reason {
        alert_log::call_off(tx, id, thread, commit.acted)?;
    }
    gap_news.filter(|_| origin != Origin::Rehearsal).map_or(Ok(()), |news| news.note(tx, tenant, id, thread))?;
    if origin == Origin::Rehearsal || commit.alerts.is_empty() {
        return Ok(());
    }
    alert_log::queue(tx, tenant, id, channel_id, thread, &commit.alerts)
}

/// For what no command of a thread sees: whether this is the first time that it has come on the channel.
pub fn first_sight(tx: &Tx, channel_id: &str, what: &str) -> Result<bool> {
    tx.any(&format!("{SEE} RETURNING 1"), params![channel_id, ids::fingerprint(what), tx.now])
}

fn is_listed_alike(one: &Thread, other: &Thread) -> bool {
    (&one.assigned, one.muted_reason(), &one.attention_reasons, one.active_at)
        == (&other.assigned, other.muted_reason(), &other.attention_reasons, other.active_at)
}

/// The columns that repeat what lists are filtered and ordered by.
fn listed(thread: &Thread) -> Vec<Value> {
    params![
        thread.assigned.as_ref().map(|assigned| &assigned.binding_id),
        thread.muted_reason().map(Name),
        thread.gravest_attention().map(Name),
        Some(&thread.attention_reasons).filter(|reasons| !reasons.is_empty()).map(Json),
        thread.active_at,
    ]
}
