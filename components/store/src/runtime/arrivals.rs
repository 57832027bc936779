//! Storing one message from a webhook.

use recado_domain::params::Params;
use recado_domain::version::GuardrailsConfig;
use recado_guardrails::phrases;
use recado_lifecycle::Incoming;
use recado_types::conversation::{Attention, DeliveryStatus, Entry, EntryKind, Source};
use recado_types::plan::Assignment;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::contacts;
use super::entries::{self, NewEntry};
use super::stored::{Stored, params_of};
use crate::db::{Name, Result, Tx};
use crate::exports::inbox::{Arrival, ArrivalKind, Screening};
use crate::params;

const QUOTED_CHARS: usize = 300;

/// Whether this is the first time that `what` is seen on the number. Only a hash is kept, as ids can spell a phone.
pub fn first_sight(tx: &Tx, number_id: &str, what: &str) -> Result<bool> {
    tx.any(
        "INSERT INTO seen_messages (number_id, fingerprint, seen_at) VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING RETURNING 1",
        params![number_id, fingerprint(what), tx.now],
    )
}

pub fn was_seen(tx: &Tx, number_id: &str, what: &str) -> Result<bool> {
    tx.any(
        "SELECT 1 FROM seen_messages WHERE number_id = ?1 AND fingerprint = ?2",
        params![number_id, fingerprint(what)],
    )
}

fn fingerprint(what: &str) -> String {
    hex::encode(&Sha256::digest(what)[..16])
}

/// The built-in screen's category, or else a match of the tenant's own phrases.
pub fn urgency<'a>(screening: &'a Screening, assignment: Option<&Assignment>) -> Option<&'a str> {
    screening.urgency.as_deref().or_else(|| {
        let config = GuardrailsConfig::read(&assignment?.guardrails_config);
        phrases::contains(&screening.words, &config.urgency_phrases).then_some("custom")
    })
}

/// Returns the changed thread, unsaved, unless the message was stored before.
pub fn accept(tx: &Tx, tenant: &str, number_id: &str, arrival: &Arrival, debounce: bool) -> Result<Option<Stored>> {
    // A placeholder must not keep out the real content, should that follow under the same id.
    let placeholder = matches!(arrival.kind, ArrivalKind::Withheld);
    let is_new = if placeholder {
        !was_seen(tx, number_id, &arrival.channel_id)?
            && first_sight(tx, number_id, &format!("withheld {}", arrival.channel_id))?
    } else {
        first_sight(tx, number_id, &arrival.channel_id)?
    };
    if !is_new {
        return Ok(None);
    }
    let mut thread = contacts::find_or_create(tx, tenant, number_id, &arrival.contact)?;
    if arrival.source == Source::Customer {
        thread.state.learn(arrival.contact.clone());
    }
    let assignment = thread.assign(tx)?;
    let params = params_of(assignment.as_ref());
    let urgency = urgency(&arrival.screening, assignment.as_ref());
    let mut intake = Intake { tx, thread: &mut thread, arrival, params: &params, urgency, debounce };
    match &arrival.kind {
        ArrivalKind::New(kind) => intake.new_message(*kind)?,
        ArrivalKind::Withheld => {
            intake.append(EntryKind::Unreadable, None)?;
            intake.thread.state.flag(Attention::MessageWithheld);
        }
        ArrivalKind::Edit(original) => intake.edit(original)?,
        ArrivalKind::Revoke(original) => intake.revoke(original)?,
    }
    Ok(Some(thread))
}

struct Intake<'a> {
    tx: &'a Tx<'a>,
    thread: &'a mut Stored,
    arrival: &'a Arrival,
    params: &'a Params,
    urgency: Option<&'a str>,
    debounce: bool,
}

