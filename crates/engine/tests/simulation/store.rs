//! Memory in place of SQL. Each method is a transaction, and the real rules make every decision.

use recado_domain::params::Params;
use recado_lifecycle::budget::Ledger;
use recado_lifecycle::history::{absorb, close_open_calls, without_journalled_write};
use recado_lifecycle::sending::{AfterRefusal, IN_FLIGHT_MS, after_refusal};
use recado_lifecycle::{Cleared, Due, Effect, Finish, Hold, Incoming, Thread};
use recado_types::conversation::{Attention, DeliveryStatus, Entry, EntryKind, Remedy, Source};
use recado_types::history::Message;
use recado_types::plan::Limits;
use recado_types::run::{Brief, Checkpoint, Ending, Intent, Knowledge, Progress};

pub struct Store {
    pub now: i64,
    pub threads: Vec<Record>,
    pub ledger: Ledger,
    pub limits: Limits,
    params: Params,
}

#[derive(Default)]
pub struct Record {
    pub state: Thread,
    pub entries: Vec<Entry>,
    for_model: Vec<u64>,
    history: Vec<Message>,
    knowledge: Option<Knowledge>,
    progress: Option<Progress>,
    /// When the first unsettled send may go, or be given up if it is `sending`.
    send_at: i64,
}

impl Record {
    fn add(&mut self, now: i64, seq: u64, source: Source, text: &str, for_model: bool) {
        self.for_model.extend(for_model.then_some(seq));
        self.entries.push(Entry {
            id: seq.to_string(),
            seq,
            source,
            kind: EntryKind::Text,
            text: text.into(),
            aside: None,
            channel_id: None,
            media_id: None,
            choice: None,
            status: (source == Source::Agent).then_some(DeliveryStatus::Queued),
            error: None,
            run_id: None,
            written_at: now,
            created_at: now,
        });
    }

    /// Also takes the thread through its stored form.
    fn commit(&mut self, now: i64) {
        for effect in std::mem::take(&mut self.state.effects) {
            match effect {
                Effect::Say { seq, utterance } => {
                    self.add(now, seq, Source::Agent, &utterance.text, utterance.for_model)
                }
                Effect::ClearHistory { .. } => self.history.clear(),
                _ => {}
            }
        }
        self.state = serde_json::from_str(&serde_json::to_string(&self.state).unwrap()).unwrap();
    }

    fn save(&mut self, checkpoint: &Checkpoint) {
        self.knowledge = checkpoint.knowledge.clone().or(self.knowledge.take());
        self.progress = Some(checkpoint.progress.clone());
    }

    fn unsettled(&self) -> Option<usize> {
        self.entries
            .iter()
            .position(|entry| matches!(entry.status, Some(DeliveryStatus::Queued | DeliveryStatus::Sending)))
    }
}

