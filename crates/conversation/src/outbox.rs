//! The queue of sends: one in flight at a time, in the transcript's order.

use recado_channels::Delivery;
use recado_types::common::Timestamp;
use recado_types::conversation::{
    Attention, Contact, DeliveryStatus, EntryKind, Refusal, Remedy, RichContent, Source, Utterance,
};
use recado_types::incoming::{Reported, StatusReport};
use recado_types::sending::{Attempt, NextSend, Outgoing, SendOutcome};
use serde_json::json;

use crate::calendar::SECOND;
use crate::sending::{AfterRefusal, IN_FLIGHT_MS, RECONCILE_MS, after_refusal, describe, furthest};
use crate::{Stage, State, StoredEntry};

pub(crate) const OPTED_OUT: &str = "the contact has opted out";
pub(crate) const BOOKING_CHANGED: &str = "its booking has changed";

impl StoredEntry {
    pub(crate) fn is_unasked_for(&self) -> bool {
        self.entry.source == Source::BusinessApi || self.entry.kind == EntryKind::Template || self.expires_at.is_some()
    }
}

impl State {
    pub(crate) fn enqueue(&mut self, seq: u64, source: Source, utterance: Utterance) -> &mut StoredEntry {
        let mut stored = self.new_entry(seq, source, utterance.kind, utterance.text);
        (stored.for_model, stored.entry.rich) = (utterance.for_model, utterance.rich);
        if self.thread.rules().delivery != Delivery::Sent {
            stored.advance(DeliveryStatus::Sent, None);
        } else {
            stored.advance(DeliveryStatus::Queued, Some((Stage::Waiting, self.now)));
        }
        self.entries.push_mut(stored)
    }

    /// The unsettled sends in order: each one's place in `entries`, its stage and its time.
    fn queue(&self) -> Vec<(usize, Stage, Timestamp)> {
        let staged = self.entries.iter().enumerate().filter_map(|(place, stored)| Some((place, stored.stage?)));
        let mut queue: Vec<_> = staged.map(|(place, (stage, at))| (place, stage, at)).collect();
        queue.sort_by_key(|(place, ..)| self.entries[*place].entry.seq);
        queue
    }

    pub(crate) fn has_waiting_send(&self) -> bool {
        self.entries.iter().any(StoredEntry::is_waiting)
    }

    pub(crate) fn has_send_in_flight(&self) -> bool {
        self.entries.iter().any(|stored| stored.is_at(Stage::InFlight))
    }

    pub fn is_sending(&self) -> bool {
        self.has_waiting_send() || self.has_send_in_flight()
    }

    pub(crate) fn next_send_at(&self) -> Option<Timestamp> {
        let (unconfirmed, rest): (Vec<_>, Vec<_>) =
            self.queue().into_iter().partition(|(_, stage, _)| *stage == Stage::Unconfirmed);
        let in_flight = rest.iter().find(|(_, stage, _)| *stage == Stage::InFlight);
        in_flight.or(rest.first()).into_iter().chain(&unconfirmed).map(|(.., at)| *at).min()
    }

    /// Settles what is overdue, and marks the next send as `sending`.
    pub(crate) fn claim_send(&mut self) -> NextSend {
        for (place, stage, _) in self.queue().into_iter().filter(|(.., at)| *at <= self.now).collect::<Vec<_>>() {
            match stage {
                Stage::Unconfirmed => self.give_up_on(place),
                Stage::InFlight => self.lost_track(place),
                Stage::Waiting | Stage::Respelled => {}
            }
        }
        if self.has_send_in_flight() {
            return NextSend::Nothing;
        }
        while let Some((place, _, at)) = self.queue().into_iter().find(|(_, stage, _)| *stage != Stage::Unconfirmed) {
            if let Some(next) = self.dispatch(place, at.max(self.channel_paused_until.unwrap_or(0))) {
                return next;
            }
        }
        NextSend::Nothing
    }

    /// `None` when the send failed here, so that the one after it is next.
    fn dispatch(&mut self, place: usize, not_before: Timestamp) -> Option<NextSend> {
        if self.now < not_before {
            self.thread.send_must_wait(self.entries[place].entry.created_at, not_before);
            for stored in self.entries.iter_mut().filter(|stored| stored.is_waiting()) {
                if let Some((stage, _)) = stored.stage.filter(|(_, at)| *at < not_before) {
                    stored.advance(DeliveryStatus::Queued, Some((stage, not_before)));
                }
            }
            return Some(NextSend::NotBefore(not_before));
        }
        if let Some(cause) = self.overtaken_by(place) {
            let id = self.entries[place].entry.id.clone();
            self.withdraw(cause, |send| send.entry.id == id);
            return None;
        }
        let (rules, kind) = (self.thread.rules(), self.entries[place].entry.kind);
        let too_late = !self.thread.window_is_open(self.now) && kind != EntryKind::Template;
        let has_expired = self.entries[place].expires_at.is_some_and(|at| at <= self.now);
        let access = match &rules.reply_window {
            _ if has_expired => Err((None, "its time passed before it could be sent")),
            Some(window) if too_late => Err((Some(window.missed.0), window.missed.1)),
            _ => self.access.clone().ok_or((None, "its number or channel was deleted")),
        };
        let access = match access {
            Ok(access) => access,
            Err((code, detail)) => {
                self.refused(place, &Refusal { code, detail: detail.into(), remedy: Remedy::Fail });
                return None;
            }
        };
        let send = &mut self.entries[place];
        let respelled = send.is_at(Stage::Respelled);
        send.attempts += 1;
        send.edit().channel_message_id = None;
        send.advance(DeliveryStatus::Sending, Some((Stage::InFlight, self.now + IN_FLIGHT_MS)));
        Some(NextSend::Send(Outgoing {
            attempt: Attempt { thread_id: self.id.clone(), entry_id: send.entry.id.clone(), number: send.attempts },
            to: self.thread.contact(),
            respelled,
            text: send.entry.text.clone(),
            rich: send.entry.rich.clone().filter(|_| rules.rich_kinds.contains(&kind)),
            access,
        }))
    }

