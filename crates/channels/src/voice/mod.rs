//! A voice platform that has Recado as its custom model: Vapi, ElevenLabs, LiveKit or Pipecat.

mod completion;
mod functions;
mod request;

pub use completion::Completion;
pub use request::{Asked, Request};

use crate::call::{self, GREETING, TRANSFER_TO, TRUST_CALLER_ID};
use crate::settings::{BUDGET_PERCENT, FROM_ALL, FROM_EACH};
use crate::{Channel, Rules, speakable};

/// The name that it goes by as a model. A request may give any other.
pub const MODEL: &str = "recado";

pub static RULES: Rules =
    Rules { settings: &[TRANSFER_TO, TRUST_CALLER_ID, GREETING, BUDGET_PERCENT, FROM_EACH, FROM_ALL], ..call::RULES };

pub struct Voice;

impl Channel for Voice {
    fn render(&self, markdown: &str) -> Vec<String> {
        vec![speakable(markdown)]
    }
}
