//! A contact who has asked the business to stop writing first. Their questions are still answered.

use recado_types::common::{StoreError, Timestamp};
use recado_types::conversation::Consent;
use recado_types::scheduling::{OptOutScope, OptOutSource};

use crate::State;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ConsentChange {
    Stop(OptOutSource),
    Start,
}

impl State {
    /// Gives the request back if it was acted on. From anyone who has not opted out, "start" is only a greeting.
    pub(crate) fn heed(&mut self, consent: Option<Consent>, written_at: Timestamp) -> Option<Consent> {
        // Webhooks come in any order, and the last that was written counts.
        let consent = consent.filter(|_| self.thread.consent_at.is_none_or(|at| at <= written_at))?;
        self.thread.consent_at = Some(written_at);
        if consent.stops {
            self.opt_out(OptOutSource::Customer);
        } else {
            self.loaded_schedule().opt_out.take_if(|scope| *scope == OptOutScope::All)?;
            self.commit.consent = Some(ConsentChange::Start);
        }
        Some(consent)
    }

    /// A chat only shows what would be said.
    pub(crate) fn opt_out(&mut self, source: OptOutSource) {
        if !self.thread.rules().caller_waits {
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

    pub(crate) fn require_consent(&mut self, is_marketing: bool) -> Result<(), StoreError> {
        if self.may_write_first(is_marketing) {
            return Ok(());
        }
        let what = if self.may_write_first(false) { "marketing" } else { "messages that they did not ask for" };
        Err(StoreError::conflict("opted_out", format!("This contact has opted out of {what}.")))
    }
}
