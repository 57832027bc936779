//! What every kind of call has in common.

use recado_types::common::Timestamp;
use recado_types::conversation::{Contact, Entry, EntryKind, Source};
use recado_types::incoming::Arrival;
use recado_types::one_line;
use sha2::{Digest, Sha256};

use crate::settings::{Config, Form, Setting, optional};
use crate::whatsapp::contact::international_digits;
use crate::{Delivery, ReplyWindow, Rules, Strangers, speakable};

pub const TRANSFER_TO: Setting = optional("transfer_to", Form::Destination);
pub const GREETING: Setting = optional("greeting", Form::Text);
pub(crate) const TRUST_CALLER_ID: Setting = optional("trust_caller_id", Form::Flag);

pub const LONGEST_ID: usize = 200;
/// A caller who has had no answer by then is told to call again.
pub const LONGEST_WAIT: Timestamp = 60_000;
/// What carriers give for a withheld number: ANONYMOUS, RESTRICTED, BLOCKED, UNKNOWN and UNAVAILABLE on a keypad.
const WITHHELD: [&str; 5] = ["266696687", "7378742833", "2562533", "8656696", "86282452253"];
const CALL_IS_OVER: &str = "the call is over";

pub(crate) const RULES: Rules = Rules {
    // Nothing says when a caller hangs up. A turn that comes later than this would book for nobody.
    reply_window: Some(ReplyWindow { length: 120_000, closed: CALL_IS_OVER, missed: (0, CALL_IS_OVER) }),
    delivery: Delivery::Awaited,
    is_spoken: true,
    strangers: Some(Strangers { from_each: 60, from_all: 600 }),
    ..Rules::PLAIN
};

/// Each call is a contact of its own, so a forged caller id finds no earlier one.
pub fn contact(config: &Config, call_id: &str, caller_id: Option<&str>) -> Contact {
    let number = caller_id.and_then(|id| id.trim().trim_start_matches("sip:").split(['@', ';']).next());
    let number = number.and_then(international_digits).filter(|digits| !WITHHELD.contains(&digits.as_str()));
    // Should a platform use one id for two calls, their callers still get a thread each.
    let user_id = number.iter().fold(format!("call_{call_id}"), |id, number| format!("{id}_{number}"));
    let (phone, claimed_phone) =
        if TRUST_CALLER_ID.flag(config) == Some(true) { (number, None) } else { (None, number) };
    Contact { phone, claimed_phone, user_id: Some(user_id), name: None }
}

/// The same words at the same `place` in a call are the same message, however often they come.
pub(crate) fn arrival(contact: Contact, place: &str, words: &str) -> Arrival {
    let id = Sha256::digest([contact.user_id.as_deref().unwrap_or_default(), place, &letters(words)].join("\n"));
    Arrival::new(contact, Some(hex::encode(id)), one_line(words))
}

/// Speech recognition may punctuate the same words anew.
pub(crate) fn letters(words: &str) -> String {
    unpunctuated(words).chars().flat_map(char::to_lowercase).collect()
}

pub(crate) fn unpunctuated(text: &str) -> String {
    text.replace(|letter: char| !letter.is_alphanumeric(), "")
}

/// As `arrival`, for a caller who is still there after a transfer. `how` is what the platform said of it.
pub(crate) fn after_transfer(contact: Contact, place: &str, how: &str) -> Arrival {
    let mut arrival = arrival(contact, place, &format!("[transfer: {how:.200}]"));
    arrival.screening.words.clear();
    arrival
}

/// What follows the answer to one thing that the caller said.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Next {
    Listen,
    HangUp,
    Transfer,
}

/// Picks that answer out of the transcript, as it grows.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Answer {
    /// The place of the last entry that was looked at.
    pub seq: u64,
    /// What the caller had said by the time of the request ends here.
    pub asked_seq: u64,
    pub has_reply: bool,
    pub hangs_up: bool,
    /// The caller has said more since, and the rest is for that request.
    pub is_overtaken: bool,
}

impl Answer {
    /// The words to speak, of the entries after `seq`.
    pub fn take(&mut self, entries: &[Entry]) -> Vec<String> {
        let mut words = Vec::new();
        for entry in entries {
            if entry.source != Source::Customer {
                self.has_reply |= entry.kind != EntryKind::Filler;
                self.hangs_up |= entry.kind == EntryKind::HangUp;
                words.extend(Some(speakable(&entry.text)).filter(|text| !text.is_empty()));
            } else if self.has_reply || entry.seq > self.asked_seq {
                self.is_overtaken = true;
                break;
            }
            self.seq = entry.seq;
        }
        words
    }
}
