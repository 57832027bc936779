//! What reports say of a conversation: whether it needed a person, and how long it waited for one.

use recado_channels::Kind;
use recado_types::common::Timestamp;
use recado_types::conversation::Attention;
use serde::{Deserialize, Serialize};

use super::Thread;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Help {
    #[default]
    None,
    /// A person has had to do with it, and none is awaited.
    Needed,
    AwaitedSince(Timestamp),
    Given,
}

impl Help {
    pub(super) fn is_none(&self) -> bool {
        *self == Self::None
    }
}

impl Thread {
    /// Ends each command. `staff_answered` if they wrote to the customer or the agent, or decided an approval.
    pub(crate) fn report(&mut self, before: &Self, staff_answered: bool, now: Timestamp) {
        if self.channel == Kind::Chat {
            (self.tally.test_conversations, self.tally.bookings) = (self.tally.conversations, 0);
            return;
        }
        // The turn that ends a conversation at a milestone may also have asked for a person.
        let mut ended = before.conversation.clone();
        let conversation = if self.conversation.began_at.is_some() { &mut self.conversation } else { &mut ended };
        let Some(began_at) = conversation.began_at else { return };
        // A late send mends itself.
        let is_new =
            |reason: &Attention| *reason != Attention::SendDelayed && !before.attention_reasons.contains(reason);
        let is_asked = self.attention_reasons.iter().any(is_new);
        // An app's automatic greeting is no person.
        let is_a_person = self.greeting_at.is_none();
        let (staff_answered, is_muted) = (staff_answered && is_a_person, self.mute.is_some() && is_a_person);
        let help = &mut conversation.help;
        if help.is_none() && (is_asked || is_muted || staff_answered) {
            (*help, self.tally.needed_person) = (Help::Needed, Some(began_at));
        }
        *help = match *help {
            Help::AwaitedSince(since) if staff_answered => {
                self.tally.staff_wait_ms = Some((now - since).max(0));
                Help::Given
            }
            // It was seen to some other way, such as by phone.
            Help::AwaitedSince(_) if self.attention_reasons.is_empty() => Help::Needed,
            Help::Needed if staff_answered => Help::Given,
            Help::Needed if is_asked => Help::AwaitedSince(now),
            help => help,
        };
    }
}
