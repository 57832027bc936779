//! The agent and the rules of a conversation under a seeded scheduler, with a fault at every step in turn.
//!
//! More seeds: `RECADO_SEEDS=50 cargo test -p recado-agent --test simulation -- --nocapture`.

#![allow(clippy::unwrap_used)]

mod desk;
mod outside;
mod store;
mod worker;

use std::collections::{BTreeMap, VecDeque};

use outside::Outside;
use recado_conversation::commands::{Erase, Receive, StaffAction, StaysQueued};
use recado_conversation::timers::{CLOCK_SKEW, SLOT, TURN};
use recado_conversation::{Command, Wants, apply};
use recado_types::Named;
use recado_types::conversation::{Attention, Contact, DeliveryStatus};
use recado_types::incoming::Arrival;
use store::Store;
use worker::Worker;

const CONTACTS: usize = 2;
const MESSAGES_EACH: usize = 3;
const MOST_STEPS: usize = 5000;
/// What losing a worker may cost. Its model call is charged in full, which can spend the budget.
const CUT_OFF: [Attention; 3] = [Attention::LimitReached, Attention::WriteUnknown, Attention::SendUnknown];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fault {
    /// Every worker dies.
    Crash,
    /// Three crashes, each as soon as the work has resumed.
    CrashLoop,
    /// Every webhook so far comes again, and every thread gets a second worker.
    Duplicate,
    /// Every worker freezes for longer than a lease, and then goes on.
    Stall,
    /// Staff clear every history.
    Reset,
    /// Staff mute every thread, and give it back to be answered.
    Takeover,
    /// Every worker dies, and the clock goes back an hour.
    ClockSetBack,
    /// A backup is taken. Once all has come to rest, it is restored.
    Restore,
}

