//! What a message from a channel becomes: an entry, an edit of one, or nothing.

use recado_config::params::Params;
use recado_config::version::GuardrailsConfig;
use recado_guardrails::phrases;
use recado_types::common::Timestamp;
use recado_types::conversation::{Attention, Consent, DeliveryStatus, Entry, EntryKind, Source};
use recado_types::incoming::{Arrival, ArrivalKind, Screening};
use serde_json::json;

use crate::{Incoming, State, Thread};

const QUOTED_CHARS: usize = 300;

/// A placeholder is remembered apart, so that it does not keep out the real content, which has the same id.
fn placeholder_mark(id: &str) -> String {
    format!("withheld {id}")
}

/// Another app's copy is one too, should the message then come to Recado itself.
fn is_placeholder(arrival: &Arrival) -> bool {
    arrival.kind == ArrivalKind::Withheld || arrival.standby
}

/// What a redelivery of it would be known by.
pub fn marks(arrival: &Arrival) -> impl Iterator<Item = String> {
    let id = arrival.channel_message_id.as_deref();
    let placeholder = id.filter(|_| is_placeholder(arrival)).map(placeholder_mark);
    id.map(str::to_owned).into_iter().chain(placeholder)
}

/// The channel's ids of the entries that it may repeat, quote or change.
pub fn mentioned(arrival: &Arrival) -> impl Iterator<Item = &str> {
    let original = match &arrival.kind {
        ArrivalKind::Edit(original) | ArrivalKind::Revoke(original) => Some(original.as_str()),
        _ => arrival.channel_message_id.as_deref(),
    };
    original.into_iter().chain(arrival.quotes.as_deref())
}

impl State {
    pub(crate) fn receive(&mut self, arrival: &Arrival, debounce: bool) {
        let is_new = arrival.channel_message_id.as_ref().is_none_or(|id| match is_placeholder(arrival) {
            true => !self.seen.contains(id) && self.first_sight(placeholder_mark(id)),
            false => self.first_sight(id.clone()),
        });
        let echo_id = arrival.channel_message_id.as_deref().filter(|_| arrival.source != Source::Customer);
        if !is_new || echo_id.is_some_and(|id| self.take_own_echo(id, &arrival.text)) {
            return;
        }
        self.recognise(&arrival.contact, arrival.source == Source::Customer);
        let (params, urgency) = (self.assign(), self.urgency(&arrival.screening));
        let mut intake = Intake { state: self, arrival, params, urgency, debounce };
        match &arrival.kind {
            ArrivalKind::New(kind) => intake.new_message(*kind),
            ArrivalKind::Withheld => {
                intake.append(EntryKind::Unreadable);
                self.thread.flag(Attention::MessageWithheld);
            }
            ArrivalKind::Edit(original) => intake.edit(original),
            ArrivalKind::Revoke(original) => intake.revoke(original),
            ArrivalKind::Handover(is_ours) => {
                let at = intake.append(EntryKind::Silent).written_at;
                if *is_ours { self.thread.take_conversation(self.now) } else { self.thread.yield_conversation(at) }
            }
        }
        self.take_effects(None);
    }

    /// The built-in screen's category, or else a match of the tenant's own phrases.
    pub fn urgency<'a>(&self, screening: &'a Screening) -> Option<&'a str> {
        screening.urgency.as_deref().or_else(|| {
            let config = GuardrailsConfig::read(&self.assignment.as_ref()?.guardrails_config);
            phrases::contains(&screening.words, &config.urgency_phrases).then_some("custom")
        })
    }
}

struct Intake<'a> {
    state: &'a mut State,
    arrival: &'a Arrival,
    params: Params,
    urgency: Option<&'a str>,
    debounce: bool,
}

