//! What the business does to a thread, besides muting and reactivating it.

use recado_channels::Catalogue;
use recado_guardrails::writes;
use recado_types::common::{StoreError, Timestamp};
use recado_types::conversation::{DeliveryStatus, Entry, EntryKind, Source, Utterance};
use recado_types::run::Approval;

use crate::history::keep_last_questions;
use crate::{Settlement, State, StoredEntry, Thread};

/// Every command on a thread loads its unsent messages.
const MOST_WAITING: usize = 100;

impl State {
    /// Queues a person's reply, or a message of the business's systems. `context` is for the model only.
    pub(crate) fn say(
        &mut self,
        source: Source,
        (parts, is_marketing): (&[Utterance], bool),
        mut context: Option<&str>,
        seen: Option<u64>,
    ) -> Result<Vec<Entry>, StoreError> {
        if parts.iter().any(|part| self.writes_first(source, part.kind)) {
            self.require_consent(is_marketing)?;
        }
        self.require_room_for(parts)?;
        let (now, params) = (self.now, self.assign());
        let queue = |part: &Utterance| {
            let seq = match source {
                Source::BusinessApi => self.thread.receive_business(now, &part.text, &params),
                _ => self.thread.receive_human(now, &part.text, now, seen, &params),
            };
            let entry = &mut self.enqueue(seq, source, part.clone()).entry;
            entry.aside = context.take().map(str::to_owned);
            entry.clone()
        };
        Ok(parts.iter().map(queue).collect())
    }

    /// Queues a failed message again. The history has its words already.
    pub(crate) fn retry(&mut self, entry_id: &str, catalogue: Catalogue) -> Result<Entry, StoreError> {
        let place = self.entries.iter().position(|stored| stored.entry.id == entry_id);
        let place = place.ok_or_else(|| StoreError::not_found("message"))?;
        let StoredEntry { entry, .. } = self.entries[place].clone();
        if entry.status != Some(DeliveryStatus::Failed) || entry.source == Source::HumanCoexistence {
            return Err(StoreError::conflict(
                "not_failed",
                "Only a message that Recado failed to send can be sent again.",
            ));
        }
        if entry.retry_id.is_some() {
            return Err(StoreError::conflict("already_retried", "This message has been sent again already."));
        }
        if self.writes_first(entry.source, entry.kind) {
            self.require_consent(self.is_an_offer(&entry, catalogue))?;
        }
        let expires_at = entry.booking.as_ref().map(|booking| self.last_moment_to_remind_of(booking)).transpose()?;
        let again = Utterance { kind: entry.kind, text: entry.text, rich: entry.rich, for_model: false };
        self.require_room_for(std::slice::from_ref(&again))?;
        let seq = self.thread.append(self.now, &again.text);
        self.thread.was_sent_again(entry_id);
        let queued = self.enqueue(seq, entry.source, again);
        (queued.entry.run_id, queued.entry.booking, queued.expires_at) = (entry.run_id, entry.booking, expires_at);
        let queued = queued.entry.clone();
        self.entries[place].edit().retry_id = Some(queued.id.clone());
        Ok(queued)
    }

    /// Whether the command had a person write, or decide an approval.
    pub(crate) fn staff_answered(&self, before: &Thread) -> bool {
        let is_reply = |entry: &Entry| {
            entry.seq > before.last_seq
                && entry.source.is_staff()
                && !matches!(entry.kind, EntryKind::Archive | EntryKind::Automatic)
        };
        let is_decision = |approval: &Approval| approval.decided_by.is_some() && approval.decided_at == Some(self.now);
        self.entries.iter().any(|stored| is_reply(&stored.entry)) || self.commit.approvals.iter().any(is_decision)
    }

    /// While the window is open, a person's own words answer the customer.
    fn writes_first(&self, source: Source, kind: EntryKind) -> bool {
        source == Source::BusinessApi || kind == EntryKind::Template || !self.thread.window_is_open(self.now)
    }

    fn require_room_for(&self, parts: &[Utterance]) -> Result<(), StoreError> {
        if self.thread.rules().is_spoken {
            return Err(StoreError::invalid("text", "cannot reach a caller: call them back"));
        } else if self.channel_is_deleted {
            return Err(StoreError::invalid("text", "cannot reach the visitor: the channel was deleted"));
        }
        let is_free_text = parts.iter().any(|part| part.kind != EntryKind::Template);
        let closed = self.thread.rules().reply_window.as_ref().filter(|_| !self.thread.window_is_open(self.now));
        if let Some(window) = closed.filter(|_| is_free_text) {
            return Err(StoreError::invalid("text", window.closed));
        }
        if self.entries.iter().filter(|stored| stored.is_waiting()).count() >= MOST_WAITING {
            let detail = format!(
                "{MOST_WAITING} messages are waiting to be sent to this contact. Try again once they have left."
            );
            return Err(StoreError::conflict("full", detail));
        }
        Ok(())
    }

    pub(crate) fn settle_write(&mut self, settlement: &Settlement, actor_id: &str) -> Result<(), StoreError> {
        let (now, last_seq, is_writing) = (self.now, self.thread.last_seq, self.thread.is_writing());
        let (knowledge, id) = (self.knowledge(), &settlement.write_id);
        let write = knowledge.writes.iter().find(|write| write.id == *id);
        let write = write.ok_or_else(|| StoreError::not_found("write"))?;
        let (tool, leaves_receipt, books) = (write.tool.clone(), !write.confirms.is_empty(), write.books());
        if !writes::unsettled(knowledge, is_writing).any(|write| write.id == *id) {
            return Err(StoreError::conflict("already_settled", "The outcome of this write is already known."));
        }
        writes::settle(knowledge, id, settlement.happened, last_seq, now);
        if writes::unsettled(knowledge, is_writing).next().is_none() {
            self.thread.all_writes_are_settled();
        }
        self.thread.tally.receipts += u32::from(settlement.happened && leaves_receipt);
        self.thread.tally.bookings += u32::from(settlement.happened && books);
        self.thread.write_settled(settlement.clone(), &tool, actor_id);
        Ok(())
    }

    /// Erasure takes several commits, and nothing may be answered or sent between them.
    pub(crate) fn stop_for_erasure(&mut self) {
        self.thread.release_lost_worker(&mut self.ledger);
        self.thread.abandon_turn();
        self.thread.untranscribed = 0;
        self.thread.approvals.clear();
        for send in self.entries.iter_mut().filter(|stored| stored.stage.is_some()) {
            send.advance(DeliveryStatus::Failed, None);
        }
    }

    /// Retention has taken the oldest entries, so what was made of them goes too.
    pub(crate) fn expire(&mut self, cutoff: Timestamp, questions_kept: usize) {
        keep_last_questions(self.messages(), questions_kept);
        self.thread.questions.retain(|question| question.at >= cutoff);
        let knowledge = self.knowledge();
        knowledge.receipts.retain(|receipt| receipt.at >= cutoff);
        knowledge.writes.retain(|write| write.at >= cutoff);
        knowledge.open_question.take_if(|question| question.at < cutoff);
    }
}
