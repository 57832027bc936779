//! What a call needs, whichever way it comes.

use std::pin::pin;
use std::time::Duration;

use futures::StreamExt;
use futures::channel::mpsc::UnboundedReceiver;
use futures::future::{Either, select};
use recado_channels::call::{Answer, GREETING};
use recado_channels::{Kind, speakable};
use recado_config::params::{Notice, Params};
use recado_conversation::{language, notices};
use recado_store_client::visits::{Admission, Visit};
use recado_types::common::{Language, Timestamp};
use recado_types::conversation::Contact;
use recado_types::incoming::{Arrival, Transfer};
use recado_web::{log, sleep};
use recado_worker::{Heard, Line, Worker};
use serde_json::json;

use crate::visits::Door;

/// A caller who has heard nothing for this long is asked to wait. Some platforms would ask again soon after.
pub const LONGEST_SILENCE: Timestamp = 3000;
/// After that, they are asked this often. LiveKit gives up after 10 s of nothing.
pub const REASSURE_EVERY: Timestamp = 8000;

/// Recado's fixed texts, for a call that no turn is speaking on.
pub struct Phrases {
    params: Params,
    pub language: Language,
}

impl Phrases {
    pub fn of(door: &Door, language: Option<Language>, caller: &Contact) -> Self {
        let params = Params::read(&door.channel.params);
        Self { language: language::of_notices(language, caller.any_phone(), &params), params }
    }

    pub fn say(&self, notice: Notice) -> String {
        speakable(notices::text(notice, self.language, &self.params))
    }

    pub fn greeting(&self, door: &Door) -> String {
        GREETING.text(&door.config).map_or_else(|| self.say(Notice::Menu), speakable)
    }
}

impl Door {
    /// Stores what the caller said, and has it answered. `None` if it was not let in, which the caller must be told,
    /// since a platform meets an error with silence.
    pub async fn hear(
        &self,
        worker: Worker,
        arrival: Arrival,
        transfer: Transfer,
        trail: Vec<u32>,
    ) -> Option<UnboundedReceiver<Heard>> {
        let line = self.line(arrival.contact.clone());
        let cause = match self.accept(Visit { arrival, debounce: false, transfer, trail, upload: None }).await {
            Ok(Admission::Accepted(mark)) => {
                let answer = Answer { seq: mark.seq, asked_seq: mark.asked_seq, ..Answer::default() };
                return Some(worker.attend(line, mark.wake_up.thread_id, answer).await);
            }
            Ok(Admission::TooMany(_) | Admission::Repeated) => "rate_limited".into(),
            Err(problem) => problem.code,
        };
        log::warn("call.refused", json!({ "tenant_id": line.tenant, "channel_id": line.channel_id, "cause": cause }));
        None
    }

    pub fn line(&self, contact: Contact) -> Line {
        Line {
            tenant: self.channel.tenant.clone(),
            kind: self.kind,
            channel_id: self.channel.id.clone(),
            contact,
            holds_on: self.kind == Kind::TwilioVoice,
        }
    }
}

/// `None` if there was nothing within so many milliseconds.
pub async fn next_heard(heard: &mut UnboundedReceiver<Heard>, within: Timestamp) -> Option<Heard> {
    match select(heard.next(), pin!(sleep(Duration::from_millis(within.max(1).unsigned_abs())))).await {
        Either::Left((heard, _)) => Some(heard.unwrap_or(Heard::End(None))),
        Either::Right(_) => None,
    }
}
