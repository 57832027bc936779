//! Reading the state that a command wants. One statement has all but the binding, and what only some threads have.

use recado_channels::{Delivery, Kind};
use recado_conversation::history::MOST_UNREAD;
use recado_conversation::schedule::Schedule;
use recado_conversation::timers::Timer;
use recado_conversation::{History, State, Thread, Wants};
use recado_types::common::{StoreError, Timestamp};
use recado_types::conversation::{Contact, EntryKind};

use super::{approvals, entries, ledger, opt_outs, runs, scheduled};
use crate::db::{Json, Name, Result, Row, Tx, Value, bind, bind_all};
use crate::{configuration, ids, params, record};

const TIMER_COLUMNS: &str = "kind, due_at, set_at";

#[derive(Clone, Copy)]
pub struct Channel<'a> {
    pub kind: Kind,
    /// A phone number's or a channel's id, or for a chat its binding's.
    pub id: &'a str,
}

#[derive(Clone, Copy)]
pub enum Find<'a> {
    Id(&'a str),
    /// Gives a new thread if there is none, and two if the contact's phone and user id lead to one each.
    Contact(Channel<'a>, &'a Contact),
    /// The thread with the entry, or else the channel's message, that the command wants.
    Entry(Channel<'a>),
}

pub struct Loaded {
    pub state: State,
    pub channel_id: String,
    pub created_at: Timestamp,
}

/// The oldest comes first.
pub fn load(tx: &Tx, tenant: &str, find: Find, wants: &Wants) -> Result<Vec<Loaded>> {
    let (sql, params) = statement(tx, tenant, find, wants);
    let mut found =
        Vec::from_iter(tx.all(&sql, params, |row| read(tx, tenant, find, wants, row))?.into_iter().flatten());
    found.sort_by(|left, right| left.state.id.cmp(&right.state.id));
    Ok(found)
}

pub fn load_with_history(tx: &Tx, tenant: &str, id: &str) -> Result<Option<Loaded>> {
    Ok(load(tx, tenant, Find::Id(id), &Wants { history: true, ..Wants::default() })?.pop())
}

/// Each `|| ''` keeps the planner off an index that would walk a whole tenant or thread.
fn statement(tx: &Tx, tenant: &str, find: Find, wants: &Wants) -> (String, Vec<Value>) {
    let params = &mut params![tenant];
    let entries = |alias: &str, from: &str| format!("{} AS {alias}", tx.nested(entries::COLUMNS, from));
    let mut joins = String::new();
    let mut columns = vec![
        format!("{}, t.id, t.channel, t.channel_id, t.state, t.created_at", ledger::COLUMNS),
        format!("{} AS timers", tx.nested(TIMER_COLUMNS, "timers WHERE subject = t.id")),
        entries("outbox", "entries WHERE thread_id = t.id AND wake_at IS NOT NULL"),
    ];
    let entry_id = wants.entry_id.map(|id| bind(params, id));
    if let Some(id) = &entry_id {
        columns.push(entries("named", &format!("entries WHERE id = {id} AND thread_id || '' = t.id")));
    }
    let message_ids = bind_all(params, &wants.channel_message_ids);
    if !message_ids.is_empty() {
        let from = format!("entries WHERE channel_message_id IN ({message_ids}) AND thread_id || '' = t.id");
        columns.push(entries("mentioned", &from));
    }
    if wants.history {
        joins += " LEFT JOIN thread_histories h ON h.thread_id = t.id";
        let unread = "entries WHERE thread_id = t.id AND seq > t.heard_seq AND for_model = 1";
        let unread = entries("unread", &format!("(SELECT * FROM {unread} ORDER BY seq DESC LIMIT {MOST_UNREAD}) e"));
        columns.push(format!("h.messages, h.knowledge, {unread}"));
    }
    if wants.access {
        joins +=
            " LEFT JOIN phone_numbers p ON p.id = t.channel_id LEFT JOIN number_pauses z ON z.number_id = t.channel_id";
        columns.push(format!("{}, z.paused_until, z.hold_error", configuration::ACCESS_COLUMNS));
    }
    if wants.slots {
        columns.push(format!(
            "(SELECT COUNT(*) FROM threads WHERE tenant_id = ?1 AND leased_until > {}) AS slots_in_use,
             (SELECT subject FROM timers WHERE tenant_id = ?1 AND kind = 'slot' AND subject <> t.id ORDER BY due_at LIMIT 1)
             AS next_queued",
            bind(params, tx.now)
        ));
    }
    if wants.contact.is_some() {
        columns.push(format!("{} AS aliases", tx.nested("alias", "thread_aliases WHERE thread_id = t.id")));
    }
    if !wants.seen.is_empty() {
        let channel_id =
            if let Find::Contact(channel, _) = find { bind(params, channel.id) } else { "t.channel_id".into() };
        let marks = bind_all(params, wants.seen.iter().map(|what| ids::fingerprint(what)));
        let from = format!("seen_messages WHERE channel_id = {channel_id} AND fingerprint IN ({marks})");
        columns.push(format!("{} AS seen", tx.nested("fingerprint", &from)));
    }
    let chosen = match find {
        Find::Id(id) => format!("t.id = {}", bind(params, id)),
        Find::Contact(channel, contact) => {
            let (channel_id, keys) = (bind(params, channel.id), channel.kind.keys(contact));
            let of = |key| format!(
                "(SELECT thread_id FROM thread_aliases WHERE tenant_id = ?1 AND channel_id = {channel_id} AND alias = {key})"
            );
            format!("t.id IN ({}, {})", of(bind(params, keys.first())), of(bind(params, keys.last())))
        }
        Find::Entry(channel) => format!(
            "t.channel_id = {} AND t.id = COALESCE((SELECT thread_id FROM entries WHERE id = {}),
                (SELECT thread_id FROM entries WHERE channel_message_id IN ({message_ids}) AND tenant_id || '' = ?1 LIMIT 1))",
            bind(params, channel.id),
            entry_id.as_deref().unwrap_or("NULL"),
        ),
    };
    let (columns, tenants) = (columns.join(", "), ledger::FROM);
    let threads = format!("LEFT JOIN threads t ON {chosen} AND t.tenant_id || '' = ?1");
    (format!("SELECT {columns} FROM {tenants} {threads}{joins} WHERE n.id = ?1"), std::mem::take(params))
}

