//! The commands about what is scheduled.

use std::collections::HashSet;

use recado_channels::Catalogue;
use recado_types::common::{StoreError, Timestamp};
use recado_types::conversation::Contact;
use recado_types::scheduling::{DropReason, Scheduled, ScheduledContent, ScheduledKind, ScheduledStatus};
use recado_types::sending::NextSend;

use super::MOST_SCHEDULED;
use crate::outbox::OPTED_OUT;
use crate::{Command, State, StoredEntry, Wants};

fn schedule<'a>() -> Wants<'a> {
    Wants { schedule: true, ..Wants::default() }
}

/// The business's own message, which may be the first to `contact`. Replies with the thread's id too.
pub struct AddScheduled<'a> {
    pub contact: &'a Contact,
    pub binding_id: &'a str,
    pub key: Option<&'a str>,
    pub content: &'a ScheduledContent,
    pub send_at: Timestamp,
    pub expires_at: Timestamp,
    pub catalogue: Catalogue<'a>,
}

impl Command for AddScheduled<'_> {
    type Reply = Result<(String, Contact, Scheduled), StoreError>;

    fn wants(&self) -> Wants<'_> {
        Wants { assignment: true, contact: Some(self.contact), ..schedule() }
    }

    fn run(&self, state: &mut State) -> Self::Reply {
        state.recognise(self.contact, false);
        state.assign();
        state.require_consent(state.is_marketing(&self.content.draft, self.catalogue))?;
        if state.waiting().len() >= MOST_SCHEDULED {
            let detail = format!("{MOST_SCHEDULED} messages are scheduled for this contact. Delete one first.");
            return Err(StoreError::conflict("full", detail));
        }
        let message = Scheduled {
            binding_id: self.binding_id.to_owned(),
            key: self.key.map(str::to_owned),
            ..state.new_scheduled(ScheduledKind::Message, self.content.clone(), [self.send_at, self.expires_at])
        };
        state.save_scheduled(message.clone());
        Ok((state.id.clone(), state.thread.contact(), message))
    }
}

/// Sends, drops or puts off one that is due.
pub struct ReleaseScheduled<'a> {
    pub id: &'a str,
    pub catalogue: Catalogue<'a>,
}

impl Command for ReleaseScheduled<'_> {
    type Reply = NextSend;

    fn wants(&self) -> Wants<'_> {
        Wants { history: true, assignment: true, access: true, ..schedule() }
    }

    fn run(&self, state: &mut State) -> Self::Reply {
        state.release(self.id, self.catalogue);
        state.take_effects(None);
        state.claim_send()
    }
}

pub struct DropScheduled<'a> {
    pub id: &'a str,
    pub reason: DropReason,
}

impl Command for DropScheduled<'_> {
    type Reply = ();

    fn wants(&self) -> Wants<'_> {
        schedule()
    }

    fn run(&self, state: &mut State) {
        if let Some(message) = state.waiting().into_iter().find(|message| message.id == self.id) {
            state.drop_scheduled(message, self.reason);
        }
    }
}

/// Deletes one that has not been sent, and leaves no record.
pub struct Unschedule<'a> {
    pub id: &'a str,
}

impl Command for Unschedule<'_> {
    type Reply = ();

    fn run(&self, state: &mut State) {
        state.delete_scheduled(self.id);
    }
}

/// The contact has just opted out, so what that covers does not go.
pub struct HeedOptOut<'a> {
    pub catalogue: Catalogue<'a>,
}

impl Command for HeedOptOut<'_> {
    type Reply = ();

    fn wants(&self) -> Wants<'_> {
        schedule()
    }

    fn run(&self, state: &mut State) {
        for message in state.waiting() {
            if !state.may_write_first(state.is_marketing(&message.content.draft, self.catalogue)) {
                state.drop_scheduled(message, DropReason::OptedOut);
            }
        }
        if !state.may_write_first(false) {
            state.withdraw(OPTED_OUT, StoredEntry::is_unasked_for);
        } else if !state.may_write_first(true) {
            let sends = state.entries.iter().map(|send| &send.entry);
            let offers = sends.filter(|entry| state.is_an_offer(entry, self.catalogue));
            let offers: HashSet<String> = offers.map(|entry| entry.id.clone()).collect();
            state.withdraw(OPTED_OUT, |send| offers.contains(&send.entry.id));
        }
    }
}

/// The contact has opted back in, so their bookings get the reminders that are still ahead.
pub struct HeedOptIn;

impl Command for HeedOptIn {
    type Reply = ();

    fn wants(&self) -> Wants<'_> {
        schedule()
    }

    fn run(&self, state: &mut State) {
        for message in state.loaded_schedule().messages.clone() {
            if message.status == ScheduledStatus::Dropped && message.send_at > state.now && state.may_write_first(false)
            {
                state.save_scheduled(Scheduled { status: ScheduledStatus::Scheduled, reason: None, ..message });
            }
        }
    }
}
