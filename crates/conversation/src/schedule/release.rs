//! A scheduled message's time has come. It is judged again, and enters the outbox in the commit that marks it sent.

use recado_channels::{Catalogue, Filled};
use recado_config::params::Params;
use recado_types::common::{FieldError, Timestamp};
use recado_types::conversation::{EntryKind, Refusal, Remedy, Source, Utterance};
use recado_types::scheduling::{Draft, DropReason, Scheduled, ScheduledKind, ScheduledStatus};

use super::reminders::booking_of;
use super::{text_of, timing, values};
use crate::State;

enum Verdict {
    /// It must have left by then.
    Send(Timestamp),
    PutOff(Timestamp),
    Drop(DropReason),
}

impl State {
    pub(super) fn release(&mut self, id: &str, catalogue: Catalogue) {
        let Some(mut message) = self.waiting().into_iter().find(|message| message.id == id) else { return };
        let params = self.assign();
        if let Some(draft) = self.redrafted(&message, &params) {
            message.content.draft = draft;
        }
        let filled = self.filled(&message.content.draft, catalogue);
        let is_marketing = matches!(&filled, Some(Ok(filled)) if filled.is_marketing());
        let expires_at = match self.judge(&message, is_marketing, &params) {
            Verdict::Send(expires_at) => expires_at,
            Verdict::PutOff(send_at) => return self.save_scheduled(Scheduled { send_at, ..message }),
            Verdict::Drop(reason) => return self.drop_scheduled(message, reason),
        };
        let text = text_of(&message.content.draft, self.thread.channel, catalogue);
        let (utterance, faults) = match filled.map(|filled| filled.and_then(Filled::approved)) {
            None => (Utterance { kind: EntryKind::Text, text, rich: None, for_model: true }, Vec::new()),
            Some(Ok(filled)) => {
                (if booking_of(&message).is_some() { filled.traceable } else { filled.utterance }, Vec::new())
            }
            // It fails where staff will see it, as it would have at the channel.
            Some(Err(faults)) => {
                let unchecked = self.filled(&message.content.draft, &|_, _| None).and_then(Result::ok);
                let rich = unchecked.and_then(|filled| filled.utterance.rich);
                (Utterance { kind: EntryKind::Template, text, rich, for_model: false }, faults)
            }
        };
        let is_follow_up = message.kind == ScheduledKind::FollowUp;
        self.thread.follow_up.take_if(|_| is_follow_up);
        self.thread.conversation.followed_up |= is_follow_up;
        let seq = self.thread.receive_business(self.now, &utterance.text, &params);
        let stored = self.enqueue(seq, if is_follow_up { Source::Agent } else { Source::BusinessApi }, utterance);
        (stored.expires_at, stored.entry.aside) = (Some(expires_at), message.content.context.clone());
        stored.entry.booking = booking_of(&message).map(|booking| booking.receipt.clone());
        message.message_id = Some(stored.entry.id.clone());
        if let Some(FieldError { field, message }) = faults.first() {
            let refusal = Refusal { code: None, detail: format!("{field} {message}"), remedy: Remedy::Fail };
            self.refused(self.entries.len() - 1, &refusal);
        }
        self.save_scheduled(Scheduled { status: ScheduledStatus::Sent, ..message });
    }

    /// The binding's template may have been corrected since, and the contact may have a name by now.
    fn redrafted(&self, message: &Scheduled, params: &Params) -> Option<Draft> {
        let reminder = message.content.reminder.as_ref()?;
        let rule = params.reminders().into_iter().find(|rule| rule.before_minutes == reminder.before_minutes)?;
        let filled = values::fill(&rule.template, &reminder.booking, &self.thread.contact(), &params.zone()).ok()?;
        Some(Draft::Template(filled.to_string()))
    }

    /// `None` for a text.
    pub(super) fn filled(&self, draft: &Draft, catalogue: Catalogue) -> Option<Result<Filled, Vec<FieldError>>> {
        let Draft::Template(template) = draft else { return None };
        Some((self.thread.rules().template)(&serde_json::from_str(template).unwrap_or_default(), catalogue))
    }

    pub(crate) fn is_marketing(&self, draft: &Draft, catalogue: Catalogue) -> bool {
        matches!(self.filled(draft, catalogue), Some(Ok(filled)) if filled.is_marketing())
    }

    fn judge(&mut self, message: &Scheduled, is_marketing: bool, params: &Params) -> Verdict {
        let (now, zone) = (self.now, params.zone());
        if !self.may_write_first(is_marketing) {
            return Verdict::Drop(DropReason::OptedOut);
        } else if now >= message.expires_at {
            return Verdict::Drop(DropReason::TooLate);
        } else if message.kind == ScheduledKind::Reminder
            && let Some(reason) = self.why_not_remind(message, params)
        {
            return Verdict::Drop(reason);
        }
        let night = params.quiet_hours().next(now, &zone).unwrap_or(Timestamp::MAX..Timestamp::MAX);
        let is_open = || {
            let at = jiff::Timestamp::from_millisecond(now).unwrap_or_default();
            params.opening_hours().is_none_or(|hours| hours.is_open(at, &zone))
        };
        match message.kind {
            ScheduledKind::Message => Verdict::Send(message.expires_at),
            ScheduledKind::Reminder if night.start <= now && night.end < message.expires_at => {
                Verdict::PutOff(night.end)
            }
            ScheduledKind::FollowUp if params.follow_up().is_none() => Verdict::Drop(DropReason::SwitchedOff),
            ScheduledKind::FollowUp if !self.thread.attention_reasons.is_empty() => {
                Verdict::Drop(DropReason::NeedsAttention)
            }
            _ if night.start <= now => Verdict::Drop(DropReason::QuietHours),
            ScheduledKind::FollowUp if !is_open() => Verdict::Drop(DropReason::Closed),
            _ => Verdict::Send(message.expires_at.min(night.start)),
        }
    }

    /// Its rule may be gone, or a later reminder of its booking may be due as well or have gone.
    fn why_not_remind(&mut self, message: &Scheduled, params: &Params) -> Option<DropReason> {
        let Some(own) = &message.content.reminder else { return Some(DropReason::SwitchedOff) };
        let (planned, times): (Vec<u32>, Vec<Timestamp>) = self
            .loaded_schedule()
            .messages
            .iter()
            .filter_map(|other| {
                let reminder = other.content.reminder.as_ref().filter(|reminder| reminder.booking == own.booking)?;
                Some((reminder.before_minutes, other.send_at))
            })
            .unzip();
        let rules = Vec::from_iter(params.reminders().iter().map(|rule| rule.before_minutes));
        // A rule whose time was changed keeps the nearest reminder that has lost its own, or the booking would get none.
        let was_ahead = |rule| timing::due(message.created_at, own.booking.starts_at, rule).is_some();
        let changed = rules.iter().copied().filter(|rule| !planned.contains(rule) && was_ahead(*rule));
        let kept = Vec::from_iter(changed.filter_map(|rule| {
            let lost = planned.iter().copied().filter(|before| !rules.contains(before));
            lost.min_by_key(|before| (before.abs_diff(rule), *before))
        }));
        let has_rule = |before| rules.contains(before) || kept.contains(before);
        if !has_rule(&own.before_minutes) {
            return Some(DropReason::SwitchedOff);
        }
        let overtakes = |(before, send_at)| has_rule(before) && *before < own.before_minutes && send_at <= self.now;
        planned.iter().zip(times).any(overtakes).then_some(DropReason::TooLate)
    }
}