fn read(tx: &Tx, tenant: &str, find: Find, wants: &Wants, row: &mut Row) -> Result<Option<Loaded>> {
    let (limits, ledger) = ledger::read(tx, tenant, row)?;
    let mut loaded = match (row.get("id")?, find) {
        (Some(id), _) => {
            let thread = Thread { channel: Kind::named(&row.get::<String>("channel")?), ..row.json("state")? };
            record!(row, Loaded { state: State::new(id, thread, limits, ids::new), channel_id, created_at })
        }
        (None, Find::Contact(channel, _)) => {
            let thread = Thread { channel: channel.kind, active_at: tx.now, ..Thread::default() };
            let mut state = State::new(ids::new("thr"), thread, limits, ids::new);
            state.is_stored = false;
            Loaded { state, channel_id: channel.id.to_owned(), created_at: tx.now }
        }
        (None, _) => return Ok(None),
    };
    let state = &mut loaded.state;
    state.ledger = ledger;
    let (kind, rules) = (state.thread.channel, state.thread.rules());
    state.timers = row.nested("timers", TIMER_COLUMNS, |row| Ok(record!(row, Timer { kind, due_at, set_at })))?;
    let (is_named, is_mentioned) = (wants.entry_id.is_some(), !wants.channel_message_ids.is_empty());
    for (column, is_wanted) in
        [("outbox", true), ("named", is_named), ("mentioned", is_mentioned), ("unread", wants.history)]
    {
        if is_wanted {
            state.entries.extend(row.nested(column, entries::COLUMNS, entries::read)?);
        }
    }
    if wants.history {
        read_history(tx, state, row)?;
    }
    state.entries.sort_by_key(|stored| stored.entry.seq);
    state.entries.dedup_by_key(|stored| stored.entry.seq);
    if wants.access && kind != Kind::WhatsApp && rules.delivery == Delivery::Sent {
        if let Some((access, paused_until, is_held)) = configuration::access_of(tx, tenant, kind, &loaded.channel_id)? {
            (state.access, state.channel_paused_until, state.channel_is_held) = (Some(access), paused_until, is_held);
        }
    } else if wants.access {
        (state.access, state.channel_paused_until) =
            (configuration::read_access(tx, tenant, row)?, row.get("paused_until")?);
        state.channel_is_held = row.get::<Option<String>>("hold_error")?.is_some();
    }
    if wants.slots {
        (state.slots_in_use, state.next_queued) = (row.get("slots_in_use")?, row.get("next_queued")?);
    }
    if wants.contact.is_some() {
        state.aliases = row.nested("aliases", "alias", Row::only)?;
    }
    if !wants.seen.is_empty() {
        let seen: Vec<String> = row.nested("seen", "fingerprint", Row::only)?;
        state.seen = wants
            .seen
            .iter()
            .filter(|what| !seen.is_empty() && seen.contains(&ids::fingerprint(what)))
            .cloned()
            .collect();
    }
    if wants.schedule {
        let messages = if state.is_stored { scheduled::open_on(tx, &state.id)? } else { Vec::new() };
        let opt_out = opt_outs::standing(tx, tenant, &opt_outs::keys_of(&state.thread, wants.contact))?;
        state.schedule = Some(Schedule { messages, opt_out: opt_out.map(|opt_out| opt_out.scope) });
    }
    if wants.assignment {
        assign(tx, tenant, &mut loaded, wants)?;
    }
    Ok(Some(loaded))
}