struct World {
    random: fastrand::Rng,
    store: Store,
    outside: Outside,
    workers: Vec<Worker>,
    unsent: VecDeque<(usize, String)>,
    acknowledged: Vec<(usize, String)>,
    backup: Option<Store>,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut message = |place: usize| {
            let wish = if random.bool() { "book" } else { "ask" };
            (place % CONTACTS, format!("{wish}-{place}"))
        };
        let unsent = (0..CONTACTS * MESSAGES_EACH).map(&mut message).collect();
        let (store, outside) = (Store::new(CONTACTS), Outside::new(seed));
        Self { random, store, outside, workers: Vec::new(), unsent, acknowledged: Vec::new(), backup: None }
    }

    /// Returns how many steps it took to come to rest.
    fn run(seed: u64, fault: Option<(usize, Fault)>) -> (Self, usize) {
        let mut world = Self::new(seed);
        let mut crashes_left = 0;
        for step in 0..MOST_STEPS {
            if let Some((_, fault)) = fault.filter(|(at, _)| *at == step) {
                crashes_left = if fault == Fault::CrashLoop { 2 } else { 0 };
                world.suffer(fault);
            } else if crashes_left > 0 && world.workers.iter().any(Worker::has_turn) {
                crashes_left -= 1;
                world.suffer(Fault::Crash);
            }
            if !world.step() && !world.restore() {
                return (world, step);
            }
        }
        panic!("seed {seed} with {fault:?} never came to rest");
    }

    fn suffer(&mut self, fault: Fault) {
        let (actor_id, reason) = ("key", None);
        match fault {
            Fault::Crash | Fault::CrashLoop => self.workers.clear(),
            Fault::Duplicate => {
                for (thread, text) in self.acknowledged.clone() {
                    self.deliver(thread, &text);
                }
            }
            Fault::Stall => {
                self.store.now += 20_000;
                self.workers.extend((0..CONTACTS).map(Worker::new));
            }
            Fault::Reset => (0..CONTACTS)
                .for_each(|thread| self.store.run(thread, &StaffAction::Reset { actor_id, reason }).unwrap()),
            // A mute would rightly withdraw a reply that is on its way.
            Fault::Takeover => {
                for thread in 0..CONTACTS {
                    if !self.store.load(thread, &Wants::default()).is_sending() {
                        self.store.run(thread, &StaffAction::Mute { actor_id, reason }).unwrap();
                        self.store
                            .run(thread, &StaffAction::Reactivate { actor_id, reason, answer_pending: true })
                            .unwrap();
                    }
                }
            }
            Fault::ClockSetBack => {
                self.workers.clear();
                self.store.now -= 3_600_000;
            }
            Fault::Restore => {
                self.backup = Some(self.store.clone());
                // What comes after a backup is lost with the database.
                self.unsent.clear();
            }
        }
    }

    fn restore(&mut self) -> bool {
        let Some(backup) = self.backup.take() else { return false };
        self.store = Store { now: self.store.now, ..backup };
        self.store.mark_as_restored();
        true
    }

    /// The timer that the tick would serve next, and its thread.
    fn next_wake(&self) -> Option<(i64, usize)> {
        let (store, now) = (&self.store, self.store.now);
        let stays_queued =
            |thread| apply(store.load(thread, &StaysQueued.wants()), &StaysQueued, now).is_ok_and(|(_, stays)| stays);
        let timers =
            (0..CONTACTS).flat_map(|thread| store.threads[thread].timers.values().map(move |timer| (timer, thread)));
        // Tenant-day mutes end at midnight, which is past the end of the story.
        let served = timers.filter(|(timer, thread)| match timer.kind.as_str() {
            TURN => store.threads[*thread].state.has_work(),
            SLOT => !stays_queued(*thread),
            _ => true,
        });
        served.map(|(timer, thread)| (if timer.set_at > now + CLOCK_SKEW { now } else { timer.due_at }, thread)).min()
    }

    fn deliver(&mut self, thread: usize, text: &str) {
        let contact = Contact { phone: Some(format!("3460000000{thread}")), ..Contact::UNKNOWN };
        let mut arrival = Arrival::new(contact, Some(text.into()), text.into());
        arrival.screening.urgency = text.contains("help").then(|| "explicit".into());
        self.store.run(thread, &Receive { arrivals: &[arrival], debounce: true, rehearsal: None });
        self.workers.push(Worker::new(thread));
    }

    /// False when there is nothing left to happen.
    fn step(&mut self) -> bool {
        self.store.now += self.random.i64(1..60);
        let customer_writes = self.random.u8(..7) == 0 || (self.workers.is_empty() && self.next_wake().is_none());
        if let Some((thread, text)) = self.unsent.pop_front_if(|_| customer_writes) {
            self.deliver(thread, &text);
            self.acknowledged.push((thread, text));
        } else if !self.workers.is_empty() {
            let worker = self.workers.swap_remove(self.random.usize(..self.workers.len()));
            self.workers.extend(worker.step(&mut self.store, &mut self.outside));
        } else if let Some((at, thread)) = self.next_wake() {
            self.store.now = self.store.now.max(at);
            self.workers.push(Worker::new(thread));
        } else {
            return false;
        }
        true
    }

    fn check(&self, case: &str) {
        let once_each =
            |items: &[String]| items.iter().all(|item| items.iter().filter(|other| *other == item).count() == 1);
        assert!(once_each(&self.outside.bookings), "{case}: a write was repeated: {:?}", self.outside.bookings);
        assert_eq!(self.store.ledger.reserved, 0, "{case}: money is still reserved");
        assert!(self.store.ledger.day <= self.store.limits.day, "{case}: the budget was passed");
        for (thread, record) in self.store.threads.iter().enumerate() {
            let sent: Vec<_> = self.outside.sent.iter().filter(|(to, ..)| *to == thread).collect();
            let numbers: Vec<u32> =
                sent.iter().map(|(_, id, _)| id.trim_start_matches("msg_").parse().unwrap()).collect();
            assert!(numbers.is_sorted_by(|left, right| left < right), "{case}: sent twice or out of order: {sent:?}");

            let answered: Vec<_> =
                sent.iter().flat_map(|(.., text)| text.split(' ')).filter(|word| word.contains('-')).collect();
            let asked: Vec<_> =
                self.acknowledged.iter().filter(|(from, _)| *from == thread).map(|(_, text)| text.as_str()).collect();
            let mut unanswered = asked.iter();
            assert!(
                answered.iter().all(|word| unanswered.any(|text| text == word)),
                "{case}: {answered:?} for {asked:?}"
            );
            assert!(!record.state.has_work(), "{case}: work is left with no timer");
            if record.state.attention_reasons.is_empty() {
                assert_eq!(answered, asked, "{case}: unanswered and not flagged");
                assert!(
                    record
                        .entries
                        .values()
                        .all(|stored| stored.entry.status.is_none_or(|status| status == DeliveryStatus::Sent))
                );
                let mut wishes = asked.iter().filter(|text| text.starts_with("book"));
                assert!(
                    wishes.all(|wish| self.outside.bookings.iter().any(|made| made == wish)),
                    "{case}: a booking was lost"
                );
            }
        }
    }
}

