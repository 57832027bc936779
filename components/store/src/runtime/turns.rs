//! What a worker writes while it holds a thread.

use std::borrow::Cow;

use recado_domain::params::Params;
use recado_guardrails::writes;
use recado_lifecycle::history::without_journalled_write;
use recado_lifecycle::{Cleared, Finish, Hold, Settlement, budget};
use recado_types::common::{NanoUsd, Tokens};
use recado_types::conversation::{EntryKind, Utterance};
use recado_types::history::Message;
use recado_types::run::{Checkpoint, Ending, Intent, RunStatus};

use super::ledger::Account;
use super::stored::{Stored, params_of};
use super::{arrivals, claims, events, mind, outbox, runs};
use crate::db::{self, Lane, Name, Result, Tx};
use crate::exports::outbox::NextSend;
use crate::exports::turns::{Claim, Clearance, Finished, Guest, Lease, Reservation, Transcription};
use crate::{Store, params};

struct Held {
    thread: Stored,
    hold: Hold,
    account: Account,
    missed: Vec<Settlement>,
}

impl Held {
    /// `None` if the lease went to another worker, or the thread is gone.
    fn load(tx: &Tx, tenant: &str, lease: &Lease) -> Result<Option<Self>> {
        let Some(mut thread) = Stored::find(tx, tenant, &lease.thread_id)? else { return Ok(None) };
        match thread.state.hold(tx.now, lease.token) {
            Hold::Lost => Ok(None),
            hold => {
                let missed = thread.state.lease.as_ref().map(|lease| lease.missed.clone()).unwrap_or_default();
                Ok(Some(Self { thread, hold, account: Account::load(tx, tenant)?, missed }))
            }
        }
    }

    /// The open run's id, and its status for as long as it stays open.
    fn run(&self) -> Option<(String, RunStatus)> {
        let run = self.thread.state.run.as_ref()?;
        Some((run.id.clone(), if run.interrupted { RunStatus::Interrupted } else { RunStatus::Running }))
    }

    fn remember(&mut self, tx: &Tx, checkpoint: &Checkpoint, history: Option<&[Message]>) -> Result<()> {
        let mut knowledge = checkpoint.knowledge.as_ref().map(Cow::Borrowed);
        if let Some(knowledge) = &mut knowledge {
            for Settlement { write_id, happened } in &self.missed {
                writes::settle(knowledge.to_mut(), write_id, *happened, self.thread.state.last_seq, tx.now);
            }
            if (checkpoint.settled || !self.missed.is_empty()) && writes::unsettled(knowledge, true).next().is_none() {
                self.thread.state.all_writes_are_settled();
            }
        }
        mind::update(tx, &self.thread.id, knowledge.as_deref(), history)
    }

    fn save(&mut self, tx: &Tx, run: Option<(String, RunStatus)>, checkpoint: &Checkpoint) -> Result<bool> {
        let thread = &mut self.thread;
        if let Some((id, status)) = &run {
            runs::save(tx, thread, id, *status, &checkpoint.progress)?;
        }
        for incident in &checkpoint.incidents {
            events::emit(tx, &thread.tenant, Some(thread), &incident.kind, &incident.properties)?;
        }
        self.account.save(tx, &thread.tenant)?;
        thread.save_for_run(tx, run.as_ref().map(|(id, _)| id.as_str()))
    }
}

fn save_checkpoint(tx: &Tx, tenant: &str, lease: &Lease, checkpoint: &Checkpoint, intent: Intent) -> Result<Clearance> {
    let Some(mut held) = Held::load(tx, tenant, lease)? else { return Ok(Clearance::Released) };
    let Account { limits, ledger, .. } = &mut held.account;
    let cleared = held.thread.state.checkpoint(tx.now, held.hold, checkpoint, intent, ledger, limits);
    let unmade = (held.hold == Hold::Fenced && intent == Intent::Write).then(|| without_journalled_write(checkpoint));
    let checkpoint = unmade.as_ref().unwrap_or(checkpoint);
    held.remember(tx, checkpoint, None)?;
    held.save(tx, held.run(), checkpoint)?;
    Ok(match cleared {
        Cleared::Proceed => Clearance::Proceed,
        Cleared::Released => Clearance::Released,
        Cleared::OverBudget(reason) => Clearance::OverBudget(reason),
    })
}

