//! The commands of a stranger who comes for their replies, on a web chat or a call.

use recado_types::conversation::{DeliveryStatus, Entry, EntryKind, Source};
use recado_types::incoming::{Arrival, Transfer, WakeUp};

use crate::{Command, State, Wants, intake};

pub struct Visit<'a> {
    pub arrival: &'a Arrival,
    pub debounce: bool,
    pub transfer: Transfer,
}

pub struct Visited {
    /// The message, also if it had come before. Absent once it has been erased.
    pub entry: Option<Entry>,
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
        state.receive(self.arrival, self.debounce);
        if state.thread.last_seq > last_seq {
            state.thread.note_transfer(self.transfer);
        }
        let place = self.arrival.channel_message_id.as_ref().and_then(|id| state.place_of(id));
        let entry = place.map(|place| state.entries[place].entry.clone());
        Visited { entry, asked_seq: state.thread.asked_seq, wake_up: state.wake_up() }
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
