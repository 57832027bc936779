//! What reports say of a customer's conversation: whether it needed a person, and how long it waited for one.
//!
//! The conversation that caps count starts again at a milestone or a hand-back, so a "thanks" would be invoiced as a second
//! one. A report's goes on until a day of silence.

use recado_channels::Kind;
use recado_types::common::Timestamp;
use recado_types::conversation::Attention;
use serde::{Deserialize, Serialize};

use super::Thread;
use crate::calendar::DAY;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Reported {
    began_at: Timestamp,
    /// When the customer or staff last wrote.
    active_at: Timestamp,
    help: Help,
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
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct HelpTally {
    pub began_at: Timestamp,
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
}

impl Thread {
    pub(super) fn report_message(&mut self, now: Timestamp) {
        match &mut self.reported {
            _ if self.channel == Kind::Chat => {}
            Some(reported) if !reported.is_silent(now) => reported.active_at = now,
            last => {
                // With the agent muted, the customer has been waiting all along.
                let waiting = last.filter(|last| last.awaits_staff() && self.mute.is_some());
                self.tally.help = waiting.map(|_| HelpTally { began_at: now, needed_person: true, wait_ms: None });
                self.tally.customer_conversations += 1;
                *last = Some(Reported {
                    began_at: now,
                    active_at: now,
                    help: waiting.map_or(Help::None, |last| last.help),
                });
            }
        }
    }

    /// Ends each command. `staff_answered` if they wrote to the customer or the agent, or decided an approval.
    pub(crate) fn report(&mut self, before: &Self, staff_answered: bool, now: Timestamp) {
        if self.channel == Kind::Chat {
            self.tally.bookings = 0;
        }
        let Some(reported) =
            self.reported.as_mut().filter(|reported| !reported.is_silent(now) || reported.awaits_staff())
        else {
            return;
        };
        // A late send mends itself.
        let is_new =
            |reason: &Attention| *reason != Attention::SendDelayed && !before.attention_reasons.contains(reason);
        let is_asked = self.attention_reasons.iter().any(is_new);
        // What may be an app's automatic greeting is no person.
        let is_a_person = self.greeting_at.is_none();
        let (staff_answered, is_muted) = (staff_answered && is_a_person, self.mute.is_some() && is_a_person);
        let needed_person = reported.help == Help::None && (is_asked || is_muted || staff_answered);
        let (help, wait_ms) = match if needed_person { Help::Needed } else { reported.help } {
            Help::AwaitedSince(since) if staff_answered => (Help::Given, Some((now - since).max(0))),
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
            self.tally.help = Some(HelpTally { began_at: reported.began_at, needed_person, wait_ms });
        }
    }
}
