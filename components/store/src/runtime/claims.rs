//! Giving a thread to a worker.

use recado_lifecycle::history::{absorb, close_open_calls, trim};
use recado_lifecycle::{Due, MOST_TRIES};
use recado_types::conversation::{Attention, EntryKind};
use recado_types::plan::{Assignment, ChannelAccess};
use recado_types::run::Brief;

use super::ledger::Account;
use super::mind::{self, Mind};
use super::stored::{Stored, params_of};
use super::{entries, runs};
use crate::db::{Name, Result, Tx};
use crate::exports::turns::{Claim, Lease, TurnJob, VoiceJob};
use crate::{configuration, ids, params};

pub fn claim(tx: &Tx, tenant: &str, thread_id: &str) -> Result<Claim> {
    let Some(mut thread) = Stored::find(tx, tenant, thread_id)? else { return Ok(Claim::Nothing) };
    let before = (thread.state.clone(), thread.queued_at);
    if thread.state.lease_has_expired(tx.now) {
        let mut account = Account::load(tx, tenant)?;
        thread.state.bury_worker(&mut account.ledger);
        account.save(tx, tenant)?;
    }
    let queued_at = thread.queued_at.take();
    let claim = loop {
        match thread.state.due(tx.now) {
            Due::Nothing => break Claim::Nothing,
            Due::NotBefore(at) => break Claim::NotBefore(at),
            Due::Transcription => {
                if let Some(job) = voice_job(tx, &mut thread)? {
                    break Claim::Transcribe(job);
                }
            }
            Due::Turn if must_wait(tx, &thread)? => {
                thread.queued_at = queued_at.or(Some(tx.now));
                break Claim::Nothing;
            }
            Due::Turn => match (thread.assign(tx)?, thread.channel(tx)?) {
                (Some(assignment), channel) if channel.is_some() || thread.state.is_chat() => {
                    break Claim::Turn(turn_job(tx, &mut thread, assignment, channel)?);
                }
                _ => thread.state.give_up(Attention::NoBinding),
            },
        }
    };
    if thread.state != before.0 || thread.queued_at != before.1 {
        thread.save(tx)?;
    }
    Ok(claim)
}

/// Whether claiming a thread that is in line would only leave it there.
pub fn stays_in_line(tx: &Tx, tenant: &str, thread_id: &str) -> Result<bool> {
    let Some(mut thread) = Stored::find(tx, tenant, thread_id)? else { return Ok(false) };
    Ok(thread.state.due(tx.now) == Due::Turn && must_wait(tx, &thread)?)
}

fn must_wait(tx: &Tx, thread: &Stored) -> Result<bool> {
    Ok(!has_free_slot(tx, &thread.tenant)? || waits_for_money(tx, thread)?)
}

fn has_free_slot(tx: &Tx, tenant: &str) -> Result<bool> {
    tx.any(
        "SELECT 1 FROM tenants WHERE id = ?1
         AND concurrent_turns > (SELECT COUNT(*) FROM threads WHERE tenant_id = ?1 AND leased_until > ?2)",
        params![tenant, tx.now],
    )
}

fn waits_for_money(tx: &Tx, thread: &Stored) -> Result<bool> {
    let account = thread.state.waits_for.map(|_| Account::load(tx, &thread.tenant)).transpose()?;
    Ok(account.is_some_and(|account| thread.state.must_wait_for_money(account.ledger, &account.limits)))
}

/// Takes the thread of this tenant that has waited longest for a slot or for money.
pub fn next_in_line(tx: &Tx, tenant: &str) -> Result<Option<String>> {
    tx.value(
        "UPDATE threads SET queued_at = NULL WHERE id =
            (SELECT id FROM threads WHERE tenant_id = ?1 AND queued_at IS NOT NULL ORDER BY queued_at LIMIT 1) RETURNING id",
        params![tenant],
    )
}

fn lease(tx: &Tx, thread: &mut Stored) -> Lease {
    Lease { thread_id: thread.id.clone(), token: thread.state.take_lease(tx.now) }
}

/// `None` when the next voice note was settled without a worker.
fn voice_job(tx: &Tx, thread: &mut Stored) -> Result<Option<VoiceJob>> {
    let sql = "SELECT id, media_id FROM entries WHERE thread_id = ?1 AND kind = ?2 ORDER BY seq LIMIT 1";
    let note: Option<(String, Option<String>)> =
        tx.first(sql, params![thread.id, Name(EntryKind::Voice)], |row| Ok((row.take()?, row.take()?)))?;
    let params = params_of(thread.assign(tx)?.as_ref());
    match (note, params.transcription.filter(|_| thread.state.crashes < MOST_TRIES), thread.channel(tx)?) {
        (Some((entry_id, Some(media_id))), Some(wanted), Some(channel)) => Ok(Some(VoiceJob {
            entry_id,
            media_id,
            channel,
            model: configuration::model_choice(tx, &thread.tenant, &wanted.provider, &wanted.model)?,
            language: params.language,
            lease: lease(tx, thread),
        })),
        (note, ..) => {
            if let Some((entry_id, _)) = note {
                tx.run(
                    "UPDATE entries SET kind = ?2 WHERE id = ?1",
                    params![entry_id, Name(EntryKind::VoiceUntranscribed)],
                )?;
            }
            thread.state.finish_transcription(false);
            Ok(None)
        }
    }
}

fn turn_job(tx: &Tx, thread: &mut Stored, assignment: Assignment, channel: Option<ChannelAccess>) -> Result<TurnJob> {
    let Mind { knowledge, mut history } = Mind::load(tx, &thread.id)?;
    let open = thread.state.run.clone();
    let mut progress =
        open.as_ref().filter(|run| run.saved).map(|run| runs::progress(tx, &run.id)).transpose()?.flatten();
    if open.is_some_and(|run| run.interrupted) {
        let mut leftover = progress.take();
        if let Some(leftover) = &mut leftover {
            close_open_calls(leftover);
            absorb(&mut history, leftover);
            trim(&mut history);
            mind::update(tx, &thread.id, None, Some(&history))?;
        }
        thread.state.close_interrupted_run(leftover.map_or(0, |leftover| leftover.through_seq));
    }
    let (lease, run_id) = (lease(tx, thread), thread.state.open_run(|| ids::new("run")));
    let state = &thread.state;
    let taken_seq = progress.as_ref().map_or(0, |progress| progress.through_seq).max(state.heard_seq);
    let brief = Brief {
        thread_id: thread.id.clone(),
        run_id,
        contact: state.contact(),
        language: state.language,
        plan: configuration::plan(tx, &thread.tenant, assignment)?,
        history,
        knowledge,
        unread: entries::unread(tx, &thread.id, taken_seq, state.last_seq)?,
        last_seq: state.last_seq,
        answered_seq: state.answered_seq,
        resumed_seq: state.resumed_seq,
        replies: state.conversation.replies,
        route: state.conversation.route.clone(),
        menu_offered: state.conversation.menu_offered,
        progress,
        crashes: state.crashes,
        lost_calls: state.run.as_ref().map_or(0, |run| run.lost_calls),
        rehearsal: state.rehearsal.clone(),
    };

    Ok(TurnJob { lease, brief, channel })
}
