//! What is loaded for a command, and the one way that a command runs.

use recado_config::params::Params;
use recado_types::common::{Person, Timestamp};
use recado_types::conversation::{Contact, Source};
use recado_types::history::Message;
use recado_types::incoming::WakeUp;
use recado_types::plan::{Assignment, ChannelAccess, Limits};
use recado_types::run::{Approval, Knowledge, Progress, Rehearsal, RunStatus};

use crate::budget::Ledger;
use crate::history::{keep_open_question, messages_of};
use crate::schedule::Schedule;
use crate::timers::Timer;
use crate::{Commit, Effect, Event, History, RunChange, StoredEntry, Thread};

pub trait Command {
    type Reply;

    fn wants(&self) -> Wants<'_> {
        Wants::default()
    }

    fn run(&self, state: &mut State) -> Self::Reply;
}

/// What to load besides the thread, its timers, its unsettled sends and the tenant's money.
#[derive(Default)]
pub struct Wants<'a> {
    /// With the entries that it lacks, the open run's progress, the open approvals and the oldest voice note that waits.
    pub history: bool,
    /// The binding that serves the thread, given what `contact` and `rehearsal` add to it.
    pub assignment: bool,
    pub access: bool,
    /// What is scheduled for the contact, and whether they have opted out.
    pub schedule: bool,
    /// How many of the tenant's slots are in use, and who waits for one.
    pub slots: bool,
    /// Who the command is about. Its aliases are loaded.
    pub contact: Option<&'a Contact>,
    pub rehearsal: Option<&'a Rehearsal>,
    pub entry_id: Option<&'a str>,
    pub channel_message_ids: Vec<&'a str>,
    /// Those of them that were seen before are loaded.
    pub seen: Vec<String>,
}

pub struct State {
    pub id: String,
    pub thread: Thread,
    pub is_stored: bool,
    pub timers: Vec<Timer>,
    pub limits: Limits,
    pub ledger: Ledger,
    pub channel_paused_until: Option<Timestamp>,
    /// Only a person can mend what has paused it.
    pub channel_is_held: bool,
    pub schedule: Option<Schedule>,
    /// Part of the transcript, in any order.
    pub entries: Vec<StoredEntry>,
    pub history: Option<History>,
    pub progress: Option<Progress>,
    pub approvals: Vec<Approval>,
    pub assignment: Option<Assignment>,
    /// Absent on a channel with no API, and once its number is deleted.
    pub access: Option<ChannelAccess>,
    pub slots_in_use: u32,
    /// Those of them that strangers have, if this thread is a stranger's.
    pub strangers_slots_in_use: u32,
    /// Known only on a stranger's thread.
    pub channel_is_deleted: bool,
    /// The tenant's other thread that has waited longest for a slot or for money.
    pub next_queued: Option<String>,
    pub aliases: Vec<String>,
    pub seen: Vec<String>,

    new_id: fn(&str) -> String,
    pub(crate) now: Timestamp,
    pub(crate) is_queued: bool,
    /// Its turn waits until then, because no reply could be sent.
    pub(crate) turn_held_until: Option<Timestamp>,
    pub(crate) commit: Commit,
    /// While a command that someone gave is running.
    pub(crate) actor: Option<Person>,
    lacked_history: bool,
}

/// The command turned out to need the history, as when it meets an idle thread. Load that, the
/// assignment and the schedule too, and apply it again.
#[derive(Debug)]
pub struct NeedsHistory;

pub fn apply<C: Command>(mut state: State, command: &C, now: Timestamp) -> Result<(Commit, C::Reply), NeedsHistory> {
    let (before, ledger) = (state.thread.clone(), state.ledger.at(now));
    (state.now, state.ledger, state.is_queued) = (now, ledger, state.timer(state.slot_kind()).is_some());
    state.catch_up();
    let reply = command.run(&mut state);
    state.take_effects(None);
    state.follow_bookings();
    state.forget_needless_follow_up();
    if state.lacked_history {
        return Err(NeedsHistory);
    }
    let staff_answered = state.staff_answered(&before);
    state.thread.report(&before, &state.commit.alerts, staff_answered, now);
    let (timers, tally) = (state.changed_timers(), std::mem::take(&mut state.thread.tally));
    let raised = |reason: &_| state.commit.alerts.contains(reason);
    let commit = Commit {
        alerts: state.thread.attention_reasons.iter().copied().filter(raised).collect(),
        thread_id: state.id,
        thread_changed: state.thread != before,
        before: state.is_stored.then_some(before),
        thread: state.thread,
        entries: state.entries.into_iter().filter(|stored| stored.changed).collect(),
        ledger: Some(state.ledger).filter(|after| *after != ledger),
        tally,
        timers,
        ..state.commit
    };
    Ok((commit, reply))
}

