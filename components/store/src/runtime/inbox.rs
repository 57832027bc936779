//! The ways that a message enters a thread.

use std::collections::BTreeMap;

use recado_lifecycle::Incoming;
use recado_types::common::StoreError;
use recado_types::conversation::{Contact, EntryKind, Source, Utterance};
use serde_json::json;

use super::entries::{self, NewEntry};
use super::stored::{Stored, params_of};
use super::{arrivals, contacts, outbox};
use crate::db::{self, Lane, Name, Result, Tx};
use crate::exports::inbox::{
    ChatMark, ChatMessage, ChatOutcome, Guest, NumberCredentials, NumberUpdates, Queued, Update, WakeUp,
};
use crate::{Store, configuration, params};

fn accept_inbound(tx: &Tx, tenant: &str, numbers: &[NumberUpdates], debounce: bool) -> Result<Vec<WakeUp>> {
    let mut wake_ups = BTreeMap::<String, WakeUp>::new();
    for NumberUpdates { number_id, updates } in numbers {
        for update in updates {
            let (changed, requeued) = match update {
                Update::Message(arrival) => (arrivals::accept(tx, tenant, number_id, arrival, debounce)?, false),
                Update::Status(report) => (outbox::reconcile(tx, tenant, number_id, report.clone())?, true),
                Update::ContactChanged(change) => {
                    contacts::change(tx, tenant, number_id, &change.previous, change.current.clone())?;
                    continue;
                }
                Update::Call(call) => {
                    let mut thread = contacts::find_or_create(tx, tenant, number_id, &call.contact)?;
                    thread.state.note_customer(call.at.unwrap_or(tx.now).min(tx.now));
                    (Some(thread), false)
                }
            };
            let Some(mut thread) = changed else { continue };
            let has_sends =
                thread.save(tx)? || requeued || wake_ups.get(&thread.id).is_some_and(|earlier| earlier.has_sends);
            let turn_at = thread.state.wake_at().filter(|_| thread.state.has_work() && thread.state.lease.is_none());
            wake_ups.insert(thread.id.clone(), WakeUp { thread_id: thread.id, turn_at, has_sends });
        }
    }
    Ok(wake_ups.into_values().collect())
}

fn accept_chat(tx: &Tx, tenant: &str, message: ChatMessage) -> Result<ChatMark> {
    let ChatMessage { binding_id, contact, screening, rehearsal } = message;
    let key = contacts::keys(&contact).into_iter().next().unwrap_or_default();
    let assignment = configuration::assign_to_binding(tx, tenant, &binding_id, &key, rehearsal.version_id.as_deref())?;
    let mut thread = contacts::find_or_create(tx, tenant, &binding_id, &contact)?;
    thread.state.learn(contact);
    thread.state.assign(&assignment);
    thread.state.rehearsal = Some(rehearsal);
    let incoming = Incoming {
        kind: EntryKind::Text,
        text: &screening.words,
        written_at: tx.now,
        language: screening.language,
        urgency: arrivals::urgency(&screening, Some(&assignment)),
        debounce: false,
    };
    let seq = thread.state.receive(tx.now, &incoming, &params_of(Some(&assignment)));
    let id = entries::insert(tx, &thread, NewEntry::new(tx, seq, Source::Customer, incoming.kind, incoming.text))?;
    thread
        .state
        .emit_first("message.received", json!({ "message_id": id, "source": Source::Customer, "kind": incoming.kind }));
    thread.save(tx)?;
    Ok(ChatMark { thread_id: thread.id, seq })
}

fn read_chat_outcome(tx: &Tx, tenant: &str, mark: &ChatMark) -> Result<ChatOutcome> {
    let state = Stored::get(tx, tenant, &mark.thread_id)?.state;
    let sql = "SELECT text FROM entries WHERE thread_id = ?1 AND seq > ?2 AND source = ?3 ORDER BY seq";
    let replies = tx.all(sql, params![mark.thread_id, mark.seq, Name(Source::Agent)], |row| row.take())?;
    let run_id = state.last_run.clone().filter(|(_, through_seq)| *through_seq >= mark.seq).map(|(id, _)| id);
    Ok(ChatOutcome {
        pending: state.has_work() && run_id.is_none(),
        replies,
        muted_reason: state.muted_reason(),
        run_id,
    })
}

