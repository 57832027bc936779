//! What may have happened to a thread between two commands: time passing, the clock going back, a restored backup.

use recado_types::conversation::{Attention, DeliveryStatus};
use recado_types::history::Message;

use crate::history::{messages_of, trim};
use crate::sending::{HOLD_MS, IN_FLIGHT_MS};
use crate::timers::{CLOCK_SKEW, RESTORED};
use crate::{Stage, State};

const MAY_BE_DONE: &str = "The records were restored from a backup, so what the customer asked for above may have been \
    answered and done already. Staff will check. Do not do any of it again.";

impl State {
    pub(crate) fn catch_up(&mut self) {
        self.follow_clock();
        if self.timer(RESTORED).is_some() {
            self.distrust_unfinished_work();
        }
        self.thread.lapse(self.now);
        self.expire_approvals();
        self.thread.limits_changed(self.now, &self.own_limits());
        self.take_effects(None);
    }

    /// No wait outlasts its usual length because the clock was ahead when it began.
    fn follow_clock(&mut self) {
        let (now, horizon) = (self.now, self.now + CLOCK_SKEW);
        self.channel_paused_until.take_if(|until| *until > horizon + HOLD_MS);
        self.thread.forget_the_future(now);
        if self.timers.iter().all(|timer| timer.set_at <= horizon) {
            return;
        }
        self.thread.hasten(now);
        for send in &mut self.entries {
            if let Some((stage, at)) = send.stage {
                let latest = if send.is_waiting() { now } else { now + IN_FLIGHT_MS };
                send.advance(DeliveryStatus::Queued, Some((stage, at.min(latest))));
            }
        }
    }

    /// The original database may have gone on to do it, so it is left to a person.
    fn distrust_unfinished_work(&mut self) {
        for place in 0..self.entries.len() {
            if self.entries[place].stage.is_some_and(|(stage, _)| stage != Stage::Unconfirmed) {
                self.give_up_on(place);
            }
        }
        self.thread.release_lost_worker(&mut self.ledger);
        self.distrust_approvals();
        if self.thread.due_at.is_none() {
            return;
        }
        self.thread.give_up(Attention::Restored);
        self.close_interrupted_run();
        let unread = self.unread(self.thread.heard_seq, self.thread.last_seq);
        let messages = self.messages();
        messages.extend(unread.iter().flat_map(messages_of).chain([Message::Note(MAY_BE_DONE.into())]));
        trim(messages);
        (self.thread.heard_seq, self.thread.answered_seq) = (self.thread.last_seq, self.thread.last_seq);
    }
}