impl Store {
    pub fn new(threads: usize) -> Self {
        // A call reserves about $0.41, so that after one crash the two threads must take turns.
        let limits = Limits { thread: 1_000_000_000, day: 1_100_000_000, month: i64::MAX, concurrent_turns: 9 };
        let (now, params) = (1_800_000_000_000, Params::read(r#"{"debounceMs": 200}"#));
        Self {
            now,
            threads: (0..threads).map(|_| Record::default()).collect(),
            ledger: Ledger::default().at(now),
            limits,
            params,
        }
    }

    pub fn next_wake(&self) -> Option<(i64, usize)> {
        let wake = |record: &Record| {
            // Tenant-day mutes end at midnight, which is past the end of the story.
            let turn = record.state.wake_at().filter(|_| record.state.has_work());
            let in_line = record.state.must_wait_for_money(self.ledger, &self.limits);
            turn.filter(|_| !in_line).into_iter().chain(record.unsettled().map(|_| record.send_at)).min()
        };
        self.threads.iter().enumerate().filter_map(|(thread, record)| Some((wake(record)?, thread))).min()
    }

    pub fn accept(&mut self, thread: usize, text: &str) {
        let (now, record) = (self.now, &mut self.threads[thread]);
        if record.entries.iter().all(|entry| entry.text != text) {
            let incoming = Incoming {
                kind: EntryKind::Text,
                text,
                written_at: now,
                language: None,
                urgency: None,
                debounce: true,
            };
            let seq = record.state.receive(now, &incoming, &self.params);
            record.add(now, seq, Source::Customer, text, true);
            record.commit(now);
        }
    }

    pub fn reset(&mut self, thread: usize) {
        self.threads[thread].state.reset_by_hand("key", None);
        self.threads[thread].commit(self.now);
    }

    /// Leaves alone a thread with a reply on its way, which a mute would rightly withdraw.
    pub fn mute_and_reactivate(&mut self, thread: usize) {
        let record = &mut self.threads[thread];
        if record.unsettled().is_none() {
            record.state.mute_by_hand(self.now, "key", None);
            record.state.reactivate(self.now, "key", None, true);
            record.commit(self.now);
        }
    }

    pub fn claim(&mut self, thread: usize) -> Option<(u64, Brief)> {
        let (now, record) = (self.now, &mut self.threads[thread]);
        let state = &mut record.state;
        if state.lease_has_expired(now) {
            state.bury_worker(&mut self.ledger);
        }
        if state.due(now) != Due::Turn || state.must_wait_for_money(self.ledger, &self.limits) {
            record.commit(now);
            return None;
        }
        let mut progress = record.progress.clone().filter(|_| state.run.as_ref().is_some_and(|run| run.saved));
        if let Some(mut leftover) = progress.take_if(|_| state.run.as_ref().is_some_and(|run| run.interrupted)) {
            close_open_calls(&mut leftover);
            absorb(&mut record.history, &leftover);
            state.close_interrupted_run(leftover.through_seq);
        }
        let (token, run_id) = (state.take_lease(now), state.open_run(|| format!("run-{thread}-{now}")));
        let taken = progress.as_ref().map_or(0, |progress| progress.through_seq).max(state.heard_seq);
        let unread = record.entries.iter().filter(|entry| entry.seq > taken && record.for_model.contains(&entry.seq));
        let brief = Brief {
            thread_id: thread.to_string(),
            run_id,
            contact: state.contact(),
            language: None,
            plan: crate::outside::plan(),
            history: record.history.clone(),
            knowledge: record.knowledge.clone().unwrap_or_default(),
            unread: unread.cloned().collect(),
            last_seq: state.last_seq,
            answered_seq: state.answered_seq,
            resumed_seq: state.resumed_seq,
            replies: state.conversation.replies,
            route: None,
            menu_offered: false,
            progress,
            crashes: state.crashes,
            lost_calls: state.run.as_ref().map_or(0, |run| run.lost_calls),
            rehearsal: None,
        };
        record.commit(now);
        Some((token, brief))
    }

    pub fn checkpoint(&mut self, thread: usize, token: u64, checkpoint: &Checkpoint, intent: Intent) -> Cleared {
        let record = &mut self.threads[thread];
        let hold = record.state.hold(self.now, token);
        if hold == Hold::Lost {
            return Cleared::Released;
        }
        let cleared = record.state.checkpoint(self.now, hold, checkpoint, intent, &mut self.ledger, &self.limits);
        record.save(&if hold == Hold::Fenced && intent == Intent::Write {
            without_journalled_write(checkpoint)
        } else {
            checkpoint.clone()
        });
        record.commit(self.now);
        cleared
    }

    pub fn finish(&mut self, thread: usize, token: u64, ending: &Ending) {
        let record = &mut self.threads[thread];
        let hold = record.state.hold(self.now, token);
        if hold != Hold::Lost {
            record.state.record(&mut self.ledger, &ending.checkpoint);
            if record.state.finish(self.now, hold, ending, &self.limits, &self.params) == Finish::Done {
                record.history.clone_from(&ending.history);
            }
            record.save(&ending.checkpoint);
            record.commit(self.now);
        }
    }

    pub fn claim_send(&mut self, thread: usize) -> Option<u64> {
        let record = &mut self.threads[thread];
        let place = record.unsettled().filter(|_| record.send_at <= self.now)?;
        let entry = &mut record.entries[place];
        if entry.status == Some(DeliveryStatus::Sending) {
            // No status webhook comes in this world.
            entry.status = Some(DeliveryStatus::Unknown);
            record.state.flag(Attention::SendUnknown);
            return None;
        }
        (entry.status, record.send_at) = (Some(DeliveryStatus::Sending), self.now + IN_FLIGHT_MS);
        Some(entry.seq)
    }

    pub fn record_send(&mut self, thread: usize, seq: u64, accepted: bool) {
        let record = &mut self.threads[thread];
        let entry = record.entries.iter_mut().find(|entry| entry.seq == seq).unwrap();
        if entry.status == Some(DeliveryStatus::Sending) {
            (entry.status, record.send_at) = match after_refusal(self.now, entry.created_at, 1, Remedy::Retry) {
                _ if accepted => (Some(DeliveryStatus::Sent), self.now),
                AfterRefusal::Retry { at } => (Some(DeliveryStatus::Queued), at),
                other => panic!("an outage should be retried, not {other:?}"),
            };
        }
    }
}
