//! The turn's part in writing first: taps on reminders, follow-ups, and requests to stop.

use recado_channels::Unasked;
use recado_config::params::Notice;
use recado_conversation::history::{self, OPTED_OUT};
use recado_guardrails::bookings;
use recado_types::common::{Action, Timestamp};
use recado_types::conversation::{EntryKind, Utterance};
use recado_types::history::ToolCall;
use recado_types::run::FollowUp;

use crate::calls::Ready;
use crate::opening::questions;
use crate::{Step, Turn};

const OTHER_BOOKING: &str = "That is another of this customer's bookings, and was not changed. They tapped a button on the \
    reminder of the one described with their message, so use that one's reference.";
const NOT_A_STOP: &str = "A tap on a reminder's button is about its booking, and is no request to stop messages.";

impl Turn {
    /// Of the messages that are about to be taken in.
    pub(crate) fn note_taps_and_consent(&mut self) {
        let mut last_consent = None;
        for entry in questions(&self.input) {
            last_consent = entry.consent.or(last_consent);
            match (&mut self.progress.tapped, entry.booking.clone()) {
                (Some(tapped), Some(booking)) if !tapped.is_empty() => tapped.push(booking),
                (tapped @ None, booking) => *tapped = Some(Vec::from_iter(booking)),
                (Some(tapped), _) => tapped.clear(),
            }
        }
        if let Some(consent) = last_consent {
            self.confirm_consent(if consent.stops { Notice::OptedOut } else { Notice::OptedIn });
        }
    }

    fn confirm_consent(&mut self, notice: Notice) {
        let notice = self.notice(notice);
        let enclosures = self.progress.enclosures.get_or_insert_default();
        enclosures.retain(|other| other.kind != EntryKind::Notice);
        enclosures.push(notice);
    }

    pub(crate) fn stop_messages(&mut self, now: Timestamp, call: &ToolCall) -> Option<Step> {
        if self.progress.tapped.as_ref().is_some_and(|tapped| !tapped.is_empty()) {
            self.refuse_call(now, call, NOT_A_STOP);
        } else {
            self.unsaved.opts_out = true;
            self.confirm_consent(Notice::OptedOut);
            self.accept_call(now, call, OPTED_OUT);
        }
        None
    }

    /// When all that the customer did was tap a reminder, only its booking may be cancelled or moved.
    pub(crate) fn keep_to_tapped_booking<'a>(&self, call: &ToolCall, ready: Ready<'a>) -> Result<Ready<'a>, String> {
        use Action::*;
        let Some(tapped) = self.progress.tapped.as_ref().filter(|tapped| !tapped.is_empty()) else { return Ok(ready) };
        let confirms = ready.tool.declaration.confirms_call(&call.tool, &ready.arguments);
        let changes = confirms.iter().any(|action| matches!(action, Cancelled | Deleted | Rescheduled | Updated));
        let receipts = self.input.knowledge.receipts.iter();
        let others = Vec::from_iter(receipts.filter(|receipt| matches!(receipt.action, Booked | Rescheduled)));
        // After a move, the booking has another receipt and perhaps another reference.
        let all_stand = tapped.iter().all(|own| others.iter().any(|other| other.is_of_same_write(own)));
        if changes && all_stand && bookings::names_only_another(&call.arguments, tapped, &others) {
            return Err(OTHER_BOOKING.into());
        }
        Ok(ready)
    }

    /// "Anything else?" after a milestone needs no answer.
    pub(crate) fn follow_up(&self, text: &str, reply: &[Utterance]) -> Option<FollowUp> {
        let is_sent = self.channel.rules().unasked == Unasked::Sent;
        let rule = self.params.follow_up().filter(|_| is_sent && self.progress.milestone.is_none())?;
        let has_buttons = |part: &Utterance| {
            matches!(part.kind, EntryKind::Choices | EntryKind::LocationRequest | EntryKind::PhoneRequest)
        };
        let text =
            rule.text.in_language(self.language()).filter(|_| history::asks(text) || reply.iter().any(has_buttons))?;
        Some(FollowUp { after_minutes: rule.after_minutes, text: text.to_owned() })
    }
}