impl State {
    /// With nothing loaded beside the thread. `new_id` is given an id's prefix.
    pub fn new(id: String, thread: Thread, limits: Limits, new_id: fn(&str) -> String) -> Self {
        Self {
            id,
            thread,
            is_stored: true,
            timers: Vec::new(),
            limits,
            ledger: Ledger::default(),
            channel_paused_until: None,
            channel_is_held: false,
            schedule: None,
            entries: Vec::new(),
            history: None,
            progress: None,
            approvals: Vec::new(),
            assignment: None,
            access: None,
            slots_in_use: 0,
            channel_is_deleted: false,
            strangers_slots_in_use: 0,
            next_queued: None,
            aliases: Vec::new(),
            seen: Vec::new(),
            new_id,
            now: 0,
            is_queued: false,
            turn_held_until: None,
            commit: Commit::default(),
            actor: None,
            lacked_history: false,
        }
    }

    pub(crate) fn new_id(&self, prefix: &str) -> String {
        (self.new_id)(prefix)
    }

    /// The tenant's, or the strangers' share of them.
    pub(crate) fn own_limits(&self) -> Limits {
        self.ledger.strangers.map_or(self.limits, |share| share.of(&self.limits))
    }

    /// Notes on the thread which binding serves it, and gives that binding's params.
    pub(crate) fn assign(&mut self) -> Params {
        let Some(assignment) = &self.assignment else { return Params::default() };
        self.thread.assign(assignment);
        Params::read(&assignment.params)
    }

    /// Whether this is the first time that `what` has come on the channel.
    pub(crate) fn first_sight(&mut self, what: String) -> bool {
        let is_new = !self.seen.contains(&what) && !self.commit.seen.contains(&what);
        self.commit.seen.extend(is_new.then_some(what));
        is_new
    }

    pub(crate) fn loaded_history(&mut self) -> &mut History {
        self.lacked_history |= self.history.is_none();
        self.history.get_or_insert_default()
    }

    pub(crate) fn loaded_schedule(&mut self) -> &mut Schedule {
        self.lacked_history |= self.schedule.is_none();
        self.schedule.get_or_insert_default()
    }

    /// For changing them.
    pub(crate) fn messages(&mut self) -> &mut Vec<Message> {
        let messages = self.commit.messages.take().unwrap_or_else(|| self.loaded_history().messages.clone());
        self.commit.messages.insert(messages)
    }

    /// For changing it.
    pub(crate) fn knowledge(&mut self) -> &mut Knowledge {
        let knowledge = self.commit.knowledge.take().unwrap_or_else(|| self.loaded_history().knowledge.clone());
        self.commit.knowledge.insert(knowledge)
    }

    pub(crate) fn wake_up(&mut self) -> WakeUp {
        self.take_effects(None);
        let turn_at = self.thread.wake_at().filter(|_| self.thread.has_work() && self.thread.lease.is_none());
        WakeUp { thread_id: self.id.clone(), turn_at, has_sends: self.has_waiting_send() }
    }

    /// Carries out what the thread's own rules asked for. `run_id` is the run that anything said belongs to.
    pub(crate) fn take_effects(&mut self, run_id: Option<&str>) {
        // One effect can have others.
        while !self.thread.effects.is_empty() {
            match self.thread.effects.remove(0) {
                Effect::Alert(reason) => self.commit.alerts.push(reason),
                Effect::Acted { seen } => self.commit.acted = self.commit.acted.max(Some(seen)),
                Effect::Event { kind, properties } => self.emit(kind, properties),
                Effect::Say { seq, utterance } => {
                    self.enqueue(seq, Source::Agent, utterance).entry.run_id = run_id.map(str::to_owned);
                }
                Effect::ClearHistory { reset, after_seq, through_seq, ended_at } => {
                    let mut cleared = std::mem::take(self.messages());
                    cleared.extend(self.unread(after_seq, through_seq).iter().flat_map(messages_of));
                    keep_open_question(self.knowledge(), &cleared, &reset, ended_at);
                    if let Some((kind, properties)) = reset.event(cleared.len()) {
                        self.emit(kind, properties);
                    }
                }
                Effect::WithdrawReplies => self.withdraw_replies(),
                Effect::InterruptRun(id) => {
                    self.commit.runs.push(RunChange { id, status: RunStatus::Interrupted, progress: None });
                }
            }
        }
    }

    pub(crate) fn emit(&mut self, kind: &str, properties: impl ToString) {
        self.commit.events.push(Event {
            kind: kind.to_owned(),
            properties: properties.to_string(),
            actor: self.actor.clone(),
        });
    }
}