/// Returns the reasons that threads ended flagged for, since flagging everything would pass every check.
fn at_every_step(fault: Fault) -> Vec<Attention> {
    let seeds = std::env::var("RECADO_SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
    let (mut runs, mut flagged) = (0, BTreeMap::<&str, usize>::new());
    for seed in 0..seeds {
        let (_, steps) = World::run(seed, None);
        for step in 0..steps {
            let (world, _) = World::run(seed, Some((step, fault)));
            world.check(&format!("seed {seed}, {fault:?} at step {step}"));
            for reason in world.store.threads.iter().flat_map(|record| record.state.attention_reasons.clone()) {
                *flagged.entry(reason.name()).or_default() += 1;
            }
        }
        runs += steps;
    }
    println!("{fault:?}: {runs} runs of {CONTACTS} threads; flagged threads: {flagged:?}");
    Attention::ALL.iter().copied().filter(|reason| flagged.contains_key(reason.name())).collect()
}

#[test]
fn without_a_fault_everything_is_answered_and_nothing_is_flagged() {
    for seed in 0..20 {
        let (world, steps) = World::run(seed, None);
        world.check(&format!("seed {seed}"));
        assert!(world.store.threads.iter().all(|record| record.state.attention_reasons.is_empty()), "seed {seed}");
        assert_eq!(World::run(seed, None).1, steps, "seed {seed} is not deterministic");
    }
}

#[test]
fn a_crash_at_any_step_loses_and_repeats_nothing() {
    let reasons = at_every_step(Fault::Crash);
    assert!(reasons.iter().all(|reason| CUT_OFF.contains(reason)), "{reasons:?}");
    assert!(reasons.contains(&Attention::WriteUnknown) && reasons.contains(&Attention::SendUnknown), "{reasons:?}");
}

#[test]
fn a_turn_that_keeps_crashing_ends_flagged() {
    assert!(at_every_step(Fault::CrashLoop).contains(&Attention::Handoff));
}

#[test]
fn duplicates_at_any_step_change_nothing() {
    assert_eq!(at_every_step(Fault::Duplicate), []);
}

#[test]
fn a_worker_that_outlives_its_lease_does_no_harm() {
    assert!(at_every_step(Fault::Stall).iter().all(|reason| CUT_OFF.contains(reason)));
}

#[test]
fn a_reset_at_any_step_loses_and_repeats_nothing() {
    assert_eq!(at_every_step(Fault::Reset), []);
}

#[test]
fn a_mute_and_reactivation_at_any_step_lose_and_repeat_nothing() {
    assert_eq!(at_every_step(Fault::Takeover), []);
}

#[test]
fn a_clock_set_back_at_any_step_strands_nothing() {
    assert!(at_every_step(Fault::ClockSetBack).iter().all(|reason| CUT_OFF.contains(reason)));
}

#[test]
fn a_backup_from_any_step_repeats_nothing_once_restored() {
    let reasons = at_every_step(Fault::Restore);
    assert!(reasons.contains(&Attention::Restored) && reasons.contains(&Attention::SendUnknown), "{reasons:?}");
}

#[test]
fn a_thread_that_is_being_erased_is_left_with_nothing_to_do() {
    for steps in 0..60 {
        let mut world = World::new(1);
        (0..steps).for_each(|_| _ = world.step());

        world.store.run(0, &Erase);

        let record = &world.store.threads[0];
        assert!(!record.state.has_work() && record.state.lease.is_none(), "after {steps} steps");
        assert!(record.entries.values().all(|stored| stored.stage.is_none()), "after {steps} steps");
    }
}