fn finish_turn(tx: &Tx, tenant: &str, lease: &Lease, ending: &Ending) -> Result<Finished> {
    let Some(mut held) = Held::load(tx, tenant, lease)? else {
        return Ok(Finished { send: None, more: false, next_thread: None });
    };
    let (open_run, checkpoint) = (held.run(), &ending.checkpoint);
    let params = if ending.stop.is_some() { held.thread.params(tx)? } else { Params::default() };
    let Account { limits, ledger, .. } = &mut held.account;
    held.thread.state.record(ledger, checkpoint);
    let done = held.thread.state.finish(tx.now, held.hold, ending, limits, &params) == Finish::Done;
    held.remember(tx, checkpoint, done.then_some(&ending.history))?;
    let run = open_run.map(|(id, open)| (id, if done { ending.status } else { open }));
    let queued = held.save(tx, run, checkpoint)?;
    let send = match queued.then(|| outbox::claim(tx, &mut held.thread)).transpose()? {
        Some(NextSend::Send(outgoing)) => Some(outgoing),
        _ => None,
    };
    Ok(Finished { send, more: held.thread.state.has_work(), next_thread: claims::next_in_line(tx, tenant)? })
}

fn finish_transcription(tx: &Tx, tenant: &str, lease: &Lease, transcription: &Transcription) -> Result<()> {
    let Some(Held { mut thread, mut account, .. }) = Held::load(tx, tenant, lease)? else { return Ok(()) };
    thread.state.settle(&mut account.ledger, transcription.cost, Tokens::NONE);
    thread.state.finish_transcription(transcription.heard.is_some());
    let heard = transcription.heard.as_ref();
    let kind = if heard.is_some() { EntryKind::VoiceTranscribed } else { EntryKind::VoiceUntranscribed };
    tx.run(
        "UPDATE entries SET kind = ?3, text = COALESCE(?4, text) WHERE id = ?1 AND thread_id = ?2 AND kind = ?5",
        params![transcription.entry_id, thread.id, Name(kind), heard.map(|heard| &heard.words), Name(EntryKind::Voice)],
    )?;
    if let Some(heard) = heard {
        let assignment = thread.assign(tx)?;
        let urgency = arrivals::urgency(heard, assignment.as_ref());
        thread.state.show(&heard.words);
        thread.state.screened(tx.now, heard.language, urgency, &params_of(assignment.as_ref()));
    }
    account.save(tx, tenant)?;
    thread.save(tx).map(drop)
}

impl Guest for Store {
    async fn claim_turn(tenant: String, thread_id: String) -> Result<Claim> {
        db::write_in_group(Lane::Claims, tenant, move |tx, tenant| claims::claim(tx, tenant, &thread_id)).await
    }

    async fn renew_lease(tenant: String, lease: Lease, meanwhile: Option<Utterance>) -> Result<bool> {
        db::write_in_group(Lane::Turns, tenant, move |tx, tenant| {
            let Some(mut thread) = Stored::find(tx, tenant, &lease.thread_id)? else { return Ok(false) };
            match (thread.state.hold(tx.now, lease.token), meanwhile.clone()) {
                (Hold::Lost, _) => return Ok(false),
                (Hold::Firm, Some(utterance)) => thread.state.say(tx.now, utterance),
                _ => {}
            }
            thread.save(tx).map(|_| true)
        })
        .await
    }

    async fn save_checkpoint(
        tenant: String,
        lease: Lease,
        checkpoint: Checkpoint,
        intent: Intent,
    ) -> Result<Clearance> {
        match db::write_in_group(Lane::Turns, tenant, move |tx, tenant| {
            save_checkpoint(tx, tenant, &lease, &checkpoint, intent)
        })
        .await
        {
            // Saved twice, it would be charged and said twice. So the worker stops, and the turn resumes as after a crash.
            Err(error) if db::is_in_doubt(&error) => Ok(Clearance::Released),
            outcome => outcome,
        }
    }

    async fn finish_turn(tenant: String, lease: Lease, ending: Ending) -> Result<Finished> {
        db::write_in_group(Lane::Turns, tenant, move |tx, tenant| finish_turn(tx, tenant, &lease, &ending)).await
    }

    async fn reserve_transcription(tenant: String, lease: Lease, amount: NanoUsd) -> Result<Reservation> {
        db::write(&tenant, |tx| {
            let Some(Held { mut thread, mut account, .. }) = Held::load(tx, &tenant, &lease)? else {
                return Ok(Reservation::Refused);
            };
            let reservation = match thread.state.reserve(&mut account.ledger, &account.limits, amount) {
                budget::Reservation::Granted => Reservation::Granted,
                budget::Reservation::Wait => Reservation::Wait,
                budget::Reservation::Over(_) => Reservation::Refused,
            };
            account.save(tx, &tenant)?;
            thread.save(tx).map(|_| reservation)
        })
        .await
    }

    async fn finish_transcription(tenant: String, lease: Lease, transcription: Transcription) -> Result<()> {
        db::write(&tenant, |tx| finish_transcription(tx, &tenant, &lease, &transcription)).await
    }
}
