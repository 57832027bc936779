//! Memory in place of SQL. Like the real store, it loads what a command wants, and commits what the rules return.

use std::cell::Cell;
use std::collections::BTreeMap;

use recado_conversation::budget::Ledger;
use recado_conversation::timers::{RESTORED, SLOT, TURN, Timer};
use recado_conversation::{Command, Commit, History, State, StoredEntry, Thread, Wants, apply};
use recado_types::plan::Limits;
use recado_types::run::{Approval, Progress};

use crate::outside;

thread_local!(static IDS: Cell<u32> = const { Cell::new(0) });

fn new_id(prefix: &str) -> String {
    format!("{prefix}_{}", IDS.replace(IDS.get() + 1))
}

#[derive(Clone)]
pub struct Store {
    pub now: i64,
    pub threads: Vec<Record>,
    pub ledger: Ledger,
    pub limits: Limits,
}

#[derive(Clone, Default)]
pub struct Record {
    pub state: Thread,
    /// By place.
    pub entries: BTreeMap<u64, StoredEntry>,
    pub timers: BTreeMap<&'static str, Timer>,
    pub approvals: BTreeMap<String, Approval>,
    history: History,
    runs: BTreeMap<String, Progress>,
    seen: Vec<String>,
}

impl Store {
    pub fn new(threads: usize) -> Self {
        IDS.set(0);
        // A call reserves about $0.41, so that after one crash the two threads must take turns.
        let limits = Limits { thread: 1_000_000_000, day: 1_100_000_000, month: i64::MAX, concurrent_turns: 9 };
        Self { now: 1_800_000_000_000, threads: vec![Record::default(); threads], ledger: Ledger::default(), limits }
    }

    pub fn run<C: Command>(&mut self, thread: usize, command: &C) -> C::Reply {
        let attempt = |wants| apply(self.load(thread, &wants), command, self.now);
        let applied = attempt(command.wants())
            .or_else(|_| attempt(Wants { history: true, assignment: true, schedule: true, ..command.wants() }));
        let (commit, reply) = applied.unwrap();
        self.commit(thread, commit);
        reply
    }

    pub fn load(&self, thread: usize, wants: &Wants) -> State {
        let record = &self.threads[thread];
        let mut state = State::new(thread.to_string(), record.state.clone(), self.limits, new_id);
        let is_wanted = |StoredEntry { entry, stage, for_model, .. }: &&StoredEntry| {
            stage.is_some()
                || wants.history && *for_model && entry.seq > record.state.heard_seq
                || wants.entry_id == Some(&entry.id)
                || entry.channel_message_id.as_deref().is_some_and(|id| wants.channel_message_ids.contains(&id))
        };
        state.entries = record.entries.values().filter(is_wanted).cloned().collect();
        state.timers = record.timers.values().cloned().collect();
        state.seen = record.seen.iter().filter(|what| wants.seen.contains(what)).cloned().collect();
        state.ledger = self.ledger;
        state.assignment = wants.assignment.then(|| outside::plan().assignment);
        state.access = wants.access.then(outside::access);
        state.schedule = wants.schedule.then(Default::default);
        if wants.history {
            state.approvals = record.state.approvals.iter().map(|open| record.approvals[&open.id].clone()).collect();
            state.history = Some(record.history.clone());
            state.progress = record.state.run.as_ref().and_then(|run| record.runs.get(&run.id)).cloned();
        }
        if wants.slots {
            let others = self.threads.iter().enumerate().filter(|(other, _)| *other != thread);
            let queued = others.filter_map(|(other, record)| Some((record.timers.get(SLOT)?.due_at, other)));
            state.next_queued = queued.min().map(|(_, other)| other.to_string());
        }
        state
    }

    fn commit(&mut self, thread: usize, commit: Commit) {
        let (now, record) = (self.now, &mut self.threads[thread]);
        if commit.thread_changed {
            record.state = serde_json::from_str(&serde_json::to_string(&commit.thread).unwrap()).unwrap();
        }
        let stored = |entry: StoredEntry| (entry.entry.seq, StoredEntry { changed: false, ..entry });
        record.entries.extend(commit.entries.into_iter().map(stored));
        record.runs.extend(commit.runs.into_iter().filter_map(|run| Some((run.id, run.progress?))));
        record.approvals.extend(commit.approvals.into_iter().map(|approval| (approval.id.clone(), approval)));
        record.seen.extend(commit.seen);
        commit.messages.into_iter().for_each(|messages| record.history.messages = messages);
        commit.knowledge.into_iter().for_each(|knowledge| record.history.knowledge = knowledge);
        for (kind, due_at) in commit.timers {
            record.timers.remove(kind);
            record.timers.extend(due_at.map(|due_at| (kind, Timer { kind: kind.into(), due_at, set_at: now })));
        }
        self.ledger = commit.ledger.unwrap_or(self.ledger);
        if let Some(other) = commit.dequeued {
            let timers = &mut self.threads[other.parse::<usize>().unwrap()].timers;
            let timer = timers.remove(SLOT).unwrap();
            timers.insert(TURN, Timer { kind: TURN.into(), ..timer });
        }
    }

    /// What the store does on finding that it is a copy.
    pub fn mark_as_restored(&mut self) {
        for record in self.threads.iter_mut().filter(|record| !record.timers.is_empty()) {
            record.timers.insert(RESTORED, Timer { kind: RESTORED.into(), due_at: 0, set_at: 0 });
        }
    }
}
