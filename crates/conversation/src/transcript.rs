//! The transcript's entries, which are also the outbox.

use recado_types::common::Timestamp;
use recado_types::conversation::{DeliveryStatus, Entry, EntryKind, Source};

use crate::State;
use crate::calendar::SECOND;
use crate::history::MOST_UNREAD;
use crate::timers::CLOCK_SKEW;

/// Where an unsettled send stands. Its `status` is what the tenant sees, and never goes back.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stage {
    Waiting,
    /// Waiting, to go to the other spelling of the phone number.
    Respelled,
    InFlight,
    /// Perhaps sent. Only the channel's receipt can tell, and later sends do not wait for it.
    Unconfirmed,
}

recado_types::named! {
    Stage { Waiting = "waiting", Respelled = "respelled", InFlight = "in_flight", Unconfirmed = "unconfirmed" }
}

#[derive(Debug, Clone, PartialEq)]
pub struct StoredEntry {
    pub entry: Entry,
    pub for_model: bool,
    /// A scheduled message is not sent from then on.
    pub expires_at: Option<Timestamp>,
    /// While a send is unsettled: where it stands, and when to look at it again.
    pub stage: Option<(Stage, Timestamp)>,
    pub attempts: u32,
    /// False when it is loaded.
    pub changed: bool,
}

impl StoredEntry {
    pub(crate) fn is_at(&self, stage: Stage) -> bool {
        self.stage.is_some_and(|(own, _)| own == stage)
    }

    pub(crate) fn is_waiting(&self) -> bool {
        self.is_at(Stage::Waiting) || self.is_at(Stage::Respelled)
    }

    /// Marks it for the commit.
    pub(crate) fn edit(&mut self) -> &mut Entry {
        self.changed = true;
        &mut self.entry
    }

    pub(crate) fn advance(&mut self, status: DeliveryStatus, stage: Option<(Stage, Timestamp)>) {
        let entry = self.edit();
        entry.status = Some(crate::sending::furthest(entry.status.unwrap_or(status), status));
        self.stage = stage;
    }
}

impl State {
    pub(crate) fn new_entry(&self, seq: u64, source: Source, kind: EntryKind, text: String) -> StoredEntry {
        let entry = Entry {
            id: self.new_id("msg"),
            seq,
            source,
            author: self.actor.clone().filter(|_| source != Source::Agent),
            kind,
            text,
            aside: None,
            channel_message_id: None,
            media_id: None,
            attachment: None,
            choice: None,
            rich: None,
            booking: None,
            consent: None,
            status: None,
            error: None,
            run_id: None,
            retry_id: None,
            written_at: self.now,
            created_at: self.now,
        };
        StoredEntry { entry, for_model: true, expires_at: None, stage: None, attempts: 0, changed: true }
    }

    /// The place in `entries` of the one that the channel knows by this id.
    pub(crate) fn place_of(&self, channel_message_id: &str) -> Option<usize> {
        self.entries.iter().position(|stored| stored.entry.channel_message_id.as_deref() == Some(channel_message_id))
    }

    /// What the model has yet to see, in the order it was written. Webhooks arrive in any order.
    pub fn unread(&self, after_seq: u64, through_seq: u64) -> Vec<Entry> {
        let unread = self.entries.iter().filter(|stored| stored.for_model).map(|stored| &stored.entry);
        let mut unread: Vec<_> = unread.filter(|entry| entry.seq > after_seq && entry.seq <= through_seq).collect();
        unread.sort_by_key(|entry| entry.seq);
        unread.drain(..unread.len().saturating_sub(MOST_UNREAD));
        // Only a run of the customer's own messages shares one clock, and only while ours is not set back.
        let share_a_clock = |left: &&Entry, right: &&Entry| {
            [left.source, right.source] == [Source::Customer; 2] && left.created_at <= right.created_at + CLOCK_SKEW
        };
        for burst in unread.chunk_by_mut(share_a_clock) {
            burst.sort_by_key(|entry| entry.written_at / SECOND);
        }
        unread.into_iter().cloned().collect()
    }
}
