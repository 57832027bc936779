//! The commands of a stranger who comes for their replies, on a web chat or a call.

use recado_types::conversation::{DeliveryStatus, Entry, EntryKind, Source};
use recado_types::incoming::{Arrival, Transfer, WakeUp};

use crate::{Command, State, Wants, intake};

pub struct Visit<'a> {
    pub arrival: &'a Arrival,
    pub debounce: bool,
    pub transfer: Transfer,
    pub trail: &'a [u32],
}

pub struct Visited {
    /// The message, also if it had come before. Absent once it has been erased.
    pub entry: Option<Entry>,
    pub is_new: bool,
    pub asked_seq: u64,
    pub wake_up: WakeUp,
}

impl Command for Visit<'_> {
    type Reply = Visited;

    fn wants(&self) -> Wants<'_> {
        Wants {
            assignment: true,
            contact: Some(&self.arrival.contact),
            channel_message_ids: intake::mentioned(self.arrival).collect(),
            seen: intake::marks(self.arrival).collect(),
            ..Wants::default()
        }
    }

    fn run(&self, state: &mut State) -> Self::Reply {
        let last_seq = state.thread.last_seq;
        let is_superseded = self.trail.last().is_some_and(|own| state.thread.trail.contains(own));
        if !is_superseded {
            state.receive(self.arrival, self.debounce);
        }
        let is_new = state.thread.last_seq > last_seq;
        if is_new {
            state.thread.note_transfer(self.transfer);
        }
        if is_new && !self.trail.is_empty() {
            state.thread.trail = self.trail.to_vec();
        }
        state.thread.add_listener(state.now, is_new);
        let place = self.arrival.channel_message_id.as_ref().and_then(|id| state.place_of(id));
        let entry = place.map(|place| state.entries[place].entry.clone());
        Visited { entry, is_new, asked_seq: state.thread.asked_seq, wake_up: state.wake_up() }
    }
}

/// A caller's request has ended before its answer came.
pub struct Leave {
    pub asked_seq: u64,
}

impl Command for Leave {
    type Reply = ();

    fn run(&self, state: &mut State) {
        if state.thread.asked_seq == self.asked_seq {
            state.thread.remove_listener();
        }
    }
}

/// A caller has had no answer, and none is on its way. Of two requests that find so, only the first has anything said.
pub struct BreakSilence {
    pub last_seq: u64,
}

impl Command for BreakSilence {
    type Reply = ();

    fn wants(&self) -> Wants<'_> {
        Wants { assignment: true, ..Wants::default() }
    }

    fn run(&self, state: &mut State) {
        if state.thread.last_seq == self.last_seq {
            let params = state.assign();
            state.thread.break_silence(state.now, &params);
        }
    }
}

/// What staff tell the agent is in the transcript too, and is not for the customer.
pub fn is_shown_to_customer(entry: &Entry) -> bool {
    entry.kind != EntryKind::Revoked && (entry.source == Source::Customer || entry.status == Some(DeliveryStatus::Sent))
}
