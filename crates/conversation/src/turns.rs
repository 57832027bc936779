//! What a worker reports while it holds a thread.

use recado_config::params::Params;
use recado_config::version::GuardrailsConfig;
use recado_guardrails::writes;
use recado_types::common::{NanoUsd, Tokens};
use recado_types::conversation::{EntryKind, Utterance};
use recado_types::leasing::{Clearance, Finished, Reservation, Transcription};
use recado_types::run::{Checkpoint, Ending, Intent, RunStatus};
use recado_types::scheduling::OptOutSource;
use recado_types::sending::NextSend;

use crate::history::without_journalled_write;
use crate::{Finish, Hold, RunChange, Settlement, State, budget, burst};

impl State {
    /// Renews the lease. `None` if it went to another worker.
    pub(crate) fn hold(&mut self, token: u64) -> Option<Hold> {
        Some(self.thread.hold(self.now, token)).filter(|hold| *hold != Hold::Lost)
    }

    pub(crate) fn renew(&mut self, token: u64, meanwhile: Option<&Utterance>) -> bool {
        let hold = self.hold(token);
        if let Some(utterance) = meanwhile.filter(|_| hold == Some(Hold::Firm)) {
            self.thread.say(self.now, utterance.clone());
        }
        hold.is_some()
    }

    pub(crate) fn checkpoint(&mut self, token: u64, checkpoint: &Checkpoint, intent: Intent) -> Clearance {
        let Some(mut hold) = self.hold(token) else { return Clearance::Released };
        if hold == Hold::Firm && intent == Intent::Write && self.thread.is_unheard(self.now) {
            (hold, self.thread.due_at) = (Hold::Fenced, self.thread.window_expires_at());
        }
        let (run, missed) = (self.open_run(), self.missed_settlements());
        let clearance = self.thread.checkpoint(self.now, hold, checkpoint, intent, &mut self.ledger, &self.limits);
        let unmade = (hold == Hold::Fenced && intent == Intent::Write).then(|| without_journalled_write(checkpoint));
        self.keep(run, unmade.as_ref().unwrap_or(checkpoint), &missed);
        clearance
    }

    pub(crate) fn finish(&mut self, token: u64, ending: &Ending) -> Finished {
        let Some(hold) = self.hold(token) else { return Finished { send: None, more: false, next_thread: None } };
        // The next claim finds the emergency too, and mutes.
        let hold =
            if self.thread.is_overdue(self.now, ending) && self.is_urgent_since(ending) { Hold::Fenced } else { hold };
        let (run, missed) = (self.open_run(), self.missed_settlements());
        let params = if ending.stop.is_some() { self.assign() } else { Params::default() };
        let last_seq = self.thread.last_seq;
        self.thread.record(&mut self.ledger, &ending.checkpoint);
        let done = self.thread.finish(self.now, hold, ending, &self.own_limits(), &params) == Finish::Done;
        if done {
            self.commit.messages = Some(ending.history.clone());
        }
        self.keep(run.map(|(id, open)| (id, if done { ending.status } else { open })), &ending.checkpoint, &missed);
        if let Some(follow_up) = ending.follow_up.as_ref().filter(|_| done) {
            self.plan_follow_up(follow_up);
        }
        let send = match (self.thread.last_seq > last_seq).then(|| self.claim_send()) {
            Some(NextSend::Send(outgoing)) => Some(outgoing),
            _ => None,
        };
        self.commit.dequeued.clone_from(&self.next_queued);
        Finished { send, more: self.thread.has_work(), next_thread: self.next_queued.clone() }
    }

    fn is_urgent_since(&mut self, ending: &Ending) -> bool {
        // The unread entries and the binding come with it.
        self.loaded_history();
        let progress = &ending.checkpoint.progress;
        let config = self.assignment.as_ref().map(|assignment| GuardrailsConfig::read(&assignment.guardrails_config));
        let unread = self.unread(progress.through_seq, self.thread.last_seq);
        burst::urgency(&progress.messages, unread.iter(), &config.unwrap_or_default().urgency_phrases).is_some()
    }

    /// Its id, and its status for as long as it stays open.
    fn open_run(&self) -> Option<(String, RunStatus)> {
        let run = self.thread.run.as_ref()?;
        Some((run.id.clone(), if run.interrupted { RunStatus::Interrupted } else { RunStatus::Running }))
    }

    fn missed_settlements(&self) -> Vec<Settlement> {
        self.thread.lease.as_ref().map(|lease| lease.missed.clone()).unwrap_or_default()
    }

    /// Keeps what the worker did and learned, without undoing what staff settled meanwhile.
    fn keep(&mut self, run: Option<(String, RunStatus)>, checkpoint: &Checkpoint, missed: &[Settlement]) {
        if let Some(mut knowledge) = checkpoint.knowledge.clone() {
            for Settlement { write_id, happened } in missed {
                writes::settle(&mut knowledge, write_id, *happened, self.thread.last_seq, self.now);
            }
            if (checkpoint.settled || !missed.is_empty()) && writes::unsettled(&knowledge, true).next().is_none() {
                self.thread.all_writes_are_settled();
            }
            self.commit.knowledge = Some(knowledge);
        }
        checkpoint.questions.iter().for_each(|question| self.thread.ask_staff(self.now, question));
        if checkpoint.opts_out {
            self.opt_out(OptOutSource::Agent);
        }
        self.commit.misses.extend_from_slice(&checkpoint.misses);
        checkpoint.held_calls.iter().for_each(|call| self.request_approval(call));
        for incident in &checkpoint.incidents {
            self.emit(&incident.kind, &incident.properties);
        }
        if let Some((id, status)) = run.clone() {
            self.commit.runs.push(RunChange { id, status, progress: Some(checkpoint.progress.clone()) });
        }
        self.take_effects(run.as_ref().map(|(id, _)| id.as_str()));
    }

    pub(crate) fn reserve_transcription(&mut self, token: u64, amount: NanoUsd) -> Reservation {
        match self.hold(token).map(|_| self.thread.reserve(&mut self.ledger, &self.limits, amount)) {
            Some(budget::Reservation::Granted) => Reservation::Granted,
            Some(budget::Reservation::Wait) => Reservation::Wait,
            Some(budget::Reservation::Over(_)) | None => Reservation::Refused,
        }
    }

    pub(crate) fn finish_transcription(&mut self, token: u64, Transcription { entry_id, heard, cost }: &Transcription) {
        if self.hold(token).is_none() {
            return;
        }
        self.thread.settle(&mut self.ledger, *cost, Tokens::NONE);
        self.thread.finish_transcription(heard.is_some());
        let spoken_at =
            self.entries.iter().find(|stored| stored.entry.id == *entry_id).map(|note| note.entry.written_at);
        let consent =
            heard.as_ref().and_then(|heard| self.heed(heard.consent, &heard.words, spoken_at.unwrap_or(self.now)));
        let mut notes = self.entries.iter_mut().filter(|stored| stored.entry.kind == EntryKind::Voice);
        if let Some(note) = notes.find(|stored| stored.entry.id == *entry_id).map(|stored| stored.edit()) {
            note.consent = consent;
            match heard {
                Some(heard) => (note.kind, note.text) = (EntryKind::VoiceTranscribed, heard.words.clone()),
                None => note.kind = EntryKind::VoiceUntranscribed,
            }
        }
        if let Some(heard) = heard {
            let (params, urgency) = (self.assign(), self.urgency(heard));
            self.thread.show(&heard.words);
            self.thread.revise();
            self.thread.screened(self.now, heard.language, urgency, &params);
        }
    }
}
