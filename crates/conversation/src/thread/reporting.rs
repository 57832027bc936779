//! What reports say of a customer's conversation: whether it needed a person, and how long it waited for one.
//!
//! The conversation that caps count starts again at a milestone or a hand-back, so a "thanks" would be invoiced as a second
//! one. A report's goes on until a day of silence.

use recado_channels::Kind;
use recado_types::common::Timestamp;
use recado_types::conversation::Attention;
use serde::{Deserialize, Serialize};

use super::{Assigned, Thread};
use crate::calendar::DAY;

/// The oldest are kept, since they have waited longest.
const MOST_UNANSWERED: usize = 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reported {
    began_at: Timestamp,
    /// When the customer or staff last wrote.
    active_at: Timestamp,
    help: Help,
    /// Whose conversation it was counted as, once another has taken it over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    began_with: Option<Assigned>,
    /// Earlier conversations whose question still stands. None has any of its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unanswered: Vec<Reported>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Help {
    None,
    /// A person has had to do with it, and none is awaited.
    Needed,
    AwaitedSince(Timestamp),
    Given,
}

/// What to add to the usage of the day on which a conversation began, so that a month's figures are of the same ones.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct HelpTally {
    pub began_at: Timestamp,
    /// If it is not the thread's present one.
    pub began_with: Option<Assigned>,
    pub needed_person: bool,
    /// Until staff's first answer.
    pub wait_ms: Option<Timestamp>,
}

impl Reported {
    fn is_silent(&self, now: Timestamp) -> bool {
        now - self.active_at >= DAY
    }

    fn awaits_staff(&self) -> bool {
        matches!(self.help, Help::AwaitedSince(_))
    }

    fn tally(&self, needed_person: bool, wait_ms: Option<Timestamp>) -> HelpTally {
        HelpTally { began_at: self.began_at, began_with: self.began_with.clone(), needed_person, wait_ms }
    }

    fn wait_ms(&self, now: Timestamp) -> Option<Timestamp> {
        if let Help::AwaitedSince(since) = self.help { Some((now - since).max(0)) } else { None }
    }
}

impl Thread {
    pub(super) fn report_takeover(&mut self, earlier: Assigned) {
        if let Some(reported) = &mut self.reported {
            reported.began_with.get_or_insert(earlier.clone());
            reported.unanswered.iter_mut().for_each(|old| _ = old.began_with.get_or_insert(earlier.clone()));
        }
    }

    pub(super) fn report_message(&mut self, now: Timestamp) {
        match &mut self.reported {
            _ if self.channel == Kind::Chat => {}
            Some(reported) if !reported.is_silent(now) => reported.active_at = now,
            last => {
                let unanswered = last.as_mut().map(|last| std::mem::take(&mut last.unanswered)).unwrap_or_default();
                let mut new =
                    Reported { began_at: now, active_at: now, help: Help::None, began_with: None, unanswered };
                match last.take().filter(Reported::awaits_staff) {
                    // With the agent muted, the customer has been waiting all along.
                    Some(waiting) if self.mute.is_some() => {
                        new.help = waiting.help;
                        self.tally.help.push(new.tally(true, None));
                    }
                    waiting => new.unanswered.extend(waiting),
                }
                new.unanswered.truncate(MOST_UNANSWERED);
                self.tally.customer_conversations += 1;
                *last = Some(new);
            }
        }
    }

    /// Ends each command. `staff_answered` if they wrote to the customer or the agent, or decided an approval.
    pub(crate) fn report(&mut self, before: &Self, raised: &[Attention], staff_answered: bool, now: Timestamp) {
        if self.channel == Kind::Chat {
            self.tally.bookings = 0;
        }
        let Some(reported) = &mut self.reported else { return };
        let is_new = |reason: &&Attention| raised.contains(reason) || !before.attention_reasons.contains(reason);
        // A late send mends itself.
        let is_asked = self.attention_reasons.iter().filter(is_new).any(|reason| *reason != Attention::SendDelayed);
        // What may be an app's automatic greeting is no person.
        let is_a_person = self.greeting_at.is_none();
        let (staff_answered, is_muted) = (staff_answered && is_a_person, self.mute.is_some() && is_a_person);
        if staff_answered {
            self.tally.help.extend(reported.unanswered.drain(..).map(|old| old.tally(false, old.wait_ms(now))));
        } else if self.attention_reasons.is_empty() {
            reported.unanswered.clear();
        }
        if reported.is_silent(now) && !reported.awaits_staff() {
            return;
        }
        let needed_person = reported.help == Help::None && (is_asked || is_muted || staff_answered);
        let (help, wait_ms) = match if needed_person { Help::Needed } else { reported.help } {
            Help::AwaitedSince(_) if staff_answered => (Help::Given, reported.wait_ms(now)),
            // It was seen to some other way, such as by phone.
            Help::AwaitedSince(_) if self.attention_reasons.is_empty() => (Help::Needed, None),
            Help::Needed if staff_answered => (Help::Given, None),
            Help::Needed if is_asked => (Help::AwaitedSince(now), None),
            help => (help, None),
        };
        reported.help = help;
        if staff_answered {
            reported.active_at = now;
        }
        if needed_person || wait_ms.is_some() {
            self.tally.help.push(reported.tally(needed_person, wait_ms));
        }
    }
}