impl Intake<'_> {
    fn is_from_customer(&self) -> bool {
        self.arrival.source == Source::Customer
    }

    fn entry(&self, channel_message_id: Option<&str>) -> Option<&Entry> {
        Some(&self.state.entries.get(self.state.place_of(channel_message_id?)?)?.entry)
    }

    fn new_message(&mut self, kind: EntryKind) {
        let arrival = self.arrival;
        let placeholder = match self.entry(arrival.channel_message_id.as_deref()) {
            Some(earlier) if earlier.kind == EntryKind::Unreadable => Some(earlier.id.clone()),
            Some(copy) if Some(copy.seq) == self.state.thread.standby_seq && !arrival.standby => {
                return self.state.thread.take_conversation(self.state.now);
            }
            // An echo of our own send, or the original of an edit or revoke that came first.
            Some(_) => return,
            None => None,
        };
        let kind = match kind {
            EntryKind::Text | EntryKind::Image if self.is_automatic() => EntryKind::Automatic,
            EntryKind::Voice if !self.is_from_customer() => EntryKind::Text,
            EntryKind::Voice if self.params.transcription.is_none() || arrival.media_id.is_none() => {
                EntryKind::VoiceUntranscribed
            }
            kind => kind,
        };
        let quoted = self.quoted();
        let booking = quoted.and_then(|quoted| quoted.booking.clone()).filter(|_| arrival.tap.is_some());
        let aside = quoted.map(|quoted| {
            // The history may have lost the message since, and with it what it was about.
            let context = quoted.aside.as_ref().filter(|_| quoted.source == Source::BusinessApi);
            let context = context.map(|context| format!("\n[the context of that message: {context}]"));
            aside("in reply to", quoted) + &context.unwrap_or_default()
        });
        if let Some(booking) = &booking {
            self.state.thread.tapped = Some((booking.clone(), self.state.now));
        }
        self.state.entries.retain(|stored| Some(&stored.entry.id) != placeholder.as_ref());
        let entry = self.append_as(kind, placeholder);
        (entry.aside, entry.booking) = (aside, booking);
    }

    /// The message that was tapped, or else replied to.
    fn quoted(&self) -> Option<&Entry> {
        let tapped_id = self.arrival.tap.as_ref().and_then(|tap| tap.entry_id.as_ref());
        let tapped = self.state.entries.iter().map(|stored| &stored.entry).find(|entry| Some(&entry.id) == tapped_id);
        tapped.or(self.entry(self.arrival.quotes.as_deref()).filter(|_| self.is_from_customer()))
    }

    fn written_at(&self) -> Timestamp {
        self.arrival.written_at.unwrap_or(self.state.now).min(self.state.now)
    }

    fn is_automatic(&self) -> bool {
        !self.is_from_customer() && self.state.thread.is_automatic_echo(&self.arrival.text, self.written_at())
    }

    /// An option that the agent offered is an answer to its question, whatever its label.
    fn heed(&mut self) -> Option<Consent> {
        let consent = self.arrival.screening.consent.filter(|_| self.arrival.choice.is_none());
        let is_on_a_reminder =
            self.arrival.tap.is_some() && self.quoted().is_some_and(|quoted| quoted.booking.is_some());
        let consent = consent.filter(|_| !self.state.is_an_answer(&self.arrival.text, is_on_a_reminder));
        self.state.heed(consent, &self.arrival.text, self.written_at())
    }

    fn edit(&mut self, original_id: &str) {
        let Some(place) = self.state.place_of(original_id) else {
            return self.stand_in_for(original_id, EntryKind::Text);
        };
        let original = &self.state.entries[place].entry;
        if self.is_from_customer() && !self.state.thread.is_pending(original.seq) {
            let aside = aside("correcting their earlier message", original);
            self.append(EntryKind::Text).aside = Some(aside);
            return;
        }
        let consent = self.heed();
        let original = self.state.entries[place].edit();
        (original.text, original.consent) = (self.arrival.text.clone(), consent.or(original.consent));
        if self.is_from_customer() {
            self.state.thread.revise();
            self.state.thread.screened(self.state.now, self.arrival.screening.language, self.urgency, &self.params);
        }
    }

    fn revoke(&mut self, original_id: &str) {
        let Some(place) = self.state.place_of(original_id) else {
            return self.stand_in_for(original_id, EntryKind::Revoked);
        };
        let original = &mut self.state.entries[place];
        original.for_model &= !self.state.thread.is_pending(original.entry.seq);
        original.edit().kind = EntryKind::Revoked;
    }

    /// Stores an edit or revoke under its original's id, so that the original is skipped if it comes later.
    fn stand_in_for(&mut self, original_id: &str, kind: EntryKind) {
        self.append(kind).channel_message_id = Some(original_id.to_owned());
    }

    fn append(&mut self, kind: EntryKind) -> &mut Entry {
        self.append_as(kind, None)
    }

    /// `id` is that of an entry that this one replaces.
    fn append_as(&mut self, kind: EntryKind, id: Option<String>) -> &mut Entry {
        let (now, arrival, from_customer) = (self.state.now, self.arrival, self.is_from_customer());
        let (text, written_at) = (arrival.text.as_str(), self.written_at());
        // An away message would only mislead the model. What another app has told the customer matters.
        let for_model = !matches!(kind, EntryKind::Silent | EntryKind::Archive | EntryKind::Revoked)
            && (kind != EntryKind::Automatic || arrival.standby);
        let consent = self.heed();
        let thread = &mut self.state.thread;
        let seq = if !for_model {
            thread.append_quietly()
        } else if from_customer {
            let (language, urgency, debounce) = (arrival.screening.language, self.urgency, self.debounce);
            let receive = if arrival.standby { Thread::overhear } else { Thread::receive };
            receive(thread, now, &Incoming { kind, text, written_at, language, urgency, debounce }, &self.params)
        } else if arrival.standby {
            thread.overhear_reply(now, text, &self.params)
        } else {
            thread.receive_echo(now, text, written_at, &self.params)
        };
        let mut stored = self.state.new_entry(seq, arrival.source, kind, text.to_owned());
        stored.for_model = for_model;
        stored.entry = Entry {
            id: id.unwrap_or(stored.entry.id),
            channel_message_id: arrival.channel_message_id.clone(),
            media_id: arrival.media_id.clone(),
            attachment: arrival.attachment.clone(),
            choice: arrival.choice.clone(),
            consent,
            status: (!from_customer).then_some(DeliveryStatus::Sent),
            written_at,
            ..stored.entry
        };
        self.state.commit.files.extend(stored.entry.attachment.is_some().then(|| stored.entry.id.clone()));
        if kind != EntryKind::Archive {
            let event = if from_customer { "message.received" } else { "message.sent" };
            self.state.emit(event, json!({ "message_id": stored.entry.id, "source": arrival.source, "kind": kind }));
        }
        &mut self.state.entries.push_mut(stored).entry
    }
}

fn aside(relation: &str, entry: &Entry) -> String {
    format!("[{relation}: \"{}\"]", entry.text.chars().take(QUOTED_CHARS).collect::<String>())
}
