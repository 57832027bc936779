//! What a thread needs done later. Its timers follow from its state, so no rule sets or clears one.

use recado_types::common::Timestamp;

use crate::State;
use crate::calendar::SECOND;

/// A turn or a transcription is due, a lease runs out, or a mute or an approval ends.
pub const TURN: &str = "turn";
/// In place of `TURN` while it waits for one of the tenant's slots or for money. It is due since the wait began.
pub const SLOT: &str = "slot";
/// The same for a stranger, in a queue that holds up nobody else.
pub const STRANGERS_SLOT: &str = "strangers_slot";
pub const SEND: &str = "send";
/// The thread is to be joined with another once no worker holds either.
pub const MERGE: &str = "merge";
/// Set by the store on a thread that had work when its database was copied.
pub const RESTORED: &str = "restored";

/// How far replicas' clocks may differ. A time further ahead than this means that the clock was set back.
pub const CLOCK_SKEW: Timestamp = 5 * SECOND;

#[derive(Debug, Clone, PartialEq)]
pub struct Timer {
    pub kind: String,
    pub due_at: Timestamp,
    pub set_at: Timestamp,
}

impl State {
    pub(crate) fn timer(&self, kind: &str) -> Option<&Timer> {
        self.timers.iter().find(|timer| timer.kind == kind)
    }

    pub(crate) fn slot_kind(&self) -> &'static str {
        if self.thread.rules().strangers.is_some() { STRANGERS_SLOT } else { SLOT }
    }

    /// Each timer that must be set to another time, or cleared.
    pub(crate) fn changed_timers(&self) -> Vec<(&'static str, Option<Timestamp>)> {
        let (thread, now, slot) = (&self.thread, self.now, self.slot_kind());
        let due = |kind| self.timer(kind).map(|timer| timer.due_at);
        let is_queued = self.is_queued && thread.due_at.is_some() && !thread.has_errand();
        let merge_at = due(MERGE).filter(|at| (now + 1..=now + SECOND).contains(at)).unwrap_or(now + SECOND);
        let wanted = [
            (TURN, self.turn_held_until.or(thread.wake_at()).filter(|_| !is_queued)),
            (slot, is_queued.then(|| due(slot).unwrap_or(now).min(now))),
            (SEND, self.next_send_at()),
            (MERGE, (!thread.twins.is_empty()).then_some(merge_at)),
            (RESTORED, None),
        ];
        let is_from_the_future = |kind| self.timer(kind).is_some_and(|timer| timer.set_at > now + CLOCK_SKEW);
        wanted.into_iter().filter(|(kind, at)| due(kind) != *at || is_from_the_future(kind)).collect()
    }
}