impl Intake<'_> {
    fn new_message(&mut self, kind: EntryKind) -> Result<()> {
        let (tx, arrival) = (self.tx, self.arrival);
        if let Some(earlier) = self.entry(&arrival.channel_id)? {
            if earlier.kind != EntryKind::Unreadable {
                // An echo of our own send, or the original of an edit or revoke that came first.
                return Ok(());
            }
            tx.run("DELETE FROM entries WHERE id = ?1", params![earlier.id])?;
        }
        let kind = match kind {
            EntryKind::Voice if arrival.source != Source::Customer => EntryKind::Text,
            EntryKind::Voice if self.params.transcription.is_none() || arrival.media_id.is_none() => {
                EntryKind::VoiceUntranscribed
            }
            kind => kind,
        };
        let quoted = arrival.quotes.as_deref().map(|id| self.entry(id)).transpose()?.flatten();
        let aside = quoted.filter(|_| arrival.source == Source::Customer).map(|quoted| aside("in reply to", &quoted));
        self.append(kind, aside.as_deref())
    }

    fn edit(&mut self, original_id: &str) -> Result<()> {
        let (tx, arrival) = (self.tx, self.arrival);
        let Some(original) = self.entry(original_id)? else { return self.stand_in_for(original_id, EntryKind::Text) };
        if arrival.source == Source::Customer && !self.thread.state.is_pending(original.seq) {
            return self.append(EntryKind::Text, Some(&aside("correcting their earlier message", &original)));
        }
        tx.run("UPDATE entries SET text = ?2 WHERE id = ?1", params![original.id, arrival.text])?;
        if arrival.source == Source::Customer {
            self.thread.state.screened(tx.now, arrival.screening.language, self.urgency, self.params);
        }
        Ok(())
    }

    fn revoke(&mut self, original_id: &str) -> Result<()> {
        let Some(original) = self.entry(original_id)? else {
            return self.stand_in_for(original_id, EntryKind::Revoked);
        };
        let keeps_its_turn = !self.thread.state.is_pending(original.seq);
        self.tx.run(
            "UPDATE entries SET kind = ?2, for_model = for_model * ?3 WHERE id = ?1",
            params![original.id, Name(EntryKind::Revoked), keeps_its_turn],
        )
    }

    /// Stores an edit or revoke under its original's id, so that the original is skipped if it comes later.
    fn stand_in_for(&mut self, original_id: &str, kind: EntryKind) -> Result<()> {
        let arrival = Arrival { channel_id: original_id.to_owned(), ..self.arrival.clone() };
        Intake { arrival: &arrival, thread: self.thread, ..*self }.append(kind, None)
    }

    fn entry(&self, channel_id: &str) -> Result<Option<Entry>> {
        entries::by_channel_id(self.tx, &self.thread.id, channel_id)
    }

    fn append(&mut self, kind: EntryKind, aside: Option<&str>) -> Result<()> {
        let (now, arrival, state) = (self.tx.now, self.arrival, &mut self.thread.state);
        let (text, written_at) = (arrival.text.as_str(), arrival.written_at.unwrap_or(now).min(now));
        let from_customer = arrival.source == Source::Customer;
        let for_model = !matches!(kind, EntryKind::Silent | EntryKind::Archive | EntryKind::Revoked);
        let seq = if !for_model {
            state.append_quietly()
        } else if from_customer {
            let (language, urgency, debounce) = (arrival.screening.language, self.urgency, self.debounce);
            state.receive(now, &Incoming { kind, text, written_at, language, urgency, debounce }, self.params)
        } else {
            state.receive_human(now, text, written_at, self.params)
        };
        let entry = NewEntry {
            aside,
            channel_id: Some(&arrival.channel_id),
            media_id: arrival.media_id.as_deref(),
            choice: arrival.choice.as_deref(),
            for_model,
            status: (!from_customer).then_some(DeliveryStatus::Sent),
            written_at,
            ..NewEntry::new(self.tx, seq, arrival.source, kind, text)
        };
        let id = entries::insert(self.tx, self.thread, entry)?;
        if kind != EntryKind::Archive {
            let event = if from_customer { "message.received" } else { "message.sent" };
            self.thread.state.emit_first(event, json!({ "message_id": id, "source": arrival.source, "kind": kind }));
        }
        Ok(())
    }
}

fn aside(relation: &str, entry: &Entry) -> String {
    format!("[{relation}: \"{}\"]", entry.text.chars().take(QUOTED_CHARS).collect::<String>())
}