    /// What has happened while the channel had it, when nothing could withdraw it.
    fn overtaken_by(&mut self, place: usize) -> Option<&'static str> {
        let send = Some(&self.entries[place]).filter(|send| send.attempts > 0 && send.is_unasked_for())?;
        let (booking, has_expired) = (send.entry.booking.clone(), send.expires_at.is_some_and(|at| at <= self.now));
        if !self.may_write_first(false) {
            return Some(OPTED_OUT);
        }
        booking.filter(|booking| !has_expired && self.start_of(booking).is_none()).map(|_| BOOKING_CHANGED)
    }

    pub(crate) fn record_send(&mut self, attempt: &Attempt, outcome: &SendOutcome) {
        // A receipt can beat the answer to the send, and then it has said all there is to say.
        let Some(place) = self.entries.iter().position(|send| {
            (&send.entry.id, send.attempts) == (&attempt.entry_id, attempt.number)
                && (send.is_at(Stage::InFlight) || send.is_at(Stage::Unconfirmed))
        }) else {
            return;
        };
        match outcome {
            SendOutcome::Accepted(accepted) => {
                self.entries[place].edit().channel_message_id = Some(accepted.channel_message_id.clone());
                self.went_out(place, DeliveryStatus::Sent);
                let thread = &self.thread;
                let (own, spelled) = (thread.contact(), Contact { phone: accepted.phone.clone(), ..Contact::UNKNOWN });
                let is_new =
                    |key: &String| !thread.channel.keys(&own).contains(key) && !thread.former_keys.contains(key);
                self.commit.new_aliases.extend(thread.channel.keys(&spelled).into_iter().filter(is_new));
            }
            SendOutcome::Refused(refusal) => self.refused(place, refusal),
            SendOutcome::Unknown => self.lost_track(place),
            SendOutcome::NotAttempted(respelled) => {
                let (send, stage) =
                    (&mut self.entries[place], if *respelled { Stage::Respelled } else { Stage::Waiting });
                send.attempts -= 1;
                send.advance(DeliveryStatus::Queued, Some((stage, self.now + SECOND)));
            }
        }
    }

    /// Takes in a receipt. They repeat, cross, and may be about an attempt that a later one has replaced.
    pub(crate) fn reconcile(&mut self, StatusReport { channel_message_id, attempt, reported, .. }: &StatusReport) {
        let tracked = attempt.as_ref().and_then(|(id, _)| self.entries.iter().position(|send| send.entry.id == *id));
        let Some(place) = tracked.or_else(|| self.place_of(channel_message_id)) else { return };
        let send = &mut self.entries[place];
        let Some(status) = send.entry.status else { return };
        let was_known = send.entry.channel_message_id.as_ref() == Some(channel_message_id);
        let is_latest = was_known
            || send.entry.channel_message_id.is_none() && attempt.as_ref().is_some_and(|(_, n)| *n == send.attempts);
        if !is_latest && !matches!(reported, Reported::Delivered | Reported::Read) {
            return;
        }
        let is_old_news = |reported| was_known && send.stage.is_none() && furthest(status, reported) == status;
        match reported {
            Reported::Sent if is_old_news(DeliveryStatus::Sent) => return,
            Reported::Delivered if is_old_news(DeliveryStatus::Delivered) => return,
            _ => {}
        }
        send.edit().channel_message_id = Some(channel_message_id.clone());
        let has_failed = send.is_waiting() || status == DeliveryStatus::Failed;
        match reported {
            Reported::Sent if has_failed && was_known => {}
            Reported::Sent => self.went_out(place, DeliveryStatus::Sent),
            Reported::Delivered => self.went_out(place, DeliveryStatus::Delivered),
            Reported::Read => self.went_out(place, DeliveryStatus::Read),
            Reported::Failed(_) if has_failed || furthest(status, DeliveryStatus::Failed) == status => {}
            Reported::Failed(refusal) => {
                // With no attempt of ours, staff sent it from the phone, so it is not ours to send again.
                let remedy = if send.attempts == 0 { Remedy::Fail } else { refusal.remedy };
                self.refused(place, &Refusal { remedy, ..refusal.clone() });
            }
        }
    }

    /// Whether an echo is of a send whose id is not known yet. It can beat the answer to the send, or stand for a lost one.
    pub(crate) fn take_own_echo(&mut self, channel_message_id: &str, text: &str) -> bool {
        let is_it = |send: &StoredEntry| {
            let body = if let Some(RichContent::Menu(menu)) = &send.entry.rich { Some(&menu.body) } else { None };
            (send.is_at(Stage::InFlight) || send.is_at(Stage::Unconfirmed))
                && body
                    .into_iter()
                    .chain([&send.entry.text])
                    .any(|sent| sent.split_whitespace().eq(text.split_whitespace()))
        };
        let is_new = self.thread.rules().echoes_sends && self.place_of(channel_message_id).is_none();
        let Some(place) = self.entries.iter().position(is_it).filter(|_| is_new) else { return false };
        self.entries[place].edit().channel_message_id = Some(channel_message_id.to_owned());
        self.went_out(place, DeliveryStatus::Sent);
        true
    }

    fn went_out(&mut self, place: usize, status: DeliveryStatus) {
        let send = &mut self.entries[place];
        let (entry, known) = (&send.entry, send.entry.status.unwrap_or(status));
        if furthest(known, DeliveryStatus::Unknown) == DeliveryStatus::Unknown {
            self.thread.send_went_out();
            let properties = json!({ "message_id": entry.id, "source": entry.source, "run_id": entry.run_id });
            self.commit.events.push(crate::Event {
                kind: "message.sent".into(),
                properties: properties.to_string(),
                actor: entry.author.clone(),
            });
        }
        if furthest(known, status) != DeliveryStatus::Failed {
            send.edit().error = None;
        }
        send.advance(status, None);
    }

    fn lost_track(&mut self, place: usize) {
        if self.thread.rules().receipts {
            self.entries[place].advance(DeliveryStatus::Unknown, Some((Stage::Unconfirmed, self.now + RECONCILE_MS)));
        } else {
            self.give_up_on(place);
        }
    }

    /// Nothing will tell whether it went out, so a person must look.
    pub(crate) fn give_up_on(&mut self, place: usize) {
        self.thread.flag(Attention::SendUnknown);
        self.entries[place].advance(DeliveryStatus::Unknown, None);
    }

    pub(crate) fn refused(&mut self, place: usize, refusal: &Refusal) {
        let send = &mut self.entries[place];
        let error = describe(refusal);
        let is_news = send.edit().error.replace(error.clone()) != Some(error);
        // With no payment method templates fail, while the month's free replies still go.
        let fails_alone = refusal.remedy == Remedy::Unpaid && send.entry.kind == EntryKind::Template;
        let remedy = if fails_alone { Remedy::Fail } else { refusal.remedy };
        let next = after_refusal(self.now, send.entry.created_at, send.attempts, remedy);
        let retry = match next {
            AfterRefusal::Retry { at } => Some((Stage::Waiting, at)),
            AfterRefusal::Respell => Some((Stage::Respelled, self.now)),
            AfterRefusal::PauseNumber { until } | AfterRefusal::HoldNumber { until } => {
                self.commit.pause_channel_until = Some(until);
                self.commit.hold_error = matches!(next, AfterRefusal::HoldNumber { .. }).then(|| describe(refusal));
                Some((Stage::Waiting, until))
            }
            AfterRefusal::Fail => None,
        };
        if retry.is_none() || (is_news && matches!(next, AfterRefusal::HoldNumber { .. })) {
            let properties = json!({
                "message_id": send.entry.id, "source": send.entry.source, "run_id": send.entry.run_id,
                "code": refusal.code, "error": refusal.detail, "will_retry": retry.is_some(),
            });
            self.thread.emit("message.failed", properties);
            self.thread.tally.failed_sends += 1;
            self.thread.send_failed(retry.is_none().then_some(&send.entry.id));
        }
        send.advance(if retry.is_some() { DeliveryStatus::Queued } else { DeliveryStatus::Failed }, retry);
        // It may have been in flight when the mute withdrew the others.
        if self.thread.is_taken_over() {
            self.withdraw_replies();
        }
    }

    /// The agent's replies that have not left must not follow a person's or an emergency's. Its notices still go.
    pub(crate) fn withdraw_replies(&mut self) {
        let is_reply = |send: &StoredEntry| send.entry.source == Source::Agent && send.entry.kind != EntryKind::Notice;
        for seq in self.withdraw("the thread was muted first", is_reply) {
            self.thread.answer_was_withdrawn(seq);
        }
    }

    /// Of those that have not left. Returns their places in the transcript.
    pub(crate) fn withdraw(&mut self, cause: &str, is_it: impl Fn(&StoredEntry) -> bool) -> Vec<u64> {
        let withdrawn = self.entries.iter_mut().filter(|send| send.is_waiting() && is_it(send)).map(|send| {
            send.edit().error = Some(format!("withdrawn, since {cause}"));
            send.advance(DeliveryStatus::Failed, None);
            send.entry.seq
        });
        withdrawn.collect()
    }
}