fn read_history(tx: &Tx, state: &mut State, row: &mut Row) -> Result<()> {
    let stored = row.get::<Option<_>>("messages")?.zip(row.get::<Option<_>>("knowledge")?);
    state.history =
        Some(stored.map(|(Json(messages), Json(knowledge))| History { messages, knowledge }).unwrap_or_default());
    if let Some(run) = state.thread.run.as_ref().filter(|run| run.saved) {
        state.progress = tx.first(&format!("{} WHERE id = ?1", runs::SELECT), params![run.id], runs::read_progress)?;
    }
    if !state.thread.approvals.is_empty() {
        state.approvals = approvals::open_on(tx, &state.id)?;
    }
    if state.thread.untranscribed > 0 {
        let sql =
            format!("SELECT {} FROM entries WHERE thread_id = ?1 AND kind = ?2 ORDER BY seq LIMIT 1", entries::COLUMNS);
        state.entries.extend(tx.first(&sql, params![state.id, Name(EntryKind::Voice)], entries::read)?);
    }
    Ok(())
}

fn assign(tx: &Tx, tenant: &str, Loaded { state, channel_id, .. }: &mut Loaded, wants: &Wants) -> Result<()> {
    let keys = state.thread.channel.keys(&state.thread.contact_with(wants.contact.unwrap_or(&Contact::UNKNOWN)));
    state.assignment = match wants.rehearsal.or(state.thread.rehearsal.as_ref()) {
        None => configuration::assign(tx, tenant, state.thread.channel, channel_id, &keys)?,
        Some(rehearsal) => {
            match configuration::assign_to_binding(tx, tenant, channel_id, &keys, rehearsal.version_id.as_deref()) {
                // Only a new chat message is refused for what has been deleted.
                Err(StoreError::NotFound(_)) if wants.rehearsal.is_none() => None,
                assignment => Some(assignment?),
            }
        }
    };
    Ok(())
}
