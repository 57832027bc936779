//! Where a call stands. It travels in the webhook's query, which Twilio signs, so nothing is stored for it.

use std::collections::BTreeMap;

use recado_types::common::FieldError;
use recado_types::conversation::Contact;
use recado_types::incoming::{Arrival, Transfer};
use url::form_urlencoded;

use crate::call::{self, Answer, LONGEST_ID, TRANSFER_TO};
use crate::settings::Config;

const ENDED: [&str; 5] = ["completed", "busy", "failed", "no-answer", "canceled"];

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Step {
    /// How often the caller has been listened to.
    pub turn: u64,
    /// How many of those, in a row, they said nothing.
    pub silences: u64,
    /// Present while an answer is on its way, with how often Twilio has come back for it.
    pub waits: Option<(Answer, u64)>,
}

impl Step {
    fn read(query: &str) -> Self {
        let fields = BTreeMap::from_iter(form_urlencoded::parse(query.as_bytes()));
        let number = |name| fields.get(name).and_then(|value| value.parse::<u32>().ok()).map_or(0, u64::from);
        let answer = Answer {
            seq: number("seq"),
            asked_seq: number("asked"),
            has_reply: number("replied") > 0,
            ..Answer::default()
        };
        let waits = Some((answer, number("waits"))).filter(|(_, waits)| *waits > 0);
        Self { turn: number("turn"), silences: number("silences"), waits }
    }

    pub(super) fn query(self) -> String {
        match self.waits {
            Some((Answer { seq, asked_seq, has_reply, .. }, waits)) => {
                format!("turn={}&waits={waits}&seq={seq}&asked={asked_seq}&replied={}", self.turn, u8::from(has_reply))
            }
            None => format!("turn={}&silences={}", self.turn, self.silences),
        }
    }
}

pub struct Webhook {
    pub contact: Contact,
    pub step: Step,
    pub asked: Asked,
}

pub enum Asked {
    Greeting,
    Answer(Box<Arrival>, Transfer),
    /// Twilio has spoken the filler, and is back for the rest.
    Rest(Answer),
    Silence,
    /// The call has ended, or a person has taken it.
    Nothing,
}

impl Webhook {
    pub fn read(query: &str, form: &[u8], config: &Config) -> Result<Self, FieldError> {
        let (step, fields) = (Step::read(query), BTreeMap::from_iter(form_urlencoded::parse(form)));
        let field = |name| fields.get(name).map(|value| value.trim()).filter(|value| !value.is_empty());
        let call_id = field("CallSid").filter(|id| id.len() <= LONGEST_ID && !id.contains(char::is_control));
        let call_id = call_id.ok_or_else(|| FieldError::new("CallSid", "is required"))?;
        let is_outbound = field("Direction").is_some_and(|direction| direction.starts_with("outbound"));
        let (contact, place) =
            (call::contact(config, call_id, field(if is_outbound { "To" } else { "From" })), step.turn.to_string());
        let asked = match (field("DialCallStatus"), field("SpeechResult").or(field("Digits")), step.waits) {
            (Some("completed" | "answered"), ..) => Asked::Nothing,
            _ if field("CallStatus").is_some_and(|status| ENDED.contains(&status)) => Asked::Nothing,
            (.., Some((answer, _))) => Asked::Rest(answer),
            (Some(how), ..) => {
                Asked::Answer(call::after_transfer(contact.clone(), &place, how).into(), Transfer::Failed)
            }
            (_, Some(words), _) => {
                let transfer = TRANSFER_TO.text(config).map_or(Transfer::Impossible, |_| Transfer::Possible);
                Asked::Answer(call::arrival(contact.clone(), &place, words).into(), transfer)
            }
            _ if step.turn == 0 => Asked::Greeting,
            _ => Asked::Silence,
        };
        Ok(Self { contact, step, asked })
    }
}
