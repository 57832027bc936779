//! A call through Twilio's webhooks. Twilio recognises and speaks, and each answer names the address of the next request.

mod signature;
mod step;
mod twiml;

pub use signature::is_signed;
pub use step::{Asked, Step, Webhook};
pub use twiml::Twiml;

use crate::call::{self, GREETING, TRANSFER_TO, TRUST_CALLER_ID};
use crate::settings::{BUDGET_PERCENT, FROM_ALL, FROM_EACH, Form, Setting, optional, required};
use crate::{Channel, Rules, speakable};

const AUTH_TOKEN: Setting = required("auth_token", Form::Secret);
pub const LANGUAGE: Setting = optional("language", Form::Locale);
const VOICE: Setting = optional("voice", Form::Line);
const HINTS: Setting = optional("hints", Form::Text);

/// Twilio gives up on an answer after 15 s.
pub const LONGEST_REQUEST: i64 = 12_000;

pub static RULES: Rules = Rules {
    // The most that one `Say` takes.
    longest_text: 3000,
    settings: &[
        AUTH_TOKEN,
        TRANSFER_TO,
        TRUST_CALLER_ID,
        GREETING,
        LANGUAGE,
        VOICE,
        HINTS,
        BUDGET_PERCENT,
        FROM_EACH,
        FROM_ALL,
    ],
    ..call::RULES
};

pub struct TwilioVoice;

impl Channel for TwilioVoice {
    fn render(&self, markdown: &str) -> Vec<String> {
        crate::text::split(&speakable(markdown), crate::text::Limit::Units(RULES.longest_text))
    }
}
