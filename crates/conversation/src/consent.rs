//! A contact who has asked the business to stop writing first. Their questions are still answered.

use recado_channels::{Catalogue, Unasked};
use recado_guardrails::phrases;
use recado_types::common::{StoreError, Timestamp};
use recado_types::conversation::{Consent, Entry, RichContent};
use recado_types::history::Message;
use recado_types::scheduling::{Draft, OptOutScope, OptOutSource};

use crate::{State, history};

const TWO_MEANINGS: &str = "baja,dar de baja,darme de baja,alto,parar,pare,remover,sair,quit,remove,end,abmelden,ende";
const LONGEST_WORD: usize = 32;
/// People also give up a booking in these words: "Ich möchte mich abmelden", "denme de baja".
const WITHDRAWING: &str =
    "abmelden,abmeldung,abmalde,mich ab,austragen,mich aus,de baja,la baja,bajenme,take me off,remove me";
/// Unless they go on to say what they leave.
const FROM_WHAT: &str = "von,vom,newsletter,liste,verteiler,baja de,baja del,bajenme de,from,off the,off this,off your";

/// A word on its own is the keyword that businesses advertise.
pub(crate) fn may_give_up_a_booking(text: &str) -> bool {
    let has = |listed: &str| phrases::contains(text, &Vec::from_iter(listed.split(',').map(str::to_owned)));
    text.split_whitespace().nth(1).is_some() && has(WITHDRAWING) && !has(FROM_WHAT)
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ConsentChange {
    Stop(OptOutSource),
    Start,
}

impl State {
    /// Gives the request back if it was acted on. From anyone who has not opted out, "start" is only a greeting.
    pub(crate) fn heed(&mut self, consent: Option<Consent>, text: &str, written_at: Timestamp) -> Option<Consent> {
        let consent = consent.filter(|_| self.thread.rules().unasked != Unasked::Never);
        // Webhooks come in any order, and the last that was written counts.
        let mut consent = consent.filter(|_| self.thread.consent_at.is_none_or(|at| at <= written_at))?;
        self.thread.consent_at = Some(written_at);
        if consent.stops {
            consent.is_all &= !(may_give_up_a_booking(text) && self.has_a_booking_ahead());
            self.opt_out(OptOutSource::Customer);
        } else {
            self.loaded_schedule().opt_out.take_if(|scope| *scope == OptOutScope::All)?;
            self.commit.consent = Some(ConsentChange::Start);
        }
        Some(consent)
    }

    /// The schedule keeps a reminder, sent or not, until its booking's time.
    fn has_a_booking_ahead(&mut self) -> bool {
        self.loaded_schedule().messages.iter().any(|message| message.content.reminder.is_some())
    }

    /// Whether a stop word has its other meaning here: "baja" after "¿planta alta o baja?", or on a reminder's button.
    pub(crate) fn is_an_answer(&mut self, text: &str, is_on_a_reminder: bool) -> bool {
        let mut words = TWO_MEANINGS.split(',');
        let Some(word) = words.find(|word| text.len() <= LONGEST_WORD && phrases::same(word, text)) else {
            return false;
        };
        let last_reply = self.loaded_history().messages.iter().rev().find_map(|message| match message {
            Message::Agent(agent) => Some(agent.text.as_str()),
            Message::Customer(_) | Message::Business(_) => Some(""),
            _ => None,
        });
        let offers_it = |sentence: &str| history::asks(sentence) && phrases::contains(sentence, &[word.to_owned()]);
        is_on_a_reminder || last_reply.is_some_and(|reply| reply.split_inclusive(['.', '!', '?']).any(offers_it))
    }

    /// A chat only shows what would be said.
    pub(crate) fn opt_out(&mut self, source: OptOutSource) {
        if self.thread.rules().unasked == Unasked::Sent {
            self.schedule.iter_mut().for_each(|schedule| schedule.opt_out = Some(OptOutScope::All));
            self.commit.consent = Some(ConsentChange::Stop(source));
        }
    }

    pub(crate) fn may_write_first(&mut self, is_marketing: bool) -> bool {
        match self.loaded_schedule().opt_out {
            Some(OptOutScope::All) => false,
            Some(OptOutScope::Marketing) => !is_marketing,
            None => true,
        }
    }

    /// Whether it is a marketing template.
    pub(crate) fn is_an_offer(&self, entry: &Entry, catalogue: Catalogue) -> bool {
        let Some(RichContent::Template(template)) = &entry.rich else { return false };
        self.is_marketing(&Draft::Template(template.clone()), catalogue)
    }

    pub(crate) fn require_consent(&mut self, is_marketing: bool) -> Result<(), StoreError> {
        if self.may_write_first(is_marketing) {
            return Ok(());
        }
        let what = if self.may_write_first(false) { "marketing" } else { "messages that they did not ask for" };
        Err(StoreError::conflict("opted_out", format!("This contact has opted out of {what}.")))
    }
}
