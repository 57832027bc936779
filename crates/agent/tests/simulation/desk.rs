//! Customers, staff, crashes and the clock in any order. Nobody is left waiting unseen.

use std::collections::BTreeMap;

use recado_conversation::calendar::HOUR;
use recado_conversation::commands::{Say, StaffAction};
use recado_types::Named;
use recado_types::conversation::{Attention, EntryKind, Source, Utterance};
use recado_types::run::ApprovalStatus;

use super::{MOST_STEPS, Worker, World};

const WISHES: [&str; 8] = ["hello", "hello", "refund", "refund", "question", "promise", "person", "help"];
const ACTS: usize = 40;
const KEY: &str = "key";

struct Story {
    world: World,
    /// The customer's last message, and how many messages had been sent before it.
    last: Option<(String, usize)>,
    /// Staff have seen it and said that it needs no answer.
    is_dismissed: bool,
}

impl Story {
    fn act(&mut self, place: usize) {
        let World { store, random, .. } = &mut self.world;
        let (actor_id, reason, thread) = (KEY, None, store.threads[0].state.clone());
        let approval_id = &thread.approvals.first().map(|open| open.id.clone()).unwrap_or_default();
        let action = match random.u8(..20) {
            0..7 => {
                let text = format!("desk:{}:{place}", WISHES[random.usize(..WISHES.len())]);
                (self.last, self.is_dismissed) = (Some((text.clone(), self.world.outside.sent.len())), false);
                return self.world.deliver(0, &text);
            }
            7..9 => {
                // Half of the time they have not seen the last thing that happened.
                let seen = thread.revision.saturating_sub(random.u64(..2));
                let heard = self.last.as_ref().filter(|_| seen >= thread.asked_revision).map_or("", |(text, _)| text);
                let parts = &[Utterance {
                    kind: EntryKind::Text,
                    text: format!("Staff on {heard}"),
                    rich: None,
                    for_model: true,
                }];
                _ = store.run(
                    0,
                    &Say {
                        source: Source::HumanPortal,
                        parts,
                        is_marketing: false,
                        context: None,
                        contact: None,
                        seen: Some(seen),
                    },
                );
                return self.world.workers.push(Worker::new(0));
            }
            9 => StaffAction::Mute { actor_id, reason },
            10 | 11 => StaffAction::Reactivate { actor_id, reason, answer_pending: true },
            12 => {
                self.is_dismissed |= thread.mute.is_some();
                StaffAction::Reactivate { actor_id, reason, answer_pending: false }
            }
            13 => {
                self.is_dismissed |= !thread.attention_reasons.is_empty();
                StaffAction::ClearAttention { actor_id, except: &[Attention::Approval] }
            }
            14 => StaffAction::Answer { actor_id, source: Source::HumanPortal, text: "Yes" },
            15 | 16 => StaffAction::Decide { actor_id, approval_id, approves: random.bool(), reason, seen: None },
            17 => return self.world.workers.clear(),
            _ => {
                let hours = [1, 13, 23, 25, 80][random.usize(..5)];
                return self.pass(hours * HOUR);
            }
        };
        _ = store.run(0, &action);
        self.world.workers.push(Worker::new(0));
    }

    /// Serves each timer when it comes due.
    fn pass(&mut self, time: i64) {
        let end = self.world.store.now + time;
        for _ in 0..MOST_STEPS {
            let World { store, workers, random, outside, .. } = &mut self.world;
            store.now += 10;
            if !workers.is_empty() {
                let worker = workers.swap_remove(random.usize(..workers.len()));
                workers.extend(worker.step(store, outside));
            } else if let Some(at) =
                store.threads[0].timers.values().map(|timer| timer.due_at).min().filter(|at| *at <= end)
            {
                store.now = store.now.max(at);
                workers.push(Worker::new(0));
            } else {
                return store.now = store.now.max(end);
            }
        }
        panic!("it never came to rest");
    }

    /// Why the customer is not left waiting unseen.
    fn check(&self, case: &str) -> &'static str {
        let (record, outside) = (&self.world.store.threads[0], &self.world.outside);
        let thread = &record.state;
        for refund in &outside.refunds {
            let is_it = |arguments: &String| arguments == refund;
            let approved = record
                .approvals
                .values()
                .filter(|it| it.status == ApprovalStatus::Approved && is_it(&it.call.write.arguments));
            assert_eq!(
                (approved.count(), outside.refunds.iter().filter(|made| is_it(made)).count()),
                (1, 1),
                "{case}: {refund}"
            );
        }
        let is_flagged = |reason| thread.attention_reasons.contains(&reason);
        assert_eq!(is_flagged(Attention::Approval), !thread.approvals.is_empty(), "{case}");
        assert_eq!(is_flagged(Attention::Question), !thread.questions.is_empty(), "{case}");
        let Some((text, sent_before)) = &self.last else { return "silent" };
        let is_answered =
            outside.sent[*sent_before..].iter().any(|(.., sent)| sent.split_whitespace().any(|word| word == text));
        match thread.gravest_attention() {
            _ if is_answered && !thread.awaits_answer() => "answered",
            Some(reason) => reason.name(),
            None if self.is_dismissed => "dismissed",
            None => panic!("{case}: {text} has no answer, flag or reason: {thread:#?}\n{:#?}", outside.sent),
        }
    }
}

#[test]
fn no_last_message_is_left_without_an_answer_a_flag_or_a_stated_reason() {
    let (seeds, mut endings) =
        (std::env::var("RECADO_SEEDS").map_or(2, |seeds| seeds.parse().unwrap()) * 60, BTreeMap::new());
    let mut refunds = 0;
    for seed in 0..seeds {
        let mut story = Story { world: World::new(seed), last: None, is_dismissed: false };
        story.world.unsent.clear();
        for place in 0..ACTS {
            story.act(place);
            if story.world.random.bool() {
                // The next act comes in the middle of the work.
                (0..story.world.random.u8(..6)).for_each(|_| _ = story.world.step());
                continue;
            }
            story.pass(HOUR / 4);
            *endings.entry(story.check(&format!("seed {seed}, act {place}"))).or_insert(0) += 1;
        }
        refunds += story.world.outside.refunds.len();
    }
    println!("{seeds} stories, {refunds} approved calls: {endings:?}");
    // Flagging everything would pass too.
    let flagged: usize =
        endings.iter().filter(|(ending, _)| Attention::from_name(ending).is_some()).map(|(_, count)| count).sum();
    assert!(refunds > 0 && endings["answered"] * 2 > flagged, "{endings:?}");
    assert!(
        ["waiting", "window_closed", "unanswered", "dismissed"].iter().all(|ending| endings.contains_key(ending)),
        "{endings:?}"
    );
}