fn queue(
    tx: &Tx,
    mut thread: Stored,
    source: Source,
    parts: &[Utterance],
    mut context: Option<&str>,
) -> Result<Queued> {
    if !thread.state.window_is_open(tx.now) && parts.iter().any(|part| part.kind != EntryKind::Template) {
        let cause = "WhatsApp's 24-hour window is closed for this contact, so free text cannot be sent: use a template";
        return Err(StoreError::invalid("text", cause));
    }
    let (params, first_seq) = (thread.params(tx)?, thread.state.last_seq);
    for part in parts {
        let seq = match source {
            Source::BusinessApi => thread.state.receive_business(tx.now, &part.text, &params),
            _ => thread.state.receive_human(tx.now, &part.text, tx.now, &params),
        };
        entries::insert(
            tx,
            &thread,
            NewEntry { aside: context.take(), ..NewEntry::outgoing(tx, &thread, seq, source, part) },
        )?;
    }
    thread.save(tx)?;
    let sql = format!("SELECT {} FROM entries WHERE thread_id = ?1 AND seq > ?2 ORDER BY seq", entries::COLUMNS);
    Ok(Queued { entries: tx.all(&sql, params![thread.id, first_seq], entries::read)?, thread_id: thread.id })
}

impl Guest for Store {
    async fn credentials(tenant: String) -> Result<Vec<NumberCredentials>> {
        let numbers = db::read(|tx| configuration::number_credentials(tx, &tenant)).await?;
        let expose = |number: configuration::NumberCredentials| NumberCredentials {
            id: number.id,
            channel_id: number.channel_id,
            app_secret: number.app_secret,
            verify_token: number.verify_token,
        };
        Ok(numbers.into_iter().map(expose).collect())
    }

    async fn accept_inbound(tenant: String, numbers: Vec<NumberUpdates>, debounce: bool) -> Result<Vec<WakeUp>> {
        db::write_in_group(Lane::General, tenant, move |tx, tenant| accept_inbound(tx, tenant, &numbers, debounce))
            .await
    }

    async fn accept_chat(tenant: String, message: ChatMessage) -> Result<ChatMark> {
        db::write(&tenant, |tx| accept_chat(tx, &tenant, message)).await
    }

    async fn read_chat_outcome(tenant: String, mark: ChatMark) -> Result<ChatOutcome> {
        db::read(|tx| read_chat_outcome(tx, &tenant, &mark)).await
    }

    async fn queue_human_reply(
        tenant: String,
        thread_id: String,
        source: Source,
        parts: Vec<Utterance>,
    ) -> Result<Queued> {
        db::write(&tenant, |tx| queue(tx, Stored::get(tx, &tenant, &thread_id)?, source, &parts, None)).await
    }

    async fn queue_business_message(
        tenant: String,
        binding_id: String,
        contact: Contact,
        parts: Vec<Utterance>,
        context: Option<String>,
    ) -> Result<Queued> {
        db::write(&tenant, |tx| {
            let number_id = match configuration::binding_number(tx, &tenant, &binding_id)? {
                Some(number_id) => number_id,
                None => only_number(tx, &tenant)?,
            };
            let thread = contacts::find_or_create(tx, &tenant, &number_id, &contact)?;
            queue(tx, thread, Source::BusinessApi, &parts, context.as_deref())
        })
        .await
    }
}

/// A tenant-wide binding names no number, so it can write first only when there is no choice to make.
fn only_number(tx: &Tx, tenant: &str) -> Result<String> {
    let numbers =
        tx.all("SELECT id FROM phone_numbers WHERE tenant_id = ?1 LIMIT 2", params![tenant], |row| row.take())?;
    let cause =
        "this binding names no phone number and the tenant does not have exactly one: use a binding on the number";
    <[String; 1]>::try_from(numbers).map(|[id]| id).map_err(|_| StoreError::invalid("id", cause))
}
